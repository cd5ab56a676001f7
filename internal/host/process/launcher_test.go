//go:build unix

package process

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/diag"
)

// parentVariable makes the test binary play Belay and run the command in it.
const parentVariable = "TEST_PARENT_COMMAND"

func TestMain(m *testing.M) {
	login = func() (Environment, error) { return nil, nil } // the developer's profile is no part of a test
	if command := os.Getenv(parentVariable); command != "" {
		_, _ = NewLauncher(Options{Dir: os.Args[1]}).Run(context.Background(), command, 0)
		return
	}
	os.Exit(m.Run())
}

func launch(t *testing.T, secrets ...string) *Launcher {
	t.Helper()
	l := NewLauncher(Options{Dir: t.TempDir(), Secrets: secrets})
	t.Cleanup(l.Close)
	return l
}

func run(t *testing.T, l *Launcher, command string) Result {
	t.Helper()
	result, err := l.Run(t.Context(), command, time.Minute)
	require.NoError(t, err)
	require.False(t, result.TimedOut, "it hung: %s", result.Output)
	return result
}

func waitUntil(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 2*time.Millisecond)
}

func waitForFile(t *testing.T, dir, name string) {
	t.Helper()
	waitUntil(t, func() bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

func TestRunReportsOutputInOrderAndTheExitCode(t *testing.T) {
	l := launch(t)
	result := run(t, l, "echo one; echo two >&2; pwd; exit 3")
	assert.Equal(t, "one\ntwo\n"+l.options.Dir+"\n", result.Output)
	assert.Equal(t, 3, result.ExitCode)
	assert.Equal(t, 127, run(t, l, "no-such-program").ExitCode)
	assert.Equal(t, 128+15, run(t, l, "kill -TERM 0").ExitCode)
}

func TestCommandsRunSideBySide(t *testing.T) {
	l := launch(t)
	var group sync.WaitGroup
	for i := range 4 {
		group.Go(func() {
			result, err := l.Run(t.Context(), "echo "+strconv.Itoa(i), time.Minute)
			assert.NoError(t, err)
			assert.Equal(t, strconv.Itoa(i)+"\n", result.Output)
		})
	}
	group.Wait()
}

func TestACommandThatCannotStartNamesTheCause(t *testing.T) {
	l := launch(t)
	_, err := l.Start("echo " + strings.Repeat("x", 4<<20))
	require.ErrorContains(t, err, "too long")
	assert.Equal(t, "fine\n", run(t, l, "echo fine").Output)

	require.NoError(t, os.Remove(l.options.Dir))
	_, err = l.Start("true")
	require.ErrorContains(t, err, l.options.Dir)

	l.Close()
	_, err = l.Start("true")
	require.ErrorContains(t, err, "stopped")
}

func TestNothingWaitsForAPerson(t *testing.T) {
	for _, name := range []string{"EDITOR", "GIT_EDITOR", "PAGER", "GIT_PAGER"} {
		t.Setenv(name, "sleep 600;")
	}
	t.Setenv("HOME", t.TempDir())
	l := launch(t)
	assert.NotZero(t, run(t, l, "read x").ExitCode)
	assert.NotZero(t, run(t, l, "read x </dev/tty").ExitCode)
	const commit = "git -c user.name=n -c user.email=e@example.com commit --allow-empty"
	assert.Contains(t, run(t, l, "git init -q; "+commit).Output, "empty commit message")
	assert.Contains(t, run(t, l, commit+" -qm first; git --paginate log").Output, "first")
	assert.Equal(t, "done\n", run(t, l, "sleep 600 & echo done").Output)
}

func TestATimeoutEndsTheCommand(t *testing.T) {
	l := launch(t)
	result, err := l.Run(t.Context(), "trap '' TERM; sleep 600", 10*time.Millisecond)
	require.NoError(t, err)
	assert.True(t, result.TimedOut)
	assert.Equal(t, "next\n", run(t, l, "echo next").Output)
}

func TestAnInterruptedCommandKeepsItsOutput(t *testing.T) {
	for _, byClosing := range []bool{false, true} {
		l := launch(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		results := make(chan Result, 1)
		go func() {
			result, _ := l.Run(ctx, "echo partial; touch ready; sleep 600", 0)
			results <- result
		}()
		waitForFile(t, l.options.Dir, "ready")
		if byClosing {
			l.Close()
		} else {
			cancel()
		}
		result := <-results
		assert.True(t, result.Cancelled)
		assert.Equal(t, "partial\n", result.Output)
	}
}

func TestAFloodKeepsItsEndsInBoundedMemory(t *testing.T) {
	for name, flood := range map[string]string{
		"200 MB of lines": "yes | head -c 200000000",
		"one 50 MB line":  `head -c 50000000 /dev/zero | tr '\0' '\377'`,
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			p, err := launch(t).Start("echo first; " + flood + "; echo last")
			require.NoError(t, err)
			assert.Zero(t, p.Wait())
			output := p.Output()
			runtime.ReadMemStats(&after)

			assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(5<<20))
			assert.Less(t, len(output), 31_000)
			assert.True(t, utf8.ValidString(output))
			assert.Regexp(t, `(?s)^first\n.*\n\[\d{8,9} bytes of output left out\]\n.*last\n$`, output)
			assert.Empty(t, p.Output())
		})
	}
}

