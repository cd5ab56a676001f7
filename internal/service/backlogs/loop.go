package backlogs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"belay/internal/base/diag"
	"belay/internal/core/backlog"
	"belay/internal/core/goal"
	"belay/internal/core/session"
)

// An outcome is how carrying an item ended.
type outcome struct {
	id      backlog.ID
	failure error // of the start, or of the model
}

// loop returns why it has left goals that it could have started, if it has.
func (r *run) loop(ctx context.Context) (halted error) {
	ended := make(chan outcome)
	for {
		if halted == nil && ctx.Err() == nil {
			halted = r.startMore(ctx, ended)
		}
		if len(r.atWork) == 0 {
			return halted
		}
		select {
		case o := <-ended:
			delete(r.atWork, o.id)
			r.failures++
			if o.failure == nil {
				r.failures = 0
			} else if r.failures >= maxFailures && halted == nil {
				halted = fmt.Errorf("It stopped after %d goals in a row had failed. The last: %w", r.failures, o.failure)
			}
		case <-time.After(lookEvery):
		}
	}
}

func (r *run) startMore(ctx context.Context, ended chan<- outcome) error {
	if err := r.refresh(); err != nil {
		return err
	}
	for _, item := range r.items {
		if !r.hasRoom() {
			return nil
		}
		next := r.stepFor(item)
		if next == nothing {
			continue
		}
		if why := r.shared.Spent(); why != "" && next != finish {
			return errors.New(why)
		}
		if next == begin && item.Session == "" {
			item.Session = session.NewID()
		}
		r.atWork[item.ID], r.tried[item.ID] = item.Session, true
		go func() {
			failure := diag.Guard(func() error { return r.carry(ctx, item, next) })
			ended <- outcome{item.ID, failure}
		}()
	}
	return nil
}

// refresh takes in what anyone has changed.
func (r *run) refresh() error {
	_, revision, err := r.use.Store.BacklogRun(r.project)
	if err == nil && revision != r.revision {
		r.revision = revision
		r.items, err = r.use.Store.Backlog(r.project)
	}
	if err != nil {
		return err
	}
	if len(r.idle) == 0 {
		r.cursor, err = r.use.Store.Cursor()
		return err
	}
	changed, cursor, err := r.use.Store.Changed(r.cursor)
	maps.DeleteFunc(r.idle, func(id session.ID, _ bool) bool { return changed[id] })
	r.cursor = cursor
	return err
}

// hasRoom does not count a goal that waits for the user, up to a point: each has a worktree.
func (r *run) hasRoom() bool {
	working := len(r.atWork)
	if working >= r.most+backlog.MaxParallel {
		return false
	}
	for _, id := range r.atWork {
		if s, err := r.use.Store.State(id); err == nil && s.AwaitsUser() {
			working--
		}
	}
	return working < r.most
}

// A step is what an item needs next.
type step int

const (
	nothing step = iota
	begin
	resume
	finish // make its branch, and free its worktree
)

func (r *run) stepFor(item backlog.Item) step {
	_, isAtWork := r.atWork[item.ID]
	failedInThisRun := r.tried[item.ID] && item.Problem != ""
	if item.Done || isAtWork || failedInThisRun || r.idle[item.Session] && item.Note == "" {
		return nothing
	}
	s, running, found := r.sessionOf(item)
	switch {
	case !found && !r.isReady(item), running:
		return nothing
	case !found:
		return begin
	case s.Goal.Phase == goal.Complete:
		return finish
	case item.Note != "", s.HasNewAnswer() && (s.StoppedForAnswer() || s.Goal.Phase == goal.Active),
		!r.tried[item.ID] && wasCutOff(s):
		return resume
	}
	r.idle[s.ID] = true
	return nothing
}

// isReady reports whether what an item builds on is done.
func (r *run) isReady(item backlog.Item) bool {
	if item.After == "" {
		return true
	}
	at, err := r.items.Find(item.After)
	return err == nil && r.items[at].Done
}

// wasCutOff reports whether a goal stands still for no reason of its own.
func wasCutOff(s session.State) bool {
	g := s.Goal
	switch {
	case s.Awaited() != nil, !g.Exists():
		return false
	case g.Phase != goal.Paused:
		return g.Phase == goal.Active
	case g.Reason.Code == goal.OutOfBudget: // if it has reached no limit of its own, it was the shared one
		return g.ResumeAdds() == ""
	default:
		return g.Reason.Code == goal.ProviderFailed || s.StoppedForAnswer()
	}
}
