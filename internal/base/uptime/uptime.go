// Package uptime measures the time for which this process really ran. Go's clocks count
// the time that it was suspended and, on some systems, that the computer slept.
package uptime

import (
	"context"
	"sync"
	"time"

	"belay/internal/base/diag"
)

const (
	// beat is how often a running process looks at the clock.
	beat = time.Second
	// longestGap is the most that passes between two looks unless the process was not running.
	longestGap = 3 * time.Second
)

// Watch notices the gaps in which the process did not run. It is safe for concurrent use.
type Watch struct {
	mu   sync.Mutex
	last time.Time
	lost time.Duration
}

// Start returns a Watch that runs until ctx ends.
func Start(ctx context.Context) *Watch {
	w := &Watch{last: wallTime()}
	go func() {
		defer diag.Recover(ctx)
		ticker := time.NewTicker(beat)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				w.look(wallTime())
			}
		}
	}()
	return w
}

// wallTime has no monotonic reading, which on Linux and macOS would leave sleep out.
func wallTime() time.Time { return time.Now().Round(0) }

func (w *Watch) look(now time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if gap := now.Sub(w.last); gap > longestGap {
		w.lost += gap
	}
	w.last = now
}

// TakeLost returns the time lost since it was last called.
func (w *Watch) TakeLost() time.Duration {
	w.look(wallTime())
	w.mu.Lock()
	defer w.mu.Unlock()
	lost := w.lost
	w.lost = 0
	return lost
}

// AfterFunc calls f once the process has run for d more, unless stop is called first.
func AfterFunc(d time.Duration, f func()) (stop func()) {
	t := &timer{left: d, f: f}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.arm()
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.stopped = true
		t.next.Stop()
	}
}

// A timer counts down a beat at a time. However long one takes, it counts as a beat.
type timer struct {
	f func()

	mu      sync.Mutex
	left    time.Duration
	next    *time.Timer
	stopped bool
}

func (t *timer) arm() {
	step := min(t.left, beat)
	t.left -= step
	t.next = time.AfterFunc(step, func() {
		t.mu.Lock()
		due := !t.stopped && t.left <= 0
		if !t.stopped && !due {
			t.arm()
		}
		t.mu.Unlock()
		if due {
			t.f()
		}
	})
}
