package runner

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/service/view"
	"belay/internal/store"
	"belay/internal/work/agent"
)

// stopPatience bounds the wait for an owner that does not respond, such as a
// suspended process. The stop stays in the log for when it does.
const stopPatience = 5 * time.Second

// Stop makes a change, ends the session's work and commands wherever they run,
// and waits for that.
func (r *Runner) Stop(id session.ID, change store.Decide) (view.Session, error) {
	if err := r.stop(id, event.RunStop{}, change); err != nil {
		return view.Session{}, err
	}
	return r.View(context.Background(), id)
}

func (r *Runner) stop(id session.ID, how event.RunStop, change store.Decide) error {
	rt := r.runtimes.use(id)
	defer r.runtimes.done(rt, true)
	rt.starting.Lock()
	defer rt.starting.Unlock()
	work := rt.currentRun()
	s, err := r.append(id, func(s session.State) ([]event.Payload, error) {
		changed, err := change(s)
		if r.store.IsRunning(s) {
			return append(changed, how), err
		}
		return append(changed, agent.StopEvents(s, false)...), err
	})
	if work != nil && (err == nil || fault.CodeOf(err) == fault.Storage) {
		work.cancel() // a full disk must not keep the user from stopping
		<-work.done
	}
	if err != nil {
		return err
	}
	rt.endCommands()
	rt.async.End(0)
	r.endSummaries(id)
	deadline := time.Now().Add(stopPatience)
	for err == nil && s.Run.Stopping && r.store.IsRunning(s) && time.Now().Before(deadline) {
		time.Sleep(poll / 5)
		s, err = r.store.State(id)
	}
	return err
}

// Pause is the change that goes with stopping: an active goal is paused. If revision
// is not zero, the goal must still have it.
func Pause(revision int) store.Decide { return pause(revision, "You paused it.") }

func pause(revision int, why string) store.Decide {
	return func(s session.State) ([]event.Payload, error) {
		if s.Goal.Phase != goal.Active && cmp.Or(revision, s.Goal.Revision) == s.Goal.Revision {
			return nil, nil
		}
		reason := goal.Reason{Code: goal.ByUser, Message: why}
		return s.ChangeGoal(goal.Command{Action: goal.Pause, By: goal.User, Revision: revision, Reason: reason})
	}
}

// Ending is why this process has finished with a session, as SessionEnd hooks call it.
type Ending string

// The endings.
const (
	Finished Ending = "other"
	Deleted  Ending = "clear"
)

// Release ends the background jobs and the outside agent of a session at rest, and
// runs its SessionEnd hooks. It does nothing to one that this process is running.
func (r *Runner) Release(id session.ID, why Ending) {
	rt := r.runtimes.use(id)
	defer r.runtimes.done(rt, false)
	rt.starting.Lock()
	defer rt.starting.Unlock()
	if rt.currentRun() != nil {
		return
	}
	r.endSummaries(id)
	rt.close(why)
	if why == Deleted {
		rt.authority.clear()
	}
}

// Closed is why a goal is paused when its process ends.
const Closed = "Belay was closed."

// leave stops work that nobody has asked to stop, so its questions stay open.
func (r *Runner) leave(id session.ID, why string) error {
	return r.stop(id, event.RunStop{KeepQuestions: true}, pause(0, why))
}

// Await returns once this process's work on a session has ended, and releases the session. If
// ctx ends first, it pauses the goal with that reason.
func (r *Runner) Await(ctx context.Context, id session.ID, why string) {
	if done := r.Done(id); done != nil {
		select {
		case <-done:
		case <-ctx.Done():
			diag.Dropped("pausing a goal", r.leave(id, why))
		}
	}
	r.Release(id, Finished)
}

// Close pauses the goals that this process is running, and releases every session.
func (r *Runner) Close() error {
	var errs []error
	for id, progress := range r.AtWork() {
		if !progress.IsSubagent { // which ends with its parent
			errs = append(errs, r.leave(id, Closed))
		}
	}
	var closing sync.WaitGroup
	for _, rt := range r.runtimes.all() {
		r.endSummaries(rt.id)
		closing.Go(func() { rt.close(Finished) })
	}
	closing.Go(r.servers.Close)
	closing.Wait()
	r.runtimes.closing.Wait()
	return errors.Join(errs...)
}
