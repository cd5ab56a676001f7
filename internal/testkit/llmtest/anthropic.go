package llmtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

var anthropicDialect = dialect{
	open: openAnthropic, read: readAnthropic, check: checkAnthropic,
	speak: speakAnthropic, end: endAnthropic,

	overload:     `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`,
	staleMessage: "Invalid `signature` in `thinking` block. The block is bound to a different conversation.",
}

const marker = `,"cache_control":{"type":"ephemeral"}`

var toolUseID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func openAnthropic(r *Request, b body) ([]json.RawMessage, error) {
	switch {
	case r.Header.Get("Anthropic-Version") == "":
		return nil, errors.New("it has no anthropic-version header")
	case b.MaxTokens <= 0:
		return nil, errors.New("it has no max_tokens")
	case b.Thinking.Type == "enabled" && (b.Thinking.Budget < 1024 || b.Thinking.Budget >= b.MaxTokens):
		return nil, errors.New("its thinking budget must be at least 1024, and below max_tokens")
	}
	system, err := readBlocks("system", b.System)
	if len(b.System) == 0 {
		system = entry{messages: []Message{{Role: "system"}}, units: []unit{{role: "system"}}}
	}
	r.add(system)
	r.markers += strings.Count(string(b.Tools), marker)
	return b.Messages, err
}

func readAnthropic(raw json.RawMessage) (entry, error) {
	var m struct {
		Role    string
		Content []json.RawMessage
	}
	switch err := json.Unmarshal(raw, &m); {
	case err != nil:
		return entry{}, err
	case m.Role != "user" && m.Role != "assistant":
		return entry{}, fmt.Errorf("it has the role %q", m.Role)
	case len(m.Content) == 0:
		return entry{}, errors.New("it is empty")
	}
	e, err := readBlocks(m.Role, m.Content)
	if err == nil {
		e.units[0].opens = true
	}
	return e, err
}

// readBlocks makes one message of a reply, but one of each text and each result
// that a user's message holds.
func readBlocks(role string, blocks []json.RawMessage) (entry, error) {
	var e entry
	for _, raw := range blocks {
		m, signature, err := readBlock(role, raw)
		if err != nil {
			return e, err
		}
		if last := len(e.messages) - 1; last >= 0 && (role != "user" || m.Role == "user" && m.Content == "") {
			e.messages[last].join(m)
		} else {
			e.messages = append(e.messages, m)
		}
		markers := strings.Count(string(raw), marker)
		if markers > 0 && signature != "" {
			return e, errors.New("it has a cache marker on thinking")
		}
		u := newUnit(role, role+strings.ReplaceAll(string(raw), marker, ""))
		u.message, u.thought, u.signature = len(e.messages)-1, m.Reasoning, signature
		e.units, e.markers = append(e.units, u), e.markers+markers
	}
	return e, nil
}

func readBlock(role string, raw json.RawMessage) (m Message, signature string, err error) {
	var b struct {
		Type, Text, ID, Name, Signature string
		Thinking                        *string
		Input                           json.RawMessage
		ToolUseID                       string `json:"tool_use_id"`
		Content                         content
	}
	m.Role = role
	err = json.Unmarshal(raw, &b)
	switch {
	case err != nil:
	case b.Type == "text" && b.Text != "":
		m.Content = b.Text
	case b.Type == "image" && role == "user":
		m.Images, err = 1, json.Unmarshal([]byte("["+string(raw)+"]"), new(content))
	case b.Type == "tool_result" && role == "user":
		m = Message{Role: "tool", ToolCallID: b.ToolUseID, Content: b.Content.text, Images: b.Content.images}
		err = b.Content.only("text", "image")
	case b.Type == "tool_use" && role == "assistant" && toolUseID.MatchString(b.ID) &&
		strings.HasPrefix(string(b.Input), "{"):
		m.ToolCalls = []ReplayedCall{{b.ID, Function{b.Name, string(b.Input)}}}
	case b.Type == "thinking" && role == "assistant" && b.Thinking != nil && b.Signature != "":
		m.Reasoning = *b.Thinking
	case b.Type == "redacted_thinking" && role == "assistant":
	default:
		err = fmt.Errorf("the %s may not send the block %.200s", role, raw)
	}
	return m, b.Signature, err
}

func checkAnthropic(r *Request) error {
	if r.markers > 4 {
		return fmt.Errorf("it has %d cache markers; the limit is 4", r.markers)
	}
	role := "assistant"
	for _, u := range r.units {
		if !u.opens {
			continue
		}
		if u.role == role {
			return fmt.Errorf("message %d is out of turn: the user begins, and the roles alternate", u.message)
		}
		role = u.role
	}
	if role != "user" {
		return errors.New("it must end with the user's message")
	}
	return nil
}

func speakAnthropic(w http.ResponseWriter, a answer) {
	sendf(
		w,
		`{"type":"message_start","message":{"type":"message","role":"assistant","content":[],"usage":{"input_tokens":%d,"output_tokens":1}}}`,
		a.input,
	)
	send(w, `{"type":"ping"}`)
	index := 0
	block := func(start, kind, field, text, signature string) {
		sendf(w, `{"type":"content_block_start","index":%d,"content_block":%s}`, index, start)
		for _, piece := range pieces(text) {
			sendf(w, `{"type":"content_block_delta","index":%d,"delta":{"type":%q,%q:%s}}`, index, kind, field,
				encode(piece))
		}
		if signature != "" {
			sendf(w, `{"type":"content_block_delta","index":%d,"delta":{"type":"signature_delta","signature":%q}}`,
				index, signature)
		}
		sendf(w, `{"type":"content_block_stop","index":%d}`, index)
		index++
	}
	for _, t := range a.thoughts {
		block(`{"type":"thinking","thinking":"","signature":""}`, "thinking_delta", "thinking", t.text, t.signature)
	}
	if a.text != "" {
		block(`{"type":"text","text":""}`, "text_delta", "text", a.text, "")
	}
	for _, call := range a.calls {
		start := fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%s,"input":{}}`, call.ID, encode(call.Name))
		block(start, "input_json_delta", "partial_json", call.Arguments, "")
	}
}

func endAnthropic(w http.ResponseWriter, a answer) {
	reason, details := "end_turn", "null"
	switch {
	case a.refusal != "":
		reason, details = "refusal", `{"type":"refusal","category":"cyber","explanation":`+encode(a.refusal)+"}"
	case a.atLimit:
		reason = "max_tokens"
	case len(a.calls) > 0:
		reason = "tool_use"
	}
	sendf(w, `{"type":"message_delta","delta":{"stop_reason":%q,"stop_details":%s},"usage":{"output_tokens":%d}}`,
		reason, details, a.output)
	send(w, `{"type":"message_stop"}`)
}
