package prompt

import (
	"slices"
	"strings"

	"belay/internal/base/llm"
	"belay/internal/core/goal"
	"belay/internal/core/session"
)

const (
	outsideRules = `You are being run by Belay for a user who may be away for hours. Messages in <belay> tags come from it.
Under a goal you work in rounds until the whole objective is met, as written. Then call the tool update_goal, of the MCP server "belay", with "complete": Belay runs the goal's checks itself, with the original tests too, and sends back any failure. If only the user can unblock you, use "blocked" and say what you need. Never weaken a test, or swap the objective for an easier one.
Belay answers your requests for permission. One that is refused is against the user's rules, or has been put off until they answer, which may take hours. Either way, do not stop, and do not get the same thing done by other means: go on with all that does not need it. You will be told of an answer, and can then repeat the call. Report that you are blocked only if you cannot finish without it.`
	maxRecap = 32 << 10
)

// ForOutside returns an outside agent's next prompt: all that it has yet to be
// told. It keeps its own conversation, so a new prefix can only add to that.
func (h *History) ForOutside(s session.State) string {
	heard := s.Outside.Heard
	// What follows the last reply is new to any agent.
	start := len(h.Entries)
	for start > 0 && h.Entries[start-1].Role == llm.User {
		start--
	}
	if i := slices.IndexFunc(h.Entries, func(e Entry) bool {
		return e.Event.Seq > heard && e.Role == llm.User
	}); i >= 0 && heard+s.Outside.Sending > 0 {
		start = min(start, i)
	}
	var parts []string
	if heard < s.Context.Prefix.Seq {
		var scopes []string
		for _, source := range h.Pinned.Sources {
			if !slices.Contains(scopes, source.Scope) {
				scopes = append(scopes, source.Scope)
			}
		}
		briefing := paragraphs(outsideRules, Instructions(h.Pinned, scopes),
			Memory(h.Memories, s.Context.Prefix.Memory))
		if heard > 0 {
			briefing += "\n\nThese instructions and notes replace all that Belay gave you before."
		} else {
			briefing += recap(h.Entries[:start], s)
		}
		parts = append(parts, fromBelay(briefing).Text)
	}
	if s.Outside.Sending > 0 {
		parts = append(parts,
			fromBelay("The work was cut off. You may have had some of this already: "+
				"look at the present state before you repeat anything.").Text)
	}
	told := len(parts)
	for _, entry := range h.Entries[start:] {
		if entry.Role == llm.User && (entry.Event.Seq > heard || heard == 0) {
			parts = append(parts, entry.Text)
		}
	}
	if len(parts) == told {
		parts = append(parts, fromBelay("Go on where you were stopped.").Text)
	}
	return paragraphs(parts...)
}

// recap tells an agent that joins a session what was done before it, if anything was.
func recap(entries []Entry, s session.State) string {
	lines := lastThatFit(transcript(entries, maxQuoted/4), maxRecap)
	if len(lines) == 0 {
		return ""
	}
	parts := []string{"Another agent has worked here so far, and its changes are in the files:\n" +
		tagged("transcript", strings.Join(lines, "\n"))}
	if s.Goal.Phase == goal.Active { // the transcript may not reach back to the start of the round
		parts = append(parts, terms(s.Goal), howToProve)
	}
	if open := s.OpenTodos(); len(open) > 0 {
		parts = append(parts, "Still open in its plan: "+strings.Join(open, "; "))
	}
	return "\n\n" + paragraphs(parts...)
}
