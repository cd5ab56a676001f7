package proof

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"belay/internal/event"
	"belay/internal/goal"
	"belay/internal/proof/testfiles"
	"belay/internal/snapshot"
)

// Work is what a goal made of a workspace.
type Work struct {
	Files    *snapshot.Store
	Baseline event.Baseline
	Final    snapshot.ID // the workspace, taken after every check passed there
	Checks   []goal.Check
	Protect  []string // globs of further test files
}

// A trial is one of the runs of a cross-check.
type trial string

const (
	control       trial = "the final files"
	originalTests trial = "the original tests"
	oldCode       trial = "the old code"
)

// An obstacle is a reason, in a sentence, why the work cannot be cross-checked.
type obstacle string

func (o obstacle) Error() string { return string(o) }

func obstaclef(format string, args ...any) error { return obstacle(fmt.Sprintf(format, args...)) }

// CrossCheck runs the checks in scratch copies: on the final files, with the
// original tests, and on the old code, as far as it takes to decide. It never
// changes the workspace. Its only error is ctx's; other trouble is an Obstacle.
func (r Runner) CrossCheck(ctx context.Context, w Work) (event.CrossCheck, error) {
	var found event.CrossCheck
	err := r.crossCheck(ctx, w, &found)
	if ctx.Err() != nil {
		return event.CrossCheck{}, ctx.Err()
	}
	if reason, ok := errors.AsType[obstacle](err); ok {
		found.Obstacle = string(reason)
	} else if err != nil {
		found.Obstacle = fmt.Sprintf("No scratch copy could be made: %s.", strings.TrimSuffix(err.Error(), "."))
	}
	return found, nil
}

func (r Runner) crossCheck(ctx context.Context, w Work, found *event.CrossCheck) error {
	s, err := newSurvey(ctx, r.Shell.Dir, w)
	if err != nil {
		return err
	}
	found.ChangedTests = s.changedTests()
	if err := s.obstacle(r.Shell.Sandbox != nil); err != nil {
		return err
	}
	place, err := newScratch(s)
	if err != nil {
		return err
	}
	defer place.remove()

	if found.Control, err = place.run(ctx, r, control); err != nil {
		return err
	}
	if i := slices.IndexFunc(found.Control, failed); i >= 0 {
		return s.controlFailed(found.Control[i])
	}
	if len(found.ChangedTests) > 0 {
		if found.OriginalTests, err = place.run(ctx, r, originalTests); err != nil {
			return err
		}
		for _, result := range found.OriginalTests {
			if failed(result) && s.rules.NamesNewTest(result.Command, s.changes) {
				found.Excused = append(found.Excused, result.Command)
			}
		}
		if failure, err := s.evidence(originalTests, found.OriginalTests, found); failure || err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(s.changes, testfiles.Change.IsCode) {
		return s.withoutCode(found)
	}
	if found.OldCode, err = place.run(ctx, r, oldCode); err != nil {
		return err
	}
	_, err = s.evidence(oldCode, found.OldCode, found)
	return err
}

func failed(result event.CheckResult) bool { return result.Outcome != event.CheckPassed }

// withoutCode ends a cross-check in which the old code is the final code. To run
// it again could only catch a flake, and call that proof.
func (s *survey) withoutCode(found *event.CrossCheck) error {
	if i := slices.IndexFunc(s.changes, func(c testfiles.Change) bool { return c.Kind == testfiles.Dependency }); i >= 0 {
		return obstaclef("Dependencies changed (%s) but no code did, and every scratch copy gets today's dependencies.", s.changes[i].Path)
	}
	found.OldCode = slices.Clone(found.Control)
	return nil
}

func (s *survey) controlFailed(result event.CheckResult) error {
	var hint string
	if len(s.strays) > 0 {
		hint = fmt.Sprintf(" The copy lacks ignored files that were made or changed during the goal: %s.", some(s.strays))
	}
	return obstaclef("The check `%s` passes in the workspace but %s in a copy of it.%s", result.Command, result.Describe(), hint)
}

// some lists the first few paths.
func some(paths []string) string {
	const shown = 5
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
	}
	return strings.Join(paths, ", ")
}

// evidence reports whether a run has a failure that counts. If it has only
// failures that say nothing, the error is an obstacle.
func (s *survey) evidence(t trial, results []event.CheckResult, found *event.CrossCheck) (bool, error) {
	var doubt error
	for i, result := range results {
		if !failed(result) || t == originalTests && slices.Contains(found.Excused, result.Command) {
			continue
		}
		why := s.saysNothing(result, found.Control[i])
		if why == "" {
			return true, nil
		}
		doubt = obstaclef("With %s, the check `%s` %s, which shows nothing: %s.", t, result.Command, result.Describe(), why)
	}
	return false, doubt
}

// exitKilled is the exit code after SIGKILL, as when memory runs out.
const exitKilled = 137

// saysNothing returns why a failure is no evidence, or "" if it is.
func (s *survey) saysNothing(result, control event.CheckResult) string {
	switch {
	case result.Outcome == event.CheckTimedOut && control.Millis*2 > result.Millis:
		return "it comes close to that limit on the final files too"
	case result.Outcome == event.CheckTimedOut:
		return ""
	case result.Outcome == event.CheckCannotStart, result.ExitCode == 126, result.ExitCode == 127:
		return "a program that it needs could not be run"
	case result.ExitCode == exitKilled:
		return "it was killed"
	case strings.Contains(strings.ToLower(result.Output), "no space left on device"):
		return "the disk was full"
	case strings.Contains(result.Output, "--locked was passed"):
		return "the lock file does not fit that mixture of versions"
	case s.rules.ComparesWithGit(result.Command):
		return "it asks Git what has changed, and Belay changed files in that copy"
	}
	if name := s.rules.DroppedDependency(result.Output); name != "" {
		return fmt.Sprintf("it needs %s, which is no longer a dependency", name)
	}
	return ""
}
