package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"belay/internal/base/secret"
)

const (
	defaultTimeout = 5 * time.Minute
	mayHaveRun     = "The call may have taken effect, so check before you repeat it."
	// codeUndelivered is the SDK's own error for a request that HTTP failed to carry.
	codeUndelivered = -32005
)

// target is a tool on a server that is ready.
type target struct {
	server *server
	link   *link
	tool   string
	reads  bool // the tool is Belay's own, for resources
}

// Call runs a tool, once. It waits for a server that is starting, and gives one
// that has failed another try. The error is ctx's, or sentences for the model.
func (h *Hub) Call(ctx context.Context, name string, arguments json.RawMessage) (Result, error) {
	arguments = bytes.TrimSpace(arguments)
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = json.RawMessage("{}")
	}
	if arguments[0] != '{' || !json.Valid(arguments) {
		return Result{}, errors.New("The arguments must be one JSON object.")
	}
	waiting, cancel := context.WithTimeout(ctx, h.startLimit)
	defer cancel()
	t, err := h.reach(waiting, name)
	if err != nil {
		return Result{}, err
	}
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	return t.call(ctx, arguments)
}

func (h *Hub) reach(ctx context.Context, name string) (target, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for mayRevive := true; ; mayRevive = false {
		s, tool := h.owner(name)
		switch {
		case s == nil:
			return target{}, fmt.Errorf("No MCP server offers a tool named %s now.", secret.Clip(name, maxNote))
		case s.state == Ready && s.link.life.Err() == nil:
			return target{s, s.link, tool, tool == s.offers.ResourceTool}, nil
		case ctx.Err() != nil:
			return target{}, fmt.Errorf(
				"The MCP server %s is still starting, so the call was not made. Try again later.", s.definition.Name)
		case s.state != Failed:
			h.await(ctx)
		case mayRevive:
			h.start(s.definition)
		default:
			return target{}, fmt.Errorf("The call was not made. %s", s.failure)
		}
	}
}

// owner finds the server that has the tool or, failing that, one that may turn
// out to have it once it is ready. The caller holds the lock.
func (h *Hub) owner(name string) (_ *server, tool string) {
	tools := h.listed()
	if i := slices.IndexFunc(tools, func(t listed) bool { return t.Name == name }); i >= 0 {
		return h.servers[tools[i].Server], tools[i].remote
	}
	for serverName, s := range h.servers {
		if s.state != Ready && mayOwn(serverName, name) {
			return s, ""
		}
	}
	return nil, ""
}

func (t target) call(ctx context.Context, arguments json.RawMessage) (Result, error) {
	name, limit := t.server.definition.Name, cmp.Or(t.server.definition.Timeout, defaultTimeout)
	calling, cancel := context.WithCancel(ctx)
	defer cancel()
	clock := time.AfterFunc(limit, cancel)
	defer clock.Stop()
	defer t.link.enquiries.join(ctx, clock, limit)()
	defer context.AfterFunc(t.link.life, cancel)()
	answer, err := t.ask(calling, arguments)
	if err == nil {
		result := readResult(answer)
		result.Text = t.server.hub.options.Logins.redact(result.Text)
		return result, nil
	}
	if calling.Err() == nil {
		t.link.check(calling)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, sdk.ErrConnectionClosed) || errors.Is(err, errTooLarge) {
		t.link.drop(err)
	}
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case t.link.life.Err() != nil:
		return Result{}, t.link.interruption(ctx, name)
	case calling.Err() != nil:
		return Result{}, fmt.Errorf("The MCP server %s did not answer within %v. %s", name, limit, mayHaveRun)
	case refused && refusal.Code != codeUndelivered:
		return Result{
			Text: fmt.Sprintf("The server answered with an error: %s.", t.server.tidy(refusal.Message)), Failed: true,
		}, nil
	}
	return Result{}, fmt.Errorf("The call to the MCP server %s failed: %s. %s", name, t.server.tidy(err.Error()),
		mayHaveRun)
}

func (t target) ask(ctx context.Context, arguments json.RawMessage) (*sdk.CallToolResult, error) {
	if t.reads {
		return readResource(ctx, t.link.session, arguments)
	}
	return t.link.session.CallTool(ctx, &sdk.CallToolParams{Name: t.tool, Arguments: arguments})
}

// interruption says why a link ended under a call.
func (l *link) interruption(ctx context.Context, server string) error {
	if errors.Is(context.Cause(l.life), context.Canceled) {
		return fmt.Errorf("The MCP server %s was stopped. %s", server, mayHaveRun)
	}
	select {
	case <-l.gone:
		return fmt.Errorf("%s\n%s", l.failure, mayHaveRun)
	case <-ctx.Done():
		return ctx.Err()
	}
}
