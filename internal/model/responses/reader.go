package responses

import (
	"cmp"
	"encoding/json"

	"belay/internal/base/llm"
	"belay/internal/model/transport"
)

// event is one event of a stream, or a whole response.
type event struct {
	Type, Object string
	Delta        any // a string in the events that Belay reads
	Item         item
	Response     response
	response
}

type response struct {
	Status     string
	Error      any
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Output     []item
	Usage      struct {
		Input   int `json:"input_tokens"`
		Output  int `json:"output_tokens"`
		Details struct {
			Cached  int `json:"cached_tokens"`
			Written int `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
	}
}

type item struct {
	Type, Status, Name string
	Phase              string
	CallID             string `json:"call_id"`
	Arguments          transport.Arguments
	Content, Summary   []part
	Encrypted          string `json:"encrypted_content"`

	raw json.RawMessage
}

func (i *item) UnmarshalJSON(data []byte) error {
	type known item
	i.raw = append(json.RawMessage(nil), data...)
	return json.Unmarshal(data, (*known)(i))
}

type reader struct {
	*transport.Stream
	items []item // those that are done
	begun []item // the calls, done or not
}

func (r *reader) Add(data string) error {
	var e event
	if err := r.Decode(data, &e); e.Object != "response" && (e.Error != nil || e.Type == "error") {
		return r.FailWith(data)
	} else if err != nil {
		return err
	}
	if e.Object == "response" && e.Type == "" {
		return r.end(e.response, e.Status)
	}
	switch delta, _ := e.Delta.(string); e.Type {
	case "response.output_text.delta", "response.refusal.delta":
		r.Hear(llm.Delta{Text: delta})
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		r.Hear(llm.Delta{Reasoning: delta})
	case "response.reasoning_summary_part.added":
		if r.Heard().Reasoning != "" {
			r.Hear(llm.Delta{Reasoning: paragraph})
		}
	case "response.function_call_arguments.delta":
		r.Grow(len(delta))
	case "response.output_item.added":
		r.Grow(len(e.Item.raw))
		if e.Item.Type == "function_call" {
			r.begun = append(r.begun, e.Item)
		}
		return r.LimitCalls(len(r.begun))
	case "response.output_item.done":
		r.Grow(len(e.Item.raw))
		r.items = append(r.items, e.Item)
	case "response.completed", "response.incomplete", "response.failed":
		return r.end(e.Response, cmp.Or(e.Response.Status, e.Type[len("response."):]))
	}
	return nil
}

func (r *reader) end(last response, status string) error {
	u := last.Usage
	r.Reply.Usage = llm.Usage{Input: u.Input, Cached: u.Details.Cached, Written: u.Details.Written, Output: u.Output}
	switch {
	case last.Error != nil:
		body, _ := json.Marshal(last.Error) // it was just parsed
		return r.FailWith(string(body))
	case last.Incomplete.Reason == "content_filter":
		return r.Fail(llm.Filtered, "")
	case status != "completed" && status != "incomplete":
		return r.Fail(llm.Unavailable, "the reply ended as "+status)
	}
	// Some servers leave the last event's list empty, and some send only that.
	if len(last.Output) > len(r.items) {
		r.items = last.Output
	}
	r.Reply.Cut = status == "incomplete"
	r.Reach(transport.Over)
	return nil
}
