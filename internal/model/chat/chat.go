// Package chat speaks the streaming Chat Completions protocol, as OpenAI and
// the many servers that imitate it do. It keeps package transport's promises.
package chat

import (
	"belay/internal/base/llm"
	"belay/internal/model/transport"
)

// New returns the model p at e.
func New(e llm.Endpoint, p llm.Profile) llm.Model {
	return transport.NewModel(e, p, transport.Protocol{
		Path: "chat/completions", Noun: "a chat completion", EndsAtDone: true,
		Optional: []string{noUsage, noLimit, noNewLimit, noMarkers, userAfterTool},
		Begin:    begin,
		Read:     func(s *transport.Stream) transport.Reader { return &reader{Stream: s} },
	})
}