func TestOutputIsPlainText(t *testing.T) {
	for raw, want := range map[string]string{
		"\x1b[1;31mred\x1b[0m\x1b(B\n":                   "red\n",
		"\x1b]0;title\aa\x1b]8;;http://x\x1b\\link\x1b[": "alink",
		"10%\r100%\r\nnext\r\n":                          "100%\nnext\n",
		"bad \xff\xfe, good é\a\t\x00":                   "bad ?, good é\t ",
	} {
		assert.Equal(t, want, PlainText(raw))
	}
}

func TestNoChildSeesAKey(t *testing.T) {
	for name, value := range map[string]string{
		"OPENAI_API_KEY": "sk-from-the-environment", "COPY": "Bearer sk-from-the-environment",
		"CUSTOM": "sk-from-the-keyring", "LOCAL_KEY": "1", "KEPT": "1",
	} {
		t.Setenv(name, value)
	}
	env := "\n" + run(t, launch(t, "sk-from-the-keyring", "1", ""), "env; cat /proc/$PPID/environ").Output
	assert.NotContains(t, env, "sk-from")
	assert.NotContains(t, env, "LOCAL_KEY")
	assert.Contains(t, env, "\nKEPT=1\n")
	assert.Contains(t, env, "\nBELAY_AGENT=1\n")
	assert.NotContains(t, strings.Join(bareEnvironment(), " "), "sk-from")
}

func BenchmarkRun(b *testing.B) {
	l := NewLauncher(Options{Dir: b.TempDir()})
	defer l.Close()
	for b.Loop() {
		_, err := l.Run(b.Context(), "true", time.Minute)
		require.NoError(b, err)
	}
}

type panickingWriter struct{}

func (panickingWriter) Write([]byte) (int, error) { panic("a bug in a reader of output") }

func TestAPanicWhileReadingOutputFailsOnlyTheCommand(t *testing.T) {
	l := NewLauncher(Options{Dir: t.TempDir(), Tee: panickingWriter{}})
	defer l.Close()
	for _, command := range []string{"echo once", "yes"} {
		result := run(t, l, command)
		assert.Equal(t, exitPanicked, result.ExitCode, command)
		assert.Contains(t, result.Output, diag.ErrPanic.Error(), command)
	}
}

func TestLongOutputKeepsMegabytesAndSaysAtItsEndWhatWasLost(t *testing.T) {
	c := capture{long: true}
	line := []byte(strings.Repeat("x", 1023) + "\n")
	for range 9 << 10 {
		_, err := c.Write(line)
		require.NoError(t, err)
	}
	text := c.take()
	assert.Equal(t, 8<<10, strings.Count(text, string(line)))
	assert.True(
		t,
		strings.HasSuffix(text, "printed 9437184 bytes, of which 1048576 in the middle were not kept at all.]"),
	)
}
