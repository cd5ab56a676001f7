// Package view owns what screens show. It turns a session's state and events
// into finished models, so that no surface decides a status of its own.
package view

import (
	"cmp"
	"strings"
	"time"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/extend/reasonix"
	"belay/internal/work/prompt"
	"belay/internal/work/tool"
)

// Live is what is true of a session now but is not in its log.
type Live struct {
	Owned     bool            // some process holds its lock
	Mode      permission.Mode // what new work in this process would be given
	Sandboxed bool            // whether commands in that mode are confined
	Jobs      int
	Folders   []string
	ExamKept  bool  // the examiner's tests are in the workspace
	Failure   error // ended this process's last run, and could not be stored
}

// Session is all that is shown of one session, its activity aside.
type Session struct {
	SessionID  session.ID        `json:"session_id"`
	Seq        int               `json:"seq" doc:"The position in the log that this reflects."`
	Title      string            `json:"title"`
	Archived   bool              `json:"archived,omitempty"`
	Workspace  listing.Workspace `json:"workspace"`
	Project    string            `json:"project" doc:"The folder whose memory it is told."`
	Status     listing.Status    `json:"status" enum:"idle,running,waiting,needs_you,interrupted,paused,blocked,complete"`
	Running    bool              `json:"running" doc:"A live process is working on the session, or waiting for an answer in it."`
	Doing      *Doing            `json:"doing,omitempty" doc:"What is going on this moment."`
	Controls   []Control         `json:"controls" enum:"pause,resume,stop,continue,accept,verify,plan,ship" doc:"The operations that make sense now."`
	ResumeAdds string            `json:"resume_adds,omitempty" doc:"What resuming adds to the goal's budget, in words."`

	Moment   session.Moment `json:"moment" doc:"Names this position, to compare files with later."`
	Origin   *Origin        `json:"origin,omitempty"`
	Worktree *Worktree      `json:"worktree,omitempty"`
	Shipment *Shipment      `json:"shipment,omitempty"`
	Attempt  *AttemptPlace  `json:"attempt,omitempty"`
	Files    Files          `json:"files"`
	Reviewed bool           `json:"reviewed" doc:"It has a review to get."`

	Goal      *CurrentGoal    `json:"goal"`
	Checks    []CheckRow      `json:"check_results"`
	Proof     Proof           `json:"proof"`
	CheckedAt *time.Time      `json:"checked_at,omitempty"`
	Rounds    []session.Round `json:"rounds"`
	Summary   string          `json:"summary,omitempty" doc:"The model's account, once every check passes."`

	Text      string             `json:"text" doc:"The model's last words in the latest turn."`
	Plan      []event.Todo       `json:"plan"`
	Questions []Question         `json:"questions" doc:"Those that are unanswered."`
	PutOff    []session.PutOff   `json:"put_off" doc:"The calls that needed approval while the goal went on without them."`
	Queue     []session.Queued   `json:"queue" doc:"The messages that the model has yet to be given."`
	Children  []event.ChildStart `json:"subagents" doc:"Those at work."`
	Parent    session.ID         `json:"parent,omitempty" doc:"Set for a subagent's transcript, which takes no messages."`
	Retry     *event.ModelRetry  `json:"retry,omitempty"`
	Wait      *event.Wait        `json:"wait,omitempty"`
	Failure   *fault.Detail      `json:"failure,omitempty" doc:"What ended the latest work, if it failed."`
	Warnings  []string           `json:"warnings" doc:"What the user should look at before using the workspace."`
	Jobs      int                `json:"jobs" doc:"Background commands that this process is running for the session."`

	Model         string          `json:"model"`
	Answering     string          `json:"answering" doc:"Which of its members, or of the router's cheap model, last answered."`
	Outside       bool            `json:"outside" doc:"An outside agent does the work. Any sandbox is its own."`
	Scripted      bool            `json:"scripted" doc:"The model is the demo's script."`
	Permissions   permission.Mode `json:"permissions" enum:"read-only,ask,auto,full" doc:"The mode in force, or the one that new work would get."`
	Sandboxed     bool            `json:"sandboxed"`
	Folders       []string        `json:"folders,omitempty" doc:"Further folders that this process lets it write to."`
	LastMode      permission.Mode `json:"last_permissions,omitempty" enum:"read-only,ask,auto,full" doc:"The mode of its latest work. Only the user can give it again."`
	Usage         llm.Usage       `json:"usage"`
	ContextTokens int             `json:"context_tokens"`
	ContextWindow int             `json:"context_window"`
	Cost          *float64        `json:"cost,omitempty" doc:"In US dollars; absent if any request had no price."`
	WorkedSeconds int             `json:"worked_seconds"`
}

// Origin is the checkpoint that a session was made from.
type Origin struct {
	Kind        event.BranchKind `json:"kind" enum:"fork,resume"`
	Checkpoint  session.Moment   `json:"checkpoint"`
	SessionID   session.ID       `json:"session_id"`
	FullHistory bool             `json:"full_history"`
}

// Worktree says that a session works apart from the user's folder.
type Worktree struct {
	Removed bool `json:"removed"`
	Applies bool `json:"applies" doc:"Its work can be applied, as it can from the last files of one that was removed."`
}

// Files is what the log says of the workspace's files.
type Files struct {
	Snapshot string   `json:"snapshot,omitempty" doc:"The latest."`
	Changed  int      `json:"changed" doc:"How many differed from the start then."`
	Problem  string   `json:"problem,omitempty" doc:"Why they are not being recorded, so that changes cannot be undone."`
	Lost     []string `json:"lost,omitempty" doc:"What was too large to keep, and has gone in the agent's work."`
}

// Doing is the thing in progress, such as "editing" and a path.
type Doing struct {
	Verb    string `json:"verb"`
	Subject string `json:"subject,omitempty"`
}

