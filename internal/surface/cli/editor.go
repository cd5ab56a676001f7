package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// The library's line is one of printable characters, so these stand for what it cannot hold.
const (
	lineBreak = '\u2028'
	tab       = '\ue000'
	// peek is no key of the user's. The library hands over its line for a key that it does not know.
	peek = '\ue001'
)

const (
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	// A longer paste stands in the line as a label, since the library's holds 4,096 characters.
	longestPaste, mostPastedLines = 1000, 12
)

var (
	asTyped = strings.NewReplacer("\r\n", string(lineBreak), "\r", string(lineBreak), "\n", string(lineBreak),
		"\t", string(tab))
	asText = strings.NewReplacer(string(lineBreak), "\n", string(tab), "\t")
	// keyAliases are sent by some terminals for keys that the library knows in another form.
	keyAliases = map[string]string{
		"\x1b\r":     string(lineBreak),
		"\x1b\n":     string(lineBreak),
		"\x1b[13;2u": string(lineBreak),
		"\x1bb":      "\x1b[1;3D",
		"\x1bf":      "\x1b[1;3C",
		"\x1b[1;5D":  "\x1b[1;3D",
		"\x1b[1;5C":  "\x1b[1;3C",
		"\x1b\x7f":   "\x17",
		"\x1bOA":     "\x1b[A",
		"\x1bOB":     "\x1b[B",
		"\x1bOC":     "\x1b[C",
		"\x1bOD":     "\x1b[D",
		"\x1bOH":     "\x01",
		"\x1bOF":     "\x05",
		"\x1b[1~":    "\x01",
		"\x1b[4~":    "\x05",
	}
)

// An entry is what the user has just done at the terminal.
type entry struct {
	kind entryKind
	text string
}

type entryKind int

const (
	typedText entryKind = iota
	pressedCtrlC
	pressedCtrlD
	pressedCtrlZ
	pressedCtrlL
)

// An editor is the text that the user is typing. The library does the editing and the history. The
// screen does the drawing, since the library's knows neither several lines nor wide characters.
type editor struct {
	library *term.Terminal
	keys    strings.Reader
	// complete, if set, returns what could stand for the word before the cursor, the best first.
	complete func(word string, isFirst bool) []string

	line    string
	cursor  int      // in bytes
	options []string // that the last Tab found
	unread  string   // the start of a key, or of a paste
	pastes  []string // each label, and then its text
}

func newEditor(history []string) *editor {
	e := &editor{}
	e.library = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{readerFunc(e.readKeys), io.Discard}, "")
	for _, text := range history {
		e.library.History.Add(e.shorten(text))
	}
	e.library.AutoCompleteCallback = func(line string, cursor int, key rune) (string, int, bool) {
		if key == '\t' && e.complete != nil {
			line, cursor = e.completeWord(line, cursor)
		}
		e.line, e.cursor = line, cursor
		return line, cursor, key == peek || key == '\t'
	}
	return e
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

var errNoMoreKeys = errors.New("no more keys")

func (e *editor) readKeys(p []byte) (int, error) {
	if e.keys.Len() == 0 {
		return 0, errNoMoreKeys
	}
	return e.keys.Read(p)
}

// feed takes what the terminal has sent.
func (e *editor) feed(sent []byte) (entries []entry) {
	e.unread += string(sent)
	for e.unread != "" {
		key, rest, whole := nextKey(e.unread)
		if !whole {
			break
		}
		e.unread, e.options = rest, nil
		if done, happened := e.press(key); happened {
			entries = append(entries, done)
		}
	}
	return entries
}

