package process

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"unicode"

	"belay/internal/base/secret"
	"belay/internal/base/text"
)

// How much output is kept. The end gets more, since that is where builds and
// tests say what went wrong.
const (
	headSize = 10_000
	tailSize = 20_000
	// lineSlack is how much more is given up to cut between two lines.
	lineSlack = 500
	// longEnd is the size of both ends under Options.LongOutput.
	longEnd = 4 << 20
)

// capture keeps the start and the end of a stream in constant memory.
type capture struct {
	mu         sync.Mutex
	head, tail []byte
	total      int64
	long       bool
}

func (c *capture) sizes() (head, tail int) {
	if c.long {
		return longEnd, longEnd
	}
	return headSize, tailSize
}

func (c *capture) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total += int64(len(data))
	headSize, tailSize := c.sizes()
	room := min(headSize-len(c.head), len(data))
	c.head = append(c.head, data[:room]...)
	c.tail = append(c.tail, data[room:]...)
	if len(c.tail) > 2*tailSize { // not at every write, since this moves the whole tail
		c.tail = append(c.tail[:0], c.keptTail()...)
	}
	return len(data), nil
}

func (c *capture) keptTail() []byte {
	_, size := c.sizes()
	return c.tail[max(0, len(c.tail)-size):]
}

// take returns the text so far and starts afresh.
func (c *capture) take() string {
	c.mu.Lock()
	head, tail, total := c.head, c.keptTail(), c.total
	c.head, c.tail, c.total = nil, nil, 0
	c.mu.Unlock()
	return c.joinEnds(head, tail, total)
}

// takeFinished is take while more may come. It leaves a last word that could be the
// first half of a secret, since neither half would be recognised alone.
func (c *capture) takeFinished() string {
	c.mu.Lock()
	all := string(c.head) + string(c.keptTail())
	finished := []byte(secret.TrimEnd(all))
	left := []byte(all[len(finished):])
	total := c.total - int64(len(left))
	c.head, c.tail, c.total = left, nil, int64(len(left))
	c.mu.Unlock()
	headSize, _ := c.sizes()
	split := min(headSize, len(finished))
	return c.joinEnds(finished[:split], finished[split:], total)
}

// joinEnds makes text of the two ends of a stream of total bytes.
func (c *capture) joinEnds(head, tail []byte, total int64) string {
	if total == int64(len(head)+len(tail)) {
		return PlainText(string(head) + string(tail))
	}
	if i := bytes.LastIndexByte(head, '\n'); i >= 0 && i >= len(head)-lineSlack {
		head = head[:i+1]
	} else {
		head = head[:len(secret.TrimEnd(string(head)))]
	}
	if i := bytes.IndexByte(tail[:lineSlack], '\n'); i >= 0 {
		tail = tail[i+1:]
	} else {
		tail = []byte(secret.TrimStart(string(tail)))
	}
	lost := total - int64(len(head)+len(tail))
	joined := fmt.Sprintf("%s\n[%d bytes of output left out]\n%s",
		strings.TrimSuffix(PlainText(string(head)), "\n"), lost, PlainText(string(tail)))
	if c.long { // whoever shortens it further would cut out the note in the middle
		joined = fmt.Sprintf("%s\n[It printed %d bytes, of which %d in the middle were not kept at all.]",
			strings.TrimSuffix(joined, "\n"), total, lost)
	}
	return joined
}

// PlainText turns what was written for a terminal into plain text. It never
// makes it longer.
func PlainText(raw string) string {
	plain := text.WithoutEscapes(strings.ToValidUTF8(raw, "?"))
	if strings.Contains(plain, "\r") {
		// Of a line that was redrawn, such as a progress bar, the last state stays.
		lines := strings.Split(plain, "\n")
		for i, line := range lines {
			line = strings.TrimRight(line, "\r")
			lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
		}
		plain = strings.Join(lines, "\n")
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == 0:
			return ' ' // it separates names, as in find -print0
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return -1
		}
		return r
	}, plain)
}
