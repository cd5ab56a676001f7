// Package responses speaks OpenAI's streaming Responses protocol. It keeps
// package transport's promises, and has the server store nothing: reasoning
// travels encrypted, in the conversation.
package responses

import (
	"belay/internal/base/llm"
	"belay/internal/model/transport"
)

// field marks reasoning as this wire's.
const field = "encrypted_content"

// What a server says of a field that it, the account or the model cannot have.
const (
	noCacheKey   = "prompt_cache_key"
	noLimit      = "max_output_tokens"
	noSummary    = "reasoning.summary"
	noEncryption = "encrypted content is not supported"
)

// New returns the model p at e.
func New(e llm.Endpoint, p llm.Profile) llm.Model {
	return transport.NewModel(e, p, transport.Protocol{
		Path: "responses", Noun: "a response",
		Optional: []string{noCacheKey, noSummary, noEncryption, noLimit},
		Begin:    begin,
		Read:     func(s *transport.Stream) transport.Reader { return &reader{Stream: s} },
	})
}
