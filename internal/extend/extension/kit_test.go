package extension

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestANewDotGitCannotHideTheRepositoryFromTheWatch(t *testing.T) {
	top := t.TempDir()
	kit := &Kit{}
	kit.Workspace = filepath.Join(top, "app")
	require.NoError(t, os.Mkdir(filepath.Join(top, ".git"), 0o700))
	kit.WatchGit()
	look := kit.Hooks[0].Builtin
	assert.Empty(t, look())

	require.NoError(t, os.MkdirAll(filepath.Join(kit.Workspace, ".git"), 0o700))
	assert.Contains(t, look(), "the repository, which was "+filepath.Join(top, ".git"))
	assert.Empty(t, look())
}
