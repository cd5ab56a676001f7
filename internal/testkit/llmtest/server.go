// Package llmtest is a scripted model behind a real server, on all three wires.
//
// Besides answering, it holds every request to what providers demand and what
// Belay promises: one leading system message, each tool call paired with its
// result, signed reasoning only after the prompt that led to it, and a prompt
// that only grows. So any test that uses it tests those.
package llmtest

import (
	"cmp"
	"context"
	"crypto/rand"
	"net"
	"net/http/httptest"
	"slices"
	"strings"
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
	secret string // in its signatures
	known  entries

	mu          sync.Mutex
	script      []Turn
	always      Turn
	key         string
	models      []string
	requests    []*Request
	asides      []*Request
	asideScript []Turn
	alwaysAside Turn

	examinations   []*Request
	examinerScript []Turn

	stale   int                 // refusals of reasoning that are expected
	latest  map[string]*Request // by conversation
	excused int                 // new prefixes that are expected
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
	return &Server{report: report, secret: rand.Text(), latest: map[string]*Request{}}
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

// AlwaysAside sets the answer to side requests for when their script is spent.
func (s *Server) AlwaysAside(turn Turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.alwaysAside = turn
}

// Asides returns the side requests so far, which Requests leaves out.
func (s *Server) Asides() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asides)
}

// Examiner scripts the answers to an examiner's requests. Past the script they
// get an answer that says nothing.
func (s *Server) Examiner(turns ...Turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.examinerScript = append(s.examinerScript, turns...)
}

// Examinations returns the requests of examiners so far, which Requests leaves out.
func (s *Server) Examinations() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.examinations)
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
	s.asides, s.asideScript, s.alwaysAside, s.stale = nil, nil, nil, 0
	s.examinations, s.examinerScript = nil, nil
	clear(s.latest)
}

// RequireKey makes the server answer 401 to any other key. Such a request uses
// no turn and is not recorded.
func (s *Server) RequireKey(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.key = key
}

// List sets the models that the server lists, each as a JSON object.
func (s *Server) List(models ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.models = models
}

func (s *Server) listed() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(strings.Join(s.models, ","), `{"id":"`+Model+`","object":"model"}`)
}

// ExpectNewPrefix excuses one request that does not extend the one before it.
// Two sessions that open with the same message need it, too.
func (s *Server) ExpectNewPrefix() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.excused++
}

// ExpectStaleReasoning excuses one request that replays reasoning from another
// prompt or server. It is still refused, as its provider would, and uses no turn.
func (s *Server) ExpectStaleReasoning() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stale++
}

// Requests returns the requests so far, oldest first.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}
