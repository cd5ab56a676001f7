package backlog

import (
	"strings"

	"belay/internal/base/fault"
	"belay/internal/base/text"
)

// listItem matches an item's indentation, its marker, and its box if it is a task.
var listItem = text.LazyRegexp(`^( *)(?:[-*+]|\d{1,9}[.)])(?: +(\[[ xX]\](?: +|$))?|$)`)

// plainSpaces replaces those that come with pasting from a page, or from a Chinese keyboard.
var plainSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u3000", " ")

// Objectives returns the top-level items of the lists in a Markdown text, each with all that
// is indented under it. Ticked tasks, headings and other paragraphs are passed over.
func Objectives(markdown string) ([]string, error) {
	var r listReader
	for line := range strings.Lines(plainSpaces.Replace(text.WithoutEscapes(markdown))) {
		r.read(expandIndent(strings.TrimRight(line, " \t\r\n")))
	}
	r.end()
	if len(r.found) == 0 {
		return nil, fault.New(fault.Invalid, `The text has no open list item. Begin each goal with "- " or "1. ".`)
	}
	return r.found, nil
}

func expandIndent(line string) string {
	rest := strings.TrimLeft(line, " \t")
	indent := strings.ReplaceAll(line[:len(line)-len(rest)], "\t", "    ")
	if marker, after, found := strings.Cut(rest, "\t"); found && len(marker) <= len("999.") {
		rest = marker + " " + after // as a word processor's list is pasted
	}
	return indent + rest
}

type listReader struct {
	found []string

	lines  []string // of the open item
	indent int      // of its marker
	margin int      // of its text
	ticked bool
	hidden string // ends the code block or the comment that is being passed over
}

func (r *listReader) read(line string) {
	bare := strings.TrimLeft(line, " ")
	indent := len(line) - len(bare)
	match := listItem().FindStringSubmatch(line)
	isRule := len(bare) >= 3 && strings.Trim(bare, "-*_ ") == ""
	switch {
	case r.hidden != "":
		if strings.Contains(line, r.hidden) {
			r.hidden = ""
		}
	case r.lines != nil && (bare == "" || indent >= r.indent+2):
		r.lines = append(r.lines, line[min(indent, r.margin):])
	case match != nil && !isRule:
		r.end()
		r.lines, r.indent, r.margin = []string{line[len(match[0]):]}, indent, len(match[0])-len(match[2])
		r.ticked = strings.ContainsAny(match[2], "xX")
	case strings.HasPrefix(bare, "```"), strings.HasPrefix(bare, "~~~"):
		r.end()
		r.hidden = bare[:3]
	case strings.HasPrefix(bare, "<!--"):
		r.end()
		if !strings.Contains(bare, "-->") {
			r.hidden = "-->"
		}
	case r.lines != nil && r.lines[len(r.lines)-1] != "" && !isRule && !strings.HasPrefix(bare, "#"):
		r.lines = append(r.lines, bare) // a wrapped line need not be indented
	default:
		r.end()
	}
}

func (r *listReader) end() {
	if objective := strings.TrimSpace(strings.Join(r.lines, "\n")); objective != "" && !r.ticked {
		r.found = append(r.found, objective)
	}
	r.lines = nil
}
