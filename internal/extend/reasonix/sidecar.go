package reasonix

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"belay/internal/base/fault"
	"belay/internal/base/userfile"
)

const (
	maxTodos    = 100
	maxDelivery = 64 << 10
)

// Status is the state in which Reasonix left a goal.
type Status string

// The statuses.
const (
	Running  Status = "running"
	Blocked  Status = "blocked"
	Complete Status = "complete"
	Stopped  Status = "stopped"
)

// Todo is one step of a goal's plan.
type Todo struct {
	Text   string
	Status string // pending, in_progress or done
}

// Sidecar is the goal that Reasonix saved beside a session.
type Sidecar struct {
	// A blank Objective is in the archive that TaskID names. Completion blanks it
	// too, so look at Status first. A cleared goal has neither.
	Objective, TaskID string
	Status            Status

	Class         string // simple, write or research; "" if the text must be classified
	NeverResearch bool   // limits that classifying; it does not overrule Class

	Block, StopCause string
	OutOfBudget      bool // it stopped because a budget ran out

	RoundsUsed, RoundsLimit int // the limit is -1 if unlimited, 0 if not given
	TokensUsed, TokensLimit int
	Worked                  time.Duration

	Todos    []Todo
	Delivery json.RawMessage // the delivery checkpoint; nil if empty or from another scope
}

// ReadSidecar reads a <session>.goal-state.json file, which may not be a link.
func ReadSidecar(path string) (Sidecar, error) {
	sidecar, err := readSidecar(filepath.Clean(path))
	if err != nil {
		return Sidecar{}, fault.New(fault.Invalid,
			"Cannot read the Reasonix goal in %s: %w. Repair it, or name another <session>.goal-state.json file.", path,
			err)
	}
	return sidecar, nil
}

func readSidecar(path string) (Sidecar, error) {
	dir, err := openFolder(filepath.Dir(path))
	if err != nil {
		return Sidecar{}, err
	}
	defer dir.Close()
	data, err := dir.text(filepath.Base(path), maxDocument)
	if err != nil {
		return Sidecar{}, err
	}
	var keys map[string]json.RawMessage
	if err := userfile.UnmarshalJSON(data, &keys); err != nil {
		return Sidecar{}, err
	}
	// Every key is optional, so any JSON object would otherwise pass.
	if !slices.ContainsFunc(sidecarKeys, func(key string) bool { return keys[key] != nil }) {
		return Sidecar{}, errors.New("it has none of a goal sidecar's keys")
	}
	var s saved
	if err := userfile.UnmarshalJSON(data, &s); err != nil {
		return Sidecar{}, err
	}
	return s.restore()
}

var sidecarKeys = strings.Fields(`goal status autoResearchTaskID scopeID block budgetClass stopCause
	lastContinuationReason lastEvaluatorReason researchMode turns blocks turnsUsed turnsLimit tokensUsed
	tokensLimit noProgressTurns noProgressLimit budgetExtensions strict todos deliveryCheckpoint
	requestsUsed workDurationMs progressEvidence`)

// The values of researchMode.
const (
	researchAuto = iota
	researchOn
	researchOff
)

var (
	budgetCauses = []string{"budget_turns", "budget_tokens", "budget_spend", "goal_run_budget"}
	todoStatuses = map[string]string{
		"": "pending", "pending": "pending", "in_progress": "in_progress", "completed": "done",
	}
)

// saved is a sidecar as it is on disk.
type saved struct {
	Goal         string          `json:"goal"`
	Status       string          `json:"status"`
	TaskID       string          `json:"autoResearchTaskID"`
	Scope        string          `json:"scopeID"`
	Block        string          `json:"block"`
	StopCause    string          `json:"stopCause"`
	Class        string          `json:"budgetClass"`
	ResearchMode int             `json:"researchMode"`
	Turns        int             `json:"turns"`
	TurnsUsed    int             `json:"turnsUsed"`
	TurnsLimit   int             `json:"turnsLimit"`
	TokensUsed   int             `json:"tokensUsed"`
	TokensLimit  int             `json:"tokensLimit"`
	WorkedMillis int64           `json:"workDurationMs"`
	Checkpoint   json.RawMessage `json:"deliveryCheckpoint"`
	Todos        []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	} `json:"todos"`
}

