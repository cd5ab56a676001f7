package runner

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/extend/extension"
	"belay/internal/host/config"
	"belay/internal/host/git"
	"belay/internal/host/process"
	"belay/internal/host/replica"
	"belay/internal/host/sandbox"
	"belay/internal/host/workspace"
	"belay/internal/model/demo"
	"belay/internal/service/recording"
	"belay/internal/service/settings"
	"belay/internal/work/agent"
)

// An agentBuilder makes a run's agent from the user's settings and a request.
type agentBuilder struct {
	*Runner
	runtime *sessionRuntime
	request Request
	state   session.State

	config   config.Config
	worktree *replica.Copy // nil in the user's own folder
	keys     []string      // to keep from commands
	outside  config.Choice // if it has agents that work in the place of a model

	agent    *agent.Agent
	start    event.RunStart
	cautions []string           // what the user should know of the run
	acquired *extension.Servers // from the pool, if any
}

func (b *agentBuilder) build(ctx context.Context) (err error) {
	b.config, err = b.settings.Load()
	if err != nil {
		return err
	}
	cfg, s := b.config, b.state
	mode := cmp.Or(b.request.Permissions, b.modeOf(s, cfg.Permissions.Mode))
	if err := mode.Validate(); err != nil {
		return err
	}
	if err := b.request.validate(); err != nil {
		return err
	}
	b.start = event.RunStart{
		Model: s.Run.Model, Window: s.Run.Window, Outside: s.Run.Outside, Mode: mode, Sandboxed: confines(mode),
		CheckTimeout: cfg.Checks.Timeout.String(), Ceiling: goal.Ceiling(cfg.Ceiling), MaxSteps: cfg.MaxSteps,
	}.As(b.request.Kind)
	b.agent = &agent.Agent{
		Library: b.library, Snapshots: b.files.Store, Secrets: b.library.Redactor(s),
		Attended: b.attended, NoForms: b.request.NoForms, Shared: b.request.Shared,
	}
	b.agent.CarriesGoal.Store(b.request.CarriesGoal)
	if err := b.chooseModel(); err != nil {
		return err
	}
	b.worktree, err = recording.OpenWorktree(s)
	if err != nil {
		return err
	}
	b.keys = b.settings.Secrets(ctx, cfg, b.agent.Models)
	b.agent.Secrets.Add(b.keys...)
	if err := b.addExtensions(); err != nil {
		return err
	}
	if err := b.addPermissions(); err != nil {
		return err
	}
	return b.addTools()
}

func (b *agentBuilder) chooseModel() error {
	last := b.state.Run
	if b.request.Kind == event.ChecksRun {
		b.chooseExaminerOfProof()
	} else if err := b.chooseWorker(cmp.Or(b.request.Model, last.Model, b.config.Model)); err != nil {
		return err
	}
	b.start.Scripted = b.start.Model == demo.ModelName
	b.start.Provider = b.config.ProviderIn(b.start.Model)
	if b.start.Model == last.Model { // a run of the checks alone must not forget it
		b.start.Provider = cmp.Or(last.Provider, b.start.Provider)
	}
	return nil
}

// chooseExaminerOfProof leaves the proof unexamined if no model can be used.
func (b *agentBuilder) chooseExaminerOfProof() {
	if !b.request.Examines {
		return
	}
	models, err := b.models(b.config, cmp.Or(b.request.Model, b.config.Examiner.Model, b.config.Model), b.state.ID)
	if err == nil {
		b.agent.Models = models
		b.start.Model, b.start.Window = models.Main.Name, models.Main.Window
	}
}

func (b *agentBuilder) chooseWorker(name string) error {
	if last := b.state.Run; name == last.Model {
		if err := b.config.CheckProvider(last.Model, last.Provider); err != nil {
			return err
		}
	}
	if b.config.UsesAgents(name) {
		return b.chooseAgents(name)
	}
	models, err := b.models(b.config, name, b.state.ID)
	if err != nil {
		return err
	}
	b.agent.Models = models
	b.start.Model, b.start.Window = models.Main.Name, models.Main.Window
	b.start.Outside, b.start.Router = false, models.Judge != nil
	return nil
}

func (b *agentBuilder) chooseAgents(name string) (err error) {
	if b.request.Kind == event.ReviewRun {
		return fault.New(fault.Invalid, "An outside agent cannot review, since Belay could neither keep it "+
			"read-only nor see what it reads. Name a model.")
	}
	b.outside, err = b.chooseOutside(b.config, name, b.state.ID, b.agent, &b.start)
	return err
}

