// Package question owns the states of a stored request for the user's decision.
// It is pure. It promises one recorded answer, and an honest record of whether
// that answer reached whoever asked.
package question

import (
	"bytes"
	"encoding/json"
	"reflect"

	"belay/internal/base/fault"
)

// State is where a question stands.
type State string

// The states. Belay's own questions live in the log, and so go straight from
// Answered to Consumed. Another program can die at any point in between.
const (
	Open      State = "open"
	Orphaned  State = "orphaned" // unanswered, and its asker is gone
	Answered  State = "answered"
	Sent      State = "sent"     // the answer has been written to its asker
	Stranded  State = "stranded" // answered, and its asker is gone
	Consumed  State = "consumed"
	Continued State = "continued" // the answer was carried into a later turn
	Withdrawn State = "withdrawn"
)

// Question is a request for the user's decision: an approval or a form.
type Question struct {
	ID       string    `json:"id"`
	State    State     `json:"state" enum:"open,orphaned,answered,sent,stranded,consumed,continued,withdrawn"`
	Origin   Origin    `json:"origin"`
	Approval *Approval `json:"approval,omitempty"`
	Form     *Form     `json:"form,omitempty"`
	Answer   *Answer   `json:"answer,omitempty"`

	PossiblySeen bool `json:"possibly_seen,omitempty" doc:"Its asker died after the answer was written to it."`
	CarriedIn    int  `json:"carried_in,omitempty" doc:"The turn in which the same question, asked again, gets this answer once."`
}

// Origin is who asks.
type Origin struct {
	Kind       Kind            `json:"kind" enum:"belay,mcp,agent"`
	Name       string          `json:"name,omitempty" doc:"Of the MCP server or the outside agent."`
	CallID     string          `json:"call_id,omitempty"`
	Meta       json.RawMessage `json:"meta,omitempty" doc:"The asker's own _meta."`
	Background bool            `json:"background,omitempty" doc:"The work goes on meanwhile."`
}

// Kind is the kind of an Origin.
type Kind string

// The kinds.
const (
	Belay Kind = "belay"
	MCP   Kind = "mcp"
	Agent Kind = "agent"
)

// Answer is the user's reply.
type Answer struct {
	Decision Decision        `json:"decision" enum:"once,session,always,deny,accept,decline,cancel"`
	Reason   string          `json:"reason,omitempty" doc:"Told to the model with a denial."`
	Content  json.RawMessage `json:"content,omitempty" doc:"The fields of an accepted form."`
}

// Decision is the user's choice.
type Decision string

// Final reports whether nothing more can happen to the question.
func (q Question) Final() bool {
	return q.State == Consumed || q.State == Continued || q.State == Withdrawn
}

// Unanswered reports whether the user can answer it.
func (q Question) Unanswered() bool { return q.State == Open || q.State == Orphaned }

// PutOff reports whether it is about a call that did not run, and that the work went on without.
func (q Question) PutOff() bool { return q.Origin.Background && q.Approval != nil }

// Undelivered reports whether its answer is for the next turn or step to carry.
func (q Question) Undelivered() bool {
	return q.State == Stranded || (q.State == Answered && q.Origin.Background)
}

// Schema returns the JSON Schema of an answer's content.
func (q Question) Schema() json.RawMessage {
	if q.Form != nil {
		return q.Form.Schema
	}
	return json.RawMessage(approvalSchema)
}

// Read validates and encodes the content of an answer. With none, the decision
// is Decline or Cancel, and either denies an approval.
func (q Question) Read(decision Decision, content json.RawMessage) (a Answer, err error) {
	switch {
	case q.Form == nil && decision == Accept:
		return readApproval(content)
	case q.Form == nil:
		return Answer{Decision: Deny}, nil
	case decision == Accept:
		a.Content, err = q.Form.Check(content)
	}
	a.Decision = decision
	return a, err
}

// Resolve records an answer. The first one wins, and repeating it returns the
// question unchanged.
func (q Question) Resolve(a Answer) (Question, error) {
	switch {
	case q.State == Open:
		q.State, q.Answer = Answered, &a
	case q.State == Orphaned:
		q.State, q.Answer = Answered, &a
		q = q.Abandon()
	case q.State == Withdrawn:
		return q, fault.New(fault.Conflict,
			"The question was withdrawn, because the work was stopped or no longer needs it.")
	case q.Answer.Decision != a.Decision || q.Answer.Reason != a.Reason || !bytes.Equal(q.Answer.Content, a.Content):
		return q, fault.New(fault.Conflict, "The question has already been answered, with %q.",
			string(q.Answer.Decision))
	}
	return q, nil
}

// Abandon returns the question as it is once the program that asked is gone.
func (q Question) Abandon() Question {
	switch {
	case q.Origin.Kind == Belay:
	case q.State == Open:
		q.State = Orphaned
	case q.State != Answered && q.State != Sent:
	case q.Answer.Decision == Cancel: // there is nothing to carry on
		q.State = Withdrawn
	default:
		q.State, q.PossiblySeen = Stranded, q.State == Sent
	}
	return q
}

// Send marks the answer as written to its asker.
func (q Question) Send() Question {
	if q.State == Answered {
		q.State = Sent
	}
	return q
}

// Consume marks the answer as used. For an approval of Belay's own it is
// committed before the call runs, so that one cannot run a command twice.
func (q Question) Consume() Question {
	q.State = Consumed
	return q
}

// Carry marks an undelivered answer as told to the model in a turn.
func (q Question) Carry(turn int) Question {
	if q.State != Stranded && !q.PutOff() {
		return q.Consume()
	}
	q.State = Continued
	if !q.PossiblySeen { // else it may have been acted on
		q.CarriedIn = turn
	}
	return q
}

// Withdraw closes the question unused, keeping any answer.
func (q Question) Withdraw() Question {
	if !q.Final() {
		q.State = Withdrawn
	}
	return q
}

// Repeats reports whether q asks just what an earlier question did.
func (q Question) Repeats(earlier Question) bool {
	a, b := q.Approval, earlier.Approval
	switch {
	case q.Origin.Kind != earlier.Origin.Kind || q.Origin.Name != earlier.Origin.Name:
		return false
	case a != nil && b != nil:
		return b.Covers(a)
	default:
		return q.Form != nil && earlier.Form != nil && q.Form.Message == earlier.Form.Message &&
			reflect.DeepEqual(q.Form.Fields, earlier.Form.Fields)
	}
}
