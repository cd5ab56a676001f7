package event

import (
	"time"

	"belay/internal/base/llm"
)

// ModelReply is the model's answer to one request.
type ModelReply struct {
	payload
	Model string `json:"model"` // the member that gave it
	llm.Reply
	Cost *float64 `json:"cost,omitempty"` // in US dollars, if the model has a price
	More bool     `json:"more,omitempty"` // an outside agent's words, after which its turn goes on
}

// ModelRetry says that a request failed and when it will be tried again.
type ModelRetry struct {
	payload
	Attempt int       `json:"attempt" doc:"0 if it was another session's request that failed."`
	Error   string    `json:"error"`
	Until   time.Time `json:"until"`
}

// ModelSwitch says that another member has taken over, with a cache of its own.
type ModelSwitch struct {
	payload
	From string `json:"from"`
	To   string `json:"to"`
}

// SideRequest is the spending of a request that is not part of the conversation.
type SideRequest struct {
	payload
	Purpose Purpose   `json:"purpose"`
	Model   string    `json:"model"`
	Usage   llm.Usage `json:"usage"`
	Cost    *float64  `json:"cost,omitempty"`
}

// Purpose is what a SideRequest was for.
type Purpose string

// The purposes.
const (
	ToEvaluate  Purpose = "evaluation"
	ToSummarise Purpose = "summary"
	ToWork      Purpose = "turn" // of an outside agent
	ToDelegate  Purpose = "subagent"
	ToSuggest   Purpose = "suggestion"
	ToRoute     Purpose = "routing"
	ToNoAvail   Purpose = "declined" // a content filter stopped the reply
)

// Routing gives the rest of a turn to the cheap model or to the main one.
type Routing struct {
	payload
	Cheap  bool   `json:"cheap"`
	Reason string `json:"reason"`
}

// RouterSummary takes the place of the router's notes up to a position.
type RouterSummary struct {
	payload
	UpTo int    `json:"up_to"`
	Text string `json:"text"`
}
