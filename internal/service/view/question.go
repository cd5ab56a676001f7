package view

import (
	"encoding/json"
	"strings"

	"belay/internal/core/goal"
	"belay/internal/core/question"
	"belay/internal/core/session"
)

// Question is a question with what a client needs to present it.
type Question struct {
	question.Question
	SessionID session.ID      `json:"session_id"`
	Schema    json.RawMessage `json:"schema" doc:"The JSON Schema of the answer's content."`
	PutOff    bool            `json:"put_off,omitempty" doc:"Its call did not run, and the work went on without it."`
	Continues bool            `json:"continues,omitempty" doc:"Nothing is running, and once this is answered the continue operation has work to go on with."`
	Waiting   bool            `json:"asker_waiting" doc:"If not, an answer keeps until the session is continued."`
}

// OfQuestion presents a question of a session. With no process at work, any other
// program that asked is gone, though a crash left no record of that.
func OfQuestion(s session.State, q question.Question, running bool) Question {
	if !running {
		q = q.Abandon()
	}
	goalIsHeld := s.Goal.Phase == goal.Paused || s.Goal.Phase == goal.Blocked
	return Question{
		Question: q, SessionID: s.ID, Schema: q.Schema(), PutOff: q.PutOff(),
		Waiting: running && q.State == question.Open, Continues: !running && (!goalIsHeld || s.StoppedForAnswer()),
	}
}

// OpenQuestions presents the questions that await the user.
func OpenQuestions(s session.State, running bool) []Question {
	open := []Question{}
	for _, q := range s.Unanswered() {
		open = append(open, OfQuestion(s, q, running))
	}
	return open
}

// unfinished reports whether a session that is not running has work to go on with.
func unfinished(s session.State) bool {
	return s.After(s.ChangeQuestions(question.Question.Abandon)...).Unfinished()
}

func answerItem(q question.Question) Item {
	item := Item{Kind: DecisionItem, Text: describeAnswer(q)}
	if q.Form == nil {
		item.Decision, item.Subject = q.Answer.Decision, q.Approval.Subject
	}
	return item
}

func describeAnswer(q question.Question) string {
	if q.Form != nil {
		return strings.Replace(q.Form.Tell(*q.Answer), "The user", "You", 1)
	}
	return decisionWords[q.Answer.Decision] + ": " + q.Approval.Subject
}
