package recording

import (
	"context"
	"slices"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/host/git"
	"belay/internal/host/snapshot"
	"belay/internal/work/proof"
)

// Work is what a session has changed, and nothing else.
type Work struct {
	// From is the files without the work, and To with it. What the user changed in their own
	// folder, before or since, is in both.
	From, To snapshot.ID
	// Head is the commit at which the agent left Git. It is "" once a worktree is gone.
	Head string
	// Touched are the files of the user's own folder that the agent changed, ignored ones and Git's too.
	Touched []string
	// Unsure are those that are left out although the checks may have changed them.
	Unsure []string
}

// WorkOf returns a session's work as it is now.
func (f Files) WorkOf(ctx context.Context, s session.State) (Work, error) {
	if s.Files.Start.ID == "" {
		return Work{}, fault.New(fault.Invalid, "Session %s has no record of its files, so its work is unknown.", s.ID)
	}
	work, err := f.ownWork(ctx, s)
	// A branch carries on work that its parent did in the user's folder.
	if baseline := s.Progress.Baseline; s.Origin.Kind != "" && baseline != nil && baseline.Snapshot != "" &&
		f.logs.Salvage(session.ID(s.Origin.Parent)).Worktree.Dir == "" {
		work.From = snapshot.ID(baseline.Snapshot)
	}
	return work, err
}

func (f Files) ownWork(ctx context.Context, s session.State) (work Work, err error) {
	if s.Worktree.Dir == "" {
		return f.workInFolder(ctx, s)
	}
	work.From = snapshot.ID(s.Worktree.Base)
	work.To, err = f.Outgoing(ctx, s)
	if !s.Worktree.Removed {
		_, work.Head = git.Head(ctx, s.Workspace)
	}
	return work, err
}

// Outgoing snapshots a worktree, with the paths that the user's folder needs. For one that has
// been removed, it returns the last such snapshot.
func (f Files) Outgoing(ctx context.Context, s session.State) (snapshot.ID, error) {
	if s.Worktree.Removed && s.Worktree.Final == "" {
		return "", fault.New(fault.Invalid, "This session's worktree has been removed. Fork its last checkpoint.")
	}
	if s.Worktree.Removed {
		return snapshot.ID(s.Worktree.Final), nil
	}
	tree, err := OpenWorktree(s)
	if err != nil {
		return "", err
	}
	now, err := f.Look(ctx, s.Workspace, event.OnRequest)
	if err != nil {
		return "", err
	}
	return tree.Outgoing(ctx, f.Store, snapshot.ID(s.Worktree.Base), snapshot.ID(now.ID))
}

// workInFolder follows the snapshots, and moves each change of others into the start.
func (f Files) workInFolder(ctx context.Context, s session.State) (Work, error) {
	now, err := f.Capture(ctx, s.Workspace, event.OnRequest)
	if err != nil {
		return Work{}, err
	}
	if worked, until := MayHaveWorkedOn(s, false); worked {
		now = f.Divide(ctx, s, now, until)
	}
	outline, err := f.logs.Outline(s.ID)
	if err != nil {
		return Work{}, err
	}
	var trail Trail
	for _, e := range outline {
		if taken, ok := e.Data.(event.Snapshot); ok && f.Has(snapshot.ID(taken.ID)) {
			trail = append(trail, taken)
		}
	}
	work := Work{From: snapshot.ID(s.Files.Start.ID), To: snapshot.ID(now.ID)}
	last := s.Files.Start
	for _, taken := range append(trail, now) {
		theirs := snapshot.ID(taken.ID)
		// What `belay prove` is given is its work, although no agent did it.
		if !taken.IsOthers() || s.OnlyProving() {
			work.Head, work.Touched = taken.Git.Head, append(work.Touched, f.touched(ctx, last, taken)...)
			theirs, err = f.Sparing(ctx, snapshot.ID(last.ID), theirs, taken.Others)
		}
		if taken.DuringChecks {
			work.Unsure = append(work.Unsure, taken.Others...)
		}
		if err == nil && string(theirs) != last.ID {
			// Where the user has touched up the agent's own lines, that is part of the work.
			work.From, _, err = f.MergeWith(ctx, Sides{snapshot.ID(last.ID), work.From, theirs}, always(Mine))
		}
		if err != nil {
			return Work{}, err
		}
		last = taken
	}
	slices.Sort(work.Touched)
	work.Touched = slices.Compact(work.Touched)
	work.Unsure = slices.Compact(slices.Sorted(slices.Values(work.Unsure)))
	return work, nil
}

func (f Files) touched(ctx context.Context, before, after event.Snapshot) []string {
	paths := f.ChangedPaths(ctx, before.Whole(), after.Whole())
	if before.Reserve.Git != after.Reserve.Git {
		// Those that are no longer kept are passed over.
		inGit, _ := f.RepositoryChanges(ctx, snapshot.ID(before.Reserve.Git), snapshot.ID(after.Reserve.Git))
		paths = append(paths, inGit...)
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return !after.DuringChecks && slices.Contains(after.Others, path) || slices.Contains(after.OthersInGit, path)
	})
}

// AtCommit returns a snapshot of a project's files as a commit has them.
func (f Files) AtCommit(ctx context.Context, project, commit string) (snapshot.ID, error) {
	now, err := f.Look(ctx, project, event.OnRequest)
	if err != nil {
		return "", err
	}
	differences, err := git.Against(ctx, project, commit)
	if err != nil {
		return "", err
	}
	return proof.AtCommit(ctx, f.Store, snapshot.ID(now.ID), differences)
}

// SidesToApply returns the merge that brings a worktree's files into the user's. Its base is what was last
// applied, but for the files that the user has since put back as they were before any of it.
func (f Files) SidesToApply(ctx context.Context, s session.State, mine, theirs snapshot.ID) (Sides, error) {
	sides := Sides{Base: snapshot.ID(s.Worktree.Base), Mine: mine, Theirs: theirs}
	if s.Worktree.Applied == "" {
		return sides, nil
	}
	differs := map[string]bool{}
	for _, path := range f.ChangedPaths(ctx, s.Worktree.Base, string(mine)) {
		differs[path] = true
	}
	undone := slices.DeleteFunc(f.ChangedPaths(ctx, s.Worktree.Base, s.Worktree.Applied), func(path string) bool {
		return differs[path]
	})
	base, err := f.Sparing(ctx, snapshot.ID(s.Worktree.Applied), sides.Base, undone)
	sides.Base = base
	return sides, err
}
