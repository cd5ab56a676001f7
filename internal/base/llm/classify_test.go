package llm_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"belay/internal/base/llm"
)

func TestFailuresAreClassifiedByWhatTheyMean(t *testing.T) {
	for name, c := range map[string]struct {
		status  int
		body    string
		kind    llm.Kind
		message string
	}{
		"wrong key": {401, `{"error":{"message":"Incorrect key"}}`, llm.Auth, "Incorrect key"},
		"wrong key as a 400 list": {
			400, `[{"error":{"code":400,"message":"API key not valid."}}]`, llm.Auth, "API key not valid.",
		},
		"no credit":         {402, `{"error":{"message":"Pay"}}`, llm.Billing, "Pay"},
		"no quota as a 429": {429, `{"error":{"message":"m","code":"insufficient_quota"}}`, llm.Billing, "m"},
		"spend cap": {
			429, `{"error":{"message":"Over the spending cap","status":"RESOURCE_EXHAUSTED"}}`, llm.Billing,
			"Over the spending cap",
		},
		"wait worded as billing": {
			429, `{"error":{"message":"See billing. Please retry in 3s"}}`, llm.RateLimit,
			"See billing. Please retry in 3s",
		},
		"limit worded as size": {
			429, `prompt is too long for your tier`, llm.RateLimit, "prompt is too long for your tier",
		},
		"limit with a link": {
			429, `Rate limit reached. See https://example.test/account/billing`, llm.RateLimit,
			"Rate limit reached. See https://example.test/account/billing",
		},
		"unknown model": {404, `{"error":"model not found"}`, llm.NotFound, "model not found"},
		"detail":        {422, `{"detail":"bad field"}`, llm.BadRequest, "bad field"},
		"gateway page": {
			502, `<html><a href="/billing">rate limit</a></html>`, llm.Unavailable, "it sent a web page",
		},
		"empty body": {503, ``, llm.Unavailable, ""},
		"unparsed call": {
			500, `{"error":{"message":"Failed to parse tool call arguments"}}`, llm.Garbled,
			"Failed to parse tool call arguments",
		},
		"content policy": {
			400, `{"error":{"message":"m","code":"content_policy_violation"}}`, llm.Filtered, "m",
		},
		"stream, numeric code": {0, `{"error":{"code":502,"message":"x"},"choices":[]}`, llm.Unavailable, "x"},
		"stream, quoted code":  {0, `{"error":{"code":"401","message":"x"}}`, llm.Auth, "x"},
		"stream, named code":   {0, `{"error":{"code":"rate_limit_exceeded","message":"x"}}`, llm.RateLimit, "x"},
		"stream, bad request":  {0, `{"error":{"type":"invalid_request_error","message":"x"}}`, llm.BadRequest, "x"},
		"overload": {
			529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, llm.Unavailable,
			"Overloaded",
		},
		"stream, not allowed": {
			0, `{"type":"error","error":{"type":"permission_error","message":"x"}}`, llm.Auth, "x",
		},
		"stream, flat event": {
			0, `{"type":"error","code":"invalid_prompt","message":"x","param":null}`, llm.BadRequest, "x",
		},
		"stream, overload": {
			0, `{"error":{"type":"overloaded_error"}}`, llm.Unavailable, `{"type":"overloaded_error"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			err := llm.Classify(llm.Failure{Status: c.status, Body: c.body})
			assert.Equal(t, c.kind, err.Kind)
			assert.Equal(t, c.message, err.Message)
		})
	}
}

func TestEveryServersWordForOverflowIsKnown(t *testing.T) {
	for _, body := range []string{
		`{"error":{"code":"context_length_exceeded","type":"invalid_request_error"}}`,
		"Your input exceeds the context window of this model",
		"This model's maximum context length is 4096 tokens",
		"prompt is too long: 210000 tokens",
		"prompt too long; exceeded max context length by 12 tokens",
		`{"error":{"type":"exceed_context_size_error"}}`,
		"the request exceeds the available context size",
		"Context size has been exceeded.",
		`{"error":"The model is loaded with a context length of only 4096"}`,
		"The prompt is greater than the context length",
		"litellm.ContextWindowExceededError",
	} {
		for _, status := range []int{0, 400, 500} {
			assert.Equal(t, llm.Overflow, llm.Classify(llm.Failure{Status: status, Body: body}).Kind, body)
		}
	}
}

func TestEveryFormOfDelayIsRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		date := func(d time.Duration) string { return time.Now().Add(d).UTC().Format(http.TimeFormat) }
		for _, c := range []struct {
			header, value, body string
			want                time.Duration
		}{
			{"Retry-After", "7", "", 7 * time.Second},
			{"Retry-After", date(time.Minute), "", time.Minute},
			{"Retry-After", date(-time.Minute), "", 0},
			{"Retry-After", "-3", "", 0},
			{"Retry-After", "soon", "", 0},
			{"Retry-After-Ms", "250", "", 250 * time.Millisecond},
			{"X", "", `{"details":[{"retryDelay": "12s"}]}`, 12 * time.Second},
			{"X", "", "Please retry in 38.6s.", 38600 * time.Millisecond},
			{"X", "", "Please try again in 1m2s.", 62 * time.Second},
		} {
			err := llm.Classify(llm.Failure{Status: 429, Header: http.Header{c.header: {c.value}}, Body: c.body})
			assert.Equal(t, c.want, err.RetryAfter, "%+v", c)
		}
	})
}

func TestAnErrorSaysWhatWhereAndWhatNext(t *testing.T) {
	err := llm.Classify(llm.Failure{
		Server: "https://example.test/v1", Key: "sk-secret", Status: 401,
		Body: `{"error":{"message":"Incorrect key:\n\u001b sk-secret."}}`,
	})
	assert.EqualError(t, err,
		"https://example.test/v1 refused the API key (HTTP 401): Incorrect key: [key]. "+
			"Check the key for this provider.")
}

func TestShorteningAMessageExposesNoPartOfTheKey(t *testing.T) {
	quote := llm.Quote(strings.Repeat("é", 395)+"sk-secret"+strings.Repeat("x", 1000), "sk-secret")
	assert.Equal(t, strings.Repeat("é", 395)+"[key]…", quote)
}

func TestAnOverflowNamesTheWindow(t *testing.T) {
	for _, body := range []string{
		"This model's maximum context length is 8192 tokens. However, you requested 9000 tokens",
		"This model's maximum prompt length is 8,192 but the request contains 9000 tokens",
		`{"error":{"message":"prompt is too long: 9000 tokens \u003e 8192 maximum"}}`,
		"input length and `max_tokens` exceed context limit: 8000 + 1000 > 8192, decrease input length",
		`{"error":{"type":"exceed_context_size_error","n_prompt_tokens":9000,"n_ctx":8192}}`,
		"request (9000 tokens) exceeds the available context size (8192 tokens)",
		"the model is loaded with context length of only 8192 tokens",
		"The input token count (9000) exceeds the maximum number of tokens allowed (8192).",
	} {
		err := llm.Classify(llm.Failure{Status: 400, Body: body})
		assert.Equal(t, []any{llm.Overflow, 8192}, []any{err.Kind, err.Window}, body)
	}
}

func TestASpentQuotaNamesItsReset(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2026, 12, 31, 23, 0, 0, 0, time.UTC)))
		const regain = "You have reached your specified API usage limits. " +
			"You will regain access on 2027-01-01 at 00:00 UTC."
		for _, c := range []struct {
			failure llm.Failure
			kind    llm.Kind
		}{
			{llm.Failure{Status: 400, Body: regain}, llm.Billing},
			{llm.Failure{Status: 429, Body: regain}, llm.Billing},
			{llm.Failure{Body: `{"error":{"type":"usage_limit_reached","resets_at":1798761600}}`}, llm.RateLimit},
			{llm.Failure{Status: 429, Body: `{"error":{"resets_in_seconds":3600}}`}, llm.RateLimit},
			{
				llm.Failure{
					Status: 429, Body: `{"error":{"metadata":{"headers":{"X-RateLimit-Reset":"1798761600000"}}}}`,
				}, llm.RateLimit,
			},
			{llm.Failure{Status: 429, Header: http.Header{
				"Anthropic-Ratelimit-Tokens-Remaining": {"0"},
				"Anthropic-Ratelimit-Tokens-Reset":     {"2027-01-01T00:00:00Z"},
			}}, llm.RateLimit},
			{llm.Failure{Status: 429, Header: http.Header{
				"X-Ratelimit-Remaining-Tokens": {"0"}, "X-Ratelimit-Reset-Tokens": {"1h0m0s"},
				"X-Ratelimit-Remaining-Requests": {"9"}, "X-Ratelimit-Reset-Requests": {"9h"},
			}}, llm.RateLimit},
		} {
			err := llm.Classify(c.failure)
			assert.Equal(t, []any{c.kind, time.Hour}, []any{err.Kind, err.RetryAfter}, "%+v", c.failure)
		}
	})
}

func TestARequestBeyondAWholeMinutesTokensIsAnOverflow(t *testing.T) {
	for status, message := range map[int]string{
		429: "Request too large for gpt-4o in organization org-1 on tokens per min (TPM): Limit 30000, Requested " +
			"41000. The input or output tokens must be reduced in order to run successfully.",
		413: "Request too large for model `llama` on tokens per minute (TPM): Limit 30000, Requested 41000, please " +
			"reduce your message size. Upgrade at https://example.test/settings/billing",
	} {
		err := llm.Classify(llm.Failure{
			Status: status, Body: `{"error":{"code":"rate_limit_exceeded","message":"` + message + `"}}`,
		})
		assert.Equal(t, []any{llm.Overflow, 30000}, []any{err.Kind, err.Window}, message)
	}
}

func TestAnErrorIsUnwrappedOnlySoFar(t *testing.T) {
	wrapped := func(times int) string {
		return strings.Repeat(`{"error":`, times) + `{"message":"inmost"}` + strings.Repeat(`}`, times)
	}
	assert.ErrorContains(t, llm.Classify(llm.Failure{Status: 400, Body: wrapped(4)}), "inmost")
	assert.ErrorContains(t, llm.Classify(llm.Failure{Status: 400, Body: wrapped(2000)}), `{"error":{"error":`)
}

func TestEachHostsWordsForTooLongAreKnown(t *testing.T) {
	for message, window := range map[string]int{
		"Your request exceeded model token limit: 262144 (requested: 300000)":             262144,
		"Range of input length should be [1, 129024]":                                     129024,
		"Prompt contains 9 tokens, too large for model with 32768 maximum context length": 32768,
		"The input (9 tokens) is longer than the model's context length (131072 tokens).": 131072,
		"Prompt too long": 0, "context window exceeds limit": 0, "Input is too long for requested model.": 0,
	} {
		failure := llm.Classify(llm.Failure{Status: 400, Body: message})
		assert.Equal(t, []any{llm.Overflow, window}, []any{failure.Kind, failure.Window}, message)
	}
}

func TestARefusalInAStreamIsNoOutage(t *testing.T) {
	for code, want := range map[string]llm.Kind{
		"cyber_policy": llm.Filtered, "misalignment_policy_violation": llm.Filtered,
		"data_residency_mismatch": llm.BadRequest, "image_too_large": llm.BadRequest, "empty_image_file": llm.BadRequest,
	} {
		assert.Equal(t, want, llm.Classify(llm.Failure{Body: `{"code":"` + code + `","message":"m"}`}).Kind, code)
	}
}
