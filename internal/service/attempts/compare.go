package attempts

import (
	"cmp"
	"context"
	"slices"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/host/snapshot"
	"belay/internal/work/proof"
)

// CompareOrder is the input of Attempts.Compare.
type CompareOrder struct {
	Permissions permission.Mode `json:"permissions,omitempty" enum:"read-only,ask,auto,full" doc:"Checks are sandboxed in every mode but full."`
}

// A candidate is a complete attempt, with its score.
type candidate struct {
	session.State
	files  snapshot.ID
	passes int
	size   int // of its diff, in lines
}

// Compare runs each complete attempt's new tests against the others' code. It recommends the proven one
// that passes most, and then the smallest.
func (o Attempts) Compare(ctx context.Context, id session.ID, in CompareOrder) (AttemptSet, error) {
	all, err := o.siblings(id)
	if err != nil {
		return AttemptSet{}, err
	}
	candidates, err := o.candidates(ctx, all)
	if err != nil {
		return AttemptSet{}, err
	}
	tests := 0
	for _, author := range candidates {
		count, err := o.score(ctx, author, candidates, in.Permissions)
		if err != nil {
			return AttemptSet{}, err
		}
		tests += count
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.passes, a.passes), cmp.Compare(a.size, b.size))
	})
	var best session.ID
	passes := map[session.ID]int{}
	for _, c := range candidates {
		passes[c.ID] = c.passes
		if *c.Goal.Verdict == goal.Proven {
			best = cmp.Or(best, c.ID)
		}
	}
	for _, s := range all {
		_, err := o.use.Store.Update(s.ID, func(s session.State) ([]event.Payload, error) {
			a := s.Attempt
			a.Compared, a.Recommended, a.Passes, a.Tests = true, string(best), passes[s.ID], tests
			return []event.Payload{a}, nil
		})
		if err != nil {
			return AttemptSet{}, err
		}
	}
	return o.Get(ctx, id)
}

func (o Attempts) candidates(ctx context.Context, all []session.State) (candidates []*candidate, err error) {
	for _, s := range all {
		if o.use.Store.IsRunning(s) {
			return nil, fault.New(fault.Busy, "An attempt is still at work.")
		}
		if s.Goal.Phase != goal.Complete {
			continue
		}
		row := o.row(ctx, s)
		c := &candidate{State: s, size: row.Added + row.Removed}
		c.files, err = o.use.Files.Outgoing(ctx, s)
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, c)
	}
	return candidates, nil
}

// score runs one attempt's new tests on each other's code, and returns how many there are. If their runner
// gives no names, they count as one. Only a proven attempt's tests are trusted.
func (o Attempts) score(
	ctx context.Context, author *candidate, all []*candidate, mode permission.Mode,
) (count int, _ error) {
	cross := author.Progress.CrossCheck()
	if len(cross.ChangedTests) == 0 || *author.Goal.Verdict != goal.Proven {
		return 0, nil
	}
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(cross.Evidence.Fixed, cross.Evidence.Added))))
	count = max(1, len(names))
	author.passes += count
	for _, other := range all {
		if other == author {
			continue
		}
		results, err := o.runWith(ctx, other, author, mode)
		if err != nil {
			return 0, err
		}
		passing := results.Passing()
		for _, name := range names {
			if passing[name] {
				other.passes++
			}
		}
		if len(names) == 0 && results.Passed() {
			other.passes++
		}
	}
	return count, nil
}

// runWith runs the checks on one attempt's code, with another's tests in the place of its own.
func (o Attempts) runWith(ctx context.Context, code, tests *candidate, mode permission.Mode) (proof.Results, error) {
	changed := slices.Concat(code.Progress.CrossCheck().ChangedTests, tests.Progress.CrossCheck().ChangedTests)
	mixed, err := o.use.Files.Sparing(ctx, code.files, tests.files, changed)
	if err != nil {
		return nil, err
	}
	checker, err := o.use.Runner.Checker(ctx, code.State, mode)
	if err != nil {
		return nil, err
	}
	return checker.RunOn(ctx, o.use.Files.Store, mixed, tests.Goal)
}
