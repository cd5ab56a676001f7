package view

import (
	"fmt"
	"strings"
	"time"

	"belay/internal/base/diff"
	"belay/internal/base/markdown"
	"belay/internal/base/text"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/question"
	"belay/internal/core/session"
)

// Ledger is Belay's own record of a session's tool calls.
type Ledger struct {
	Receipts []Receipt `json:"receipts"`
	round    int
}

// Receipt is one tool call, without its output.
type Receipt struct {
	Seq      int           `json:"seq"`
	Time     time.Time     `json:"time"`
	Round    int           `json:"round,omitempty"`
	Tool     string        `json:"tool"`
	Subject  string        `json:"subject,omitempty" doc:"The command, path or pattern."`
	Outcome  event.Outcome `json:"outcome" enum:"ok,failed,refused,interrupted"`
	ExitCode *int          `json:"exit_code,omitempty"`
	Path     string        `json:"path,omitempty" doc:"The file that was read or written."`
	Hash     string        `json:"sha256,omitempty" doc:"Of that file afterwards."`

	Permission string `json:"permission,omitempty" doc:"Why it was allowed or refused."`
}

// Add takes in the next event of a log.
func (l *Ledger) Add(e event.Event) {
	switch data := e.Data.(type) {
	case event.TurnStart:
		l.round = data.Round
	case event.ToolResult:
		l.Receipts = append(l.Receipts, Receipt{
			e.Seq, e.Time, l.round, data.Tool, data.Subject, data.Outcome, data.ExitCode, data.Path, data.Hash,
			data.Permission,
		})
	}
}

// Report is a session with its goal's result written out.
type Report struct {
	Session
	Markdown string `json:"markdown"`
}

const (
	reportedFiles = 100
	reportedTests = 20 // of each kind
	reportedLines = 30 // of a failing check's output
)

// OfReport writes a goal's result for a pull request. changes is nil if the
// files are not on record.
func OfReport(v Session, changes *Changes, ledger Ledger) Report {
	var b strings.Builder
	fmt.Fprintf(&b, "## Objective\n\n%s\n\n## Result\n\n%s\n\n", fenced(v.Goal.Objective), verdictLine(v))
	if len(v.Files.Lost) > 0 {
		b.WriteString("**Deleted during the work, and too large for Belay to have kept:**\n\n")
		for _, path := range v.Files.Lost {
			fmt.Fprintf(&b, "- %s\n", markdown.Code(path))
		}
		b.WriteString("\n")
	}
	if v.Summary != "" {
		fmt.Fprintf(&b, "In the agent's words:\n\n%s\n\n", fenced(v.Summary))
	}
	if len(v.Checks) > 0 {
		b.WriteString(
			"| Check | At the start | Now | Now, with the original tests | Old code, with the new tests |\n" +
				"|---|---|---|---|---|\n")
		for _, row := range v.Checks {
			fmt.Fprintf(&b, "| %s | %s | %s | %s | %s |\n", codeCell(row.Command),
				cell(row.AtStart), cell(row.Latest), cell(row.OriginalTests), cell(row.OldCode))
		}
		b.WriteString("\n")
	}
	writeFailures(&b, v.Checks)
	writeTests(&b, v)
	for _, line := range v.Goal.Evidence.Suspect {
		fmt.Fprintf(&b, "Suspect: %s %s.\n\n", markdown.Code(line.Place()), line.Why)
		if line.Text != "" {
			fmt.Fprintf(&b, "%s\n\n", fenced(line.Text))
		}
	}
	writeExam(&b, v.Proof.Exam)
	writePutOff(&b, v.PutOff)
	fmt.Fprintf(&b, "## Changed files\n\n%s\n\n", fileList(changes, v.Proof))
	if v.Proof.Base == "" {
		fmt.Fprintf(&b, "## Cost\n\n%s\n\n", spending(v.Goal.Budget, ledger))
	}
	b.WriteString("## What is not proven\n\n")
	for _, doubt := range doubts(v) {
		fmt.Fprintf(&b, "- %s\n", doubt)
	}
	return Report{v, b.String()}
}

func verdictLine(v Session) string {
	switch g := v.Goal; {
	case g.Verdict == nil && (v.Proof.Base == "" || g.Reason == nil):
		return fmt.Sprintf("**Not complete**: the goal is %s.", strings.ReplaceAll(string(v.Status), "_", " "))
	case g.Reason != nil && v.Proof.Kept:
		return "**Verdict: unproven** (`passed_before`). " + g.Reason.Message
	case g.Reason != nil:
		return "**Verdict: unproven** (" + markdown.Code(string(g.Reason.Code)) + ")."
	case v.Proof.Exam != nil && v.Proof.Exam.Dismissed:
		return "**Verdict: proven**, with the examiner's findings dismissed. Belay ran every check itself. " +
			"They pass, and the old code fails at least one."
	case g.Evidence.Rewritten():
		return "**Verdict: proven**, with changed tests that were allowed. Belay ran every check itself. " +
			"They pass, and the old code fails at least one."
	default:
		return "**Verdict: proven.** Belay ran every check itself. " +
			"They pass, they pass with the original tests, and the old code fails at least one."
	}
}

// writeFailures says why the checks that fail now do so.
func writeFailures(b *strings.Builder, rows []CheckRow) {
	for _, row := range rows {
		result := row.Latest
		if result == nil || result.Outcome == event.CheckPassed {
			continue
		}
		fmt.Fprintf(b, "%s %s.\n\n", markdown.Code(row.Command), result.Describe())
		if result.Tests == nil || len(result.Tests.Failures) == 0 {
			lines := strings.Split(strings.TrimSpace(result.Output), "\n")
			fmt.Fprintf(b, "%s\n\n", fenced(strings.Join(lines[max(0, len(lines)-reportedLines):], "\n")))
			continue
		}
		for _, failure := range result.Tests.Failures[:min(len(result.Tests.Failures), reportedTests)] {
			fmt.Fprintf(b, "- %s\n", markdown.Code(failure.Name))
			if failure.Message != "" {
				fmt.Fprintf(b, "\n%s\n\n", indented(fenced(failure.Message)))
			}
		}
		b.WriteString("\n")
	}
}

