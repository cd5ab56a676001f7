package sessions

import (
	"context"
	"encoding/json"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/question"
	"belay/internal/core/session"
	"belay/internal/host/config"
	"belay/internal/service/runner"
	"belay/internal/service/settings"
	"belay/internal/service/view"
	"belay/internal/store"
)

// Questions is the operations on questions.
type Questions struct {
	store    *store.Store
	runner   *runner.Runner
	settings settings.Settings
}

// NewQuestions returns the operations, with all that they use.
func NewQuestions(db *store.Store, r *runner.Runner, s settings.Settings) Questions {
	return Questions{store: db, runner: r, settings: s}
}

// QuestionList is the reply of Questions.List.
type QuestionList struct {
	Questions []view.Question `json:"questions"`
}

// List returns the unanswered questions of every session.
func (o Questions) List(context.Context) (QuestionList, error) {
	states, err := o.store.StatesWhere(func(e store.Entry) bool { return e.Asks })
	list := QuestionList{Questions: []view.Question{}}
	for _, s := range states {
		list.Questions = append(list.Questions, view.OpenQuestions(s, o.store.IsRunning(s))...)
	}
	return list, err
}

// Response is the input of Questions.Answer. It has exactly one of its fields.
type Response struct {
	Content json.RawMessage `json:"content,omitempty" doc:"An object that fits the question's schema."`
	Decline bool            `json:"decline,omitempty" doc:"Say no. For an approval, the same as denying it."`
	Cancel  bool            `json:"cancel,omitempty" doc:"Dismiss it without a decision. That too denies an approval."`
}

func (r Response) decision() (question.Decision, error) {
	switch given := r.Content != nil; {
	case given && !r.Decline && !r.Cancel:
		return question.Accept, nil
	case !given && r.Decline && !r.Cancel:
		return question.Decline, nil
	case !given && !r.Decline && r.Cancel:
		return question.Cancel, nil
	default:
		return "", fault.New(fault.Invalid, "Give either the answer's content or decline it.")
	}
}

// Answer records the user's decision. It starts no work: a run that is waiting
// goes on, and otherwise the answer keeps until the session is continued.
func (o Questions) Answer(_ context.Context, id string, in Response) (view.Question, error) {
	if err := o.settings.RequireUser(); err != nil {
		return view.Question{}, err
	}
	decision, err := in.decision()
	if err != nil {
		return view.Question{}, err
	}
	unknown := fault.New(fault.NotFound, "There is no question %q. `belay question list` shows the open ones.", id)
	var resolved question.Question
	var state session.State
	v, err := o.runner.Steer(session.OfQuestion(id), func(s session.State) ([]event.Payload, error) {
		state = s
		q, found := s.Question(id)
		if !found {
			return nil, unknown
		}
		if !o.store.IsRunning(s) {
			q = q.Abandon()
		}
		answer, err := q.Read(decision, in.Content)
		if err != nil {
			return nil, err
		}
		resolved, err = q.Resolve(answer)
		if err != nil || !q.Unanswered() {
			return nil, err
		}
		if answer.Decision == question.Always && len(q.Approval.Remember) > 0 {
			// Before the answer is stored, so that one which cannot be kept is refused.
			err = config.Save(o.settings.Home(), config.PlaceRules(s.Project(), "allow", q.Approval.Remember...))
		}
		return []event.Payload{event.QuestionChange{Question: resolved, Answering: true}}, err
	})
	if fault.CodeOf(err) == fault.NotFound {
		err = unknown
	}
	return view.OfQuestion(state, resolved, v.Running), err
}
