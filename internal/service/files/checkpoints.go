// Package files owns the operations on a session's moments: changes, checkpoints,
// restores, branches and worktrees. Only it changes a user's files, and it can undo that.
package files

import (
	"cmp"
	"context"
	"errors"

	"belay/internal/base/fault"
	"belay/internal/core/checkpoint"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/extend/extension"
	"belay/internal/extend/instructions"
	"belay/internal/host/snapshot"
	"belay/internal/service/library"
	"belay/internal/service/recording"
	"belay/internal/service/runner"
	"belay/internal/service/settings"
	"belay/internal/service/view"
	"belay/internal/store"
)

// Checkpoints is the operations on the moments of sessions.
type Checkpoints struct {
	store    *store.Store
	memories *store.Memories
	runner   *runner.Runner
	settings settings.Settings
	library  library.Library
	files    recording.Files
	servers  *extension.Pool
}

// New returns the operations, with all that they use.
func New(
	db *store.Store, memories *store.Memories, r *runner.Runner, s settings.Settings, l library.Library,
	f recording.Files, servers *extension.Pool,
) Checkpoints {
	return Checkpoints{store: db, memories: memories, runner: r, settings: s, library: l, files: f, servers: servers}
}

// NewCheckpoint is the input of Checkpoints.Save.
type NewCheckpoint struct {
	checkpoint.Label
	At session.Moment `json:"at,omitempty" doc:"An earlier moment of the session, such as a node of its tree or the end of a round. Default: now."`
}

// Save makes a checkpoint. The session may be running.
func (o Checkpoints) Save(ctx context.Context, id session.ID, in NewCheckpoint) (view.Checkpoint, error) {
	at := cmp.Or(in.At, session.Now(id))
	if owner, _, _ := at.Split(); owner != id {
		return view.Checkpoint{}, fault.New(fault.Invalid, "%q is not a moment of session %s.", string(at), id)
	}
	if err := in.Validate(); err != nil {
		return view.Checkpoint{}, err
	}
	c, err := o.build(ctx, at, in.Label)
	if err != nil {
		return view.Checkpoint{}, err
	}
	if c.Snapshot != "" && !o.files.Has(snapshot.ID(c.Snapshot)) {
		return view.Checkpoint{}, fault.New(fault.NotFound,
			"The files of that moment are no longer kept. Choose a later one.")
	}
	return o.save(id, c)
}

func (o Checkpoints) save(id session.ID, c event.Checkpoint) (view.Checkpoint, error) {
	s, err := o.store.Update(id, store.Appending(c))
	return view.OfCheckpoint(session.MomentAt(id, s.Seq), c), err
}

// Get returns a checkpoint or, for any other moment, what one made there would hold.
func (o Checkpoints) Get(ctx context.Context, at session.Moment) (view.Checkpoint, error) {
	c, _, err := o.resolve(ctx, at)
	return view.OfCheckpoint(at, c), err
}

// resolve also reports whether the moment is a checkpoint. A root is one.
func (o Checkpoints) resolve(ctx context.Context, at session.Moment) (c event.Checkpoint, saved bool, err error) {
	s, seq, err := o.files.Locate(at)
	if err != nil {
		return c, false, err
	}
	if seq > 0 {
		err = o.store.Events(s.ID, seq-1, seq, func(e event.Event) { c, saved = e.Data.(event.Checkpoint) })
	}
	if _, inside := s.InWorktree(c.Workspace); inside { // the home may have been moved
		c.Workspace = s.Workspace
	}
	if saved || err != nil {
		return c, saved, err
	}
	titles := map[int]string{0: "Now", 1: "Start"}
	c, err = o.build(ctx, at, checkpoint.Label{Title: titles[seq]})
	return c, seq == 1, err
}

// mustResolve returns a checkpoint, and refuses any other moment.
func (o Checkpoints) mustResolve(ctx context.Context, at session.Moment) (event.Checkpoint, session.State, error) {
	s, _, err := o.files.Locate(at)
	if err != nil {
		return event.Checkpoint{}, s, err
	}
	c, saved, err := o.resolve(ctx, at)
	if err == nil && !saved {
		err = fault.New(fault.Invalid,
			"%s is not a checkpoint. Make it one with: belay session checkpoint %s --at %[1]s", at, s.ID)
	}
	return c, s, err
}

