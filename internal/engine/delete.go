package engine

import (
	"cmp"
	"context"
	"slices"

	"belay/internal/fault"
	"belay/internal/session"
)

// Deleted is the reply of Sessions.Delete.
type Deleted struct {
	SessionID session.ID `json:"session_id"`
}

// Delete removes a session that is not running, and its snapshots. The
// workspace is untouched.
func (o Sessions) Delete(ctx context.Context, id session.ID) (Deleted, error) {
	all, err := o.runs.store.States()
	if err := cmp.Or(o.runs.settings.byUser(), err); err != nil {
		return Deleted{}, err
	}
	var s session.State // a damaged log can be deleted too, so it is not read whole
	if i := slices.IndexFunc(all, func(s session.State) bool { return s.ID == id }); i >= 0 {
		s = all[i]
		all = slices.Delete(all, i, i+1)
	}
	if err := needed(s, all); err != nil {
		return Deleted{}, err
	}
	if !o.runs.running(s) {
		o.runs.hold(id).farewell("clear")
	}
	uses, _ := o.runs.files.uses(s) // what it cannot name is left to the next clean-up
	for _, child := range all {
		if child.Delegation.Parent == string(id) && !o.runs.running(s) {
			err = cmp.Or(err, o.runs.store.Delete(child.ID))
		}
	}
	if err := cmp.Or(err, o.runs.store.Delete(id)); err != nil {
		return Deleted{}, err
	}
	o.runs.hold(id).release()
	o.runs.endChores(id)
	// A session at work there may be about to log one of the same snapshots.
	if o.runs.idleIn(s.Workspace) != nil {
		return Deleted{id}, nil //nolint:nilerr // they are left to the next clean-up
	}
	return Deleted{id}, o.runs.files.purge(ctx, uses)
}

// needed refuses to delete a session that holds what would be lost with it.
func needed(s session.State, others []session.State) error {
	lastInWorktree := s.Worktree.Dir != "" && !s.Worktree.Removed
	for _, other := range others {
		if other.Origin.Parent == string(s.ID) && other.Origin.History > 0 {
			return fault.New(fault.Conflict, "The session %q (%s) has this one's whole conversation by reference. Delete it first.", other.Title, other.ID)
		}
		lastInWorktree = lastInWorktree && other.Worktree.Dir != s.Worktree.Dir
	}
	if lastInWorktree {
		return fault.New(fault.Conflict, "This session has a worktree, which may hold work. Apply or remove that first (belay worktree remove %s).", s.ID)
	}
	return nil
}