// OfSession builds the view of a session.
func OfSession(s session.State, live Live) Session {
	running := s.Run.Open && live.Owned
	v := Session{
		SessionID: s.ID, Seq: s.Seq, Title: s.Title, Archived: s.Archived, Workspace: listing.WorkspaceOf(s),
		Project: s.Project(),
		Status:  listing.StatusOf(s, running), Running: running, Controls: controlsOf(s, running, live.Jobs),
		Goal: currentGoal(s), Checks: checkRows(s), Rounds: orEmpty(s.Progress.Rounds),
		Proof: proofOf(s, live), ResumeAdds: s.Goal.ResumeAdds(),
		Text: reasonix.HideEvidence(s.Text), Plan: orEmpty(s.Plan), Questions: OpenQuestions(s, running),
		Queue: orEmpty(s.Queue), PutOff: orEmpty(s.Progress.PutOff),
		Children: []event.ChildStart{}, Parent: session.ID(s.Delegation.Parent),
		Failure: s.Run.Error, Jobs: live.Jobs,
		Model: s.Run.Model, Answering: s.Answering(), Outside: s.Run.Outside, Scripted: s.Run.Scripted,
		Permissions: live.Mode, Sandboxed: live.Sandboxed && (!s.Run.Outside || s.Run.Sandboxed),
		Usage: s.Usage, LastMode: s.Run.Mode, Folders: live.Folders,
		ContextTokens: s.ContextUsage.Used(
			llm.Tokens(len(prompt.Base(s)) + prompt.Additions{}.ToolBytes() + s.ContextUsage.Added)),
		ContextWindow: int(s.Window()), WorkedSeconds: int(s.Worked.Seconds()),
	}
	v.Moment = session.MomentAt(s.ID, s.Files.Moment)
	v.Files = Files{
		Snapshot: s.Files.Latest.ID, Changed: s.Files.Latest.SinceStart, Problem: s.Files.Problem, Lost: s.Files.Lost,
	}
	if from := s.Origin; from.Kind != "" {
		v.Origin = &Origin{from.Kind, session.Moment(from.Checkpoint), session.ID(from.Parent), from.History > 0}
	}
	if s.Run.Outside { // it keeps its own conversation
		v.ContextTokens, v.Answering = 0, cmp.Or(s.Outside.Model, v.Answering)
	}
	v.Shipment, v.Attempt = shipmentOf(s), attemptPlaceOf(s)
	v.Warnings, v.Reviewed = Warnings(s), s.Review.To != ""
	if !s.CostUnknown {
		v.Cost = &s.Cost
	}
	if s.Worktree.Dir != "" {
		v.Worktree = &Worktree{s.Worktree.Removed, !s.Worktree.Removed || s.Worktree.Final != ""}
	}
	if s.Goal.Phase == goal.Complete || s.Progress.Cross != nil {
		v.Summary = reasonix.HideEvidence(s.Progress.Summary)
	}
	if s.Wait != (event.Wait{}) {
		v.Wait = &s.Wait
	}
	if s.Progress.Latest != nil {
		v.CheckedAt = &s.Progress.CheckedAt
	}
	if running {
		v.Children = orEmpty(s.Children)
		v.Doing, v.Retry, v.Permissions, v.Sandboxed = doingOf(s), s.Run.Retry, s.Run.Mode, s.Run.Sandboxed
	} else if live.Failure != nil {
		v.Failure = new(fault.ReplyFor(live.Failure).Error)
	}
	return v
}

// Warnings returns a session's grave cautions.
func Warnings(s session.State) []string {
	warnings := []string{}
	for _, caution := range s.Cautions {
		if caution.Grave {
			warnings = append(warnings, caution.Text)
		}
	}
	return warnings
}

func goalOrNil(g goal.Goal) *goal.Goal {
	if !g.Exists() {
		return nil
	}
	return &g
}

func doingOf(s session.State) *Doing {
	switch {
	case s.Run.Stopping:
		return &Doing{Verb: "stopping"}
	case s.Run.Checking && s.Run.Trial == event.Examining:
		return &Doing{Verb: "having the work examined"}
	case s.Run.Checking && s.Run.Trial != "":
		return &Doing{Verb: "running the checks with " + s.Run.Trial.Describe()}
	case s.Run.Checking:
		return &Doing{Verb: "running the checks"}
	case s.ContextUsage.Due != "" && len(s.Pending) == 0:
		return &Doing{Verb: "compacting the conversation"}
	case s.AwaitsUser(), s.Run.Retry != nil, s.Wait != event.Wait{}:
		return nil
	case s.Run.Kind() == event.ReviewRun:
		return &Doing{Verb: "reviewing the changes"}
	case len(s.Children) > 0 && (len(s.Pending) > 0 || !s.Turn.Open || s.Progress.Awaiting):
		return &Doing{Verb: "waiting for subagents"}
	case s.Outside.Doing.ID != "":
		return &Doing{cmp.Or(tool.Describe(s.Outside.Doing.Tool).Doing, "calling"), s.Outside.Doing.Subject}
	case s.Worktree.Setup != "":
		return &Doing{"setting up with", s.Worktree.Setup}
	case len(s.Pending) > 0 && tool.Describe(s.Pending[0].Name).Doing != "":
		return &Doing{tool.Describe(s.Pending[0].Name).Doing, tool.Subject(s.Pending[0])}
	case len(s.Pending) > 0 && strings.HasPrefix(s.Pending[0].Name, "mcp__"):
		return &Doing{"calling", s.Pending[0].Name}
	case s.HookDue(true) != "":
		return &Doing{Verb: "running hooks"}
	default:
		return &Doing{Verb: "thinking"}
	}
}

// orEmpty keeps null out of JSON fields that are lists.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
