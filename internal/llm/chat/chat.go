// Package chat speaks the streaming Chat Completions protocol, as OpenAI and
// the many servers that imitate it do.
//
// It reads leniently, since no two servers send quite the same stream, but it
// never guesses: a stream that is cut or unreadable is an error, and a call's
// arguments are passed on as the model wrote them. It makes one attempt per
// request; llm.Ask owns retries.
package chat

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"

	"belay/internal/llm"
)

// New returns the model that e knows as id. Belay knows it as name.
func New(e Endpoint, name, id string) llm.Model {
	return &model{server: newServer(e), name: name, id: id}
}

type model struct {
	server   server
	name, id string
}

func (m *model) Name() string { return m.name }

func (m *model) Open(system string, tools []llm.ToolSpec) llm.Conversation {
	c := &conversation{model: m, callIDs: map[string]bool{}}
	c.begin(system, tools)
	return c
}

// signsCalls reports whether the model rejects calls that carry no signature.
func (m *model) signsCalls() bool { return strings.Contains(strings.ToLower(m.id), "gemini") }

type conversation struct {
	*model
	// body is the request up to its last message. It is only appended to, so a
	// request in flight can share its bytes.
	body    []byte
	err     error // the first failure to encode, which Stream reports
	callIDs map[string]bool
	thinks  bool // the model has sent reasoning_content, and expects the field back
}

func (c *conversation) Stream(ctx context.Context, onDelta func(llm.Delta)) (llm.Reply, error) {
	if c.err != nil {
		return llm.Reply{}, c.server.fail(llm.BadRequest, "Belay could not encode it: "+c.err.Error())
	}
	watch := newWatchdog(ctx, c.server.patience)
	defer watch.stop()

	reply, err := c.exchange(watch, onDelta)
	switch {
	case err == nil:
		c.identify(reply.Calls)
		return reply, nil
	case ctx.Err() != nil:
		return llm.Reply{}, ctx.Err()
	case watch.ctx.Err() != nil:
		return llm.Reply{}, c.server.fail(llm.Unavailable, context.Cause(watch.ctx).Error())
	default:
		return llm.Reply{}, err
	}
}

func (c *conversation) exchange(watch *watchdog, onDelta func(llm.Delta)) (llm.Reply, error) {
	response, err := c.server.send(watch.ctx, http.MethodPost, "chat/completions", c.body, []byte(bodyEnd))
	if err != nil {
		return llm.Reply{}, err
	}
	defer response.Body.Close()
	r := reader{server: c.server, watch: watch, onDelta: onDelta}
	return r.read(response)
}

// identify gives a new id to each call whose own is missing or already taken.
func (c *conversation) identify(calls []llm.Call) {
	inReply := map[string]bool{}
	for i := range calls {
		id := &calls[i].ID
		for *id == "" || c.callIDs[*id] || inReply[*id] {
			*id = rand.Text()[:9] // Mistral accepts only nine letters and digits
		}
		inReply[*id] = true
	}
}
