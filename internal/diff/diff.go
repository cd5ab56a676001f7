// Package diff compares texts line by line. It is pure, and bounded in time
// and, but for Whole, in the size of what it returns.
package diff

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	diffContext  = 3
	maxDiffBytes = 64_000
	maxLineBytes = 4000
	// Past either of these, what is left shows as removed and added whole.
	diffTimeout      = 250 * time.Millisecond
	maxComparedLines = 50_000 // this also keeps line ids below the surrogates
)

// A diffLine is a line with its sign: ' ', '-' or '+'.
type diffLine struct {
	sign byte
	text string
}

func (l diffLine) changed() bool { return l.sign != ' ' }

// Change is the difference between two texts.
type Change struct {
	Diff    string `json:"diff"` // unified hunks with no file header, cut when long
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
}

// Unified describes a change as unified hunks.
func Unified(before, after string) Change { return unified(before, after, maxDiffBytes, maxLineBytes) }

// Whole is Unified with nothing cut, for a change that the user must approve.
func Whole(before, after string) Change { return unified(before, after, math.MaxInt, math.MaxInt) }

func unified(before, after string, maxBytes, maxLine int) Change {
	lines := compareLines(slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after)))
	var out strings.Builder
	oldLine, newLine, done := 0, 0, 0
	for out.Len() < maxBytes {
		start, end := nextHunk(lines, done)
		if start == end {
			break
		}
		oldLine, newLine = oldLine+start-done, newLine+start-done
		added, removed := tally(lines[start:end])
		oldSize, newSize := end-start-added, end-start-removed
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", lineRange(oldLine, oldSize), lineRange(newLine, newSize))
		for done = start; done < end && out.Len() < maxBytes; done++ {
			line := lines[done]
			fmt.Fprintf(&out, "%c%s\n", line.sign, ShowLine(line.text, maxLine))
			if !strings.HasSuffix(line.text, "\n") {
				out.WriteString("\\ No newline at end of file\n")
			}
		}
		oldLine, newLine = oldLine+oldSize, newLine+newSize
	}
	if slices.ContainsFunc(lines[done:], diffLine.changed) {
		out.WriteString("\\ The rest of the change is left out\n")
	}
	added, removed := tally(lines)
	return Change{Diff: out.String(), Added: added, Removed: removed}
}

// nextHunk finds the next run of changes at or after from, with its context.
func nextHunk(lines []diffLine, from int) (start, end int) {
	first := slices.IndexFunc(lines[from:], diffLine.changed)
	if first < 0 {
		return from, from
	}
	last := from + first
	for i := last + 1; i < len(lines) && i-last <= 2*diffContext+1; i++ {
		if lines[i].changed() {
			last = i
		}
	}
	return max(from, from+first-diffContext), min(len(lines), last+1+diffContext)
}

// lineRange writes the range of size lines that follows the line before.
func lineRange(before, size int) string {
	return fmt.Sprintf("%d,%d", before+min(size, 1), size)
}

func tally(lines []diffLine) (added, removed int) {
	for _, line := range lines {
		switch line.sign {
		case '+':
			added++
		case '-':
			removed++
		}
	}
	return added, removed
}

func compareLines(before, after []string) []diffLine {
	head, tail := SharedEnds(before, after)
	removed, added := before[head:len(before)-tail], after[head:len(after)-tail]
	lines := appendLines(make([]diffLine, 0, len(before)+len(added)), ' ', before[:head])
	for _, d := range shortestEdit(removed, added) {
		switch n := utf8.RuneCountInString(d.Text); d.Type {
		case diffmatchpatch.DiffEqual:
			lines, removed, added = appendLines(lines, ' ', removed[:n]), removed[n:], added[n:]
		case diffmatchpatch.DiffDelete:
			lines, removed = appendLines(lines, '-', removed[:n]), removed[n:]
		case diffmatchpatch.DiffInsert:
			lines, added = appendLines(lines, '+', added[:n]), added[n:]
		}
	}
	lines = appendLines(appendLines(lines, '-', removed), '+', added)
	return appendLines(lines, ' ', before[len(before)-tail:])
}

// shortestEdit compares lines as one character each. It returns nothing if
// there are too many.
func shortestEdit(before, after []string) []diffmatchpatch.Diff {
	if len(before)+len(after) > maxComparedLines {
		return nil
	}
	ids := map[string]rune{}
	encode := func(lines []string) []rune {
		runes := make([]rune, len(lines))
		for i, line := range lines {
			if ids[line] == 0 {
				ids[line] = rune(len(ids) + 1)
			}
			runes[i] = ids[line]
		}
		return runes
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = diffTimeout
	return differ.DiffMainRunes(encode(before), encode(after), false)
}

func appendLines(lines []diffLine, sign byte, texts []string) []diffLine {
	for _, text := range texts {
		lines = append(lines, diffLine{sign, text})
	}
	return lines
}

// SharedEnds counts the elements that a and b share at their start and, of the
// rest, at their end.
func SharedEnds[T comparable](a, b []T) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// ShowLine makes a line fit to show: valid UTF-8, with no line end, and cut
// after limit bytes.
func ShowLine(line string, limit int) string {
	line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
	if len(line) > limit {
		end := limit
		for end > limit-utf8.UTFMax && !utf8.RuneStart(line[end]) {
			end--
		}
		line = fmt.Sprintf("%s[%d more bytes]", line[:end], len(line)-end)
	}
	return strings.ToValidUTF8(line, "\uFFFD")
}
