// Package reasonix reads what Reasonix left behind: research archives, goal
// sidecars, and evidence blocks in assistant text.
//
// It never writes. It follows no link inside an archive, reads each file once
// and within a bound, and returns all of a result or a fault.Invalid that names
// the file and the cause. Nothing it returns grants a permission or proves
// anything: a model wrote much of it.
package reasonix

import (
	"strings"
	"unicode"

	"belay/internal/base/fault"
	"belay/internal/base/text"
)

const archives = ".reasonix/autoresearch/"

var (
	idPattern = text.LazyRegexp(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)
	// A block that is never closed runs to the end of the text.
	evidenceBlock = text.LazyRegexp(`(?s)<autoresearch-evidence>.*?(</autoresearch-evidence>|$)`)
)

// Named finds an archive path in an objective, written with either kind of
// slash. Found with an error means that the path is malformed, or that the
// objective names more than one archive.
func Named(objective string) (taskID string, found bool, err error) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(objective, `\`, "/")) {
		_, id, ok := strings.Cut(word, archives)
		if !ok {
			continue
		}
		id = strings.TrimSuffix(id, "/")
		if err := checkID(id); err != nil {
			return "", true, err
		}
		if found && id != taskID {
			return "", true, fault.New(fault.Invalid,
				"The objective names two Reasonix archives, %s and %s. Name only one.", taskID, id)
		}
		taskID, found = id, true
	}
	return taskID, found, nil
}

func validID(id string) bool {
	return len(id) <= 255 && idPattern().MatchString(id) && !strings.Contains(id, "..")
}

func checkID(id string) error {
	if validID(id) {
		return nil
	}
	return fault.New(fault.Invalid,
		"%.300q does not name a Reasonix archive. Write %s<task-id>/ with no file name or punctuation after it; "+
			"an id has only letters, digits, single dots, - and _.", archives+id, archives)
}

// HideEvidence removes evidence blocks, and the blank lines that they leave at
// either end, from text that is to be displayed. Text with no block comes back
// unchanged.
func HideEvidence(text string) string {
	shown := evidenceBlock().ReplaceAllLiteralString(text, "")
	if len(shown) == len(text) {
		return text
	}
	return strings.TrimRightFunc(strings.TrimLeft(shown, "\r\n"), unicode.IsSpace)
}
