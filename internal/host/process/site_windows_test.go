package process

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"
)

const role = "BELAY_TEST_ROLE"

// TestMain lets the test's executable play each process of a tree. The first
// line that a tree prints is the id of its leaf.
func TestMain(m *testing.M) {
	self, _ := os.Executable()
	switch os.Getenv(role) {
	case "":
		os.Exit(m.Run())
	case "belay":
		peer, _ := NewLauncher(Options{Dir: "."}).Connect(Program{
			Argv: []string{self}, Env: []string{role + "=command"},
		})
		_, _ = io.Copy(os.Stdout, peer.Out)
	case "command":
		leaf := exec.Command(self)
		leaf.Env = override(os.Environ(), role+"=leaf")
		_ = leaf.Start()
		fmt.Println(leaf.Process.Pid)
		_, _ = io.Copy(io.Discard, os.Stdin)
	case "echo":
		fmt.Printf("%q", os.Args[1:])
	case "leaf":
		time.Sleep(time.Hour)
	}
}

// leafEndsWith reads a leaf's id from out, and sees that end ends it.
func leafEndsWith(t *testing.T, out io.Reader, end func()) {
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(line))
	require.NoError(t, err)
	leaf, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	require.NoError(t, err)
	defer func() { _ = windows.CloseHandle(leaf) }()
	ended := func(patience time.Duration) bool {
		state, err := windows.WaitForSingleObject(leaf, uint32(patience.Milliseconds()))
		require.NoError(t, err)
		return state == windows.WAIT_OBJECT_0
	}
	require.False(t, ended(0))
	end()
	assert.True(t, ended(time.Minute))
}

func startTree(t *testing.T) *Peer {
	self, err := os.Executable()
	require.NoError(t, err)
	peer, err := NewLauncher(Options{Dir: "."}).Connect(Program{Argv: []string{self}, Env: []string{role + "=command"}})
	require.NoError(t, err)
	t.Cleanup(peer.Close)
	return peer
}

func TestStoppingACommandEndsItsJob(t *testing.T) {
	command := startTree(t)
	leafEndsWith(t, command.Out, command.Stop)
	assert.Equal(t, exitKilled, command.Wait())
}

func TestACommandThatExitsEndsItsJob(t *testing.T) {
	command := startTree(t)
	leafEndsWith(t, command.Out, func() { _ = command.In.Close() })
	assert.Equal(t, 0, command.Wait())
}

func TestKillingBelayEndsItsJobs(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	belay := exec.Command(self)
	belay.Env = override(os.Environ(), role+"=belay")
	out, err := belay.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, belay.Start())
	defer func() { _ = belay.Wait() }()
	leafEndsWith(t, out, func() { _ = belay.Process.Kill() })
}

func TestTheShellGetsACommandAsWrittenAndGivesItsExitCode(t *testing.T) {
	l := NewLauncher(Options{Dir: "."})
	defer l.Close()
	const text = `"a  b" c\\d`
	command := "echo '" + text + "'; exit 3"
	if ShellName() == "cmd" {
		command = "echo " + text + "& exit 3"
	}
	result, err := l.Run(t.Context(), command, 0)
	require.NoError(t, err)
	assert.Equal(t, text, strings.TrimSpace(result.Output), ShellName())
	assert.Equal(t, 3, result.ExitCode)
}

func TestABatchFileGetsItsArgumentsAsWritten(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), "Program Files")
	require.NoError(t, os.Mkdir(dir, 0o700))
	script := filepath.Join(dir, "npx.cmd")
	require.NoError(t, os.WriteFile(script, []byte(`@"`+self+`" %*`), 0o600))
	l := NewLauncher(Options{Dir: dir})
	defer l.Close()
	args := []string{"-y", `C:\My Files\`, "a&b", "%OS%", `{"a": 1}`, ""}
	program := Program{Argv: append([]string{script}, args...), Env: []string{role + "=echo"}}
	output, result, err := l.Ask(t.Context(), program, nil, time.Minute)
	require.NoError(t, err)
	assert.Equal(t, fmt.Sprintf("%q", args), output, result.Output)
}
