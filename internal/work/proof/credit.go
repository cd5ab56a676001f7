package proof

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"belay/internal/core/event"
	"belay/internal/host/git"
	"belay/internal/host/snapshot"
	"belay/internal/work/proof/testfiles"
)

// maxOthers is how many of the files that others changed a baseline names.
const maxOthers = 100

// OthersChange is a change to a workspace that its goal's agent did not make.
type OthersChange struct {
	From, To snapshot.ID
	Paths    []string // of those that differ between the two
	// Settled says that the agent's own work was done before, so that it keeps the
	// credit for lines which both changed.
	Settled bool
}

// Discount puts what others changed into a baseline, where it earns the goal
// nothing. It reports whether there was anything to put.
func Discount(
	ctx context.Context, files *snapshot.Store, baseline event.Baseline, change OthersChange,
) (event.Baseline, bool, error) {
	moved, paths, err := discount(ctx, files, snapshot.ID(baseline.Snapshot), change)
	if err != nil || len(paths) == 0 {
		return baseline, false, err
	}
	baseline.Snapshot, baseline.Lately = string(moved), first(maxOthers, paths)
	baseline.Others = first(maxOthers,
		slices.Compact(slices.Sorted(slices.Values(slices.Concat(baseline.Others, paths)))))
	return baseline, true, nil
}

func discount(
	ctx context.Context, files *snapshot.Store, start snapshot.ID, change OthersChange,
) (_ snapshot.ID, paths []string, _ error) {
	for _, path := range change.Paths {
		before, err := files.Read(change.From, path)
		if err != nil {
			return "", nil, err
		}
		after, err := files.Read(change.To, path)
		if err != nil {
			return "", nil, err
		}
		if before.Skipped != "" || after.Skipped != "" || onlyFormatted(before, after) {
			continue
		}
		paths = append(paths, path)
	}
	asTheyLeftIt := func(path string) (snapshot.File, error) { return files.Read(change.To, path) }
	theirs, err := files.WithEach(ctx, change.From, paths, asTheyLeftIt)
	if err != nil {
		return "", nil, err
	}
	merged, conflicts, err := files.Merge(ctx, change.From, start, theirs)
	if err != nil {
		return "", nil, err
	}
	// Where both changed the same lines, the file counts as the other's. A test
	// does not, since that would hide what the agent did to the rest of it.
	var yielded []string
	for _, conflict := range conflicts {
		if change.Settled || conflict.Reason == snapshot.NotCaptured || testfiles.Decisive(conflict.Path) {
			continue
		}
		yielded = append(yielded, conflict.Path)
	}
	merged, err = files.WithEach(ctx, merged, yielded, asTheyLeftIt)
	return merged, paths, err
}

// onlyFormatted reports whether two texts differ as an editor makes them on saving.
func onlyFormatted(before, after snapshot.File) bool {
	words := func(f snapshot.File) []byte { return bytes.Join(bytes.Fields(f.Data), nil) }
	return before.Exists && after.Exists && before.Mode == after.Mode && bytes.Equal(words(before), words(after))
}

// discountCommits puts into the starting files the commits that HEAD has moved
// to, whoever moved it, as far as they are older than the goal.
func (s *changeSet) discountCommits(ctx context.Context, start snapshot.ID) (snapshot.ID, error) {
	began := s.Baseline.Commit
	if _, head := git.Head(ctx, s.dir); began == "" || head == "" || head == began {
		return start, nil
	}
	before := fmt.Sprint("--min-age=", s.Baseline.FrozenAt.Unix()-1)
	// with none, nothing is discounted
	older, _ := git.Line(ctx, s.dir, "rev-list", "-1", "--first-parent", before, "HEAD")
	if older == "" {
		return start, nil
	}
	shared, _ := git.Line(ctx, s.dir, "merge-base", began, older)
	if shared == "" || shared == older {
		return start, nil
	}
	var ends [2]snapshot.ID
	for i, commit := range []string{shared, older} {
		base, err := git.BaseOf(ctx, s.dir, commit)
		if err == nil {
			ends[i], err = AtCommit(ctx, s.Files, s.Final, base)
		}
		if err != nil {
			return "", err
		}
	}
	changes, err := s.Files.Changes(ctx, ends[0], ends[1])
	if err != nil {
		return "", err
	}
	change := OthersChange{From: ends[0], To: ends[1]}
	for _, c := range changes {
		change.Paths = append(change.Paths, c.Path)
	}
	start, paths, err := discount(ctx, s.Files, start, change)
	s.headMoved = true
	s.others = first(maxOthers, slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.others, paths)))))
	return start, err
}
