//go:build unix

package cli

import (
	"bytes"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

// machine runs real belay processes with a home and a workspace of their own.
type machine struct {
	t              *testing.T
	home, dir, url string
	model          *llmtest.Server
}

func newMachine(t *testing.T, turns ...llmtest.Turn) *machine {
	t.Parallel()
	model := llmtest.New(t, turns...)
	return &machine{t: t, home: t.TempDir(), dir: t.TempDir(), url: model.URL, model: model}
}

func (m *machine) start(args ...string) (*exec.Cmd, *bytes.Buffer) {
	cmd := exec.Command("belay", append(args, "--json")...)
	out := new(bytes.Buffer)
	cmd.Dir, cmd.Stdout = m.dir, out
	cmd.Env = []string{
		quickExit, "PATH=" + os.Getenv("PATH"), "HOME=" + m.home, "BELAY_HOME=" + m.home + "/belay",
		"OPENAI_BASE_URL=" + m.url,
	}
	require.NoError(m.t, cmd.Start())
	m.t.Cleanup(func() { kill(cmd) })
	return cmd, out
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

func reply[T any](m *machine, exit int, cmd *exec.Cmd, out *bytes.Buffer) (v T) {
	m.t.Helper()
	_ = cmd.Wait()
	require.Equal(m.t, exit, cmd.ProcessState.ExitCode(), out.String())
	require.NoError(m.t, json.Unmarshal(out.Bytes(), &v))
	return v
}

func (m *machine) run(exit int, args ...string) view.Session {
	m.t.Helper()
	cmd, out := m.start(args...)
	return reply[view.Session](m, exit, cmd, out)
}

func (m *machine) onlySession() string {
	cmd, out := m.start("session", "list")
	return string(reply[sessions.SessionList](m, 0, cmd, out).Sessions[0].ID)
}

func (m *machine) until(condition func() bool) {
	m.t.Helper()
	require.Eventually(m.t, condition, time.Minute, time.Millisecond)
}

func (m *machine) file(name string) string {
	data, _ := os.ReadFile(filepath.Join(m.dir, name))
	return string(data)
}

// sleeper waits for the sleeping command to start, and returns a test for its end.
func (m *machine) sleeper() (gone func() bool) {
	m.until(func() bool { return strings.HasSuffix(m.file("pid"), "\n") })
	pid, err := strconv.Atoi(strings.TrimSpace(m.file("pid")))
	require.NoError(m.t, err)
	return func() bool { return syscall.Kill(pid, 0) != nil }
}

func shellCall(command string) llmtest.ToolCall {
	return llmtest.ToolCall{Name: "shell", Args: map[string]string{"command": command}}
}

var (
	sleep     = shellCall("echo second >> log; echo $$ > pid; exec sleep 600")
	claim     = llmtest.Call("update_goal", map[string]string{"status": "complete"})
	startGoal = []string{
		"goal", "start", "--model", "m", "--permissions", "auto", "--check", "test -f log", "Write the log",
	}
)

func TestAKilledGoalIsInterruptedAndGoesOnWithoutRerunningAnything(t *testing.T) {
	m := newMachine(t, llmtest.Calls(shellCall("echo first >> log"), sleep), claim)
	cmd, _ := m.start(startGoal...)
	gone := m.sleeper()
	id := m.onlySession()
	assert.Equal(t, listing.Running, m.run(0, "goal", "status", id).Status)
	m.run(exitConflict, "goal", "resume", id)

	kill(cmd)
	m.until(gone)
	v := m.run(0, "session", "show", id)
	assert.Equal(t, listing.Interrupted, v.Status)
	assert.Equal(t, goal.Active, v.Goal.Phase)
	assert.Positive(t, v.Usage.Input, "what was spent survives")
	assert.Len(t, m.model.Requests(), 1, "looking starts no work")

	assert.Equal(t, 1, m.run(0, "goal", "resume", id).Goal.Budget.RoundsUsed)
	assert.Equal(t, "first\nsecond\n", m.file("log"))
	assert.Contains(t, string(m.model.Requests()[1].Raw), "Interrupted, outcome unknown")
}

func TestCtrlCEndsAShipWithItsOwnExitCodeAndNoBranch(t *testing.T) {
	m := newMachine(t, llmtest.Calls(shellCall("echo first > log")), claim)
	git := func(args ...string) string {
		out, err := exec.Command("git", append([]string{"-C", m.dir}, args...)...).CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	git("init", "-q")
	git("config", "user.name", "a")
	git("config", "user.email", "a@example.invalid")
	git("commit", "-q", "--allow-empty", "-m", "First")
	hook := "#!/bin/sh\necho $$ > '" + m.dir + "/pid'; exec sleep 600\n"
	require.NoError(t, os.WriteFile(m.dir+"/.git/hooks/pre-commit", []byte(hook), 0o700))

	cmd, out := m.start("ship", string(m.run(0, startGoal...).SessionID))
	m.sleeper()
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	reply[any](m, exitInterrupted, cmd, out)
	assert.Empty(t, git("branch", "--list", "belay/*"))
}

func TestAnApprovedCommandIsNotRunAgainAfterAKill(t *testing.T) {
	m := newMachine(t, llmtest.Calls(sleep), claim)
	v := m.run(exitNeedsUser, "goal", "start", "--model", "m", "Write the log")
	m.run(0, "question", "answer", v.Questions[0].ID, "--content", `{"decision":"once"}`)
	cmd, _ := m.start("goal", "resume", string(v.SessionID))
	m.sleeper()
	kill(cmd)
	m.run(0, "goal", "resume", string(v.SessionID))
	assert.Equal(t, "second\n", m.file("log"))
}

func TestASignalEndsTheCommandAndPausesTheGoal(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			m := newMachine(t, llmtest.Calls(sleep))
			cmd, out := m.start(startGoal...)
			gone := m.sleeper()
			require.NoError(t, cmd.Process.Signal(signal))
			assert.Equal(t, listing.Paused, reply[view.Session](m, exitInterrupted, cmd, out).Status)
			assert.True(t, gone())
		})
	}
}

func TestAnotherProcessSendsAMessageAndPauses(t *testing.T) {
	m := newMachine(t, llmtest.Calls(sleep))
	cmd, out := m.start(startGoal...)
	m.sleeper()
	id := m.onlySession()
	assert.Equal(t, "Use tabs", m.run(0, "run", "--session", id, "Use tabs").Queue[0].Text)
	assert.Equal(t, listing.Paused, m.run(0, "goal", "pause", id).Status)
	assert.Equal(t, goal.ByUser, reply[view.Session](m, exitPaused, cmd, out).Goal.Reason.Code)
}

func TestAnUnreachableServerIsNamed(t *testing.T) {
	m := newMachine(t)
	// A socket that is bound but not listening refuses connections, and keeps
	// any other test from taking its port.
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	require.NoError(t, err)
	defer syscall.Close(socket)
	require.NoError(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound, err := syscall.Getsockname(socket)
	require.NoError(t, err)
	address := net.JoinHostPort("127.0.0.1", strconv.Itoa(bound.(*syscall.SockaddrInet4).Port))
	m.url = "http://" + address + "/v1"

	reason := m.run(exitPaused, startGoal...).Goal.Reason
	assert.Equal(t, goal.ProviderFailed, reason.Code)
	assert.Contains(t, reason.Message, address)
}
