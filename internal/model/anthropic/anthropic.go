// Package anthropic speaks Anthropic's streaming Messages protocol. It keeps
// package transport's promises, and asks for the prompt to be cached.
package anthropic

import (
	"belay/internal/base/llm"
	"belay/internal/model/transport"
)

// field marks reasoning as this wire's.
const field = "thinking"

// noAdaptive is in the words of a gateway that does not know adaptive thinking.
const noAdaptive = "adaptive"

// New returns the model p at e, whose URL may or may not end in /v1.
func New(e llm.Endpoint, p llm.Profile) llm.Model {
	e.Wire = llm.Anthropic
	return transport.NewModel(e, p, transport.Protocol{
		Path: "messages", Noun: "an Anthropic message",
		Optional: []string{noAdaptive},
		Begin:    begin,
		Read:     func(s *transport.Stream) transport.Reader { return &reader{Stream: s, open: map[int]*partial{}} },
	})
}
