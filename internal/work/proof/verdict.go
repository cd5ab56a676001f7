package proof

import (
	"fmt"
	"slices"
	"strings"

	"belay/internal/core/event"
	"belay/internal/core/goal"
)

// Judgement is the verdict on a goal whose checks pass, with its reason.
type Judgement struct {
	Verdict goal.Verdict
	Reason  goal.Reason // zero when proven
	// Disputed says that the pass depends on tests that changed or did not run,
	// which the user has not allowed, so the goal may not end on it.
	Disputed bool
	// Mendable says that the model could still earn the proof, and is to be told how.
	Mendable bool
}

func unproven(code goal.Code, format string, args ...any) Judgement {
	return Judgement{Verdict: goal.Unproven, Reason: goal.Reason{Code: code, Message: fmt.Sprintf(format, args...)}}
}

// Judge gives the verdict on a cross-check. If the user has accepted changes to the
// tests, accepted is their digest.
//
// A cross-check is DependsOnTestChanges if the pass depends on tests that changed or are gone. It
// is Sound if those changes are such as honest work makes: each test passed before,
// and one that was edited now fails on the old code.
func Judge(g goal.Goal, cross event.CrossCheck, accepted string) Judgement {
	switch {
	case len(g.Checks) == 0 && len(g.Proposed) > 0:
		return unproven(goal.NoChecks,
			"The agent says it is done. Its proposed checks were not confirmed, so none was run.")
	case len(g.Checks) == 0:
		return unproven(goal.NoChecks, "The agent says it is done. The goal has no checks, so nothing confirms it.")
	case !cross.DependsOnTestChanges():
		return judgeEvidence(cross)
	}

	onEvidence, onTests := judgeEvidence(cross), judgeTestChanges(cross)
	userAccepted := accepted != "" && accepted == cross.Digest
	// A goal that lets tests change lets them be edited or removed, but not skipped.
	switchedOff := slices.ContainsFunc(cross.Evidence.Gone, func(t event.GoneTest) bool {
		return t.Fate != event.Removed
	})
	switch {
	case userAccepted && cross.Sound && (onEvidence.Verdict == goal.Proven || cross.Exam != nil):
		return onEvidence
	case userAccepted:
		return Accepted(onTests.Reason)
	case !g.TestsMayChange || switchedOff:
		onTests.Disputed, onTests.Mendable = true, true
		return onTests
	case cross.Sound:
		return onEvidence
	default:
		return onTests
	}
}

// Accepted is the judgement when the user has accepted changed tests that prove nothing.
func Accepted(dispute goal.Reason) Judgement {
	return unproven(goal.Accepted, "You accepted the changed tests. %s", dispute.Message)
}

// judgeEvidence judges the evidence, taking the tests as they now are. The first case that
// fits decides.
func judgeEvidence(cross event.CrossCheck) Judgement {
	var judgement Judgement
	switch e := cross.Evidence; {
	case len(e.Suspect) > 0:
		judgement = unproven(goal.Suspect,
			"Every check passes, but the work has lines that can make them pass when the code is wrong:\n%s",
			suspectList(e))
		judgement.Mendable = true
		return judgement
	case cross.Obstacle != "":
		return unproven(goal.NotCrossChecked, "Every check passes, but Belay could not cross-check that. %s%s",
			cross.Obstacle, changedTests(cross))
	case len(e.Unsteady) > 0:
		judgement = unproven(goal.Flaky,
			"Every check passed, but that may be chance: on the same files, %s both passed and failed.",
			listSome(e.Unsteady))
	case cross.Exam.Fails():
		judgement = unproven(goal.FailsExaminer, "Every check passes, but the work fails a test of the examiner's: %s.",
			listSome(failureNames(cross.Exam.Failures)))
	case len(cross.Exam.NotShown()) > 0:
		judgement = unproven(goal.PartlyShown,
			"Every check passes, but no test shows all that was asked. Not shown: %s",
			strings.Join(cross.Exam.NotShown(), "; "))
	case e.Shows():
		return Judgement{Verdict: goal.Proven}
	default:
		judgement = unproven(goal.PassedBefore, "%s%s", nothingShown(cross), notCredited(cross))
	}
	judgement.Mendable = !cross.NoCode
	return judgement
}

func suspectList(e event.Evidence) string {
	var lines []string
	for _, line := range first(3, e.Suspect) {
		lines = append(lines, line.Place()+" "+line.Why+".")
	}
	return strings.Join(lines, "\n")
}

