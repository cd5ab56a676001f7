package runner

import (
	"context"
	"errors"
	"math"

	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/extend/role"
	"belay/internal/host/config"
	"belay/internal/host/process"
	"belay/internal/host/sandbox"
	"belay/internal/host/workspace"
	"belay/internal/service/settings"
	"belay/internal/store"
	"belay/internal/work/agent"
	"belay/internal/work/tool"
)

// subagents is the other sessions, as one run reaches them.
type subagents struct {
	runner *Runner
	parent *agent.Agent
	config config.Config
	shell  process.Options
	bounds sandbox.Policy
}

// childEvents are the events whose hooks a subagent runs in the place of a session's own.
var childEvents = map[string]string{"SubagentStart": session.OnStart, "SubagentStop": session.OnStop}

// A waitFunc returns a child's session once its run has ended.
type waitFunc = func() (session.State, error)

func (k subagents) Spawn(
	ctx context.Context, parent session.State, r role.Role, task string,
) (session.ID, waitFunc, error) {
	rt := k.runner.runtimes.use(session.NewID())
	defer k.runner.runtimes.done(rt, false)
	p := k.parent
	a := &agent.Agent{
		Parent: p, Library: p.Library, Files: sharedFiles{p.Files}, Kit: p.Kit, Models: p.Models,
		Permissions: p.Permissions, NoForms: p.NoForms,
	}
	a.Models.Judge, a.Models.Cheap = nil, nil
	start := parent.Run.As(event.WorkRun)
	start.MaxSteps, start.Router, start.Outside = session.MaxSteps, false, false
	start.Source, start.Hooks = "startup", nil
	for _, name := range parent.Run.Hooks {
		if own := childEvents[name]; own != "" {
			start.Hooks = append(start.Hooks, own)
		}
	}
	if r.ReadOnly {
		a.Permissions, start.Mode = readOnly{p.Permissions}, permission.ReadOnly
	}
	if r.Model != "" && !config.IsOutside(r.Model) {
		own, err := k.runner.models(k.config, r.Model, rt.id)
		if err == nil && settings.CheckCostLimit(parent, own) == nil { // else its parent's serves
			a.Models.Main = own.Main
			start.Model, start.Window = own.Main.Name, own.Main.Window
		}
	}
	return k.begin(ctx, rt, a, k.shell, k.runner.outputs(parent.ID), []event.Payload{
		event.SessionStart{
			Workspace: parent.Workspace, Facts: parent.Facts, Skills: event.Blob{Hash: parent.Context.Skills},
		},
		event.Delegation{
			Parent: string(parent.ID), Project: parent.Project(), Role: r.Name, Prompt: r.Prompt, Tools: r.Tools,
		},
		firstPin(parent), event.MessageQueued{Text: task, From: event.FromAgent}, start,
	})
}

// firstPin gives a child the instructions that its parent has now.
func firstPin(parent session.State) event.Pin {
	pin := parent.Context.Pin().Pin
	pin.Revision = 1
	return pin
}

// begin makes a child's session of its first events, and sets it to work.
func (k subagents) begin(
	ctx context.Context, rt *sessionRuntime, a *agent.Agent, shell process.Options, outputs workspace.Outputs,
	first []event.Payload,
) (session.ID, waitFunc, error) {
	db := k.runner.store
	lock, err := db.Own(rt.id)
	if err != nil {
		return "", nil, err
	}
	a.Secrets = k.parent.Secrets
	a.Tools, err = rt.tools(shell, k.bounds, outputs, a.Secrets)
	if err != nil {
		return "", nil, errors.Join(err, lock.Close())
	}
	for i, p := range first {
		first[i] = event.Redaction(a.Secrets.Redact).Payload(p)
	}
	child, err := db.Create(rt.id, first, store.Appending())
	if err != nil {
		return "", nil, errors.Join(err, lock.Close())
	}
	rt.authority.setMode(child.Run.Mode, false)
	work := k.runner.launch(ctx, child, a, lock)
	return rt.id, func() (session.State, error) {
		<-work.done
		s, err := db.State(rt.id)
		if work.failure != nil {
			return s, work.failure
		}
		return s, err
	}, nil
}

func (k subagents) Events(id session.ID, after int, visit func(event.Event)) error {
	return k.runner.store.Events(id, after, math.MaxInt, visit)
}

func (k subagents) Manage(ctx context.Context, own session.State, call tool.Management) (string, error) {
	return k.runner.sessionTool(ctx, own, call)
}

// readOnly narrows a parent's permissions.
type readOnly struct{ agent.Permissions }

func (r readOnly) Policy() permission.Policy {
	policy := r.Permissions.Policy()
	policy.Mode = permission.ReadOnly
	return policy
}

// sharedFiles leaves the recording of a subagent's changes to its parent's run.
type sharedFiles struct{ agent.Files }

func (sharedFiles) Settle(context.Context) {}
