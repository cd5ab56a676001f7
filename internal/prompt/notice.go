package prompt

import (
	"fmt"
	"strings"

	"belay/internal/event"
	"belay/internal/goal"
	"belay/internal/permission"
	"belay/internal/session"
)

// Round returns the notice that opens the next round. It repeats the objective
// every time, so that it is never far back in the conversation.
func Round(s session.State) event.Notice {
	budget, progress := s.Goal.Budget, s.Progress
	parts := []string{fmt.Sprintf("Round %d of %d.", budget.RoundsUsed+1, budget.RoundsLimit), terms(s.Goal)}
	switch s.Untold.Checks {
	case event.AtStart:
		parts = append(parts, "Belay ran the checks before any work.\n"+results(progress.Latest))
	case event.OnClaim:
		parts = append(parts, "You reported the goal complete, but it is not. Belay ran the checks.\n"+results(progress.Latest))
	}
	if progress.Report.NextAction != "" {
		parts = append(parts, "You planned to do this next: "+progress.Report.NextAction)
	}
	if progress.EmptyRounds > 0 {
		parts = append(parts, "Your last round used no tool. Nobody may be reading: act, or report through update_goal.")
	}
	parts = append(parts, `Work on it now. Call update_goal with "complete" once all of it is done and verified.`)
	return event.Notice{Topic: event.AboutRound, Text: strings.Join(parts, "\n\n")}
}

// Updates returns notices of what has changed since the model was last told.
func Updates(s session.State) []event.Payload {
	var notices []event.Payload
	if s.Untold.Mode {
		text := "You may change files and run commands again."
		if s.Run.Mode == permission.ReadOnly {
			text = "The session is read-only. You can read and search; changes and commands will be refused."
		}
		notices = append(notices, event.Notice{Topic: event.AboutMode, Text: text})
	}
	if s.Untold.Files {
		notices = append(notices, event.Notice{Topic: event.AboutFiles, Text: "The user put files back to an earlier state, on purpose. Read them again before you rely on them."})
	}
	if s.Untold.Goal {
		text := "The user cleared the goal. Stop working on it."
		if s.Goal.Exists() {
			text = "The goal is now as follows. It replaces any earlier one.\n\n" + terms(s.Goal)
		}
		notices = append(notices, event.Notice{Topic: event.AboutGoal, Text: text})
	}
	return notices
}

// Setup returns the notice of how a worktree was set up.
func Setup(ended event.SetupEnd) event.Notice {
	text := "This folder is a fresh copy, without the files that Git ignores. "
	if ended.Result == nil {
		text += fmt.Sprintf("The project's setup command, `%s`, has not been run.", ended.Command)
	} else {
		text += "The project's setup command " + results([]event.CheckResult{*ended.Result})
	}
	return event.Notice{Topic: event.AboutSetup, Text: text}
}

// Goal describes the goal and where it stands.
func Goal(g goal.Goal) string {
	if !g.Exists() {
		return "There is no goal."
	}
	standing := fmt.Sprintf("The goal is %s. %d of %d rounds used.", g.Phase, g.Budget.RoundsUsed, g.Budget.RoundsLimit)
	if g.Reason != nil {
		standing += " " + g.Reason.Message
	}
	return standing + "\n\n" + terms(g)
}

func terms(g goal.Goal) string {
	text := "<objective>\n" + g.Objective + "\n</objective>"
	if len(g.Checks) > 0 {
		text += "\n\nChecks, each of which must exit 0:\n- " + strings.Join(goal.Commands(g.Checks), "\n- ")
	}
	if len(g.Proposed) > 0 {
		text += "\n\nProposed checks, which do not count until the user confirms them:\n- " + strings.Join(goal.Commands(g.Proposed), "\n- ")
	}
	return text
}

func results(all []event.CheckResult) string {
	lines := make([]string, len(all))
	for i, r := range all {
		lines[i] = fmt.Sprintf("`%s` %s", r.Command, r.Describe())
		if r.Outcome != event.CheckPassed && r.Output != "" {
			lines[i] += "\n<output>\n" + strings.TrimRight(r.Output, "\n") + "\n</output>"
		}
	}
	return strings.Join(lines, "\n")
}
