package failover

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"belay/internal/base/llm"
)

var (
	noon    = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	big     = Member{Name: "a:big", Serves: "a:big", Account: "a", Key: "1", Sees: true}
	spare   = Member{Name: "a/spare:big", Serves: "a:big", Account: "a/spare", Key: "2", Sees: true}
	small   = Member{Name: "a:small", Serves: "a:small", Account: "a", Key: "3"}
	foreign = Member{Name: "b:other", Serves: "b:other", Account: "b", Key: "4", Sees: true}
)

func request(members ...Member) *Situation {
	return &Situation{Plan: Plan{Members: members}, Health: Table{}, Attempts: MaxAttempts, Asked: noon, Now: noon}
}

// attempt makes the next attempt, waiting for it if need be, and returns who got it.
func (s *Situation) attempt(t require.TestingT, outcome *llm.Error) Member {
	d := Decide(*s)
	if d.Action == Wait {
		s.Now = d.Until
		d = Decide(*s)
	}
	require.Contains(t, []Action{Send, Probe}, d.Action)
	s.Health.Settle(s.Plan, d.Member, s.Health.Begin(d, s.Sticky, s.Now), outcome, s.Now)
	if outcome == nil {
		s.Sticky, s.Failures = d.Member.Name, nil
	} else {
		s.Failures = append(s.Failures, Failure{Member: d.Member.Name, Kind: outcome.Kind, KeyRead: true})
	}
	return d.Member
}

func failing(kind llm.Kind) *llm.Error { return &llm.Error{Kind: kind} }

func TestEachKindOfFailureGetsItsOwnPatience(t *testing.T) {
	for kind, want := range map[llm.Kind]struct {
		attempts int
		waited   time.Duration
		then     Action
	}{
		llm.Unavailable: {10, 121500 * time.Millisecond, Spent},
		llm.RateLimit:   {10, 302 * time.Second, Spent},
		llm.Unreachable: {3, time.Second, Fail},
		llm.Garbled:     {3, 0, Fail},
		llm.Auth:        {1, 0, Fail},
		llm.Billing:     {1, 0, Fail},
		llm.NotFound:    {1, 0, Fail},
		llm.Overflow:    {1, 0, Fail},
		llm.BadRequest:  {1, 0, Fail},
	} {
		s := request(big)
		for range want.attempts {
			s.attempt(t, failing(kind))
		}
		require.Equal(t, want.then, Decide(*s).Action, kind)
		require.Equal(t, want.waited, s.Now.Sub(noon), kind)
	}
}

func TestAServerThatOnceAnsweredIsWaitedFor(t *testing.T) {
	s := request(big)
	s.attempt(t, nil)
	for range MaxAttempts {
		s.attempt(t, failing(llm.Unreachable))
	}
	require.Equal(t, Spent, Decide(*s).Action)
}

func TestASessionStaysWithWhoeverLastAnswered(t *testing.T) {
	s := request(big, foreign, spare)
	require.Equal(t, big, s.attempt(t, failing(llm.Unavailable)))
	require.Equal(t, spare, s.attempt(t, nil), "the same model comes before another")
	s.Now = noon.Add(time.Hour)
	require.Equal(t, spare, s.attempt(t, nil))
	s.Sticky = ""
	require.Equal(t, Decision{Action: Probe, Member: big}, Decide(*s), "a new session goes by the order")
}

func TestABalancedPoolTakesTurnsOnlyForNewSessions(t *testing.T) {
	s := request(big, spare, foreign)
	s.Balanced = true
	for _, want := range []Member{big, foreign, big, foreign} {
		for s.Sticky = ""; s.Sticky == ""; s.Now = s.Now.Add(time.Second) {
			require.Equal(t, want, s.attempt(t, nil))
		}
		require.Equal(t, want, s.attempt(t, nil))
	}
}

func TestARefusedRequestIsOfferedOnceToEachOtherModel(t *testing.T) {
	for kind, want := range map[llm.Kind][]Member{
		llm.Overflow: {big}, llm.Filtered: {big, foreign}, llm.BadRequest: {big, spare, foreign},
	} {
		s := request(big, spare, foreign)
		for _, member := range want {
			require.Equal(t, member, s.attempt(t, failing(kind)), kind)
		}
		require.Equal(t, Fail, Decide(*s).Action, kind)
		require.Equal(t, Available, s.Health[big.Key].State)
	}
}

func TestARefusalFromAMemberThatHasRepliedIsBelievedTheThirdTime(t *testing.T) {
	for _, kind := range []llm.Kind{llm.BadRequest, llm.Auth, llm.NotFound} {
		s := request(big)
		s.attempt(t, nil)
		s.attempt(t, failing(kind))
		s.attempt(t, nil)
		for range 3 {
			s.attempt(t, failing(kind))
		}
		require.Equal(t, Fail, Decide(*s).Action, kind)
		require.Equal(t, 6*time.Second, s.Now.Sub(noon), kind)
	}
}

