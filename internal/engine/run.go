package engine

import (
	"context"

	"belay/internal/agent"
	"belay/internal/event"
	"belay/internal/session"
	"belay/internal/store"
)

// run is a period of work by this process.
type run struct {
	agent  *agent.Agent
	cancel context.CancelFunc
	wake   chan struct{} // someone else has appended to the log
	done   chan struct{}
}

// notice tells the run of a state that someone else may have made.
func (r *run) notice(s session.State) {
	if s.Run.Stopping {
		r.cancel()
	}
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// sessionLog is the store as an agent sees it.
type sessionLog struct {
	store *store.Store
	id    session.ID
	wake  <-chan struct{}
}

func (l sessionLog) State() (session.State, error) { return l.store.State(l.id) }

func (l sessionLog) Update(decide store.Decide) (session.State, error) {
	return l.store.Update(l.id, decide)
}

func (l sessionLog) Read(after, upTo int, visit func(event.Event)) error {
	return l.store.Events(l.id, after, upTo, visit)
}

func (l sessionLog) Wait(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-l.wake:
	}
}
