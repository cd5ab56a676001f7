package responses

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"belay/internal/base/llm"
	"belay/internal/model/transport"
)

const paragraph = "\n\n"

func (r *reader) Finish() error {
	r.hearItems()
	calls := slices.DeleteFunc(slices.Clone(r.items), func(i item) bool { return i.Type != "function_call" })
	if len(r.begun) > len(calls) {
		if !r.Reply.Cut {
			return r.Fail(llm.Unavailable, "it left a tool call unfinished")
		}
		for _, unfinished := range r.begun[len(calls):] {
			unfinished.Status = "incomplete"
			calls = append(calls, unfinished)
		}
	}
	if err := r.LimitCalls(len(calls)); err != nil {
		return err
	}
	r.Reply.Cut = r.Reply.Cut || slices.ContainsFunc(calls, func(i item) bool { return i.Status == "incomplete" })

	intact := !r.Reply.Cut
	for _, i := range calls {
		written := llm.Call{ID: i.CallID, Name: i.Name, Arguments: string(i.Arguments)}
		replayed := transport.Replayable(r.AddCall(written, i.Status != "completed"))
		intact = intact && replayed.ID == written.ID && replayed.Name == written.Name &&
			replayed.Arguments == written.Arguments
	}
	if intact {
		r.keepItems()
	}
	return nil
}

// hearItems takes from the items what came in no delta.
func (r *reader) hearItems() {
	var text strings.Builder
	var thoughts []string
	for _, i := range r.items {
		r.Reply.Phase = cmp.Or(i.Phase, r.Reply.Phase)
		for _, p := range slices.Concat(i.Summary, i.Content) {
			if i.Type == "reasoning" {
				thoughts = append(thoughts, p.Text)
			} else {
				text.WriteString(p.Text + p.Refusal)
			}
		}
	}
	if r.Heard().Reasoning == "" {
		r.Hear(llm.Delta{Reasoning: strings.Join(thoughts, paragraph)})
	}
	if rest, continues := strings.CutPrefix(text.String(), r.Heard().Text); continues {
		r.Hear(llm.Delta{Text: rest})
	}
}

// keepItems keeps a reply with reasoning, if the server would take it back. It
// refuses reasoning without its payload, or without the item that followed.
func (r *reader) keepItems() {
	var native []json.RawMessage
	signed := false
	for at, i := range r.items {
		if i.Type == "reasoning" && (i.Encrypted == "" || at == len(r.items)-1) {
			return
		}
		native, signed = append(native, i.raw), signed || i.Type == "reasoning"
	}
	if signed && (len(r.Reply.Calls) > 0 || strings.TrimSpace(r.Heard().Text) != "") {
		r.Reply.Reasoning.Field = field
		r.Keep(native)
	}
}
