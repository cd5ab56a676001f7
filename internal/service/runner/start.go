package runner

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/extend/mcp"
	"belay/internal/extend/skill"
	"belay/internal/host/process"
	"belay/internal/host/snapshot"
	"belay/internal/host/workspace"
	"belay/internal/service/settings"
	"belay/internal/service/view"
	"belay/internal/store"
	"belay/internal/work/agent"
)

// Work says where and how to work. Every operation that starts work takes it.
type Work struct {
	Workspace   string          `json:"workspace,omitempty" doc:"Needed for a new session."`
	Model       string          `json:"model,omitempty" doc:"Default: the session's last model, else the one in the settings."`
	Permissions permission.Mode `json:"permissions,omitempty" enum:"read-only,ask,auto,full" doc:"Default: the mode that this process last gave the session, else the one in the settings. A read-only session stays so."`
	Allow       []string        `json:"allow,omitempty" doc:"Allow rules for this session, until this process ends."`
	Folders     []string        `json:"folders,omitempty" doc:"Further folders that this session may write to, until this process ends."`

	// What an editor brings to the work.
	Servers []mcp.Definition `json:"-"`
	NoForms bool             `json:"-"`
}

func (w Work) validate() error {
	for _, rule := range w.Allow {
		if err := permission.ValidateRule(rule); err != nil {
			return err
		}
	}
	return cmp.Or(w.Permissions, permission.Ask).Validate()
}

// A Request is an operation that needs a session to be running afterwards.
type Request struct {
	Work
	Session session.ID    // "" for a new one
	Change  store.Decide  // is appended as the work begins, or as it joins a run
	Kind    event.RunKind // of the run, if it begins one

	CarriesGoal     bool // the run may go on with the session's goal
	InWorktree      bool // a new session works in a private copy
	Examines        bool // a run of the checks has a model examine the work, if it can
	HasImages       bool // its message has some
	ModeIsTemporary bool // Permissions is for this run alone

	NewSession session.ID          // the id of a new session, if that must be known beforehand
	From       *StartingPoint      // of its worktree, if not the folder as it is
	Shared     *agent.SharedBudget // with other goals

	skills []skill.Skill // a new session's
}

// A StartingPoint is what a new worktree holds.
type StartingPoint struct {
	Base    snapshot.ID // what its work is compared with
	BaseGit event.Git
	Files   snapshot.ID // Base, or that with earlier work on top
	Head    string      // the commit that it has checked out
	// Shipment is of that earlier work, if its branch is to be this session's too.
	Shipment event.Shipment
}

// Start carries out a request. It returns once the work has begun.
func (r *Runner) Start(ctx context.Context, req Request) (view.Session, error) {
	process.Warm()
	begin := r.beginOld
	if req.Session == "" {
		req.Session, begin = cmp.Or(req.NewSession, session.NewID()), r.beginNew
	}
	rt := r.runtimes.use(req.Session)
	defer r.runtimes.done(rt, true)
	rt.starting.Lock()
	defer rt.starting.Unlock()
	if err := begin(ctx, rt, req); err != nil {
		return view.Session{}, err
	}
	return r.View(ctx, req.Session)
}

func (r *Runner) beginOld(ctx context.Context, rt *sessionRuntime, req Request) error {
	s, err := r.store.State(rt.id)
	if err != nil {
		return err
	}
	if err := req.suits(s); err != nil {
		return err
	}
	if s.Blank() {
		pinned, _ := r.library.Pinned(s.Context.Pin().Pin) // the first request reports a failure
		req.Model = cmp.Or(req.Model, r.settings.PreferredModel(s.Workspace, pinned))
	}
	if req.InWorktree {
		return r.moveToWorktree(ctx, rt, req, s)
	}
	if joined, err := r.join(rt, req); joined || err != nil {
		return err
	}
	if ending := rt.currentRun(); ending != nil {
		<-ending.done
	}
	commit := func(decide store.Decide) (session.State, error) { return r.store.Update(rt.id, decide) }
	return r.open(ctx, rt, req, s, commit)
}

// suits refuses a request that a stored session cannot take.
func (req Request) suits(s session.State) error {
	switch {
	case s.IsChild():
		const text = "Session %s is a subagent's transcript. Write to its parent, %s, instead."
		return fault.New(fault.Invalid, text, s.ID, s.Delegation.Parent)
	case req.InWorktree && !s.Blank():
		return fault.New(fault.Invalid, "Only a new session can be given a worktree. Fork this one instead.")
	case s.Worktree.Removed:
		return fault.New(fault.Invalid, "This session's worktree has been removed. Fork its last checkpoint to go on.")
	}
	if err := agent.CheckFolder(s); err != nil {
		return err
	}
	dir, err := workspace.Resolve(cmp.Or(req.Workspace, s.Workspace))
	if err != nil {
		return err
	}
	if dir != s.Workspace {
		return fault.New(fault.Invalid, "Session %s works in %s, not in %s.", s.ID, s.Workspace, dir)
	}
	return nil
}

