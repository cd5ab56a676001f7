package transport

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"belay/internal/base/llm"
)

// These are far beyond any model's output limit. They stop a runaway server.
const (
	MaxReplySize = 8 << 20
	MaxCalls     = 512
)

// Reader builds one reply in a wire's encoding.
type Reader interface {
	// Add takes an event's data, or the answer of a server that does not stream.
	Add(data string) error
	// Finish completes the stream's Reply, once all of it has arrived.
	Finish() error
}

// Stage is how much of a reply has arrived.
type Stage int

// The stages.
const (
	Awaited Stage = iota
	Begun
	Whole // the server has said why the reply ended; usage may follow
	Over  // nothing follows
)

// Stream is one reply as it arrives.
type Stream struct {
	Server
	Tools []llm.ToolSpec // that the request offered
	Stage Stage
	// Reply is the Reader's to fill, except for what Hear and AddCall take.
	Reply llm.Reply

	protocol        Protocol
	history         *history
	watch           *watchdog
	onDelta         func(llm.Delta)
	text, reasoning strings.Builder
	size            int
	declined        error
}

// Reach advances the stage. It never goes back.
func (s *Stream) Reach(stage Stage) { s.Stage = max(s.Stage, stage) }

// Decline makes the attempt fail as stopped by a content filter, once the usage
// that follows has arrived.
func (s *Stream) Decline(explanation string) {
	s.declined = s.Fail(llm.Filtered, explanation)
	s.Reach(Whole)
}

// Hear adds to the reply's text and reasoning.
func (s *Stream) Hear(d llm.Delta) {
	if d == (llm.Delta{}) {
		return
	}
	s.text.WriteString(d.Text)
	s.reasoning.WriteString(d.Reasoning)
	s.Grow(len(d.Text) + len(d.Reasoning))
	if s.onDelta != nil {
		s.onDelta(d)
	}
}

// Heard returns all that Hear has taken.
func (s *Stream) Heard() llm.Delta {
	return llm.Delta{Text: s.text.String(), Reasoning: s.reasoning.String()}
}

// Grow counts bytes of the reply that Hear does not take.
func (s *Stream) Grow(size int) {
	// An empty delta is one more way of sending a keep-alive.
	if size > 0 {
		s.size += size
		s.watch.expectEvent()
	}
}

// Decode reads an event. One that cannot be read must fail the attempt: skipping
// it could drop the middle of a file that the model is writing.
func (s *Stream) Decode(data string, into any) error {
	if json.Unmarshal([]byte(data), into) != nil {
		return s.Fail(llm.Unavailable, "it sent something that cannot be read: "+data)
	}
	return nil
}

// LimitCalls fails if a reply that has begun this many calls is a runaway.
func (s *Stream) LimitCalls(count int) error {
	if count > MaxCalls {
		return s.Fail(llm.Garbled, fmt.Sprintf("it made over %d tool calls at once", MaxCalls))
	}
	return nil
}

// AddCall adds a call to the reply, and returns it with an id that is neither
// missing nor taken. Reply.Cut must be set first. Last says that the call is
// where a cut would have fallen.
func (s *Stream) AddCall(call llm.Call, last bool) llm.Call {
	inReply := func(other llm.Call) bool { return other.ID == call.ID }
	for call.ID == "" || s.history.ids[call.ID] != "" || slices.ContainsFunc(s.Reply.Calls, inReply) {
		call.ID = rand.Text()[:idLength]
	}
	switch cut := s.Reply.Cut && last; {
	case cut && IsObject(call.Arguments): // some servers close a cut call's braces
		call.Arguments = ""
	case !s.Reply.Cut && strings.TrimSpace(call.Arguments) == "": // many send nothing for no arguments
		call.Arguments = "{}"
	}
	s.Reply.Calls = append(s.Reply.Calls, call)
	return call
}

// Keep stores signed blocks as the reply's native form. That is compact and
// escaped, so that a trip through the log changes no byte of it.
func (s *Stream) Keep(blocks any) {
	s.Reply.Reasoning.Native, _ = json.Marshal(blocks) // they were just parsed
}

// Arguments is JSON in a string, which some servers send without the string.
type Arguments string

// UnmarshalJSON reads either form.
func (a *Arguments) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		*a = Arguments(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(a))
}
