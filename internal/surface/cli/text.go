package cli

import (
	"slices"
	"strings"
	"time"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
)

const outputLines = 12

func mark(ok bool) string {
	if ok {
		return "✓"
	}
	return "✗"
}

// outcome prints a line that begins with lead and a mark.
func (t terminal) outcome(lead string, ok bool, text string) {
	t.printf("%s", lead)
	t.in(map[bool]style{true: green, false: red}[ok]).printf("%s", mark(ok))
	t.printf(" %s\n", text)
}

var statusStyles = map[listing.Status]style{
	listing.Complete: green, listing.Running: cyan, listing.Waiting: cyan,
	listing.NeedsYou: yellow, listing.Paused: yellow, listing.Interrupted: yellow, listing.Blocked: red,
}

// spaced turns a code into words.
func spaced[T ~string](code T) string { return strings.ReplaceAll(string(code), "_", " ") }

// item prints one line of activity.
func (t terminal) item(item view.Item) {
	switch item.Kind {
	case view.UserItem:
		t.in(bold).block(inputMark, sessions.WithoutAttachments(item.Text))
	case view.AssistantItem:
		t.block("", item.Text)
	case view.RoundItem:
		t.in(bold).printf("\n── %s\n", item.Text)
	case view.ToolItem:
		t.outcome("  ", item.Tool.Outcome == event.OK,
			strings.TrimSpace(item.Tool.Tool+" "+firstLine(item.Tool.Subject)))
		if item.Tool.Outcome != event.OK && item.Tool.ExitCode == nil {
			t.in(faint).printf("    %s\n", firstLine(item.Tool.Output))
		}
	case view.ChecksItem:
		t.printf("%s\n", item.Text)
		for _, result := range item.Checks {
			t.check(result)
		}
	case view.GoalItem, view.DecisionItem, view.ProblemItem, view.ContextItem, view.FilesItem, view.RuntimeItem,
		view.HookItem, view.ResultItem, view.ReportItem:
		t.printf("%s\n", item.Text)
	case view.SubagentItem:
		t.printf("%s (belay session show %s)\n", item.Text, item.Child)
	case view.NoticeItem:
	}
}

func (t terminal) check(result event.CheckResult) {
	t.outcome("  ", result.Outcome == event.CheckPassed, result.Command+" "+result.Describe())
	if result.Outcome == event.CheckPassed {
		return
	}
	if result.Tests == nil || len(result.Tests.Failures) == 0 {
		t.in(faint).block("      ", lastLines(result.Output, outputLines))
		return
	}
	shown := result.Tests.Failures[:min(len(result.Tests.Failures), shownTests)]
	for _, failure := range shown {
		t.in(faint).printf("      %s\n", oneLine(failure.Name))
	}
	t.andMore("      ", result.Tests.Failed-len(shown))
}

// session prints where a session stands and how to go on.
func (t terminal) session(v view.Session) {
	t.printf("Session %s in %s: ", v.SessionID, v.Workspace.Path)
	t.in(statusStyles[v.Status]).printf("%s\n", spaced(v.Status))
	if v.Goal != nil {
		t.goal(v)
	} else if v.Failure != nil {
		t.block("", v.Failure.Message)
	}
	for _, warning := range v.Warnings {
		t.in(yellow).block("Warning: ", warning)
	}
	if v.Worktree != nil && !v.Worktree.Removed {
		t.printf("This is a private copy. To bring its work into %s: belay worktree apply %s\n", v.Project, v.SessionID)
	}
	for _, q := range v.Questions {
		t.question(q)
		t.printf("Answer:  belay question answer %s --content %s   (or --decline)\n", q.ID, sampleAnswer(q))
	}
	for _, call := range v.PutOff {
		if !slices.ContainsFunc(v.Questions, func(q view.Question) bool { return q.ID == call.Question }) {
			t.printf("Put off: %s (%s)\n", call.Subject, view.PutOffOutcome(call))
		}
	}
	for _, control := range v.Controls {
		switch control {
		case view.Resume:
			t.printf("Go on:   belay goal resume %s%s\n", v.SessionID, modeFlag(v.LastMode))
			if v.ResumeAdds != "" {
				t.printf("         which adds %s; for another amount, use goal edit first\n", v.ResumeAdds)
			}
			t.oldFailures(v)
		case view.Continue:
			t.printf("Go on:   belay run --session %s%s\n", v.SessionID, modeFlag(v.LastMode))
		case view.Accept:
			t.dispute(v)
		case view.Ship:
			if v.Shipment != nil && !v.Shipment.Outdated {
				t.printf("Branch:  %s\n", v.Shipment.Branch)
			} else if v.Status == listing.Complete {
				t.printf("Ship:    belay ship %s\n", v.SessionID)
			}
		case view.Pause, view.Stop, view.Verify:
		}
	}
}

// modeFlag repeats a mode that a later command would not get by itself.
func modeFlag(mode permission.Mode) string {
	if mode == permission.Auto || mode == permission.Full {
		return " --permissions " + string(mode)
	}
	return ""
}

func (t terminal) goal(v view.Session) {
	g := v.Goal
	t.in(bold).block("  ", g.Objective)
	b := g.Budget
	t.printf("Budget:  %s, %d of %d rounds; %d tokens; %s of work; %s\n", b.Class, b.RoundsUsed, b.RoundsLimit,
		b.TokensUsed, goal.Duration(b.SecondsUsed), strings.ToLower(view.Cost(b)))
	if v.Wait != nil {
		t.printf("Waiting: until %s\n", v.Wait.Until.Local().Format(time.DateTime))
	}
	for _, row := range v.Checks {
		if row.Latest == nil {
			t.printf("Check:   %s (not run yet)\n", row.Command)
		} else {
			t.outcome("Check:   ", row.Latest.Outcome == event.CheckPassed, row.Command+" "+row.Latest.Describe())
		}
		if row.OriginalTests != nil {
			t.printf("           with the original tests it %s\n", row.OriginalTests.Describe())
		}
		if row.OldCode != nil {
			t.printf("           on the old code it %s\n", row.OldCode.Describe())
		}
	}
	t.evidence(v)
	if v.Files.Changed > 0 {
		t.printf("Files:   %d changed. To see how: belay session diff %s\n", v.Files.Changed, v.SessionID)
	}
	if v.Proof.Stale {
		t.printf("Stale:   the files have changed since. To check again: belay goal verify %s\n", v.SessionID)
	}
	if len(g.Proposed) > 0 {
		t.printf("The agent proposes these checks. To confirm them: belay goal edit %s --confirm-checks\n", v.SessionID)
		t.block("  ", strings.Join(goal.Commands(g.Proposed), "\n"))
	}
	if g.Verdict != nil {
		t.printf("Verdict: ")
		t.in(map[bool]style{true: green, false: yellow}[*g.Verdict == goal.Proven]).printf("%s\n", *g.Verdict)
	}
	if g.Reason != nil {
		t.printf("Reason:  %s\n", strings.ReplaceAll(g.Reason.Message, "\n", "\n         "))
	}
	if v.Summary != "" {
		t.printf("The agent's account:\n")
		t.block("  ", v.Summary)
	}
}
