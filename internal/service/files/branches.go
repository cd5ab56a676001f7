package files

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/core/checkpoint"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/host/replica"
	"belay/internal/host/workspace"
	"belay/internal/service/library"
	"belay/internal/service/recording"
	"belay/internal/service/view"
)

// Resume makes a session that goes on from a checkpoint in the same folder. It
// starts no work and changes no file.
func (o Checkpoints) Resume(ctx context.Context, at session.Moment, r checkpoint.Request) (view.Branch, error) {
	b, err := o.plan(ctx, event.Resume, at, r)
	if err != nil {
		return view.Branch{}, err
	}
	if _, err := workspace.Resolve(b.from.Workspace); err != nil {
		return view.Branch{}, err
	}
	var shared []event.Payload
	if b.parent.Worktree.Dir != "" {
		shared = append(shared, b.parent.Worktree)
	}
	made, err := o.create(ctx, b, b.from.Workspace, shared...)
	if err != nil {
		return made, err
	}
	// The session is there, whether or not its files can be restored.
	if offer, err := o.Restore(ctx, at, RestoreOrder{}); err == nil && len(offer.Steps)+len(offer.Spared) > 0 {
		made.Restore = &offer
	}
	return made, nil
}

// Fork makes a session that goes on from a checkpoint in a worktree of its own.
// It starts no work.
func (o Checkpoints) Fork(ctx context.Context, at session.Moment, r checkpoint.Request) (view.Branch, error) {
	b, err := o.plan(ctx, event.Fork, at, r)
	if err != nil {
		return view.Branch{}, err
	}
	pinned, err := o.library.Pinned(b.from.Carried.Pin)
	if err != nil {
		return view.Branch{}, err
	}
	if err := recording.RequireFiles(b.from); err != nil {
		return view.Branch{}, err
	}
	// A parent's worktree has commits and packages that the user's folder lacks.
	plan := replica.Plan{Commands: goal.Commands(b.from.Carried.Goal.Checks)}
	plan.Shell.Dir = b.parent.Workspace
	if b.parent.Worktree.Removed {
		plan.Shell.Dir = b.parent.Project()
	}
	plan.From, err = recording.OpenWorktree(b.parent)
	if err != nil {
		return view.Branch{}, err
	}
	files := event.Snapshot{ID: b.from.Snapshot, Occasion: event.AtRunStart, Git: b.from.Git}
	fork, err := o.files.MakeWorktree(ctx, b.id, plan, files)
	if err != nil {
		return view.Branch{}, err
	}
	diag.Dropped("copying instructions", pinned.CopyIgnored(plan.Shell.Dir, fork.Workspace))
	tree := fork.Event
	tree.Source, tree.Setup = b.parent.Project(), pinned.Project.Worktree.Setup
	tree.Base = cmp.Or(b.from.Carried.Worktree.Base, tree.Base)
	tree.Applied = b.from.Carried.Worktree.Applied
	made, err := o.create(ctx, b, fork.Workspace, tree, fork.Files)
	if err != nil {
		err = errors.Join(err, replica.Remove(tree.Dir))
	}
	return made, err
}

// branchPlan is a branch that has been worked out but not made.
type branchPlan struct {
	id        session.ID
	parent    session.State
	from      event.Checkpoint
	events    []event.Payload
	inherited []string
}

func (o Checkpoints) plan(
	ctx context.Context, kind event.BranchKind, at session.Moment, r checkpoint.Request,
) (b branchPlan, err error) {
	b.id = session.NewID()
	b.from, b.parent, err = o.mustResolve(ctx, at)
	if err != nil {
		return b, err
	}
	if b.from.Workspace != b.parent.Workspace {
		return b, fault.New(fault.Invalid,
			"That checkpoint only undoes a change to %s. It can be restored, but not branched from.", b.from.Workspace)
	}
	b.events, b.inherited, err = checkpoint.Branch(kind, at, b.from, b.parent, r)
	return b, err
}

func (o Checkpoints) create(ctx context.Context, b branchPlan, dir string, more ...event.Payload) (view.Branch, error) {
	active, err := o.library.ActiveMemory(b.parent)
	if err != nil {
		return view.Branch{}, err
	}
	start := event.SessionStart{
		Workspace: dir, Facts: library.GatherFacts(ctx, dir), Memory: active,
		Skills: event.Blob{Hash: b.parent.Context.Skills}, Roles: event.Blob{Hash: b.parent.Context.Roles},
	}
	_, err = o.store.Create(b.id, slices.Concat([]event.Payload{start}, more),
		func(session.State) ([]event.Payload, error) {
			_, err := o.store.State(b.parent.ID) // it may have been deleted meanwhile
			return b.events, err
		})
	return view.Branch{
		SessionID: b.id, Workspace: dir, Inherited: b.inherited, NotInherited: checkpoint.NotInherited,
	}, err
}
