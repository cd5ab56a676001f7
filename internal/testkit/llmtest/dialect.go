package llmtest

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"net/http"
	"sync"

	"belay/internal/base/llm"
)

// dialect is the server's side of a wire. It shares no code with the clients, so
// that a mistake in one is not also in the other.
type dialect struct {
	// open checks the fields around the messages, adds the system prompt to the
	// request if that is one of them, and returns the messages.
	open  func(*Request, body) ([]json.RawMessage, error)
	read  func(json.RawMessage) (entry, error)
	check func(*Request) error

	speak, end              func(http.ResponseWriter, answer)
	overload                string
	staleCode, staleMessage string
}

var dialects = map[llm.Wire]dialect{
	llm.Chat: chatDialect, llm.Responses: responsesDialect, llm.Anthropic: anthropicDialect,
}

// body has the fields of a request on any wire.
type body struct {
	Model, Instructions string
	Tools               json.RawMessage
	Messages, Input     []json.RawMessage
	System              []json.RawMessage
	Store               *bool
	MaxTokens           int `json:"max_tokens"`
	Thinking            struct {
		Type   string
		Budget int `json:"budget_tokens"`
	}
}

// entry is one element of a request's list of messages.
type entry struct {
	messages []Message
	units    []unit
	markers  int
}

// unit is the least that a prompt grows by: a message, an item or a block.
type unit struct {
	raw       string
	digest    uint64
	role      string
	message   int  // its place in Messages
	opens     bool // it is the first block of an Anthropic message
	thought   string
	signature string
}

var seed = maphash.MakeSeed()

func newUnit(role, raw string) unit {
	return unit{raw: raw, digest: maphash.String(seed, raw), role: role}
}

// entries remembers what it has read, since each request repeats the last.
type entries struct {
	mu    sync.Mutex
	byRaw map[llm.Wire]map[string]entry
}

func (es *entries) read(wire llm.Wire, raw json.RawMessage) (entry, error) {
	es.mu.Lock()
	defer es.mu.Unlock()
	if e, known := es.byRaw[wire][string(raw)]; known {
		return e, nil
	}
	if es.byRaw == nil {
		es.byRaw = map[llm.Wire]map[string]entry{llm.Chat: {}, llm.Responses: {}, llm.Anthropic: {}}
	}
	e, err := dialects[wire].read(raw)
	if err == nil {
		es.byRaw[wire][string(raw)] = e
	}
	return e, err
}

// verify checks that each piece of signed reasoning is this server's answer to
// exactly what precedes it, and prepares r to sign more.
func (r *Request) verify(secret string) (err error) {
	const prime = 1099511628211
	chain := maphash.String(seed, secret+string(r.tools))
	prompt := chain // as it was before the reply in hand
	for _, u := range r.units {
		if u.signature != "" && u.signature != sign(prompt, u.thought) && err == nil {
			err = fmt.Errorf("message %d replays reasoning that is bound to another prompt or server", u.message)
		}
		chain = (chain ^ u.digest) * prime
		if u.role != "assistant" {
			prompt = chain
		}
	}
	r.prompt = prompt
	return err
}

func sign(prompt uint64, thought string) string {
	return fmt.Sprintf("%016x%016x", prompt, maphash.String(seed, thought))
}

// answer is what a turn says, for a dialect to send.
type answer struct {
	thoughts      []thought
	text          string
	calls         []ReplayedCall
	input, output int
	ending
}

type thought struct{ text, signature string }

func (r *Request) answer(text string, calls []ToolCall) answer {
	a := answer{text: text, input: len(r.Raw) / 4, ending: r.style.ending}
	size := len(text)
	for _, t := range r.style.thoughts {
		a.thoughts = append(a.thoughts, thought{t, sign(r.prompt, t)})
		size += len(t)
	}
	for i, call := range calls {
		// Counting the history keeps ids unique across a Reset or a new server.
		a.calls = append(a.calls, ReplayedCall{
			fmt.Sprintf("call_%d_%d", len(r.Messages), i), Function{call.Name, call.arguments()},
		})
		size += len(a.calls[i].Arguments)
	}
	a.output = size/4 + 1
	return a
}
