package session

import (
	"slices"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/question"
)

// keptPutOff is how many of a goal's put-off calls are on record in its state.
const keptPutOff = 50

// PutOff is a call that needed approval while the work went on without it.
type PutOff struct {
	Question string            `json:"question"`
	Tool     string            `json:"tool"`
	Subject  string            `json:"subject" doc:"The first line of the path, the command or the URL."`
	Reason   string            `json:"reason" doc:"Why it needed approval."`
	Decision question.Decision `json:"decision,omitempty" enum:"once,session,always,deny" doc:"Absent if the user has not answered."`
}

func (p *Progress) keepPutOff(q question.Question) {
	call := PutOff{
		Question: q.ID,
		Tool:     q.Approval.Tool,
		Subject:  TitleOf(q.Approval.Subject),
		Reason:   q.Approval.Reason,
	}
	if q.Answer != nil {
		call.Decision = q.Answer.Decision
	}
	if i := slices.IndexFunc(p.PutOff, func(old PutOff) bool { return old.Question == q.ID }); i >= 0 {
		p.PutOff = slices.Clone(p.PutOff)
		p.PutOff[i] = call
	} else if q.State == question.Open {
		p.PutOff = keepLast(p.PutOff, call, keptPutOff)
	}
}

// IsPutOff reports whether the user has yet to answer about the same call.
func (s State) IsPutOff(call *question.Approval) bool {
	_, found := s.first(func(q question.Question) bool {
		return q.PutOff() && q.Unanswered() && q.Approval.Covers(call)
	})
	return found
}

// LateAnswer returns the answered question about the same call, which was put off, if
// that answer is new or was told to the model in this turn.
func (s State) LateAnswer(call *question.Approval) (question.Question, bool) {
	return s.first(func(q question.Question) bool {
		toldThisTurn := s.Turn.Open && q.CarriedIn == s.Turn.Began
		return q.PutOff() && (q.Undelivered() || toldThisTurn) && q.Approval.Covers(call)
	})
}

// withdrawPutOff closes the questions about what was put off, when the goal no longer needs it.
func (s State) withdrawPutOff() []event.Payload {
	return s.ChangeQuestions(func(q question.Question) question.Question {
		if q.PutOff() {
			return q.Withdraw()
		}
		return q
	})
}

// StoppedForAnswer reports whether the goal stands still only until the user answers: the
// model could not go on without, or Belay was closed while a question was open.
func (s State) StoppedForAnswer() bool {
	switch reason := reasonCode(s.Goal); s.Goal.Phase {
	case goal.Blocked:
		return reason == goal.ModelReported
	case goal.Paused:
		return reason == goal.ByUser && s.Run.KeepsQuestions
	default:
		return false
	}
}
