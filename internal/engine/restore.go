package engine

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"belay/internal/checkpoint"
	"belay/internal/event"
	"belay/internal/fault"
	"belay/internal/sandbox"
	"belay/internal/session"
	"belay/internal/snapshot"
	"belay/internal/store"
	"belay/internal/view"
)

// Consent turns a preview into the change itself.
type Consent struct {
	Confirm  bool        `json:"confirm,omitempty" doc:"Without it, nothing is changed."`
	Expected snapshot.ID `json:"expected_snapshot,omitempty" doc:"The preview's current_snapshot. If a file that would be touched has changed since, nothing is done."`
}

// RestoreOrder is the input of Checkpoints.Restore.
type RestoreOrder struct {
	Consent
	Paths   []string   `json:"paths,omitempty" doc:"Only these files and folders, relative to the workspace."`
	Session session.ID `json:"session,omitempty" doc:"The session to record it in, which must work in the same folder. Default: the checkpoint's own."`
}

// Restore puts a checkpoint's files back, or previews that.
func (o Checkpoints) Restore(ctx context.Context, at session.Moment, in RestoreOrder) (view.Restoration, error) {
	c, s, err := o.mustResolve(ctx, at)
	if err := cmp.Or(err, hasFiles(c)); err != nil {
		return view.Restoration{}, err
	}
	if in.Session != "" && in.Session != s.ID {
		if s, err = o.runs.store.State(in.Session); err != nil {
			return view.Restoration{}, err
		}
		if s.Workspace != c.Workspace {
			return view.Restoration{}, fault.New(fault.Invalid, "Session %s does not work in %s, the checkpoint's folder.", s.ID, c.Workspace)
		}
	}
	only := make([]string, len(in.Paths))
	for i, name := range in.Paths {
		only[i] = path.Clean(filepath.ToSlash(name))
	}
	return o.rewrite(ctx, rewriting{
		Consent: in.Consent, session: s, dir: c.Workspace, what: fmt.Sprintf("restoring %q", c.Title), only: only,
		target: func(snapshot.ID) (snapshot.ID, error) { return snapshot.ID(c.Snapshot), nil },
	})
}

// rewriting is a change that the user asks Belay to make to a folder.
type rewriting struct {
	Consent
	session session.State // records it
	dir     string
	what    string // such as: reverting a.go
	only    []string
	target  func(current snapshot.ID) (snapshot.ID, error)
}

// rewrite is the one way in which Belay itself changes a user's files: it
// previews, saves a checkpoint to undo by, and then restores.
func (o Checkpoints) rewrite(ctx context.Context, w rewriting) (view.Restoration, error) {
	files := o.runs.files
	current, err := files.take(ctx, w.dir, event.OnRequest)
	if err != nil {
		return view.Restoration{}, err
	}
	target, err := w.target(snapshot.ID(current.ID))
	if err != nil {
		return view.Restoration{}, err
	}
	plan, err := files.PlanRestore(snapshot.ID(current.ID), target, w.only)
	if err != nil {
		return view.Restoration{}, err
	}
	v := o.preview(ctx, w, plan)
	if !w.Confirm || len(plan.Steps) == 0 {
		v.Done = w.Confirm
		return v, nil
	}
	if err := cmp.Or(o.runs.settings.byUser(), o.runs.idleIn(w.dir), o.asPreviewed(ctx, w.Expected, plan)); err != nil {
		return v, err
	}
	if v.Undo, err = o.saveUndo(ctx, w, current); err != nil {
		return v, err
	}
	if err := files.Restore(ctx, w.dir, plan); err != nil {
		return v, err
	}
	v.Done = true
	return v, o.recordRewrite(context.WithoutCancel(ctx), w, v)
}

func (o Checkpoints) preview(ctx context.Context, w rewriting, plan snapshot.Plan) view.Restoration {
	foreign := map[string]bool{}
	if w.dir == w.session.Workspace {
		for _, name := range o.runs.files.changedPaths(ctx, w.session.Files.Agent, string(plan.Current)) {
			foreign[name] = true
		}
	}
	v := view.Restoration{
		Workspace: w.dir, Current: plan.Current, Target: plan.Target,
		Steps: make([]view.RestoreStep, len(plan.Steps)), Left: plan.Left, Conflicts: []snapshot.Conflict{},
	}
	for i, step := range plan.Steps {
		v.Steps[i] = view.RestoreStep{Step: step, ChangedByOthers: foreign[step.Path]}
	}
	return v
}

// asPreviewed refuses a plan that would touch a file changed since the preview.
func (o Checkpoints) asPreviewed(ctx context.Context, seen snapshot.ID, plan snapshot.Plan) error {
	changes, err := o.runs.files.Changes(ctx, cmp.Or(seen, plan.Current), plan.Current)
	for _, change := range changes {
		if slices.ContainsFunc(plan.Steps, func(step snapshot.Step) bool { return step.Path == change.Path }) {
			return fault.New(fault.Stale, "%s has changed since the preview. Nothing was done; look at it again.", change.Path)
		}
	}
	return err
}

func (o Checkpoints) saveUndo(ctx context.Context, w rewriting, current event.Snapshot) (session.Moment, error) {
	if w.dir == w.session.Workspace {
		if err := o.runs.files.record(ctx, w.session.ID, current); err != nil {
			return "", err
		}
	}
	c, err := o.buildNow(ctx, w.session.ID, checkpoint.Label{Title: "Before " + w.what, Automatic: true}, w.dir, current)
	if err != nil {
		return "", err
	}
	saved, err := o.store(w.session.ID, c)
	return saved.ID, err
}

func (o Checkpoints) recordRewrite(ctx context.Context, w rewriting, v view.Restoration) error {
	done := event.Restore{What: w.what, Workspace: w.dir, Count: len(v.Steps), Undo: string(v.Undo)}
	for _, step := range v.Steps[:min(len(v.Steps), namedPaths)] {
		done.Paths = append(done.Paths, step.Path)
	}
	if _, err := o.runs.store.Update(w.session.ID, appending(done)); err != nil || w.dir != w.session.Workspace {
		return err
	}
	after, err := o.runs.files.take(ctx, w.dir, event.AfterRestore)
	if err != nil {
		return err
	}
	return o.runs.files.record(ctx, w.session.ID, after)
}

// workingIn returns the running sessions whose folders overlap dir.
func (r *runs) workingIn(dir string) ([]store.Entry, error) {
	running, err := r.store.Running()
	return slices.DeleteFunc(running, func(e store.Entry) bool {
		// A worktree lies in Belay's home, which no snapshot of a folder above holds.
		overlaps := sandbox.Contains(e.Workspace.Path, dir) || (sandbox.Contains(dir, e.Workspace.Path) && e.Worktree == "")
		return !overlaps
	}), err
}

// idleIn refuses to change a folder under an agent.
func (r *runs) idleIn(dir string) error {
	working, err := r.workingIn(dir)
	if len(working) > 0 {
		return fault.New(fault.Busy, "The session %q (%s) is running in this folder. Pause it first.", working[0].Title, working[0].ID)
	}
	return err
}
