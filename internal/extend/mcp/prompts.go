package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"belay/internal/base/secret"
)

const (
	maxPrompts     = 100
	promptPatience = time.Minute
)

// ErrNoPrompt is for a name that belongs to no server.
var ErrNoPrompt = errors.New("no MCP server has that prompt")

// Prompt is a server's text for the user to send as /Name.
type Prompt struct {
	Name        string     `json:"name"`
	Remote      string     `json:"remote"` // the server's own name for it
	Description string     `json:"description"`
	Arguments   []Argument `json:"arguments"`
}

// Argument is one of a prompt's.
type Argument struct {
	Name     string `json:"name"`
	Required bool   `json:"required"`
}

func (all *offers) addPrompts(ctx context.Context, session *sdk.ClientSession, server string) {
	for listed, err := range session.Prompts(ctx, nil) {
		if err != nil {
			all.note("Its prompts could not be listed.")
			return
		}
		if len(all.Prompts) == maxPrompts {
			all.note(fmt.Sprintf("Only its first %d prompts are used.", maxPrompts))
			return
		}
		p := Prompt{
			Name: plainName(server, secret.Clip(listed.Name, maxNote)), Remote: listed.Name,
			Description: secret.Clip(cmp.Or(listed.Description, listed.Title, listed.Name), maxNote),
		}
		for _, a := range listed.Arguments {
			if a != nil {
				p.Arguments = append(p.Arguments, Argument{a.Name, a.Required})
			}
		}
		all.Prompts = append(all.Prompts, p)
	}
}

// bind gives the words to the arguments in order, and the rest to the last.
func (p Prompt) bind(words []string) (map[string]string, error) {
	values := map[string]string{}
	for i, a := range p.Arguments {
		switch {
		case i >= len(words) && a.Required:
			return nil, fmt.Errorf("/%s needs a value for %s.", p.Name, secret.Clip(a.Name, maxNote))
		case i >= len(words):
		case i == len(p.Arguments)-1:
			values[a.Name] = strings.Join(words[i:], " ")
		default:
			values[a.Name] = words[i]
		}
	}
	return values, nil
}

// Prompt fetches a prompt's text. It waits for a server that is starting.
func (h *Hub) Prompt(ctx context.Context, name string, words []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, promptPatience)
	defer cancel()
	t, p, err := h.reachPrompt(ctx, name)
	if err != nil {
		return "", err
	}
	arguments, err := p.bind(words)
	if err != nil {
		return "", err
	}
	answer, err := t.link.session.GetPrompt(ctx, &sdk.GetPromptParams{Name: p.Remote, Arguments: arguments})
	if err != nil {
		return "", fmt.Errorf("/%s failed: %s.", name, t.server.tidy(err.Error()))
	}
	var parts sdk.CallToolResult
	for _, message := range answer.Messages {
		if message == nil {
			continue
		}
		if _, isImage := message.Content.(*sdk.ImageContent); isImage {
			parts.Content = append(parts.Content, plain("[An image is left out.]")...)
		} else {
			parts.Content = append(parts.Content, message.Content)
		}
	}
	const head, tail = 35_000, 15_000
	return ends(h.options.Logins.redact(readResult(&parts).Text), head, tail), nil
}

func (h *Hub) reachPrompt(ctx context.Context, name string) (target, Prompt, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for {
		failure, starting := ErrNoPrompt, false
		for serverName, s := range h.servers {
			i := slices.IndexFunc(s.offers.Prompts, func(p Prompt) bool { return p.Name == name })
			switch {
			case !mayOwn(serverName, name):
			case s.state == Ready && i >= 0:
				return target{server: s, link: s.link}, s.offers.Prompts[i], nil
			case s.state == Ready:
				failure = fmt.Errorf("The MCP server %s has no prompt /%s.", serverName, name)
			case s.state == Failed:
				failure = errors.New(s.failure)
			default:
				failure, starting = fmt.Errorf("The MCP server %s is still starting.", serverName), true
			}
		}
		if !starting || ctx.Err() != nil {
			return target{}, Prompt{}, failure
		}
		h.await(ctx)
	}
}
