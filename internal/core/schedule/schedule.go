// Package schedule owns the rules of when stored work is due. Every decision is
// a function of a schedule and a clock value. A slot is given out once, slots
// that went by unseen make one run, and a schedule's history is bounded.
package schedule

import (
	"slices"
	"time"

	"belay/internal/core/goal"
	"belay/internal/core/session"
)

// MaxRuns is how many runs a schedule remembers.
const MaxRuns = 50

// ID names a schedule, or one of its runs.
type ID string

// NewID returns a random ID.
func NewID() ID { return ID(session.NewID()) }

// Schedule is a task and when to start it. It holds no permission mode, since
// stored data carries no authority.
type Schedule struct {
	ID     ID        `json:"id"`
	Title  string    `json:"title"`
	Timing Timing    `json:"timing"`
	Task   Task      `json:"task"`
	Paused bool      `json:"paused,omitempty"`
	Next   time.Time `json:"next,omitzero"`  // the first slot not yet given out; zero if none is left
	Runs   []Run     `json:"runs,omitempty"` // newest first
}

// Task is what a schedule starts: one of a message, a goal, a backlog and a verification.
type Task struct {
	Message   string     `json:"message,omitempty" doc:"Send this in a new session."`
	Goal      *Goal      `json:"goal,omitempty" doc:"Start this in a new session."`
	Backlog   *Backlog   `json:"backlog,omitempty" doc:"Run the workspace's backlog."`
	Verify    session.ID `json:"verify,omitempty" doc:"Run the checks of this session's complete goal, with no model."`
	Workspace string     `json:"workspace,omitempty" doc:"Needed for all but a verification."`
	Model     string     `json:"model,omitempty" doc:"Default: the one in the settings at each run."`
}

// Goal is the terms that each run's goal gets.
type Goal struct {
	goal.Terms
	Worktree bool `json:"worktree,omitempty" doc:"Give each run a private copy of the workspace."`
}

// Backlog is how each run works through a backlog.
type Backlog struct {
	Parallel int      `json:"parallel,omitempty" minimum:"0" maximum:"16"`
	MaxCost  *float64 `json:"max_cost,omitempty" minimum:"0"`
}

// Run is one start of a task, or a stretch of slots that were skipped.
type Run struct {
	ID      ID         `json:"id"`
	Time    time.Time  `json:"time"`
	Manual  bool       `json:"manual,omitempty"`
	Missed  int        `json:"missed,omitempty"` // slots that went by unseen before it
	Skips   int        `json:"skips,omitempty"`
	Session session.ID `json:"session,omitempty"`
	Outcome Outcome    `json:"outcome,omitempty"`
	Detail  string     `json:"detail,omitempty"`
}

// Outcome is what is stored of a run, where no session can tell. A run that has
// none is still in the hands of the process that claimed it, or was lost with it.
type Outcome string

// The outcomes.
const (
	Started   Outcome = "started"  // its own session tells the rest
	Finished  Outcome = "finished" // a backlog's run, whose own screen tells the rest
	Failed    Outcome = "failed"
	Skipped   Outcome = "skipped"
	Stopped   Outcome = "stopped" // a verification that was cut off
	Passed    Outcome = "passed"
	Regressed Outcome = "regressed"
)

// Due reports whether a slot has come.
func (s Schedule) Due(now time.Time) bool {
	return !s.Paused && !s.Next.IsZero() && !s.Next.After(now)
}

// Advance gives out every slot up to now. The last of them makes a run, and the
// others are counted as missed.
func (s Schedule) Advance(now time.Time) (_ Schedule, missed int, _ error) {
	next, passed, err := s.Timing.beyond(s.Next, now)
	if err != nil {
		return s, 0, err
	}
	s.Next = next
	return s, max(0, passed-1), nil
}

// Resume ends a pause. The slots that came during it are not made up for.
func (s Schedule) Resume(now time.Time) (Schedule, error) {
	if !s.Paused {
		return s, nil
	}
	s.Paused = false
	s, _, err := s.Advance(now)
	return s, err
}

// Latest returns the newest run that was not skipped.
func (s Schedule) Latest() (Run, bool) {
	i := slices.IndexFunc(s.Runs, func(r Run) bool { return r.Outcome != Skipped })
	if i < 0 {
		return Run{}, false
	}
	return s.Runs[i], true
}

// Record adds a run, or replaces the one with its ID. Skips in a row share an
// entry, or they would push out the very run that they are waiting for.
func (s Schedule) Record(run Run) Schedule {
	s.Runs = slices.Clone(s.Runs)
	i := slices.IndexFunc(s.Runs, func(r Run) bool { return r.ID == run.ID })
	if i < 0 {
		i, s.Runs = 0, slices.Insert(s.Runs, 0, run)
	}
	if run.Outcome == Skipped {
		run.Skips = 1
		if i+1 < len(s.Runs) && s.Runs[i+1].Outcome == Skipped {
			run.Skips, run.Missed = s.Runs[i+1].Skips+1, s.Runs[i+1].Missed+run.Missed
			s.Runs = slices.Delete(s.Runs, i+1, i+2)
		}
	}
	s.Runs[i] = run
	s.Runs = s.Runs[:min(len(s.Runs), MaxRuns)]
	return s
}
