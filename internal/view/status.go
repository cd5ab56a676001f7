package view

import (
	"fmt"
	"time"

	"belay/internal/event"
	"belay/internal/goal"
	"belay/internal/session"
)

// Status is what is true of a session now, unlike a goal's stored phase.
type Status string

// The statuses.
const (
	Idle        Status = "idle"
	Running     Status = "running"
	Waiting     Status = "waiting"
	NeedsYou    Status = "needs_you"
	Interrupted Status = "interrupted"
	Paused      Status = "paused"
	Blocked     Status = "blocked"
	Complete    Status = "complete"
)

func statusOf(s session.State, running bool) Status {
	switch {
	case s.AwaitsUser():
		return NeedsYou
	case running && s.Run.Retry != nil:
		return Waiting
	case running && (s.Goal.Phase == goal.Active || s.Unfinished()): // else it is just ending
		return Running
	case s.Goal.Phase == goal.Active:
		return Interrupted
	case s.Goal.Exists():
		return Status(s.Goal.Phase)
	case s.Turn.Open && s.Turn.Round == 0:
		return Interrupted
	default:
		return Idle
	}
}

// Control is an operation that a screen offers as a button.
type Control string

// The controls.
const (
	Pause    Control = "pause"
	Resume   Control = "resume"
	Stop     Control = "stop"
	Continue Control = "continue"
)

func controlsOf(s session.State, running bool, jobs int) []Control {
	controls := []Control{}
	switch {
	case running && s.Goal.Phase == goal.Active:
		controls = append(controls, Pause)
	case running, jobs > 0:
		controls = append(controls, Stop)
	}
	switch {
	case running, s.Worktree.Removed:
	case s.Goal.Exists() && s.Goal.Phase != goal.Complete:
		controls = append(controls, Resume)
	case s.Unfinished():
		controls = append(controls, Continue)
	}
	return controls
}

// Summary is a session as one line of a list.
type Summary struct {
	ID        session.ID `json:"id"`
	Title     string     `json:"title"`
	Workspace Workspace  `json:"workspace"`
	Status    Status     `json:"status" enum:"idle,running,waiting,needs_you,interrupted,paused,blocked,complete"`
	Detail    string     `json:"detail" doc:"A few words on where it stands."`
	HasGoal   bool       `json:"has_goal"`
	Reason    goal.Code  `json:"reason,omitempty" doc:"The code of the goal's reason."`
	Seq       int        `json:"seq"`
	CreatedAt time.Time  `json:"created_at"`
	UpdatedAt time.Time  `json:"updated_at"`
}

// Summarise builds a session's line.
func Summarise(s session.State, owned bool) Summary {
	status := statusOf(s, s.Run.Open && owned)
	var reason goal.Code
	if s.Goal.Reason != nil {
		reason = s.Goal.Reason.Code
	}
	return Summary{
		ID: s.ID, Title: s.Title, Workspace: workspaceOf(s), Status: status, Detail: detailOf(s, status),
		HasGoal: s.Goal.Exists(), Reason: reason, Seq: s.Seq, CreatedAt: s.Created, UpdatedAt: s.Updated,
	}
}

var reasonWords = map[goal.Code]string{
	goal.ByUser:           "paused by you",
	goal.OutOfBudget:      "out of rounds",
	goal.Stuck:            "stuck",
	goal.ModelReported:    "the agent is blocked",
	goal.ProviderFailed:   "the model failed",
	goal.Failed:           "failed",
	goal.CheckCannotStart: "a check cannot start",
	goal.Branched:         "ready to begin",
	goal.NoChecks:         "no checks",
	goal.PassedBefore:     "checks pass, as before",
	goal.NotCrossChecked:  "checks pass",
}

func detailOf(s session.State, status Status) string {
	switch {
	case status == NeedsYou:
		return "needs approval"
	case status == Waiting:
		return "waiting for the model"
	case status == Interrupted:
		return "interrupted"
	case status == Running && s.Goal.Phase != goal.Active:
		return "answering"
	case status == Running && len(s.Progress.Latest) > 0:
		return fmt.Sprintf("%d of %d checks pass", event.CountPassed(s.Progress.Latest), len(s.Progress.Latest))
	case status == Running:
		return "working"
	case s.Goal.Reason != nil:
		return reasonWords[s.Goal.Reason.Code]
	default:
		return "chat"
	}
}
