package tool

import (
	"iter"
	"strings"
)

const maxNearestBytes = 4000

// nearest shows the lines of text that are most like wanted, so that the model
// can mend a failed edit without reading the file again.
//
// A line gains for each trigram that it shares with wanted and loses for the
// others; the best run of as many lines as wanted has wins. That takes one
// pass, and is blind to indentation, which is the usual mistake.
func nearest(text, wanted string) string {
	known := map[string]bool{}
	for line := range strings.Lines(wanted) {
		for trigram := range trigrams(line) {
			known[trigram] = true
		}
	}
	height := lineCount(wanted)
	var scores []int
	var sum, best, bestLast int
	for line := range strings.Lines(text) {
		score := 0
		for trigram := range trigrams(line) {
			if known[trigram] {
				score += 3
			} else {
				score--
			}
		}
		scores = append(scores, score)
		sum += score
		if len(scores) > height {
			sum -= scores[len(scores)-1-height]
		}
		if sum > best {
			best, bestLast = sum, len(scores)
		}
	}
	if best == 0 {
		return "Nothing in it is close; read the file again."
	}
	shown, _ := numberLines(text, max(1, bestLast-height), height+2, maxNearestBytes)
	return strings.TrimSpace(unlike(shown, wanted)+" Compare it, spaces and tabs included, with the nearest text:") +
		"\n" + strings.TrimSuffix(shown, "\n")
}

func trigrams(line string) iter.Seq[string] {
	line = strings.TrimSpace(line)
	return func(yield func(string) bool) {
		for i := 0; i+3 <= len(line) && yield(line[i:i+3]); {
			i++
		}
	}
}
