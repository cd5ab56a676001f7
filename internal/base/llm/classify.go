package llm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"belay/internal/base/text"
)

// Failure is what a server sent in place of a reply: an HTTP error, or an
// error event in a stream that began well.
type Failure struct {
	Server string
	Key    string // kept out of the message, since servers echo it
	Status int    // 0 inside a stream
	Header http.Header
	Body   string
}

// Servers agree on neither statuses nor codes, so these fragments, in lower
// case, are looked for anywhere in a body.
var (
	billingWords = []string{
		"insufficient_quota", "insufficient balance", "insufficient credits", "credit balance",
		"billing", "spending cap", "spend cap", "spend limit", "spending limit",
		"spend_limit", "api usage limits",
	}
	rateLimitWords = []string{
		"rate_limit", "rate limit", "too many requests", "resource_exhausted", "usage_limit_reached",
	}
	overflowWords = []string{
		"context_length_exceeded", "exceeds the context window", "maximum context length is",
		"prompt is too long", "exceeded max context length", "exceed_context_size_error",
		"exceeds the available context size", "context size has been exceeded", "context length of only",
		"greater than the context length", "contextwindowexceedederror", "exceeds the maximum number of tokens",
		"exceed context limit", "maximum prompt length is", "maximum model length", "request_too_large",
		"prompt too long", "prompt exceeds max length", "exceeded model token limit", "range of input length should be",
		"too large for model with", "context window exceeds limit", "longer than the model's context length",
		"input is too long", "model's maximum context length", "maximum allowed input length",
		"reduce the length of the messages", "context_window_exceeded", "context window exceeded",
	}
	authWords = []string{
		"invalid_api_key", "api_key_invalid", "api key not valid", "valid api key", "authentication_error",
		"permission_error",
	}
	filteredWords = []string{
		"content_filter", "content_policy", "policy_violation", "bio_policy", "cyber_policy", "usage policy",
		"flagged for possible cybersecurity", "requires moderation",
	}
	garbledWords = []string{
		"failed to parse tool call", "failed to parse input", "error parsing tool call", "tool_use_failed",
	}
	badRequestWords = []string{
		"invalid_request_error", "invalid_prompt", "invalid_encrypted_content", "data_residency_mismatch",
		"invalid_image", "invalid_base64_image", `"image_`, "unsupported_image", "empty_image", "download_image",
	}

	// windowInBody has one alternative for each way of naming the window.
	windowInBody = text.LazyRegexp(`(?:` + strings.Join([]string{
		`maximum (?:context|prompt|model) length (?:is|of) `, // OpenAI, vLLM, xAI
		`tokens > `, `context limit: \d+ \+ \d+ > `, // Anthropic
		`"n_ctx"\s*:\s*`, `available context size \(`, // llama.cpp
		`context length of only `, `n_ctx: `, // LM Studio
		`maximum number of tokens allowed \(?`,   // Gemini
		`configured limit of `,                   // OpenAI
		`\(tpm\): limit `,                        // OpenAI, Groq
		`model token limit: `,                    // Kimi
		`input length should be \[1, `,           // Qwen
		`too large for model with `,              // Mistral
		`model's (?:maximum )?context length \(`, // Together, LiteLLM
	}, "|") + `)(\d+(?:,\d{3})*)`)
)

// Classify turns a failure into an Error. It is the only reader of servers'
// error formats.
func Classify(f Failure) *Error {
	message, code := explain(f.Body, 0)
	body := strings.ReplaceAll(strings.ToLower(f.Body), `\u003e`, ">")
	delay := delayInBody(body)
	e := &Error{
		Kind:       kindOf(cmp.Or(f.Status, code), body, delay > 0),
		Server:     f.Server,
		Status:     f.Status,
		Message:    Quote(message, f.Key),
		RetryAfter: cmp.Or(delayInHeader(f.Header), delay),
	}
	switch e.Kind {
	case RateLimit, Billing:
		e.RetryAfter = cmp.Or(resetInBody(body), e.RetryAfter, resetInHeader(f.Header))
	case Overflow:
		if match := windowInBody().FindStringSubmatch(body); match != nil {
			window, _ := strconv.ParseInt(strings.ReplaceAll(match[1], ",", ""), 10, 32)
			e.Window = int(window)
		}
	}
	return e
}

func kindOf(status int, body string, namesDelay bool) Kind {
	body = strings.ReplaceAll(body, "/billing", "") // a link to a dearer plan is no empty account
	says := func(words ...string) bool {
		return !isHTML(body) &&
			slices.ContainsFunc(words, func(word string) bool { return strings.Contains(body, word) })
	}
	limited := status == http.StatusTooManyRequests || says(rateLimitWords...)
	switch {
	case says("request too large") && says("tokens per min"): // it exceeds a whole minute's limit, so no wait helps
		return Overflow
	case limited && namesDelay: // Gemini words a short wait like a billing failure
		return RateLimit
	case status == http.StatusPaymentRequired, status < 500 && says(billingWords...):
		return Billing
	case limited: // before overflow: limits on tokens per minute sound like one
		return RateLimit
	case status == http.StatusRequestEntityTooLarge, says(overflowWords...):
		return Overflow
	case says(filteredWords...): // before the key: some send it as a 403
		return Filtered
	case status == http.StatusUnauthorized, status == http.StatusForbidden, says(authWords...):
		return Auth
	case says(garbledWords...):
		return Garbled
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status == http.StatusNotImplemented,
		status == 0 && says("not_found_error", "model_not_found"):
		return NotFound
	case status == http.StatusRequestTimeout, status == http.StatusConflict:
		return Unavailable
	case status/100 == 4, status == 0 && says(badRequestWords...):
		return BadRequest
	default:
		return Unavailable
	}
}

// explain finds the message in an error body, and the HTTP status that an
// error inside a stream stands for.
func explain(body string, depth int) (message string, status int) {
	if isHTML(body) {
		return "it sent a web page", 0
	}
	var list []json.RawMessage
	if json.Unmarshal([]byte(body), &list) == nil && len(list) > 0 {
		body = string(list[0])
	}
	var text string
	if json.Unmarshal([]byte(body), &text) == nil {
		return text, 0
	}
	var object struct {
		Error, Code     json.RawMessage
		Message, Detail string
	}
	// A field of another type is skipped and the others are still filled.
	_ = json.Unmarshal([]byte(body), &object)
	if len(object.Error) > 0 && depth < 4 { // each gateway on the way wraps it once more
		message, status = explain(string(object.Error), depth+1)
	}
	if code, err := strconv.Atoi(strings.Trim(string(object.Code), `"`)); err == nil && code >= 400 && code < 600 {
		status = code
	}
	return cmp.Or(object.Message, message, object.Detail, body), status
}

func isHTML(body string) bool { return strings.HasPrefix(strings.TrimSpace(body), "<") }

// Quote makes a server's words fit for an Error's Message: one short line,
// without the key or anything that a terminal would obey.
func Quote(text, key string) string {
	// A key shorter than this is a placeholder, and would match inside words.
	const shortestKey, longestQuote = 4, 400
	if len(key) >= shortestKey {
		text = strings.ReplaceAll(text, key, "[key]")
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > longestQuote {
		line = append(line[:longestQuote], '…')
	}
	return string(line)
}
