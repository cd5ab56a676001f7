package proof

import (
	"context"
	"slices"
	"time"

	"belay/internal/core/goal"
	"belay/internal/host/testrun"
)

// A run is repeated at least minRepeats times if it can be narrowed to a few
// tests, and once if not. It goes on while that is cheap, up to maxRepeats.
const (
	minRepeats = 2
	maxRepeats = 7
	// maxRetried is the number of failing tests beyond which chance is no likely cause.
	maxRetried = 10
	// wholeCheck stands in a tally for a check's exit code.
	wholeCheck = ""
)

// CheapRepeats is the time that any run's repeats may take. Tests shorten it.
var CheapRepeats = time.Second

// A tally counts how often each test passed and failed on one version of the files.
type tally map[string]struct{ passed, failed int }

func (t tally) add(name string, passed bool) {
	count := t[name]
	if passed {
		count.passed++
	} else {
		count.failed++
	}
	t[name] = count
}

func (t tally) isFlaky(name string) bool { return t[name].passed > 0 && t[name].failed > 0 }

// repeat calls once until it returns false, or has been called often enough.
// Whole is how long the check takes with all of its tests.
func repeat(whole time.Duration, once func() (more bool, err error)) error {
	began := time.Now()
	for done := 1; done <= maxRepeats; done++ {
		if more, err := once(); !more || err != nil {
			return err
		}
		spent := time.Since(began)
		narrowed := spent < whole/2
		if spent > max(CheapRepeats, whole/5) && (done >= minRepeats || !narrowed) {
			break
		}
	}
	return nil
}

// Retry gives a check that fails for a few tests the chance to show that those
// are flaky. It passes once each of them has passed in a run of the whole check:
// to pass alone is not enough, since one test can break the next.
func (r Runner) Retry(ctx context.Context, g goal.Goal, results, start Results) error {
	r.keepGoing = true
	for i, result := range results {
		again := func(only []testrun.Test) (*Result, error) {
			return r.runCheck(ctx, result.Command, only), ctx.Err()
		}
		steady, err := retry(result, g.KnownFailures, start.of(result.Command), again)
		if err != nil {
			return err
		}
		results[i] = steady
	}
	return nil
}

func retry(result *Result, known leftOut, start *Result, again func([]testrun.Test) (*Result, error)) (*Result, error) {
	retried := counted(result.failures(), known)
	if !result.failed() || len(retried) == 0 || len(retried) > maxRetried || len(result.unloaded()) > 0 {
		return result, nil
	}
	stillFailing := func(tests []testrun.Test, in *Result) []testrun.Test {
		now := pair(tests, in.tests())
		return slices.DeleteFunc(slices.Clone(tests), func(t testrun.Test) bool { return now.passes(t.Name) })
	}

	failing := retried
	err := repeat(result.took(), func() (bool, error) {
		alone, err := again(failing)
		failing = stillFailing(failing, alone)
		return len(failing) > 0, err
	})
	if err != nil || len(failing) > 0 {
		return result, err
	}

	passedFirst := names(result.entries(func(t testrun.Test) bool { return t.Status == testrun.Passed }))
	failing = retried
	for range maxRepeats - minRepeats {
		whole, err := again(nil)
		if err != nil {
			return nil, err
		}
		failing = stillFailing(failing, whole)
		if len(failing) > 0 {
			continue
		}
		// Those that fail this time passed the time before.
		flaky := slices.Clone(retried)
		for _, t := range counted(whole.failures(), known) {
			if passedFirst[t.Name] || names(retried)[t.Name] {
				flaky = append(flaky, t)
			}
		}
		whole.passAsFlaky(flaky, known, start)
		if whole.passed() {
			return whole, nil
		}
	}
	return result, nil
}

// counted returns the failures that are not left out.
func counted(failures []testrun.Test, known leftOut) []testrun.Test {
	ignored := known.among(failures)
	return slices.DeleteFunc(failures, func(t testrun.Test) bool { return ignored[t.Name] })
}

// passAsFlaky counts as passed some tests that have passed on the same files.
func (r *Result) passAsFlaky(flaky []testrun.Test, known leftOut, start *Result) {
	if !r.hasTestNames() || len(flaky) == 0 {
		return
	}
	set := names(flaky)
	withFlaky := slices.Clone(known)
	for name := range set {
		withFlaky = append(withFlaky, name)
		r.Tests.Flaky = append(r.Tests.Flaky, name)
	}
	slices.Sort(r.Tests.Flaky)
	r.count(withFlaky, start) // for its outcome
	for i, t := range r.All {
		if set[t.Name] {
			r.All[i].Status, r.All[i].Message = testrun.Passed, ""
		}
	}
	r.count(known, start)
}
