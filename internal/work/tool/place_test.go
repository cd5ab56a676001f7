//go:build unix

package tool

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
	"belay/internal/host/workspace"
)

func plant(t *testing.T, dir string, tree files) string {
	t.Helper()
	for name, content := range tree {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	dir, err := workspace.Resolve(dir)
	require.NoError(t, err)
	return dir
}

func TestFileToolsReadWhatAConfinedCommandMay(t *testing.T) {
	b := newBench(t, nil)
	user := plant(t, os.Getenv("HOME"), files{"lib/a.py": "hit", ".ssh/config": "hit", ".pypirc": "hit"})
	plant(t, b.home, files{"config.toml": "hit", "outputs/other/x.txt": "hit"})
	require.NoError(t, os.Symlink(filepath.Join(user, ".ssh"), filepath.Join(b.dir, "link")))

	assert.Equal(t, "1\thit\n", b.call("read_file", args{"path": "~/lib/a.py"}).Output)
	assert.Equal(t, user+"/lib/a.py", b.action("read_file", args{"path": "~/lib/a.py"}).Subject)
	assert.Equal(t, user+"/lib/a.py:1:hit", b.call("search", args{"pattern": "hit", "path": filepath.Dir(user)}).Output)
	assert.Equal(t, user+"/lib/a.py", b.call("list_files", args{"path": "~"}).Output)
	for _, name := range []string{
		"~/.ssh/config", "~/.SSH/config", "~/.pypirc", "link/config", b.home + "/config.toml",
		b.home + "/outputs/other/x.txt", "/dev/zero",
	} {
		assert.Contains(t, b.failure("read_file", args{"path": name}), "tools cannot touch", name)
	}
}

func TestALinkPutInAfterAPathWasJudgedIsNotFollowed(t *testing.T) {
	b := newBench(t, nil)
	user := plant(t, os.Getenv("HOME"), files{"lib/config": "", ".ssh/config": "private"})
	action := b.action("read_file", args{"path": "~/lib/config"})
	require.NoError(t, os.RemoveAll(user+"/lib"))
	require.NoError(t, os.Symlink(".ssh", user+"/lib"))
	_, err := action.Run(t.Context())
	assert.ErrorContains(t, err, "has just changed")
}

func TestFileToolsWriteInAnAddedFolderWhileItIsAdded(t *testing.T) {
	b := newBench(t, nil)
	other := plant(t, os.Getenv("HOME"), files{"f": "a"})
	edit := args{"path": other + "/f", "old": "a", "new": "b"}
	assert.Contains(t, b.failure("edit_file", edit), "outside the workspace")

	b.added = []string{other}
	assert.Equal(t, other+"/f", b.call("edit_file", edit).Path)
	b.call("write_file", args{"path": other + "/new/g", "content": "g"})
	assert.FileExists(t, other+"/new/g")
	assert.Contains(t, b.failure("write_file", args{"path": other + "/.aws/config", "content": ""}), "cannot touch")

	approved := b.action("write_file", args{"path": other + "/f", "content": "c"})
	b.added = nil
	_, err := approved.Run(t.Context())
	assert.ErrorContains(t, err, "outside the workspace")
}

func TestALongOutputIsCutOnceWithATrueCountAndSavedWhole(t *testing.T) {
	b := newBench(t, nil)
	whole := b.call("shell", args{"command": "seq 100000"})
	cut := b.Fit(event.ToolResult{Tool: "shell", Receipt: whole}, 5000).Output
	assert.LessOrEqual(t, len(cut), 5000)
	note := regexp.MustCompile(`(\d+)\n(\[(\d+) bytes are left out here, in lines (\d+)-(\d+) of 100000\. .* in (.*)\]\n)(\d+)`).
		FindStringSubmatch(cut)
	require.NotNil(t, note, cut)
	assert.Equal(t, fmt.Sprint(len(whole.Output)-len(cut)+len(note[2])), note[3])
	assert.True(t, strings.Contains(whole.Output, "\n"+note[1]+"\n"+note[4]+"\n"))
	assert.True(t, strings.Contains(whole.Output, "\n"+note[5]+"\n"+note[7]+"\n"))
	assert.Equal(t, note[6]+":54321:54321", b.call("search", args{"pattern": "^54321$", "path": note[6]}).Output)
	b.added = []string{filepath.Dir(b.home)}
	assert.Contains(t, b.failure("write_file", args{"path": note[6], "content": ""}), "outside the workspace")
}

func TestAReadIsCutAtALineWithTheNextOffset(t *testing.T) {
	b := newBench(t, files{"f": strings.Repeat(strings.Repeat("x", 96)+"\n", 90)})
	cut := b.Fit(
		event.ToolResult{Tool: "read_file", Receipt: b.call("read_file", args{"path": "f", "offset": 10})},
		1100,
	)
	assert.True(
		t,
		strings.HasSuffix(cut.Output, "x\n[Cut after line 19, to fit the context window. Read on with offset 20.]"),
	)
	assert.Equal(t, 19, cut.Lines.Last)
}
