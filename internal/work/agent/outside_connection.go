package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/host/sandbox"
	"belay/internal/work/acpclient"
	"belay/internal/work/tool"
)

// OutsideAgent is an outside agent that can do a run's work.
type OutsideAgent struct {
	Member  string // as the user names it: acp:NAME or acp:NAME:MODEL
	Options acpclient.Options
	Model   string // its own value for one, or ""
	Asks    bool   // the user says that it asks before every call
	// Bounds are what its own sandbox is to keep commands within. They are nil if Belay cannot set that up.
	Bounds *sandbox.Plan
	*Connection
}

// Connection is a session's connection to an outside agent. It outlasts a run, since
// an agent is slow to start and not every one can resume a session.
type Connection struct {
	caller atomic.Pointer[Agent] // whose prompt is running

	mu      sync.Mutex
	agent   *acpclient.Agent
	options acpclient.Options
	tidy    func() // after its sandbox, if it has one
	heard   int    // State.Outside.Heard, as this connection last left it
}

// Close ends the outside agent, if it runs.
func (l *Connection) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closeAgent()
}

// closeAgent needs l.mu.
func (l *Connection) closeAgent() {
	if l.agent == nil {
		return
	}
	l.agent.Close()
	l.agent = nil
	if l.tidy != nil {
		l.tidy()
		l.tidy = nil
	}
}

func (l *Connection) startedWith() acpclient.Options {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.options
}

// connect returns the agent, in the session that the log names and with the model
// that was chosen, and the events that record that.
func (o *OutsideAgent) connect(
	ctx context.Context, a *Agent, s session.State,
) (*acpclient.Agent, []event.Payload, error) {
	restrained, err := o.Restrain(a.Permissions.Policy()) // the rules may have changed since the last prompt
	if err != nil {
		return nil, nil, err
	}
	options := restrained
	o.mu.Lock()
	defer o.mu.Unlock()
	if s.Outside.Agent == options.Name {
		options.Resume = s.Outside.ID
	}
	// Another process may have taken the session further meanwhile.
	outdated := o.heard != s.Outside.Heard || !reflect.DeepEqual(o.options, restrained)
	if o.agent != nil && (outdated || !o.agent.Alive() || o.agent.Session() != options.Resume) {
		o.closeAgent()
	}
	if o.agent == nil {
		if s.Outside.Heard+s.Outside.Sending == 0 { // it has been told nothing, and may not have kept the session
			options.Resume = ""
		}
		if !a.IsSubagent() {
			options.Tools = o.tools()
		}
		before := placeholders(options.Shell.Dir)
		agent, err := acpclient.Connect(ctx, options)
		if err != nil && options.Resume != "" && s.Outside.Heard == 0 { // its first turn failed before it was kept
			options.Resume = ""
			agent, err = acpclient.Connect(ctx, options)
		}
		if err != nil {
			return nil, nil, err
		}
		o.agent, o.options, o.heard = agent, restrained, s.Outside.Heard
		if o.Confines(a.Permissions.Policy()) {
			o.tidy = func() { removePlaceholders(options.Shell.Dir, before) }
		}
	}
	payloads, err := o.chooseModel(ctx, s)
	return o.agent, payloads, err
}

func (o *OutsideAgent) chooseModel(ctx context.Context, s session.State) (payloads []event.Payload, err error) {
	choices, current := o.agent.Models()
	offered := func(value string) int {
		return slices.IndexFunc(choices, func(c acpclient.Choice) bool { return c.Value == value })
	}
	switch stale := fmt.Sprintf("%s does not offer the model %q, so it uses its own choice.", o.Options.Name,
		o.Model); {
	case o.Model == "" || o.Model == current:
	case offered(o.Model) >= 0:
		current, err = o.Model, o.agent.SetModel(ctx, o.Model)
	case !s.Cautioned(stale):
		payloads = append(payloads, event.Caution{Text: stale})
	}
	now := event.OutsideSession{Agent: o.Options.Name, ID: o.agent.Session(), Model: current}
	if i := offered(current); i >= 0 {
		now.Model = cmp.Or(choices[i].Name, current)
	}
	if now != s.Outside.OutsideSession {
		if last := s.Run.Member; last != "" && last != o.Member {
			payloads = append(payloads, event.ModelSwitch{From: last, To: o.Member})
		}
		payloads = append(payloads, now)
	}
	return payloads, err
}

func (l *Connection) tools() (tools []acpclient.Tool) {
	for _, spec := range tool.Specs() {
		if tool.Describe(spec.Name).ForOutsideAgents {
			tools = append(tools, acpclient.Tool{
				ToolSpec: spec, Run: func(ctx context.Context, arguments string) (string, error) {
					a := l.caller.Load()
					verdict := a.Permissions.Policy().Decide(permission.Request{
						Tool: spec.Name, Effect: permission.Note,
					})
					if verdict.Decision == permission.Refuse { // the agent need not have asked
						return "", errors.New(verdict.Reason)
					}
					action, err := a.Tools.Prepare(llm.Call{Name: spec.Name, Arguments: arguments}, sessionTools{a})
					if err != nil {
						return "", err
					}
					receipt, err := action.Run(ctx)
					return receipt.Output, err
				},
			})
		}
	}
	return tools
}
