package files

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"belay/internal/base/disk"
	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/host/replica"
	"belay/internal/host/snapshot"
	"belay/internal/host/workspace"
	"belay/internal/service/recording"
	"belay/internal/service/view"
)

// ApplyOrder is the input of Checkpoints.Apply.
type ApplyOrder struct {
	Consent
	Choices   map[string]recording.Choice `json:"choices,omitempty" doc:"For files that conflict, by path: mine, theirs or markers."`
	Otherwise recording.Choice            `json:"otherwise,omitempty" enum:"mine,theirs,markers" doc:"For any other. Default: it stays as the user has it, and conflicts again next time."`
	MovedTo   string                      `json:"moved_to,omitempty" doc:"Where the user's folder is now, if it has been moved."`
}

// Apply brings into the user's folder what a worktree has done since it was last applied, or previews that.
func (o Checkpoints) Apply(ctx context.Context, id session.ID, in ApplyOrder) (view.Restoration, error) {
	s, err := o.toApply(id, in)
	if err != nil {
		return view.Restoration{}, err
	}
	if in.MovedTo != "" && in.Confirm && !s.Worktree.Removed {
		if err := replica.Repoint(ctx, s.Worktree.Dir, s.Workspace, s.Worktree.Source); err != nil {
			return view.Restoration{}, err
		}
	}
	theirs, err := o.files.Outgoing(ctx, s)
	if err != nil {
		return view.Restoration{}, err
	}
	sides, conflicts := recording.Sides{Theirs: theirs}, []view.Conflict{}
	v, err := o.rewrite(ctx, rewriting{
		Consent: in.Consent, session: s, dir: s.Worktree.Source, what: "applying the worktree",
		plan: towards(o.files, func(mine snapshot.ID) (merged snapshot.ID, err error) {
			sides, err = o.files.SidesToApply(ctx, s, mine, theirs)
			if err != nil {
				return "", err
			}
			merged, conflicts, err = o.files.MergeWith(ctx, sides, func(path string) recording.Choice {
				return cmp.Or(in.Choices[path], in.Otherwise)
			})
			return merged, err
		}),
	})
	v.Conflicts = conflicts
	if err != nil {
		return v, err
	}
	if !s.Worktree.Removed {
		removal, _ := o.planRemoval(ctx, s) // it is only a remark
		v.NotCarried = removal.Losses
	}
	if !v.Done {
		return v, nil
	}
	return v, o.recordApplied(ctx, s, sides, conflicts)
}

// toApply returns the session with the folder that its work is to go to.
func (o Checkpoints) toApply(id session.ID, in ApplyOrder) (session.State, error) {
	s, err := o.store.State(id)
	if err != nil {
		return s, err
	}
	if s.Worktree.Dir == "" {
		return s, fault.New(fault.Invalid, "Session %s has no worktree.", id)
	}
	for _, choice := range append(slices.Collect(maps.Values(in.Choices)), in.Otherwise) {
		if !slices.Contains([]recording.Choice{"", recording.Mine, recording.Theirs, recording.Markers}, choice) {
			return s, fault.New(fault.Invalid, "%q is not a choice. Use mine, theirs or markers.", string(choice))
		}
	}
	switch {
	case in.MovedTo != "":
		s.Worktree.Source, err = workspace.Resolve(in.MovedTo)
	case !disk.Exists(s.Worktree.Source):
		err = fault.New(fault.NotFound, "The folder %s is gone. If you have moved it, say where to.", s.Worktree.Source)
	}
	if err == nil && in.Confirm {
		err = o.store.RequireIdle(s.Workspace)
	}
	return s, err
}

// recordApplied notes what the user's folder has been given, so that the next apply brings only
// what is new. A file that still conflicts has not been given.
func (o Checkpoints) recordApplied(
	ctx context.Context, s session.State, sides recording.Sides, conflicts []view.Conflict,
) error {
	paths := make([]string, len(conflicts))
	for i, conflict := range conflicts {
		paths[i] = conflict.Path
	}
	applied, err := o.files.Sparing(context.WithoutCancel(ctx), sides.Theirs, sides.Base, paths)
	if err != nil {
		return err
	}
	return o.setApplied(s, string(applied))
}

// recordUnapplied follows a restore of the user's folder to a checkpoint from before an apply. The
// files that are now as they were then have been given only what they had then, and no conflict
// in them is settled.
func (o Checkpoints) recordUnapplied(ctx context.Context, s session.State, c event.Checkpoint) error {
	now, err := o.files.Look(ctx, c.Workspace, event.OnRequest)
	if err != nil {
		return err
	}
	base := s.Worktree.Base
	then, latest := cmp.Or(c.Carried.Worktree.Applied, base), cmp.Or(s.Worktree.Applied, base)
	notRestored := o.files.ChangedPaths(ctx, c.Snapshot, now.ID)
	applied, err := o.files.Sparing(ctx, snapshot.ID(then), snapshot.ID(latest), notRestored)
	if err != nil {
		return err
	}
	if len(o.files.ChangedPaths(ctx, base, string(applied))) == 0 {
		applied = ""
	}
	return o.setApplied(s, string(applied))
}

func (o Checkpoints) setApplied(s session.State, applied string) error {
	_, err := o.store.Update(s.ID, func(now session.State) ([]event.Payload, error) {
		tree := now.Worktree
		tree.Source, tree.Applied = s.Worktree.Source, applied
		if tree == now.Worktree {
			return nil, nil
		}
		return []event.Payload{tree}, nil
	})
	return err
}
