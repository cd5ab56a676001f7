package tool

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/diff"
	"belay/internal/core/event"
)

func TestWriteCreatesFoldersAndMatchesItsPreview(t *testing.T) {
	b := newBench(t, nil)
	action := b.action("write_file", args{"path": "a/b/c", "content": "x\n"})
	preview, err := action.Preview()
	require.NoError(t, err)
	assert.NoDirExists(t, filepath.Join(b.dir, "a"))
	assert.Equal(t, diff.Change{Diff: "@@ -0,0 +1,1 @@\n+x\n", Added: 1}, preview)

	receipt, err := action.Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, event.Receipt{
		Outcome: event.OK, Output: "Created a/b/c (1 line).", Path: "a/b/c", Hash: hash([]byte("x\n")), Change: preview,
	}, receipt)
	assert.Equal(t, "x\n", b.get("a/b/c"))
}

func TestWriteKeepsTheStyleOfTheFileItReplaces(t *testing.T) {
	for before, want := range map[string]string{
		"a\n":                       "é\n",
		"\uFEFFa\r\n":               "\uFEFFé\r\n",
		"\xff\xfea\x00\r\x00\n\x00": "\xff\xfe\xe9\x00\r\x00\n\x00",
		"\x00":                      "é\n",
	} {
		b := newBench(t, files{"f": before})
		b.call("write_file", args{"path": "f", "content": "é\n"})
		assert.Equal(t, want, b.get("f"))
	}
}

func TestWriteRefusesToOverwriteWhatChangedSinceItWasRead(t *testing.T) {
	b := newBench(t, files{"f": "one\n"})
	write := args{"path": "f", "content": "mine\n"}
	receipts := []event.Receipt{b.call("read_file", args{"path": "f"})}
	approved := b.action("write_file", write)
	b.put("f", "one\ntheirs\n")
	_, err := approved.Run(t.Context())
	require.ErrorContains(t, err, "changed since")

	receipts = append(receipts, b.call("edit_file", args{"path": "f", "old": "one", "new": "two"}))
	assert.Contains(t, b.failure("write_file", write), "changed since", "an edit is not a read")

	b.Box = NewBox(b.equipment)
	for _, receipt := range receipts {
		b.Remember(receipt)
	}
	assert.Contains(t, b.failure("write_file", write), "changed since", "nor is a restart")
	assert.Equal(t, "two\ntheirs\n", b.get("f"))

	b.call("read_file", args{"path": "f"})
	b.call("edit_file", args{"path": "f", "old": "two", "new": "three"})
	b.call("write_file", write)
	b.call("write_file", write)
}
