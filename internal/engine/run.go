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

// Read begins with the history that a branch has by reference. Those events
// come with position 0, as before all of the branch's own.
func (l sessionLog) Read(after, upTo int, visit func(event.Event)) error {
	if after == 0 {
		s, err := l.State()
		if err == nil && s.Origin.History > 0 {
			parent := sessionLog{store: l.store, id: session.ID(s.Origin.Parent)}
			err = parent.Read(0, s.Origin.History, func(e event.Event) {
				e.Seq = 0
				visit(e)
			})
		}
		if err != nil {
			return err
		}
	}
	return l.store.Events(l.id, after, upTo, visit)
}

func (l sessionLog) Wait(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-l.wake:
	}
}
