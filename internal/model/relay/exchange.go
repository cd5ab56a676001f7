package relay

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/failover"
)

// exchange is one request's way through its attempts.
type exchange struct {
	*Relay
	*Choice // as the settings had it when the exchange began
	Request
	table     failover.Table // as of the last decision
	failures  []failover.Failure
	causes    map[string]string // the latest failure of each member that has failed
	last      *llm.Error
	announced int // how many of the failures OnRetry has heard of
	waited    bool
}

// decide picks the next action and, in the same transaction, claims its attempt.
func (x *exchange) decide() (d failover.Decision, ticket failover.Ticket, err error) {
	err = x.HealthStore.UpdateHealth(x.Plan.Members, func(table failover.Table) {
		x.table = table
		d = failover.Decide(x.situation())
		if d.Action == failover.Send || d.Action == failover.Probe {
			ticket = table.Begin(d, x.Sticky, time.Now())
		}
	})
	return d, ticket, err
}

func (x *exchange) situation() failover.Situation {
	return failover.Situation{
		Plan: x.Plan, Health: x.table, Sticky: x.Sticky, Images: x.Images, Failures: x.failures,
		Attempts: cmp.Or(x.Attempts, failover.MaxAttempts), Asked: x.Asked, Now: time.Now(),
	}
}

// attempt sends the request once. It returns no answer and no error if the
// member failed.
func (x *exchange) attempt(ctx context.Context, d failover.Decision, ticket failover.Ticket) (Answer, error) {
	probing := d.Action == failover.Probe
	endProbe := func(answering bool) {
		if probing {
			probing = false
			x.note(func(t failover.Table) { t.EndProbe(d.Member, ticket, answering, time.Now()) })
		}
	}
	reply, err := x.send(ctx, d.Member, func(delta llm.Delta) {
		endProbe(true)
		if x.OnDelta != nil {
			x.OnDelta(delta)
		}
	})
	failure, failed := errors.AsType[*llm.Error](err)
	if err != nil && (!failed || ctx.Err() != nil) {
		endProbe(false)
		if ctx.Err() != nil {
			return Answer{}, ctx.Err()
		}
		return Answer{}, err
	}
	x.note(func(t failover.Table) { t.Settle(x.Plan, d.Member, ticket, failure, time.Now()) })
	if !failed {
		reply.Usage = reply.Counted(x.Tokens)
		return x.priced(d.Member, reply), nil
	}
	reread := slices.ContainsFunc(x.failures, func(f failover.Failure) bool {
		return f.KeyRead && f.Member == d.Member.Name
	})
	x.failures = append(x.failures, failover.Failure{Member: d.Member.Name, Kind: failure.Kind, KeyRead: reread})
	x.last = failure
	if x.causes == nil {
		x.causes = map[string]string{}
	}
	x.causes[d.Member.Name] = failure.Error()
	if failure.Usage != (llm.Usage{}) && x.OnDeclined != nil {
		return Answer{}, x.OnDeclined(x.priced(d.Member, llm.Reply{Usage: failure.Usage}))
	}
	return Answer{}, nil
}

func (x *exchange) priced(m failover.Member, reply llm.Reply) Answer {
	return Answer{Reply: reply, Member: m.Name, Cost: x.Members[m.Name].Price.Of(reply.Usage)}
}

// note records health. That failing must not lose a reply, and the next write
// to the log reports the cause.
func (x *exchange) note(change func(failover.Table)) {
	diag.Dropped("recording a model's health", x.HealthStore.UpdateHealth(x.Plan.Members, change))
}

func (x *exchange) send(ctx context.Context, m failover.Member, onDelta func(llm.Delta)) (llm.Reply, error) {
	if err := x.announce(time.Now()); err != nil {
		return llm.Reply{}, err
	}
	if x.BeforeRetry != nil && (x.waited || len(x.failures) > 0) {
		if err := x.BeforeRetry(); err != nil {
			return llm.Reply{}, err
		}
	}
	model, err := x.Members[m.Name].connect(ctx, x.Keys)
	if err != nil {
		return llm.Reply{}, err
	}
	if x.outdated() { // the key that was just read may be for another address
		return llm.Reply{}, errChanged
	}
	reply, err := x.Open(model).Stream(ctx, onDelta)
	if x.Images && x.Members[m.Name].blindedBy(err) {
		if x.OnBlind != nil {
			if err := x.OnBlind(m.Name); err != nil {
				return llm.Reply{}, err
			}
		}
		return x.send(ctx, m, onDelta)
	}
	return reply, err
}

// announce tells of the latest failure, once.
func (x *exchange) announce(until time.Time) error {
	n := len(x.failures)
	if x.OnRetry == nil || x.announced == n {
		return nil
	}
	x.announced = n
	return x.OnRetry(Retry{Attempt: n, Until: until, Cause: x.causeAt(x.Members[x.failures[n-1].Member].candidate)})
}

// reread looks for a new key, and if there is one gives its account a new start.
func (x *exchange) reread(ctx context.Context, m failover.Member) error {
	x.failures[len(x.failures)-1].KeyRead = true
	if !x.Keys.Reread(ctx, x.Members[m.Name].Account) {
		return ctx.Err()
	}
	x.failures[len(x.failures)-1].Renewed = true
	return x.HealthStore.UpdateHealth(x.Plan.Members, func(t failover.Table) {
		for _, other := range x.Plan.Members {
			if other.Account == m.Account {
				t.Clear(other, time.Now())
			}
		}
	})
}

// wait lets time pass until the decision would be another. It goes by the wall
// clock, which runs on while the machine sleeps.
func (x *exchange) wait(ctx context.Context, d failover.Decision) (err error) {
	if x.Hurried || time.Until(d.Until) > longWait {
		return fault.New(fault.Provider, "%w", &Postponed{Until: d.Until, Cause: x.causeAt(d.Member)})
	}
	if len(x.failures) == 0 && x.OnRetry != nil && !x.waited {
		err = x.OnRetry(Retry{Until: d.Until, Cause: x.causeAt(d.Member)})
	}
	x.waited = true
	if err == nil {
		err = x.announce(d.Until)
	}
	for err == nil && failover.Decide(x.situation()) == d {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(pollInterval, time.Until(d.Until))):
			if x.outdated() {
				return errChanged
			}
			x.table, err = x.HealthStore.Health(x.Plan.Members)
		}
	}
	return err
}
