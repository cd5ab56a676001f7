package event

import (
	"belay/internal/base/diff"
	"belay/internal/base/llm"
	"belay/internal/core/review"
)

// Outcome is how a tool call ended.
type Outcome string

// The outcomes.
const (
	OK          Outcome = "ok"
	Failed      Outcome = "failed"      // it ran, or was tried, and went wrong
	Refused     Outcome = "refused"     // it never started
	Interrupted Outcome = "interrupted" // it was cut off; its effect is unknown
)

// Receipt is Belay's own record of what a tool call did.
type Receipt struct {
	Outcome Outcome `json:"outcome" enum:"ok,failed,refused,interrupted"`
	Output  string  `json:"output"` // exactly what the model is told

	// Path and Hash name the file that was read or written, with links resolved
	// and relative to the workspace if it lies there, and the SHA-256 of its bytes afterwards.
	Path string `json:"path,omitempty"`
	Hash string `json:"hash,omitempty"`

	Lines    review.Range `json:"lines,omitzero"` // of a file that was read, if Output holds them all
	Change   diff.Change  `json:"change,omitzero"`
	Images   []llm.Image  `json:"images,omitempty"` // shown to the model with Output
	Skill    string       `json:"skill,omitempty"`  // that it loaded
	Child    string       `json:"child,omitempty"`  // the session of the subagent that it started
	ExitCode *int         `json:"exit_code,omitempty"`
	Job      string       `json:"job,omitempty"`       // that it started
	EndedJob string       `json:"ended_job,omitempty"` // whose end it reports
}
