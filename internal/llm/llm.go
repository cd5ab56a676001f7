// Package llm owns what Belay says to a model and hears back, free of any
// provider's wire format, and the one policy for failed requests.
package llm

import (
	"context"
	"encoding/json"
)

// Role is who a message is from. The system prompt is not a message.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// Message is one entry of a conversation.
type Message struct {
	Role   Role
	Text   string
	CallID string // Tool: the call that this answers

	// Assistant only.
	Calls     []Call
	Reasoning Reasoning
	Origin    string // the name of the model that wrote it
}

// Reasoning is a model's thinking. It is replayed only to its origin.
type Reasoning struct {
	Text  string `json:"text"`
	Field string `json:"field,omitempty"` // the wire field that it came in
}

// Call is a model's request to run a tool.
type Call struct {
	ID   string `json:"id"` // never empty, and unique in its conversation
	Name string `json:"name"`
	// Arguments is the text that the model wrote, which may not be JSON.
	Arguments string `json:"arguments"`
	// Extra holds the provider's own fields, such as a signature, as a JSON
	// object. It goes back with the call.
	Extra json.RawMessage `json:"extra,omitempty"`
}

// ToolSpec tells a model about one tool.
type ToolSpec struct {
	Name        string
	Description string
	Schema      json.RawMessage
}

// Usage counts the tokens of one request or of many. Input includes Cached.
type Usage struct {
	Input  int `json:"input"`
	Cached int `json:"cached"`
	Output int `json:"output"`
}

// Reply is a model's whole answer to one request.
type Reply struct {
	Text      string    `json:"text,omitempty"`
	Reasoning Reasoning `json:"reasoning,omitzero"`
	Calls     []Call    `json:"calls,omitempty"`
	Usage     Usage     `json:"usage"`
	Cut       bool      `json:"cut,omitempty"` // it ended at the output limit
}

// Delta is a piece of a reply that is still arriving.
type Delta struct {
	Text      string
	Reasoning string
}

// Model is something that Belay can talk to.
type Model interface {
	// Name identifies the model in logs and as a Message's Origin.
	Name() string
	// Open starts a conversation. It sends nothing.
	Open(system string, tools []ToolSpec) Conversation
}

// Conversation is a prompt that only grows. Each message is encoded once, so
// every request extends the one before byte for byte.
type Conversation interface {
	Append(Message)
	// Stream makes one attempt at the next reply. It does not append it.
	Stream(ctx context.Context, onDelta func(Delta)) (Reply, error)
}
