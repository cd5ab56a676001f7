package sandbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/host/sandbox"
)

func TestCommandsWriteOnlyWhereTheyMay(t *testing.T) {
	l := newWorld(t).launcher(t)
	allowed(t, l, "mkdir a b && echo x >a/f && ln a/f b/g && mv a b/ && echo x >/dev/null && echo x >/dev/stderr")
	allowed(t, l, `f=$(mktemp) && mv "$f" .`)
	allowed(t, l, "ls / ~ && cat ~/.config/notes")
	for _, command := range []string{
		"echo x >~/.bashrc", "echo x >>~/.config/notes", "rm ~/.config/notes", "mkdir ../new",
		"touch ~/.cargo/bin/cargo", "ln -s ~/.config/notes link && echo x >link",
	} {
		refused(t, l, command)
	}
}

func TestBelaysHomeIsHiddenByAnyName(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, os.Symlink(w.hidden, w.home+"/link"))
	w.hidden = w.home + "/link"
	l := w.launcher(t)
	for _, command := range []string{
		"cat ~/.config/belay/key", "cat ~/link/key", "echo x >~/link/key", "touch ~/link/new",
		"ln ~/link/key hard", "ln -s ~/link/key soft && cat soft", "mv ~/.config/belay .",
	} {
		refused(t, l, command)
	}
}

func TestAHomeThatIsMadeLaterIsHiddenToo(t *testing.T) {
	w := newWorld(t)
	w.hidden = w.home + "/.config/later/belay"
	l := w.launcher(t)
	allowed(t, l, "true")
	require.NoError(t, os.MkdirAll(w.hidden, 0o700))
	require.NoError(t, os.WriteFile(w.hidden+"/key", nil, 0o600))
	refused(t, l, "cat "+w.hidden+"/key")
}

func TestAWorkspaceMayLieInsideBelaysHome(t *testing.T) {
	w := newWorld(t)
	w.workspace = w.hidden + "/copy"
	require.NoError(t, os.Mkdir(w.workspace, 0o700))
	l := w.launcher(t)
	allowed(t, l, "echo x >f && cat f")
	refused(t, l, "cat ../key")
}

func TestNothingRunsInAWorkspaceThatHoldsBelaysHome(t *testing.T) {
	w := newWorld(t)
	w.workspace = w.home
	_, err := w.launcher(t).Start("touch ran")
	require.ErrorContains(t, err, "holds Belay's home")
	assert.NoFileExists(t, w.workspace+"/ran")
}

func TestCommandsCannotReachBelayItself(t *testing.T) {
	l := newWorld(t).launcher(t)
	refused(t, l, fmt.Sprintf("wc -c /proc/%d/environ", os.Getpid()))
	if abi, _ := ll.LandlockGetABIVersion(); abi >= 6 {
		refused(t, l, fmt.Sprintf("kill -0 %d", os.Getpid()))
	}
}

func TestThePrivateTemporaryFolderLastsAsLongAsTheLauncher(t *testing.T) {
	l := newWorld(t).launcher(t)
	file := allowed(t, l, "mktemp")
	allowed(t, l, "cat "+file)
	l.Close()
	assert.NoDirExists(t, filepath.Dir(file))
}

func TestCredentialsAreHiddenByAnyName(t *testing.T) {
	w := newWorld(t)
	w.write(t, someCredentials...)
	w.write(t, ".codex/skills/a/SKILL.md", "dotfiles/kube/config", "moved/key")
	require.NoError(t, os.Symlink("dotfiles/kube", w.home+"/.kube"))
	require.NoError(t, os.Symlink(os.DevNull, w.home+"/.pgpass"))
	t.Setenv("GNUPGHOME", w.home+"/moved")
	l := w.launcher(t)
	allowed(t, l, "cat ~/.codex/skills/a/SKILL.md /dev/null")
	w.write(t, ".azure/made-later")
	for _, name := range append([]string{
		"dotfiles/kube/config", "moved/key", ".azure/made-later",
	}, someCredentials...) {
		refused(t, l, "cat ~/"+name)
	}
	refused(t, l, "ln -s ~/.ssh soft && cat soft/id_ed25519")
	refused(t, l, "ln ~/.netrc hard")
	refused(t, l, "echo x >>~/.ssh/authorized_keys")
}

