// Package schedules owns the operations on schedules, and starts their runs.
package schedules

import (
	"context"
	"time"

	"belay/internal/base/fault"
	"belay/internal/core/permission"
	"belay/internal/core/schedule"
	"belay/internal/service/backlogs"
	"belay/internal/service/goals"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/service/settings"
	"belay/internal/service/view"
	"belay/internal/store"
)

const previewed = 3

// Schedules is the operations on schedules. Only Run and Keep start work.
type Schedules struct {
	store     *store.Store
	runner    *runner.Runner
	settings  settings.Settings
	sessions  sessions.Sessions
	goals     goals.Goals
	backlogs  backlogs.Backlogs
	scheduler *scheduler
}

// New returns the operations, with all that they use.
func New(
	db *store.Store, r *runner.Runner, s settings.Settings, chats sessions.Sessions, g goals.Goals,
	b backlogs.Backlogs, now func() time.Time,
) Schedules {
	return Schedules{
		store: db, runner: r, settings: s, sessions: chats, goals: g, backlogs: b, scheduler: newScheduler(now),
	}
}

// ScheduleList is the reply of Schedules.List.
type ScheduleList struct {
	Schedules   []view.Schedule `json:"schedules" doc:"Oldest first."`
	Permissions permission.Mode `json:"permissions" enum:"read-only,ask,auto,full" doc:"The mode in the settings, which a run would get now."`
}

// List returns every schedule with its runs.
func (o Schedules) List(context.Context) (ScheduleList, error) {
	all, err := o.store.Schedules()
	list := ScheduleList{Schedules: []view.Schedule{}, Permissions: o.settings.StandardMode()}
	for _, s := range all {
		list.Schedules = append(list.Schedules, o.view(s))
	}
	return list, err
}

// Get returns one schedule with its runs.
func (o Schedules) Get(_ context.Context, id schedule.ID) (view.Schedule, error) {
	s, err := o.store.Schedule(id)
	if err != nil {
		return view.Schedule{}, err
	}
	return o.view(s), nil
}

// SchedulePreview is the reply of Schedules.Preview.
type SchedulePreview struct {
	When string      `json:"when" doc:"The timing, in words."`
	Next []time.Time `json:"next"`
}

// Preview returns the first runs that a timing would have.
func (o Schedules) Preview(_ context.Context, timing schedule.Timing) (SchedulePreview, error) {
	slots, err := timing.Upcoming(o.scheduler.now(), previewed)
	if err != nil {
		return SchedulePreview{}, err
	}
	return SchedulePreview{timing.Words(), slots}, nil
}

// NewSchedule is the input of Schedules.Add.
type NewSchedule struct {
	Timing schedule.Timing `json:"timing"`
	Task   schedule.Task   `json:"task"`
}

// Add stores a schedule.
func (o Schedules) Add(_ context.Context, in NewSchedule) (view.Schedule, error) {
	if err := o.settings.RequireUser(); err != nil {
		return view.Schedule{}, err
	}
	first, err := in.Timing.First(o.scheduler.now())
	if err != nil {
		return view.Schedule{}, err
	}
	s := schedule.Schedule{ID: schedule.NewID(), Timing: in.Timing, Next: first}
	s.Task, s.Title, err = o.accept(in.Task)
	if err != nil {
		return view.Schedule{}, err
	}
	if err := o.store.AddSchedule(s); err != nil {
		return view.Schedule{}, err
	}
	return o.view(s), nil
}

// Pause keeps a schedule from starting runs. One that is under way goes on.
func (o Schedules) Pause(_ context.Context, id schedule.ID) (view.Schedule, error) {
	return o.change(id, func(s schedule.Schedule) (schedule.Schedule, error) {
		s.Paused = true
		return s, nil
	})
}

// Resume ends a pause, without making up for the slots that came during it.
func (o Schedules) Resume(_ context.Context, id schedule.ID) (view.Schedule, error) {
	return o.change(id, func(s schedule.Schedule) (schedule.Schedule, error) { return s.Resume(o.scheduler.now()) })
}

func (o Schedules) change(
	id schedule.ID, change func(schedule.Schedule) (schedule.Schedule, error),
) (view.Schedule, error) {
	if err := o.settings.RequireUser(); err != nil {
		return view.Schedule{}, err
	}
	s, err := o.store.ChangeSchedule(id, change)
	if err != nil {
		return view.Schedule{}, err
	}
	return o.view(s), nil
}

// RemovedSchedule is the reply of Schedules.Remove.
type RemovedSchedule struct {
	ID schedule.ID `json:"id"`
}

// Remove deletes a schedule and its history. Its sessions stay, and one that is
// running goes on.
func (o Schedules) Remove(_ context.Context, id schedule.ID) (RemovedSchedule, error) {
	if err := o.settings.RequireUser(); err != nil {
		return RemovedSchedule{}, err
	}
	return RemovedSchedule{id}, o.store.RemoveSchedule(id)
}

func (o Schedules) view(s schedule.Schedule) view.Schedule {
	var runs []view.ScheduleRun
	for _, run := range s.Runs {
		runs = append(runs, o.viewRun(s.ID, run))
	}
	return view.OfSchedule(s, runs)
}

func (o Schedules) viewRun(id schedule.ID, run schedule.Run) view.ScheduleRun {
	if run.Outcome == "" {
		if o.store.RunOwned(run.ID) {
			return view.OfStoredRun(run, true)
		}
		// Its owner may have stored the outcome and left since the schedule was read.
		fresh, _ := o.store.Schedule(id)
		for _, stored := range fresh.Runs {
			if stored.ID == run.ID {
				run = stored
			}
		}
	}
	v := view.OfStoredRun(run, false)
	if run.Outcome != schedule.Started {
		return v
	}
	switch s, owned, err := o.store.Observe(run.Session); {
	case err == nil:
		return view.OfStartedRun(run, s, owned)
	case fault.CodeOf(err) == fault.NotFound:
		v.Status, v.SessionID = view.RunDeleted, ""
	default:
		v.Status, v.Detail = view.RunFailed, err.Error()
	}
	return v
}
