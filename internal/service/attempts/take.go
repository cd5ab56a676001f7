package attempts

import (
	"context"
	"slices"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/service/files"
	"belay/internal/service/runner"
)

// takeBest takes the attempt that is recommended, unless the user has taken one.
func (o Attempts) takeBest(ctx context.Context, id session.ID, in CompareOrder) error {
	if _, err := o.Compare(ctx, id, in); err != nil {
		return err
	}
	o.taking.Lock()
	defer o.taking.Unlock()
	set, err := o.Get(ctx, id)
	best := slices.IndexFunc(set.Attempts, func(a AttemptRow) bool { return a.Recommended })
	if err != nil || best < 0 || slices.ContainsFunc(set.Attempts, func(a AttemptRow) bool { return a.Taken }) {
		return err
	}
	_, err = o.take(ctx, set.Attempts[best].SessionID)
	return err
}

// Take chooses an attempt, and cleans up the others. They can still be forked, and taken in turn.
func (o Attempts) Take(ctx context.Context, id session.ID) (AttemptSet, error) {
	o.taking.Lock()
	defer o.taking.Unlock()
	return o.take(ctx, id)
}

func (o Attempts) take(ctx context.Context, id session.ID) (AttemptSet, error) {
	if err := o.use.Settings.RequireUser(); err != nil {
		return AttemptSet{}, err
	}
	all, err := o.siblings(id)
	if err != nil {
		return AttemptSet{}, err
	}
	if err := o.use.Checkpoints.BringBack(ctx, id); err != nil {
		return AttemptSet{}, err
	}
	for _, s := range all {
		_, err := o.use.Store.Update(s.ID, func(s session.State) ([]event.Payload, error) {
			s.Attempt.Taken = string(id)
			if s.ID == id && s.Archived {
				return []event.Payload{s.Attempt, event.Archive{}}, nil
			}
			return []event.Payload{s.Attempt}, nil
		})
		if err == nil && s.ID != id {
			err = o.cleanUp(ctx, s.ID)
		}
		if err != nil {
			return AttemptSet{}, err
		}
	}
	return o.Get(ctx, id)
}

// cleanUp puts away an attempt that was not taken, unless its worktree holds what nothing else has.
func (o Attempts) cleanUp(ctx context.Context, id session.ID) error {
	if _, err := o.use.Runner.Stop(id, runner.Pause(0)); err != nil {
		return err
	}
	err := o.use.Checkpoints.PutAway(ctx, id, files.RemovalOrder{})
	if fault.CodeOf(err) == fault.Conflict {
		return nil
	}
	return err
}
