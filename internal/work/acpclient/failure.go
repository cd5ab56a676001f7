package acpclient

import (
	"encoding/json"
	"errors"
	"strings"
	"time"

	"belay/internal/base/llm"
	"belay/internal/base/text"
)

// unknownReset is the wait after a usage limit whose end the agent does not name.
const unknownReset = 10 * time.Minute

// Setback is a failure that another attempt may cure. The errors of Connect and
// Prompt wrap one where that is so.
type Setback struct {
	error
	// Kind is llm.RateLimit, llm.Unavailable for an outage, or llm.Garbled if the
	// cause is unknown and so worth few attempts.
	Kind  llm.Kind
	Reset time.Time // of a usage limit
	Died  bool
}

func death(cause error) Setback { return Setback{error: cause, Kind: llm.Garbled, Died: true} }

// classify reads the error with which a prompt was answered. reset is the end of
// a usage limit that the agent announced meanwhile, if it did.
func classify(err error, reset, now time.Time) error {
	r, refused := errors.AsType[refusal](err)
	if !refused {
		return err
	}
	var data struct {
		ErrorKind, CodexErrorInfo string
		ResetsAt                  time.Time
	}
	decodeLeniently(r.Data, &data)
	limit := func(ends ...time.Time) error {
		for _, end := range ends {
			if end.After(now) {
				return Setback{error: err, Kind: llm.RateLimit, Reset: end}
			}
		}
		return Setback{error: err, Kind: llm.RateLimit, Reset: now.Add(unknownReset)}
	}
	switch {
	case data.CodexErrorInfo == "usageLimitExceeded":
		return limit(codexReset(r.Error(), now))
	case r.Code == codeQuotaExceeded, data.ErrorKind == "rate_limit" && (reset.After(now) || data.ResetsAt.After(now)):
		return limit(data.ResetsAt, reset)
	case data.ErrorKind == "rate_limit":
		return Setback{error: err, Kind: llm.RateLimit}
	case data.ErrorKind == "server_error", data.ErrorKind == "overloaded", data.ErrorKind == "unknown":
		return Setback{error: err, Kind: llm.Unavailable}
	case data.ErrorKind != "": // Claude Code's other kinds need the user
		return err
	}
	return Setback{error: err, Kind: llm.Garbled}
}

var resetInWords = text.LazyRegexp(`(?i)try again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)`)

// codexReset reads the local time in Codex's message, which has no date if it is today's.
func codexReset(message string, now time.Time) time.Time {
	found := resetInWords().FindStringSubmatch(message)
	if found == nil {
		return time.Time{}
	}
	date := found[1] + found[2]
	if date == "" {
		date = now.Format("Jan 2, 2006")
	}
	reset, err := time.ParseInLocation("Jan 2, 2006 3:04 PM", date+" "+found[3], now.Location())
	if err != nil {
		return time.Time{}
	}
	return reset.Add(time.Minute) // the seconds are cut off
}

// codexTrouble notices a failed turn of Codex's, which its adapter ends as if all
// were well, with the error as the last words. It belongs to the turn's queue.
type codexTrouble struct {
	retrying bool // Codex retries only what time may cure
	failed   bool
	words    string
}

func (c *codexTrouble) read(update json.RawMessage) {
	var u struct {
		Meta struct {
			Codex struct {
				Error        struct{ WillRetry bool }
				ThreadStatus struct{ Type string }
			}
		} `json:"_meta"`
	}
	decodeLeniently(update, &u)
	c.retrying = c.retrying || u.Meta.Codex.Error.WillRetry
	if status := u.Meta.Codex.ThreadStatus.Type; status == "systemError" || status == "active" {
		c.failed = status == "systemError"
	}
}

func (c *codexTrouble) err() error {
	if !c.failed {
		return nil
	}
	cause := errors.New(clip(strings.TrimSpace(c.words), maxQuote))
	if c.retrying || strings.Contains(c.words, "at capacity") || strings.Contains(c.words, "429") {
		return Setback{error: cause, Kind: llm.Unavailable}
	}
	return Setback{error: cause, Kind: llm.Garbled}
}
