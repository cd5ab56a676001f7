package agent

import (
	"errors"
	"time"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/question"
	"belay/internal/core/session"
)

// pauseAtLimit stops work that is out of budget or going in circles.
func pauseAtLimit(s session.State) ([]event.Payload, error) {
	reason := s.PauseReason()
	if s.Goal.Phase != goal.Active {
		return nil, errors.New(reason.Message)
	}
	paused, err := pause(s, reason)
	if s.Turn.Open && s.Turn.Steps > 0 { // left open, a turn of the user's would go on as a chat
		paused = append(paused, event.TurnEnd{})
	}
	return paused, err
}

// pause is refused if no goal is active.
func pause(s session.State, reason goal.Reason) ([]event.Payload, error) {
	return s.ChangeGoal(goal.Command{Action: goal.Pause, By: goal.Belay, Reason: reason})
}

// fail ends the run and pauses the goal that it carried. The turn stays open,
// so that going on repeats the move that failed.
func (a *Agent) fail(cause error) error {
	reason := goal.Reason{Code: goal.Failed, Message: cause.Error()}
	if fault.CodeOf(cause) == fault.Provider {
		reason.Code = goal.ProviderFailed
	}
	err := update(a.Log, func(s session.State) ([]event.Payload, error) {
		payloads, _ := pause(s, reason) // there may be no goal
		payloads = append(payloads, s.ChangeQuestions(question.Question.Abandon)...)
		return append(payloads, event.RunEnd{Error: new(fault.ReplyFor(cause).Error)}), nil
	})
	diag.Dropped("recording a run's failure", err) // the session then shows as interrupted
	return cause
}

const outcomeUnknown = "Interrupted, outcome unknown: Belay stopped before this call's result was saved. " +
	"It was not run again. Look at the present state before you repeat it."

// Recover returns the events that close what was left by an owner that died. Any
// of its calls may have run, so none is run again. Calls behind an unfinished
// question of Belay's own have not started, and stay.
func Recover(s session.State) []event.Payload {
	payloads := append(s.ChangeQuestions(question.Question.Abandon), lostChildren(s)...)
	if _, held := s.BlockingQuestion(); held {
		return payloads
	}
	return append(payloads, closeLost(s)...)
}

// closeLost closes the calls of an owner that died. The time since then was not spent on them.
func closeLost(s session.State) []event.Payload {
	if len(s.Pending) == 0 {
		return nil
	}
	gap := event.RunGap{Seconds: time.Since(s.Updated).Seconds()}
	return append([]event.Payload{gap}, closeAll(s.Pending, event.Interrupted, outcomeUnknown)...)
}

// StopEvents returns the events that stop a session's work. Only its owner knows that
// the pending calls have not started.
func StopEvents(s session.State, owner bool) []event.Payload {
	_, held := s.BlockingQuestion()
	payloads := s.ChangeQuestions(func(q question.Question) question.Question {
		if q.PutOff() && s.Goal.Exists() && s.Goal.Phase != goal.Complete { // the model still expects its answer
			return q
		}
		return q.Withdraw()
	})
	switch keeps := s.Run.Open && s.Run.KeepsQuestions; {
	case keeps && held:
		return []event.Payload{event.RunEnd{}}
	case keeps:
		payloads = s.ChangeQuestions(question.Question.Abandon)
	}
	if !owner {
		payloads = append(payloads, lostChildren(s)...)
	}
	if held || owner {
		payloads = append(payloads, closeAll(s.Pending, event.Refused, "Not run: the user stopped the work.")...)
	} else {
		payloads = append(payloads, closeLost(s)...)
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
