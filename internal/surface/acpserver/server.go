// Package acpserver owns Belay's side of the Agent Client Protocol, as the agent in
// an editor. It translates to the engine's operations. All that it shows is read
// from the log, so a replay matches what was seen live, and a question outlives
// the connection that it was asked on.
package acpserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"belay/internal/base/acpconn"
	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/service/engine"
	"belay/internal/service/feed"
)

// leavePatience bounds the wait for writes to a client that has stopped reading.
const leavePatience = 5 * time.Second

// Options are the defaults for the sessions of one connection.
type Options struct {
	Model       string
	Permissions permission.Mode
	Version     string
}

type server struct {
	Options
	engine   *engine.Engine
	conn     *acpconn.Conn
	life     context.Context
	end      context.CancelFunc
	started  chan struct{} // closed once conn is set and the feed is watched
	forms    atomic.Bool   // the client offers them, and has not refused one for good
	terminal atomic.Bool   // the client can run a login in one
	models   catalogue
	tasks    sync.WaitGroup

	mu      sync.Mutex
	threads map[session.ID]*thread
}

// Serve answers one client until its input or ctx ends. It stops no work and
// withdraws no question: closing the engine puts those away.
func Serve(ctx context.Context, e *engine.Engine, in io.Reader, out io.Writer, o Options) error {
	if o.Permissions != "" {
		if err := o.Permissions.Validate(); err != nil {
			return err
		}
	}
	s := &server{Options: o, engine: e, started: make(chan struct{}), threads: map[session.ID]*thread{}}
	s.life, s.end = context.WithCancel(ctx)
	defer s.leave()
	s.models.server = s
	s.conn = acpconn.New(in, out, acpconn.Handler{Request: s.request, Notification: s.notification})

	watched := make(chan error, 1)
	s.spawn(func() { watched <- e.Feed.Watch(s.life, s.deliver) })
	select {
	case err := <-watched:
		return err
	case <-s.life.Done():
	case <-s.conn.Done():
	}
	if err := s.conn.Err(); err != nil {
		return fmt.Errorf("The editor cannot be understood: %w.", err)
	}
	return nil
}

func (s *server) deliver(batch feed.Batch) error {
	if batch.First {
		close(s.started)
	}
	for _, update := range batch.Updates {
		if t, err := s.thread(update.SessionID); err == nil {
			t.follow(update)
		}
	}
	return nil
}

// enter counts a task for leave to wait for, unless it is too late for one.
func (s *server) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return false
	}
	s.tasks.Add(1)
	return true
}

func (s *server) spawn(task func()) {
	if s.enter() {
		go func() {
			defer diag.Recover(s.life)
			defer s.tasks.Done()
			task()
		}()
	}
}

func (s *server) leave() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	idle := make(chan struct{})
	go func() {
		s.tasks.Wait()
		close(idle)
	}()
	select {
	case <-idle:
	case <-time.After(leavePatience):
	}
}

var errGone = errors.New("Belay is shutting down.")

// gone tells a disconnect from a cancellation, which look alike to a request.
func (s *server) gone() bool { return s.life.Err() != nil || s.conn.Broken() }

func (s *server) thread(id session.ID) (*thread, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.threads[id]; t != nil {
		return t, nil
	}
	return nil, fault.New(fault.NotFound, "Session %q is not open on this connection. Load it first.", id)
}
