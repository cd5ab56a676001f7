package event

import "belay/internal/base/llm"

// Sender is who a message is from, if not the user.
type Sender string

// The senders. The user's messages go before theirs.
const (
	FromSchedule Sender = "schedule"
	FromAgent    Sender = "agent"
)

// MessageQueued is a message that the model has yet to be given. Any process may
// append one at any time. Its position in the log is its id.
type MessageQueued struct {
	payload
	Text   string      `json:"text"`
	Wait   bool        `json:"wait,omitempty"` // for a turn of its own, instead of steering this one
	From   Sender      `json:"from,omitempty"`
	Images []llm.Image `json:"images,omitempty"`
	// WithGoal means that it holds a goal's attachments. It starts no turn, and joins the first.
	WithGoal bool `json:"with_goal,omitempty"`
}

// QueueChange edits, moves or cancels a queued message.
type QueueChange struct {
	payload
	ID       int     `json:"id"`
	Text     *string `json:"text,omitempty"`
	Wait     *bool   `json:"wait,omitempty"`
	Position *int    `json:"position,omitempty"`
	Cancel   bool    `json:"cancel,omitempty"`
}

// UserMessage moves a queued message into the conversation. Only the owner
// appends one, and only between steps.
type UserMessage struct {
	payload
	ID     int         `json:"id"`
	Text   string      `json:"text"`
	From   Sender      `json:"from,omitempty"`
	Images []llm.Image `json:"images,omitempty"`
}

// Result is the end of background work, for the model to be told of once.
type Result struct {
	payload
	Of    string `json:"of"` // the job or the subagent
	Level Level  `json:"level"`
	Title string `json:"title"` // for the user
	Text  string `json:"text"`
}

// Level is how much a Result matters.
type Level string

// The levels. A quiet result starts no turn and ends no wait.
const (
	Quiet     Level = "quiet"
	Noted     Level = "report"
	Attention Level = "attention"
)

// Title renames a session.
type Title struct {
	payload
	Text string `json:"text"`
}

// Archive puts a session away, or brings it back.
type Archive struct {
	payload
	Archived bool `json:"archived"`
}