// nextKey cuts off a character, an escape sequence or a whole paste.
func nextKey(sent string) (key, rest string, whole bool) {
	end := 0
	switch {
	case sent == "\x1b": // the key itself, which does nothing
		return "", "", true
	case strings.HasPrefix(sent, pasteStart):
		if at := strings.Index(sent, pasteEnd); at >= 0 {
			end = at + len(pasteEnd)
		}
	case strings.HasPrefix(sent, "\x1b["), strings.HasPrefix(sent, "\x1bO"):
		if at := strings.IndexFunc(sent[2:], func(r rune) bool { return r >= '@' && r <= '~' }); at >= 0 {
			end = at + 3
		}
	case sent[0] == '\x1b', strings.HasPrefix(sent, "\r\n"):
		end = 2
	case utf8.FullRuneInString(sent):
		_, end = utf8.DecodeRuneInString(sent)
	}
	return sent[:end], sent[end:], end > 0
}

func (e *editor) press(key string) (_ entry, happened bool) {
	pasted, isPaste := strings.CutPrefix(key, pasteStart)
	isEnter := key == "\r" || key == "\n" || key == "\r\n"
	switch {
	case isPaste:
		e.send(e.shorten(strings.TrimSuffix(pasted, pasteEnd)))
	case key == "\x03" && e.line != "":
		e.send("\x05\x15") // to the end, and erase to the start
	case key == "\x03":
		return entry{kind: pressedCtrlC}, true
	case key == "\x04" && e.line == "":
		return entry{kind: pressedCtrlD}, true
	case key == "\x1a":
		return entry{kind: pressedCtrlZ}, true
	case key == "\x0c":
		return entry{kind: pressedCtrlL}, true
	case isEnter && strings.HasSuffix(e.line[:e.cursor], `\`):
		e.send("\x7f" + string(lineBreak))
	case isEnter:
		text := e.text()
		e.send("\r")
		return entry{typedText, text}, true
	case key == "\x1b[3~" && e.line != "":
		e.send("\x04")
	case keyAliases[key] != "":
		e.send(keyAliases[key])
	case utf8.ValidString(key) && (!strings.HasPrefix(key, "\x1b") || strings.HasPrefix(key, "\x1b[")):
		e.send(key)
	}
	return entry{}, false
}

// send gives the library keys, and then takes its line.
func (e *editor) send(keys string) {
	e.keys.Reset(keys + string(peek))
	for {
		if _, err := e.library.ReadLine(); err != nil {
			return
		}
	}
}

// shorten returns a text as it stands in the line.
func (e *editor) shorten(text string) string {
	typed := strings.ToValidUTF8(asTyped.Replace(text), "")
	typed = strings.Map(func(r rune) rune {
		if commands(r) || r == peek || r == utf8.RuneError {
			return -1
		}
		return r
	}, typed)
	lines := strings.Count(typed, string(lineBreak)) + 1
	if len(typed) <= longestPaste && lines <= mostPastedLines {
		return typed
	}
	label := fmt.Sprintf("[text %d: %d lines]", len(e.pastes)/2+1, lines)
	e.pastes = append(e.pastes, label, asText.Replace(typed))
	return label
}

// text returns what has been typed, with its pastes.
func (e *editor) text() string {
	return strings.NewReplacer(e.pastes...).Replace(asText.Replace(e.line))
}

// completeWord takes the only option, else what all begin with, else the best.
func (e *editor) completeWord(line string, cursor int) (string, int) {
	start := strings.LastIndexByte(asSpaces(line[:cursor]), ' ') + 1
	word := line[start:cursor]
	options := e.complete(word, start == 0)
	if len(options) == 0 {
		return line, cursor
	}
	chosen := options[0] + " "
	if len(options) > 1 {
		e.options = options
		if shared := sharedStart(options); strings.HasPrefix(shared, word) {
			chosen = shared
		}
	}
	return line[:start] + chosen + line[cursor:], start + len(chosen)
}

// asSpaces keeps every byte in its place.
func asSpaces(line string) string {
	return strings.NewReplacer(string(lineBreak), "   ", string(tab), "   ").Replace(line)
}

func sharedStart(words []string) string {
	shared := words[0]
	for _, word := range words {
		for !strings.HasPrefix(word, shared) {
			_, size := utf8.DecodeLastRuneInString(shared)
			shared = shared[:len(shared)-size]
		}
	}
	return shared
}
