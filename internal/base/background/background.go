// Package background runs the tasks that an operation leaves going after it has returned.
package background

import (
	"context"
	"sync"
	"sync/atomic"

	"belay/internal/base/diag"
)

// Tasks is safe for concurrent use.
type Tasks struct {
	open    context.Context
	close   context.CancelFunc
	running sync.WaitGroup
	count   atomic.Int32
}

// New returns a set with no tasks.
func New() *Tasks {
	open, cancel := context.WithCancel(context.Background())
	return &Tasks{open: open, close: cancel}
}

// Go starts a task, whose context ends at Close.
func (t *Tasks) Go(task func(context.Context)) {
	t.count.Add(1)
	t.running.Go(func() {
		defer t.count.Add(-1)
		defer diag.Recover(t.open)
		task(t.open)
	})
}

// Count returns how many have yet to end.
func (t *Tasks) Count() int { return int(t.count.Load()) }

// Close tells them to end, and waits for that.
func (t *Tasks) Close() {
	t.close()
	t.running.Wait()
}
