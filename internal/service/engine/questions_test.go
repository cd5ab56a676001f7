package engine

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/core/session"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

func askWhich(wait bool) llmtest.Turn {
	return llmtest.Call("ask_user", args{
		"wait": wait,
		"questions": []args{
			{"question": "Which database?", "options": []args{{"label": "PostgreSQL"}, {"label": "SQLite"}}},
		},
	})
}

func (w *world) fill(id string, content any) view.Question {
	w.t.Helper()
	q, err := w.Questions.Answer(w.t.Context(), id, reply(content))
	require.NoError(w.t, err)
	return q
}

func (w *world) states(id session.ID) (states []question.State) {
	for _, change := range logged[event.QuestionChange](w, id) {
		states = append(states, change.State)
	}
	return states
}

func TestOfRacingAnswersOneWinsAndAnInvalidOneChangesNothing(t *testing.T) {
	w := newWorld(t, askWhich(true), llmtest.Say("Done."))
	id := w.chat(permission.Auto, "Go")
	q := w.question(id)
	assert.True(t, q.Waiting)
	_, err := w.Questions.Answer(t.Context(), q.ID, reply(args{"question_0": "Oracle"}))
	assert.Contains(t, fault.ReplyFor(err).Error.Fields["question_0"], "one of")

	var racers sync.WaitGroup
	errs := make([]error, 2)
	for i, choice := range []string{"PostgreSQL", "SQLite"} {
		other := w.process(false)
		racers.Go(func() { _, errs[i] = other.Questions.Answer(t.Context(), q.ID, reply(args{"question_0": choice})) })
	}
	racers.Wait()
	w.settle(id)
	winner, loser := "PostgreSQL", errs[1]
	if errs[0] != nil {
		winner, loser = "SQLite", errs[0]
	}
	assert.Equal(t, fault.Conflict, fault.CodeOf(loser))
	assert.Equal(t, "The user answered:\nWhich database? → "+winner, w.told()[1])
	assert.Equal(t, []question.State{question.Open, question.Answered, question.Consumed}, w.states(id))
}

func TestAQuestionOutlivesItsProcessButNotTheUsersStop(t *testing.T) {
	w := newWorld(t, askWhich(true), askWhich(true))
	id := w.chat(permission.Auto, "Go")
	w.question(id)
	require.NoError(t, w.Close())

	w = w.process(true)
	q := w.question(id)
	assert.False(t, q.Waiting)
	w.fill(q.ID, args{"question_0_custom": "DuckDB"})
	w.ok(w.Sessions.Continue(t.Context(), id, runner.Work{}))
	assert.Contains(t, string(w.requests(2)[1].Raw), "Which database? → DuckDB")

	q = w.question(id)
	assert.Empty(t, w.ok(w.Sessions.Stop(t.Context(), id)).Questions)
	_, err := w.Questions.Answer(t.Context(), q.ID, sessions.Response{Decline: true})
	assert.ErrorContains(t, err, "withdrawn")
}

func TestWithoutWaitingTheWorkGoesOnAndAClaimWaitsForTheAnswer(t *testing.T) {
	w := newWorld(t, askWhich(false), write("a", "a"), claim)
	id := w.startGoal(permission.Auto, 5)
	q := w.question(id)
	assert.Equal(t, "a", w.file("a"))
	assert.Len(t, w.model.Requests(), 3)

	w.model.Add(claim)
	w.fill(q.ID, args{"question_0": "SQLite"})
	v := w.settle(id)
	assert.Equal(t, listing.Complete, v.Status)
	assert.Equal(t, 1, v.Goal.Budget.RoundsUsed)
	assert.Contains(t, w.told()[3], "Which database? → SQLite")
}

func TestAnAnswerThatComesAfterTheTurnStartsAnother(t *testing.T) {
	w := newWorld(t, askWhich(false), llmtest.Say("Meanwhile."), llmtest.Say("SQLite it is."))
	id := w.chat(permission.Auto, "Go")
	w.fill(w.settle(id).Questions[0].ID, args{"question_0": "SQLite"})
	assert.Contains(t, w.settle(id).Controls, view.Continue)
	w.ok(w.Sessions.Continue(t.Context(), id, runner.Work{}))
	v := w.settle(id)
	assert.Equal(t, "SQLite it is.", v.Text)
	assert.Equal(t, listing.Idle, v.Status)
}

func TestWhereNoFormCanBeShownTheModelIsToldToAskInProse(t *testing.T) {
	w := newWorld(t, askWhich(true), llmtest.Say("Which database?"))
	id := w.ok(w.Sessions.Send(t.Context(), "", sessions.Message{
		Work: runner.Work{Workspace: w.dir, NoForms: true}, Text: "Go",
	})).SessionID
	assert.Equal(t, listing.Idle, w.settle(id).Status)
	assert.Contains(t, w.told()[1], "Ask in your reply")
}
