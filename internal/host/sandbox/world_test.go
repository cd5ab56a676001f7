//go:build unix

package sandbox_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/host/process"
	"belay/internal/host/sandbox"
)

// A world is a user's files, all in one temporary folder. Belay's home is
// among them, which closes the rest of that folder to commands.
type world struct {
	root, workspace, home, hidden string
	offline                       bool
	writable                      []string
}

func newWorld(t *testing.T) world {
	t.Helper()
	if err := sandbox.Available(); err != nil {
		require.Empty(t, os.Getenv("BELAY_TEST_SANDBOX"), "the sandbox is required, but %v", err)
		t.Skip(err)
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	w := world{root: root, workspace: root + "/workspace", home: root + "/home", hidden: root + "/home/.config/belay"}
	for _, dir := range []string{w.workspace, w.hidden, w.home + "/.cargo/bin"} {
		require.NoError(t, os.MkdirAll(dir, 0o700))
	}
	require.NoError(t, os.WriteFile(w.hidden+"/key", []byte("secret"), 0o600))
	require.NoError(t, os.WriteFile(w.home+"/.config/notes", []byte("notes"), 0o600))
	t.Setenv("HOME", w.home)
	t.Setenv("SHELL", "/bin/sh")
	t.Setenv("GIT_CONFIG_GLOBAL", w.home+"/.gitconfig")
	for _, name := range []string{
		"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "CARGO_HOME", "GOENV", "GOPATH", "GOMODCACHE", "GOCACHE",
		"GOFLAGS", "PNPM_HOME",
	} {
		t.Setenv(name, "")
	}
	return w
}

func (w world) launcher(t *testing.T) *process.Launcher {
	t.Helper()
	policy := sandbox.Policy{
		Workspace: w.workspace, Hidden: []string{w.hidden}, Offline: w.offline, Writable: w.writable,
	}
	l := process.NewLauncher(process.Options{Dir: w.workspace, Sandbox: &policy})
	t.Cleanup(l.Close)
	return l
}

// outside runs a script in the workspace as the user would.
func (w world) outside(t *testing.T, script string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = w.workspace
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func allowed(t *testing.T, l *process.Launcher, command string) string {
	t.Helper()
	result, err := l.Run(t.Context(), command, 5*time.Minute)
	require.NoError(t, err)
	assert.Zero(t, result.ExitCode, "%s: %s", command, result.Output)
	return strings.TrimSpace(result.Output)
}

func refused(t *testing.T, l *process.Launcher, command string) {
	t.Helper()
	result, err := l.Run(t.Context(), "export LC_ALL=C; "+command, time.Minute)
	require.NoError(t, err)
	assert.NotZero(t, result.ExitCode, command)
	assert.Regexp(t, "Permission denied|not permitted|cross-device", result.Output, command)
	assert.NotEmpty(t, sandbox.Policy{}.Explain(result.Output), result.Output)
}

var someCredentials = []string{
	".ssh/id_ed25519", ".gnupg/key", ".aws/credentials", ".config/gh/hosts.yml", ".netrc", ".git-credentials",
	".cargo/credentials.toml", ".local/share/keyrings/login.keyring", ".mozilla/firefox/logins.json",
	".codex/auth.json",
}

func (w world) write(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		path := filepath.Join(w.home, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte("text"), 0o600))
	}
}
