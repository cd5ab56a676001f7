package files

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"belay/internal/base/fault"
	"belay/internal/core/checkpoint"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/host/gitstate"
	"belay/internal/host/snapshot"
	"belay/internal/service/recording"
	"belay/internal/service/view"
	"belay/internal/store"
)

// Consent turns a preview into the change itself.
type Consent struct {
	Confirm  bool        `json:"confirm,omitempty" doc:"Without it, nothing is changed."`
	Expected snapshot.ID `json:"expected_snapshot,omitempty" doc:"The preview's current_snapshot. If a file that would be touched has changed since, nothing is done."`
}

// rewriting is a change that the user asks Belay to make to a folder.
type rewriting struct {
	Consent
	session session.State // records it
	dir     string
	what    string // such as: reverting a.go
	plan    func(current event.Snapshot) (rewritePlan, error)
}

// A rewritePlan is what a rewriting comes to.
type rewritePlan struct {
	target  snapshot.ID // as diffs show it
	files   snapshot.Plan
	git     gitstate.Plan
	theirs  map[string]snapshot.ID // the files that someone other than the agent has changed
	kept    map[string]snapshot.ID // those of them that end up as they left them
	spared  []snapshot.Step        // what is left undone, since such a file is so already
	emptied []string               // folders that stay only for a .git which is to go
}

// towards plans a change to the files that diffs show.
func towards(
	f recording.Files, target func(current snapshot.ID) (snapshot.ID, error),
) func(event.Snapshot) (rewritePlan, error) {
	return func(current event.Snapshot) (p rewritePlan, err error) {
		p.target, err = target(snapshot.ID(current.ID))
		if err != nil {
			return p, err
		}
		p.files, err = f.PlanRestore(snapshot.ID(current.ID), p.target, nil)
		// That ignored files stay is news only to someone who expects a whole folder back.
		p.files.Left = slices.DeleteFunc(p.files.Left, func(l snapshot.Left) bool {
			return l.Reason != snapshot.InTheWay
		})
		return p, err
	}
}

// rewrite is the one way in which Belay itself changes a user's files: it
// previews, saves a checkpoint to undo by, and then restores.
func (o Checkpoints) rewrite(ctx context.Context, w rewriting) (view.Restoration, error) {
	files := o.files
	current, err := files.Capture(ctx, w.dir, event.OnRequest)
	if err != nil {
		return view.Restoration{}, err
	}
	worked, until := recording.MayHaveWorkedOn(w.session, o.runner.Jobs(w.session.ID) > 0)
	if worked && w.dir == w.session.Workspace {
		current = files.Divide(ctx, w.session, current, until)
	}
	plan, err := w.plan(current)
	if err != nil {
		return view.Restoration{}, err
	}
	v := plan.preview(w.dir, current)
	if !w.Confirm {
		return v, nil
	}
	if err := o.asPreviewed(ctx, w.Expected, v); err != nil {
		return v, err
	}
	if len(v.Steps) == 0 {
		v.Done = true
		return v, nil
	}
	if err := o.settings.RequireUser(); err != nil {
		return v, err
	}
	if err := o.store.RequireIdle(w.dir); err != nil {
		return v, err
	}
	v.Undo, err = o.saveUndo(ctx, w, current)
	if err != nil {
		return v, err
	}
	if len(plan.files.Steps) > 0 {
		if err := files.Restore(ctx, w.dir, plan.files); err != nil {
			return v, err
		}
	}
	ctx = context.WithoutCancel(ctx)
	gitErr := plan.git.Apply(ctx)
	for _, folder := range plan.emptied {
		_ = os.Remove(filepath.Join(w.dir, folder)) // it stays if it holds anything
	}
	v.Done = gitErr == nil
	return v, errors.Join(gitErr, o.recordRewrite(ctx, w, v))
}

func (p rewritePlan) preview(dir string, current event.Snapshot) view.Restoration {
	v := view.Restoration{
		Workspace: dir, Current: snapshot.ID(current.ID), Target: p.target, GitProblems: p.git.Problems,
		Steps: []view.RestoreStep{}, Spared: []view.RestoreStep{}, Left: []snapshot.Left{},
		Conflicts: []view.Conflict{},
	}
	if len(p.git.Changes) > 0 {
		step := snapshot.Step{Path: gitStep, Action: snapshot.Write, Folder: true}
		v.Steps = append(v.Steps, view.RestoreStep{Step: step, Git: p.git.Changes})
	}
	for _, step := range p.files.Steps {
		isKept := p.kept[step.Path] != ""
		isLost := p.theirs[step.Path] != "" && !isKept
		v.Steps = append(v.Steps, view.RestoreStep{Step: step, ChangedByOthers: isLost, AsOthersLeftIt: isKept})
	}
	for _, step := range p.spared {
		v.Spared = append(v.Spared, view.RestoreStep{Step: step, ChangedByOthers: true})
	}
	for _, left := range p.files.Left {
		if path.Base(left.Path) != ".git" {
			v.Left = append(v.Left, left)
		}
	}
	return v
}

// asPreviewed refuses a plan that would touch a file changed since the preview.
func (o Checkpoints) asPreviewed(ctx context.Context, seen snapshot.ID, v view.Restoration) error {
	touched := map[string]bool{}
	for _, step := range slices.Concat(v.Steps, v.Spared) {
		touched[step.Path] = true
	}
	changes, err := o.files.Changes(ctx, cmp.Or(seen, v.Current), v.Current)
	for _, change := range changes {
		if touched[change.Path] {
			return fault.New(fault.Stale, "%s has changed since the preview. Nothing was done; look at it again.",
				change.Path)
		}
	}
	return err
}

func (o Checkpoints) saveUndo(ctx context.Context, w rewriting, current event.Snapshot) (session.Moment, error) {
	if w.dir == w.session.Workspace {
		if err := o.files.Record(ctx, w.session.ID, current); err != nil {
			return "", err
		}
	}
	c, err := o.buildNow(ctx, w.session.ID, checkpoint.Label{
		Title: "Before " + w.what, Automatic: true,
	}, w.dir, current)
	if err != nil {
		return "", err
	}
	saved, err := o.save(w.session.ID, c)
	return saved.ID, err
}

func (o Checkpoints) recordRewrite(ctx context.Context, w rewriting, v view.Restoration) error {
	done := event.Restore{What: w.what, Workspace: w.dir, Count: len(v.Steps), Undo: string(v.Undo)}
	for _, step := range v.Steps[:min(len(v.Steps), session.MaxRestored)] {
		done.Paths = append(done.Paths, step.Path)
	}
	after, takeErr := o.files.Capture(ctx, w.dir, event.AfterRestore)
	isOwnFolder := w.dir == w.session.Workspace
	if takeErr == nil && !isOwnFolder {
		done.After = &after
	}
	if _, err := o.store.Update(w.session.ID, store.Appending(done)); err != nil || !isOwnFolder {
		return err
	}
	if takeErr != nil {
		return takeErr
	}
	return o.files.Record(ctx, w.session.ID, after)
}
