// Package llmtest is a scripted model behind a real Chat Completions server.
//
// Besides answering, it holds every request to what providers demand and what
// Belay promises: one leading system message, each tool call paired with its
// result, and a prompt that only grows. So any test that uses it tests those.
package llmtest

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Model is the id that the server lists. It answers to any.
const Model = "scripted"

// Server answers each request with the next turn of its script.
type Server struct {
	// URL is the base URL, ending in /v1. Only New sets it.
	URL string

	report func(violation string)

	mu          sync.Mutex
	script      []Turn
	always      Turn
	key         string
	requests    []*Request
	asides      []*Request
	asideScript []Turn
	latest      map[string]*Request // by conversation
	excused     int                 // new prefixes that are expected
}

// New starts a server that lasts as long as the test, and fails the test on a
// violation.
func New(t testing.TB, turns ...Turn) *Server {
	t.Helper()
	s := NewHandler(func(violation string) { t.Errorf("llmtest: %s", violation) })
	s.Add(turns...)

	ctx, release := context.WithCancel(context.Background())
	listener := httptest.NewUnstartedServer(s)
	listener.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	listener.Start()
	t.Cleanup(func() {
		release() // Close waits for turns that hang
		listener.Close()
	})
	s.URL = listener.URL + "/v1"
	return s
}

// NewHandler returns a server for the caller to mount. It calls report with
// each violation, one at a time.
func NewHandler(report func(violation string)) *Server {
	return &Server{report: report, latest: map[string]*Request{}}
}

// Add extends the script.
func (s *Server) Add(turns ...Turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, turns...)
}

// Aside scripts the answers to side requests: those with no tools, from a client
// that has sent some. Past the script they get an answer that says nothing.
func (s *Server) Aside(turns ...Turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asideScript = append(s.asideScript, turns...)
}

// Asides returns the side requests so far, which Requests leaves out.
func (s *Server) Asides() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asides)
}

// Always sets the answer for when the script is spent. Without one, a request
// past the script is a violation.
func (s *Server) Always(turn Turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.always = turn
}

// Reset replaces the script and forgets every request so far.
func (s *Server) Reset(turns ...Turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script, s.always, s.requests, s.excused = slices.Clone(turns), nil, nil, 0
	s.asides, s.asideScript = nil, nil
	clear(s.latest)
}

// RequireKey makes the server answer 401 to any other key. Such a request uses
// no turn and is not recorded.
func (s *Server) RequireKey(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.key = key
}

// ExpectNewPrefix excuses one request that does not extend the one before it.
// Two sessions that open with the same message need it, too.
func (s *Server) ExpectNewPrefix() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.excused++
}

// Requests returns the chat requests so far, oldest first.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// ServeHTTP serves POST /v1/chat/completions and GET /v1/models.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch route := r.Method + " " + r.URL.Path; {
	case !s.admits(r):
		refuse(w, http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided.")
	case route == "GET /v1/models":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"object":"list","data":[{"id":%q,"object":"model"}]}`, Model)
	case route == "POST /v1/chat/completions":
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client left, as a killed one may
		}
		request := &Request{Header: r.Header, Raw: body, ctx: r.Context()}
		s.next(request)(w, request)
	default:
		refuse(w, http.StatusNotFound, "unknown_url", "Unknown request URL: "+route)
	}
}

func (s *Server) admits(r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.key == "" || r.Header.Get("Authorization") == "Bearer "+s.key
}

// next records a request and picks its answer.
func (s *Server) next(r *Request) Turn {
	err := r.parse()

	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && len(r.Tools) == 0 && len(s.requests) > 0 && len(s.requests[0].Tools) > 0 {
		s.asides = append(s.asides, r)
		if len(s.asides) > len(s.asideScript) {
			return Say("I cannot tell.")
		}
		return s.asideScript[len(s.asides)-1]
	}
	s.requests = append(s.requests, r)
	r.number = len(s.requests)
	if err == nil {
		err = s.follow(r)
	}
	if err == nil && len(s.script) == 0 && s.always == nil {
		err = fmt.Errorf("the script has no answer to the %s message %.300q", r.Last().Role, r.Last().Content)
	}
	switch {
	case err != nil:
		violation := fmt.Sprintf("request %d: %v", r.number, err)
		s.report(violation)
		return func(w http.ResponseWriter, _ *Request) { refuse(w, http.StatusBadRequest, "llmtest", violation) }
	case len(s.script) == 0:
		return s.always
	default:
		turn := s.script[0]
		s.script = s.script[1:]
		return turn
	}
}

// follow checks that r extends the last request of its conversation, which is
// known by the message after the system prompt.
func (s *Server) follow(r *Request) error {
	conversation := string(r.messages[1])
	previous := s.latest[conversation]
	s.latest[conversation] = r
	if previous == nil {
		return nil
	}
	err := r.extends(previous)
	if err != nil && s.excused > 0 {
		s.excused--
		return nil
	}
	return err
}

// refuse sends an error in OpenAI's shape.
func refuse(w http.ResponseWriter, status int, code, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error":{"message":%s,"type":"invalid_request_error","code":%q}}`, encode(message), code)
}
