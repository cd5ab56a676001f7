package acpserver

import (
	"context"
	"encoding/json"
	"errors"

	acp "github.com/coder/acp-go-sdk"

	"belay/internal/base/acpconn"
	"belay/internal/base/fault"
	"belay/internal/core/session"
)

const (
	protocolVersion = 1

	methodNotFound   = -32601
	invalidParams    = -32602
	internalError    = -32603
	resourceNotFound = -32002
	requestCancelled = -32800
)

var errorCodes = map[fault.Code]int{
	fault.Invalid: invalidParams, fault.Secret: invalidParams, fault.NotFound: resourceNotFound,
}

func refusal(err error) *acp.RequestError {
	if err == nil {
		return nil
	}
	code, known := errorCodes[fault.CodeOf(err)]
	if !known {
		code = internalError
	}
	if errors.Is(err, errNoProvider) {
		code = authRequired
	}
	return &acp.RequestError{Code: code, Message: err.Error()}
}

// job is a request that has been read. Making one must not wait for anything.
type job struct {
	run  func(context.Context) (any, error)
	done func() // after the reply, whether or not run was called
}

func (s *server) request(method string, params json.RawMessage) acpconn.Job {
	var j job
	var err error
	switch method {
	case acp.AgentMethodInitialize:
		j, err = read(params, s.initialize)
	case acp.AgentMethodSessionNew:
		j, err = read(params, s.newSession)
	case acp.AgentMethodSessionLoad:
		j, err = read(params, s.loadSession)
	case acp.AgentMethodSessionPrompt:
		j, err = read(params, s.prompt)
	case acp.AgentMethodSessionSetMode:
		j, err = read(params, s.setMode)
	case acp.AgentMethodSessionSetConfigOption:
		j, err = read(params, s.setOption)
	default:
		return acpconn.Answer(nil, acp.NewMethodNotFound(method))
	}
	if err != nil {
		j = job{run: func(context.Context) (any, error) { return nil, err }}
	}
	if !s.enter() {
		return acpconn.Answer(nil, refusal(errGone))
	}
	return acpconn.Job{
		Run: func(ctx context.Context) (any, *acp.RequestError) {
			<-s.started
			result, err := j.run(ctx)
			return result, refusal(err)
		},
		Done: func(bool) {
			defer s.tasks.Done()
			if j.done != nil {
				j.done()
			}
		},
	}
}

func read[P any](params json.RawMessage, handle func(P) (job, error)) (job, error) {
	var p P
	if err := json.Unmarshal(params, &p); err != nil {
		return job{}, fault.New(fault.Invalid, "The request's params cannot be read: %w.", err)
	}
	return handle(p)
}

func (s *server) notification(method string, params json.RawMessage) {
	var p struct{ SessionID session.ID }
	if method == acp.AgentMethodSessionCancel && json.Unmarshal(params, &p) == nil {
		if t, err := s.thread(p.SessionID); err == nil {
			t.cancel()
		}
	}
}

type initializeParams struct {
	ClientCapabilities struct {
		Elicitation struct{ Form *struct{} }
		Auth        struct{ Terminal bool }
		Meta        map[string]json.RawMessage `json:"_meta"` // where clients said so before the protocol had auth
	}
}

// initialize names version 1 whatever was asked for, which leaves it to the
// client to go on or not.
func (s *server) initialize(p initializeParams) (job, error) {
	s.forms.Store(p.ClientCapabilities.Elicitation.Form != nil)
	s.terminal.Store(p.ClientCapabilities.Auth.Terminal || string(p.ClientCapabilities.Meta["terminal-auth"]) == "true")
	return job{run: func(context.Context) (any, error) {
		return acp.InitializeResponse{
			ProtocolVersion: protocolVersion,
			AgentInfo:       &acp.Implementation{Name: "belay", Title: new("Belay"), Version: s.Version},
			AuthMethods:     s.authMethods(),
			AgentCapabilities: acp.AgentCapabilities{
				LoadSession:        true,
				McpCapabilities:    acp.McpCapabilities{Http: true},
				PromptCapabilities: acp.PromptCapabilities{EmbeddedContext: true, Image: true},
			},
		}, nil
	}}, nil
}
