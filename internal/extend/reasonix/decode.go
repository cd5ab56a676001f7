package reasonix

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"belay/internal/base/userfile"
)

const (
	maxDocument = 1 << 20  // a .json file
	maxLog      = 16 << 20 // a .jsonl file
	maxLine     = 4 << 20  // Reasonix's own limit
	maxRecords  = 20_000   // in a log or a list
)

var errTooMany = fmt.Errorf("it has more than %d records", maxRecords)

// eachRecord visits the lines of a log that are not blank. One bad line fails
// the whole log.
func eachRecord[T any](data []byte, visit func(T) error) error {
	number, records := 0, 0
	for line := range bytes.Lines(data) {
		number++
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			continue
		}
		records++
		if records > maxRecords {
			return errTooMany
		}
		if len(line) > maxLine {
			return fmt.Errorf("line %d is longer than %d MiB", number, maxLine>>20)
		}
		var record T
		err := userfile.UnmarshalJSON(line, &record)
		if err == nil {
			err = visit(record)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return nil
}

// rule is nil if it holds. cmp.Or picks the first that does not.
func rule(holds bool, otherwise string) error {
	if holds {
		return nil
	}
	return errors.New(otherwise)
}

func filled(text string) bool { return strings.TrimSpace(text) != "" }
