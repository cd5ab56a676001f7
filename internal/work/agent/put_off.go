package agent

import (
	"cmp"

	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/core/session"
)

// putOffNote follows the reason for the question, in the result of a call that was put off.
const putOffNote = "The user has been asked, and may not answer for hours. Do not get the same thing done by other " +
	"means. Go on with all that does not need it. You will be told the answer, and can then repeat the call. " +
	"Report that you are blocked only if you cannot finish without it."

// putsOff reports whether the work goes on without a call that needs approval. It does in
// auto, except in a chat with someone who is there to answer.
func (a *Agent) putsOff() bool {
	root := cmp.Or(a.Parent, a)
	return root.Permissions.Policy().Mode == permission.Auto && (root.CarriesGoal.Load() || !root.Attended)
}

// putOff stores an approval that nothing waits for, unless the same one is open already.
func putOff(log Log, origin question.Origin, approval *question.Approval) error {
	origin.Kind, origin.Background = question.Belay, true
	q := question.Question{State: question.Open, Origin: origin, Approval: approval}
	return update(log, func(s session.State) ([]event.Payload, error) {
		if s.IsPutOff(approval) {
			return nil, nil
		}
		return s.Ask(q)
	})
}

// takeLateAnswer returns the user's answer about a call that was put off and is now made again.
// An approval is used up by that, before the call runs. A denial holds for the turn.
func takeLateAnswer(log Log, approval *question.Approval) (q question.Question, found bool, err error) {
	err = update(log, func(s session.State) ([]event.Payload, error) {
		q, found = s.LateAnswer(approval)
		if !found || q.Answer.Decision == question.Deny {
			return nil, nil
		}
		used := q.Consume()
		used.CarriedIn = 0
		return []event.Payload{event.QuestionChange{Question: used}}, nil
	})
	return q, found, err
}

// grantLateAnswers adds the rules that the user has allowed for the session in answer
// to what was put off. The model need not repeat that very call to gain by them.
func (a *Agent) grantLateAnswers(s session.State) {
	for _, q := range s.Undelivered() {
		if q.PutOff() && q.Answer.Decision == question.Session {
			a.Permissions.Grant(q.Approval.Remember)
		}
	}
}