func TestABudgetSpentOnRefusalsIsNoOutageToWaitOut(t *testing.T) {
	s := request(big, spare, small, foreign)
	for _, m := range s.Members {
		s.Health[m.Key] = Health{Replied: true}
	}
	for range MaxAttempts {
		s.attempt(t, failing(llm.BadRequest))
	}
	require.Equal(t, Fail, Decide(*s).Action)
}

func TestTheKeyIsReadAgainBeforeAnySwitch(t *testing.T) {
	s := request(big, small, foreign)
	s.attempt(t, failing(llm.Auth))
	s.Failures[0].KeyRead = false
	require.Equal(t, Decision{Action: Reread, Member: big}, Decide(*s))
	s.Failures[0].KeyRead = true
	require.Equal(t, foreign, s.attempt(t, nil), "the other model of the same account is passed over")
}

func TestASpentQuotaIsSkippedUntilItsResetEvenByNewWork(t *testing.T) {
	s := request(big, small)
	s.attempt(t, &llm.Error{Kind: llm.Billing, RetryAfter: 2 * time.Hour})
	s.Failures, s.Asked, s.Now = nil, noon.Add(time.Hour), noon.Add(time.Hour)
	require.Equal(t, Decision{Action: Wait, Member: big, Until: noon.Add(2 * time.Hour)}, Decide(*s))
	s.Health.Clear(big, s.Now)
	require.Equal(t, Send, Decide(*s).Action)
}

func TestABadKeyIsTriedAgainOnceTheUserResumes(t *testing.T) {
	s := request(big)
	s.attempt(t, failing(llm.Auth))
	s.Failures, s.Now = nil, noon.Add(time.Minute)
	require.Equal(t, Fail, Decide(*s).Action)
	s.Asked = s.Now
	require.Equal(t, Probe, Decide(*s).Action)
}

func TestImagesAreNotHandedToAModelThatCannotSeeThem(t *testing.T) {
	s := request(big, small)
	s.Images = true
	s.attempt(t, failing(llm.Unavailable))
	require.Equal(t, Wait, Decide(*s).Action)
	s.Images = false
	require.Equal(t, small, Decide(*s).Member)
}

func TestOneProbeGoesAtATime(t *testing.T) {
	s := request(big)
	s.attempt(t, failing(llm.Unavailable))
	s.Failures, s.Now = nil, noon.Add(time.Minute)
	s.Asked = s.Now
	ticket := s.Health.Begin(Decide(*s), "", s.Now)
	require.Equal(t, Wait, Decide(*s).Action)

	s.Health.EndProbe(big, ticket, false, s.Now)
	ticket = s.Health.Begin(Decide(*s), "", s.Now)
	require.Equal(t, Wait, Decide(*s).Action)
	s.Now = s.Now.Add(lease)
	require.Equal(t, Probe, Decide(*s).Action, "its process may have died")
	s.Health.EndProbe(big, ticket, true, s.Now)
	require.Equal(t, Send, Decide(*s).Action)
}

func TestHealthFollowsTheAttemptThatBeganLastInWhateverOrderTheyEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := request(big)
		outcomes := rapid.SliceOfN(rapid.SampledFrom([]*llm.Error{nil, failing(llm.RateLimit), failing(llm.Billing)}), 1,
			6).
			Draw(t, "outcomes")
		var tickets []Ticket
		for range outcomes {
			tickets = append(tickets, s.Health.Begin(Decision{Action: Send, Member: big}, "", noon))
		}
		for _, ticket := range rapid.Permutation(tickets).Draw(t, "order") {
			s.Health.Settle(s.Plan, big, ticket, outcomes[ticket-1], noon)
		}
		require.Equal(t, Health{}.after(0, outcomes[len(outcomes)-1], noon).State, s.Health[big.Key].State)
	})
}

func TestAKeyThatHasServedOneModelIsDoubtedForAllThatShareIt(t *testing.T) {
	one, two := Member{Name: "one", Key: "one", Account: "a"}, Member{Name: "two", Key: "two", Account: "a"}
	plan, table, at := Plan{Members: []Member{one, two}}, Table{"one": {Replied: true}}, time.Unix(1e9, 0)
	for _, m := range plan.Members {
		table.Settle(plan, m, table.Begin(Decision{Member: m}, "", at), &llm.Error{Kind: llm.Auth}, at)
	}
	assert.Equal(t, []State{Cooling, Cooling}, []State{table["one"].State, table["two"].State})
}
