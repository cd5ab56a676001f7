package transport

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/tmaxmax/go-sse"

	"belay/internal/base/llm"
)

func (s *Stream) read(response *http.Response) (llm.Reply, error) {
	reader := s.protocol.Read(s)
	body := bufio.NewReader(watchedBody{response.Body, s.watch})
	// How the body starts is a better guide than Content-Type, which proxies
	// get wrong.
	var err error
	switch start := peek(body); {
	case strings.HasPrefix(start, "{"), strings.HasPrefix(start, "["):
		err = s.readWhole(body, reader)
	case strings.HasPrefix(start, "<"):
		// A wrong URL, or a portal or proxy in the way: whether the server has ever
		// answered tells which, as it does for a failed connection.
		err = s.Fail(llm.Unreachable, "it sent a web page, as a network's sign-in or a base URL without /v1 would")
	case startsEvents(start), strings.Contains(response.Header.Get("Content-Type"), "event-stream"):
		err = s.readEvents(body, reader)
	default:
		err = s.Fail(llm.NotFound, "its answer is not "+s.protocol.Noun)
	}
	if err == nil {
		err = reader.Finish()
	}
	if s.declined != nil {
		err = s.declined
	}
	s.Reply.Text, s.Reply.Reasoning.Text = s.text.String(), s.reasoning.String()
	// A count that no model could reach would overflow the sums that budgets keep.
	for _, count := range []*int{
		&s.Reply.Usage.Input, &s.Reply.Usage.Cached, &s.Reply.Usage.Written, &s.Reply.Usage.Output,
	} {
		*count = min(max(*count, 0), math.MaxInt32)
	}
	if failure, failed := errors.AsType[*llm.Error](err); failed && failure.Kind == llm.Filtered {
		failure.Usage = s.Reply.Usage
	}
	return s.Reply, err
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
func (s *Stream) readWhole(body io.Reader, reader Reader) error {
	data, err := io.ReadAll(io.LimitReader(body, MaxReplySize+1))
	switch {
	case err != nil:
		return s.brokeOff(err)
	case len(data) > MaxReplySize:
		return s.tooLong()
	}
	if err := s.add(string(data), reader); err != nil {
		return err
	}
	if s.Stage == Awaited {
		return s.Fail(llm.NotFound, "its answer is not "+s.protocol.Noun+": "+string(data))
	}
	return nil
}

func (s *Stream) readEvents(body io.Reader, reader Reader) error {
	// Some servers leave out the blank line that ends their last event.
	events := sse.Read(io.MultiReader(body, strings.NewReader("\n\n")), &sse.ReadConfig{MaxEventSize: MaxReplySize})
	end := io.ErrUnexpectedEOF
	for event, err := range events {
		if err != nil {
			end = err
			break
		}
		if err := s.addEvent(event, reader); err != nil {
			return err
		}
		if s.Stage == Over {
			s.watch.expectEnd()
			_, _ = io.Copy(io.Discard, body)
			break
		}
	}
	if s.Stage >= Whole {
		return nil
	}
	return s.brokeOff(end)
}

func (s *Stream) addEvent(event sse.Event, reader Reader) error {
	switch data := strings.TrimSpace(event.Data); {
	case event.Type == "error":
		return s.FailWith(data)
	case data == "" || event.Type == "ping":
	case data != "[DONE]":
		return s.add(data, reader)
	case s.Stage == Awaited:
		return s.Fail(llm.Unavailable, "its stream held no reply")
	case s.Stage < Whole && !s.protocol.EndsAtDone:
		return s.brokeOff(io.ErrUnexpectedEOF)
	default:
		s.Reach(Over)
	}
	return nil
}

func (s *Stream) add(data string, reader Reader) error {
	if strings.HasPrefix(data, "[") { // Gemini wraps an error in a list
		return s.FailWith(data)
	}
	err := reader.Add(data)
	if err == nil && s.size > MaxReplySize {
		return s.tooLong()
	}
	return err
}

func (s *Stream) brokeOff(err error) error {
	if errors.Is(err, bufio.ErrTooLong) {
		return s.tooLong()
	}
	return s.Fail(llm.Unavailable, "the reply broke off ("+err.Error()+")")
}

func (s *Stream) tooLong() error {
	return s.Fail(llm.Garbled, fmt.Sprintf("it is over %d MiB", MaxReplySize>>20))
}
