package session

import (
	"fmt"
	"slices"
	"strings"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/question"
)

const (
	// maxQuestions is how many can be under way in a session.
	maxQuestions = 32
	// keptQuestions is enough finished ones to recognise an answer that is sent twice.
	keptQuestions = 16
)

// OfQuestion returns the session that a question's id names.
func OfQuestion(id string) ID {
	prefix, _, _ := strings.Cut(id, "-")
	return ID(prefix)
}

// Ask returns the event that stores a new question, which is named after it. An
// orphan that it repeats gives way to it.
func (s State) Ask(q question.Question) ([]event.Payload, error) {
	payloads := s.ChangeQuestions(func(old question.Question) question.Question {
		if old.State == question.Orphaned && q.Repeats(old) {
			return old.Withdraw()
		}
		return old
	})
	if len(s.questions(func(q question.Question) bool { return !q.Final() }))-len(payloads) >= maxQuestions {
		return nil, fault.New(fault.Invalid, "%d questions are already waiting for the user.", maxQuestions)
	}
	q.ID = fmt.Sprintf("%s-%d", s.ID, s.Seq+len(payloads)+1)
	return append(payloads, event.QuestionChange{Question: q}), nil
}

// ChangeQuestions returns an event for each question whose state change moves.
func (s State) ChangeQuestions(change func(question.Question) question.Question) (payloads []event.Payload) {
	for _, q := range s.Questions {
		if next := change(q); next.State != q.State {
			payloads = append(payloads, event.QuestionChange{Question: next})
		}
	}
	return payloads
}

func (s State) questions(wanted func(question.Question) bool) (found []question.Question) {
	for _, q := range s.Questions {
		if wanted(q) {
			found = append(found, q)
		}
	}
	return found
}

func (s State) first(wanted func(question.Question) bool) (question.Question, bool) {
	if i := slices.IndexFunc(s.Questions, wanted); i >= 0 {
		return s.Questions[i], true
	}
	return question.Question{}, false
}

// Question finds one of the latest questions.
func (s State) Question(id string) (question.Question, bool) {
	return s.first(func(q question.Question) bool { return q.ID == id })
}

// BlockingQuestion returns the unfinished question of Belay's own that the next call waits
// for, if there is one. While there is, that call has certainly changed nothing.
func (s State) BlockingQuestion() (question.Question, bool) {
	return s.first(func(q question.Question) bool {
		return !q.Final() && q.Origin.Kind == question.Belay && !q.Origin.Background && len(s.Pending) > 0 &&
			q.Origin.CallID == s.Pending[0].ID
	})
}

// Carried returns the question whose answer, carried into this turn, serves for q.
func (s State) Carried(q question.Question) (question.Question, bool) {
	return s.first(func(old question.Question) bool {
		return s.Turn.Open && old.CarriedIn == s.Turn.Began && q.Repeats(old)
	})
}

// Unanswered returns the questions that the user can answer.
func (s State) Unanswered() []question.Question { return s.questions(question.Question.Unanswered) }

// Awaited returns those of them that the work is not done without: all but what was put off.
func (s State) Awaited() []question.Question {
	return s.questions(func(q question.Question) bool { return q.Unanswered() && !q.PutOff() })
}

// Undelivered returns those whose answers the model has yet to be told.
func (s State) Undelivered() []question.Question { return s.questions(question.Question.Undelivered) }

// HasNewAnswer reports whether the user has given an answer that the work has yet to use.
func (s State) HasNewAnswer() bool {
	q, held := s.BlockingQuestion()
	return held && q.State == question.Answered || s.Undelivered() != nil
}

// AwaitsUser reports whether work cannot go on until a question is answered.
func (s State) AwaitsUser() bool {
	_, waits := s.first(func(q question.Question) bool { return q.State == question.Open && !q.Origin.Background })
	return waits || s.claimAwaitsAnswers()
}

// claimWaits reports whether the model has nothing to do until it hears from the
// user or a subagent.
func (s State) claimWaits() bool {
	return s.Progress.Awaiting && (s.Awaited() != nil || len(s.Children) > 0) && !s.HasWakeReason() &&
		len(s.Queue) == 0
}

func (s State) claimAwaitsAnswers() bool {
	return s.claimWaits() && s.Awaited() != nil
}

func (s *State) keepQuestion(q question.Question) {
	if q.PutOff() {
		s.Progress.keepPutOff(q)
	}
	if q.Final() && q.CarriedIn == 0 && q.Approval != nil {
		brief := *q.Approval
		brief.Diff, brief.Arguments = "", ""
		q.Approval = &brief
	}
	all := slices.Clone(s.Questions)
	if i := slices.IndexFunc(all, func(old question.Question) bool { return old.ID == q.ID }); i >= 0 {
		all[i] = q
	} else {
		all = append(all, q)
	}
	s.Questions = all
	if len(s.questions(question.Question.Final)) > keptQuestions {
		oldest := slices.IndexFunc(all, question.Question.Final)
		s.Questions = slices.Delete(all, oldest, oldest+1)
	}
}
