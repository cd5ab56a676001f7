package llm_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/fault"
	"belay/internal/llm"
)

// attempts is a conversation whose attempts end in these errors, the last of
// them for ever.
type attempts []error

func (*attempts) Append(llm.Message) {}

func (a *attempts) Stream(_ context.Context, onDelta func(llm.Delta)) (llm.Reply, error) {
	err := (*a)[0]
	if len(*a) > 1 {
		*a = (*a)[1:]
	}
	onDelta(llm.Delta{Text: "hi"})
	return llm.Reply{Text: "hi"}, err
}

func failing(kind llm.Kind) *llm.Error { return &llm.Error{Kind: kind} }

func TestEachFailureIsRetriedAsItDeserves(t *testing.T) {
	patient := []float64{0.5, 1, 2, 4, 8, 16, 30, 30, 30}
	for name, c := range map[string]struct {
		attempts attempts
		reached  bool
		waits    []float64
	}{
		"unavailable":         {attempts{failing(llm.Unavailable)}, false, patient},
		"unknown":             {attempts{errors.New("?")}, false, patient},
		"rate limit":          {attempts{failing(llm.RateLimit)}, false, []float64{2, 4, 8, 16, 32, 60, 60, 60, 60}},
		"never reached":       {attempts{failing(llm.Unreachable)}, false, patient[:2]},
		"reached before":      {attempts{failing(llm.Unreachable)}, true, patient},
		"reached just now":    {attempts{failing(llm.Unavailable), failing(llm.Unreachable)}, false, patient},
		"garbled":             {attempts{failing(llm.Garbled)}, true, patient[:2]},
		"auth":                {attempts{failing(llm.Auth)}, true, nil},
		"billing":             {attempts{failing(llm.Billing)}, true, nil},
		"overflow":            {attempts{failing(llm.Overflow)}, true, nil},
		"bad request":         {attempts{failing(llm.BadRequest)}, true, nil},
		"not found":           {attempts{failing(llm.NotFound)}, true, nil},
		"filtered":            {attempts{failing(llm.Filtered)}, true, nil},
		"a wait of two hours": {attempts{&llm.Error{Kind: llm.RateLimit, RetryAfter: 2 * time.Hour}}, true, nil},
		"the server's own waits": {attempts{
			&llm.Error{Kind: llm.RateLimit, RetryAfter: 7 * time.Second},
			&llm.Error{Kind: llm.RateLimit, RetryAfter: 60 * time.Second},
			failing(llm.Auth),
		}, true, []float64{7, 60}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var waits []float64
				due := time.Now()
				_, err := llm.Ask(t.Context(), &c.attempts, llm.AskOptions{Reached: c.reached, OnRetry: func(r llm.Retry) error {
					waits, due = append(waits, r.Delay.Seconds()), due.Add(r.Delay)
					assert.Len(t, waits, r.Attempt)
					return nil
				}})
				assert.Equal(t, c.waits, waits)
				assert.Equal(t, due, time.Now())
				assert.Equal(t, fault.Provider, fault.CodeOf(err))
				assert.ErrorIs(t, err, c.attempts[0])
			})
		})
	}
}

func TestARetryIsAnnouncedBetweenTheAttemptsDeltas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var heard []string
		reply, err := llm.Ask(t.Context(), &attempts{failing(llm.Unavailable), nil}, llm.AskOptions{
			OnDelta: func(d llm.Delta) { heard = append(heard, d.Text) },
			OnRetry: func(llm.Retry) error { heard = append(heard, "retry"); return nil },
		})
		require.NoError(t, err)
		assert.Equal(t, "hi", reply.Text)
		assert.Equal(t, []string{"hi", "retry", "hi"}, heard)
	})
}

func TestTheCallerCanRefuseARetry(t *testing.T) {
	full := errors.New("the disk is full")
	_, err := llm.Ask(t.Context(), &attempts{failing(llm.Unavailable)}, llm.AskOptions{OnRetry: func(llm.Retry) error { return full }})
	assert.Same(t, full, err)
}

func TestCancellingEndsAWaitAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		began := time.Now()
		_, err := llm.Ask(ctx, &attempts{failing(llm.RateLimit)}, llm.AskOptions{})
		assert.Equal(t, context.Canceled, err)
		assert.Equal(t, time.Second, time.Since(began))
	})
}
