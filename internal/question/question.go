// Package question owns the states of a stored request for the user's
// decision. It is pure. It promises one recorded answer, used at most once.
package question

import (
	"slices"

	"belay/internal/fault"
	"belay/internal/permission"
)

// State is where a question stands.
type State string

// The states. Consumed and Withdrawn are final.
const (
	Open      State = "open"
	Answered  State = "answered"
	Consumed  State = "consumed"
	Withdrawn State = "withdrawn"
)

// Question is a request for the user's decision.
type Question struct {
	ID       string   `json:"id"`
	State    State    `json:"state" enum:"open,answered,consumed,withdrawn"`
	Approval Approval `json:"approval"`
	Answer   *Answer  `json:"answer,omitempty"`
}

// Final reports whether nothing more can happen to the question.
func (q Question) Final() bool { return q.State == Consumed || q.State == Withdrawn }

// Approval is the one tool call that a question asks about.
type Approval struct {
	CallID  string            `json:"call_id"`
	Tool    string            `json:"tool"`
	Effect  permission.Effect `json:"effect" enum:"read,note,write,execute,fetch,call"`
	Subject string            `json:"subject" doc:"The path, the command, the URL, or the MCP tool."`
	Diff    string            `json:"diff,omitempty"`

	Arguments string   `json:"arguments,omitempty" doc:"The JSON of a call that has no other subject than its tool."`
	Outside   bool     `json:"outside,omitempty" doc:"The command would run outside the sandbox."`
	Reason    string   `json:"reason,omitempty" doc:"Why the user is asked."`
	Remember  []string `json:"remember,omitempty" doc:"The allow rules that session and always add. With none, they are the same as once."`
	ByHook    bool     `json:"by_hook,omitempty"`
}

// Decision is the user's choice on an approval.
type Decision string

// The decisions.
const (
	Once    Decision = "once"
	Session Decision = "session"
	Always  Decision = "always"
	Deny    Decision = "deny"
)

var decisions = []Decision{Once, Session, Always, Deny}

const maxReason = 4 << 10

// Answer is the content of a reply to an approval.
type Answer struct {
	Decision Decision `json:"decision" enum:"once,session,always,deny"`
	Reason   string   `json:"reason,omitempty" doc:"Told to the model with a denial."`
}

// Schema is the JSON Schema of an Answer, for clients that draw forms.
const Schema = `{"type":"object","required":["decision"],"additionalProperties":false,"properties":{` +
	`"decision":{"type":"string","enum":["once","session","always","deny"]},"reason":{"type":"string"}}}`

func (a Answer) validate() error {
	if !slices.Contains(decisions, a.Decision) {
		return fault.New(fault.Invalid, "%q is not a decision. Use once, session, always or deny.", string(a.Decision))
	}
	if a.Reason == "" {
		return nil
	}
	return fault.CheckText("The reason", a.Reason, maxReason)
}

// Resolve records an answer. The first valid one wins, and repeating it
// returns the question unchanged.
func (q Question) Resolve(a Answer) (Question, error) {
	if err := a.validate(); err != nil {
		return q, err
	}
	switch {
	case q.State == Open:
		q.State, q.Answer = Answered, &a
	case q.State == Withdrawn:
		return q, fault.New(fault.Conflict, "The question was withdrawn, because the work was stopped or no longer needs it.")
	case *q.Answer != a:
		return q, fault.New(fault.Conflict, "The question has already been answered with %q.", string(q.Answer.Decision))
	}
	return q, nil
}

// Consume marks the answer as used. It is committed before the call runs, so
// an approval cannot run a command twice.
func (q Question) Consume() Question {
	q.State = Consumed
	return q
}

// Withdraw closes the question unused, keeping any answer.
func (q Question) Withdraw() Question {
	q.State = Withdrawn
	return q
}
