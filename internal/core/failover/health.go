package failover

import (
	"slices"
	"time"

	"belay/internal/base/llm"
)

const (
	firstDelay          = 500 * time.Millisecond
	maxDelay            = 30 * time.Second
	firstRateLimitDelay = 2 * time.Second
	maxRateLimitDelay   = time.Minute
	// doubtDelay, times the square of the refusals so far, precedes each further
	// attempt after a refusal that may be a passing fault.
	doubtDelay = time.Second
	// maxToldDelay bounds a reset that a server names, which may be nonsense.
	maxToldDelay = 7 * 24 * time.Hour
	// attentionTime is how long a pool passes over a member that needs the user.
	attentionTime = 30 * time.Minute
	// lease is how long a probe that has heard nothing keeps the others waiting.
	// Its process may have died.
	lease = 30 * time.Second
)

// paymentRequired is the HTTP status of an empty balance, which no reset cures.
const paymentRequired = 402

// State is how a member was last seen.
type State string

// The states.
const (
	Unverified State = "unverified"
	Available  State = "available"
	Cooling    State = "cooling"
	Probing    State = "probing"
	Attention  State = "attention"
)

// Health is what all sessions know of a member. It is a stored format.
type Health struct {
	State    State     `json:"state,omitempty"`
	Since    time.Time `json:"since,omitzero"`
	Until    time.Time `json:"until,omitzero"` // zero unless it is being passed over
	Told     bool      `json:"told,omitempty"` // the provider named that time
	Error    string    `json:"error,omitempty"`
	Failures int       `json:"failures,omitempty"` // in a row
	Doubted  int       `json:"doubted,omitempty"`  // of those, the refusals that were not believed
	Answered bool      `json:"answered,omitempty"` // ever, if only with an error
	Replied  bool      `json:"replied,omitempty"`  // ever, with a whole reply
	Picked   time.Time `json:"picked,omitzero"`    // by a session that was not with it

	// Attempts are numbered as they begin, so that the outcome of one that began
	// earlier never replaces that of a later one.
	Issued  Ticket `json:"issued,omitempty"`
	Settled Ticket `json:"settled,omitempty"`
}

// StateAt returns the state to show. A cooldown or a probe that has run out says
// nothing of the present.
func (h Health) StateAt(now time.Time) State {
	if h.State == "" || ((h.State == Cooling || h.State == Probing) && !now.Before(h.Until)) {
		return Unverified
	}
	return h.State
}

// Ticket numbers an attempt among a member's.
type Ticket int

// Table holds the health of members, by their keys.
type Table map[string]Health

// Begin records that a decision to send or probe is being carried out.
func (t Table) Begin(d Decision, sticky string, now time.Time) Ticket {
	h := t[d.Member.Key]
	h.Issued++
	if d.Member.Name != sticky {
		h.Picked = now
	}
	if d.Action == Probe {
		h.State, h.Until, h.Settled = Probing, now.Add(lease), h.Issued
	}
	t[d.Member.Key] = h
	return h.Issued
}

// EndProbe lets others go on before a probe's outcome is known: all of them if
// the member has begun to answer, else the next probe.
func (t Table) EndProbe(m Member, ticket Ticket, answering bool, now time.Time) {
	h := t[m.Key]
	if h.State != Probing || ticket < h.Settled {
		return
	}
	h.State, h.Until = Cooling, now
	if answering {
		h.State, h.Until = Available, time.Time{}
	}
	t[m.Key] = h
}

// Clear forgets a member's failures, because the user or a new key may have
// ended them.
func (t Table) Clear(m Member, now time.Time) {
	h := t[m.Key]
	t[m.Key] = Health{
		Since: now, Answered: h.Answered, Replied: h.Replied, Picked: h.Picked, Issued: h.Issued, Settled: h.Issued + 1,
	}
}

// Settle records an attempt's outcome; failure is nil if it succeeded. What is
// wrong with an account is wrong with all of the plan's members that use it.
func (t Table) Settle(p Plan, m Member, ticket Ticket, failure *llm.Error, now time.Time) {
	h := t[m.Key]
	h.Answered = h.Answered || failure == nil || failure.Kind != llm.Unreachable
	h.Replied = h.Replied || failure == nil
	if failure != nil && failure.Kind == llm.Auth { // a key that has served another model deserves the same doubt
		h.Replied = h.Replied || slices.ContainsFunc(p.Members, func(other Member) bool {
			return other.Account == m.Account && t[other.Key].Replied
		})
	}
	t[m.Key] = h
	if ticket < h.Settled {
		return
	}
	t[m.Key] = h.after(ticket, failure, now)
	if failure == nil || h.doubts(failure) || (failure.Kind != llm.Auth && failure.Kind != llm.Billing) {
		return
	}
	for _, other := range p.Members {
		if other.Account == m.Account && other != m {
			shared := t[other.Key]
			shared.Doubted = fewAttempts // the doubt is over for the whole account
			t[other.Key] = shared.after(shared.Issued+1, failure, now)
		}
	}
}

// doubts reports whether a refusal is worth another attempt. Servers send a stray
// 400, 401, 403 or 404, so one that has given replies is not believed at once.
func (h Health) doubts(failure *llm.Error) bool {
	refusal := failure.Kind == llm.BadRequest || failure.Kind == llm.Auth || failure.Kind == llm.NotFound
	return refusal && !failure.Unsent && h.Replied && h.Doubted+1 < fewAttempts
}

func (h Health) after(ticket Ticket, failure *llm.Error, now time.Time) Health {
	next := Health{
		State: Available, Since: now, Answered: h.Answered, Replied: h.Replied, Picked: h.Picked, Issued: h.Issued,
		Settled: ticket,
	}
	if failure == nil || failure.Kind.BlamesRequest() && !h.doubts(failure) {
		return next
	}
	next.State, next.Error, next.Failures = Cooling, failure.Error(), h.Failures+1
	next.Doubted = h.Doubted
	doubled := func(first, longest time.Duration) time.Duration { return min(first<<min(h.Failures, 10), longest) }
	var delay time.Duration
	switch kind := failure.Kind; {
	case h.doubts(failure):
		next.Doubted++
		delay = doubtDelay * time.Duration(next.Doubted*next.Doubted)
		if failure.RetryAfter > 0 {
			delay = min(delay, failure.RetryAfter)
		}
	case kind == llm.Auth, kind == llm.NotFound,
		kind == llm.Billing && (failure.RetryAfter == 0 || failure.Status == paymentRequired):
		next.State, delay = Attention, attentionTime
	case failure.RetryAfter > 0:
		next.Told, delay = true, min(failure.RetryAfter, maxToldDelay)
	case kind == llm.RateLimit:
		delay = doubled(firstRateLimitDelay, maxRateLimitDelay)
	case h.Answered:
		delay = doubled(firstDelay, maxDelay)
	default:
		delay = firstDelay
	}
	next.Until = now.Add(delay)
	return next
}
