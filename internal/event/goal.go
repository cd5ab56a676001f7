package event

import (
	"fmt"
	"time"

	"belay/internal/goal"
)

// GoalChange carries the whole goal as it is after one change.
type GoalChange struct {
	Action goal.Action `json:"action"`
	By     goal.Actor  `json:"by"`
	Goal   goal.Goal   `json:"goal"`
}

// Report is the model's own account of the goal, from update_goal.
type Report struct {
	Status     ReportStatus `json:"status"`
	Reason     string       `json:"reason,omitempty"`
	NextAction string       `json:"next_action,omitempty"`
}

// ReportStatus is what the model says of the goal.
type ReportStatus string

// The statuses of a report. Complete is only a claim.
const (
	Continue ReportStatus = "continue"
	Complete ReportStatus = "complete"
	Blocked  ReportStatus = "blocked"
)

// Stage is why Belay runs the checks.
type Stage string

// The stages.
const (
	AtStart Stage = "start"
	OnClaim Stage = "claim"
)

// ChecksStart says that Belay began to run the checks.
type ChecksStart struct {
	Stage Stage `json:"stage"`
}

// ChecksEnd holds the result of every check of one run.
type ChecksEnd struct {
	Stage   Stage         `json:"stage"`
	Results []CheckResult `json:"results"`
}

// CheckResult is what happened when Belay ran one check.
type CheckResult struct {
	Command  string       `json:"command"`
	Outcome  CheckOutcome `json:"outcome" enum:"passed,failed,timed_out,cannot_start"`
	ExitCode int          `json:"exit_code"`
	Output   string       `json:"output"`
	Millis   int64        `json:"millis"`
}

// Describe says how the check ended, in words that follow its command.
func (r CheckResult) Describe() string {
	switch r.Outcome {
	case CheckPassed:
		return "passed"
	case CheckTimedOut:
		return fmt.Sprintf("was stopped at its time limit, after %s", (time.Duration(r.Millis) * time.Millisecond).Round(time.Second))
	case CheckCannotStart:
		return "could not start"
	default:
		return fmt.Sprintf("failed with exit code %d", r.ExitCode)
	}
}

// CheckOutcome is how a check ended.
type CheckOutcome string

// The outcomes of a check.
const (
	CheckPassed      CheckOutcome = "passed"
	CheckFailed      CheckOutcome = "failed"
	CheckTimedOut    CheckOutcome = "timed_out"
	CheckCannotStart CheckOutcome = "cannot_start"
)

// CountPassed returns how many of the results passed.
func CountPassed(results []CheckResult) int {
	passed := 0
	for _, result := range results {
		if result.Outcome == CheckPassed {
			passed++
		}
	}
	return passed
}
