package event

import "belay/internal/core/review"

// ReviewAsked names the snapshots whose difference is to be reviewed.
type ReviewAsked struct {
	payload
	From string `json:"from"`
	To   string `json:"to"`
	// Scope names the span, such as "since the start".
	Scope string `json:"scope,omitempty"`
}

// ReviewFix says which findings of the latest review were given to the agent, by their places from 1.
type ReviewFix struct {
	payload
	Findings []int `json:"findings"`
}

// ReviewPlan says which reviewer is given what.
type ReviewPlan struct {
	payload
	Packets []review.Packet `json:"packets"`
	Left    []review.File   `json:"left,omitempty"`
}

// ReviewPart is what came of one packet.
type ReviewPart struct {
	payload
	Packet   int              `json:"packet"`
	Child    string           `json:"child"`
	Findings []review.Finding `json:"findings,omitempty"`
	Receipts review.Receipts  `json:"receipts,omitempty"`
	Problem  string           `json:"problem,omitempty"` // why it does not count
}
