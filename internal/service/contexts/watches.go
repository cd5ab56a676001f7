package contexts

import (
	"context"
	"slices"
	"sync"

	"belay/internal/base/diag"
	"belay/internal/base/notifier"
	"belay/internal/extend/instructions"
)

// maxWatches is how many workspaces are watched at once: those looked at last.
const maxWatches = 4

// Watches notices changes to instructions on disk, for as long as some client
// follows the feed.
type Watches struct {
	hidden   []string
	notifier *notifier.Notifier
	all      sync.WaitGroup

	mu        sync.Mutex
	listeners int
	active    []watch        // the least recently wanted first
	count     int            // of changes so far
	changed   map[string]int // the count at each workspace's last change
}

// NewWatches returns watches that keep out of the hidden folders.
func NewWatches(hidden []string, n *notifier.Notifier) *Watches {
	return &Watches{hidden: hidden, notifier: n, changed: map[string]int{}}
}

type watch struct {
	dir, fingerprint string
	cancel           context.CancelFunc
}

// Listen counts a client until the function that it returns is called.
func (w *Watches) Listen() (leave func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.listeners++
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.listeners--
		if w.listeners == 0 {
			w.keepLast(0)
		}
	}
}

// follow watches a workspace whose instructions were just found to be live.
func (w *Watches) follow(dir string, reach instructions.Reach, live instructions.Set) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.listeners <= 0 {
		return
	}
	if i := slices.IndexFunc(w.active, func(old watch) bool { return old.dir == dir }); i >= 0 {
		old := w.active[i]
		w.active = slices.Delete(w.active, i, i+1)
		if old.fingerprint == live.Fingerprint {
			w.active = append(w.active, old)
			return
		}
		old.cancel()
	}
	ctx, cancel := context.WithCancel(context.Background())
	w.active = append(w.active, watch{dir, live.Fingerprint, cancel})
	w.keepLast(maxWatches)
	w.all.Go(func() {
		defer diag.Recover(ctx)
		// Where the system has no watch to spare, the rescans still find a change.
		err := instructions.Watch(ctx, dir, w.hidden, reach, live, func() { w.note(dir) })
		diag.Dropped("watching instructions", err)
	})
}

// keepLast needs w.mu.
func (w *Watches) keepLast(n int) {
	for ; len(w.active) > n; w.active = w.active[1:] {
		w.active[0].cancel()
		delete(w.changed, w.active[0].dir)
	}
}

func (w *Watches) note(dir string) {
	w.mu.Lock()
	w.count++
	w.changed[dir] = w.count
	w.mu.Unlock()
	w.notifier.Notify()
}

// Since returns the workspaces that changed after a count, and the count now.
func (w *Watches) Since(count int) (dirs []string, now int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for dir, at := range w.changed {
		if at > count {
			dirs = append(dirs, dir)
		}
	}
	return dirs, w.count
}

// Close ends all watches.
func (w *Watches) Close() {
	w.mu.Lock()
	w.listeners = 0
	w.keepLast(0)
	w.mu.Unlock()
	w.all.Wait()
}
