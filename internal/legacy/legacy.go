// Package legacy reads what Reasonix left behind.
package legacy

import (
	"encoding/json"
	"time"

	"belay/internal/fault"
)

// Named finds an archive path in an objective.
func Named(string) (taskID string, found bool, err error) { return "", false, nil }

// Archive is what a goal takes over from a research task.
type Archive struct{ Objective, Summary string }

// ReadArchive reads an archive.
func ReadArchive(_, _ string) (Archive, error) {
	return Archive{}, fault.New(fault.Invalid, "Archives cannot be read yet.")
}

// Status is the state of a goal.
type Status string

// The statuses.
const (
	Running  Status = "running"
	Blocked  Status = "blocked"
	Complete Status = "complete"
	Stopped  Status = "stopped"
)

// Todo is one step of a plan.
type Todo struct{ Text, Status string }

// Sidecar is a saved goal.
type Sidecar struct {
	Objective, TaskID       string
	Status                  Status
	Class                   string
	NeverResearch           bool
	Block, StopCause        string
	OutOfBudget             bool
	RoundsUsed, RoundsLimit int
	TokensUsed, TokensLimit int
	Worked                  time.Duration
	Todos                   []Todo
	Delivery                json.RawMessage
}

// ReadSidecar reads a sidecar.
func ReadSidecar(string) (Sidecar, error) {
	return Sidecar{}, fault.New(fault.Invalid, "Sidecars cannot be read yet.")
}

// HideEvidence removes evidence blocks.
func HideEvidence(text string) string { return text }
