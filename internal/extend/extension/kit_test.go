package extension

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChangingDotGitCannotHideTheRepositoryFromTheWatch(t *testing.T) {
	top := t.TempDir()
	kit := &Kit{}
	kit.Workspace = filepath.Join(top, "app")
	require.NoError(t, os.MkdirAll(filepath.Join(top, ".git/hooks"), 0o700))
	kit.WatchGit()
	look := kit.Hooks[0].Builtin

	require.NoError(t, os.MkdirAll(filepath.Join(kit.Workspace, ".git"), 0o700))
	assert.Empty(t, look(), "a new repository is no danger in itself")
	require.NoError(t, os.WriteFile(filepath.Join(top, ".git/hooks/pre-commit"), nil, 0o600))
	assert.Contains(t, look(), "pre-commit")

	require.NoError(t, os.WriteFile(filepath.Join(top, ".git/commondir"), []byte("../app/.git"), 0o600))
	assert.Contains(t, look(), "the repository, which was "+filepath.Join(top, ".git"))
	assert.Empty(t, look())
}
