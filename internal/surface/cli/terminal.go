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
type terminal struct {
	w       io.Writer
	colours bool    // it shows them, and the user has not declined them
	style   style   // of what is printed
	screen  *screen // shared by the streams
}

// style is the parameter of the sequence that selects it. A colour always comes
// with a mark or a word that says the same.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

func standardStreams() (out, err terminal) {
	shared, wanted := &screen{}, os.Getenv("NO_COLOR") == ""
	if takesSequences(os.Stderr) {
		shared.file = os.Stderr
	}
	return terminal{w: os.Stdout, colours: wanted && takesSequences(os.Stdout), screen: shared},
		terminal{w: os.Stderr, colours: wanted && shared.file != nil, screen: shared}
}

func takesSequences(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && enableSequences(file)
}

// in returns the same stream, printing in a style.
func (t terminal) in(s style) terminal {
	t.style = s
	return t
}

// printf shows control characters as a symbol, so that such text can neither
// command the terminal nor hide part of what the user is asked to approve.
func (t terminal) printf(format string, args ...any) {
	text := harmless(fmt.Sprintf(format, args...))
	if t.colours && t.style != "" {
		body := strings.TrimRight(text, "\n")
		text = "\x1b[" + string(t.style) + "m" + body + "\x1b[0m" + text[len(body):]
	}
	if text == "" {
		return
	}
	t.screen.erase()
	if t.screen.before != nil { // a raw terminal does not return to the margin by itself
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	fmt.Fprint(t.w, text)
}

// prompt prints a question, to be answered after it or in the screen's last row.
func (t terminal) prompt(format string, args ...any) {
	if t.screen.editor != nil {
		t.printf(format+"\n", args...)
	} else {
		t.printf(format+" > ", args...)
	}
}

func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if commands(r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// commands reports whether a terminal would obey a character instead of showing it.
func commands(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// oneLine makes text harmless, and joins its lines.
func oneLine(text string) string { return strings.Join(strings.Fields(harmless(text)), " ") }

// block prints text indented.
func (t terminal) block(indent, text string) {
	for line := range strings.Lines(strings.TrimRight(text, "\n")) {
		t.printf("%s%s\n", indent, strings.TrimRight(line, "\r\n"))
	}
}

// interactive reports whether someone is there to answer.
func interactive() bool {
	return stdinIsTerminal() && term.IsTerminal(int(os.Stderr.Fd()))
}

func stdinIsTerminal() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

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
