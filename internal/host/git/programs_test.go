package git

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type surveyed struct {
	*testing.T
	dir string
}

func newSurveyed(t *testing.T) surveyed {
	t.Setenv("HOME", t.TempDir())
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	r := surveyed{t, dir}
	r.git("init", "-q")
	r.git("commit", "--allow-empty", "-qm", "first")
	return r
}

func (r surveyed) git(args ...string) string {
	options := []string{
		"-C", r.dir, "-c", "user.name=n", "-c", "user.email=e@example.com", "-c", "protocol.file.allow=always",
	}
	output, err := exec.CommandContext(r.Context(), "git", append(options, args...)...).CombinedOutput()
	require.NoError(r, err, "%s", output)
	return string(output)
}

func (r surveyed) put(name, text string) {
	path := filepath.Join(r.dir, name)
	require.NoError(r, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(r, os.WriteFile(path, []byte(text), 0o700))
}

func (r surveyed) lists(want ...string) {
	r.Helper()
	assert.ElementsMatch(r, want, slices.Collect(maps.Keys(Programs(r.dir))))
}

func TestOrdinaryGitWorkAddsNoProgram(t *testing.T) {
	r := newSurveyed(t)
	r.git("remote", "add", "origin", "../elsewhere")
	r.git("config", "alias.st", "status")
	r.git("config", "user.name", "n")
	r.lists()
}

func TestAHookIsListedAndItsChangeShows(t *testing.T) {
	r := newSurveyed(t)
	r.put(".git/hooks/pre-commit", "a")
	r.put("tools/commit-msg", "a")
	r.put("tools/README.md", "a")
	r.git("config", "core.hooksPath", "tools")
	r.lists("hook .git/hooks/pre-commit", "hook tools/commit-msg", "setting core.hookspath in .git/config")

	before := Programs(r.dir)
	assert.Equal(t, before, Programs(filepath.Join(r.dir, "tools")))
	r.put("tools/commit-msg", "b")
	assert.NotEqual(t, before["hook tools/commit-msg"], Programs(r.dir)["hook tools/commit-msg"])
}

func TestSettingsAreFoundHoweverTheyAreWritten(t *testing.T) {
	r := newSurveyed(t)
	r.put(".git/config", "\ufeff[CORE] FsMonitor = a\r\n# pager = b\n[alias]\n\tx = \\\n\"!c\" ; note\n"+
		"[filter \"a]b\"]\nclean=d\n[diff.e]\ntextconv=f\n[includeIf \"onbranch:g\"]\npath=../more\n")
	r.put("more", "[credential]\nhelper=h\n[include]\npath=more\n")
	r.lists("setting core.fsmonitor in .git/config", "setting alias.x in .git/config",
		"setting filter.a]b.clean in .git/config",
		"setting diff.e.textconv in .git/config", "setting includeif.onbranch:g.path in .git/config",
		"setting credential.helper in more", "setting include.path in more")
}

func TestSubmodulesAndWorktreesAreSurveyed(t *testing.T) {
	r := newSurveyed(t)
	r.git("submodule", "add", "-q", newSurveyed(t).dir, "libs/a")
	r.put(".git/modules/libs/a/hooks/post-checkout", "a")
	r.git("-C", "libs/a", "config", "core.sshCommand", "a")
	want := []string{
		"hook .git/modules/libs/a/hooks/post-checkout", "setting core.sshcommand in .git/modules/libs/a/config",
	}
	r.lists(want...)
	require.NoError(t, os.RemoveAll(filepath.Join(r.dir, "libs")))
	r.lists(want...)

	linked := filepath.Join(t.TempDir(), "linked")
	r.git("worktree", "add", "-q", linked)
	assert.Len(t, Programs(linked), len(want))

	// Commands in either checkout can write the other's settings.
	r.put(".git/config.worktree", "[core]\nfsmonitor = a")
	r.put(".git/worktrees/linked/config.worktree", "[core]\nfsmonitor = a")
	assert.Len(t, Programs(linked), len(want)+2)
	assert.Len(t, Programs(r.dir), len(want)+2)
}
