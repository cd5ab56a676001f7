package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// terminal prints text that may come from a model, a tool or a file.
type terminal struct{ w io.Writer }

// printf shows control characters as a symbol, so that such text can neither
// command the terminal nor hide part of what the user is asked to approve.
func (t terminal) printf(format string, args ...any) {
	text := strings.ReplaceAll(fmt.Sprintf(format, args...), "\r\n", "\n")
	fmt.Fprint(t.w, strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, text))
}

// block prints text indented.
func (t terminal) block(indent, text string) {
	for line := range strings.Lines(strings.TrimRight(text, "\n")) {
		t.printf("%s%s\n", indent, strings.TrimRight(line, "\r\n"))
	}
}

// interactive reports whether someone is there to answer.
func interactive() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}

// firstLine shortens text to what fits on a line.
func firstLine(text string) string {
	const width = 120
	line, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(line); len(runes) > width || rest != "" {
		return string(runes[:min(len(runes), width)]) + " …"
	}
	return line
}

// lastLines returns the end of a command's output.
func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
