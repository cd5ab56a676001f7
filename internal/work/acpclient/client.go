// Package acpclient runs an outside agent over the Agent Client Protocol, version 1:
// one process, one session, one prompt at a time. Of vendors it knows only what
// Cursor, Claude Code and Codex add to the protocol, and it knows nothing of storage
// or permissions. It promises that the project has no say in which program starts,
// that a prompt's events arrive in order, that a reply counts as sent only once
// it was written, and that a saved session is never replaced by a new one.
package acpclient

import (
	"context"
	"encoding/json"
	"time"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/question"
	"belay/internal/host/process"
)

// Options say which agent to run, and what it is given.
type Options struct {
	Name    string // for messages
	Program process.Program
	Shell   process.Options // its Dir is the workspace
	Project string          // the folder that the workspace is a copy of, if it is one
	Folder  string          // where the program starts: Belay's own, which no project can write to
	Mode    string          // the agent's own id for one; if it cannot be set, the agent does not start
	Meta    json.RawMessage // the _meta with which the session is opened
	Forms   bool            // someone can show a form; if not, Listener.Ask is never called
	Resume  string          // the id of a saved session
	Tools   []Tool
	// CodexSettings are what Codex's adapter is to start Codex with, each KEY=TOML.
	CodexSettings []string
	// Patience, if set, is how long the agent may be silent in a prompt before it is ended as dead.
	Patience time.Duration
	// AnswerPatience is for an agent that speaks of a call as soon as it is allowed or
	// refused. If it is silent for this long instead, the prompt ends with a LostAnswer.
	AnswerPatience time.Duration
}

// Tool is one of Belay's tools, which the agent reaches through the MCP server
// named "belay". It runs only during a prompt, with a context derived from the
// prompt's, and possibly while the Listener is being called.
type Tool struct {
	llm.ToolSpec
	Run func(ctx context.Context, arguments string) (string, error)
}

// Choice is a model that the agent offers. Name is for showing, Value for sending.
type Choice struct{ Value, Name, Description string }

// Call is what is known so far of a tool call that the agent runs itself.
type Call struct {
	ID, Title   string
	Kind        string // the protocol's: read, edit, delete, move, search, execute, think, fetch, switch_mode or other
	Name        string // of its tool, if the agent says; mcp__server__tool for a server's
	Input       json.RawMessage
	Paths       []string
	Command     string // of an execute, if its input has one
	Unsandboxed bool   // Claude Code is to run that outside its sandbox
	URL         string
	Output      string // bounded
	// Before and After are the texts of its first diff. A new file has no Before.
	Before, After *string
	Failed        bool
}

// Listener hears a prompt. Delta, Started, Finished, Plan and Spent are called one at a
// time, in the order sent, and every Started gets one Finished. Ask and Permit
// come after all that was sent before them, and may block while the rest goes
// on. Their context's cause is question.ErrGone if the agent has died.
type Listener interface {
	question.Broker
	Delta(llm.Delta)
	Started(Call)
	Finished(Call)
	Plan([]event.Todo)
	// Spent is told of tokens as they are used. If they are priced, End.Cost covers them.
	Spent(usage llm.Usage, priced bool)
	// Await may keep the turn open for commands that the agent has left running.
	// Its context ends when one of them does.
	Await(context.Context, Background)
	// Permit decides question.Once or question.Deny.
	Permit(context.Context, Call) (question.Reply, error)
}

// End is how a prompt ended.
type End struct {
	Reason string    // the protocol's: end_turn, max_tokens, max_turn_requests, refusal or cancelled
	Usage  llm.Usage // of this prompt, beyond what Spent was told
	Cost   *float64  // of this prompt in US dollars, if reported
}
