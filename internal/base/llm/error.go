package llm

import (
	"fmt"
	"strings"
	"time"
)

// Kind says why a request failed, and so whether to try it again.
type Kind string

// The kinds.
const (
	Auth        Kind = "auth"        // the key is missing, wrong or not allowed
	Billing     Kind = "billing"     // the account has no credit or quota left
	RateLimit   Kind = "rate_limit"  // too much, too fast
	Unreachable Kind = "unreachable" // no connection, or something else answers in its place
	Unavailable Kind = "unavailable" // a 5xx, an overload, a cut or stalled stream
	Garbled     Kind = "garbled"     // the model's output cannot be used
	Overflow    Kind = "overflow"    // the conversation exceeds the model's window
	NotFound    Kind = "not_found"   // no such model, or no such API at this URL
	Filtered    Kind = "filtered"    // a content policy stopped the reply
	BadRequest  Kind = "bad_request" // any other refusal
)

// BlamesRequest reports whether the failure is about one request or its reply, and
// so says nothing of how the server will answer others.
func (k Kind) BlamesRequest() bool {
	return k == Overflow || k == Filtered || k == BadRequest || k == Garbled
}

// wording holds, for each kind, what happened at a server and what to do next.
var wording = map[Kind]struct{ happened, advice string }{
	Auth:        {"%s refused the API key", "Check the key for this provider."},
	Billing:     {"The account at %s has run out of credit or quota", "Check its billing, or choose another provider."},
	RateLimit:   {"%s is limiting requests", ""},
	Unreachable: {"Cannot reach %s", "Check the URL, the network, and that the server is running."},
	Unavailable: {"%s failed to answer", ""},
	Garbled:     {"The model at %s wrote an unusable reply", "Try again, or choose a stronger model."},
	Overflow: {
		"The conversation is too long for the model at %s", "Start a new session, or use a larger context window.",
	},
	NotFound: {
		"%s does not serve this request", "Check the model's name and the base URL, which usually ends in /v1.",
	},
	Filtered:   {"A content filter at %s stopped the reply", "Reword the request, or choose another model."},
	BadRequest: {"%s refused the request", "Check the model's name, and that it supports tools."},
}

// Error is a failed request to a model's server.
type Error struct {
	Kind       Kind
	Server     string        // its base URL
	Status     int           // the HTTP status, or 0 if there was none
	Message    string        // the cause, in the server's words where it gave any
	RetryAfter time.Duration // the wait that the server asked for, or 0
	Window     int           // Overflow: the real size of the model's window, if the server named it
	Unsent     bool          // Auth: there was no key to send
	Usage      Usage         // Filtered: what the server counted all the same
}

// Error says what happened, at which server, and what to do next.
func (e *Error) Error() string {
	words, known := wording[e.Kind]
	if !known {
		words = wording[Unavailable]
	}
	if e.Unsent {
		words.happened = "The key for %s cannot be read"
	}
	text := fmt.Sprintf(words.happened, e.Server)
	if e.Status != 0 {
		text += fmt.Sprintf(" (HTTP %d)", e.Status)
	}
	if e.Message != "" {
		text += ": " + strings.TrimRight(e.Message, ".!")
	}
	return strings.TrimSpace(text + ". " + words.advice)
}

// RefusesImages reports whether the server's complaint is about an image.
func (e *Error) RefusesImages() bool {
	message := strings.ToLower(e.Message)
	return e.Kind != RateLimit && e.Kind != Overflow &&
		(strings.Contains(message, "image") || strings.Contains(message, "multimodal"))
}
