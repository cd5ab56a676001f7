package llm

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"belay/internal/base/text"
)

// A delay is a wait that a server asks for. A reset is when a spent quota
// returns. The patterns are for a body in lower case.
var (
	delayWords = text.LazyRegexp(`(?:"retrydelay"\s*:\s*"|retry in |try again in )((?:[0-9.]+(?:ms|h|m|s))+)`)
	resetField = text.LazyRegexp(`"(?:resets?_at|resets_in_seconds|x-ratelimit-reset)"\s*:\s*"?([0-9][0-9tz:.+-]*)`)
	resetWords = text.LazyRegexp(`regain access on (\d{4}-\d\d-\d\d)(?: at (\d\d:\d\d))?`)
)

func delayInBody(body string) (delay time.Duration) {
	if match := delayWords().FindStringSubmatch(body); match != nil {
		delay, _ = time.ParseDuration(match[1])
	}
	return delay
}

func delayInHeader(h http.Header) time.Duration {
	if d, err := time.ParseDuration(h.Get("Retry-After-Ms") + "ms"); err == nil && d > 0 {
		return d
	}
	if d, err := time.ParseDuration(h.Get("Retry-After") + "s"); err == nil && d > 0 {
		return d
	}
	if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}

func resetInBody(body string) time.Duration {
	if match := resetWords().FindStringSubmatch(body); match != nil {
		return until(match[1] + "T" + cmp.Or(match[2], "00:00") + ":00Z")
	}
	if match := resetField().FindStringSubmatch(body); match != nil {
		return until(strings.ToUpper(match[1]))
	}
	return 0
}

// resetInHeader returns the last reset among the limits that have nothing left.
// Anthropic, OpenAI and OpenRouter each name the two headers alike.
func resetInHeader(h http.Header) (latest time.Duration) {
	for name := range h {
		if strings.Contains(name, "Ratelimit") && strings.Contains(name, "Remaining") && h.Get(name) == "0" {
			latest = max(latest, until(h.Get(strings.Replace(name, "Remaining", "Reset", 1))))
		}
	}
	return latest
}

// until returns the time left before a reset, which may be a date, a duration, a
// number of seconds, or a Unix time in seconds or milliseconds.
func until(reset string) time.Duration {
	left, _ := time.ParseDuration(reset)
	if at, err := time.Parse(time.RFC3339, reset); err == nil {
		left = time.Until(at)
	}
	switch n, err := strconv.ParseFloat(reset, 64); {
	case err != nil:
	case n > 1e12:
		left = time.Until(time.UnixMilli(int64(n)))
	case n > 1e9:
		left = time.Until(time.Unix(int64(n), 0))
	default:
		left = time.Duration(n * float64(time.Second))
	}
	return max(left, 0)
}
