package anthropic

import (
	"cmp"
	"encoding/json"

	"belay/internal/base/llm"
	"belay/internal/model/transport"
)

const (
	// defaultMaxOutput is within the limit of every model since Claude 3.5.
	defaultMaxOutput = 8192
	marker           = `,"cache_control":{"type":"ephemeral"}`
	// maxMarkers is the most that a request may carry.
	maxMarkers = 4
)

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	Source    source          `json:"source,omitzero"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   []block         `json:"content,omitempty"`
}

type source struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"input_schema"`
	// Eager has a long argument sent as it is written. Held back, it looks like a stall.
	Eager bool `json:"eager_input_streaming,omitempty"`
}

// request leaves its last message open, because the roles must alternate and all
// of a step's results must be in one message.
type request struct {
	transport.Body
	thinking thinking
	role     llm.Role // of the open message

	// Markers go before the closing brace of a block, at these offsets.
	systemEnd []int // none or one
	userEnds  []int // of each user message

	inTurn    bool // the last reply made calls
	unthought bool // the first reply of that turn has no thinking
}

func begin(o transport.Opening) transport.Request {
	limit := cmp.Or(o.MaxOutput, defaultMaxOutput)
	r := &request{Body: o.Start(), thinking: thinkingFor(o, limit)}
	r.Field("max_tokens", limit)
	if r.thinking.effort != "" {
		r.Field("output_config", map[string]string{"effort": r.thinking.effort})
	}
	if len(o.Tools) > 0 {
		r.Literal(`,"tools":[`)
		for _, spec := range o.Tools {
			r.Element(tool{spec.Name, spec.Description, transport.Schema(spec), o.Host == "api.anthropic.com"})
		}
		r.Literal("]")
	}
	if o.System != "" {
		r.Write(`,"system":[`, block{Type: "text", Text: o.System})
		r.systemEnd = []int{len(r.Bytes) - 1}
		r.Literal("]")
	}
	r.Literal(`,"messages":[`)
	return r
}

func (r *request) Append(m llm.Message) {
	if m.Role == llm.Assistant {
		r.replay(m)
		return
	}
	blocks := []block{{Type: "text", Text: m.Text}}
	for _, image := range m.Images {
		blocks = append(blocks, block{Type: "image", Source: source{"base64", image.MediaType, image.Data}})
	}
	if m.Role == llm.Tool {
		blocks = []block{{Type: "tool_result", ToolUseID: m.CallID, Content: blocks}}
	}
	if r.enter(llm.User) {
		r.userEnds = append(r.userEnds, 0)
	}
	for _, b := range blocks {
		r.Element(b)
	}
	r.userEnds[len(r.userEnds)-1] = len(r.Bytes) - 1
}

func (r *request) replay(m llm.Message) {
	if r.role == "" {
		r.Append(llm.Message{Role: llm.User, Text: transport.NoContent}) // the user speaks first
	}
	r.enter(llm.Assistant)
	native := transport.Native(m, field)
	if !r.inTurn {
		r.unthought = len(native) == 0
	}
	r.inTurn = len(m.Calls) > 0
	for _, b := range native {
		r.Element(b)
	}
	if len(native) > 0 {
		return
	}
	if m.Text != "" {
		r.Element(block{Type: "text", Text: m.Text})
	}
	for _, call := range m.Calls {
		r.Element(toolUse(call))
	}
}

func toolUse(call llm.Call) block {
	return block{Type: "tool_use", ID: call.ID, Name: call.Name, Input: json.RawMessage(call.Arguments)}
}

// enter makes the open message one of a role, and reports whether it is new.
func (r *request) enter(role llm.Role) bool {
	if r.role == role {
		return false
	}
	if r.role != "" {
		r.Literal("]},")
	}
	r.role = role
	r.Literal(`{"role":"` + string(role) + `","content":[`)
	return true
}

// Parts places the cache markers: after the system prompt, and where this request
// and those just before it ended. From a marker the server looks back only twenty
// blocks, so the last one alone would miss the cache after a long step.
func (r *request) Parts() ([][]byte, error) {
	var parts [][]byte
	from := 0
	for _, ends := range [][]int{r.systemEnd, r.userEnds[max(len(r.userEnds)-(maxMarkers-1), 0):]} {
		for _, end := range ends {
			parts = append(parts, r.Bytes[from:end], []byte(marker))
			from = end
		}
	}
	end := "]"
	if r.role != "" {
		end = "]}]"
	}
	// A turn that began without thinking cannot go on with a budget for it.
	if !r.thinking.budgeted || !r.inTurn || !r.unthought {
		end += r.thinking.fields
	}
	return append(parts, r.Bytes[from:], []byte(end+"}")), r.Err
}
