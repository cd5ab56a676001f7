package agent

import (
	"context"
	"errors"
	"strings"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/extend/mcp"
	"belay/internal/extend/skill"
	"belay/internal/work/prompt"
)

// serverPromptsDue returns the texts, next to be sent, that may name an MCP server's prompt.
func serverPromptsDue(s session.State) (texts []string) {
	add := func(text string) {
		if strings.HasPrefix(strings.TrimSpace(text), "/mcp__") {
			texts = append(texts, text)
		}
	}
	if s.PendingNotices.Skill && s.Goal.Phase == goal.Active {
		add(s.Goal.Objective)
	}
	for _, m := range s.Deliverable() {
		if m.From != event.FromAgent {
			add(m.Text)
		}
	}
	return texts
}

// fetchServerPrompts asks the servers now, since the log cannot be held while they answer.
func (a *Agent) fetchServerPrompts(ctx context.Context, s session.State) error {
	fetched := map[string][]event.Payload{}
	for _, message := range serverPromptsDue(s) {
		words := skill.Words(message)
		text, err := a.Kit.Shared.Prompt(ctx, words[0][1:], words[1:])
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, mcp.ErrNoPrompt):
			fetched[message] = nil
		case err != nil:
			why := a.Secrets.Redact(err.Error())
			fetched[message] = []event.Payload{event.Caution{Text: why}, prompt.ServerPromptFailure(why)}
		default:
			fetched[message] = []event.Payload{prompt.ServerPrompt(words[0][1:], a.Secrets.Redact(text))}
		}
	}
	a.conversation.serverPrompts = fetched
	return nil
}

// awaitsServerPrompt reports whether a message has arrived since they were fetched.
func (c *conversation) awaitsServerPrompt(s session.State) bool {
	for _, message := range serverPromptsDue(s) {
		if _, fetched := c.serverPrompts[message]; !fetched {
			return true
		}
	}
	return false
}
