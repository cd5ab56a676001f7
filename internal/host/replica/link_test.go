package replica

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/disk"
	"belay/internal/host/process"
	"belay/internal/host/snapshot"
)

// This needs no shell, so that it runs on Windows, where the link is a junction.
func TestALinkedPackageLeadsToTheCopysOwnFiles(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	project, home := filepath.Join(root, "project"), filepath.Join(root, "home")
	for name, text := range map[string]string{
		".gitignore": "node_modules\n", "package.json": "{}", "packages/lib/index.js": "first", "node_modules/.keep": "",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(project, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(project, name), []byte(text), 0o600))
	}
	lib := filepath.Join(project, "packages", "lib")
	require.NoError(t, makeLink(lib, filepath.Join(project, "node_modules", "lib"), lib, true))

	store, err := snapshot.Open(filepath.Join(home, "snapshots"), []string{home})
	require.NoError(t, err)
	defer store.Close()
	taken, err := store.Take(t.Context(), project, snapshot.Limits{MaxFileSize: 1 << 20})
	require.NoError(t, err)
	plan := Plan{Shell: process.Options{Dir: project}, Files: store, Snapshot: taken.ID}
	worktree, err := Create(t.Context(), filepath.Join(home, "worktree"), plan)
	require.NoError(t, err)
	plan.Extra = []string{"node_modules"}
	scratch, err := NewScratch(t.Context(), plan)
	require.NoError(t, err)
	defer scratch.Close()

	for _, c := range []*Copy{worktree, scratch.Copy} {
		require.NoError(t, os.WriteFile(filepath.Join(c.Workspace, "packages/lib/index.js"), []byte("second"), 0o600))
		assert.Equal(t, "second", disk.ReadSettings(filepath.Join(c.Workspace, "node_modules/lib/index.js")))
	}
	assert.Equal(t, "first", disk.ReadSettings(filepath.Join(lib, "index.js")))
}