func TestAWorkspaceMayHoldCredentialsOrLieAmongThem(t *testing.T) {
	w := newWorld(t)
	w.write(t, ".aws/credentials", ".aws/project/a")
	require.NoError(t, os.Mkdir(w.workspace+"/ssh", 0o700))
	require.NoError(t, os.Symlink(w.workspace+"/ssh", w.home+"/.ssh"))
	allowed(t, w.launcher(t), "touch new ssh/config && cat ssh/config")

	w.workspace = w.home + "/.aws/project"
	l := w.launcher(t)
	allowed(t, l, "cat a >b")
	refused(t, l, "cat ../credentials")
}

func TestFurtherFoldersAreWritableAroundWhatIsHidden(t *testing.T) {
	w := newWorld(t)
	w.write(t, "data/a", ".config/app/a", ".config/gh/hosts.yml", ".kube/config", ".config/belay/sub/a")
	require.NoError(t, os.Symlink(w.home+"/.cargo", w.home+"/data/planted"))
	w.writable = []string{
		"~/data/planted", "~/data", w.home + "/.config", "~/.kube", "~/.config/belay/sub", "relative",
		"~/new/folder", "~/data/planted/new",
	}
	l := w.launcher(t)
	allowed(t, l, "touch ~/data/b ~/new/folder/b ~/.config/app/b && cat ~/.kube/config")
	for _, command := range []string{
		"cat ~/.config/gh/hosts.yml", "cat ~/.config/belay/key", "cat ~/.config/belay/sub/a", "touch ~/.cargo/a",
		"touch ~/new/a",
	} {
		refused(t, l, command)
	}
	assert.NoDirExists(t, w.home+"/.cargo/new")
}

func TestOnlyTheCachesOfInstalledToolsAreMadeAndOpened(t *testing.T) {
	w := newWorld(t)
	require.NoError(t, os.WriteFile(w.home+"/.cargo/bin/cargo", nil, 0o600))
	require.NoError(t, os.WriteFile(w.root+"/go.env", []byte("GOCACHE="+w.workspace+"/../stored\n"), 0o600))
	require.NoError(t, os.Mkdir(w.root+"/stored", 0o700))
	require.NoError(t, os.Symlink(w.home+"/.cargo", w.workspace+"/planted"))
	plan, err := sandbox.Policy{Workspace: w.workspace, Hidden: []string{w.hidden}}.Plan([]string{
		"HOME=" + w.home, "TMPDIR=" + w.root, "PATH=" + w.home + "/.cargo/bin", "GOENV=" + w.root + "/go.env",
		"UV_CACHE_DIR=" + w.home + "/.cargo", "PIP_CACHE_DIR=" + w.home + "/.config",
		"CCACHE_DIR=" + w.workspace + "/planted",
	})
	require.NoError(t, err)
	var ours []string
	for _, path := range plan.Writable {
		if sandbox.Contains(w.root, path) {
			ours = append(ours, path)
		}
	}
	assert.ElementsMatch(t, []string{
		w.workspace, plan.Temp, w.root + "/stored", w.home + "/.cargo/registry", w.home + "/.cargo/git",
	}, ours)
	assert.NoDirExists(t, w.home+"/.gradle")
}

func TestTheUsualTemporaryFolderServesWhenItHidesNothing(t *testing.T) {
	w := newWorld(t)
	temp := w.home + "/.cargo"
	plan, err := sandbox.Policy{Workspace: w.workspace, Hidden: []string{w.hidden}}.Plan([]string{"TMPDIR=" + temp})
	require.NoError(t, err)
	assert.Empty(t, plan.Temp)
	assert.Contains(t, plan.Writable, temp)
	assert.NoError(t, plan.Close())
}

func TestOnePackageOfAProjectWritesOnlyTheBuildsAboveIt(t *testing.T) {
	w := newWorld(t)
	const project = `mkdir -p .git node_modules/tool packages/app; ln -s ../../elsewhere node_modules/.tmp
		echo {} >package.json; echo [workspace] >Cargo.toml`
	allowed(t, w.launcher(t), project)
	require.NoError(t, os.Mkdir(w.root+"/elsewhere", 0o700))
	w.workspace += "/packages/app"

	l := w.launcher(t)
	allowed(t, l, "cd ../..; mkdir target/debug; touch node_modules/.vite/a node_modules/.cache/a")
	for _, file := range []string{"Cargo.toml", "node_modules/tool/a", "node_modules/.tmp/a"} {
		refused(t, l, "echo x >../../"+file)
	}
}