// models returns what a run of a session can ask.
func (r *Runner) models(cfg config.Config, name string, id session.ID) (agent.Models, error) {
	r.settings.LearnModels(cfg, name)
	models, err := r.settings.Relays(cfg, name, id)
	models.Summaries, models.RouterSummaries = r.summaries, r.routerSummaries
	return models, err
}

func (b *agentBuilder) addPermissions() error {
	a, s, mode := b.agent, b.state, b.start.Mode
	denied, unusable := a.Kit.Denied()
	tracked := git.TrackedIn(s.Workspace)
	b.cautions = append(b.cautions, unusable...)
	a.Permissions = &permissions{
		settings: config.Follow(b.settings.Home(), b.config), authority: b.runtime.authority, denied: denied,
		policy: permission.Policy{
			Mode: mode, Workspace: s.Workspace, Project: s.Project(), Home: settings.UserHome(),
			Sandboxed: confines(mode), Offline: !b.config.Sandbox.Network,
			ForeignShell: !slices.Contains([]string{"bash", "sh"}, process.ShellName()),
			HoldsNoSecret: func(local string) bool {
				return workspace.HoldsNoSecret(filepath.Join(s.Workspace, local), tracked)
			},
		},
	}
	if mode != permission.Full {
		a.Kit.WatchGit()
	}
	b.start.Hooks, b.start.Source = a.Kit.Events(), b.runtime.source(s)
	if b.outside.Outside == nil {
		return nil
	}
	if err := b.addOutside(b.runtime, b.outside, s.Project(), b.shell(true), a, &b.start); err != nil {
		return err
	}
	for _, outside := range b.outside.Outside {
		if lacks := settings.SandboxLacks(outside, b.shell(false)); lacks != "" && mode == permission.Auto {
			b.cautions = append(b.cautions, lacks)
		}
	}
	return nil
}

func (b *agentBuilder) addTools() (err error) {
	a, mode := b.agent, b.start.Mode
	a.Checks = b.checker(mode, a.Secrets)
	a.Examiner = agent.ExamSettings{
		ByDefault: b.config.Examiner.Enabled || b.start.Scripted,
		Trusted:   a.Checks.Shell.Sandbox != nil || mode == permission.Full,
	}
	if err := process.LoginFailure(); err != nil {
		b.cautions = append(b.cautions, err.Error())
	}
	shell := b.shell(mode.ConfinesShell())
	a.Subagents = subagents{runner: b.Runner, parent: a, config: b.config, shell: shell, bounds: b.bounds()}
	a.Tools, err = b.runtime.tools(shell, b.bounds(), b.outputs(b.state.ID), a.Secrets)
	a.Sandbox = b.runtime.sandbox(forTools(b.shell(true), b.outputs(b.state.ID)))
	return err
}

// shell says how to run the session's commands, in the sandbox if that is wanted
// and this system has one.
func (b *agentBuilder) shell(confined bool) process.Options {
	shell := process.Options{Dir: b.state.Workspace, Secrets: b.keys}
	if confined && sandbox.Available() == nil {
		shell.Sandbox, shell.Folders = b.sandboxPolicy(), b.runtimes.authorityOf(b.state.ID).addedFolders
		follower := config.Follow(b.settings.Home(), b.config)
		shell.Offline = func() bool { return !follower.Current().Sandbox.Network }
	}
	if b.worktree != nil {
		return b.worktree.Adapt(shell)
	}
	return shell
}

func (b *agentBuilder) sandboxPolicy() *sandbox.Policy {
	policy := &sandbox.Policy{
		Workspace: b.state.Workspace, Hidden: b.settings.Home().Folders(), Offline: !b.config.Sandbox.Network,
	}
	for _, dir := range b.config.Sandbox.Writable {
		policy.Writable = append(policy.Writable, workspace.ExpandHome(dir))
	}
	return policy
}

// bounds is what confines the session's commands, or would. File tools read within it in every mode.
func (b *agentBuilder) bounds() sandbox.Policy {
	policy := b.sandboxPolicy()
	if b.worktree != nil {
		policy.Readable = []string{b.worktree.Dir}
	}
	return *policy
}

func (r *Runner) outputs(id session.ID) workspace.Outputs {
	return workspace.OutputsOf(r.settings.Home().Data, string(id))
}
