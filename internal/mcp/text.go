package mcp

import (
	"fmt"
	"strings"
)

// maxNote bounds what a note quotes.
const maxNote = 200

// valid also removes the halves of characters that a cut leaves.
func valid(text string) string { return strings.ToValidUTF8(text, "") }

// clip keeps the start of a text.
func clip(text string, size int) string {
	if len(text) <= size {
		return valid(text)
	}
	return valid(text[:size]) + "…"
}

// ending keeps the end of a text.
func ending(text string, size int) string {
	if len(text) <= size {
		return valid(text)
	}
	return "…" + valid(text[len(text)-size:])
}

// ends keeps both.
func ends(text string, head, tail int) string {
	if len(text) <= head+tail {
		return valid(text)
	}
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", valid(text[:head]), len(text)-head-tail, valid(text[len(text)-tail:]))
}
