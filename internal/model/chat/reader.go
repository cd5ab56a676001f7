package chat

import (
	"cmp"
	"encoding/json"

	"belay/internal/base/llm"
	"belay/internal/model/transport"
)

type reader struct {
	*transport.Stream
	calls   calls
	details details
	content splitter
}

func (r *reader) Add(data string) error {
	var c chunk
	if err := r.Decode(data, &c); c.Error != nil {
		return r.FailWith(data)
	} else if err != nil {
		return err
	}
	if c.Usage != nil {
		r.Reply.Usage = cmp.Or(c.Usage.tokens(), r.Reply.Usage)
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	switch {
	case choice.Error != nil:
		body, _ := json.Marshal(choice.Error) // it was just parsed
		return r.FailWith(string(body))
	case choice.failure() != "":
		return r.Fail(llm.Unavailable, "the reply ended with "+choice.failure())
	case choice.FinishReason == "content_filter", choice.FinishReason == "sensitive":
		r.Decline(choice.Delta.Refusal)
	case choice.FinishReason == "model_context_window_exceeded": // Z.ai
		return r.Fail(llm.Overflow, "")
	}
	if choice.Message != nil && r.Stage == transport.Awaited {
		choice.Delta = *choice.Message
	}
	r.Reach(transport.Begun)
	if choice.FinishReason != "" {
		r.Reach(transport.Whole)
		r.Reply.Cut = r.Reply.Cut || choice.FinishReason == "length"
	}
	return r.extend(choice.Delta)
}

func (r *reader) extend(d delta) error {
	switch {
	case d.ReasoningContent != "":
		r.Reply.Reasoning.Field = fieldReasoningContent
	case d.Reasoning != "":
		r.Reply.Reasoning.Field = fieldReasoning
	}
	for _, f := range d.ToolCalls {
		r.calls.add(f)
		r.Grow(f.size)
		if err := r.LimitCalls(len(r.calls)); err != nil {
			return err
		}
	}
	r.Grow(r.details.add(d.ReasoningDetails))
	heard := r.content.add(string(d.Content) + d.Refusal)
	if heard.Reasoning != "" {
		r.Reply.Reasoning.Field = cmp.Or(r.Reply.Reasoning.Field, fieldContent)
	}
	if heard == (llm.Delta{}) { // it is held back, but is progress all the same
		r.Grow(len(d.Content))
	}
	heard.Reasoning = cmp.Or(d.ReasoningContent, d.Reasoning) + heard.Reasoning
	r.Hear(heard)
	return nil
}

func (r *reader) Finish() error {
	finished, rest := r.calls.finish(), r.content.rest()
	if len(finished) == 0 && len(r.Tools) > 0 && !r.Reply.Cut && r.Heard().Text == "" {
		finished = writtenCalls(rest.Text, r.Tools)
		if len(finished) > 0 {
			rest.Text = ""
		}
	}
	r.Hear(rest)
	if err := r.LimitCalls(len(finished)); err != nil {
		return err
	}
	for i, call := range finished {
		r.AddCall(call, i == len(finished)-1)
	}
	if signed := r.details.signed(); signed != nil {
		r.Reply.Reasoning.Field = cmp.Or(r.Reply.Reasoning.Field, fieldReasoning)
		r.Keep(signed)
	}
	return nil
}
