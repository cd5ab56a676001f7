package shipping

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"belay/internal/base/diff"
	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/host/commit"
	"belay/internal/host/git"
	"belay/internal/host/process"
	"belay/internal/host/replica"
	"belay/internal/host/snapshot"
)

// write makes the commits, judges them, and only then moves the branch.
func (p *plan) write(ctx context.Context) (event.Shipment, error) {
	made := event.Shipment{
		Branch: p.branch, Base: p.base, BaseCommit: p.baseCommit, Behind: p.behind, Revision: p.session.Goal.Revision,
		Pushed: p.last.Pushed, URL: p.last.URL, PullRequest: p.last.PullRequest,
		Work: string(p.work.To), Without: string(p.work.From), AgentHead: cmp.Or(p.work.Head, p.last.AgentHead),
	}
	w, err := commit.Begin(ctx, p.project, p.parent, commit.Options{
		Unattended: p.order.Unattended, Distrust: p.distrusts(),
	})
	if err != nil {
		return made, err
	}
	defer w.Close()
	if err := p.makeCommits(ctx, w, &made); err != nil {
		return made, err
	}
	made.Commit, made.Files = w.Head, string(p.merged)
	made.Provisional = p.order.Unattended && (w.Reduced || p.hooks.OnCommit)
	if made.Commit == p.baseCommit && p.tip != "" && p.tip != made.Commit {
		return made, fault.New(fault.Invalid, "%w: %s has all of the work.", ErrNothing, cmp.Or(p.base, "the base"))
	}
	if made.Commit != p.tip {
		if err := p.requireNotCheckedOut(ctx); err != nil {
			return made, err
		}
	}
	if err := p.judge(ctx, &made); err != nil {
		return made, err
	}
	changes, err := p.files.Between(ctx, string(p.baseFiles), string(p.merged))
	if err != nil {
		return made, err
	}
	made.Changed, made.Added, made.Removed = len(changes.Files), changes.Added, changes.Removed
	if made.Commit != p.tip {
		if err := p.requireNotCheckedOut(ctx); err != nil { // again, since the checks took a while
			return made, err
		}
		if err := w.Point(context.WithoutCancel(ctx), p.branch, p.tip, p.mark()); err != nil {
			return made, err
		}
	}
	return made, p.record(p.session.ID, made)
}

func (p *plan) requireNotCheckedOut(ctx context.Context) error {
	folder, err := git.CheckedOutIn(ctx, p.project, p.branch)
	if err == nil && folder != "" {
		err = fault.New(fault.Conflict, "The branch %s is checked out in %s, which Belay leaves alone. "+
			"Switch to another there, or choose another name.", p.branch, folder)
	}
	return err
}

func (p *plan) makeCommits(ctx context.Context, w *commit.Writer, made *event.Shipment) error {
	paths, err := p.shippedPaths(ctx, made)
	if err != nil {
		return err
	}
	replayed, err := p.replay(ctx, w, paths)
	if err != nil {
		return err
	}
	final := map[string]snapshot.File{}
	for _, path := range slices.Concat(paths, replayed) {
		final[path], err = p.files.Read(p.merged, path)
		if err != nil {
			return err
		}
	}
	if err := w.Stage(ctx, final); err != nil {
		return err
	}
	if staged, err := w.Staged(ctx); err != nil || !staged {
		if w.Head == p.last.Commit {
			made.Message, made.Notes = p.last.Message, p.last.Notes
		}
		return err
	}
	made.Message = p.message()
	if !p.hooks.OnCommit || !p.runsHooks() {
		return w.Commit(ctx, git.Entry{Message: made.Message})
	}
	return p.commitWithHooks(ctx, w, made)
}

