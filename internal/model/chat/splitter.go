package chat

import (
	"strings"

	"belay/internal/base/llm"
)

const (
	thinkOpen, thinkClose = "<think>", "</think>"
	space                 = " \t\r\n"
)

// splitter reads the content of a server that leaves a model's own tags in it. It
// passes a leading <think> block on as reasoning, and holds back a reply that
// begins like a call until it is whole.
type splitter struct {
	state   splitState
	thought bool // the block is over
	held    strings.Builder
}

type splitState int

const (
	undecided splitState = iota // all so far could begin a tag
	thinking
	calling
	speaking
)

// add takes the next piece of content, and returns what can be shown now.
func (s *splitter) add(piece string) llm.Delta {
	switch s.state {
	case speaking:
		return llm.Delta{Text: piece}
	case calling:
		s.held.WriteString(piece)
		return llm.Delta{}
	case thinking:
		return s.think(s.take() + piece)
	default:
		return s.decide(piece)
	}
}

func (s *splitter) decide(piece string) llm.Delta {
	s.held.WriteString(piece)
	start := strings.TrimLeft(s.held.String(), space)
	mayBegin := func(tag string) bool { return strings.HasPrefix(tag, start) }
	switch {
	case strings.HasPrefix(start, thinkOpen) && !s.thought:
		s.state = thinking
		s.held.Reset()
		return s.think(start[len(thinkOpen):])
	case strings.HasPrefix(start, callOpen), strings.HasPrefix(start, functionOpen):
		s.state = calling
	case !mayBegin(thinkOpen) && !mayBegin(callOpen) && !mayBegin(functionOpen):
		s.state = speaking
		return s.rest()
	}
	return llm.Delta{}
}

func (s *splitter) think(text string) llm.Delta {
	if thought, after, closed := strings.Cut(text, thinkClose); closed {
		s.state, s.thought = undecided, true
		return llm.Delta{Reasoning: thought, Text: s.decide(after).Text}
	}
	if at := strings.LastIndex(text, "<"); at >= 0 && strings.HasPrefix(thinkClose, text[at:]) {
		s.held.WriteString(text[at:])
		text = text[:at]
	}
	return llm.Delta{Reasoning: text}
}

// rest returns what has been held back.
func (s *splitter) rest() llm.Delta {
	switch {
	case s.state == thinking:
		return llm.Delta{Reasoning: s.take()}
	case s.thought:
		return llm.Delta{Text: strings.TrimLeft(s.take(), space)}
	default:
		return llm.Delta{Text: s.take()}
	}
}

func (s *splitter) take() string {
	defer s.held.Reset()
	return s.held.String()
}
