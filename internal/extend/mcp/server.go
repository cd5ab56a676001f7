package mcp

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"belay/internal/base/secret"
)

const (
	// maxFailures in a row leave a server failed.
	maxFailures = 4
	// steadyTime is how long a server must run for its failures to be forgotten.
	steadyTime = time.Minute
	// listPause keeps a server that always announces changes from spinning Belay.
	listPause      = 100 * time.Millisecond
	maxErrorOutput = 2000
)

var errSlowStart = errors.New("it did not answer")

// server is a definition from its start until it is stopped or stays failed.
type server struct {
	hub        *Hub
	definition Definition
	hash       string
	expanded   expansion
	cache      cache
	began      time.Time
	stop       context.CancelFunc
	done       chan struct{}

	// The hub's lock guards the rest.
	state   State
	failure string
	link    *link // while Ready
	offers  offers
	awaited bool // its tools are unknown, and its first start is under way
}

// run keeps the server going until ctx ends or it has failed too often.
func (s *server) run(ctx context.Context) {
	for failures := 1; ctx.Err() == nil; failures++ {
		began := time.Now()
		l, cause := s.attempt(ctx)
		final := l == nil || errors.Is(cause, errSlowStart) || l.wasRefused()
		if time.Since(began) > steadyTime {
			failures = 1
		}
		final = final || failures == maxFailures
		s.hub.update(func() { s.state, s.link, s.awaited = Starting, nil, false })
		s.report(l, cause, final)
		if final {
			return
		}
		pause(ctx, s.hub.backoff<<(failures-1))
	}
}

// abandon fails the server after a panic, so that nobody waits for it.
func (s *server) abandon(cause error) {
	var open *link
	s.hub.update(func() {
		open = s.link
		s.state, s.failure, s.link, s.awaited = Failed, cause.Error(), nil, false
	})
	if open != nil {
		open.close()
	}
}

// attempt serves until the link breaks. It returns none if there was nothing to start.
func (s *server) attempt(ctx context.Context) (*link, error) {
	starting, cancel := context.WithTimeoutCause(ctx, s.hub.startLimit,
		fmt.Errorf("%w within %v", errSlowStart, s.hub.startLimit))
	defer cancel()
	// The older handshake goes first: the newer one's probe hangs or crashes
	// some of the servers that people have.
	l, err := s.connect(ctx, starting, handshakeVersion)
	if wantsNewest(err) {
		l.close()
		l, err = s.connect(ctx, starting, "")
	}
	if err == nil {
		err = s.refresh(starting, l)
	}
	if err != nil && starting.Err() != nil {
		return l, context.Cause(starting)
	}
	if err != nil {
		return l, err
	}
	for {
		select {
		case <-l.life.Done():
			return l, context.Cause(l.life)
		case <-l.stale:
			listing, cancel := context.WithTimeout(l.life, s.hub.startLimit)
			_ = s.refresh(listing, l) // the last list stays
			cancel()
			pause(l.life, listPause)
		}
	}
}

func (s *server) connect(ctx, starting context.Context, version string) (*link, error) {
	l, err := newLink(ctx, s.expanded.Definition, s.hub.options)
	if err != nil {
		return nil, err
	}
	return l, l.greet(starting, s.hub.options.Dir, version)
}

func (s *server) refresh(ctx context.Context, l *link) error {
	listed, err := listOffers(ctx, l.session, s.definition)
	if err != nil {
		return err
	}
	// Only this goroutine writes these fields, so it reads them without the lock.
	same := !s.awaited && reflect.DeepEqual(listed, s.offers)
	if !same {
		s.cache.save(listed)
	}
	if !same || s.state != Ready {
		s.hub.update(func() { s.state, s.failure, s.link, s.offers, s.awaited = Ready, "", l, listed, false })
	}
	return nil
}

// report closes the link, and says why it ended.
func (s *server) report(l *link, cause error, final bool) {
	reason, output := cause.Error(), ""
	if l != nil {
		l.close()
		reason, output = l.carrier.explain(cause)
	}
	failure := fmt.Sprintf("The MCP server %s failed: %s.", s.definition.Name, s.tidy(reason))
	if output != "" {
		failure += " Its error output ends with:\n" + ending(s.expanded.redact(output), maxErrorOutput)
	}
	s.hub.update(func() {
		s.failure = failure
		if final {
			s.state = Failed
		}
	})
	if l != nil {
		l.failure = failure
		close(l.gone)
	}
}

// tidy makes an error's text fit to be quoted in a sentence.
func (s *server) tidy(reason string) string {
	return strings.TrimSuffix(secret.Clip(s.hub.options.Logins.redact(s.expanded.redact(reason)), maxErrorOutput), ".")
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
