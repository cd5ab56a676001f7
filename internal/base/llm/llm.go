// Package llm owns what Belay says to a model and hears back, free of any
// provider's wire format, and the one reading of why a request failed.
package llm

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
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
	Images []Image // User and Tool
	CallID string  // Tool: the call that this answers

	// Assistant only.
	Calls     []Call
	Reasoning Reasoning
	Phase     string // see Reply
	Origin    string // the name of the model that wrote it
}

// Image is a picture that every provider accepts. The log holds its hash, and
// the store its bytes.
type Image struct {
	MediaType string `json:"media_type"`
	Hash      string `json:"hash"` // the SHA-256 of Data
	Data      []byte `json:"-"`
}

// Reasoning is a model's thinking. It is replayed only to its origin.
type Reasoning struct {
	Text  string `json:"text"`
	Field string `json:"field,omitempty"` // the wire field that it came in
	// Native is the whole reply in its wire's own blocks, kept if any of them is
	// signed or encrypted. It is bound to the prompt before it, so whoever
	// rewrites that prompt must drop it.
	Native json.RawMessage `json:"native,omitempty"`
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

// Usage counts the tokens of one request or of many. Input includes Cached and
// Written.
type Usage struct {
	Input   int `json:"input"`
	Cached  int `json:"cached"`
	Written int `json:"written,omitempty"` // to the provider's cache, where that costs extra
	Output  int `json:"output"`
}

// Reply is a model's whole answer to one request.
type Reply struct {
	Text      string    `json:"text,omitempty"`
	Reasoning Reasoning `json:"reasoning,omitzero"`
	Calls     []Call    `json:"calls,omitempty"`
	Usage     Usage     `json:"usage"`
	Cut       bool      `json:"cut,omitempty"`   // it ended at the output limit
	Phase     string    `json:"phase,omitempty"` // OpenAI's mark of commentary or a final answer, which it wants back
}

// Unfinished reports whether the reply ended at the output limit before it made any
// call. A call that was cut fails by itself, and so tells the model.
func (r Reply) Unfinished() bool { return r.Cut && len(r.Calls) == 0 }

// Delta is a piece of a reply that is still arriving.
type Delta struct {
	Text      string
	Reasoning string
}

// Wire is a protocol for talking to models.
type Wire string

// The wires.
const (
	Chat      Wire = "chat"
	Responses Wire = "responses"
	Anthropic Wire = "anthropic"
)

// Profile is a model at an endpoint, and how to ask it.
type Profile struct {
	Name      string   // Belay's name for it, and so the Origin of what it writes
	ID        string   // the server's
	Effort    string   // of reasoning; "" leaves it to the server
	Efforts   []string // the levels that it accepts; nil if only its id can tell
	MaxOutput int      // in tokens
	OmitLimit bool     // MaxOutput is sent only where a limit is demanded
	Blind     bool     // it is told of images in words
	CacheKey  string   // shared by the requests that share a prefix
}

// Listing is a model that a server offers.
type Listing struct {
	ID         string `json:"id"`
	Name       string `json:"name" doc:"The provider's display name, else the id."`
	Window     int    `json:"window,omitempty" doc:"In tokens, if the provider says."`
	MaxOutput  int    `json:"max_output,omitempty" doc:"Likewise."`
	Price      *Price `json:"price,omitempty" doc:"The provider's figure, else the catalogue's."`
	Retires    string `json:"retires,omitempty" doc:"The day on which the provider means to shut it down, as 2030-01-31."`
	Deprecated bool   `json:"deprecated,omitempty"`
}

// FindListing finds a model in a server's list by its id, or by a usual alias: without
// its date or Ollama's ":latest", or with one of OpenRouter's suffixes.
func FindListing(models []Listing, id string) (Listing, bool) {
	plain, _, _ := strings.Cut(id, ":")
	at := slices.IndexFunc(models, func(m Listing) bool { return m.ID == id })
	if at < 0 {
		at = slices.IndexFunc(models, func(m Listing) bool {
			return m.ID == id+":latest" || strings.HasPrefix(m.ID, id+"-20") ||
				m.ID == plain && strings.Contains(id, "/")
		})
	}
	if at < 0 {
		return Listing{}, false
	}
	return models[at], true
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

// EndsInWrittenCall reports whether the reply has no call, but ends with one that is written as text.
func (r Reply) EndsInWrittenCall() bool {
	text := strings.TrimSpace(r.Text)
	return len(r.Calls) == 0 && (strings.HasSuffix(text, "</tool_call>") || strings.HasSuffix(text, "</function>"))
}
