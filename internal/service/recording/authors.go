package recording

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/host/replica"
	"belay/internal/host/snapshot"
)

const (
	// maxOthers is how many files a snapshot names as others'. With more, all of it is.
	maxOthers = 1000
	// callGrace is how long a call that a crash cut off is taken to have gone on. What
	// changed later counts as the user's, which a restore then leaves alone.
	callGrace = time.Second
)

// MayHaveWorkedOn reports whether the agent may have changed files since the
// session's last snapshot, and until when.
func MayHaveWorkedOn(s session.State, hasJobs bool) (bool, time.Time) {
	until := s.Updated
	if len(s.Pending) > 0 {
		until = until.Add(callGrace)
	}
	return s.Run.Open || s.Files.Problem != "" || hasJobs, until
}

// Divide gives the agent a snapshot's changes, but for the files that are stamped
// after its work had ended. A file that is gone has no stamp, and bringing it back
// loses nothing.
func (f Files) Divide(ctx context.Context, s session.State, taken event.Snapshot, ended time.Time) event.Snapshot {
	last := s.Files.Latest
	if last.ID == "" {
		return taken
	}
	untouched := func(path string) bool { return !changedSince(filepath.Join(s.Workspace, path), ended) }
	taken.By = event.ByAgent
	taken.Others = slices.DeleteFunc(f.ChangedPaths(ctx, last.Whole(), taken.Whole()), untouched)
	if len(taken.Others) > maxOthers {
		taken.By, taken.Others = event.ByOthers, nil
	}
	if last.Reserve.Git == taken.Reserve.Git {
		return taken
	}
	inGit, _ := f.RepositoryChanges(ctx, snapshot.ID(last.Reserve.Git), snapshot.ID(taken.Reserve.Git))
	taken.OthersInGit = slices.DeleteFunc(inGit, untouched)
	return taken
}

// divideAfterChecks gives others the files that changed while the checks ran, except caches.
// Checks take long and seldom write source, so it was more likely the user, and that mistake
// loses nothing. Proof still takes the files for the agent's.
func (f Files) divideAfterChecks(ctx context.Context, s session.State, taken event.Snapshot) event.Snapshot {
	changed := f.ChangedPaths(ctx, s.Files.Latest.ID, taken.ID)
	if taken.IsOthers() || len(changed) > maxOthers {
		return taken
	}
	for _, path := range changed {
		if !slices.Contains(taken.Others, path) && !replica.InCache(path) {
			taken.Others, taken.DuringChecks = append(taken.Others, path), true
		}
	}
	return taken
}

// OthersSinceStart returns the files that anyone but the agent has changed in a session, up to a
// snapshot of the present.
func (f Files) OthersSinceStart(ctx context.Context, id session.ID, now snapshot.ID) (map[string]bool, error) {
	s, err := f.logs.State(id)
	if err != nil {
		return nil, err
	}
	outline, err := f.logs.Outline(id)
	if err != nil {
		return nil, err
	}
	var trail Trail
	for _, e := range outline {
		if taken, ok := e.Data.(event.Snapshot); ok {
			trail = append(trail, taken)
		}
	}
	if worked, _ := MayHaveWorkedOn(s, false); !worked {
		trail = append(trail, event.Snapshot{ID: string(now), By: event.ByOthers})
	}
	theirs := map[string]bool{}
	for i := 1; i < len(trail); i++ {
		paths := trail[i].Others
		if trail[i].IsOthers() {
			paths = f.ChangedPaths(ctx, trail[i-1].ID, trail[i].ID)
		}
		for _, path := range paths {
			theirs[path] = true
		}
	}
	return theirs, nil
}

// changedSince reports whether a file is stamped between a moment and now. One
// that is stamped later lies on a disk whose clock cannot be compared.
func changedSince(file string, moment time.Time) bool {
	info, err := os.Lstat(file)
	if err != nil {
		return false
	}
	changed := snapshot.ChangedAt(info)
	return changed.After(moment) && changed.Before(time.Now())
}