// join hands a request to a run that is going on. A run ends in a transaction
// too, so it either sees the change or has already ended.
func (r *Runner) join(rt *sessionRuntime, req Request) (joined bool, err error) {
	if err := r.settings.RequireUser(); err != nil {
		return false, err
	}
	here := rt.currentRun()
	tookGoalNow := false
	_, err = r.append(rt.id, func(s session.State) ([]event.Payload, error) {
		joined = r.store.IsRunning(s) && !s.Run.Stopping
		if !joined {
			return nil, nil
		}
		if !req.canJoin(s, here) {
			return nil, store.Busy(rt.id)
		}
		changed, err := req.Change(s)
		if err != nil {
			return nil, err
		}
		if err := req.checkImages(s.Run.Outside); err != nil || !req.CarriesGoal {
			return changed, err
		}
		if err := settings.CheckCostLimit(s.After(changed...), here.agent.Models); err != nil {
			return nil, err
		}
		// Before the commit, or the run could see the goal while CarriesGoal is false, and end.
		tookGoalNow = !here.agent.CarriesGoal.Swap(true)
		return changed, nil
	})
	if err != nil && tookGoalNow {
		here.agent.CarriesGoal.Store(false)
	}
	return joined, err
}

// canJoin is given this process's run of the session, which is nil if another has it.
func (req Request) canJoin(s session.State, here *run) bool {
	isAlike := cmp.Or(req.Model, s.Run.Model) == s.Run.Model && cmp.Or(req.Permissions, s.Run.Mode) == s.Run.Mode
	if !isAlike || len(req.Allow)+len(req.Folders) > 0 || s.Run.Kind() != event.WorkRun || req.Kind == event.ReviewRun {
		return false
	}
	if !req.CarriesGoal {
		return true
	}
	return here != nil && (!here.agent.CarriesGoal.Load() || s.Goal.Phase != goal.Active)
}

func (req Request) checkImages(outside bool) error {
	if req.HasImages && outside {
		const text = "An outside agent is sent no images. Put the image in the workspace and name it instead."
		return fault.New(fault.Invalid, text)
	}
	return nil
}

// A commitFunc appends to a session, or makes it.
type commitFunc func(store.Decide) (session.State, error)

// open takes the session and begins a run, with the request's change in the same
// transaction.
func (r *Runner) open(ctx context.Context, rt *sessionRuntime, req Request, s session.State, commit commitFunc) error {
	had := rt.authority.addedFolders()
	folders, err := r.withFolders(s, had, req.Folders)
	if err != nil {
		return err
	}
	rt.authority.setFolders(folders)
	b := agentBuilder{Runner: r, runtime: rt, request: req, state: s}
	lock, err := b.buildAndOpen(ctx, commit)
	if err != nil {
		rt.authority.setFolders(had)
		rt.endCommands()
		r.servers.Release(b.acquired)
		return err
	}
	if !req.ModeIsTemporary {
		rt.authority.setMode(b.start.Mode, req.Permissions != "")
	}
	rt.authority.grant(req.Allow)
	slog.Info("run began", "session", rt.id, "kind", req.Kind, "model", b.start.Model, "mode", b.start.Mode)
	r.launch(context.WithoutCancel(ctx), s, b.agent, lock)
	return nil
}

func (b *agentBuilder) buildAndOpen(ctx context.Context, commit commitFunc) (io.Closer, error) {
	if err := b.build(ctx); err != nil {
		return nil, err
	}
	lock, err := b.store.Own(b.state.ID)
	if err != nil {
		return nil, err
	}
	if _, err := commit(b.openingEvents); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// openingEvents closes what a crash has left open, makes the request's change, and
// opens the run.
func (b *agentBuilder) openingEvents(s session.State) ([]event.Payload, error) {
	changed, err := b.request.Change(s)
	if err != nil {
		return nil, err
	}
	if err := b.request.checkImages(b.agent.Outside != nil); err != nil {
		return nil, err
	}
	payloads := slices.Concat(agent.Recover(s), changed, []event.Payload{b.start})
	for _, text := range b.cautions {
		if !s.Cautioned(text) {
			payloads = append(payloads, event.Caution{Text: text})
		}
	}
	if b.request.CarriesGoal {
		return payloads, settings.CheckCostLimit(s.After(payloads...), b.agent.Models)
	}
	return payloads, nil
}
