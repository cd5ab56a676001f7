//go:build unix

package process

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withProfile gives the user a home, whose folder has the programs only-here and ls.
func withProfile(t *testing.T, desktop bool, profile string) (home string) {
	home = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, ".profile"), []byte(profile), 0o600))
	for _, name := range []string{"only-here", "ls"} {
		require.NoError(t, os.Symlink("/bin/echo", filepath.Join(home, name)))
	}
	for name, value := range map[string]string{
		"HOME": home, "PATH": "/usr/bin:/bin", "JAVA_HOME": "inherited", "LONG": "", "XDG_DATA_HOME": "",
		"SSH_AUTH_SOCK": "the desktop's", "SSH_AGENT_PID": "",
	} {
		t.Setenv(name, value)
	}
	originalLogin, originalDesktop := login, fromDesktop
	t.Cleanup(func() { login, fromDesktop = originalLogin, originalDesktop })
	env, err := readLogin("/bin/sh", bareEnvironment(), time.Minute)
	login, fromDesktop = func() (Environment, error) { return env, err }, desktop
	AdoptLogin()
	return home
}

const noisyProfile = `printf 'noise\033[0m with no line end'; trap 'echo bye' EXIT
PATH=$HOME:.:$PATH
export JAVA_HOME='/opt/two
lines' XDG_DATA_HOME=/data LONG=$(printf %040000d 0)
sleep 600 & export SSH_AGENT_PID=$! SSH_AUTH_SOCK=/gone
`

func TestFromTheDesktopTheLoginShellsEnvironmentComesFirst(t *testing.T) {
	home := withProfile(t, true, noisyProfile)
	assert.NoError(t, LoginFailure())
	assert.Equal(t, "/opt/two\nlines", os.Getenv("JAVA_HOME"), "keys and tokens are read from here")
	assert.Len(t, os.Getenv("LONG"), 40000)
	assert.Empty(t, os.Getenv("XDG_DATA_HOME"), "Belay's data must not move")
	assert.Equal(t, "the desktop's", os.Getenv("SSH_AUTH_SOCK"))

	l := launch(t)
	assert.Equal(t, home+"/ls\n/data\n", run(t, l, "command -v ls; echo $XDG_DATA_HOME").Output)
	assert.NotContains(t, run(t, l, "echo $PATH:").Output, ":.:")
}

func TestFromATerminalTheLoginShellOnlyAddsFolders(t *testing.T) {
	home := withProfile(t, false, noisyProfile)
	l := launch(t)
	assert.Equal(t, home+"/only-here\ninherited\n", run(t, l, "command -v only-here; echo $JAVA_HOME").Output)
	assert.NotContains(t, run(t, l, "command -v ls").Output, home, "inherited folders come first")
	assert.NotContains(t, run(t, l, "echo $PATH:").Output, ":.:")
}

func TestOnlyAnEnvironmentThatNobodySetUpIsReplaced(t *testing.T) {
	launched := "GIO_LAUNCHED_DESKTOP_FILE_PID="
	for env, want := range map[string]bool{
		"PATH=/usr/bin:/bin:/usr/sbin:/sbin":                         true,
		"HOME=/u PATH=/u/.local/bin:/usr/bin:/snap/bin":              true,
		"PATH=/u/.cargo/bin " + launched + strconv.Itoa(os.Getpid()): true,
		"PATH=/u/.cargo/bin " + launched + "1":                       false,
		"PATH=/project/.venv/bin:/usr/bin":                           false,
		"PATH=/usr/bin TERM=xterm":                                   false,
		"PATH=/usr/bin CI=true":                                      false,
		"PATH=/usr/bin BELAY_AGENT=1":                                false,
	} {
		assert.Equal(t, want, lacksSetup(strings.Fields(env)), env)
	}
}

func TestABrokenLoginShellIsGivenUpAndReported(t *testing.T) {
	home := withProfile(t, true, "exit 3\n")
	assert.ErrorContains(t, LoginFailure(), "/bin/sh, exited with code 3")
	assert.Equal(t, "/usr/bin:/bin", os.Getenv("PATH"))

	require.NoError(t, os.WriteFile(filepath.Join(home, ".profile"), []byte("sleep 600\n"), 0o600))
	_, err := readLogin("/bin/sh", bareEnvironment(), 10*time.Millisecond)
	assert.ErrorContains(t, err, "did not start within")
	_, err = readLogin(filepath.Join(home, "missing"), bareEnvironment(), time.Minute)
	assert.ErrorContains(t, err, "cannot be started")
}
