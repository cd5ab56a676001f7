package reasonix

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"belay/internal/base/userfile"
)

// task is the content of an archive.
type task struct {
	id         string
	spec       spec
	progress   progress
	directions []direction
	findings   []finding
}

// spec leaves out allowed_operations: a file in the workspace grants nothing.
type spec struct {
	TaskID   string      `json:"task_id"`
	Goal     string      `json:"goal"`
	Scope    []string    `json:"scope"`
	NonGoals []string    `json:"non_goals"`
	Criteria []criterion `json:"success_criteria"`
}

type criterion struct {
	ID          string   `json:"id"`
	Description string   `json:"description"`
	Required    bool     `json:"required"`
	Evidence    []string `json:"evidence_ids"`
}

type progress struct {
	Status    string    `json:"status"`
	Iteration int       `json:"iteration"`
	Direction string    `json:"current_direction"`
	Stale     int       `json:"stale_count"`
	Pivots    int       `json:"pivot_count"`
	Blocked   string    `json:"blocked_reason"`
	Updated   time.Time `json:"updated_at"`
}

type direction struct {
	Summary string `json:"summary"`
	Count   int    `json:"count"`
}

type finding struct {
	ID       string    `json:"id"`
	Kind     string    `json:"kind"`
	Summary  string    `json:"summary"`
	Command  string    `json:"command"`
	Paths    []string  `json:"paths"`
	Accepted bool      `json:"accepted"`
	Created  time.Time `json:"created_at"`
}

type heartbeat struct {
	Status    string    `json:"status"`
	Iteration int       `json:"iteration"`
	Created   time.Time `json:"created_at"`
}

func (t *task) parseSpec(data []byte) error {
	s := &t.spec
	if err := userfile.UnmarshalJSON(data, s); err != nil {
		return err
	}
	if max(len(s.Scope), len(s.NonGoals), len(s.Criteria)) > maxRecords {
		return errTooMany
	}
	seen := map[string]bool{}
	for i, c := range s.Criteria {
		if err := rule(filled(c.ID), "id is blank"); err != nil {
			return fmt.Errorf("criterion %d: %w", i+1, err)
		}
		if err := rule(!seen[c.ID], "id is used twice"); err != nil {
			return fmt.Errorf("criterion %d: %w", i+1, err)
		}
		if err := rule(filled(c.Description), "description is blank"); err != nil {
			return fmt.Errorf("criterion %d: %w", i+1, err)
		}
		seen[c.ID] = true
	}
	return firstBroken(
		rule(s.TaskID == t.id, "task_id is not the name of the archive's folder"),
		rule(filled(s.Goal), "goal is blank"),
	)
}

func (t *task) parseProgress(data []byte) error {
	p := &t.progress
	if err := userfile.UnmarshalJSON(data, p); err != nil {
		return err
	}
	return firstBroken(
		rule(slices.Contains([]string{"running", "blocked", "complete", "stopped", "invalid"}, p.Status),
			fmt.Sprintf("status %.40q is not running, blocked, complete, stopped or invalid", p.Status)),
		rule(min(p.Iteration, p.Stale, p.Pivots) >= 0, "a count is negative"),
		rule(!p.Updated.IsZero(), "updated_at is missing"),
	)
}

func (t *task) parseDirections(data []byte) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	if err := userfile.UnmarshalJSON(data, &t.directions); err != nil {
		return err
	}
	if len(t.directions) > maxRecords {
		return errTooMany
	}
	return nil
}

func (t *task) parseFindings(data []byte) error {
	return eachRecord(data, func(f finding) error {
		// Copied, so that a huge list is not kept alive by its first few.
		f.Paths = slices.Clone(f.Paths[:min(len(f.Paths), shownPaths)])
		t.findings = append(t.findings, f)
		return firstBroken(
			rule(filled(f.ID), "id is blank"),
			rule(filled(f.Summary), "summary is blank"),
			rule(!f.Created.IsZero(), "created_at is missing"),
		)
	})
}

func checkIterations(data []byte) error {
	return eachRecord(data, func(json.RawMessage) error { return nil })
}

func checkHeartbeats(data []byte) error {
	return eachRecord(data, func(h heartbeat) error {
		return firstBroken(
			rule(filled(h.Status), "status is blank"),
			rule(h.Iteration >= 0, "iteration is negative"),
			rule(!h.Created.IsZero(), "created_at is missing"),
		)
	})
}

// firstBroken returns the first of some rules' results that is an error.
func firstBroken(results ...error) error {
	for _, err := range results {
		if err != nil {
			return err
		}
	}
	return nil
}
