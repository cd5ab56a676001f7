package engine

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"belay/internal/event"
	"belay/internal/session"
	"belay/internal/snapshot"
)

const (
	snapshotEvery = 3 * time.Second  // at most, between steps
	lastSnapshot  = 10 * time.Second // the most that a stop waits for one
)

// recorder snapshots a workspace during a run. A snapshot that fails is put in
// the log for the user to see, and the work goes on.
type recorder struct {
	files   files
	session session.ID
	dir     string

	ready  chan struct{} // closed after the first snapshot
	wake   chan struct{}
	dirty  atomic.Bool
	taking sync.Mutex // keeps the log in the order of the snapshots
}

func newRecorder(f files, s session.State) *recorder {
	return &recorder{files: f, session: s.ID, dir: s.Workspace, ready: make(chan struct{}), wake: make(chan struct{}, 1)}
}

// run takes the first snapshot and those between steps, until ctx ends.
func (r *recorder) run(ctx context.Context) {
	r.note(ctx, event.AtRunStart)
	close(r.ready)
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-r.wake:
		}
		select {
		case <-ctx.Done():
		case <-time.After(snapshotEvery):
			if r.dirty.Load() {
				r.note(ctx, event.AfterStep)
			}
		}
	}
}

// finish records what a run changed after its last snapshot.
func (r *recorder) finish() {
	ctx, cancel := context.WithTimeout(context.Background(), lastSnapshot)
	defer cancel()
	if r.dirty.Load() {
		r.note(ctx, event.AfterStep)
	}
}

func (r *recorder) Ready() <-chan struct{} { return r.ready }

func (r *recorder) Touched() {
	r.dirty.Store(true)
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

func (r *recorder) Settle(ctx context.Context) {
	select {
	case <-r.ready:
		r.note(ctx, event.AfterTurn)
	case <-ctx.Done():
	}
}

func (r *recorder) Now(ctx context.Context) (snapshot.ID, error) { return r.take(ctx, event.AfterStep) }

// note takes a snapshot that nothing waits for.
func (r *recorder) note(ctx context.Context, occasion event.Occasion) {
	_, err := r.take(ctx, occasion)
	if err == nil || ctx.Err() != nil {
		return
	}
	// If the log cannot be written either, the run itself is about to fail.
	_, _ = r.files.logs.Update(r.session, func(s session.State) ([]event.Payload, error) {
		if s.Files.Problem != "" {
			return nil, nil
		}
		return []event.Payload{event.SnapshotFailed{Message: err.Error()}}, nil
	})
}

func (r *recorder) take(ctx context.Context, occasion event.Occasion) (snapshot.ID, error) {
	r.taking.Lock()
	defer r.taking.Unlock()
	wasDirty := r.dirty.Swap(false)
	taken, err := r.files.take(ctx, r.dir, occasion)
	if ctx.Err() != nil && wasDirty {
		r.dirty.Store(true)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return "", err
	}
	return snapshot.ID(taken.ID), r.files.record(ctx, r.session, taken)
}
