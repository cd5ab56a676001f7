package llmtest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// Request is one chat request, as the server received it.
type Request struct {
	Model    string      `json:"model"`
	Messages []Message   `json:"messages"` // the system message first
	Tools    []string    `json:"tools"`    // their names
	Header   http.Header `json:"header"`
	Raw      []byte      `json:"-"`

	ctx      context.Context
	number   int // among the server's requests, from 1
	tools    json.RawMessage
	messages []json.RawMessage
}

// Message is one message of a Request.
type Message struct {
	Role       string         `json:"role"`
	Content    string         `json:"content"`
	ToolCallID string         `json:"tool_call_id,omitempty"`
	ToolCalls  []ReplayedCall `json:"tool_calls,omitempty"`
}

// ReplayedCall is a tool call in a Request's history.
type ReplayedCall struct {
	ID       string `json:"id"`
	Function `json:"function"`
}

// Function is the tool that a call names, and its arguments.
type Function struct {
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments"`
}

// Last returns the newest message.
func (r *Request) Last() Message {
	if len(r.Messages) == 0 {
		return Message{}
	}
	return r.Messages[len(r.Messages)-1]
}

// Context ends when the client leaves or the server closes.
func (r *Request) Context() context.Context { return r.ctx }

// parse fills r from Raw, and refuses what a strict provider would.
func (r *Request) parse() error {
	var body struct {
		Model    string
		Tools    json.RawMessage
		Messages []json.RawMessage
	}
	if err := json.Unmarshal(r.Raw, &body); err != nil {
		return fmt.Errorf("the body is not a chat request: %w", err)
	}
	r.Model, r.tools, r.messages = body.Model, body.Tools, body.Messages
	r.Messages = make([]Message, len(r.messages))
	for i, raw := range r.messages {
		if err := json.Unmarshal(raw, &r.Messages[i]); err != nil {
			return fmt.Errorf("message %d: %w", i, err)
		}
	}
	if r.tools != nil {
		var tools []struct{ Function Function }
		if err := json.Unmarshal(r.tools, &tools); err != nil {
			return fmt.Errorf("tools: %w", err)
		}
		for _, tool := range tools {
			r.Tools = append(r.Tools, tool.Function.Name)
		}
	}
	return checkMessages(r.Messages)
}

func checkMessages(messages []Message) error {
	if len(messages) < 2 || messages[0].Role != "system" {
		return errors.New("it must have a system message and then at least one more")
	}
	var awaited []string // calls that have no result yet
	used := map[string]bool{}
	for i := 1; i < len(messages); i++ {
		switch m := messages[i]; {
		case m.Role == "tool":
			at := slices.Index(awaited, m.ToolCallID)
			if at < 0 {
				return fmt.Errorf("message %d is a result for %q, which awaits none", i, m.ToolCallID)
			}
			awaited = slices.Delete(awaited, at, at+1)
		case len(awaited) > 0:
			return fmt.Errorf("message %d comes before the results of %q", i, awaited)
		case m.Role != "user" && m.Role != "assistant":
			return fmt.Errorf("message %d has the role %q", i, m.Role)
		case m.Content == "" && len(m.ToolCalls) == 0:
			return fmt.Errorf("message %d is empty", i)
		}
		for _, call := range messages[i].ToolCalls {
			if call.ID == "" || used[call.ID] {
				return fmt.Errorf("message %d has a call whose id %q is empty or taken", i, call.ID)
			}
			if !json.Valid([]byte(call.Arguments)) {
				return fmt.Errorf("message %d has a call whose arguments are not JSON: %.200s", i, call.Arguments)
			}
			used[call.ID] = true
			awaited = append(awaited, call.ID)
		}
	}
	if len(awaited) > 0 {
		return fmt.Errorf("it ends before the results of %q", awaited)
	}
	return nil
}

// extends checks that r repeats all of previous, byte for byte.
func (r *Request) extends(previous *Request) error {
	if !bytes.Equal(r.tools, previous.tools) {
		return fmt.Errorf("its tools differ from request %d's: %s", previous.number, difference(previous.tools, r.tools))
	}
	for i, was := range previous.messages {
		if i == len(r.messages) {
			return fmt.Errorf("it has %d messages, but request %d had %d", i, previous.number, len(previous.messages))
		}
		if !bytes.Equal(was, r.messages[i]) {
			return fmt.Errorf("message %d differs from request %d's: %s", i, previous.number, difference(was, r.messages[i]))
		}
	}
	return nil
}

// difference shows two texts from shortly before where they part.
func difference(was, now []byte) string {
	same := 0
	for same < min(len(was), len(now)) && was[same] == now[same] {
		same++
	}
	from := max(same-40, 0)
	return fmt.Sprintf("was %.120q, now %.120q", was[from:], now[from:])
}
