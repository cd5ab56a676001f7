package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/session"
)

const keptReceipts = 12

// Compactor works out how a history is made shorter. It is pure.
type Compactor struct {
	*History
	State    session.State
	Previous string        // the last compaction's summary
	Said     []event.Event // the user's messages that still stand
	Changed  []string      // the files that differ from the session's start

	dropsUnseen bool
}

// share is the bytes for a summary, and for the messages that are kept as they are.
func (c Compactor) share() int {
	share := min(c.State.Window().Slice()*llm.BytesPerToken, c.size/4)
	if c.State.ContextUsage.Overflows > 1 {
		return share / 4
	}
	return share
}

// cut returns the position up to which the conversation gives way: all but the
// last want bytes or, if the last step alone is more, all but that step, up to
// most. It never parts a call from its result, and leaves what is unseen.
func (c Compactor) cut(want, most int) int {
	upTo, size := c.State.Seq, 0
	for _, entry := range slices.Backward(c.Entries[min(1, len(c.Entries)):]) {
		size += entry.Size()
		if entry.Event.Seq == 0 || size > most || (size > want && upTo < c.State.Seq) {
			break
		}
		if entry.Role != llm.Tool {
			upTo = entry.Event.Seq - 1
		}
	}
	if c.dropsUnseen {
		return upTo
	}
	return min(upTo, c.seen())
}

// seen returns the position after which there are only messages and notices that
// the model has yet to be sent.
func (c Compactor) seen() int {
	upTo := c.State.Seq
	for _, entry := range slices.Backward(c.Entries) {
		if entry.Role != llm.User || entry.Event.Seq == 0 {
			break
		}
		upTo = entry.Event.Seq - 1
	}
	return upTo
}

// Oversized returns the tokens of unseen input, if that is what keeps the prompt
// from fitting after a compaction; else 0.
func (c Compactor) Oversized(made event.Compaction) int {
	w, unseen := c.State.Window(), llm.Tokens(c.sizeAfter(c.seen()))
	fits := made.After <= w.Capacity()
	if made.UpTo == 0 {
		fits = c.Tokens() <= w.Capacity() && made.Why != event.Overflowed
	}
	if fits || unseen <= w.Slice() {
		return 0
	}
	return unseen
}

// Discard is Compact without the unseen input, which would else fail every later
// request too.
func (c Compactor) Discard(summary event.Summary) event.Compaction {
	c.dropsUnseen = true
	return c.Compact(summary)
}

// spare returns the bytes that the kept messages may have beside a text.
func (c Compactor) spare(text int) int {
	if c.State.ContextUsage.Overflows > 1 || c.dropsUnseen {
		return 0
	}
	return min((c.State.Window().Limit()-c.Fixed)*llm.BytesPerToken, c.size*9/10) - text
}

// Plan returns the position up to which a summary made now should reach, and
// whether one could make the prompt any shorter.
func (c Compactor) Plan() (upTo int, worthwhile bool) {
	most := c.share()
	if c.State.ContextUsage.Due != "" { // no later step will come between
		most = max(most, c.spare(len(c.facts(c.State.Seq))+c.share()))
	}
	upTo = c.cut(c.share(), most)
	return upTo, c.sizeAfter(upTo)+len(c.facts(upTo))+c.share()/2 < c.size
}

// Compact returns the compaction that uses a summary, or one made without a model
// if that is empty. What has come since the summary and does not fit is added to
// it without one. The result always shrinks the prompt, or else changes nothing.
func (c Compactor) Compact(summary event.Summary) event.Compaction {
	before := c.State.ContextUsage.Used(c.Tokens())
	made := event.Compaction{
		Why: c.State.ContextUsage.Due, UpTo: summary.UpTo, Summary: summary.Text, Before: before,
		Fallback: summary.Text == "",
	}
	if made.Fallback {
		made.UpTo, _ = c.Plan()
		made.Summary = c.digest(c.Previous, 0, made.UpTo)
	}
	if spare := c.spare(len(c.facts(made.UpTo)) + len(made.Summary)); c.sizeAfter(made.UpTo) > spare {
		further := max(made.UpTo, c.cut(min(c.share(), spare), spare))
		made.UpTo, made.Summary = further, c.digest(made.Summary, made.UpTo+1, further)
	}
	made.Text = paragraphs(c.opening(), tagged("summary", made.Summary), c.facts(made.UpTo))
	size := fromBelay(made.Text).Size() + c.sizeAfter(made.UpTo)
	if size >= c.size {
		return event.Compaction{Why: made.Why, Before: before, After: before}
	}
	made.After = c.Fixed + llm.Tokens(size)
	return made
}

