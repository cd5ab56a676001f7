package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"belay/internal/base/fault"
	"belay/internal/base/text"
)

// Problem is the reply to a request that failed.
type Problem struct {
	Detail fault.Detail `json:"error"`
	status int
}

func (p *Problem) Error() string { return p.Detail.Message }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.status }

var statuses = map[fault.Code]int{
	fault.Invalid:      http.StatusUnprocessableEntity,
	fault.Secret:       http.StatusUnprocessableEntity,
	fault.NotFound:     http.StatusNotFound,
	fault.Conflict:     http.StatusConflict,
	fault.Busy:         http.StatusConflict,
	fault.Stale:        http.StatusPreconditionFailed,
	fault.Unauthorized: http.StatusUnauthorized,
	fault.Forbidden:    http.StatusForbidden,
	fault.Provider:     http.StatusBadGateway,
	fault.Storage:      http.StatusInsufficientStorage,
	fault.Internal:     http.StatusInternalServerError,
}

func problemFor(err error) *Problem {
	detail := fault.ReplyFor(err).Error
	return newProblem(detail, statuses[detail.Code])
}

// A message may quote the request, which can be of many megabytes.
const maxProblem, maxCauses = 32 << 10, 20

func newProblem(detail fault.Detail, status int) *Problem {
	if text := detail.Message; len(text) > maxProblem {
		detail.Message = strings.ToValidUTF8(text[:maxProblem/2]+"…"+text[len(text)-maxProblem/2:], "")
		detail.Plain = ""
	}
	return &Problem{detail, status}
}

// Huma takes these two settings only as package variables.
func init() {
	huma.DefaultArrayNullable = false
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		detail := fault.Detail{Code: fault.Invalid, Message: "The request was refused: " + message + "."}
		if status >= http.StatusInternalServerError {
			detail.Code = fault.Internal
		}
		var sentences []string
		for _, cause := range causes[:min(len(causes), maxCauses)] {
			// The detail's own text would repeat the request, which may hold a key.
			if field, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
				sentences = append(sentences, explain(field))
			}
		}
		if sentences != nil {
			detail.Message = strings.Join(sentences, " ")
		}
		return newProblem(detail, status)
	}
}

var (
	listIndex      = text.LazyRegexp(`\[\d+\]`)
	decoderFault   = text.LazyRegexp(`cannot unmarshal (\w+).* into Go .*?\.([\w.]+) of type`)
	validatorWords = strings.NewReplacer(
		"expected integer", "must be a whole number", "expected string", "must be a text",
		"expected boolean", "must be true or false", "expected array", "must be a list",
		"expected object", "must be an object", "expected number >=", "must be at least",
		"expected number <=", "must be at most", "expected number", "must be a number",
		"expected value to be one of", "must be one of", "expected required property", "needs",
		" to be present", "", "unexpected property", "is not a known field",
	)
)

// explain words one complaint of the validator's or the decoder's for whoever filled in the request.
func explain(field *huma.ErrorDetail) string {
	if match := decoderFault().FindStringSubmatch(field.Message); match != nil {
		return fmt.Sprintf("“%s” cannot be that %s.", match[2][strings.LastIndex(match[2], ".")+1:], match[1])
	}
	subject := "The request"
	if _, name, found := strings.Cut(field.Location, "."); found {
		subject = "“" + listIndex().ReplaceAllStringFunc(name, func(index string) string {
			n, _ := strconv.Atoi(strings.Trim(index, "[]"))
			return fmt.Sprintf(", entry %d", n+1)
		}) + "”"
	}
	subject, words := strings.ReplaceAll(subject, ".", ", "), validatorWords.Replace(field.Message)
	if words == field.Message {
		return subject + " was refused: " + words + "."
	}
	return subject + " " + words + "."
}

func (p *Problem) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(p.status)
	_ = json.NewEncoder(w).Encode(p) // fails only if the client has gone
}

func noRoute(w http.ResponseWriter, r *http.Request) {
	problemFor(fault.New(fault.NotFound, "There is no route %s %s.", r.Method, r.URL.Path)).write(w)
}
