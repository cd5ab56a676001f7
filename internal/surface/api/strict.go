package api

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	"belay/internal/base/fault"
	"belay/internal/base/userfile"
	"belay/internal/service/contexts"
	"belay/internal/service/sessions"
)

const (
	maxBody    = 2 << 20
	importPath = "/memories/import"
)

func bodyLimit(path string) int64 {
	switch {
	case path == Prefix+importPath:
		return contexts.MaxImport
	case path == Prefix+"/sessions", path == Prefix+"/goals", strings.HasSuffix(path, "/messages"):
		return maxBody + sessions.MaxAttached*4/3 // in base64
	default:
		return maxBody
	}
}

// strictBodies refuses a body that is too large or names a field twice.
func strictBodies(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, bodyLimit(r.URL.Path)))
		if err != nil {
			problem := problemFor(fault.New(fault.Invalid,
				"The request's body cannot be read (%w). The limit is %d bytes.", err, bodyLimit(r.URL.Path)))
			problem.status = http.StatusRequestEntityTooLarge
			problem.write(w)
			return
		}
		if err := userfile.CheckJSON(data); err != nil {
			problemFor(fault.New(fault.Invalid, "The request's body was refused: %w.", err)).write(w)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(data))
		next.ServeHTTP(w, r)
	})
}
