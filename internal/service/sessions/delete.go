package sessions

import (
	"context"
	"fmt"

	"belay/internal/base/fault"
	"belay/internal/core/session"
	"belay/internal/host/workspace"
	"belay/internal/service/runner"
	"belay/internal/store"
)

// Deleted is the reply of Sessions.Delete.
type Deleted struct {
	SessionID session.ID `json:"session_id"`
}

// Delete removes a session that is not running, its snapshots and its saved outputs. The
// workspace is untouched.
func (o Sessions) Delete(ctx context.Context, id session.ID) (Deleted, error) {
	if err := o.settings.RequireUser(); err != nil {
		return Deleted{}, err
	}
	all, err := o.store.Entries()
	if err != nil {
		return Deleted{}, err
	}
	s := o.store.Salvage(id) // a damaged log can be deleted too
	if err := needed(s, all); err != nil {
		return Deleted{}, err
	}
	if !o.store.IsRunning(s) {
		o.runner.Release(id, runner.Deleted)
	}
	uses, _ := o.files.Uses(id) // what it cannot name is left to the next clean-up
	doomed := []session.ID{id}
	for _, e := range all {
		if e.Parent == id {
			doomed = append(doomed, e.ID)
		}
	}
	if err := o.store.Delete(doomed...); err != nil {
		return Deleted{}, err
	}
	for _, gone := range doomed {
		if err := workspace.OutputsOf(o.settings.Home().Data, string(gone)).Remove(); err != nil {
			return Deleted{id}, fmt.Errorf("the session is deleted, but its saved outputs are not: %w", err)
		}
	}
	// A session at work there may be about to log one of the same snapshots.
	if o.store.RequireIdle(s.Workspace) != nil {
		return Deleted{id}, nil //nolint:nilerr // they are left to the next clean-up
	}
	return Deleted{id}, o.files.Forget(ctx, uses)
}

// needed refuses to delete a session that holds what would be lost with it. The store
// looks for branches again, since one may be made before it deletes.
func needed(s session.State, all []store.Entry) error {
	lastInWorktree := s.Worktree.Dir != "" && !s.Worktree.Removed
	for _, other := range all {
		if other.Origin == s.ID && other.Borrows {
			return fault.New(fault.Conflict,
				"The session %q (%s) has this one's whole conversation by reference. Delete it first.", other.Title,
				other.ID)
		}
		lastInWorktree = lastInWorktree && (other.ID == s.ID || other.Worktree != s.Worktree.Dir)
	}
	if lastInWorktree {
		return fault.New(
			fault.Conflict,
			"This session has a worktree, which may hold work. Apply or remove that first. In a terminal: `belay worktree remove %s`.",
			s.ID,
		)
	}
	return nil
}
