package recording

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/host/git"
	"belay/internal/host/snapshot"
	"belay/internal/work/proof"
)

const (
	// leastPause is the shortest time between two steps in which others' changes are
	// told from the agent's. A snapshot itself takes about as long.
	leastPause    = 20 * time.Millisecond
	snapshotEvery = 3 * time.Second  // while there is no pause
	lastSnapshot  = 10 * time.Second // the most that a stop waits for one
)

// Recorder snapshots a workspace during a run: after the agent has changed files,
// and before it changes more. What differs between those two is someone else's
// doing. A snapshot that fails is put in the log for the user to see, and the
// work goes on.
type Recorder struct {
	files   Files
	session session.ID
	dir     string
	hasJobs func() bool // background commands, which may change files at any time

	ready  chan struct{} // closed after the first snapshot
	wake   chan struct{}
	taking sync.Mutex // keeps the log in the order of the snapshots, and guards the next two
	// cramped says that the store has had no room for all the ignored files.
	cramped bool
	// workedUntil stands for the end of the last step until this run has had one.
	workedUntil time.Time

	mu       sync.Mutex
	activity activity
}

// activity is what the agent has done since the last snapshot began.
type activity struct {
	steps   int       // that are under way
	begun   int       // counts every step
	dirty   bool      // it may have changed files
	unknown bool      // nobody can say who changed them
	checked bool      // its last step was a run of the checks, with no other since the last snapshot
	ended   time.Time // when its last step did
	head    string    // Git's, then
}

// NewRecorder returns one for a run that begins from s.
func NewRecorder(f Files, s session.State, hasJobs func() bool) *Recorder {
	r := &Recorder{
		files: f, session: s.ID, dir: s.Workspace, hasJobs: hasJobs, ready: make(chan struct{}),
		wake: make(chan struct{}, 1),
	}
	// A crash may have cut a step off, and a branch begins with another session's work.
	r.activity.unknown, r.workedUntil = MayHaveWorkedOn(s, hasJobs())
	r.activity.unknown = r.activity.unknown || s.Origin.Kind != "" && s.LastReply == 0
	return r
}

func (r *Recorder) change(edit func(*activity)) activity {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.activity
	edit(&r.activity)
	return before
}

func (r *Recorder) now() activity { return r.change(func(*activity) {}) }

// Run takes the first snapshot and those after steps, until ctx ends.
func (r *Recorder) Run(ctx context.Context) {
	r.note(ctx, event.AtRunStart)
	close(r.ready)
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.wake:
		}
		for began := time.Now(); r.now().dirty; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(leastPause):
			}
			if a := r.now(); a.dirty && (a.paused() || time.Since(began) > snapshotEvery) {
				r.note(ctx, event.AfterStep)
				break
			}
		}
	}
}

func (a activity) paused() bool { return a.steps == 0 && time.Since(a.ended) >= leastPause }

// Finish records what a run changed after its last snapshot.
func (r *Recorder) Finish() {
	ctx, cancel := context.WithTimeout(context.Background(), lastSnapshot)
	defer cancel()
	if r.now().dirty {
		r.note(ctx, event.AfterStep)
	}
}

// Ready implements agent.Files.
func (r *Recorder) Ready() <-chan struct{} { return r.ready }

// Begin implements agent.Files.
func (r *Recorder) Begin(ctx context.Context) (end func()) {
	_, head := git.Head(ctx, r.dir)
	if a := r.now(); a.paused() || a.steps == 0 && head != a.head {
		r.noteWhenReady(ctx, event.BeforeStep)
	}
	r.change(func(a *activity) { a.steps, a.begun, a.checked = a.steps+1, a.begun+1, false })
	return func() {
		_, head := git.Head(ctx, r.dir)
		jobs := r.hasJobs()
		r.change(func(a *activity) {
			a.steps, a.ended, a.head = a.steps-1, time.Now(), head
			a.dirty, a.unknown = true, a.unknown || jobs
		})
		r.Touched()
	}
}

