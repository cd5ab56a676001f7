package llmtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

// Turn is one scripted answer.
type Turn func(w http.ResponseWriter, r *Request)

// ToolCall is a call for the model to make.
type ToolCall struct {
	Name string
	Args any // a value to marshal, a string to send as it is, or nil for {}
}

// Say answers with text.
func Say(text string) Turn { return Answer(text) }

// Call answers with one tool call.
func Call(name string, args any) Turn { return Calls(ToolCall{name, args}) }

// Calls answers with tool calls.
func Calls(calls ...ToolCall) Turn { return Answer("", calls...) }

// Answer answers with text and then tool calls. It reports a token for every
// four bytes.
func Answer(text string, calls ...ToolCall) Turn {
	return func(w http.ResponseWriter, r *Request) {
		a := r.answer(text, calls)
		dialects[r.Wire].speak(w, a)
		if !r.style.cut {
			dialects[r.Wire].end(w, a)
		}
	}
}

// style is what the turns that wrap another ask of its answer.
type style struct {
	thoughts []string
	cut      bool
	ending   ending
}

// ending is why an answer ends, if not because it is finished.
type ending struct {
	atLimit bool
	refusal string // its explanation
}

// AtLimit answers as turn, and says that the output limit ended the reply.
func AtLimit(turn Turn) Turn { return ended(ending{atLimit: true}, turn) }

// Declined streams some text, and then says that a content filter stopped it.
func Declined(explanation string) Turn { return ended(ending{refusal: explanation}, Say("Let me see")) }

func ended(e ending, turn Turn) Turn {
	return func(w http.ResponseWriter, r *Request) {
		styled := *r
		styled.style.ending = e
		turn(w, &styled)
	}
}

// Thinking answers with reasoning, signed as the wire signs it, and then as turn.
func Thinking(text string, turn Turn) Turn {
	return func(w http.ResponseWriter, r *Request) {
		styled := *r
		styled.style.thoughts = append(slices.Clip(r.style.thoughts), text)
		turn(w, &styled)
	}
}

// Cut streams turn's text and calls, and closes before anything that marks the end.
func Cut(turn Turn) Turn {
	return func(w http.ResponseWriter, r *Request) {
		styled := *r
		styled.style.cut = true
		turn(w, &styled)
	}
}

// Overloaded streams some text, and then an error event.
func Overloaded() Turn {
	return func(w http.ResponseWriter, r *Request) {
		Cut(Say("Let me see"))(w, r)
		send(w, dialects[r.Wire].overload)
	}
}

// Events answers with exactly these events' data, and then ends the response.
func Events(data ...string) Turn {
	return func(w http.ResponseWriter, _ *Request) {
		for _, event := range data {
			send(w, event)
		}
	}
}

// Fail answers with an HTTP error that asks to be retried at once.
func Fail(status int, body string) Turn {
	return func(w http.ResponseWriter, _ *Request) {
		w.Header().Set("Retry-After-Ms", "1")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Hang streams text and then holds the response open until the client leaves.
func Hang(text string) Turn {
	return func(w http.ResponseWriter, r *Request) {
		Cut(Say(text))(w, r)
		<-r.Context().Done()
	}
}

// Then runs f when the request arrives, and then answers with turn.
func Then(f func(), turn Turn) Turn {
	return func(w http.ResponseWriter, r *Request) {
		f()
		turn(w, r)
	}
}

func (c ToolCall) arguments() string {
	switch args := c.Args.(type) {
	case nil:
		return "{}"
	case string:
		return args
	default:
		return encode(args)
	}
}

// send writes one event, named if its data starts with a type. A client that has
// left is not the script's concern.
func send(w http.ResponseWriter, data string) {
	w.Header().Set("Content-Type", "text/event-stream")
	if rest, typed := strings.CutPrefix(data, `{"type":"`); typed {
		name, _, _ := strings.Cut(rest, `"`)
		fmt.Fprintf(w, "event: %s\n", name)
	}
	fmt.Fprintf(w, "data: %s\n\n", data)
	_ = http.NewResponseController(w).Flush()
}

func sendf(w http.ResponseWriter, format string, args ...any) { send(w, fmt.Sprintf(format, args...)) }

// pieces cuts text into three or so, between characters.
func pieces(text string) []string {
	runes := []rune(text)
	var cut []string
	for piece := range slices.Chunk(runes, len(runes)/3+1) {
		cut = append(cut, string(piece))
	}
	return cut
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // a mistake in the test's script
	}
	return string(data)
}
