package llmtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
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
		sendText(w, text)
		size, finish := len(text), "stop"
		for i, call := range calls {
			// Counting the history keeps ids unique across a Reset or a new server.
			id := fmt.Sprintf("call_%d_%d", len(r.Messages), i)
			sendDelta(w, `"tool_calls":[{"index":%d,"id":%q,"type":"function","function":%s}]`, i, id, encode(Function{Name: call.Name}))
			for _, piece := range pieces(call.arguments()) {
				sendDelta(w, `"tool_calls":[{"index":%d,"function":%s}]`, i, encode(Function{Arguments: piece}))
			}
			size, finish = size+len(call.arguments()), "tool_calls"
		}
		send(w, fmt.Sprintf(`{"choices":[{"index":0,"delta":{},"finish_reason":%q}]}`, finish))
		send(w, fmt.Sprintf(`{"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`, len(r.Raw)/4, size/4+1))
		send(w, "[DONE]")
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
		sendText(w, text)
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

func sendText(w http.ResponseWriter, text string) {
	sendDelta(w, `"role":"assistant"`)
	for _, piece := range pieces(text) {
		sendDelta(w, `"content":%s`, encode(piece))
	}
}

func sendDelta(w http.ResponseWriter, fields string, args ...any) {
	send(w, `{"choices":[{"index":0,"delta":{`+fmt.Sprintf(fields, args...)+`}}]}`)
}

// send writes one event. A client that has left is not the script's concern.
func send(w http.ResponseWriter, data string) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\n", data)
	_ = http.NewResponseController(w).Flush()
}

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
