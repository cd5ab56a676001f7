package question

import (
	"bytes"
	"encoding/json"
	"slices"

	"belay/internal/base/fault"
	"belay/internal/core/permission"
)

// Approval is the one tool call that a question asks about.
type Approval struct {
	Tool    string            `json:"tool"`
	Effect  permission.Effect `json:"effect" enum:"read,note,write,execute,fetch,call"`
	Subject string            `json:"subject" doc:"The path, the command, the URL, or the MCP tool."`
	Diff    string            `json:"diff,omitempty"`

	Arguments string   `json:"arguments,omitempty" doc:"The JSON of a call that has no other subject than its tool."`
	Outside   bool     `json:"outside,omitempty" doc:"The command would run outside the sandbox."`
	Confined  bool     `json:"confined,omitempty" doc:"The command would run in the sandbox, and does so whatever the mode is by then."`
	Reason    string   `json:"reason,omitempty" doc:"Why the user is asked."`
	Remember  []string `json:"remember,omitempty" doc:"The allow rules that session and always add. With none, they are the same as once."`
	ByHook    bool     `json:"by_hook,omitempty"`
}

// Covers reports whether an answer to a would serve for another call.
func (a *Approval) Covers(call *Approval) bool {
	same := a.Effect == call.Effect && a.Subject == call.Subject && a.Diff == call.Diff && a.Arguments == call.Arguments
	return same && (a.Outside || !call.Outside)
}

// The decisions on an approval.
const (
	Once    Decision = "once"
	Session Decision = "session"
	Always  Decision = "always"
	Deny    Decision = "deny"
)

const maxReason = 4 << 10

const approvalSchema = `{"type":"object","required":["decision"],"additionalProperties":false,"properties":{` +
	`"decision":{"type":"string","enum":["once","session","always","deny"]},"reason":{"type":"string"}}}`

func readApproval(content json.RawMessage) (Answer, error) {
	var a struct {
		Decision Decision
		Reason   string
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&a); {
	case err != nil:
		return Answer{}, fault.New(fault.Invalid,
			`The answer cannot be read (%w). An approval takes {"decision": "once"}, "session", "always" or "deny".`,
			err)
	case !slices.Contains([]Decision{Once, Session, Always, Deny}, a.Decision):
		return Answer{}, fault.New(fault.Invalid, "%q is not a decision. Use once, session, always or deny.",
			string(a.Decision))
	case a.Reason != "":
		return Answer{Decision: a.Decision, Reason: a.Reason}, fault.CheckText("The reason", a.Reason, maxReason)
	default:
		return Answer{Decision: a.Decision}, nil
	}
}
