package agent

import (
	"context"
	"errors"
	"strings"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/extend/skill"
	"belay/internal/work/prompt"
)

// A conversation is what the model has been sent in this run, kept level with the
// log. It is only a cache: a new run rebuilds it.
type conversation struct {
	log      Log
	library  Library
	remember func(event.Receipt) // tells the tools what the model has read

	history    *prompt.History
	threads    map[llm.Model]*thread
	summarised int // the epoch for which a summary was last asked

	serverPrompts map[string][]event.Payload // what follows each message that names one
}

// thread is the history as encoded for one model.
type thread struct {
	llm.Conversation
	length int
}

var errOutdated = errors.New("the request no longer matches the log")

// catchUp brings the history, and the tools' memory of what the model has read,
// level with the log.
func (c *conversation) catchUp(s session.State) error {
	old := c.history
	history, err := old.CatchUp(s, c.library, func(after, upTo int, visit func(event.Event)) error {
		return c.log.Conversation(after, upTo, func(e event.Event) {
			if result, ok := e.Data.(event.ToolResult); ok {
				c.remember(result.Receipt)
			}
			visit(e)
		})
	})
	c.history = history
	if history != old {
		c.threads = map[llm.Model]*thread{}
	}
	return err
}

// thread returns a model's conversation, with all that it has yet to be given.
func (c *conversation) thread(model llm.Model) llm.Conversation {
	t := c.threads[model]
	if t == nil {
		t = &thread{Conversation: model.Open(c.history.System, c.history.Specs())}
		c.threads[model] = t
	}
	for ; t.length < len(c.history.Entries); t.length++ {
		t.Append(c.history.Entries[t.length].Message)
	}
	return t.Conversation
}

// news returns the events that tell the model what has changed or arrived.
func (c *conversation) news(s session.State) ([]event.Payload, error) {
	if c.awaitsServerPrompt(s) {
		return nil, nil
	}
	active, err := c.library.ActiveMemory(s)
	if err != nil {
		return nil, err
	}
	payloads := prompt.Updates(s)
	if change := prompt.ContextUpdate(s, active); change != nil {
		payloads = append([]event.Payload{change}, payloads...)
	}
	if s.PendingNotices.Goal && !s.GoalAwaitsHooks() {
		invoked, err := c.objectiveSkill(s)
		if err != nil {
			return nil, err
		}
		payloads = append(payloads, invoked...)
	}
	for _, m := range s.Deliverable() {
		payloads = append(payloads, event.UserMessage{ID: m.ID, Text: m.Text, From: m.From, Images: m.Images})
		if m.From != event.FromAgent && strings.HasPrefix(strings.TrimSpace(m.Text), "/") {
			invoked, err := c.invokeSkill(s, m.Text)
			if err != nil {
				return nil, err
			}
			payloads = append(payloads, invoked...)
		}
	}
	return payloads, nil
}

// objectiveSkill returns the notice that follows an objective of the form "/name …",
// when the model is first set to work on it.
func (c *conversation) objectiveSkill(s session.State) ([]event.Payload, error) {
	if !s.PendingNotices.Skill || s.Goal.Phase != goal.Active {
		return nil, nil
	}
	return c.invokeSkill(s, s.Goal.Objective)
}

func (c *conversation) invokeSkill(s session.State, text string) ([]event.Payload, error) {
	if fetched := c.serverPrompts[text]; fetched != nil {
		return fetched, nil
	}
	var skills []skill.Skill
	err := c.library.Blob(s.Context.Skills, &skills)
	return prompt.Invocation(skills, text), err
}

// stillCurrent keeps a retry from sending a memory or a rule that the user has
// withdrawn during the wait.
func (c *conversation) stillCurrent() error {
	s, err := c.log.State()
	if err != nil {
		return err
	}
	news, err := c.news(s)
	if len(news) > 0 || c.awaitsServerPrompt(s) {
		return errOutdated
	}
	return err
}

// noteDrift looks at the instructions on disk, and records a difference from
// the pin for the user to see.
func (c *conversation) noteDrift(ctx context.Context, s session.State) error {
	live := c.library.LiveFingerprint(ctx, s)
	if live == s.Context.Drift.Fingerprint || live == s.Context.Pin().Fingerprint {
		return nil
	}
	if ctx.Err() != nil { // so the look was cut short
		return ctx.Err()
	}
	return record(c.log, event.Drift{Fingerprint: live})
}