// BeginChecks implements agent.Files.
func (r *Recorder) BeginChecks(ctx context.Context) (end func()) {
	if r.now().dirty {
		r.noteWhenReady(ctx, event.AfterStep)
	}
	end = r.Begin(ctx)
	r.change(func(a *activity) { a.checked = a.steps == 1 })
	return end
}

// Touched implements agent.Files.
func (r *Recorder) Touched() {
	r.change(func(a *activity) { a.dirty = true })
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Settle implements agent.Files.
func (r *Recorder) Settle(ctx context.Context) { r.noteWhenReady(ctx, event.AfterTurn) }

func (r *Recorder) noteWhenReady(ctx context.Context, occasion event.Occasion) {
	select {
	case <-r.ready:
		r.note(ctx, occasion)
	case <-ctx.Done():
	}
}

// Now implements agent.Files.
func (r *Recorder) Now(ctx context.Context) (snapshot.ID, error) { return r.take(ctx, event.AfterStep) }

// note takes a snapshot whose failure stops nothing.
func (r *Recorder) note(ctx context.Context, occasion event.Occasion) {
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

func (r *Recorder) take(ctx context.Context, occasion event.Occasion) (snapshot.ID, error) {
	r.taking.Lock()
	defer r.taking.Unlock()
	jobs := r.hasJobs()
	before := r.change(func(a *activity) { a.dirty, a.unknown = false, jobs })
	taken, err := r.files.captureUnless(ctx, r.dir, occasion, &r.cramped)
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	if err != nil {
		r.change(func(a *activity) {
			a.dirty = a.dirty || before.dirty && ctx.Err() != nil
			a.unknown = true
		})
		return "", err
	}
	s, err := r.files.logs.State(r.session)
	if err != nil {
		return "", err
	}
	atRest := before.steps == 0 && r.now().begun == before.begun
	switch {
	case !atRest:
		taken.By = event.ByAgent
	case before.dirty || before.unknown || jobs:
		taken = r.files.Divide(ctx, s, taken, cmp.Or(before.ended, r.workedUntil))
		if before.checked && !before.unknown && !jobs && s.Worktree.Dir == "" && !s.OnlyProving() {
			taken = r.files.divideAfterChecks(ctx, s, taken)
		}
	default:
		taken.By = event.ByOthers
	}
	if atRest && !before.unknown && !jobs {
		if err := r.discountOthers(ctx, s, taken, before); err != nil {
			return "", err
		}
	}
	return snapshot.ID(taken.ID), r.files.Record(ctx, r.session, taken)
}

// discountOthers moves a goal's baseline by what others changed since the last snapshot.
func (r *Recorder) discountOthers(ctx context.Context, s session.State, taken event.Snapshot, a activity) error {
	baseline := s.Progress.Baseline
	if baseline == nil || !r.files.Has(snapshot.ID(baseline.Snapshot)) || s.OnlyProving() {
		return nil
	}
	paths := r.files.ChangedPaths(ctx, s.Files.Agent, taken.ID)
	if a.dirty {
		paths = slices.DeleteFunc(paths, func(path string) bool {
			return !changedSince(filepath.Join(r.dir, path), a.ended)
		})
	}
	if len(paths) == 0 {
		return nil
	}
	moved, changed, err := proof.Discount(ctx, r.files.Store, *baseline, proof.OthersChange{
		From: snapshot.ID(s.Files.Agent), To: snapshot.ID(taken.ID), Paths: paths, Settled: s.Claimed(),
	})
	if !changed || err != nil {
		return err
	}
	_, err = r.files.logs.Update(r.session, func(now session.State) ([]event.Payload, error) {
		// It is another goal's by now.
		if now.Progress.Baseline == nil || now.Progress.Baseline.Snapshot != baseline.Snapshot {
			return nil, nil
		}
		return []event.Payload{moved}, nil
	})
	return err
}