func (s saved) restore() (Sidecar, error) {
	status := cmp.Or(Status(strings.TrimSpace(s.Status)), Stopped)
	s.TaskID = strings.TrimSpace(s.TaskID)
	todos, err := s.todos()
	if err != nil {
		return Sidecar{}, err
	}
	delivery, err := s.delivery()
	if err != nil {
		return Sidecar{}, err
	}
	if err := rule(slices.Contains([]Status{Running, Blocked, Complete, Stopped}, status),
		fmt.Sprintf("status %.40q is not running, blocked, complete or stopped", status)); err != nil {
		return Sidecar{}, err
	}
	if err := rule(s.TaskID == "" || validID(s.TaskID), "autoResearchTaskID is not a task id"); err != nil {
		return Sidecar{}, err
	}
	if err := rule(filled(s.Goal) || s.TaskID != "" || status == Stopped || status == Complete,
		"it is unfinished but has no goal and no autoResearchTaskID"); err != nil {
		return Sidecar{}, err
	}
	if err := rule(researchAuto <= s.ResearchMode && s.ResearchMode <= researchOff,
		"researchMode is not 0, 1 or 2"); err != nil {
		return Sidecar{}, err
	}
	if err := rule(min(s.Turns, s.TurnsUsed, s.TokensUsed, s.TokensLimit) >= 0,
		"a count of turns or tokens is negative"); err != nil {
		return Sidecar{}, err
	}
	if err := rule(s.TurnsLimit >= -1, "turnsLimit is below -1"); err != nil {
		return Sidecar{}, err
	}
	if err := rule(0 <= s.WorkedMillis && s.WorkedMillis <= time.Duration(math.MaxInt64).Milliseconds(),
		"workDurationMs is out of range"); err != nil {
		return Sidecar{}, err
	}
	return Sidecar{
		Objective:     strings.TrimSpace(s.Goal),
		TaskID:        s.TaskID,
		Status:        status,
		Class:         s.class(),
		NeverResearch: s.ResearchMode == researchOff,
		Block:         s.Block,
		StopCause:     s.StopCause,
		OutOfBudget:   (status == Blocked || status == Stopped) && slices.Contains(budgetCauses, s.StopCause),
		RoundsUsed:    cmp.Or(s.TurnsUsed, s.Turns),
		RoundsLimit:   s.TurnsLimit,
		TokensUsed:    s.TokensUsed,
		TokensLimit:   s.TokensLimit,
		Worked:        time.Duration(s.WorkedMillis) * time.Millisecond,
		Todos:         todos,
		Delivery:      delivery,
	}, nil
}

func (s saved) class() string {
	switch {
	case !filled(s.Goal) && s.TaskID != "":
		return "research"
	case slices.Contains([]string{"simple", "write", "research"}, s.Class):
		return s.Class
	case s.ResearchMode == researchOn:
		return "research"
	}
	return ""
}

func (s saved) todos() (todos []Todo, err error) {
	if len(s.Todos) > maxTodos {
		return nil, fmt.Errorf("it has %d todos and the limit is %d", len(s.Todos), maxTodos)
	}
	for i, todo := range s.Todos {
		status, known := todoStatuses[strings.TrimSpace(todo.Status)]
		if err := rule(filled(todo.Content), "content is blank"); err != nil {
			return nil, fmt.Errorf("todo %d: %w", i+1, err)
		}
		if err := rule(known,
			fmt.Sprintf("status %.40q is not pending, in_progress or completed", todo.Status)); err != nil {
			return nil, fmt.Errorf("todo %d: %w", i+1, err)
		}
		todos = append(todos, Todo{Text: todo.Content, Status: status})
	}
	return todos, nil
}

// delivery keeps the checkpoint whole, since later versions add keys to it.
func (s saved) delivery() (json.RawMessage, error) {
	if s.Checkpoint == nil {
		return nil, nil
	}
	var keys map[string]json.RawMessage
	var owner struct {
		Scope string `json:"scopeID"`
	}
	var compact bytes.Buffer
	if err := userfile.UnmarshalJSON(s.Checkpoint, &keys); err != nil {
		return nil, fmt.Errorf("deliveryCheckpoint: %w", err)
	}
	if err := userfile.UnmarshalJSON(s.Checkpoint, &owner); err != nil {
		return nil, fmt.Errorf("deliveryCheckpoint: %w", err)
	}
	if err := json.Compact(&compact, s.Checkpoint); err != nil {
		return nil, fmt.Errorf("deliveryCheckpoint: %w", err)
	}
	switch {
	case s.Scope == "" || owner.Scope != s.Scope || len(keys) == 1: // its scope alone says nothing
		return nil, nil
	case compact.Len() > maxDelivery:
		return nil, fmt.Errorf("deliveryCheckpoint is larger than %d KiB", maxDelivery>>10)
	}
	return compact.Bytes(), nil
}
