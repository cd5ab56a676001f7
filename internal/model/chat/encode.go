package chat

import (
	"cmp"
	"encoding/json"
	"strings"

	"belay/internal/base/llm"
	"belay/internal/model/transport"
)

// The fields in which servers send reasoning.
const (
	fieldReasoningContent = "reasoning_content"
	fieldReasoning        = "reasoning"
	fieldContent          = "content" // in a leading <think> block
)

const (
	// bodyEnd closes the messages and the request.
	bodyEnd = "]}"
	marker  = `,"cache_control":{"type":"ephemeral"}`
	// unsigned is Google's placeholder for a call that Gemini did not write.
	unsigned = `{"extra_content":{"google":{"thought_signature":"skip_thought_signature_validator"}}}`
)

type wireMessage struct {
	Role             string           `json:"role"`
	ToolCallID       string           `json:"tool_call_id,omitempty"`
	Content          any              `json:"content"` // a string, parts or null; last in all but a reply
	ReasoningContent *string          `json:"reasoning_content,omitempty"`
	Reasoning        string           `json:"reasoning,omitempty"`
	ReasoningDetails json.RawMessage  `json:"reasoning_details,omitempty"`
	ToolCalls        []map[string]any `json:"tool_calls,omitempty"` // maps, for the provider's own fields
}

type wirePart struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	Image struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
}

type wireTool struct {
	Type     string       `json:"type"`
	Function wireFunction `json:"function"`
}

type wireFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	Arguments   string          `json:"arguments,omitempty"`
}

type request struct {
	transport.Body
	signsCalls bool // the model rejects calls that carry no signature
	thinks     bool // the model expects reasoning_content on every reply
	alternates bool // the server refuses a user's message straight after a result
	marks      bool // the server caches only up to a marker

	awaited int        // results that the last reply still lacks
	held    []wirePart // the images in its results so far
	last    string     // the role of the last message
	ends    []int      // where a marker can go: in the system prompt, and in the last message before each reply
}

// begin writes everything that precedes the first message. The messages come
// last in the request so that it can grow at its end.
func begin(o transport.Opening) transport.Request {
	id := strings.ToLower(o.ID)
	r := &request{
		Body: o.Start(), signsCalls: strings.Contains(id, "gemini"), thinks: o.Host == deepSeek,
		alternates: o.Host == mistral || mistralFamily().MatchString(id) || o.Refused[userAfterTool],
		marks:      strings.Contains(id, "claude") && o.Host != openRouter && !o.Refused[noMarkers],
	}
	r.addOptions(o)
	if len(o.Tools) > 0 {
		r.Literal(`,"tools":[`)
		for _, tool := range o.Tools {
			r.Element(wireTool{
				"function", wireFunction{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema},
			})
		}
		r.Literal("]")
	}
	r.Literal(`,"messages":[`)
	r.add(wireMessage{Role: "system", Content: o.System})
	return r
}

// Parts places any cache markers: after the system prompt, and where this request
// and the one before it ended.
func (r *request) Parts() ([][]byte, error) {
	var parts [][]byte
	from := 0
	for i, end := range r.ends {
		if i == 0 || i >= len(r.ends)-2 {
			parts = append(parts, r.Bytes[from:end], []byte(marker))
			from = end
		}
	}
	return append(parts, r.Bytes[from:], []byte(bodyEnd)), r.Err
}

func (r *request) add(m wireMessage) {
	if r.alternates && r.last == string(llm.Tool) && m.Role == string(llm.User) {
		r.add(wireMessage{Role: string(llm.Assistant), Content: "Noted."})
	}
	markable := r.marks && m.Role != string(llm.Assistant)
	if text, plain := m.Content.(string); plain && markable {
		m.Content = []wirePart{{Type: "text", Text: cmp.Or(text, transport.NoContent)}}
	}
	r.Element(m)
	if markable {
		if r.last == string(llm.User) || r.last == string(llm.Tool) {
			r.ends = r.ends[:len(r.ends)-1]
		}
		r.ends = append(r.ends, len(r.Bytes)-len("}]}"))
	}
	r.last = m.Role
}

func (r *request) Append(m llm.Message) {
	wire := wireMessage{Role: string(m.Role), ToolCallID: m.CallID}
	if m.Text != "" {
		wire.Content = m.Text
	}
	switch m.Role {
	case llm.Assistant:
		r.replay(m, &wire)
		r.awaited = len(m.Calls)
	case llm.Tool:
		r.held = append(r.held, withImages("The images in the result of call "+m.CallID+":", m.Images)...)
		r.awaited--
	case llm.User:
		if len(m.Images) > 0 {
			wire.Content = withImages(m.Text, m.Images)
		}
	}
	r.add(wire)
	// A result holds only text, and nothing may come between a step's results.
	if r.awaited <= 0 && len(r.held) > 0 {
		r.add(wireMessage{Role: string(llm.User), Content: r.held})
		r.held = nil
	}
}

// withImages returns text and then images as parts, or nil if there are no images.
func withImages(text string, images []llm.Image) []wirePart {
	if len(images) == 0 {
		return nil
	}
	parts := []wirePart{{Type: "text", Text: text}}
	for _, image := range images {
		part := wirePart{Type: "image_url"}
		part.Image.URL = transport.DataURL(image)
		parts = append(parts, part)
	}
	return parts
}

// replay adds an assistant message's reasoning and calls.
func (r *request) replay(m llm.Message, wire *wireMessage) {
	r.thinks = r.thinks || m.Reasoning.Field == fieldReasoningContent
	switch {
	case m.Reasoning.Field == fieldReasoning:
		wire.Reasoning = m.Reasoning.Text
	case m.Reasoning.Field == fieldContent:
		wire.Content = thinkOpen + m.Reasoning.Text + thinkClose + "\n\n" + m.Text
	case r.thinks:
		wire.ReasoningContent = &m.Reasoning.Text
	}
	if m.Reasoning.Field == fieldReasoning || m.Reasoning.Field == fieldReasoningContent {
		wire.ReasoningDetails = m.Reasoning.Native
	}
	for i, call := range m.Calls {
		if i == 0 && m.Origin == "" && r.signsCalls {
			call.Extra = json.RawMessage(unsigned)
		}
		wire.ToolCalls = append(wire.ToolCalls, wireCall(call))
	}
}

func wireCall(call llm.Call) map[string]any {
	var extra map[string]json.RawMessage
	_ = json.Unmarshal(call.Extra, &extra) // most calls have none
	wire := map[string]any{}
	for field, value := range extra {
		wire[field] = value
	}
	wire["id"] = call.ID
	wire["type"] = "function"
	wire["function"] = wireFunction{Name: call.Name, Arguments: call.Arguments}
	return wire
}
