package cli

import (
	"fmt"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/width"
)

const (
	pasteOn, pasteOff = "\x1b[?2004h", "\x1b[?2004l"
	inputMark         = "> "
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// A screen is the last rows of the terminal, which are rewritten as work goes on. All else is
// printed above them, so the terminal keeps its own scrollback.
type screen struct {
	file *os.File // nil unless standard error is a terminal

	partial string // the line of a reply that is still being written
	status  string
	editor  *editor     // nil unless keys are taken
	before  *term.State // of the terminal, while it is raw

	shown string // what is drawn
	above int    // how many of its rows are above the cursor
	frame int
}

// takeKeys has what is typed edited in the last rows, if the terminal can show that.
func (s *screen) takeKeys(history []string) {
	if s.file != nil && stdinIsTerminal() && s.editor == nil {
		s.editor = newEditor(history)
		s.draw()
	}
}

// setRaw leaves the terminal alone while the shell has it for another program.
func (s *screen) setRaw(raw bool) {
	switch stdin := int(os.Stdin.Fd()); {
	case raw && s.before == nil:
		var err error
		s.before, err = term.MakeRaw(stdin)
		if err == nil {
			fmt.Fprint(s.file, pasteOn)
		}
	case !raw && s.before != nil:
		fmt.Fprint(s.file, pasteOff)
		_ = term.Restore(stdin, s.before) // it fails only if the terminal has gone
		s.before = nil
	}
}

// release gives the terminal back as it was. It returns any text that was typed and not sent.
func (s *screen) release() (unsent string) {
	s.erase()
	s.setRaw(false)
	if s.editor != nil {
		unsent = s.editor.text()
	}
	s.partial, s.status, s.editor = "", "", nil
	return unsent
}

// setStatus turns the spinner too. With "" there is no status row.
func (s *screen) setStatus(text string) {
	s.status, s.frame = text, (s.frame+1)%len(spinner)
	if text != "" {
		s.status = string(spinner[s.frame]) + " " + oneLine(text)
	}
}

func (s *screen) draw() {
	if s.file == nil || !inForeground(s.file) {
		return
	}
	s.setRaw(s.editor != nil)
	columns, height, _ := term.GetSize(int(s.file.Fd()))
	if columns < 10 || height < 5 { // it does not say
		columns, height = 80, 24
	}
	columns-- // what a terminal does with the last differs
	var rows []string
	if s.partial != "" {
		rows = wrap(harmless(s.partial), columns)
	}
	if s.status != "" {
		rows = append(rows, wrap(s.status, columns)[0])
	}
	row, column := len(rows)-1, 0
	if e := s.editor; e != nil {
		if e.options != nil {
			rows = append(rows, wrap(oneLine(strings.Join(e.options, " ")), columns)[0])
		}
		shown := func(line string) []string {
			return wrap(inputMark+strings.ReplaceAll(harmless(asText.Replace(line)), "\n", "\n  "), columns)
		}
		upToCursor := shown(e.line[:e.cursor])
		row, column = len(rows)+len(upToCursor)-1, cells(upToCursor[len(upToCursor)-1])
		rows = append(rows, shown(e.line)...)
	}
	// Rows that had scrolled out of sight could not be erased.
	first := min(max(0, len(rows)-(height-1)), max(0, row))
	rows, row = rows[first:min(len(rows), first+height-1)], row-first
	s.replace(rows, row, column)
}

// replace draws rows, and leaves the cursor in one of them.
func (s *screen) replace(rows []string, row, column int) {
	if len(rows) == 0 {
		s.erase()
		return
	}
	drawn := strings.Join(rows, "\r\n") + "\r" + moveCursor(len(rows)-1-row, 'A') + moveCursor(column, 'C')
	if drawn != s.shown {
		fmt.Fprint(s.file, s.erasure()+drawn) // in one write, or it flickers
		s.shown, s.above = drawn, row
	}
}

func (s *screen) erasure() string {
	if s.shown == "" {
		return ""
	}
	return "\r" + moveCursor(s.above, 'A') + "\x1b[J"
}

func (s *screen) erase() {
	if s.shown != "" {
		fmt.Fprint(s.file, s.erasure())
		s.shown = ""
	}
}

// clear empties what is in sight, for Ctrl-L.
func (s *screen) clear() {
	fmt.Fprint(s.file, "\x1b[H\x1b[2J")
	s.shown = ""
}

func moveCursor(count int, direction rune) string {
	if count <= 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", count, direction)
}

// wrap cuts text into rows of so many cells.
func wrap(text string, columns int) (rows []string) {
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\t", "    "), "\n") {
		start, used := 0, 0
		for at, r := range line {
			if used+cellsOf(r) > columns {
				rows, start, used = append(rows, line[start:at]), at, 0
			}
			used += cellsOf(r)
		}
		rows = append(rows, line[start:])
	}
	return rows
}

func cells(text string) (count int) {
	for _, r := range text {
		count += cellsOf(r)
	}
	return count
}

func cellsOf(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
		return 2
	default:
		return 1
	}
}
