package engine

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnApprovalCoversAScriptHoweverItsCommandNamesIt(t *testing.T) {
	w := newWorld(t)
	fromHome, err := filepath.Rel(userHome(), w.dir)
	require.NoError(t, err)
	commands := []string{
		"sh " + w.dir + "/tools/x.sh", "sh ~/" + fromHome + "/tools/x.sh", `sh "$HOME"/` + fromHome + "/tools/x.sh",
		"cd tools && ./x.sh", `cd "$CLAUDE_PROJECT_DIR/tools"; cd 'my dir'; sh y.sh`, "cd " + w.dir + " && cd tools && sh x.sh", `sh tools/my\ dir/y.sh`,
	}
	var pairs []string
	for _, command := range commands {
		pairs = append(pairs, "Stop", command)
	}
	w.put(".belay/hooks.json", hooksJSON(pairs...))
	w.put(".mcp.json", `{"mcpServers": {"a": {"command": "false", "args": ["x.sh"], "cwd": "tools"}, "b": {"command": "false", "args": ["`+w.dir+`/tools/my dir/y.sh"]}}}`)
	w.put("tools/x.sh", "true")
	w.put("tools/my dir/y.sh", "true")
	w.approveAll()
	require.Zero(t, w.extensions().Waiting)

	w.put("tools/x.sh", "false")
	w.put("tools/my dir/y.sh", "false")
	for _, row := range w.extensions().Hooks {
		assert.False(t, row.Approved, row.Command)
	}
	for _, row := range w.extensions().Servers {
		assert.False(t, row.Approved, row.Runs)
	}
}