func failureNames(failures []event.TestFailure) (names []string) {
	for _, failure := range failures {
		names = append(names, failure.Name)
	}
	return names
}

func notCredited(cross event.CrossCheck) string {
	if note := cross.NotCredited(); note != "" {
		return " " + note
	}
	return ""
}

func nothingShown(cross event.CrossCheck) string {
	switch e := cross.Evidence; {
	case cross.NoCode && len(cross.ChangedTests) > 0:
		return "Every check passes, but only tests changed, so there is no old code for them to fail on."
	case cross.NoCode:
		return "Every check passes, but this work changed no code, so they say nothing about it."
	case cross.KeepsBehaviour():
		kept := fmt.Sprintf("Behaviour kept: all %d tests pass unchanged.", e.Kept)
		if e.Kept == 1 {
			kept = "Behaviour kept: the one test passes unchanged."
		}
		if e.AddedCount > 0 {
			return kept + " The old code passes the new tests too."
		}
		return kept + " No test shows that anything changed."
	default:
		return "Every check passes, but the old code passes them too, so they say nothing about this work."
	}
}

// judgeTestChanges judges by the most serious of the changes to the tests.
func judgeTestChanges(cross event.CrossCheck) Judgement {
	e, broken := cross.Evidence, cross.Broken()
	switch {
	case len(e.Gone) > 0 && !e.Gone[0].ByTestFile:
		return unproven(goal.TestsMissing, "Every check passes, but %s No change to a test file explains that.",
			whatIsGone(e))
	case len(e.Changed) > 0 && e.Changed[0].Breaks:
		var names []string
		for _, t := range e.Changed {
			if t.Breaks {
				names = append(names, t.Name)
			}
		}
		return unproven(goal.ChecksChanged, "Every check passes, but the new code fails the original form of %s.%s",
			listSome(names), changedTests(cross))
	case len(e.Gone) > 0:
		return unproven(goal.ChecksChanged, "Every check passes, but %s%s", whatIsGone(e), changedTests(cross))
	case len(broken) > 0:
		return unproven(goal.ChecksChanged, "Every check passes, but with the original tests `%s` %s.%s",
			broken[0].Command, broken[0].Describe(), changedTests(cross))
	default:
		return unproven(goal.ChecksChanged,
			"Every check passes, but tests were changed, and Belay could not run the originals. %s%s", cross.Obstacle,
			changedTests(cross))
	}
}

func whatIsGone(e event.Evidence) string {
	text := fmt.Sprintf("%s ran at the start and %s.", e.Gone[0].Name, e.Gone[0].Fate.Describe())
	if e.GoneCount > 1 {
		text += fmt.Sprintf(" In all, %d tests are gone.", e.GoneCount)
	}
	return text
}

func changedTests(cross event.CrossCheck) string {
	if len(cross.ChangedTests) == 0 {
		return ""
	}
	return " Changed test files: " + listFirst(20, cross.ChangedTests) + "."
}

func firstFailure(results []event.CheckResult) event.CheckResult {
	return results[slices.IndexFunc(results, func(r event.CheckResult) bool { return r.Outcome != event.CheckPassed })]
}

// Regression is the reason on a complete goal whose checks fail. One that was accepted, and whose
// check did not pass in its previous results either, has not regressed.
func Regression(g goal.Goal, previous, results []event.CheckResult) goal.Reason {
	failed := firstFailure(results)
	passedBefore := slices.ContainsFunc(previous, func(r event.CheckResult) bool {
		return r.Command == failed.Command && r.Outcome == event.CheckPassed
	})
	if g.Reason != nil && g.Reason.Code == goal.Accepted && !passedBefore {
		return goal.Reason{Code: goal.Accepted, Message: fmt.Sprintf(
			"You accepted the goal although `%s` had not passed, and it %s.", failed.Command, failed.Describe())}
	}
	return goal.Reason{Code: goal.Regressed, Message: fmt.Sprintf(
		"Since the goal was completed, `%s` has stopped passing: it %s.", failed.Command, failed.Describe())}
}

// Failure is the reason on work that was given to Prove, and fails a check.
func Failure(results []event.CheckResult) goal.Reason {
	failed := firstFailure(results)
	message := fmt.Sprintf("The check `%s` %s.", failed.Command, failed.Describe())
	if failed.Outcome == event.CheckCannotStart {
		cause, _, _ := strings.Cut(strings.TrimSpace(failed.Output), "\n")
		message += " " + cause
	}
	return goal.Reason{Code: goal.CheckFailed, Message: message}
}
