// Package suspend keeps Ctrl-Z from stopping this process while it holds a lock that other
// Belay processes wait for.
package suspend

import (
	"sync"
	"time"
)

var gate struct {
	sync.Mutex
	holds int
}

// Hold puts off any suspension until release is called. Holds may nest.
func Hold() (release func()) {
	gate.Lock()
	defer gate.Unlock()
	gate.holds++
	return func() {
		gate.Lock()
		defer gate.Unlock()
		gate.holds--
	}
}

// patience is how long a suspension waits for the locks, which a long restore can outlast.
const patience = 10 * time.Second

// WhenFree calls stop when there is no hold, and lets none begin until it returns.
func WhenFree(stop func()) {
	deadline := time.Now().Add(patience)
	for {
		gate.Lock()
		if gate.holds == 0 || time.Now().After(deadline) {
			stop()
			gate.Unlock()
			return
		}
		gate.Unlock()
		time.Sleep(100 * time.Microsecond)
	}
}
