package files

import (
	"context"

	"belay/internal/host/snapshot"
)

// Storage is how much room snapshots take.
type Storage struct {
	snapshot.Usage
	Limit int64 `json:"limit" doc:"snapshots.max_total, in bytes."`
	Freed int64 `json:"freed,omitempty"`

	Orphans []string `json:"orphans,omitempty" doc:"Worktrees that no session has, left because they hold work."`
}

// Storage measures the snapshots.
func (o Checkpoints) Storage(context.Context) (Storage, error) {
	limits, err := o.files.Limits()
	if err != nil {
		return Storage{}, err
	}
	usage, err := o.files.Usage()
	return Storage{Usage: usage, Limit: limits.MaxTotal}, err
}

// Clean removes the snapshots that nothing names, the oldest others if the store
// is near its limit, and what crashes left of worktrees.
func (o Checkpoints) Clean(ctx context.Context) (Storage, error) {
	freed, err := o.files.MakeRoom(ctx)
	if err != nil {
		return Storage{}, err
	}
	left, err := o.cleanWorktrees(ctx)
	if err != nil {
		return Storage{}, err
	}
	storage, err := o.Storage(ctx)
	storage.Freed, storage.Orphans = freed, left
	return storage, err
}
