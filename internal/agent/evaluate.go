package agent

import (
	"context"
	"time"

	"belay/internal/event"
	"belay/internal/goal"
	"belay/internal/llm"
	"belay/internal/prompt"
	"belay/internal/session"
)

const (
	evaluationTime  = time.Minute
	evaluationBytes = 16 << 10 // of reply and reasoning together
)

// evaluate asks, once and with no tools, what became of a round that made no
// report. If that fails or is unclear, the goal goes on.
func (a *Agent) evaluate(ctx context.Context, s session.State) error {
	bounded, cancel := context.WithTimeout(ctx, evaluationTime)
	defer cancel()
	conversation := a.Model.Open(prompt.EvaluatorSystem, nil)
	conversation.Append(llm.Message{Role: llm.User, Text: prompt.Evaluation(s)})
	size := 0
	reply, _ := conversation.Stream(bounded, func(delta llm.Delta) { // a failure leaves it empty
		if size += len(delta.Text) + len(delta.Reasoning); size > evaluationBytes {
			cancel()
		}
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	evaluation := prompt.ReadEvaluation(reply.Text)
	evaluation.Usage, evaluation.Cost = reply.Usage, a.Price.Of(reply.Usage)
	_, err := a.Log.Update(func(now session.State) ([]event.Payload, error) {
		if !now.Progress.Unreported || now.Goal.Phase != goal.Active { // it was about other terms
			evaluation.Status = event.Continue
		}
		if evaluation.Status != event.Blocked {
			return []event.Payload{evaluation}, nil
		}
		blocked, err := now.After(evaluation).ChangeGoal(goal.Command{Action: goal.Block, By: goal.Model, Reason: goal.Reason{Code: goal.ModelReported, Message: evaluation.Reason}})
		return append([]event.Payload{evaluation}, blocked...), err
	})
	return err
}
