package runner

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"

	"belay/internal/base/diag"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/host/process"
	"belay/internal/host/replica"
	"belay/internal/service/recording"
	"belay/internal/store"
	"belay/internal/work/proof"
)

func (r *Runner) beginNew(ctx context.Context, rt *sessionRuntime, req Request) error {
	changes, err := req.Change(session.State{})
	if err != nil {
		return err
	}
	opening, err := r.library.Open(ctx, req.Workspace)
	if err != nil {
		return err
	}
	req.Model = cmp.Or(req.Model, r.settings.PreferredModel(opening.Dir, opening.Instructions))
	req.skills = opening.Skills
	create := func(dir string, tree event.Worktree, more ...event.Payload) error {
		// They wait for Git, which can work while the agent is built.
		first := sync.OnceValue(func() []event.Payload { return opening.Events(ctx, dir) })
		go func() {
			defer diag.Recover(ctx)
			first()
		}()
		defer first()
		commit := func(decide store.Decide) (session.State, error) {
			return r.store.Create(rt.id, append(first(), more...), decide)
		}
		return r.open(ctx, rt, req, session.State{ID: rt.id, Workspace: dir, Worktree: tree}, commit)
	}
	if !req.InWorktree {
		return create(opening.Dir, event.Worktree{})
	}
	made, err := r.makeWorktree(ctx, rt.id, opening.Dir, changes, req.From)
	if err != nil {
		return err
	}
	diag.Dropped("copying instructions", opening.Instructions.CopyIgnored(opening.Dir, made.Workspace))
	made.Event.Setup = opening.Instructions.Project.Worktree.Setup
	first := []event.Payload{made.Event, made.Files}
	if from := req.From; from != nil && from.Files != from.Base {
		first, req.Change, err = r.withEarlierWork(ctx, made, req)
	}
	if err == nil {
		err = create(made.Workspace, made.Event, first...)
	}
	if err != nil {
		return errors.Join(err, replica.Remove(made.Event.Dir))
	}
	return nil
}

// withEarlierWork returns the first events, and the change, of a session that begins with work
// on top of its base. That work is shown, proved and shipped as its own.
func (r *Runner) withEarlierWork(
	ctx context.Context, made recording.NewWorktree, req Request,
) ([]event.Payload, store.Decide, error) {
	from := req.From
	baseline, err := proof.Freeze(ctx, r.files.Store, made.Workspace, from.Base, nil)
	baseline.HasWork, baseline.Commit = true, ""
	made.Event.Base, made.Files.By = string(from.Base), event.ByAgent
	made.Files.SinceStart = len(r.files.ChangedPaths(ctx, string(from.Base), made.Files.ID))
	first := []event.Payload{
		made.Event, event.Snapshot{ID: string(from.Base), Occasion: event.OnRequest, Git: from.BaseGit}, made.Files,
	}
	if shipped := from.Shipment; shipped.Branch != "" {
		shipped.Revision, shipped.Verdict, shipped.Reason, shipped.AgentHead = 0, "", nil, ""
		first = append(first, shipped)
	}
	return first, func(s session.State) ([]event.Payload, error) {
		changed, err := req.Change(s)
		return append(changed, baseline), err
	}, err
}

// makeWorktree copies a folder, as it is now or from a starting point, for a session that begins with these changes.
func (r *Runner) makeWorktree(
	ctx context.Context, id session.ID, dir string, changes []event.Payload, from *StartingPoint,
) (_ recording.NewWorktree, err error) {
	var files event.Snapshot
	if from == nil {
		files, err = r.files.Look(ctx, dir, event.AtRunStart)
	} else {
		files = event.Snapshot{
			ID: string(
				from.Files,
			),
			Occasion: event.AtRunStart,
			Git:      event.Git{Branch: from.BaseGit.Branch, Head: from.Head},
		}
		// A crash may have come between making one under this id, and storing its session.
		err = replica.Remove(filepath.Join(r.store.Worktrees(), string(id)))
	}
	if err != nil {
		return recording.NewWorktree{}, err
	}
	checks := session.State{}.After(changes...).Goal.Checks
	plan := replica.Plan{Shell: process.Options{Dir: dir}, Commands: goal.Commands(checks)}
	return r.files.MakeWorktree(ctx, id, plan, files)
}

// moveToWorktree begins work in one for a session that was only made, as an editor's is.
func (r *Runner) moveToWorktree(ctx context.Context, rt *sessionRuntime, req Request, s session.State) error {
	changes, err := req.Change(s)
	if err != nil {
		return err
	}
	pinned, err := r.library.Pinned(s.Context.Pin().Pin)
	if err != nil {
		return err
	}
	made, err := r.makeWorktree(ctx, rt.id, s.Workspace, changes, nil)
	if err != nil {
		return err
	}
	diag.Dropped("copying instructions", pinned.CopyIgnored(s.Workspace, made.Workspace))
	made.Event.Setup, made.Event.Workspace = pinned.Project.Worktree.Setup, made.Workspace
	moved := []event.Payload{made.Event, made.Files}
	commit := func(decide store.Decide) (session.State, error) {
		return r.store.Update(rt.id, func(now session.State) ([]event.Payload, error) {
			if !now.Blank() {
				return nil, store.Busy(rt.id)
			}
			rest, err := decide(now.After(moved...))
			return append(moved, rest...), err
		})
	}
	if err := r.open(ctx, rt, req, s.After(moved...), commit); err != nil {
		return errors.Join(err, replica.Remove(made.Event.Dir))
	}
	return nil
}
