package text

import "strings"

// escapes matches control sequences, strings such as titles and links, and
// the short escapes, in that order.
var escapes = LazyRegexp(`\x1b(?:\[[0-?]*[ -/]*[@-~]?|[\]PX^_][^\a\x1b\n]*\a?|[ -/]*[0-~])`)

// WithoutEscapes removes the codes that only a terminal reads, such as colours.
func WithoutEscapes(s string) string {
	if !strings.Contains(s, "\x1b") {
		return s
	}
	return escapes().ReplaceAllString(s, "")
}
