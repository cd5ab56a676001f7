package event

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"belay/internal/core/goal"
)

// GoalChange carries the whole goal as it is after one change.
type GoalChange struct {
	payload
	Action goal.Action `json:"action"`
	By     goal.Actor  `json:"by"`
	Goal   goal.Goal   `json:"goal"`
}

// Report is the model's own account of the goal, from update_goal.
type Report struct {
	payload
	Status     ReportStatus `json:"status"`
	Reason     string       `json:"reason,omitempty"`
	NextAction string       `json:"next_action,omitempty"`
	Final      bool         `json:"final,omitempty"` // Reason was given as the summary: the model's last words
}

// ReportStatus is what the model says of the goal.
type ReportStatus string

// The statuses of a report. Complete is only a claim.
const (
	Continue ReportStatus = "continue"
	Complete ReportStatus = "complete"
	Blocked  ReportStatus = "blocked"
)

// Evaluation is a second opinion on a round that made no report.
type Evaluation struct {
	payload
	Status ReportStatus `json:"status"`
	Reason string       `json:"reason,omitempty"`
}

// Unready says that a claim was put off, and for what.
type Unready struct {
	payload
	Missing string `json:"missing"`
	Waits   bool   `json:"waits,omitempty"` // for an answer or a subagent, and not for the model
}

// Legacy is what a goal has from Reasonix besides its terms.
type Legacy struct {
	payload
	Unarchived bool            `json:"unarchived,omitempty"`
	Findings   string          `json:"findings,omitempty"`
	Delivery   json.RawMessage `json:"delivery_checkpoint,omitempty"` // kept as it was; it proves nothing here
}

// Wait holds the work until a time or, if sooner, the end of a job.
type Wait struct {
	payload
	Until time.Time `json:"until"`
	Job   string    `json:"job,omitempty"`
	Cause string    `json:"cause,omitempty" doc:"The provider's refusal, if it was not the agent that chose to wait."`
}

// WaitEnd ends the wait, with anything that the model is to be told of it.
type WaitEnd struct {
	payload
	News     string `json:"news,omitempty"`
	EndedJob string `json:"ended_job,omitempty"` // that the news is of
}

// Stage is why Belay runs the checks.
type Stage string

// The stages.
const (
	AtStart  Stage = "start"
	OnClaim  Stage = "claim"
	OnDemand Stage = "demand"
)

// ChecksAsked says that the user wants the checks run.
type ChecksAsked struct{ payload }

// ChecksStart says that Belay began to run the checks.
type ChecksStart struct {
	payload
	Stage Stage `json:"stage"`
	Trial Trial `json:"trial,omitempty"` // set for each further run, in a scratch copy
	Again bool  `json:"again,omitempty"` // it is only for the deciding tests, or a repeat
}

// ChecksEnd holds the result of every check of one run.
type ChecksEnd struct {
	payload
	Stage    Stage         `json:"stage"`
	Results  []CheckResult `json:"results"`
	Snapshot string        `json:"snapshot,omitempty"`    // the files that the results belong to
	Cross    *CrossCheck   `json:"cross_check,omitempty"` // if all passed, and a verdict was at stake
	// SentBack is why a claim went back to the model although every check passed.
	SentBack goal.Code `json:"sent_back,omitempty"`
}

// CheckResult is what happened when Belay ran one check.
type CheckResult struct {
	Command  string       `json:"command"`
	Outcome  CheckOutcome `json:"outcome" enum:"passed,failed,timed_out,cannot_start"`
	ExitCode int          `json:"exit_code"`
	Output   string       `json:"output"`
	Millis   int64        `json:"millis"`
	Tests    *Tests       `json:"tests,omitempty" doc:"Absent if Belay could read no test's name, and goes by the exit code."`
}

// Describe says how the check ended, in words that follow its command.
func (r CheckResult) Describe() string {
	switch r.Outcome {
	case CheckPassed:
		return "passed" + r.Tests.describe()
	case CheckTimedOut:
		return fmt.Sprintf("was stopped at its time limit, after %s",
			(time.Duration(r.Millis) * time.Millisecond).Round(time.Second))
	case CheckCannotStart:
		return "could not start"
	default:
		return fmt.Sprintf("failed with exit code %d", r.ExitCode) + r.Tests.describe()
	}
}

func (t *Tests) describe() string {
	if t == nil {
		return ""
	}
	var counts []string
	add := func(count int, what string) {
		if count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, what))
		}
	}
	add(t.Failed, "failed")
	add(t.Passed, "passed")
	add(t.Skipped, "skipped")
	add(len(t.LeftOut), "left out")
	if len(counts) == 0 {
		return " (no test ran)"
	}
	return " (tests: " + strings.Join(counts, ", ") + ")"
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
