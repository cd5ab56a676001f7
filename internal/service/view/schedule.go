package view

import (
	"path/filepath"
	"slices"
	"time"

	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/schedule"
	"belay/internal/core/session"
)

// Schedule is all that is shown of one schedule.
type Schedule struct {
	ID        schedule.ID       `json:"id"`
	Title     string            `json:"title"`
	When      string            `json:"when" doc:"The timing, in words."`
	Timing    schedule.Timing   `json:"timing"`
	Task      schedule.Task     `json:"task"`
	Workspace listing.Workspace `json:"workspace"`
	Paused    bool              `json:"paused"`
	Next      *time.Time        `json:"next" doc:"Null if it is paused or will not run again. A time in the past is caught up with once Belay is open."`
	Regressed string            `json:"regressed,omitempty" doc:"What failed, if the last verification to reach a result found a regression."`
	Lapsed    bool              `json:"lapsed,omitempty" doc:"It was to run once, and that time passed while it was paused."`
	Problem   string            `json:"problem,omitempty" doc:"Why its next run would fail."`
	Runs      []ScheduleRun     `json:"runs" doc:"Newest first."`
}

// ScheduleRun is one line of a schedule's history.
type ScheduleRun struct {
	ID        schedule.ID `json:"id"`
	Time      time.Time   `json:"time"`
	Status    RunStatus   `json:"status" enum:"running,waiting,needs_you,interrupted,paused,blocked,proven,unproven,finished,passed,regressed,failed,skipped,deleted"`
	Detail    string      `json:"detail,omitempty"`
	SessionID session.ID  `json:"session_id,omitempty"`
	Manual    bool        `json:"manual" doc:"The user asked for it."`
	Missed    int         `json:"missed" doc:"Earlier slots that came while Belay was closed or the computer slept."`
	Skips     int         `json:"skips,omitempty" doc:"How many slots in a row were skipped."`
}

// RunStatus is where a scheduled run stands: its session's Status while that is
// unfinished, and else one of these.
type RunStatus string

// The statuses that only runs have.
const (
	RunProven    RunStatus = "proven"
	RunUnproven  RunStatus = "unproven"
	RunFinished  RunStatus = "finished" // a message's turn is over
	RunRegressed RunStatus = "regressed"
	RunFailed    RunStatus = "failed"
	RunDeleted   RunStatus = "deleted" // its session is gone
)

// UnderWay reports whether another run would overlap this one.
func (r ScheduleRun) UnderWay() bool {
	status := listing.Status(r.Status)
	return status == listing.Running || status == listing.Waiting || status == listing.NeedsYou
}

// OfSchedule builds the view of a schedule, given those of its runs.
func OfSchedule(s schedule.Schedule, runs []ScheduleRun, now time.Time) Schedule {
	v := Schedule{
		ID: s.ID, Title: s.Title, When: s.Timing.Words(), Timing: s.Timing, Task: s.Task, Paused: s.Paused,
		Runs:      orEmpty(runs),
		Workspace: listing.Workspace{Path: s.Task.Workspace, Name: filepath.Base(s.Task.Workspace)},
	}
	if !s.Paused && !s.Next.IsZero() {
		v.Next = &s.Next
	}
	ranOnTime := slices.ContainsFunc(s.Runs, func(run schedule.Run) bool { return !run.Manual })
	v.Lapsed = s.Timing.At != "" &&
		(s.Next.IsZero() && !ranOnTime || s.Paused && !s.Next.IsZero() && s.Next.Before(now))
	for _, run := range s.Runs {
		if run.Outcome == schedule.Regressed {
			v.Regressed = run.Detail
		}
		if run.Outcome == schedule.Regressed || run.Outcome == schedule.Passed {
			break
		}
	}
	return v
}

// OfStoredRun builds the view of a run from what is stored of it. Owned says
// that the process which claimed it is still at work on it.
func OfStoredRun(run schedule.Run, owned bool) ScheduleRun {
	v := ScheduleRun{
		ID: run.ID, Time: run.Time, Status: RunStatus(run.Outcome), Detail: run.Detail,
		SessionID: run.Session, Manual: run.Manual, Missed: run.Missed, Skips: run.Skips,
	}
	switch {
	case run.Outcome == "" && owned:
		v.Status = RunStatus(listing.Running)
	case run.Outcome == "":
		v.Status = RunFailed
		v.Detail = "Belay ended unexpectedly as this run began or ran its checks. It is not repeated."
	case run.Outcome == schedule.Stopped:
		v.Status = RunStatus(listing.Interrupted)
	}
	return v
}

// OfStartedRun builds the view of a run from the session that it started.
func OfStartedRun(run schedule.Run, s session.State, owned bool) ScheduleRun {
	v, status := OfStoredRun(run, owned), listing.StatusOf(s, s.Run.Open && owned)
	v.Status = RunStatus(status)
	if v.UnderWay() {
		v.Detail = listing.DetailOf(s, status)
		return v
	}
	reason := s.Goal.Reason
	if reason != nil {
		v.Detail = reason.Message
	}
	switch {
	case s.Run.Error != nil && (status == listing.Idle || status == listing.Interrupted):
		v.Status, v.Detail = RunFailed, s.Run.Error.Message
	case status == listing.Idle:
		v.Status = RunFinished
	case status == listing.Complete && reason == nil:
		v.Status = RunProven
	case status == listing.Complete && reason.Code == goal.Regressed:
		v.Status = RunRegressed
	case status == listing.Complete:
		v.Status = RunUnproven
	}
	return v
}
