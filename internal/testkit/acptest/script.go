// Package acptest is a scripted outside agent, run as a real child process. It
// speaks raw JSON-RPC and shares no code with Belay's client, so that the two
// cannot agree on a mistake.
package acptest

import "encoding/json"

// Script is what an agent offers and does. It is read anew at every start.
type Script struct {
	Load         bool `json:"load,omitempty"`   // offer session/load, which replays one message
	Resume       bool `json:"resume,omitempty"` // offer session/resume
	RefuseResume bool `json:"refuse_resume,omitempty"`

	Models       []Model `json:"models,omitempty"`        // the first is the default
	LegacyModels bool    `json:"legacy_models,omitempty"` // offer them as models, not as configOptions

	Modes []string `json:"modes,omitempty"` // those that session/set_mode takes

	// Login is the id of an authentication method that must come before a session.
	Login string `json:"login,omitempty"`
	// Start is played before initialize is answered.
	Start []Step `json:"start,omitempty"`
	// Prompts holds the steps of each prompt, counted across restarts. A prompt
	// beyond them fails.
	Prompts [][]Step `json:"prompts,omitempty"`
	// Examiner is played by an agent whose session is in a scratch copy, and is not journalled with the rest.
	Examiner []Step `json:"examiner,omitempty"`
}

// Model is a choice of model. Either all have a Group or none has.
type Model struct {
	Value       string `json:"value"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Group       string `json:"group,omitempty"`
}

// Step does one thing. Repeat, Permission, Arguments and NoWait qualify it.
type Step struct {
	Repeat int `json:"repeat,omitempty"`

	Say    string          `json:"say,omitempty"`
	Think  string          `json:"think,omitempty"`
	Plan   []Entry         `json:"plan,omitempty"`
	Update json.RawMessage `json:"update,omitempty"` // any session update

	// Run is a command for sh, shown as a tool call. Such calls, and those of
	// Tool, have the ids call-P-N: the prompt's number and theirs in it, from 1.
	Run        string `json:"run,omitempty"`
	Permission bool   `json:"permission,omitempty"` // ask before Run or Tool

	// Tool is a tool of the first MCP server handed over. It is shown as a call
	// with the title mcp__SERVER__TOOL.
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`

	Elicit     *Form           `json:"elicit,omitempty"`
	CursorAsk  json.RawMessage `json:"cursor_ask,omitempty"`  // the params of cursor/ask_question
	CursorPlan json.RawMessage `json:"cursor_plan,omitempty"` // the params of cursor/create_plan
	Request    *Message        `json:"request,omitempty"`     // any request
	// NoWait goes on without the reply to one of those four. A later Withdraw
	// sends $/cancel_request for it; that and Await wait for the reply.
	NoWait   bool `json:"no_wait,omitempty"`
	Withdraw bool `json:"withdraw,omitempty"`
	Await    bool `json:"await,omitempty"`

	Notify *Message `json:"notify,omitempty"` // any notification
	Stdout string   `json:"stdout,omitempty"` // printed as it is
	Stderr string   `json:"stderr,omitempty"`

	WaitFor string `json:"wait_for,omitempty"` // a file, relative to the workspace, that the test creates
	Hang    bool   `json:"hang,omitempty"`     // until session/cancel
	Freeze  bool   `json:"freeze,omitempty"`   // for good; its whole prompt ignores session/cancel
	Exit    int    `json:"exit,omitempty"`     // with this code, which is not 0

	End      json.RawMessage `json:"end,omitempty"`       // the prompt's result, in place of end_turn
	Fail     string          `json:"fail,omitempty"`      // the prompt's error
	FailData json.RawMessage `json:"fail_data,omitempty"` // and its data
}

// Entry is an item of a plan.
type Entry struct {
	Content string `json:"content"`
	Status  string `json:"status"` // pending, in_progress or completed
}

// Form is an elicitation. It is sent whether or not the client offered forms.
type Form struct {
	Message string          `json:"message"`
	Schema  json.RawMessage `json:"schema"`
	CallID  string          `json:"call_id,omitempty"`
	Meta    json.RawMessage `json:"meta,omitempty"`
}

// Message is a request or a notification, sent unchanged.
type Message struct {
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
}

// Received is something that the agent was sent, by its client or an MCP server.
type Received struct {
	Method string          `json:"method"`          // for a reply, that of the agent's request
	Reply  bool            `json:"reply,omitempty"` // it has a Result or an Error, and no Params
	Params json.RawMessage `json:"params,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  *Error          `json:"error,omitempty"`
}

// Error is a JSON-RPC error.
type Error struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

// Text returns the text of a session/prompt.
func (r Received) Text() (text string) {
	var params struct{ Prompt []struct{ Text string } }
	_ = json.Unmarshal(r.Params, &params) // any other message has no text
	for _, block := range params.Prompt {
		text += block.Text
	}
	return text
}
