// Package proof owns the running of a goal's checks and what their results
// mean. The model has no part in either.
package proof

import (
	"context"
	"fmt"
	"strings"
	"time"

	"belay/internal/event"
	"belay/internal/goal"
	"belay/internal/process"
)

// Runner runs checks in one workspace.
type Runner struct {
	Shell   process.Options
	Timeout time.Duration // for each check
}

// Run runs every check in order, also after a failure. Its only error is ctx's.
func (r Runner) Run(ctx context.Context, checks []goal.Check) ([]event.CheckResult, error) {
	shell := process.NewLauncher(r.Shell)
	defer shell.Close()
	results := make([]event.CheckResult, len(checks))
	for i, check := range checks {
		ran, err := shell.Run(ctx, check.Command, r.Timeout)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		result := event.CheckResult{Command: check.Command, ExitCode: ran.ExitCode, Output: ran.Output, Millis: ran.Duration.Milliseconds()}
		switch {
		case err != nil:
			result.Outcome, result.ExitCode, result.Output = event.CheckCannotStart, -1, err.Error()
		case ran.TimedOut:
			result.Outcome = event.CheckTimedOut
		case ran.ExitCode == 0:
			result.Outcome = event.CheckPassed
		case programMissing(check.Command, ran):
			result.Outcome = event.CheckCannotStart
		default:
			result.Outcome = event.CheckFailed
		}
		results[i] = result
	}
	return results, nil
}

// programMissing reports whether the shell could not run the program that the
// command begins with. One that is missing further in, such as a test runner
// that npm has yet to install, is an ordinary failure.
func programMissing(command string, ran process.Result) bool {
	name := program(command)
	if ran.ExitCode == 126 || ran.ExitCode == 127 {
		return strings.Contains(ran.Output, name+": ")
	}
	return strings.Contains(ran.Output, "'"+name+"' is not recognized as") // cmd and PowerShell
}

func program(command string) string { return strings.Fields(command)[0] }

// Obstacle returns why work should not begin, given the first results: a
// check's program is not installed, or its name is mistyped. A program given by
// its path is no obstacle, since making it may be the goal.
func Obstacle(results []event.CheckResult) (goal.Reason, bool) {
	for _, r := range results {
		if r.Outcome == event.CheckCannotStart && !strings.ContainsAny(program(r.Command), `/\`) {
			cause, _, _ := strings.Cut(strings.TrimSpace(r.Output), "\n")
			return goal.Reason{Code: goal.CheckCannotStart, Message: fmt.Sprintf(
				"The check `%s` cannot start (%s). Edit the check, or resume to let the agent try.", r.Command, cause)}, true
		}
	}
	return goal.Reason{}, false
}