// shippedPaths lists the files that the work changes on the parent, and notes what no commit here can hold.
func (p *plan) shippedPaths(ctx context.Context, made *event.Shipment) (paths []string, _ error) {
	changes, err := p.files.Changes(ctx, p.sides.Mine, p.merged)
	if err != nil {
		return nil, err
	}
	var added []string
	for _, change := range changes {
		if inner := git.Top(filepath.Dir(filepath.Join(p.project, change.Path))); inner != git.Top(p.project) {
			made.Notes = append(made.Notes, change.Path+" is left out: it belongs to the repository in "+inner+".")
			continue
		}
		paths = append(paths, change.Path)
		if change.Kind == snapshot.Added {
			added = append(added, change.Path)
		}
	}
	before, _ := p.files.Skipped(p.work.From) // they are only remarked on
	after, _ := p.files.Skipped(p.work.To)
	for _, skipped := range after {
		if skipped.Reason == snapshot.TooLarge && !slices.Contains(before, skipped) {
			made.Notes = append(made.Notes, skipped.Path+" is left out: it is too large for Belay to have kept.")
		}
	}
	for _, path := range p.work.Unsure {
		if !slices.Contains(paths, path) {
			made.Notes = append(made.Notes, path+" is left out: it changed while the checks ran, and may be yours.")
		}
	}
	const mostNotes = 20
	if more := len(made.Notes) - mostNotes; more > 0 {
		made.Notes = append(made.Notes[:mostNotes], fmt.Sprintf("%d more files are left out.", more))
	}
	// The user's own rules, as for an editor's files, are unknown to snapshots.
	ignored := git.Ignored(ctx, p.project, added)
	return slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(ignored, path) }), nil
}

// replay makes the agent's commits again, without the user's uncommitted changes, which the agent
// may have committed with its own. One that needs no change gets its own hash again. It returns
// the files that they touch.
func (p *plan) replay(ctx context.Context, w *commit.Writer, shipped []string) (touched []string, _ error) {
	isShipped := map[string]bool{}
	for _, path := range shipped {
		isShipped[path] = true
	}
	for _, entry := range p.commits {
		changes, err := git.ChangesOf(ctx, p.source, entry.Hash)
		if err != nil {
			return nil, err
		}
		files := map[string]snapshot.File{}
		for _, changed := range changes.Changed {
			file, wanted, err := p.replayed(ctx, changes, changed, isShipped[changed.Path])
			if err != nil {
				return nil, err
			}
			if wanted {
				files[changed.Path], touched = file, append(touched, changed.Path)
			}
		}
		if err := w.Stage(ctx, files); err != nil {
			return nil, err
		}
		if err := w.Commit(ctx, entry); err != nil {
			return nil, err
		}
	}
	return touched, nil
}

// replayed returns a file of one of the agent's commits, merged with the parent's. One that
// does not merge is left for a later commit.
func (p *plan) replayed(
	ctx context.Context, changes git.Base, changed git.Committed, isShipped bool,
) (file snapshot.File, wanted bool, err error) {
	base, err := p.files.Read(p.sides.Base, changed.Path)
	if err != nil {
		return file, false, err
	}
	mine, err := p.files.Read(p.sides.Mine, changed.Path)
	if err != nil {
		return file, false, err
	}
	final, err := p.files.Read(p.work.To, changed.Path)
	cameAndWent := !base.Exists && !mine.Exists && !final.Exists && final.Skipped == "" && base.Skipped == ""
	if err != nil || !isShipped && !cameAndWent {
		return file, false, err
	}
	file = snapshot.File{Exists: changed.Mode != 0, Mode: changed.Mode}
	if file.Exists {
		file.Data, err = changes.Read(ctx, changed.Path)
	}
	if err != nil || base.Exists == mine.Exists && bytes.Equal(base.Data, mine.Data) {
		return file, err == nil, err
	}
	merged, clean := diff.Merge(string(base.Data), string(mine.Data), string(file.Data))
	file.Data = []byte(merged)
	return file, clean && file.Exists && mine.Exists && !snapshot.IsBinary(mine.Data), nil
}

// commitWithHooks gives the hooks a copy to run in, with the branch's files and the project's packages.
func (p *plan) commitWithHooks(ctx context.Context, w *commit.Writer, made *event.Shipment) error {
	p.progress("Running your Git hooks")
	plan := replica.Plan{Shell: process.Options{Dir: p.project}, Files: p.files.Store, Snapshot: p.merged}
	scratch, err := replica.NewScratch(ctx, plan)
	if err != nil {
		return err
	}
	defer scratch.Close()
	changed, err := w.CommitWithHooks(ctx, cmp.Or(git.Top(scratch.Workspace), scratch.Workspace), made.Message, p.hooks)
	if err != nil || !changed {
		return err
	}
	made.Notes = append(made.Notes, "Your hooks changed the files as they were committed.")
	p.merged, err = p.files.AtCommit(ctx, p.project, w.Head)
	return err
}

func (p *plan) progress(step string) {
	if p.order.Progress != nil {
		p.order.Progress(step)
	}
}
