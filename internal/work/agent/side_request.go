package agent

import (
	"context"
	"log/slog"
	"time"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/model/relay"
)

// sideRequest is a request outside the conversation, bounded in time and size.
type sideRequest struct {
	model            *relay.Relay
	purpose          event.Purpose
	system, question string
	time             time.Duration
	bytes            int
	request          relay.Request
}

// ask makes the request if the budget allows it, and records its spending together
// with what use makes of the reply. That is empty if there was no whole one.
func (q sideRequest) ask(
	ctx context.Context, log Log, budget parentBudget, use func(now session.State, reply string) []event.Payload,
) error {
	s, err := log.State()
	if err != nil {
		return err
	}
	var answer relay.Answer
	if (s.Goal.Phase != goal.Active || !s.Goal.Budget.Overspent()) && budget.check() == nil {
		bounded, cancel := context.WithTimeout(ctx, q.time)
		defer cancel()
		q.request.OnDeclined = chargeDeclined(log, budget)
		answer, err = q.model.AskOnce(bounded, q.request, q.system, q.question, q.bytes)
		if err != nil { // its text may quote the conversation
			slog.Warn("side request failed", "purpose", q.purpose, "code", fault.CodeOf(err))
		}
	}
	if answer.Cut { // half a summary would pass for the whole
		answer.Text = ""
	}
	var spent []event.Payload
	if answer.Member != "" {
		spent = append(spent, event.SideRequest{
			Purpose: q.purpose, Model: answer.Member, Usage: answer.Usage, Cost: answer.Cost,
		})
		if err := budget.charge(answer); err != nil {
			return err
		}
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	return update(log, func(now session.State) ([]event.Payload, error) {
		return append(spent, use(now.After(spent...), answer.Text)...), nil
	})
}
