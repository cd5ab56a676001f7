// Package permission decides whether a tool call may run. It is pure: the
// mode and the grants come from the live process and the rules from settings
// that the user trusts, never from a session's stored data.
package permission

import (
	"slices"

	"belay/internal/base/fault"
)

// Mode is how much the agent may do without asking.
type Mode string

// The modes, from least to most.
const (
	ReadOnly Mode = "read-only"
	Ask      Mode = "ask"
	Auto     Mode = "auto"
	Full     Mode = "full"
)

// Modes lists every mode.
var Modes = []Mode{ReadOnly, Ask, Auto, Full}

// Validate refuses a name that is not a mode.
func (m Mode) Validate() error {
	if !slices.Contains(Modes, m) {
		return fault.New(fault.Invalid, "%q is not a permission mode. Use read-only, ask, auto or full.", string(m))
	}
	return nil
}

// ConfinesShell reports whether the agent's commands run in the sandbox. In
// ask, the user has approved each one.
func (m Mode) ConfinesShell() bool { return m == Auto }

// ConfinesChecks reports whether checks run in the sandbox. They run code that
// the agent wrote, and nobody approves each run.
func (m Mode) ConfinesChecks() bool { return m != Full }

// Effect is what a tool call can do.
type Effect string

// The effects.
const (
	Read    Effect = "read"    // looks at the workspace; safe beside other reads
	Note    Effect = "note"    // touches only the session: its plan, goal or jobs
	Write   Effect = "write"   // changes a file
	Execute Effect = "execute" // runs a command
	Fetch   Effect = "fetch"   // reads a web page
	Call    Effect = "call"    // calls a tool of an MCP server
)

// Request is a tool call as permissions see it.
type Request struct {
	Tool   string
	Effect Effect
	// Subject is the command or the URL. For Read and Write it is the resolved
	// slash path: relative to the workspace, or absolute if it lies outside.
	Subject     string
	Unsandboxed bool // the command asks to run outside the sandbox
	Private     bool // the URL is on a private network or this computer, and no job of the session's
	Foreign     bool // the file is in no folder that the session was given
	ReadOnly    bool // the MCP tool says that it changes nothing
}

func (r Request) changes() bool {
	return r.Effect != Read && r.Effect != Note && r.Effect != Fetch && (r.Effect != Call || !r.ReadOnly)
}

// Decision is what becomes of a call.
type Decision int

// The decisions.
const (
	Refuse Decision = iota
	AskUser
	Allow
)

// Verdict is a decision with its grounds.
type Verdict struct {
	Decision Decision
	Reason   string // a sentence for the user and the model
	ByRule   bool   // a rule or a grant decided, not the mode alone
	ByHook   bool   // a hook wants the user asked
	Firm     bool   // the user must be asked even if a hook allows the call
	// Remember holds narrow allow rules under which the same call would not
	// ask again. It is empty if there are none, as under an ask rule.
	Remember []string
}
