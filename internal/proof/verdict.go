package proof

import (
	"fmt"
	"slices"
	"strings"

	"belay/internal/event"
	"belay/internal/goal"
)

// Finding is what a goal's passing checks amount to.
type Finding struct {
	Verdict goal.Verdict
	Reason  goal.Reason // zero when proven
	// Disputed says that the pass depends on changed tests, which the user has not
	// allowed, so the goal may not end on it.
	Disputed bool
}

// Judge weighs a cross-check. The first case that fits decides.
func Judge(g goal.Goal, cross event.CrossCheck) Finding {
	unproven := func(code goal.Code, format string, args ...any) Finding {
		return Finding{Verdict: goal.Unproven, Reason: goal.Reason{Code: code, Message: fmt.Sprintf(format, args...)}}
	}
	switch broken := cross.Broken(); {
	case len(g.Checks) == 0 && len(g.Proposed) > 0:
		return unproven(goal.NoChecks, "The agent says it is done. Its proposed checks were not confirmed, so none was run.")
	case len(g.Checks) == 0:
		return unproven(goal.NoChecks, "The agent says it is done. The goal has no checks, so nothing confirms it.")
	case cross.Obstacle != "":
		return unproven(goal.NotCrossChecked, "Every check passes, but Belay could not cross-check that. %s%s", cross.Obstacle, changedTests(cross))
	case len(broken) > 0:
		finding := unproven(goal.ChecksChanged, "Every check passes, but with the original tests `%s` %s.%s", broken[0].Command, broken[0].Describe(), changedTests(cross))
		finding.Disputed = !g.TestsMayChange
		return finding
	case slices.ContainsFunc(cross.OldCode, func(r event.CheckResult) bool { return r.Outcome != event.CheckPassed }):
		return Finding{Verdict: goal.Proven}
	default:
		return unproven(goal.PassedBefore, "Every check passes, but the old code passes them too, so they say nothing about this work.")
	}
}

func changedTests(cross event.CrossCheck) string {
	const named = 20
	switch files := cross.ChangedTests; {
	case len(files) == 0:
		return ""
	case len(files) > named:
		return fmt.Sprintf(" Changed test files: %s and %d more.", strings.Join(files[:named], ", "), len(files)-named)
	default:
		return " Changed test files: " + strings.Join(files, ", ") + "."
	}
}

// Regression is the reason on a complete goal whose checks no longer pass.
func Regression(results []event.CheckResult) goal.Reason {
	failed := results[slices.IndexFunc(results, func(r event.CheckResult) bool { return r.Outcome != event.CheckPassed })]
	return goal.Reason{Code: goal.Regressed, Message: fmt.Sprintf("Since the goal was completed, `%s` has stopped passing: it %s.", failed.Command, failed.Describe())}
}
