// Package recording joins the snapshot store to the logs that name its snapshots. It
// records a workspace while an agent works, and knows whose change each is.
package recording

import (
	"context"
	"errors"
	"slices"

	"belay/internal/core/checkpoint"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/host/git"
	"belay/internal/host/replica"
	"belay/internal/host/snapshot"
	"belay/internal/service/settings"
	"belay/internal/service/view"
	"belay/internal/store"
)

const (
	// NamedPaths is how many of the changed files an event names.
	NamedPaths = 5
	// Where room is short, the reserve is at most this size, and this part of the store.
	crampedReserve, crampedShare = 64 << 20, 20
)

// Files is the snapshots of all sessions.
type Files struct {
	*snapshot.Store
	logs     *store.Store
	settings settings.Settings
}

// New joins a snapshot store to the logs.
func New(snapshots *snapshot.Store, logs *store.Store, s settings.Settings) Files {
	return Files{Store: snapshots, logs: logs, settings: s}
}

// Limits also returns limits with an error: those that the settings last had.
func (f Files) Limits() (snapshot.Limits, error) {
	cfg, err := f.settings.LastGood()
	l := cfg.Snapshots
	return snapshot.Limits{
		MaxFileSize: int64(l.MaxFileSize), MaxReserve: int64(l.MaxReserve),
		MaxTotal: int64(l.MaxTotal), MinFree: int64(l.MinFree),
	}, err
}

// Look snapshots the files of a folder that diffs show.
func (f Files) Look(ctx context.Context, dir string, occasion event.Occasion) (event.Snapshot, error) {
	limits, _ := f.Limits() // a mistake made in the settings meanwhile must not cost a goal its record
	return f.takeWithin(ctx, dir, occasion, limits, nil)
}

// Capture adds what a restore needs besides: ignored and large files, and Git's state.
func (f Files) Capture(ctx context.Context, dir string, occasion event.Occasion) (event.Snapshot, error) {
	return f.captureUnless(ctx, dir, occasion, new(false))
}

// captureUnless keeps only a small reserve if cramped is set. It sets that when
// there is no room for a full one, which must not cost the other files their record.
func (f Files) captureUnless(
	ctx context.Context, dir string, occasion event.Occasion, cramped *bool,
) (event.Snapshot, error) {
	limits, _ := f.Limits() // as in Look
	if !*cramped {
		taken, err := f.takeWithin(ctx, dir, occasion, limits, replica.Rebuildable)
		if !errors.Is(err, snapshot.ErrOverCap) && !errors.Is(err, snapshot.ErrLowSpace) {
			return taken, err
		}
		*cramped = true
	}
	limits.MaxReserve = min(limits.MaxReserve, limits.MaxTotal/crampedShare, crampedReserve)
	return f.takeWithin(ctx, dir, occasion, limits, replica.Rebuildable)
}

// takeWithin makes room if the store is full. A look at the files costs no earlier
// snapshot its place: it goes over the limit, until work next makes room.
func (f Files) takeWithin(
	ctx context.Context, dir string, occasion event.Occasion, limits snapshot.Limits, rebuildable snapshot.Rebuildable,
) (event.Snapshot, error) {
	if err := f.Recover(ctx); err != nil {
		return event.Snapshot{}, err
	}
	taken, err := f.TakeAll(ctx, dir, limits, rebuildable)
	if errors.Is(err, snapshot.ErrOverCap) {
		if occasion == event.OnRequest {
			limits.MaxTotal = 0
			err = f.collectUnnamed(ctx)
		} else {
			_, err = f.MakeRoom(ctx)
		}
		if err == nil {
			taken, err = f.TakeAll(ctx, dir, limits, rebuildable)
		}
	}
	branch, head := git.Head(ctx, dir)
	return event.Snapshot{
		ID: string(taken.ID), Occasion: occasion, Git: event.Git{Branch: branch, Head: head},
		Reserve: event.Reserve{Whole: string(taken.Whole), Git: string(taken.Git)},
	}, err
}

// Record appends a snapshot of a session's workspace to its log, unless the log
// says as much already.
func (f Files) Record(ctx context.Context, id session.ID, taken event.Snapshot) error {
	s, err := f.logs.State(id)
	if err != nil {
		return err
	}
	known, last := s.Files, s.Files.Latest
	same := last.ID == taken.ID && last.Git == taken.Git && last.Reserve == taken.Reserve
	if same && known.Problem == "" && (known.Agent == taken.ID || taken.Occasion == event.OnRequest) {
		return nil
	}
	changed := f.ChangedPaths(ctx, last.ID, taken.ID)
	taken.Changed, taken.Paths = len(changed), changed[:min(len(changed), NamedPaths)]
	taken.SinceStart = len(f.ChangedPaths(ctx, known.Start.ID, taken.ID))
	if len(changed) == 0 {
		unlisted := f.ChangedPaths(ctx, last.Whole(), taken.Whole())
		taken.Unlisted = unlisted[:min(len(unlisted), NamedPaths)]
	}
	if !taken.IsOthers() {
		taken.Lost = f.lostBetween(last, taken)
	}
	_, err = f.logs.Update(id, store.Appending(taken))
	return err
}

