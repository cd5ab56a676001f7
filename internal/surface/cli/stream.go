package cli

import (
	"strings"

	"belay/internal/service/view"
)

// A stream is how much of the reply that is being written has been printed.
type stream struct {
	number  int64  // of the draft
	printed string // its whole lines so far
}

// streamDraft prints a draft's finished lines, and keeps the last in sight until it is finished too.
func (f *follower) streamDraft() {
	draft := f.engine.Sessions.Draft(f.id)
	if draft.Text == "" || draft.After < f.lastReply { // it is in the log by now
		f.err.screen.partial = ""
		return
	}
	if draft.Number != f.stream.number {
		f.stream = stream{number: draft.Number}
	}
	whole := strings.LastIndexByte(draft.Text, '\n') + 1
	f.err.printf("%s", draft.Text[len(f.stream.printed):whole])
	f.stream.printed, f.err.screen.partial = draft.Text[:whole], draft.Text[whole:]
}

// unstreamed returns what of a reply has not been printed. One that was redacted is printed anew.
func (f *follower) unstreamed(item view.Item) string {
	printed := strings.TrimSpace(f.stream.printed)
	f.stream, f.lastReply, f.err.screen.partial = stream{}, item.Seq, ""
	rest, wasBegun := strings.CutPrefix(strings.TrimSpace(item.Text), printed)
	if !wasBegun || printed == "" {
		return item.Text
	}
	_, rest, _ = strings.Cut(rest, "\n") // the line's end was printed
	return rest
}
