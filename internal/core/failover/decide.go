// Package failover owns which member of a pool, which channel and which account
// gets a request, and what a failure says of a member's health. It is pure.
package failover

import (
	"cmp"
	"slices"
	"time"

	"belay/internal/base/llm"
)

// MaxAttempts is the budget that all retries and switches of one request share.
const MaxAttempts = 10

// fewAttempts is for failures that more patience is unlikely to cure.
const fewAttempts = 3

// Member is one model at one provider, through one account.
type Member struct {
	Name    string
	Serves  string // the model of the pool that it stands for
	Account string
	Key     string // of its health, which a change of its settings leaves behind
	Sees    bool   // images
}

// Plan is the members that may answer, in the user's order.
type Plan struct {
	Members  []Member
	Balanced bool
}

// Failure is a failed attempt at the request in hand.
type Failure struct {
	Member  string
	Kind    llm.Kind
	KeyRead bool // its key has been read again during this request
	Renewed bool // and that gave a new one, so the failure says nothing of the member
}

// Situation is all that a decision depends on. There is no "output kept" or
// "tool has run" in it: a reply is stored, and its calls run, only once it is
// whole, so a failed attempt leaves nothing that another could repeat.
type Situation struct {
	Plan
	Health   Table
	Sticky   string // the member that last answered this session
	Images   bool   // the history holds some
	Failures []Failure
	Attempts int       // the budget
	Asked    time.Time // when the user last set the work going
	Now      time.Time
}

// Action is what to do next about a request.
type Action int

// The actions.
const (
	Send   Action = iota
	Probe         // send, while everyone else waits for the outcome
	Reread        // read the member's key again
	Wait          // no member is ready before Until
	Spent         // the budget is used up, but time may cure the failures
	Fail          // only the user can help
)

// Decision is an Action and the member that it concerns.
type Decision struct {
	Action Action
	Member Member
	Until  time.Time
}

// Decide is the one rule for pools, accounts and channels.
func Decide(s Situation) Decision {
	if n := len(s.Failures); n > 0 {
		switch last := s.Failures[n-1]; {
		case last.Kind == llm.Overflow:
			return Decision{Action: Fail}
		case last.Kind == llm.Auth && !last.KeyRead:
			return Decision{Action: Reread, Member: s.member(last.Member)}
		}
	}
	d := s.pick()
	if d.Action != Fail && len(s.Failures) >= s.Attempts {
		d.Action = Spent
		if !slices.ContainsFunc(s.Failures, Failure.timeMayCure) {
			d.Action = Fail
		}
	}
	return d
}

func (f Failure) timeMayCure() bool { return !f.Kind.BlamesRequest() }

func (s Situation) pick() Decision {
	members := slices.DeleteFunc(slices.Clone(s.Members), s.ruledOut)
	slices.SortStableFunc(members, s.prefer)
	for _, m := range members {
		if h := s.Health[m.Key]; h.Until.IsZero() {
			return Decision{Action: Send, Member: m}
		} else if !s.Now.Before(h.Until) {
			return Decision{Action: Probe, Member: m}
		}
	}
	d := Decision{Action: Fail}
	for _, m := range members {
		switch h := s.Health[m.Key]; {
		case h.State != Probing && !h.Told && h.Since.Before(s.Asked): // the user may have mended it
			return Decision{Action: Probe, Member: m}
		case h.State != Attention && (d.Action == Fail || h.Until.Before(d.Until)):
			d = Decision{Action: Wait, Member: m, Until: h.Until}
		}
	}
	return d
}

// ruledOut reports whether a member is of no use to this request, however long
// it waits.
func (s Situation) ruledOut(m Member) bool {
	sighted := slices.ContainsFunc(s.Members, func(m Member) bool { return m.Sees })
	switch {
	case s.Images && sighted && !m.Sees && m.Name != s.Sticky: // the history cannot be replayed to it
		return true
	case s.failures(m, llm.Garbled) >= fewAttempts, s.filtered(m):
		return true
	case s.failures(m, llm.BadRequest)+s.failures(m, llm.Auth)+s.failures(m, llm.NotFound) >= fewAttempts:
		return true
	case s.failures(m, llm.BadRequest) > 0 && !s.Health[m.Key].Replied:
		return true
	default: // a server that has never answered is more likely mistyped than down
		return !s.Health[m.Key].Answered && s.failures(m, llm.Unreachable) >= fewAttempts
	}
}

// filtered reports whether a member's model has declined the request, which it
// would through any account or channel.
func (s Situation) filtered(m Member) bool {
	return slices.ContainsFunc(s.Failures, func(f Failure) bool {
		return f.Kind == llm.Filtered && s.member(f.Member).Serves == m.Serves
	})
}

// prefer orders members: those that have failed this request least, the one
// with the session's cache, the same model by another way, and then by plan.
func (s Situation) prefer(a, b Member) int {
	model := s.member(s.Sticky).Serves
	if len(s.Failures) > 0 {
		model = s.member(s.Failures[len(s.Failures)-1].Member).Serves
	}
	return cmp.Or(
		s.failures(a, "")-s.failures(b, ""),
		first(a.Name == s.Sticky, b.Name == s.Sticky),
		first(a.Serves == model, b.Serves == model),
		s.lastTurn(a).Compare(s.lastTurn(b)),
	)
}

func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// lastTurn is when a balanced pool last gave a new session to a member's model.
func (s Situation) lastTurn(m Member) (latest time.Time) {
	for _, other := range s.Members {
		if picked := s.Health[other.Key].Picked; s.Balanced && other.Serves == m.Serves && picked.After(latest) {
			latest = picked
		}
	}
	return latest
}

// failures counts a member's failures of one kind or, for "", of any.
func (s Situation) failures(m Member, kind llm.Kind) (count int) {
	for _, f := range s.Failures {
		if f.Member == m.Name && !f.Renewed && cmp.Or(kind, f.Kind) == f.Kind {
			count++
		}
	}
	return count
}

func (p Plan) member(name string) Member {
	if i := slices.IndexFunc(p.Members, func(m Member) bool { return m.Name == name }); i >= 0 {
		return p.Members[i]
	}
	return Member{}
}
