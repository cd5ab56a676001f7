package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"belay/internal/testkit/llmtest"
)

// onTerminal returns belay as a command on a new pseudo-terminal, and both ends of that.
func (m *machine) onTerminal(env string, args ...string) (cmd *exec.Cmd, master, screen *os.File) {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(m.t, err)
	m.t.Cleanup(func() { master.Close() })
	require.NoError(m.t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	require.NoError(m.t, err)
	screen, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(m.t, err)
	cmd = exec.Command("belay", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = m.dir, screen, screen
	cmd.Env = []string{
		env, quickExit, "PATH=" + os.Getenv("PATH"), "HOME=" + m.home, "BELAY_HOME=" + m.home + "/belay",
		"OPENAI_BASE_URL=" + m.url,
	}
	return cmd, master, screen
}

// onScreen runs belay on a pseudo-terminal, and returns all that it wrote. seen
// is called with what there is so far.
func (m *machine) onScreen(env string, seen func(string), args ...string) string {
	cmd, master, screen := m.onTerminal(env, args...)
	require.NoError(m.t, cmd.Start())
	screen.Close()
	var written strings.Builder
	for {
		if _, err := io.CopyN(&written, master, 1); err != nil {
			break
		}
		seen(written.String())
	}
	require.NoError(m.t, cmd.Wait(), written.String())
	return written.String()
}

func TestATerminalGetsAStatusLineAndColourButNoSequenceFromText(t *testing.T) {
	const sequences = "\x1b]0;title\a\u009b2J\u202e"
	m := newMachine(t,
		llmtest.Call("shell", map[string]any{"command": "until test -e go; do sleep 0.05; done # " + sequences}),
		llmtest.Call("write_file", map[string]any{"path": "done", "content": sequences}),
		llmtest.Call("update_goal", map[string]any{"status": "complete", "reason": sequences}),
	)
	status := regexp.MustCompile(`round 1/3 · 0/1 checks pass · .* · running until test -e go.*\r$`)
	written := m.onScreen("TERM=xterm", func(written string) {
		if strings.HasSuffix(written, "\r") && status.MatchString(written) {
			require.NoError(t, os.WriteFile(m.dir+"/go", nil, 0o600))
		}
	}, "goal", "start", "--model", "m", "--permissions", "full", "--rounds", "3", "--max-time", "1m", "--check",
		"test -e done", "Finish")
	assert.Contains(t, written, "\x1b[32mcomplete\x1b[0m")

	id := regexp.MustCompile(`Session (\w+)`).FindStringSubmatch(written)[1]
	own := regexp.MustCompile(`\x1b\[(\d+m|J)|\r`)
	assert.False(t, strings.ContainsFunc(own.ReplaceAllString(written, ""), commands), "%q", written)
	for _, args := range [][]string{
		{"session", "show", id}, {"session", "diff", id}, {"session", "export", id}, {"goal", "status", id, "--json"},
	} {
		plain := strings.ReplaceAll(m.onScreen("NO_COLOR=1", func(string) {}, args...), "\r\n", "\n")
		assert.Contains(t, plain, "]0;title", args)
		assert.False(t, strings.ContainsFunc(plain, commands), "%q", plain)
	}
}

func TestEscapedJSONSurvivesAnySplit(t *testing.T) {
	var out strings.Builder
	w := &jsonWriter{w: &out}
	for _, b := range []byte("\"é\u009b\u202e\x7f😀\"\n") {
		_, err := w.Write([]byte{b})
		require.NoError(t, err)
	}
	assert.Equal(t, `"é\u009b\u202e\u007f😀"`+"\n", out.String())
}
