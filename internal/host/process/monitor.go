package process

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"belay/internal/base/secret"
)

// glimpseSize is how much of a running command's output is shown.
const glimpseSize = 4000

// Monitor lets others see what a command prints while Run waits for it.
type Monitor struct{ latest atomic.Pointer[Process] }

type monitorKey struct{}

// Watch returns a context whose commands m shows.
func (m *Monitor) Watch(ctx context.Context) context.Context {
	return context.WithValue(ctx, monitorKey{}, m)
}

// Output returns the last lines of the command that is running, or "".
func (m *Monitor) Output() string {
	if p := m.latest.Load(); p != nil {
		return p.output.glimpse()
	}
	return ""
}

// glimpse returns the end of the text so far, and leaves it all to be taken.
func (c *capture) glimpse() string {
	c.mu.Lock()
	end := func(data []byte) []byte { return data[max(0, len(data)-glimpseSize-1):] }
	text := string(slices.Concat(end(c.head), end(c.tail)))
	c.mu.Unlock()
	if len(text) > glimpseSize {
		text = text[len(text)-glimpseSize:]
		if i := strings.IndexByte(text[:lineSlack], '\n'); i >= 0 {
			text = text[i+1:]
		} else {
			text = secret.TrimStart(text)
		}
	}
	return secret.TrimEnd(PlainText(text))
}
