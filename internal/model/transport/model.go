// Package transport owns what the wires share: the connection and its stall
// limits, event streams, the request that grows at its end, and a history that
// any server accepts. A wire adds only its encoding.
//
// It reads leniently, since no two servers send quite the same stream, but it
// never guesses: a stream that is cut or unreadable is an error, and a call's
// arguments are passed on as the model wrote them. It repeats a request only
// after removing something that the server refused; other retries are the
// caller's.
package transport

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"belay/internal/base/llm"
)

// Protocol is what sets one wire apart.
type Protocol struct {
	Path string
	Noun string // what its replies are called, such as "a chat completion"
	// EndsAtDone says that [DONE] alone proves a reply whole.
	EndsAtDone bool
	// Optional holds the words, in lower case, with which a server refuses a
	// field that the request can do without.
	Optional []string
	Begin    func(Opening) Request
	Read     func(*Stream) Reader
}

// Opening is everything that precedes a request's messages.
type Opening struct {
	llm.Profile
	Host    string
	System  string
	Tools   []llm.ToolSpec
	Refused map[string]bool            // which of Protocol.Optional the server has said
	Fields  map[string]json.RawMessage // the user's, which take the place of the wire's own
}

// Start returns the beginning of a request's body: the model, and the user's fields.
func (o Opening) Start() Body {
	b := Body{given: o.Fields}
	b.Write(`{"stream":true,"model":`, o.ID)
	for _, name := range slices.Sorted(maps.Keys(o.Fields)) {
		b.Write(",", name)
		b.Write(":", o.Fields[name])
	}
	return b
}

// Request is a wire's encoding of a conversation.
type Request interface {
	// Append takes a message that is fit to send: see history.fit.
	Append(llm.Message)
	// Parts returns the body. Later appends leave the parts as they are.
	Parts() ([][]byte, error)
}

// staleWords are how servers refuse replayed reasoning.
var staleWords = []string{
	"invalid_encrypted_content", "encrypted content", "encrypted_content", "'rs_", "of type 'reasoning'",
	"invalid `signature`", "invalid signature", "redacted_thinking", "bound to a different conversation",
	"thinking.signature", "thought signature", "thought_signature", "reasoning_details",
}

// NewModel returns the model p at a server that speaks a protocol.
func NewModel(e llm.Endpoint, p llm.Profile, protocol Protocol) llm.Model {
	server := NewServer(e)
	server.session = p.CacheKey
	return &model{server, p, protocol, llm.DecodeFields[json.RawMessage](e.Body)}
}

type model struct {
	server   Server
	profile  llm.Profile
	protocol Protocol
	fields   map[string]json.RawMessage
}

func (m *model) Name() string { return m.profile.Name }

func (m *model) Open(system string, tools []llm.ToolSpec) llm.Conversation {
	c := &conversation{
		model: m,
		opening: Opening{
			Profile: m.profile, Host: m.server.Host(), System: system, Tools: tools, Refused: map[string]bool{},
			Fields: m.fields,
		},
		history: newHistory(m.profile, m.server),
	}
	c.encode()
	return c
}

type conversation struct {
	*model
	opening Opening
	history *history
	request Request
}

func (c *conversation) encode() {
	c.request = c.protocol.Begin(c.opening)
	for _, m := range c.history.messages {
		c.request.Append(m)
	}
}

func (c *conversation) Append(m llm.Message) { c.request.Append(c.history.add(m)) }

func (c *conversation) Stream(ctx context.Context, onDelta func(llm.Delta)) (llm.Reply, error) {
	for {
		stream := &Stream{
			Server: c.server, Tools: c.opening.Tools, protocol: c.protocol, history: c.history, onDelta: onDelta,
		}
		reply, err := c.attempt(ctx, stream)
		refused, ok := errors.AsType[refusal](err)
		if !ok {
			return reply, err
		}
		// Deltas that were heard cannot be taken back from here.
		if !c.concede(refused.body) || stream.size > 0 {
			return llm.Reply{}, refused.error
		}
	}
}

// concede removes what a server has refused, and reports whether there was any.
// Nothing can be removed twice, so the attempts end.
func (c *conversation) concede(body string) bool {
	says := func(words string) bool { return strings.Contains(body, words) }
	optional := slices.IndexFunc(c.protocol.Optional, func(words string) bool {
		return says(words) && !c.opening.Refused[words]
	})
	if optional >= 0 {
		c.opening.Refused[c.protocol.Optional[optional]] = true
	} else if !slices.ContainsFunc(staleWords, says) || !c.history.dropSigned() {
		return false
	}
	c.encode()
	return true
}

func (c *conversation) attempt(ctx context.Context, stream *Stream) (llm.Reply, error) {
	body, err := c.request.Parts()
	if err != nil {
		return llm.Reply{}, c.server.Fail(llm.BadRequest, "Belay could not encode it: "+err.Error())
	}
	watch := newWatchdog(ctx, c.server.patience)
	defer watch.stop()
	stream.watch = watch

	var reply llm.Reply
	response, err := c.server.send(watch.ctx, http.MethodPost, c.protocol.Path, body...)
	if err == nil {
		defer response.Body.Close()
		reply, err = stream.read(response)
	}
	switch {
	case err == nil:
		return reply, nil
	case ctx.Err() != nil:
		return llm.Reply{}, ctx.Err()
	case watch.ctx.Err() != nil && stream.Stage < Over:
		return llm.Reply{}, c.server.Fail(llm.Unavailable, context.Cause(watch.ctx).Error())
	default:
		return llm.Reply{}, err
	}
}
