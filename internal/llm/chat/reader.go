package chat

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tmaxmax/go-sse"

	"belay/internal/llm"
)

// These are far beyond any model's output limit. They stop a runaway server.
const (
	maxReplySize = 8 << 20
	maxCalls     = 512
)

// reader builds one reply from one response.
type reader struct {
	server  server
	watch   *watchdog
	onDelta func(llm.Delta)

	text, reasoning strings.Builder
	reasoningField  string
	calls           calls
	usage           llm.Usage
	size            int
	begun           bool // a choice has arrived
	finishReason    string
}

func (r *reader) read(response *http.Response) (llm.Reply, error) {
	body := bufio.NewReader(watchedBody{response.Body, r.watch})
	// How the body starts is a better guide than Content-Type, which proxies
	// get wrong.
	var err error
	switch start := peek(body); {
	case strings.HasPrefix(start, "{"), strings.HasPrefix(start, "["):
		err = r.readWhole(body)
	case strings.HasPrefix(start, "<"):
		err = r.server.fail(llm.NotFound, "it sent a web page")
	case startsEvents(start), strings.Contains(response.Header.Get("Content-Type"), "event-stream"):
		err = r.readEvents(body)
	default:
		err = r.server.fail(llm.NotFound, "its answer is not a chat completion")
	}
	if err != nil {
		return llm.Reply{}, err
	}
	cut := r.finishReason == "length"
	return llm.Reply{
		Text:      r.text.String(),
		Reasoning: llm.Reasoning{Text: r.reasoning.String(), Field: r.reasoningField},
		Calls:     r.calls.finish(cut),
		Usage:     r.usage,
		Cut:       cut,
	}, nil
}

// peek skips white space and returns the first few bytes after it, unread.
func peek(body *bufio.Reader) string {
	for {
		start, _ := body.Peek(len("event:")) // an error meets the next read too
		if len(start) == 0 || start[0] > ' ' {
			return string(start)
		}
		_, _ = body.Discard(1)
	}
}

// startsEvents reports whether start could open an event stream, even a cut one.
func startsEvents(start string) bool {
	return slices.ContainsFunc([]string{"data:", "event:", "id:", "retry:", ":"}, func(field string) bool {
		return strings.HasPrefix(start, field) || strings.HasPrefix(field, start)
	})
}

// readWhole reads the answer of a server that does not stream.
func (r *reader) readWhole(body io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(body, maxReplySize+1))
	switch {
	case err != nil:
		return r.brokeOff(err)
	case len(data) > maxReplySize:
		return r.tooLong()
	}
	if err := r.add(string(data)); err != nil {
		return err
	}
	if !r.begun {
		return r.server.fail(llm.NotFound, "its answer is not a chat completion: "+string(data))
	}
	return nil
}

func (r *reader) readEvents(body io.Reader) error {
	// Some servers leave out the blank line that ends their last event.
	events := sse.Read(io.MultiReader(body, strings.NewReader("\n\n")), &sse.ReadConfig{MaxEventSize: maxReplySize})
	end := io.ErrUnexpectedEOF
	for event, err := range events {
		if err != nil {
			end = err
			break
		}
		switch data := strings.TrimSpace(event.Data); {
		case event.Type == "error":
			return r.server.failWith(data)
		case data == "" || event.Type == "ping":
		case data == "[DONE]" && !r.begun:
			return r.server.fail(llm.Unavailable, "its stream held no reply")
		case data == "[DONE]":
			r.watch.expectEnd()
			_, _ = io.Copy(io.Discard, body)
			return nil
		default:
			if err := r.add(data); err != nil {
				return err
			}
		}
	}
	// A finish reason is as good an end marker as [DONE].
	if r.finishReason != "" {
		return nil
	}
	return r.brokeOff(end)
}

// add takes in one chunk. One that cannot be read fails the attempt: skipping
// it could drop the middle of a file that the model is writing.
func (r *reader) add(data string) error {
	var c chunk
	switch err := json.Unmarshal([]byte(data), &c); {
	case c.Error != nil, strings.HasPrefix(data, "["): // Gemini wraps an error in a list
		return r.server.failWith(data)
	case err != nil:
		return r.server.fail(llm.Unavailable, "it sent something that cannot be read: "+data)
	}
	if c.Usage != nil {
		r.usage = cmp.Or(c.Usage.tokens(), r.usage)
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	switch {
	case choice.Error != nil:
		body, _ := json.Marshal(choice.Error) // it was just parsed
		return r.server.failWith(string(body))
	case choice.failure() != "":
		return r.server.fail(llm.Unavailable, "the reply ended with "+choice.failure())
	case choice.FinishReason == "content_filter":
		return r.server.fail(llm.Filtered, "")
	}
	if choice.Message != nil && !r.begun {
		choice.Delta = *choice.Message
	}
	r.begun = true
	r.finishReason = cmp.Or(choice.FinishReason, r.finishReason)
	return r.extend(choice.Delta)
}

func (r *reader) extend(d delta) error {
	heard := llm.Delta{Text: string(d.Content) + d.Refusal, Reasoning: cmp.Or(d.ReasoningContent, d.Reasoning)}
	switch {
	case d.ReasoningContent != "":
		r.reasoningField = fieldReasoningContent
	case d.Reasoning != "":
		r.reasoningField = fieldReasoning
	}
	r.text.WriteString(heard.Text)
	r.reasoning.WriteString(heard.Reasoning)
	grown := len(heard.Text) + len(heard.Reasoning)
	for _, f := range d.ToolCalls {
		r.calls.add(f)
		grown += f.size
		if len(r.calls) > maxCalls {
			return r.server.fail(llm.Garbled, fmt.Sprintf("it made over %d tool calls at once", maxCalls))
		}
	}
	if r.size += grown; r.size > maxReplySize {
		return r.tooLong()
	}
	// An empty delta is one more way of sending a keep-alive.
	if grown > 0 {
		r.watch.expectEvent()
	}
	if heard != (llm.Delta{}) && r.onDelta != nil {
		r.onDelta(heard)
	}
	return nil
}

func (r *reader) brokeOff(err error) error {
	if errors.Is(err, bufio.ErrTooLong) {
		return r.tooLong()
	}
	return r.server.fail(llm.Unavailable, "the reply broke off ("+err.Error()+")")
}

func (r *reader) tooLong() error {
	return r.server.fail(llm.Garbled, fmt.Sprintf("it is over %d MiB", maxReplySize>>20))
}
