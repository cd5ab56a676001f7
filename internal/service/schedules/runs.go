package schedules

import (
	"context"
	"errors"
	"io"

	"belay/internal/base/fault"
	"belay/internal/core/listing"
	"belay/internal/core/schedule"
	"belay/internal/core/session"
	"belay/internal/service/backlogs"
	"belay/internal/service/runner"
	"belay/internal/service/view"
)

// errNotDue is for a slot that another process has taken.
var errNotDue = errors.New("not due")

// claimedRun is a run that is stored as this process's to start.
type claimedRun struct {
	schedule.Run
	of   schedule.Schedule
	lock io.Closer // held until the run has an outcome
}

// Run starts a schedule's task now, even if it is paused, and returns the
// session, which is empty for a backlog. The next slot stays as it is.
func (o Schedules) Run(ctx context.Context, id schedule.ID) (view.Session, error) {
	if err := o.settings.RequireUser(); err != nil {
		return view.Session{}, err
	}
	c, err := o.claim(id, func(s schedule.Schedule, run schedule.Run) (schedule.Schedule, schedule.Run, error) {
		run.Manual = true
		if why := o.overlap(s); why != "" {
			return s, run, fault.New(fault.Busy, "The last run of this schedule is %s. Let it end, or stop it, first.",
				why)
		}
		return s, run, nil
	})
	if err != nil {
		return view.Session{}, err
	}
	return o.begin(ctx, c)
}

// claimSlot takes the slots that have come. The run has an outcome already if it
// is not to start.
func (o Schedules) claimSlot(id schedule.ID) (claimedRun, error) {
	return o.claim(id, func(s schedule.Schedule, run schedule.Run) (_ schedule.Schedule, _ schedule.Run, err error) {
		if !s.Due(run.Time) {
			return s, run, errNotDue
		}
		s, run.Missed, err = s.Advance(run.Time)
		if err != nil { // its zone has gone from the system
			s.Paused, run.Outcome, run.Detail = true, schedule.Failed, err.Error()
		} else if why := o.overlap(s); why != "" {
			run.Outcome, run.Detail = schedule.Skipped, "The run before was "+why+"."
		}
		return s, run, nil
	})
}

// claim stores a new run and what decide makes of the schedule, in one
// transaction. The lock comes first, so a live run never looks abandoned.
func (o Schedules) claim(
	id schedule.ID, decide func(schedule.Schedule, schedule.Run) (schedule.Schedule, schedule.Run, error),
) (c claimedRun, err error) {
	fresh := schedule.Run{ID: schedule.NewID(), Time: o.scheduler.now().UTC()}
	c.lock, err = o.store.OwnRun(fresh.ID)
	if err != nil {
		return c, err
	}
	c.of, err = o.store.ChangeSchedule(id, func(s schedule.Schedule) (_ schedule.Schedule, err error) {
		fresh.Session = s.Task.Verify
		s, c.Run, err = decide(s, fresh)
		return s.Record(c.Run), err
	})
	if err != nil || c.Outcome != "" {
		_ = c.lock.Close() // at worst an empty file stays
	}
	return c, err
}

// overlap says why a schedule cannot start a run yet, or returns "".
func (o Schedules) overlap(s schedule.Schedule) string {
	latest, found := s.Latest()
	if !found {
		return ""
	}
	switch v := o.viewRun(s.ID, latest); {
	case listing.Status(v.Status) == listing.NeedsYou:
		return "waiting for you"
	case v.UnderWay():
		return "still running"
	default:
		return ""
	}
}

// begin starts a claimed run, and sees to it that its outcome is stored.
func (o Schedules) begin(ctx context.Context, c claimedRun) (view.Session, error) {
	if c.of.Task.Verify != "" {
		return o.beginChecks(ctx, c)
	}
	if c.of.Task.Backlog != nil {
		return view.Session{}, o.beginBacklog(ctx, c)
	}
	v, err := o.startSession(ctx, c.of.Task)
	if err != nil {
		o.settle(c, schedule.Failed, err.Error())
		return v, err
	}
	c.Session = v.SessionID
	o.settle(c, schedule.Started, "")
	// Otherwise every run would leave its outside agent and background commands behind.
	o.afterWork(c.Session, func() { o.runner.Release(c.Session, runner.Finished) })
	return v, nil
}

func (o Schedules) beginBacklog(ctx context.Context, c claimedRun) error {
	task := c.of.Task
	_, err := o.backlogs.Run(ctx, backlogs.RunOrder{
		Work: runner.Work{Workspace: task.Workspace, Model: task.Model}, Parallel: task.Backlog.Parallel,
		MaxCost: task.Backlog.MaxCost,
		Ended: func(problem error) {
			if problem != nil {
				o.settle(c, schedule.Failed, problem.Error())
			} else {
				o.settle(c, schedule.Finished, "")
			}
		},
	})
	if fault.CodeOf(err) == fault.Busy {
		o.settle(c, schedule.Skipped, err.Error())
	} else if err != nil {
		o.settle(c, schedule.Failed, err.Error())
	}
	return err
}

func (o Schedules) beginChecks(ctx context.Context, c claimedRun) (v view.Session, _ error) {
	before, err := o.verifiable(c.of.Task.Verify)
	if fault.CodeOf(err) == fault.NotFound {
		c.Session, err = "", fault.New(fault.NotFound,
			"The session of the goal %q has been deleted. Remove this schedule.", c.of.Title)
	}
	if err == nil {
		v, err = o.startChecks(ctx, before)
	}
	switch {
	case err == nil:
		o.afterWork(c.Session, func() {
			outcome, detail := o.verdictSince(before)
			o.settle(c, outcome, detail)
		})
	case fault.CodeOf(err) == fault.Busy:
		o.settle(c, schedule.Skipped, err.Error())
	default:
		o.settle(c, schedule.Failed, err.Error())
	}
	return v, err
}

// afterWork calls then once this process's work on a session has ended.
func (o Schedules) afterWork(id session.ID, then func()) {
	done := o.runner.Done(id)
	o.scheduler.start(&o.scheduler.following, func() {
		if done != nil {
			<-done
		}
		then()
	})
}

// settle stores a run's outcome. If that fails, either the schedule has been
// removed or the run shows as failed, as after a crash.
func (o Schedules) settle(c claimedRun, outcome schedule.Outcome, detail string) {
	defer c.lock.Close()
	c.Outcome, c.Detail = outcome, detail
	_, _ = o.store.ChangeSchedule(c.of.ID, func(s schedule.Schedule) (schedule.Schedule, error) {
		return s.Record(c.Run), nil
	})
}
