package agent

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"belay/internal/event"
	"belay/internal/llm"
	"belay/internal/permission"
	"belay/internal/prompt"
	"belay/internal/session"
	"belay/internal/tool"
)

const parallelReads = 8

// runCalls closes the next pending call or, if that is a read, all the reads
// up to the next call that is not.
func (a *Agent) runCalls(ctx context.Context, s session.State) error {
	if a.history == nil { // going on after a question: recall what was read before it
		if err := a.catchUp(s); err != nil {
			return err
		}
	}
	call := s.Pending[0]
	action, err := a.Tools.Prepare(call, sessionTools{a})
	if err != nil {
		return a.record(closed(call, event.Refused, err.Error()))
	}
	if action.Effect == permission.Read {
		return a.runReads(ctx, s)
	}
	if action.Effect == permission.Write && len(a.unsentScopes(s, call)) > 0 {
		return a.record(a.touching(s, call, closed(call, event.Refused,
			"Not changed yet: this folder has instructions of its own, which follow. Read them, then repeat the call if it agrees with them.")))
	}
	changes := action.Effect != permission.Note
	if changes {
		// Before an approval is used up, so that a stop here leaves it unused.
		if _, err := a.freeze(ctx); err != nil {
			return err
		}
	}
	if allowed, err := a.permit(s, call, action); err != nil || !allowed {
		return err
	}
	if changes {
		defer a.Files.Touched()
	}
	return a.record(a.touching(s, call, perform(ctx, s, call, action)))
}

func (a *Agent) runReads(ctx context.Context, s session.State) error {
	var group errgroup.Group
	group.SetLimit(parallelReads)
	results := make([]event.Payload, len(s.Pending))
	count := 0
	for i, call := range s.Pending {
		action, err := a.Tools.Prepare(call, sessionTools{a})
		if err != nil || action.Effect != permission.Read {
			break
		}
		count++
		group.Go(func() error {
			results[i] = a.touching(s, call, perform(ctx, s, call, action))
			return nil
		})
	}
	return errors.Join(group.Wait(), a.record(results[:count]...))
}

func perform(ctx context.Context, s session.State, call llm.Call, action tool.Action) event.ToolResult {
	receipt, err := action.Run(ctx)
	switch {
	case errors.Is(err, context.Canceled):
		return closed(call, event.Interrupted, "Interrupted: the user stopped the work.")
	case err != nil:
		return closed(call, event.Failed, err.Error())
	default:
		receipt.Output = prompt.Clip(receipt.Output, s.Window().ResultBytes()/s.Turn.Width)
		return result(call, receipt)
	}
}

func result(call llm.Call, receipt event.Receipt) event.ToolResult {
	return event.ToolResult{CallID: call.ID, Tool: call.Name, Subject: tool.Subject(call), Receipt: receipt}
}

func closed(call llm.Call, outcome event.Outcome, text string) event.ToolResult {
	return result(call, event.Receipt{Outcome: outcome, Output: text})
}

// Recover returns the events that close the calls left by an owner that died.
// Any of them may have run, so none is run again. Calls behind an unfinished
// question have not started, and stay.
func Recover(s session.State) []event.Payload {
	if _, asked := s.Approval(); asked {
		return nil
	}
	return closeAll(s.Pending, event.Interrupted,
		"Interrupted, outcome unknown: Belay stopped before this call's result was saved. It was not run again. Look at the present state before you repeat it.")
}

// Halt returns the events that stop a session's work. Only its owner knows that
// the pending calls have not started.
func Halt(s session.State, owner bool) []event.Payload {
	var payloads []event.Payload
	q, asked := s.Approval()
	if asked {
		payloads = append(payloads, event.QuestionChange{Question: q.Withdraw()})
	}
	if asked || owner {
		payloads = append(payloads, closeAll(s.Pending, event.Refused, "Not run: the user stopped the work.")...)
	} else {
		payloads = Recover(s)
	}
	if s.Turn.Open && s.Turn.Round == 0 {
		payloads = append(payloads, event.TurnEnd{})
	}
	if s.Run.Open {
		payloads = append(payloads, event.RunEnd{})
	}
	return payloads
}

func closeAll(calls []llm.Call, outcome event.Outcome, text string) []event.Payload {
	payloads := make([]event.Payload, len(calls))
	for i, call := range calls {
		payloads[i] = closed(call, outcome, text)
	}
	return payloads
}