func (c Compactor) opening() string {
	const replaced = "The earlier conversation was too long, and has been replaced by this. "
	if s := c.State; s.Goal.Phase == goal.Active || s.Turn.Open && s.Turn.Steps > 0 {
		return replaced + "You are in the middle of the work: go on from where it stands, and redo nothing that is finished."
	}
	return replaced + "It is background: work on what the user asks next."
}

// changedFiles adds the latest edits, which a snapshot may not have yet, to Changed.
func (c Compactor) changedFiles(room int) []string {
	paths := slices.Clone(c.Changed)
	for _, entry := range c.Entries {
		if result, ok := entry.Event.Data.(event.ToolResult); ok && result.Change.Diff != "" && result.Path != "" {
			paths = append(paths, result.Path)
		}
	}
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	fitting := lastThatFit(paths, room)
	return named(fitting, len(fitting) < len(paths))
}

func (c Compactor) sizeAfter(upTo int) (size int) {
	for _, entry := range c.between(upTo+1, c.State.Seq) {
		size += entry.Size()
	}
	return size
}

func (c Compactor) between(from, upTo int) []Entry {
	return slices.DeleteFunc(slices.Clone(c.Entries), func(e Entry) bool {
		return e.Event.Seq < from || e.Event.Seq > upTo
	})
}

// facts says again, from the log, all that must not depend on a summary.
// Instructions and memory are in the system prompt.
func (c Compactor) facts(upTo int) string {
	s, room := c.State, c.State.Window().Slice()*llm.BytesPerToken
	var parts, said, plan, jobs, receipts []string
	s.Goal = s.SharedGoal()
	if s.Goal.Exists() {
		parts = append(parts, Goal(s.Goal))
	}
	if s.Goal.Exists() && s.Goal.Phase != goal.Complete && len(s.Progress.Latest) > 0 {
		heading := "When Belay last ran the checks:\n"
		if s.ChecksAreStale() {
			heading = "When Belay last ran the checks, before the latest changes:\n"
		}
		parts = append(parts, heading+Clip(results(s.Progress.Latest, room/4), room/4))
	}
	for _, e := range c.Said {
		if message, ok := e.Data.(event.UserMessage); ok && e.Seq <= upTo {
			said = append(said, tagged("message", Clip(message.Text, room/len(c.Said))))
		}
	}
	for _, job := range s.Jobs {
		jobs = append(jobs, "- "+job.ID+": "+job.Command)
	}
	for _, item := range s.Plan {
		plan = append(plan, fmt.Sprintf("- [%s] %s", item.Status, item.Text))
	}
	for _, entry := range c.between(0, upTo) {
		if result, ok := entry.Event.Data.(event.ToolResult); ok && result.Subject != "" {
			receipts = append(receipts, "- "+receipt(result))
		}
	}
	parts = append(parts, list("The user said this during the present work, and it still stands:", said),
		Clip(list("Your plan:", plan), room),
		list("Files changed during this session:", c.changedFiles(room/4)),
		list("Your background jobs, when last heard of:", jobs),
		list("Your last calls before what follows:",
			lastThatFit(receipts[max(0, len(receipts)-keptReceipts):], room/4)))
	if len(s.Hooks.Skills) > 0 {
		parts = append(parts,
			"Skills in use, to load again if you need their text: "+strings.Join(s.Hooks.Skills, ", "))
	}
	if s.Run.Mode == permission.ReadOnly || !s.Access.Latest.Equal(s.Access.First) {
		parts = append(parts, accessNow(s))
	}
	return paragraphs(parts...)
}

func receipt(r event.ToolResult) string {
	outcome := string(r.Outcome)
	if r.ExitCode != nil {
		outcome = fmt.Sprintf("exit code %d", *r.ExitCode)
	}
	return fmt.Sprintf("%s %s: %s", r.Tool, session.TitleOf(r.Subject), outcome)
}

func list(heading string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return heading + "\n" + strings.Join(lines, "\n")
}

func tagged(tag, text string) string {
	return fmt.Sprintf("<%s>\n%s\n</%[1]s>", tag, cmp.Or(text, "(nothing)"))
}

// lastThatFit returns as many of the last lines as fit in so many bytes.
func lastThatFit(lines []string, bytes int) []string {
	for i, line := range slices.Backward(lines) {
		bytes -= len(line) + 1
		if bytes < 0 {
			return lines[i+1:]
		}
	}
	return lines
}

// Clip leaves out the middle of a text that is longer than so many bytes.
func Clip(text string, bytes int) string {
	const note = "\n[%d bytes are left out here, to fit the context window.]\n"
	half := max(bytes-len(note), len(note)) / 2
	if len(text) <= max(bytes, 2*half+len(note)+8) {
		return text
	}
	return strings.ToValidUTF8(text[:half]+fmt.Sprintf(note, len(text)-2*half)+text[len(text)-half:], "")
}