// lostBetween has nothing to go by if the earlier snapshot is no longer kept.
func (f Files) lostBetween(before, after event.Snapshot) []string {
	lost, _ := f.Vanished(snapshot.ID(before.Whole()), snapshot.ID(after.Whole()))
	repositories, _ := f.VanishedRepositories(snapshot.ID(before.Reserve.Git), snapshot.ID(after.Reserve.Git))
	lost = append(repositories, lost...)
	return lost[:min(len(lost), maxOthers)]
}

// ChangedPaths is for descriptions, which do without what is no longer kept.
func (f Files) ChangedPaths(ctx context.Context, from, to string) []string {
	if from == "" || from == to {
		return nil
	}
	changes, _ := f.Changes(ctx, snapshot.ID(from), snapshot.ID(to))
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths
}

// Uses lists the snapshots that the given sessions name, oldest first.
func (f Files) Uses(ids ...session.ID) ([]checkpoint.Use, error) {
	var all []checkpoint.Use
	for _, id := range ids {
		outline, err := f.logs.Outline(id)
		if err != nil {
			return nil, err
		}
		all = append(all, checkpoint.Uses(outline)...)
	}
	slices.SortStableFunc(all, func(a, b checkpoint.Use) int { return a.Time.Compare(b.Time) })
	return all, nil
}

// Named returns the snapshots that must be kept, and the others that logs name.
func (f Files) Named() (keep, spare []snapshot.ID, err error) {
	entries, err := f.logs.Entries()
	if err != nil {
		return nil, nil, err
	}
	ids := make([]session.ID, len(entries))
	for i, e := range entries {
		ids[i] = e.ID
	}
	uses, err := f.Uses(ids...)
	for _, use := range uses {
		if use.Kept {
			keep = append(keep, snapshot.ID(use.Snapshot))
		} else {
			spare = append(spare, snapshot.ID(use.Snapshot))
		}
	}
	return keep, spare, err
}

// MakeRoom removes the snapshots that nothing names, and the oldest others if the store is near its limit.
func (f Files) MakeRoom(ctx context.Context) (freed int64, err error) {
	limits, err := f.Limits()
	if err != nil {
		return 0, err
	}
	keep, spare, err := f.Named()
	if err != nil {
		return 0, err
	}
	if err := f.releaseObjects(ctx); err != nil {
		return 0, err
	}
	return f.Collect(ctx, keep, spare, limits)
}

// collectUnnamed removes only the snapshots that no log names.
func (f Files) collectUnnamed(ctx context.Context) error {
	keep, spare, err := f.Named()
	if err != nil {
		return err
	}
	_, err = f.Collect(ctx, slices.Concat(keep, spare), nil, snapshot.Limits{})
	return err
}

// releaseObjects lets go of the Git objects of folders that have no session.
func (f Files) releaseObjects(ctx context.Context) error {
	entries, err := f.logs.Entries()
	if err != nil {
		return err
	}
	var folders []string
	for _, e := range entries {
		folders = append(folders, e.Workspace.Path, e.Project)
	}
	return f.KeepPools(ctx, folders)
}

// Forget removes the snapshots of a deleted session that no other names.
func (f Files) Forget(ctx context.Context, uses []checkpoint.Use) error {
	if len(uses) == 0 {
		return nil
	}
	keep, spare, err := f.Named()
	if err != nil {
		return err
	}
	gone := make([]snapshot.ID, len(uses))
	for i, use := range uses {
		gone[i] = snapshot.ID(use.Snapshot)
	}
	if _, err := f.Purge(ctx, gone, slices.Concat(keep, spare)); err != nil {
		return err
	}
	return f.releaseObjects(ctx)
}

// Between lists the files that differ between two snapshots.
func (f Files) Between(ctx context.Context, from, to string) (view.Changes, error) {
	changes, err := f.Diff(ctx, snapshot.ID(from), snapshot.ID(to))
	if err != nil {
		return view.Changes{}, err
	}
	skipped, err := f.Skipped(snapshot.ID(to))
	return view.OfChanges(snapshot.ID(from), snapshot.ID(to), changes, skipped), err
}

// Stale reports whether the files have changed since the checks last ran. At
// rest it looks at the disk; at work the log's latest snapshot is recent enough.
func (f Files) Stale(ctx context.Context, s session.State, running bool) bool {
	checked := s.Progress.CheckedOn
	if checked == "" && s.Progress.Latest != nil && s.Progress.Baseline != nil { // the results from before any work
		checked = s.Progress.Baseline.Snapshot
	}
	if checked == "" {
		return false
	}
	now := s.Files.Latest
	if !running && !s.Worktree.Removed {
		now, _ = f.Look(ctx, s.Workspace, event.OnRequest) // files that cannot be seen are not the same
	}
	same, _ := f.Same(snapshot.ID(checked), snapshot.ID(now.ID))
	return !same
}

// ExamKept reports whether the latest snapshot has an exam's tests.
func (f Files) ExamKept(s session.State) bool {
	if s.Progress.Exam == nil {
		return false
	}
	for _, test := range s.Progress.Exam.AllFiles() {
		// One that cannot be read is not there.
		if there, _ := f.Read(snapshot.ID(s.Files.Latest.ID), test.Path); !there.Exists {
			return false
		}
	}
	return true
}