func writeTests(b *strings.Builder, v Session) {
	if len(v.Proof.Tests) == 0 {
		return
	}
	b.WriteString("## Tests\n\n")
	for _, row := range v.Proof.Tests {
		fmt.Fprintf(b, "- **%s %d**: %s.\n", row.Label, row.Count, row.Note)
		shown := row.Tests[:min(len(row.Tests), reportedTests)]
		for _, t := range shown {
			fmt.Fprintf(b, "  - %s\n", strings.TrimSuffix(markdown.Code(t.Name)+": "+t.Note, ": "))
		}
		if more := row.Count - len(shown); more > 0 && len(shown) > 0 {
			fmt.Fprintf(b, "  - and %d more\n", more)
		}
	}
	b.WriteString("\n")
	for _, edit := range v.Goal.Evidence.Edits {
		fmt.Fprintf(b, "%s, at line %d:\n\n%s\n\n", markdown.Code(edit.Path), edit.Line,
			markdown.Block("diff", strings.TrimSuffix(EditDiff(edit), "\n")))
	}
}

func writePutOff(b *strings.Builder, calls []session.PutOff) {
	if len(calls) == 0 {
		return
	}
	b.WriteString("## Put off\n\nThese needed approval, and the work went on without them.\n\n")
	for _, call := range calls {
		fmt.Fprintf(b, "- %s: %s. %s\n", markdown.Code(call.Subject), PutOffOutcome(call), inline(call.Reason))
	}
	b.WriteString("\n")
}

// PutOffOutcome says in a few words what came of a call that was put off.
func PutOffOutcome(call session.PutOff) string {
	switch call.Decision {
	case "":
		return "not answered, so not run"
	case question.Deny:
		return "denied"
	default:
		return "allowed later"
	}
}

// EditDiff gives an edit's old and new lines in the form of a diff.
func EditDiff(edit event.TestEdit) string {
	withEnd := func(text string) string {
		if text == "" {
			return ""
		}
		return text + "\n"
	}
	// After the hunk's header.
	_, lines, _ := strings.Cut(diff.Unified(withEnd(edit.Before), withEnd(edit.After)).Diff, "\n")
	return lines
}

func doubts(v Session) []string {
	var list []string
	if reason := v.Goal.Reason; reason != nil && !v.Proof.Kept {
		list = append(list, "The reason given:\n\n"+indented(fenced(reason.Message)))
	}
	if v.Proof.Stale {
		list = append(list, "The files have changed since these checks ran.")
	}
	if v.Proof.Others != "" && v.Goal.Reason == nil {
		list = append(list, inline(v.Proof.Others))
	}
	if exam := v.Proof.Exam; exam == nil || exam.Problem != "" {
		return append(list, "Anything in the objective that no check covers.",
			"That the tests test what was asked: the work was not examined.")
	}
	if v.Proof.Exam.Dismissed {
		list = append(list, "What the examiner found, which was dismissed.")
	}
	if v.Proof.Exam.Outdated {
		list = append(list, "What has changed since the examiner saw the work.")
	}
	return append(list, "Behaviour on inputs that neither the tests nor the examiner tried.")
}

func cell(result *event.CheckResult) string {
	if result == nil {
		return "–"
	}
	text := strings.ReplaceAll(string(result.Outcome), "_", " ")
	if tests := result.Tests; tests != nil && tests.Failed > 0 {
		text += fmt.Sprintf(" (%d of %d tests)", tests.Failed, tests.Failed+tests.Passed)
	} else if tests != nil {
		text += fmt.Sprintf(" (%d tests)", tests.Passed)
	}
	return text
}

func fileList(changes *Changes, proof Proof) string {
	if changes == nil {
		return "The files were not recorded."
	}
	lines := []string{fmt.Sprintf("%d changed, +%d −%d.\n", len(changes.Files), changes.Added, changes.Removed)}
	tests := map[string]string{}
	for _, path := range proof.ChangedTests {
		tests[path] = ", a test file"
	}
	for _, file := range changes.Files[:min(len(changes.Files), reportedFiles)] {
		lines = append(lines,
			fmt.Sprintf("- %s (%s, +%d −%d%s)", markdown.Code(file.Path), file.Kind, file.Added, file.Removed,
				tests[file.Path]))
	}
	if more := len(changes.Files) - reportedFiles; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func spending(b goal.Budget, ledger Ledger) string {
	commands := 0
	for _, receipt := range ledger.Receipts {
		if receipt.ExitCode != nil {
			commands++
		}
	}
	return fmt.Sprintf(
		"%s; %s; %s of work; %d tokens, and %d from the cache; %s, with %s.",
		Cost(b), text.Count(b.RoundsUsed, "round"), goal.Duration(b.SecondsUsed), b.TokensUsed, b.TokensCached,
		text.Count(len(ledger.Receipts), "tool call"), text.Count(commands, "command"))
}

// Cost words what a goal has spent. An unknown price is never shown as zero.
func Cost(b goal.Budget) string {
	switch {
	case !b.CostUnknown:
		return fmt.Sprintf("$%.2f", b.CostUsed)
	case b.CostUsed > 0:
		return fmt.Sprintf("At least $%.2f", b.CostUsed)
	default:
		return "Cost unknown"
	}
}

func fenced(text string) string { return markdown.Block("text", strings.TrimSpace(text)) }

func indented(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }
