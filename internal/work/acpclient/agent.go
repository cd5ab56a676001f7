package acpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"belay/internal/base/acpconn"
	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/base/secret"
	"belay/internal/host/process"
)

const (
	// exitGrace lets an agent save its session once its input ends.
	exitGrace = time.Second
	// maxQuote is how much of an agent's own words an error repeats.
	maxQuote = 2000
)

// Agent is a running outside agent with its session. It is safe for concurrent
// use, but a Listener or a Tool must not call Close or SetModel.
type Agent struct {
	options   Options
	launcher  *process.Launcher
	peer      *process.Peer
	conn      *acpconn.Conn
	tools     *toolServer // nil without tools
	logins    []loginMethod
	models    models
	costMeter costMeter
	activity  activity
	// These belong to the running turn's queue.
	todos       cursorTodos
	contextSize int // in tokens; negative while a resumed session has not said

	turn    atomic.Pointer[turn]
	session atomic.Pointer[string]
	reset   atomic.Pointer[time.Time] // of a usage limit that has been reached
	closed  atomic.Bool
	closing sync.Once
	exited  bool // by itself; set by Close
}

func start(o Options) (*Agent, error) {
	if len(o.Program.Argv) == 0 {
		return nil, errors.New("it has no command")
	}
	program, shell, err := locate(o)
	if err != nil {
		return nil, err
	}
	a := &Agent{options: o, launcher: process.NewLauncher(shell)}
	a.costMeter.known = o.Resume == ""
	a.session.Store(&o.Resume)
	a.reset.Store(&time.Time{})
	if o.Resume != "" {
		a.contextSize = -1
	}
	if len(o.Tools) > 0 {
		a.tools, err = serveTools(o.Tools, a.turn.Load)
		if err != nil {
			return nil, err
		}
	}
	a.peer, err = a.launcher.Connect(program)
	if err != nil {
		a.launcher.Close()
		a.tools.close()
		return nil, err
	}
	a.conn = acpconn.New(a.peer.Out, a.peer.In, acpconn.Handler{
		Notification: a.notified, Request: a.requested, Result: a.models.read,
	})
	return a, nil
}

// Session returns the id by which the session can be resumed.
func (a *Agent) Session() string { return *a.session.Load() }

// Alive reports whether the agent can take a prompt.
func (a *Agent) Alive() bool { return !a.closed.Load() && !a.conn.Broken() && a.peer.Running() }

// Close ends the agent and all that it started, and waits for that.
func (a *Agent) Close() {
	a.closing.Do(func() {
		a.closed.Store(true)
		kill := time.AfterFunc(exitGrace, a.peer.Stop)
		_ = a.peer.In.Close() // it holds nothing that could be lost
		a.peer.Wait()
		a.exited = kill.Stop()
		// Its last words are still read, unless something out of reach holds the pipe.
		select {
		case <-a.conn.Done():
		case <-time.After(exitGrace):
		}
		a.peer.Close()
		<-a.conn.Done()
		a.launcher.Close()
		a.tools.close()
	})
}

// kill also frees any write that the agent does not read.
func (a *Agent) kill() {
	a.closed.Store(true)
	a.peer.Stop()
	_ = a.peer.In.Close() // as in Close
}

// call makes a request outside a prompt. An agent that has not answered when
// ctx ends is killed, since what it then does could not be known.
func call[T any](ctx context.Context, a *Agent, method string, params any) (T, error) {
	defer context.AfterFunc(ctx, a.kill)()
	result, err := acpconn.Call[T](ctx, a.conn, method, params)
	if ctx.Err() != nil {
		a.kill()
		return result, context.Cause(ctx)
	}
	return result, a.explain(err)
}

// refusal is an error with which the agent answered.
type refusal struct{ *acp.RequestError }

func (r refusal) Error() string {
	var text string
	var data struct{ Details, Message, Error string }
	_, _ = json.Unmarshal(r.Data, &text), json.Unmarshal(r.Data, &data) // it has no fixed shape
	for _, detail := range []string{text, data.Details, data.Message, data.Error} {
		if !strings.Contains(r.Message, detail) {
			return clip(r.Message+": "+detail, maxQuote)
		}
	}
	return clip(r.Message, maxQuote)
}

// explain tells the agent's refusal from its death, which the SDK reports alike.
func (a *Agent) explain(err error) error {
	answer, ok := errors.AsType[*acp.RequestError](err)
	if !ok {
		return err
	}
	if !a.conn.Broken() || answer.Code != codeInternal || answer.Message != "Internal error" {
		return refusal{answer}
	}
	stopped := a.closed.Load()
	a.Close()
	switch {
	case a.conn.Err() != nil:
		return a.conn.Err()
	case stopped:
		return errors.New("it was stopped")
	case a.exited:
		return death(fmt.Errorf("it exited with code %d", a.peer.Wait()))
	}
	return death(errors.New("it closed its input or output"))
}

// fail words an error for the user, with the end of the agent's error output.
func (a *Agent) fail(what string, cause error) error {
	output := strings.TrimSpace(a.peer.Output())
	if len(output) > maxQuote {
		output = "…" + strings.ToValidUTF8(output[len(output)-maxQuote:], "")
	}
	if setback, is := errors.AsType[Setback](cause); is && !setback.Died && setback.Kind != llm.Garbled {
		output = "" // the cause is known, and lies elsewhere
	}
	if output != "" {
		output = "\nIts error output ends:\n" + output
	}
	if !strings.HasSuffix(cause.Error(), ".") {
		output = "." + output
	}
	return fault.New(fault.Provider, "The agent %s %s: %w%s", a.options.Name, what, cause, output)
}

// clip bounds text by cutting out its middle.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return joinEnds(text[:limit/2], text[len(text)-limit/2:], len(text)-limit/2*2)
}

// joinEnds joins the ends of a text whose middle has been dropped.
func joinEnds(start, end string, dropped int) string {
	head, tail := secret.TrimEnd(start), secret.TrimStart(end)
	dropped += len(start) - len(head) + len(end) - len(tail)
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[%d bytes left out]\n%s", head, dropped, tail), "")
}
