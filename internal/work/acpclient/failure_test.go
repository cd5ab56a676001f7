package acpclient

import (
	"errors"
	"testing"
	"time"

	acp "github.com/coder/acp-go-sdk"
	"github.com/stretchr/testify/assert"

	"belay/internal/base/llm"
)

func TestAFailureSaysWhetherAndWhenToTryAgain(t *testing.T) {
	now := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	codex := func(words string) string {
		return `{"codexErrorInfo": "usageLimitExceeded", "message": "Buy credits or try again ` + words + `."}`
	}
	for data, want := range map[string]struct {
		kind llm.Kind
		wait time.Duration
	}{
		`{"errorKind": "rate_limit", "resetsAt": "2026-03-01T11:00:00.000Z"}`: {llm.RateLimit, 2 * time.Hour},

		codex("at 1:29 PM"):               {llm.RateLimit, 270 * time.Minute},
		codex("at Mar 3rd, 2026 8:59 AM"): {llm.RateLimit, 48 * time.Hour},
		codex("at 7:00 AM"):               {llm.RateLimit, unknownReset},
		codex("later"):                    {llm.RateLimit, unknownReset},
		`{"errorKind": "rate_limit"}`:     {kind: llm.RateLimit},
		`{"errorKind": "server_error"}`:   {kind: llm.Unavailable},
		`"Something broke"`:               {kind: llm.Garbled},
		`{"errorKind": "billing_error"}`:  {},
	} {
		answer := refusal{&acp.RequestError{Code: codeInternal, Message: "Internal error", Data: []byte(data)}}
		setback, _ := errors.AsType[Setback](classify(answer, time.Time{}, now))
		assert.Equal(t, want.kind, setback.Kind, data)
		assert.Equal(t, want.wait, max(0, setback.Reset.Sub(now)), data)
	}
}

func TestATurnsTokensAreCountedOnce(t *testing.T) {
	total := llm.Usage{Input: 5000, Cached: 3000, Output: 400}
	assert.Equal(t, llm.Usage{}, rest(total, total))
	assert.Equal(t, llm.Usage{Input: 3500, Cached: 3000, Output: 400}, rest(total, llm.Usage{Input: 1500}))
	assert.Equal(t, llm.Usage{Input: 3000, Cached: 3000, Output: 100}, rest(total, llm.Usage{Input: 2300}))
	assert.Equal(t, llm.Usage{}, rest(llm.Usage{}, total))
}
