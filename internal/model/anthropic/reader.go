package anthropic

import (
	"cmp"
	"encoding/json"
	"strings"

	"belay/internal/base/llm"
	"belay/internal/model/transport"
)

// event is one event of a stream, or a whole message.
type event struct {
	Type    string
	Error   any
	Index   int
	Block   json.RawMessage `json:"content_block"`
	Delta   piece
	Message json.RawMessage // a string in some gateways' errors
	message
}

type message struct {
	Content []json.RawMessage
	Usage   usage
	ending
}

// ending is why a message ended.
type ending struct {
	StopReason  string                                 `json:"stop_reason"`
	StopDetails struct{ Category, Explanation string } `json:"stop_details"`
}

// piece is the start of a block, or a delta.
type piece struct {
	Type, ID, Name            string
	Text, Thinking, Signature string
	Input                     transport.Arguments
	PartialJSON               string `json:"partial_json"`
	ending
}

type usage struct {
	Uncached int `json:"input_tokens"`
	Cached   int `json:"cache_read_input_tokens"`
	Written  int `json:"cache_creation_input_tokens"`
	Output   int `json:"output_tokens"`
}

// partial is a block that is arriving.
type partial struct {
	raw       json.RawMessage
	start     piece
	content   strings.Builder // text, thinking or arguments
	signature string
}

type reader struct {
	*transport.Stream
	blocks []*partial
	open   map[int]*partial // by index
	calls  int
	usage  usage
}

func (r *reader) Add(data string) error {
	var e event
	if err := r.Decode(data, &e); e.Error != nil || e.Type == "error" {
		return r.FailWith(data)
	} else if err != nil {
		return err
	}
	switch e.Type {
	case "message":
		return r.addMessage(e.message)
	case "message_start":
		if len(r.blocks) > 0 {
			return r.Fail(llm.Unavailable, "it began the reply twice")
		}
		var m message
		_ = json.Unmarshal(e.Message, &m) // only its usage matters
		r.count(m.Usage)
		r.Reach(transport.Begun)
	case "content_block_start":
		return r.start(e.Index, e.Block)
	case "content_block_delta":
		if r.open[e.Index] == nil {
			return r.Fail(llm.Unavailable, "it continued a block that it had not begun")
		}
		r.extend(r.open[e.Index], e.Delta)
	case "message_delta":
		r.count(e.Usage)
		return r.stop(e.Delta.ending)
	case "message_stop":
		if r.Stage == transport.Awaited {
			return r.Fail(llm.Unavailable, "its stream held no reply")
		}
		r.Reach(transport.Over)
	}
	return nil
}

func (r *reader) addMessage(m message) error {
	for i, raw := range m.Content {
		if err := r.start(i, raw); err != nil {
			return err
		}
	}
	r.count(m.Usage)
	r.Reach(transport.Begun)
	return r.stop(m.ending)
}

func (r *reader) start(index int, raw json.RawMessage) error {
	b := &partial{raw: raw}
	if err := r.Decode(string(raw), &b.start); err != nil {
		return err
	}
	r.blocks, r.open[index] = append(r.blocks, b), b
	r.Reach(transport.Begun)
	r.Grow(len(raw))
	r.extend(b, b.start)
	if b.start.Type == "tool_use" {
		r.calls++
	}
	return r.LimitCalls(r.calls)
}

func (r *reader) extend(b *partial, p piece) {
	b.content.WriteString(p.Text + p.Thinking + p.PartialJSON)
	b.signature += p.Signature
	r.Grow(len(p.PartialJSON) + len(p.Signature))
	r.Hear(llm.Delta{Text: p.Text, Reasoning: p.Thinking})
}

// count takes in running totals, each of which an event may leave out.
func (r *reader) count(u usage) {
	latest := func(now, before int) int { return cmp.Or(max(now, 0), before) }
	r.usage = usage{
		latest(u.Uncached, r.usage.Uncached), latest(u.Cached, r.usage.Cached),
		latest(u.Written, r.usage.Written), latest(u.Output, r.usage.Output),
	}
}

func (r *reader) stop(end ending) error {
	switch end.StopReason {
	case "":
		return nil
	case "refusal":
		why := end.StopDetails.Explanation
		if end.StopDetails.Category != "" {
			why += " (category: " + end.StopDetails.Category + ")"
		}
		r.Decline(why)
	case "error":
		return r.Fail(llm.Unavailable, "the reply ended with error")
	case "max_tokens", "model_context_window_exceeded":
		r.Reply.Cut = true
	}
	r.Reach(transport.Whole)
	return nil
}
