package tool

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"belay/internal/base/secret"
	"belay/internal/base/text"
	"belay/internal/host/workspace"
)

const (
	maxPlacesNamed  = 20
	maxReplacements = 1_000_000
)

// An edit is one replacement in a text. Its own texts have plain line ends.
type edit struct {
	Old, New string
	All      bool
}

var errNotFound = errors.New("old was not found")

// apply returns the text after the edit, and what to tell the model of it.
func (e edit) apply(path workspace.Path, before string, secrets *secret.Redactor) (after, report string, err error) {
	doc := newDocument(before)
	original, written := secrets.Original(doc.plain), e
	e, err = e.restored(original)
	if err != nil {
		return "", "", notChanged(path, err)
	}
	matches := e.find(doc.plain, original)
	var remark string
	if len(matches) == 0 {
		e, matches, remark, err = e.alike(path, doc.plain, original)
		if err != nil {
			return "", "", err
		}
	}
	if len(matches) == 0 {
		return "", "", fmt.Errorf("%w in %s. %s", errNotFound, path, nearest(original.Redacted(), written.Old))
	}
	if err := e.admit(path, doc, matches); err != nil {
		return "", "", err
	}
	after = doc.replace(matches, e.Old, e.New)
	if err := original.Admit(withLF(after), written.New); err != nil {
		return "", "", notChanged(path, err)
	}
	return after, fmt.Sprintf(
		"%s, at %s%s",
		text.Count(len(matches), "replacement"),
		linesOf(doc.plain, matches),
		remark,
	), nil
}

// admit refuses matches that are ambiguous, or that would make too large a file.
func (e edit) admit(path workspace.Path, doc document, matches []int) error {
	if len(matches) > 1 && !e.All {
		return fmt.Errorf(
			"old matches more than one place in %s, at %s. Add nearby lines to make it unique, or set all",
			path,
			linesOf(doc.plain, matches),
		)
	}
	if len(matches) > maxReplacements {
		return fmt.Errorf("old matches more than %d places in %s, which is the limit. Use the shell for it",
			maxReplacements, path)
	}
	times := int64(len(matches))
	lines := int64(lineCount(doc.raw)) + times*int64(strings.Count(e.New, "\n")-strings.Count(e.Old, "\n"))
	return revisable(path, int64(len(doc.raw))+times*int64(len(e.New)-len(e.Old)), lines)
}

// alike is for an edit with no exact match. If one place looks the same as old, it
// returns the edit as the text spells it, and a remark on the difference.
func (e edit) alike(
	path workspace.Path, text string, original secret.Original,
) (_ edit, matches []int, remark string, _ error) {
	found := slices.DeleteFunc(findAlike(text, e.Old), func(s stretch) bool {
		return original.Splits(s.start) || original.Splits(s.end)
	})
	if len(found) == 0 {
		return e, nil, "", nil
	}
	for _, s := range found {
		matches = append(matches, s.start)
	}
	actual := text[found[0].start:found[0].end]
	difference := unlike(actual, e.Old)
	respelled, ok := respell(actual, e.Old, e.New)
	if len(found) > 1 || !ok || respelled == actual {
		return e, nil, "", fmt.Errorf("%w in %s, but the text at %s looks the same. %s "+
			"Give the exact characters, or nearby lines to make it unique",
			errNotFound, path, linesOf(text, matches), difference)
	}
	remark = " (matched by its look. " + difference + " What you did not change is as it was)"
	return edit{Old: actual, New: respelled}, matches, remark, nil
}

// restored returns the edit with the file's secrets in the place of their placeholders.
func (e edit) restored(original secret.Original) (_ edit, err error) {
	e.Old, err = original.Restore(e.Old)
	if err == nil {
		e.New, err = original.Restore(e.New)
	}
	return e, err
}

// find returns the offsets of the matches. When only one is meant, matches
// that overlap count too, for they are just as ambiguous. Part of a secret
// is no match: the model cannot have meant it, and the rest would be laid bare.
func (e edit) find(text string, original secret.Original) []int {
	step, most := 1, maxPlacesNamed
	if e.All {
		step, most = len(e.Old), maxReplacements
	}
	var matches []int
	for from := 0; len(matches) <= most; {
		i := strings.Index(text[from:], e.Old)
		if i < 0 {
			break
		}
		if original.Splits(from+i) || original.Splits(from+i+len(e.Old)) {
			from += i + 1
			continue
		}
		matches = append(matches, from+i)
		from += i + step
	}
	return matches
}

func linesOf(text string, offsets []int) string {
	var numbers []string
	line, from := 1, 0
	for _, offset := range offsets[:min(len(offsets), maxPlacesNamed)] {
		line, from = line+strings.Count(text[from:offset], "\n"), offset
		numbers = append(numbers, strconv.Itoa(line))
	}
	numbers = slices.Compact(numbers)
	if len(offsets) > maxPlacesNamed {
		numbers = append(numbers, "and more")
	}
	if len(numbers) == 1 {
		return "line " + numbers[0]
	}
	return "lines " + strings.Join(numbers, ", ")
}
