package agent

import (
	"context"
	"fmt"

	"belay/internal/event"
	"belay/internal/llm"
	"belay/internal/permission"
	"belay/internal/question"
	"belay/internal/session"
	"belay/internal/tool"
)

// permit reports whether the call may run now. If not, it has been closed, or
// a question about it has been stored.
func (a *Agent) permit(s session.State, call llm.Call, action tool.Action) (bool, error) {
	if _, asked := s.Approval(); asked {
		return a.settle(call, action)
	}
	switch a.policy().Decide(action.Request).Decision {
	case permission.Allow:
		return true, nil
	case permission.AskUser:
		return false, a.ask(call, action)
	default:
		return false, a.record(closed(call, event.Refused, readOnly))
	}
}

const readOnly = "Refused: the session is read-only. Describe the change instead of making it."

func (a *Agent) ask(call llm.Call, action tool.Action) error {
	approval := question.Approval{CallID: call.ID, Tool: call.Name, Effect: action.Effect, Subject: action.Subject}
	if action.Preview != nil {
		change, err := action.Preview()
		if err != nil { // nobody need be asked about an edit that cannot be made
			return a.record(closed(call, event.Failed, err.Error()))
		}
		approval.Diff = change.Diff
	}
	_, err := a.Log.Update(func(s session.State) ([]event.Payload, error) {
		q := question.Question{ID: s.NextQuestionID(), State: question.Open, Approval: approval}
		return []event.Payload{event.QuestionChange{Question: q}}, nil
	})
	return err
}

// settle finishes the question about a call: it uses up the answer or, if the
// mode has changed so that none is needed, withdraws the question.
func (a *Agent) settle(call llm.Call, action tool.Action) (allowed bool, err error) {
	_, err = a.Log.Update(func(s session.State) ([]event.Payload, error) {
		q, _ := s.Approval()
		settled, refusal := event.QuestionChange{Question: q.Withdraw()}, ""
		if q.State == question.Answered {
			settled.Question = q.Consume()
			refusal = a.heed(*q.Answer, action.Request)
		}
		if refusal == "" && a.Mode == permission.ReadOnly {
			refusal = readOnly
		}
		if allowed = refusal == ""; allowed {
			return []event.Payload{settled}, nil
		}
		return []event.Payload{settled, closed(call, event.Refused, refusal)}, nil
	})
	return allowed, err
}

// heed takes in an answer, and returns what to tell the model if it is a no.
func (a *Agent) heed(answer question.Answer, request permission.Request) (refusal string) {
	switch {
	case answer.Decision == question.Session:
		*a.Grants = append(*a.Grants, a.policy().Decide(request).Remember...)
	case answer.Decision == question.Deny && answer.Reason != "":
		return fmt.Sprintf("The user denied this call, and said: %s", answer.Reason)
	case answer.Decision == question.Deny:
		return "The user denied this call."
	}
	return ""
}

// awaitAnswer waits for the user or, with nobody there, ends the run and leaves
// the question open.
func (a *Agent) awaitAnswer(ctx context.Context) error {
	if a.Attended {
		a.Log.Wait(ctx)
		return nil
	}
	_, err := a.Log.Update(func(s session.State) ([]event.Payload, error) {
		if !s.AwaitsUser() || s.Run.Stopping {
			return nil, nil
		}
		return []event.Payload{event.RunEnd{}}, nil
	})
	return err
}

func (a *Agent) policy() permission.Policy {
	return permission.Policy{Mode: a.Mode, Grants: *a.Grants, Sandboxed: a.Mode.ConfinesShell()}
}
