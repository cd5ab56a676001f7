package engine

import (
	"context"

	"belay/internal/config"
	"belay/internal/event"
	"belay/internal/fault"
	"belay/internal/question"
	"belay/internal/session"
	"belay/internal/view"
)

// Questions is the operations on questions.
type Questions struct{ runs *runs }

// QuestionList is the reply of Questions.List.
type QuestionList struct {
	Questions []view.Question `json:"questions"`
}

// List returns the open questions of every session.
func (o Questions) List(context.Context) (QuestionList, error) {
	states, err := o.runs.store.States()
	list := QuestionList{Questions: []view.Question{}}
	for _, s := range states {
		list.Questions = append(list.Questions, view.OpenQuestions(s)...)
	}
	return list, err
}

// Response is the input of Questions.Answer. It has exactly one of its fields.
type Response struct {
	Content *question.Answer `json:"content,omitempty"`
	Decline bool             `json:"decline,omitempty" doc:"For an approval, the same as denying it."`
}

// Answer records the user's decision. It starts no work: a run that is waiting
// goes on, and otherwise the answer keeps until the session is continued.
func (o Questions) Answer(_ context.Context, id string, in Response) (view.Question, error) {
	if (in.Content != nil) == in.Decline {
		return view.Question{}, fault.New(fault.Invalid, "Give either the answer's content or decline it.")
	}
	answer := question.Answer{Decision: question.Deny}
	if in.Content != nil {
		answer = *in.Content
	}
	unknown := fault.New(fault.NotFound, "There is no question %q. `belay question list` shows the open ones.", id)
	var resolved question.Question
	s, err := o.runs.steer(session.OfQuestion(id), func(s session.State) (_ []event.Payload, err error) {
		q, found := s.Question(id)
		if !found {
			return nil, unknown
		}
		if resolved, err = q.Resolve(answer); err != nil || q.State != question.Open {
			return nil, err
		}
		if answer.Decision == question.Always && len(q.Approval.Remember) > 0 {
			// Before the answer is stored, so that one which cannot be kept is refused.
			err = config.Save(o.runs.settings.home, config.PlaceRules(s.Project(), "allow", q.Approval.Remember...))
		}
		return []event.Payload{event.QuestionChange{Question: resolved}}, err
	})
	if fault.CodeOf(err) == fault.NotFound {
		err = unknown
	}
	return view.OfQuestion(s.ID, resolved), err
}
