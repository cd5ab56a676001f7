package cli

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func typedInto(e *editor, pieces ...string) (texts []string) {
	for _, piece := range pieces {
		for _, done := range e.feed([]byte(piece)) {
			texts = append(texts, done.text)
		}
	}
	return texts
}

func TestKeysAndPastesSurviveAnySplit(t *testing.T) {
	long := strings.Repeat("a line of the log\n", 500)
	keys := "日本x\x7f\x1b[D語\x05\\\rnext " + pasteStart + long + pasteEnd + "\r"
	want := []string{"日語本\nnext " + long}
	assert.Equal(t, want, typedInto(newEditor(nil), keys))
	for _, at := range []int{1, 4, 10, 25, 30, 200, len(keys) - 3} {
		assert.Equal(t, want, typedInto(newEditor(nil), keys[:at], keys[at:]), at)
	}
}

func TestWideCharactersTakeTwoCells(t *testing.T) {
	assert.Equal(t, []string{"a日", "本e\u0301", "x"}, wrap("a日本e\u0301\nx", 4))
}

func FuzzEditor(f *testing.F) {
	f.Add([]byte("a\x1b[D\x1b\r\t"+pasteStart+"x\n"+pasteEnd+"\\\r\r\x1b[A\x03"), []byte("\x1b[3~\x04"))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		e := newEditor([]string{"old\ntext"})
		e.complete = func(string, bool) []string { return []string{"/ab", "/aé"} }
		e.feed(first)
		e.feed(second)
		require.True(t, utf8.ValidString(e.line[:e.cursor]))
	})
}
