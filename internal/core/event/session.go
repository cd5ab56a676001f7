package event

import (
	"slices"

	"belay/internal/base/fault"
	"belay/internal/core/goal"
	"belay/internal/core/memory"
	"belay/internal/core/permission"
	"belay/internal/core/question"
)

// SessionStart is the first event of every log.
type SessionStart struct {
	payload
	Workspace string       `json:"workspace"`
	Facts     Facts        `json:"facts"`
	Memory    []memory.Ref `json:"memory,omitempty"` // active at that moment
	Skills    Blob         `json:"skills,omitzero"`
	Roles     Blob         `json:"roles,omitzero"`
}

// Facts are what the model is told of its surroundings, gathered once.
type Facts struct {
	System    string `json:"system"`
	Shell     string `json:"shell"`
	Date      string `json:"date"`
	GitBranch string `json:"git_branch,omitempty"`
	GitHead   string `json:"git_head,omitempty"`
	GitStatus string `json:"git_status,omitempty"`
}

// RunStart says that a process took the session and began to work. The mode is
// a record of what it was given; reading it back grants nothing.
type RunStart struct {
	payload
	Model       string          `json:"model"`
	Provider    string          `json:"provider,omitempty"` // that Model begins with, if any
	Scripted    bool            `json:"scripted,omitempty"` // the demo's script, not a real model
	Mode        permission.Mode `json:"mode"`
	Sandboxed   bool            `json:"sandboxed"`
	ChecksOnly  bool            `json:"checks_only,omitempty"` // it asks no model
	CompactOnly bool            `json:"compact_only,omitempty"`
	ReviewOnly  bool            `json:"review_only,omitempty"`
	Window      int             `json:"window,omitempty"` // in tokens
	Router      bool            `json:"router,omitempty"`
	Hooks       []string        `json:"hooks,omitempty"` // the events that have any
	// for SessionStart hooks, in a process's first run of the session
	Source       string       `json:"source,omitempty"`
	Outside      bool         `json:"outside,omitempty"` // an outside agent does the work
	CheckTimeout string       `json:"check_timeout"`
	MaxSteps     int          `json:"max_steps,omitempty"` // outside a goal, with no word from the user
	Ceiling      goal.Ceiling `json:"ceiling,omitzero"`    // for a goal that has none yet
}

// Access is what the model is told that it may do. Reading it back grants nothing.
type Access struct {
	payload
	Mode      permission.Mode `json:"mode"`
	Sandboxed bool            `json:"sandboxed,omitempty"`
	Offline   bool            `json:"offline,omitempty"`
	Folders   []string        `json:"folders,omitempty"` // that the user has added
}

// Equal reports whether the two say the same.
func (a Access) Equal(b Access) bool {
	return a.Mode == b.Mode && a.Sandboxed == b.Sandboxed && a.Offline == b.Offline &&
		slices.Equal(a.Folders, b.Folders)
}

// RunKind is what a run is for.
type RunKind string

// The kinds. All but WorkRun do one task, and make no step of the conversation.
const (
	WorkRun       RunKind = ""
	ChecksRun     RunKind = "checks"
	CompactionRun RunKind = "compaction"
	ReviewRun     RunKind = "review"
)

// Kind reads the flags in which a run's kind is stored.
func (r RunStart) Kind() RunKind {
	switch {
	case r.ChecksOnly:
		return ChecksRun
	case r.CompactOnly:
		return CompactionRun
	case r.ReviewOnly:
		return ReviewRun
	default:
		return WorkRun
	}
}

// As returns the same start for a run of another kind.
func (r RunStart) As(kind RunKind) RunStart {
	r.ChecksOnly, r.CompactOnly, r.ReviewOnly = kind == ChecksRun, kind == CompactionRun, kind == ReviewRun
	return r
}

// RunStop asks the process that owns the session to stop.
type RunStop struct {
	payload
	// KeepQuestions is for when the user has only gone away, and may yet answer.
	KeepQuestions bool `json:"keep_questions,omitempty"`
}

// RunEnd says that the work ended in good order. A crash leaves none.
type RunEnd struct {
	payload
	Error *fault.Detail `json:"error,omitempty"`
}

// RunGap says that the process did not run for a while, since it was suspended or the
// computer slept. That is no working time.
type RunGap struct {
	payload
	Seconds float64 `json:"seconds"`
}

// TurnStart opens a turn: a round of the goal or, with Round 0, the user's.
type TurnStart struct {
	payload
	Round int `json:"round,omitempty"`
}

// TurnEnd closes the open turn.
type TurnEnd struct{ payload }

// Notice is something that Belay told the model, in the exact words.
type Notice struct {
	payload
	Topic Topic  `json:"topic"`
	Text  string `json:"text"`
	Skill string `json:"skill,omitempty"` // that it loads
}

// Topic is what a notice is about.
type Topic string

// The topics.
const (
	AboutRound   Topic = "round"
	AboutGoal    Topic = "goal"
	AboutMode    Topic = "mode"
	AboutFiles   Topic = "files"
	AboutWait    Topic = "wait"
	AboutStall   Topic = "stall"
	AboutSetup   Topic = "setup"
	AboutBranch  Topic = "branch"
	AboutAnswer  Topic = "answer"
	AboutResult  Topic = "result"
	AboutHooks   Topic = "hooks"
	AboutSkill   Topic = "skill"
	AboutRefusal Topic = "refusal" // of an outside agent's call
	AboutCut     Topic = "cut"

	AboutVerdict Topic = "verdict"
	// AboutCompaction is never stored: it is how a compaction's text is read back.
	AboutCompaction Topic = "compaction"
)

// ToolResult closes one call of the last reply.
type ToolResult struct {
	payload
	CallID  string `json:"call_id"`
	Tool    string `json:"tool"`
	Subject string `json:"subject,omitempty"` // the path, command or pattern
	// Scopes are the folders that the call touched whose rules were yet to be sent.
	Scopes []string `json:"scopes,omitempty"`
	// Permission says why the call was allowed or refused.
	Permission string `json:"permission,omitempty"`
	Receipt
}

// Plan replaces the model's list of things to do.
type Plan struct {
	payload
	Items []Todo `json:"items"`
}

// Todo is one item of a plan.
type Todo struct {
	Text   string     `json:"text"`
	Status TodoStatus `json:"status" enum:"pending,in_progress,done"`
}

// TodoStatus is how far an item is.
type TodoStatus string

// The statuses of an item.
const (
	Pending    TodoStatus = "pending"
	InProgress TodoStatus = "in_progress"
	Done       TodoStatus = "done"
)

// QuestionChange carries a whole question in its new state.
type QuestionChange struct {
	payload
	question.Question
	Answering bool `json:"answering,omitempty"` // this change is the user's answer
}
