package agent

import (
	"context"
	"errors"
	"time"

	"belay/internal/event"
	"belay/internal/llm"
	"belay/internal/prompt"
	"belay/internal/session"
	"belay/internal/tool"
)

var errOutdated = errors.New("the request no longer matches the log")

// request asks the model for one step, having first given it what has arrived.
func (a *Agent) request(ctx context.Context, s session.State) error {
	if news, err := a.news(s); err != nil || len(news) > 0 {
		_, err := a.Log.Update(a.news)
		return err
	}
	if err := a.catchUp(s); err != nil {
		return err
	}
	defer a.Draft.Clear()
	reply, err := llm.Ask(ctx, a.conversation, llm.AskOptions{
		Reached: s.Run.Reached,
		OnDelta: a.Draft.Add,
		OnRetry: func(r llm.Retry) error {
			a.Draft.Clear()
			return a.record(event.ModelRetry{Attempt: r.Attempt, Error: r.Err.Error(), Until: time.Now().Add(r.Delay).UTC()})
		},
		BeforeRetry: a.stillCurrent,
	})
	switch wait, postponed := longDelay(err); {
	case errors.Is(err, errOutdated):
		return nil
	case postponed:
		return a.record(wait)
	case err != nil:
		return err
	default:
		return a.record(event.ModelReply{Model: a.Model.Name(), Reply: reply, Cost: a.Price.Of(reply.Usage)})
	}
}

// news returns the events that tell the model what has changed or arrived.
func (a *Agent) news(s session.State) ([]event.Payload, error) {
	active, err := a.Library.ActiveMemory(s)
	if err != nil {
		return nil, err
	}
	payloads := prompt.Updates(s)
	if brief := s.Brief(active); brief != nil {
		payloads = append([]event.Payload{brief}, payloads...)
	}
	for _, text := range s.Queue {
		payloads = append(payloads, event.UserMessage{Text: text})
	}
	return payloads, nil
}

// stillCurrent keeps a retry from sending a memory or a rule that the user has
// withdrawn during the wait.
func (a *Agent) stillCurrent() error {
	s, err := a.Log.State()
	if err != nil {
		return err
	}
	news, err := a.news(s)
	if len(news) > 0 {
		return errOutdated
	}
	return err
}

// catchUp brings the conversation, and the tools' memory of what the model has
// read, level with the log. Nothing reaches the model by any other way.
func (a *Agent) catchUp(s session.State) (err error) {
	if a.conversation == nil || !a.prompt.Covers(s) {
		if a.prompt, err = prompt.Load(s, a.Library); err != nil {
			return err
		}
	}
	if prefix := s.Context.Prefix.Seq; a.conversation == nil || prefix > a.heard {
		a.conversation, a.heard = a.Model.Open(a.prompt.System(), tool.Specs()), 0
	}
	after := a.heard
	a.heard = s.Seq
	return a.Log.Read(after, s.Seq, func(e event.Event) {
		if message, ok := a.prompt.Message(e); ok {
			a.conversation.Append(message)
		}
		if result, ok := e.Data.(event.ToolResult); ok {
			a.Tools.Remember(result.Receipt)
		}
	})
}