// build works out the checkpoint of a moment.
func (o Checkpoints) build(ctx context.Context, at session.Moment, label checkpoint.Label) (event.Checkpoint, error) {
	now, seq, err := o.files.Locate(at)
	if err != nil {
		return event.Checkpoint{}, err
	}
	if seq == 0 && now.Worktree.Removed {
		return o.buildNow(ctx, now.ID, label, now.Workspace, now.Files.Latest)
	}
	if seq == 0 {
		taken, err := o.files.Capture(ctx, now.Workspace, event.OnRequest)
		if errors.Is(err, snapshot.ErrDeclined) { // the context can still be kept
			return o.buildNow(ctx, now.ID, label, now.Workspace, event.Snapshot{})
		} else if err != nil {
			return event.Checkpoint{}, err
		}
		return o.buildNow(ctx, now.ID, label, now.Workspace, taken)
	}
	then, err := o.store.StateAt(now.ID, max(seq, now.Opened))
	if err != nil {
		return event.Checkpoint{}, err
	}
	if then.Goal.Exists() && then.Progress.Baseline == nil {
		outline, err := o.store.Outline(now.ID)
		if err != nil {
			return event.Checkpoint{}, err
		}
		then.Progress.Baseline = checkpoint.BaselineAfter(outline, then.Seq)
	}
	files := then.Files.Latest
	if files.ID == "" { // nothing can have changed before the first snapshot
		files = now.Files.Start
	}
	return o.assemble(ctx, then, label, checkpoint.Facts{
		Workspace: then.Workspace, Snapshot: files, Memory: then.Context.Memory,
	})
}

// buildNow makes the checkpoint of the present, given the files of a folder.
func (o Checkpoints) buildNow(
	ctx context.Context, id session.ID, label checkpoint.Label, dir string, files event.Snapshot,
) (event.Checkpoint, error) {
	s, err := o.store.State(id)
	if err != nil {
		return event.Checkpoint{}, err
	}
	active, err := o.library.ActiveMemory(s)
	if err != nil {
		return event.Checkpoint{}, err
	}
	return o.assemble(ctx, s, label, checkpoint.Facts{Workspace: dir, Snapshot: files, Memory: active})
}

func (o Checkpoints) assemble(
	ctx context.Context, s session.State, label checkpoint.Label, f checkpoint.Facts,
) (_ event.Checkpoint, err error) {
	f.Changed = o.files.ChangedPaths(ctx, s.Files.Start.ID, f.Snapshot.ID)
	f.Messages, err = o.store.LastMessages(s.ID, s.Seq, checkpoint.MaxMessages)
	return checkpoint.Build(s, label, f), err
}

// Pair is the input of Checkpoints.Compare.
type Pair struct {
	From session.Moment `query:"from" required:"true"`
	To   session.Moment `query:"to" required:"true" doc:"SESSION-now is a session's present."`
}

// Compare sets two moments side by side, of one session or of two.
func (o Checkpoints) Compare(ctx context.Context, p Pair) (view.Comparison, error) {
	from, _, err := o.resolve(ctx, p.From)
	if err != nil {
		return view.Comparison{}, err
	}
	to, _, err := o.resolve(ctx, p.To)
	if err != nil {
		return view.Comparison{}, err
	}
	before, err := o.library.Pinned(from.Carried.Pin)
	if err != nil {
		return view.Comparison{}, err
	}
	after, err := o.library.Pinned(to.Carried.Pin)
	if err != nil {
		return view.Comparison{}, err
	}
	comparison := view.Comparison{
		From: view.OfCheckpoint(p.From, from), To: view.OfCheckpoint(p.To, to),
		Instructions: append([]instructions.Change{}, instructions.Compare(before, after)...),
	}
	if files := o.files; files.Has(snapshot.ID(from.Snapshot)) && files.Has(snapshot.ID(to.Snapshot)) {
		changes, err := files.Between(ctx, from.Snapshot, to.Snapshot)
		comparison.Files = &changes
		return comparison, err
	}
	return comparison, nil
}
