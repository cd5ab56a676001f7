// Package listing works out where a session stands, and its line in a list. It is pure.
package listing

import (
	"fmt"
	"path/filepath"
	"time"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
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

// StatusOf returns a session's status, given whether some process is at work on it.
func StatusOf(s session.State, running bool) Status {
	switch {
	case s.AwaitsUser(), !running && s.Awaited() != nil:
		return NeedsYou
	case !running && s.Unanswered() != nil && (!s.Goal.Exists() || s.Goal.Phase == goal.Complete):
		return NeedsYou // a chat has gone as far as it can without what was put off
	case running && (s.Run.IsSingleTask() || s.Run.Checking || s.Progress.Asked):
		return Running
	case running && (s.Run.Retry != nil || s.Wait != event.Wait{}):
		return Waiting
	case running && (s.Goal.Phase == goal.Active || s.Unfinished() || len(s.Children) > 0): // else it is just ending
		return Running
	case s.Goal.Phase == goal.Active:
		return Interrupted
	case s.Goal.Exists():
		return Status(s.Goal.Phase)
	case unbegun(s), stoppedWithMessage(s):
		return Paused
	case s.Turn.Open && s.Turn.Round == 0, s.Undelivered() != nil, len(s.Queue) > 0:
		return Interrupted
	default:
		return Idle
	}
}

// unbegun reports whether a session has a message, but nobody has started it.
func unbegun(s session.State) bool { return s.Run.Model == "" && len(s.Queue) > 0 }

// stoppedWithMessage reports whether the user stopped a chat before it had taken all of its queue.
func stoppedWithMessage(s session.State) bool {
	return len(s.Queue) > 0 && !s.Run.Open && !s.Turn.Open && s.Run.Error == nil
}

// Summary is a session as one line of a list.
type Summary struct {
	ID        session.ID   `json:"id"`
	Title     string       `json:"title"`
	Workspace Workspace    `json:"workspace"`
	Project   string       `json:"project" doc:"The user's own folder, also if the session works in a worktree."`
	Status    Status       `json:"status" enum:"idle,running,waiting,needs_you,interrupted,paused,blocked,complete"`
	Group     Group        `json:"group" enum:"needs_you,working,paused,done,chats,archived" doc:"An archived session is in that group only while it neither runs nor needs the user."`
	Archived  bool         `json:"archived,omitempty"`
	Detail    string       `json:"detail" doc:"A few words on where it stands."`
	Wait      event.Wait   `json:"wait,omitzero" doc:"What it waits for while its status is waiting. Absent if that is a retry."`
	Alert     string       `json:"alert,omitempty" doc:"Set while it stands where someone who is away should be told. Each new cause has another value."`
	Parent    session.ID   `json:"parent,omitempty" doc:"Set for a subagent's session, which no list shows."`
	HasGoal   bool         `json:"has_goal"`
	Reason    goal.Code    `json:"reason,omitempty" doc:"The code of the goal's reason."`
	Verdict   goal.Verdict `json:"verdict,omitempty" enum:"proven,unproven"`
	Seq       int          `json:"seq"`
	CreatedAt time.Time    `json:"created_at"`
	UpdatedAt time.Time    `json:"updated_at"`
}

// Summarise builds a session's line. The store caches it: see its entryVersion.
func Summarise(s session.State, owned bool) Summary {
	status := StatusOf(s, s.Run.Open && owned)
	line := Summary{
		ID: s.ID, Title: s.Title, Workspace: WorkspaceOf(s), Project: s.Project(), Status: status,
		Detail: DetailOf(s, status),
		Group:  groupOf(s, status), Archived: s.Archived, Alert: alertOf(s, status),
		Parent: session.ID(s.Delegation.Parent), HasGoal: s.Goal.Exists(), Seq: s.Seq, CreatedAt: s.Created,
		UpdatedAt: s.Updated,
	}
	if status == Waiting {
		line.Wait = s.Wait
	}
	if s.Goal.Reason != nil {
		line.Reason = s.Goal.Reason.Code
	}
	if s.Goal.Verdict != nil {
		line.Verdict = *s.Goal.Verdict
	}
	return line
}

var reasonWords = map[goal.Code]string{
	goal.ByUser:           "paused by you",
	goal.OutOfBudget:      "out of budget",
	goal.Stuck:            "stuck",
	goal.ModelReported:    "the agent is blocked",
	goal.ProviderFailed:   "the model failed",
	goal.ByAgent:          "cancelled by another agent",
	goal.ByHook:           "stopped by a hook",
	goal.Failed:           "failed",
	goal.CheckCannotStart: "a check cannot start",
	goal.Branched:         "ready to begin",
	goal.Imported:         "imported",
	goal.LegacyArchive:    "its archive cannot be read",
	goal.ChecksChanged:    "a test was changed",
	goal.TestsMissing:     "tests no longer run",
	goal.CheckFailed:      "a check fails",
	goal.Flaky:            "a test is flaky",
	goal.Suspect:          "has suspect lines",
	goal.FailsExaminer:    "fails an examiner's test",
	goal.PartlyShown:      "only partly shown",
	goal.Accepted:         "accepted by you",
	goal.Regressed:        "a check fails again",
	goal.NoChecks:         "no checks",
	goal.PassedBefore:     "passed before too",
	goal.NotCrossChecked:  "not cross-checked",
}

// DetailOf says in a few words where a session stands.
func DetailOf(s session.State, status Status) string {
	switch {
	case status == NeedsYou && s.Unanswered()[0].Form != nil:
		return "has a question"
	case status == NeedsYou:
		return "needs approval"
	case status == Waiting:
		return WaitingFor(s.Wait, s.Updated)
	case status == Blocked && s.Unanswered() != nil:
		return "needs approval"
	case status == Running && s.Unanswered() != nil:
		return "working, and has a question"
	case status == Paused && !s.Goal.Exists() && unbegun(s):
		return "ready to begin"
	case status == Paused && !s.Goal.Exists():
		return "stopped, with a message queued"
	case status == Interrupted:
		return "interrupted"
	case status == Running && (s.Run.Kind() == event.ChecksRun || s.Run.Checking && s.Goal.Phase != goal.Active):
		return "running the checks"
	case status == Running && s.Run.Kind() == event.CompactionRun:
		return "compacting"
	case status == Running && s.Run.Kind() == event.ReviewRun:
		return "reviewing"
	case status == Running && s.Goal.Phase != goal.Active:
		return "answering"
	case status == Running && len(s.Progress.Latest) > 0:
		return fmt.Sprintf("%d of %d checks pass", event.CountPassed(s.Progress.Latest), len(s.Progress.Latest))
	case status == Running:
		return "working"
	case status == Complete && s.Goal.Reason == nil && s.Shipment.Revision == s.Goal.Revision && s.Shipment.Reason != nil:
		return "its branch is not proven"
	case BehaviourKept(s):
		return "behaviour kept"
	case s.Goal.Exists():
		return Standing(s.Goal)
	case s.Review.To != "" && s.LastReply == 0:
		return "review"
	default:
		return "chat"
	}
}

// Standing says in a few words why a goal is as it is.
func Standing(g goal.Goal) string {
	switch {
	case g.Reason != nil:
		return reasonWords[g.Reason.Code]
	case g.Verdict != nil:
		return string(*g.Verdict)
	default:
		return string(g.Phase)
	}
}

// WaitingFor says in a few words what a session waits for, as of some time.
func WaitingFor(wait event.Wait, asOf time.Time) string {
	back := wait.Until.Local().Format("15:04")
	if day := wait.Until.Local().Format("Jan 2"); day != asOf.Local().Format("Jan 2") {
		back += " on " + day
	}
	switch {
	case wait.Until.IsZero():
		return "waiting for the model"
	case wait.Job != "":
		return "waiting for a background job"
	case wait.Cause != "":
		return "model unavailable, back at " + back
	default:
		return "waiting until " + back
	}
}

// BehaviourKept reports whether a goal is unproven only because it was a refactor.
func BehaviourKept(s session.State) bool {
	return s.Goal.Reason != nil && s.Goal.Reason.Code == goal.PassedBefore && s.Progress.CrossCheck().KeepsBehaviour()
}

// Workspace is a session's folder.
type Workspace struct {
	Path   string `json:"path"`
	Name   string `json:"name"`
	Branch string `json:"branch,omitempty" doc:"The Git branch when the session began."`
}

// WorkspaceOf names the folder that a session works in.
func WorkspaceOf(s session.State) Workspace {
	return Workspace{Path: s.Workspace, Name: filepath.Base(s.Project()), Branch: s.Facts.GitBranch}
}
