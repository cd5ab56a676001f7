// Package permission decides whether a tool call may run. It is pure: the
// mode and the grants come from the live process, never from stored data.
package permission

import (
	"slices"

	"belay/internal/fault"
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
)

// Request is a tool call as permissions see it.
type Request struct {
	Effect  Effect
	Subject string // the path, or the command
}

// Grants are the approvals that the user gave for the rest of a session.
type Grants map[Request]bool

// Add remembers an approval: of all file changes, or of this exact command.
func (g Grants) Add(r Request) { g[r.scope()] = true }

func (r Request) scope() Request {
	if r.Effect == Write {
		r.Subject = ""
	}
	return r
}

// Decision is the outcome of Decide.
type Decision int

// The decisions.
const (
	Refuse Decision = iota
	AskUser
	Allow
)

// Decide rules on one call.
func Decide(mode Mode, grants Grants, r Request) Decision {
	switch {
	case r.Effect == Read, r.Effect == Note, mode == Auto, mode == Full:
		return Allow
	case mode != Ask:
		return Refuse
	case grants[r.scope()]:
		return Allow
	default:
		return AskUser
	}
}
