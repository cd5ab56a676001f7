package testrun

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"

	"belay/internal/base/secret"
	"belay/internal/base/text"
)

const (
	maxMessage = 4 << 10
	maxName    = 512
	omission   = "\n[…]\n"
)

// plain returns valid text with no control characters but line ends and tabs.
func plain(raw string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text.WithoutEscapes(raw))
}

// cleanName makes a name one line of bounded length. A long one ends in a hash, to stay unique.
func cleanName(p project, name string) string {
	name = strings.NewReplacer("\n", `\n`, "\t", " ").Replace(p.withoutDir(plain(name)))
	if len(name) <= maxName {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s… %x", strings.ToValidUTF8(name[:maxName-16], ""), sum[:4])
}

// cleanMessage gives a message the form that Test promises.
func cleanMessage(p project, message string) string {
	var kept strings.Builder
	for line := range strings.Lines(p.withoutDir(plain(message))) {
		if !isRunnerFrame(line) {
			kept.WriteString(line)
		}
	}
	message = strings.TrimSpace(kept.String())
	if len(message) <= maxMessage {
		return message
	}
	half := (maxMessage - len(omission)) / 2
	head, tail := secret.TrimEnd(message[:half]), secret.TrimStart(message[len(message)-half:])
	return strings.ToValidUTF8(head+omission+tail, "")
}

// isRunnerFrame reports whether a line of a JavaScript stack is in none of the project's code.
func isRunnerFrame(line string) bool {
	if !strings.HasPrefix(strings.TrimSpace(line), "at ") {
		return false
	}
	for _, place := range []string{"node:", "node_modules", "(<anonymous>)", folderPrefix} {
		if strings.Contains(line, place) {
			return true
		}
	}
	return false
}

// An excerpt keeps the start and the end of any number of lines.
type excerpt struct {
	head, tail []byte
	cut        bool
}

func (e *excerpt) add(line string) {
	if len(line) > maxMessage {
		line = secret.TrimEnd(line[:maxMessage])
	}
	if len(e.head) < maxMessage/2 {
		e.head = append(append(e.head, line...), '\n')
		return
	}
	e.tail = append(append(e.tail, line...), '\n')
	if len(e.tail) > 2*maxMessage {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-maxMessage:]...)
		e.cut = true
	}
}

func (e *excerpt) size() int { return len(e.head) + len(e.tail) }

func (e *excerpt) String() string {
	if e.cut {
		return string(e.head) + omission + secret.TrimStart(string(e.tail))
	}
	return string(e.head) + string(e.tail)
}

// A budget bounds the memory that results take, whatever a command prints.
type budget struct{ tests, text int }

const (
	maxTests = 250_000
	maxText  = 64 << 20
)

// takeTest reports whether one more test of this name fits.
func (b *budget) takeTest(name string) bool {
	b.tests += 1 + len(name)/maxName
	return !b.exceeded()
}

// exceeded reports whether a test was left out.
func (b *budget) exceeded() bool { return b.tests > maxTests }

// takeText reports whether so many more bytes of messages fit.
func (b *budget) takeText(size int) bool {
	if b.text+size > maxText {
		return false
	}
	b.text += size
	return true
}

// log adds a line to an excerpt if there is room.
func (b *budget) log(e *excerpt, line string) {
	if b.text < maxText {
		b.text -= e.size()
		e.add(line)
		b.text += e.size()
	}
}

// release empties an excerpt.
func (b *budget) release(e *excerpt) {
	b.text -= e.size()
	*e = excerpt{}
}
