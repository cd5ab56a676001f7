package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"belay/internal/llm"
)

// The two names under which servers send reasoning.
const (
	fieldReasoningContent = "reasoning_content"
	fieldReasoning        = "reasoning"
)

const (
	// bodyEnd closes the messages and the request.
	bodyEnd = "]}"
	// noContent stands in for an empty message, which strict servers refuse.
	noContent = "(empty)"
	// unsigned is Google's placeholder for a call that Gemini did not write.
	unsigned = `{"extra_content":{"google":{"thought_signature":"skip_thought_signature_validator"}}}`
)

// unsafeInName matches what OpenAI refuses in a function's name, even in history.
var unsafeInName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

type wireMessage struct {
	Role             string           `json:"role"`
	Content          *string          `json:"content"`
	ToolCallID       string           `json:"tool_call_id,omitempty"`
	ReasoningContent *string          `json:"reasoning_content,omitempty"`
	Reasoning        string           `json:"reasoning,omitempty"`
	ToolCalls        []map[string]any `json:"tool_calls,omitempty"` // maps, for the provider's own fields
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

// begin writes everything that precedes the first message. The messages come
// last in the request so that it can grow at its end.
func (c *conversation) begin(system string, specs []llm.ToolSpec) {
	c.write(`{"stream":true,"stream_options":{"include_usage":true},"model":`, c.id)
	if len(specs) > 0 {
		tools := make([]wireTool, len(specs))
		for i, spec := range specs {
			tools[i] = wireTool{"function", wireFunction{Name: spec.Name, Description: spec.Description, Parameters: spec.Schema}}
		}
		c.write(`,"tools":`, tools)
	}
	c.write(`,"messages":[`, wireMessage{Role: "system", Content: &system})
}

func (c *conversation) Append(m llm.Message) {
	wire := wireMessage{Role: string(m.Role), ToolCallID: m.CallID}
	switch {
	case strings.TrimSpace(m.Text) != "":
		wire.Content = &m.Text
	case len(m.Calls) == 0:
		wire.Content = new(noContent)
	}
	if m.Role == llm.Assistant {
		c.replay(m, &wire)
	}
	c.write(",", wire)
}

// replay adds an assistant message's reasoning and calls. What a provider
// added to them goes back only to the model that wrote it.
func (c *conversation) replay(m llm.Message, wire *wireMessage) {
	own := m.Origin == c.name
	if !own {
		m.Reasoning = llm.Reasoning{}
	}
	c.thinks = c.thinks || m.Reasoning.Field == fieldReasoningContent
	if m.Reasoning.Field == fieldReasoning {
		wire.Reasoning = m.Reasoning.Text
	} else if c.thinks {
		wire.ReasoningContent = &m.Reasoning.Text
	}
	for i, call := range m.Calls {
		c.callIDs[call.ID] = true
		if !own {
			call.Extra = nil
			if i == 0 && c.signsCalls() {
				call.Extra = json.RawMessage(unsigned)
			}
		}
		wire.ToolCalls = append(wire.ToolCalls, wireCall(call))
	}
}

// wireCall encodes a call so that no server refuses the history for it, however
// badly the model wrote it.
func wireCall(call llm.Call) map[string]any {
	var extra map[string]json.RawMessage
	_ = json.Unmarshal(call.Extra, &extra) // most calls have none
	wire := map[string]any{}
	for field, value := range extra {
		wire[field] = value
	}
	if !isObject(call.Arguments) {
		call.Arguments = "{}"
	}
	name := cmp.Or(unsafeInName.ReplaceAllString(call.Name, "_"), "unnamed")
	wire["id"] = call.ID
	wire["type"] = "function"
	wire["function"] = wireFunction{Name: name[:min(len(name), 64)], Arguments: call.Arguments}
	return wire
}

// isObject reports whether text is one whole JSON object.
func isObject(text string) bool {
	return strings.HasSuffix(strings.TrimSpace(text), "}") && json.Valid([]byte(text))
}

// write appends literal JSON and then an encoded value to the body.
func (c *conversation) write(literal string, value any) {
	body := bytes.NewBuffer(append(c.body, literal...))
	encoder := json.NewEncoder(body)
	encoder.SetEscapeHTML(false)
	c.err = cmp.Or(c.err, encoder.Encode(value))
	c.body = bytes.TrimSuffix(body.Bytes(), []byte("\n"))
}
