package agent

import (
	"context"
	"time"

	"belay/internal/event"
	"belay/internal/llm"
	"belay/internal/prompt"
	"belay/internal/session"
	"belay/internal/tool"
)

// request asks the model for one step, having first given it what has arrived.
func (a *Agent) request(ctx context.Context, s session.State) error {
	if len(arrivals(s)) > 0 {
		_, err := a.Log.Update(func(s session.State) ([]event.Payload, error) { return arrivals(s), nil })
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
	})
	if err != nil {
		return err
	}
	return a.record(event.ModelReply{Model: a.Model.Name(), Reply: reply})
}

func arrivals(s session.State) []event.Payload {
	payloads := prompt.Updates(s)
	for _, text := range s.Queue {
		payloads = append(payloads, event.UserMessage{Text: text})
	}
	return payloads
}

// catchUp brings the conversation, and the tools' memory of what the model has
// read, level with the log. Nothing reaches the model by any other way.
func (a *Agent) catchUp(s session.State) error {
	if a.conversation == nil {
		a.conversation = a.Model.Open(prompt.System(s.Workspace, s.Facts), tool.Specs())
	}
	return a.Log.Read(a.heard, s.Seq, func(e event.Event) {
		a.heard = e.Seq
		if message, ok := prompt.Message(e.Data); ok {
			a.conversation.Append(message)
		}
		if result, ok := e.Data.(event.ToolResult); ok {
			a.Tools.Remember(result.Receipt)
		}
	})
}
