package prompt

import (
	"cmp"
	"fmt"
	"strings"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/question"
	"belay/internal/core/session"
)

// Round returns the notice that opens the next round. It repeats the objective
// every time, so that it is never far back in the conversation.
func Round(s session.State) event.Notice {
	budget, progress := s.Goal.Budget, s.Progress
	parts := []string{fmt.Sprintf("Round %d of %d.", budget.RoundsUsed+1, budget.RoundsLimit), terms(s.Goal)}
	if s.PendingNotices.ImportedNotes {
		parts = append(parts,
			"An earlier agent worked on this. Its notes are claims, not proof:\n<findings>\n"+progress.ImportedNotes+
				"\n</findings>")
	}
	if len(progress.Rounds) == 0 && len(s.Plan) > 0 {
		parts = append(parts, "Still open in the plan so far: "+cmp.Or(strings.Join(s.OpenTodos(), "; "), "nothing"))
	}
	if len(progress.Rounds) == 0 && len(s.Goal.Checks) > 0 {
		parts = append(parts, howToProve)
	}
	parts = append(parts, checkNews(s), s.PendingNotices.Unready, stall(s.Stall))
	if progress.Report.NextAction != "" {
		parts = append(parts, "You planned to do this next: "+progress.Report.NextAction)
	}
	parts = append(parts, `Work on it now. Call update_goal with "complete" once all of it is done and verified.`)
	return event.Notice{Topic: event.AboutRound, Text: paragraphs(parts...)}
}

// stall returns what to say of work that is going in circles, if that has not
// been said.
func stall(st session.Stall) string {
	switch level := st.Level(); {
	case level <= st.Told:
		return ""
	case level == session.Nudge:
		return st.Evidence() +
			" That is no progress, and nobody may be reading. " +
			"Try something else, use wait if you are waiting, or report through update_goal."
	default:
		return st.Evidence() +
			" Those are dead ends: do not try them again. Write a new plan with todo that takes another approach, or " +
			"report that you are blocked. Otherwise the work will be stopped."
	}
}

// Updates returns notices of what has changed since the model was last told.
func Updates(s session.State) []event.Payload {
	var notices []event.Payload
	if s.PendingNotices.Mode {
		notices = append(notices, event.Notice{Topic: event.AboutMode, Text: accessNow(s)})
	}
	if s.Turn.CutDue {
		notices = append(notices, event.Notice{Topic: event.AboutCut, Text: "Your reply was cut off at the output " +
			"limit. Go on from exactly where it stopped. Think less, and split long output into several steps."})
	}
	if s.PendingNotices.Wake != "" {
		notices = append(notices, event.Notice{Topic: event.AboutWait, Text: s.PendingNotices.Wake})
	}
	if text := stall(s.Stall); text != "" && !s.HasSteeringMessage() {
		notices = append(notices, event.Notice{Topic: event.AboutStall, Text: text})
	}
	for _, text := range s.PendingNotices.Hooks {
		notices = append(notices, event.Notice{Topic: event.AboutHooks, Text: text})
	}
	for _, result := range s.Results {
		notices = append(notices, event.Notice{
			Topic: event.AboutResult, Text: Clip(result.Text, s.Window().ResultBytes()),
		})
	}
	for _, q := range s.Undelivered() {
		notices = append(notices, event.Notice{
			Topic: event.AboutAnswer, Text: lateAnswer(q),
		}, event.QuestionChange{Question: q.Carry(s.Turn.Began)})
	}
	if p := s.PendingNotices; len(p.Restored) > 0 || p.RestoredMore {
		text := "The user put files back to an earlier state, on purpose. Read them again before you rely on them.\n" +
			strings.Join(named(p.Restored, p.RestoredMore), "\n")
		notices = append(notices, event.Notice{Topic: event.AboutFiles, Text: text})
	}
	if others := s.PendingNotices.Others; len(others) > 0 {
		notices = append(notices, event.Notice{Topic: event.AboutFiles, Text: "Someone else has changed these files. " +
			"Keep their changes, and read the files again before you rely on them.\n" + bullets(others)})
	}
	if s.PendingNotices.Verdict && s.Goal.Verdict != nil {
		notices = append(notices, event.Notice{Topic: event.AboutVerdict, Text: verdict(s)})
	}
	if s.PendingNotices.Goal && !s.GoalAwaitsHooks() {
		text := "The user cleared the goal. Stop working on it."
		if s.Goal.Exists() {
			text = "The goal is now as follows. It replaces any earlier one.\n\n" + terms(s.Goal)
		}
		notices = append(notices, event.Notice{Topic: event.AboutGoal, Text: text})
	}
	return notices
}

// named returns a line for each path, and one to say so if there are more.
func named(paths []string, more bool) (lines []string) {
	for _, path := range paths {
		lines = append(lines, "- "+path)
	}
	if more {
		lines = append(lines, "- and more")
	}
	return lines
}

// lateAnswer words an answer that comes after its question's call has ended.
func lateAnswer(q question.Question) string {
	var text string
	switch asker := cmp.Or(q.Origin.Name, "you"); {
	case q.Form != nil:
		text = fmt.Sprintf("Earlier, %s asked the user: %s\n%s", asker, q.Form.Message, q.Form.Tell(*q.Answer))
	case q.Answer.Decision == question.Deny:
		return strings.TrimSpace(fmt.Sprintf("The user has denied this, which you asked about earlier: %s\n%s",
			q.Approval.Subject, q.Answer.Reason))
	default:
		text = "The user has allowed this, which you asked about earlier: " + q.Approval.Subject
	}
	switch {
	case q.PutOff():
		return text + "\nIt has not run. If you still need it, make the same call again now."
	case q.PossiblySeen:
		return text +
			"\nThe work was cut off after that answer was sent, so it may have been acted on. " +
			"Look before you repeat anything."
	case q.State == question.Stranded:
		return text +
			"\nThe work was cut off before that answer arrived. Go on from there; " +
			"the same request will now get this answer."
	default:
		return text
	}
}

// Setup returns the notice of how a worktree was set up.
func Setup(ended event.SetupEnd) event.Notice {
	text := "This folder is a fresh copy, with the installed dependencies but not all that Git ignores. "
	if ended.Result == nil {
		text += fmt.Sprintf("The project's setup command, `%s`, has not been run.", ended.Command)
	} else {
		text += "The project's setup command " + results([]event.CheckResult{*ended.Result}, len(ended.Result.Output))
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
	if len(g.Protect) > 0 {
		text += "\n\nProtected files, which count as tests: " + strings.Join(g.Protect, ", ")
	}
	if len(g.KnownFailures) > 0 {
		text += "\n\nTests that the user has left out, which may go on failing:\n" + bullets(g.KnownFailures)
	}
	if g.TestsMayChange {
		text += "\n\nThe user allows you to change or remove tests where the objective needs it."
	}
	if len(g.Proposed) > 0 {
		text += "\n\nProposed checks, which do not count until the user confirms them:\n- " +
			strings.Join(goal.Commands(g.Proposed), "\n- ")
	}
	return text
}
