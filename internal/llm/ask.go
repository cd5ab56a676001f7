package llm

import (
	"cmp"
	"context"
	"errors"
	"time"

	"belay/internal/fault"
)

// MaxAttempts is the most that Ask tries one request.
const MaxAttempts = 10

const (
	// fewAttempts is for failures that more patience is unlikely to cure.
	fewAttempts = 3

	firstDelay          = 500 * time.Millisecond
	maxDelay            = 30 * time.Second
	firstRateLimitDelay = 2 * time.Second
	maxRateLimitDelay   = time.Minute
)

// Retry announces a wait before the next attempt.
type Retry struct {
	Attempt int // the one that failed, from 1
	Delay   time.Duration
	Err     error
}

// AskOptions are the optional parts of Ask.
type AskOptions struct {
	// OnDelta hears the reply as it arrives.
	OnDelta func(Delta)
	// OnRetry is called before each wait, and voids the deltas heard so far.
	// Its error ends Ask and is returned as it is.
	OnRetry func(Retry) error
	// BeforeRetry is called after each wait. Its error ends Ask likewise.
	BeforeRetry func() error
	// Reached says that this server has answered before. Until one has, an
	// unreachable server is more likely a mistyped URL than an outage.
	Reached bool
}

// Ask gets the conversation's next reply, retrying what may pass. It is the
// only retry layer. A final failure has the code fault.Provider and wraps the
// last attempt's error; a cancelled context returns the context's error.
func Ask(ctx context.Context, c Conversation, o AskOptions) (Reply, error) {
	if o.OnDelta == nil {
		o.OnDelta = func(Delta) {}
	}
	for attempt := 1; ; attempt++ {
		reply, err := c.Stream(ctx, o.OnDelta)
		if err == nil {
			return reply, nil
		}
		if ctx.Err() != nil {
			return Reply{}, ctx.Err()
		}
		failure, ok := errors.AsType[*Error](err)
		if !ok {
			failure = &Error{Kind: Unavailable}
		}
		o.Reached = o.Reached || failure.Kind != Unreachable
		delay, again := backoff(failure, attempt, o.Reached)
		if !again {
			return Reply{}, fault.New(fault.Provider, "%w", err)
		}
		if o.OnRetry != nil {
			if err := o.OnRetry(Retry{Attempt: attempt, Delay: delay, Err: err}); err != nil {
				return Reply{}, err
			}
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
		if o.BeforeRetry != nil {
			if err := o.BeforeRetry(); err != nil {
				return Reply{}, err
			}
		}
	}
}

// backoff decides whether another attempt follows a failed one, and how soon.
func backoff(e *Error, attempt int, reached bool) (delay time.Duration, again bool) {
	attempts, first, longest := MaxAttempts, firstDelay, maxDelay
	switch {
	case e.Kind == RateLimit:
		first, longest = firstRateLimitDelay, maxRateLimitDelay
	case e.Kind == Garbled, e.Kind == Unreachable && !reached:
		attempts = fewAttempts
	case e.Kind != Unavailable && e.Kind != Unreachable:
		return 0, false
	}
	// A long wait is the caller's to schedule.
	if attempt >= attempts || e.Postponed() {
		return 0, false
	}
	return cmp.Or(e.RetryAfter, min(first<<(attempt-1), longest)), true
}
