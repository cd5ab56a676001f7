package api

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"belay/internal/engine"
	"belay/internal/fault"
)

const (
	maxBody = 2 << 20
	// These bound the memory that validating a body takes.
	maxValues  = 500_000
	maxMembers = engine.MaxImportItems
	importPath = "/memories/import"
)

func bodyLimit(path string) int64 {
	switch {
	case path == Prefix+importPath:
		return engine.MaxImport
	case path == Prefix+"/sessions", strings.HasSuffix(path, "/messages"):
		return maxBody + engine.MaxAttached*4/3 // in base64
	default:
		return maxBody
	}
}

// strictBodies refuses a body that is too large or names a field twice. Go's
// decoder would take the last value, even across letter case.
func strictBodies(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, bodyLimit(r.URL.Path)))
		if err != nil {
			problem := problemFor(fault.New(fault.Invalid, "The request's body cannot be read (%w). The limit is %d bytes.", err, bodyLimit(r.URL.Path)))
			problem.status = http.StatusRequestEntityTooLarge
			problem.write(w)
			return
		}
		if json.Valid(data) { // which also bounds its depth
			if err := checkFields(data); err != nil {
				problemFor(err).write(w)
				return
			}
		}
		r.Body = io.NopCloser(bytes.NewReader(data))
		next.ServeHTTP(w, r)
	})
}

// checkFields refuses valid JSON that has too many values, or a name twice in one object.
func checkFields(data []byte) error {
	d, values := json.NewDecoder(bytes.NewReader(data)), 0
	d.UseNumber()
	var check func() error
	check = func() error {
		if values++; values > maxValues {
			return fault.New(fault.Invalid, "The request's body has more than %d values.", maxValues)
		}
		opening, _ := d.Token()
		if _, nested := opening.(json.Delim); !nested {
			return nil
		}
		for seen, members := map[string]bool{}, 0; d.More(); members++ {
			if members == maxMembers {
				return fault.New(fault.Invalid, "A list or an object in the request's body has more than %d members.", maxMembers)
			}
			if opening == json.Delim('{') {
				key, _ := d.Token()
				name, _ := key.(string)
				if seen[strings.ToUpper(name)] {
					return fault.New(fault.Invalid, "The field %q is given twice.", name)
				}
				seen[strings.ToUpper(name)] = true
			}
			if err := check(); err != nil {
				return err
			}
		}
		_, _ = d.Token() // the closing bracket
		return nil
	}
	return check()
}
