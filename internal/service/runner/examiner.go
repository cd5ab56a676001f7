package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/host/process"
	"belay/internal/service/library"
	"belay/internal/service/settings"
	"belay/internal/work/agent"
)

// examinerTools are those that an examiner may call.
var examinerTools = []string{"read_file", "write_file", "edit_file", "search", "list_files", "shell", "job"}

func (k subagents) SpawnExaminer(
	ctx context.Context, parent session.State, shell process.Options, task string,
) (session.ID, waitFunc, error) {
	rt := k.runner.runtimes.use(session.NewID())
	defer k.runner.runtimes.done(rt, false)
	p := k.parent
	// It works in its copy alone, and does not read the originals.
	shell.Folders, k.bounds.Readable = nil, nil
	k.bounds.Hidden = append(slices.Clip(k.bounds.Hidden), parent.Workspace)
	if shell.Sandbox != nil {
		k.bounds = *shell.Sandbox
	}
	mode := p.Permissions.Policy().Mode
	// Where the user approves each step, its steps go unasked only if they can reach nothing.
	if mode != permission.Auto && mode != permission.Full {
		if shell.Sandbox == nil {
			return "", nil, errors.New("Its tests would run without your approval, and this system has no sandbox.")
		}
		offline := *shell.Sandbox
		offline.Offline = true
		shell.Sandbox, mode = &offline, permission.Auto
	}
	a := &agent.Agent{
		Parent: p, Library: p.Library, Files: unrecorded{p.Files}, Kit: p.Kit, NoForms: true,
		Permissions: inCopy{p.Permissions, mode, shell}, Models: agent.Models{
			Main: p.Models.Main, Summaries: p.Models.Summaries, RouterSummaries: p.Models.RouterSummaries,
		},
	}
	start := event.RunStart{
		Model: parent.Run.Model, Window: parent.Run.Window, Scripted: parent.Run.Scripted, Mode: mode,
		Sandboxed: shell.Sandbox != nil,
	}
	if err := k.chooseExaminer(rt, parent, a, &start, shell); err != nil {
		return "", nil, err
	}
	return k.begin(ctx, rt, a, shell, k.runner.outputs(rt.id), []event.Payload{
		event.SessionStart{Workspace: shell.Dir, Facts: library.GatherFacts(ctx, shell.Dir)},
		event.Delegation{
			Parent: string(parent.ID), Project: parent.Project(), Role: agent.ExaminerRole, Tools: examinerTools,
			Examines: true,
		},
		firstPin(parent), event.Title{Text: "Examiner"}, event.MessageQueued{Text: task, From: event.FromAgent}, start,
	})
}

// chooseExaminer gives an examiner the model that the settings name, or else its parent's.
func (k subagents) chooseExaminer(
	rt *sessionRuntime, parent session.State, a *agent.Agent, start *event.RunStart, shell process.Options,
) error {
	name := cmp.Or(k.config.Examiner.Model, parent.Run.Model)
	if parent.Run.Scripted {
		name = parent.Run.Model
	}
	if k.config.UsesAgents(name) {
		choice, err := k.runner.chooseOutside(k.config, name, rt.id, a, start)
		if err != nil {
			return err
		}
		return k.runner.addOutside(rt, choice, parent.Project(), shell, a, start)
	}
	if name == parent.Run.Model {
		return nil
	}
	own, err := k.runner.models(k.config, name, rt.id)
	if err != nil {
		return err
	}
	if err := settings.CheckCostLimit(parent, own); err != nil {
		return err
	}
	a.Models.Main = own.Main
	a.Models.Summaries = own.Summaries
	start.Model = own.Main.Name
	start.Window = own.Main.Window
	return nil
}

// inCopy applies a parent's rules to an examiner's copy.
type inCopy struct {
	agent.Permissions
	mode  permission.Mode
	shell process.Options
}

func (c inCopy) Policy() permission.Policy {
	policy := c.Permissions.Policy()
	policy.Mode, policy.Workspace, policy.Sandboxed = c.mode, c.shell.Dir, c.shell.Sandbox != nil
	policy.Folders = nil
	policy.Offline = policy.Sandboxed && c.shell.Sandbox.Offline
	return policy
}

// unrecorded is the files of a copy, which nothing is kept of.
type unrecorded struct{ agent.Files }

func (unrecorded) Begin(context.Context) func()       { return func() {} }
func (unrecorded) BeginChecks(context.Context) func() { return func() {} }
func (unrecorded) Touched()                           {}
func (unrecorded) Settle(context.Context)             {}
