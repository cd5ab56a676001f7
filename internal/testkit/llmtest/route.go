package llmtest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"

	"belay/internal/base/llm"
)

var routes = map[string]llm.Wire{
	"POST /v1/chat/completions": llm.Chat, "POST /v1/responses": llm.Responses, "POST /v1/messages": llm.Anthropic,
}

// ServeHTTP serves GET /v1/models, and POST /v1/chat/completions, /v1/responses
// and /v1/messages.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route := r.Method + " " + r.URL.Path
	switch wire := routes[route]; {
	case !s.admits(r):
		refuse(w, wire, http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided.")
	case route == "GET /v1/models":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"object":"list","data":[%s]}`, s.listed())
	case wire != "":
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client left, as a killed one may
		}
		request := &Request{Wire: wire, Header: r.Header, Raw: body, ctx: r.Context()}
		s.next(request)(w, request)
	default:
		refuse(w, wire, http.StatusNotFound, "unknown_url", "Unknown request URL: "+route)
	}
}

func (s *Server) admits(r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Header.Get("Anthropic-Version") != "" {
		return s.key == "" || r.Header.Get("X-Api-Key") == s.key
	}
	return s.key == "" || r.Header.Get("Authorization") == "Bearer "+s.key
}

// next records a request and picks its answer.
func (s *Server) next(r *Request) Turn {
	err := r.parse(&s.known)
	stale := r.verify(s.secret)

	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && stale == nil && len(r.Messages) > 1 && strings.Contains(r.Messages[1].Content, "<examine>") {
		return s.nextForExaminer(r)
	}
	if err == nil && stale == nil && len(r.Tools) == 0 && len(s.requests) > 0 && len(s.requests[0].Tools) > 0 {
		return s.nextAside(r)
	}
	s.requests = append(s.requests, r)
	r.number = len(s.requests)
	if err == nil && stale != nil {
		return s.refuseReasoning(r, stale)
	}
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
		return badRequest("llmtest", violation)
	case len(s.script) == 0:
		return s.always
	default:
		turn := s.script[0]
		s.script = s.script[1:]
		return turn
	}
}

func (s *Server) nextAside(r *Request) Turn {
	s.asides = append(s.asides, r)
	switch {
	case len(s.asideScript) > 0:
		turn := s.asideScript[0]
		s.asideScript = s.asideScript[1:]
		return turn
	case s.alwaysAside != nil:
		return s.alwaysAside
	default:
		return Say("I cannot tell.")
	}
}

func (s *Server) nextForExaminer(r *Request) Turn {
	s.examinations = append(s.examinations, r)
	if len(s.examinerScript) == 0 {
		return Say("I cannot tell.")
	}
	turn := s.examinerScript[0]
	s.examinerScript = s.examinerScript[1:]
	return turn
}

// refuseReasoning is a violation although a client can recover, since that costs
// it the cache and its reasoning.
func (s *Server) refuseReasoning(r *Request, stale error) Turn {
	if s.stale > 0 {
		s.stale--
	} else {
		s.report(fmt.Sprintf("request %d: %v", r.number, stale))
	}
	delete(s.latest, r.conversation())
	return badRequest(dialects[r.Wire].staleCode, dialects[r.Wire].staleMessage)
}

// follow checks that r extends the last request of its conversation.
func (s *Server) follow(r *Request) error {
	previous := s.latest[r.conversation()]
	s.latest[r.conversation()] = r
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

// conversation is known by the message after the system prompt. Each model has
// its own, as it has its own cache.
func (r *Request) conversation() string { return string(r.Wire) + " " + r.Model + " " + r.units[1].raw }

func badRequest(code, message string) Turn {
	return func(w http.ResponseWriter, r *Request) { refuse(w, r.Wire, http.StatusBadRequest, code, message) }
}

// refuse sends an error in the wire's shape, or else in OpenAI's.
func refuse(w http.ResponseWriter, wire llm.Wire, status int, code, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if wire != llm.Anthropic {
		fmt.Fprintf(w, `{"error":{"message":%s,"type":"invalid_request_error","code":%q}}`, encode(message), code)
		return
	}
	kind := cmp.Or(map[int]string{http.StatusUnauthorized: "authentication_error"}[status], "invalid_request_error")
	fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":%s}}`, kind, encode(message))
}
