// Package relay gets a request answered by whichever member of a model or pool
// can. It is the only retry layer, and carries out what package failover decides.
package relay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/failover"
	"belay/internal/host/config"
)

const (
	// longWait is the longest that Ask waits by itself, and the rest that follows
	// a spent budget.
	longWait = time.Minute
	// pollInterval is how often a waiting request looks whether a member has recovered.
	pollInterval = 100 * time.Millisecond
)

// HealthStore keeps members' health where every process sees it.
type HealthStore interface {
	Health([]failover.Member) (failover.Table, error)
	UpdateHealth([]failover.Member, func(failover.Table)) error
}

// Relay serves one model or pool for one run. It is safe for concurrent use.
type Relay struct {
	Choice      // as it was when the run began
	HealthStore HealthStore
	Keys        *Keys
	Asked       time.Time // when the run began
	// Settings, if set, returns the choice as it is configured now. Requests follow it.
	Settings func() (config.Choice, error)

	mu        sync.Mutex
	latest    *Choice
	postponed atomic.Pointer[Choice] // that of the last request to be put off
}

// Request is something to ask, and whom to tell how it goes. Only Open is needed.
type Request struct {
	// Open returns the conversation as one model is to see it.
	Open     func(llm.Model) llm.Conversation
	Sticky   string
	Tokens   int // in the prompt, estimated; it counts if the server reports none
	Images   bool
	Attempts int  // default: failover.MaxAttempts
	Hurried  bool // it may switch, but does not wait

	OnDelta func(llm.Delta)
	// OnRetry voids the deltas so far. Its error ends Ask, and is returned as it is.
	OnRetry func(Retry) error
	// BeforeRetry is called after each wait, and can end Ask likewise.
	BeforeRetry func() error
	// OnBlind is told of a member whose server has refused an image.
	OnBlind func(member string) error
	// OnDeclined is told what was spent on a reply that a content filter stopped.
	OnDeclined func(Answer) error
}

// Retry announces that a request is held up, and until when.
type Retry struct {
	Attempt int // the one that failed, from 1; 0 if another request's did
	Until   time.Time
	Cause   string
}

// Answer is a reply and where it came from.
type Answer struct {
	llm.Reply
	Member string
	Cost   *float64 // nil if the member has no price
}

// Postponed is the error of a request that may well succeed later.
type Postponed struct {
	Until time.Time
	Cause string
	Spent bool // it has had all its attempts; else no member is ready sooner
}

func (p *Postponed) Error() string { return p.Cause }

// Ask gets the next reply. A failure has the code fault.Provider, and wraps a
// *Postponed or the last attempt's *llm.Error. A cancelled context returns its
// own error.
func (r *Relay) Ask(ctx context.Context, request Request) (Answer, error) {
	for {
		choice, err := r.current()
		if err != nil {
			return Answer{}, err
		}
		x := exchange{Relay: r, Choice: choice, Request: request}
		answer, err := x.run(ctx)
		if _, putOff := errors.AsType[*Postponed](err); putOff {
			r.postponed.Store(choice)
		}
		if !errors.Is(err, errChanged) {
			return answer, err
		}
		if request.BeforeRetry != nil {
			if err := request.BeforeRetry(); err != nil {
				return Answer{}, err
			}
		}
	}
}

func (x *exchange) run(ctx context.Context) (Answer, error) {
	for {
		d, ticket, err := x.decide()
		if err != nil {
			return Answer{}, err
		}
		switch d.Action {
		case failover.Send, failover.Probe:
			var answer Answer
			answer, err = x.attempt(ctx, d, ticket)
			if answer.Member != "" {
				return answer, err
			}
		case failover.Reread:
			err = x.reread(ctx, d.Member)
		case failover.Wait:
			err = x.wait(ctx, d)
		case failover.Spent:
			err = fault.New(fault.Provider, "%w", &Postponed{
				Until: later(d.Until, time.Now().Add(longWait)), Cause: x.last.Error(), Spent: true,
			})
		case failover.Fail:
			if x.outdated() {
				return Answer{}, errChanged
			}
			err = x.giveUp()
		}
		if err != nil {
			return Answer{}, err
		}
	}
}

// Recovered reports whether something has become of a member since a moment, or
// of the settings, such that a postponed request would now be sent.
func (r *Relay) Recovered(since time.Time) bool {
	choice, err := r.current()
	if err != nil || choice != r.postponed.Load() {
		return true
	}
	table, err := r.HealthStore.Health(choice.Plan.Members)
	recovered := err == nil && slices.ContainsFunc(choice.Plan.Members, func(m failover.Member) bool {
		h := table[m.Key]
		return h.Until.IsZero() && h.Since.After(since)
	})
	if recovered { // a new key may be why
		r.Keys.forgetKept()
	}
	return recovered
}

// giveUp says what is wrong: with the request, or else with each member.
func (x *exchange) giveUp() error {
	if x.last != nil && (x.last.Kind == llm.Overflow || len(x.Plan.Members) == 1) {
		return fault.New(fault.Provider, "%w", x.last)
	}
	var lines []string
	for _, m := range x.Plan.Members {
		if cause := x.causeAt(m); cause != "" {
			lines = append(lines, cause)
		}
	}
	return fault.New(fault.Provider, "%s", strings.Join(lines, "\n"))
}

// causeAt says why a member is not answering, and names it if it is one of many.
func (x *exchange) causeAt(m failover.Member) string {
	cause := x.table[m.Key].Error
	if own, failed := x.causes[m.Name]; failed {
		cause = own
	}
	if cause == "" || len(x.Plan.Members) == 1 {
		return cause
	}
	return fmt.Sprintf("%s: %s", m.Name, cause)
}

// AskOnce asks one question outside any conversation, with no tools. A reply
// that grows past maxBytes, reasoning included, is given up.
func (r *Relay) AskOnce(ctx context.Context, request Request, system, question string, maxBytes int) (Answer, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	size := 0
	request.Tokens = llm.Tokens(len(system) + len(question))
	request.Open = func(model llm.Model) llm.Conversation {
		size = 0
		conversation := model.Open(system, nil)
		conversation.Append(llm.Message{Role: llm.User, Text: question})
		return conversation
	}
	request.OnDelta = func(delta llm.Delta) {
		size += len(delta.Text) + len(delta.Reasoning)
		if size > maxBytes {
			cancel(errors.New("The model's answer ran on past its limit."))
		}
	}
	answer, err := r.Ask(ctx, request)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return answer, err
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
