package cli

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/fault"
	"belay/internal/testkit/llmtest"
)

// A person types at belay in a terminal, and reads what it shows.
type person struct {
	t      *testing.T
	cmd    *exec.Cmd
	master *os.File
	unread string
}

func (m *machine) sit(args ...string) *person {
	cmd, master, screen := m.onTerminal("NO_COLOR=1", args...)
	cmd.Stdin, cmd.SysProcAttr = screen, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	require.NoError(m.t, cmd.Start())
	screen.Close()
	hung := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	m.t.Cleanup(func() { hung.Stop(); kill(cmd) })
	return &person{t: m.t, cmd: cmd, master: master}
}

// sees reads on until a text has been shown.
func (p *person) sees(text string) *person {
	p.t.Helper()
	for !strings.Contains(p.unread, text) {
		more := make([]byte, 4096)
		count, err := p.master.Read(more)
		require.NoError(p.t, err, "%q did not come after:\n%s", text, p.unread)
		p.unread += string(more[:count])
	}
	_, p.unread, _ = strings.Cut(p.unread, text)
	return p
}

func (p *person) types(keys string) *person {
	_, err := p.master.WriteString(keys)
	require.NoError(p.t, err)
	return p
}

func (p *person) exit() int {
	_, _ = io.Copy(io.Discard, p.master) // until it has closed the terminal
	_ = p.cmd.Wait()
	return p.cmd.ProcessState.ExitCode()
}

func TestAChatInATerminal(t *testing.T) {
	m := newMachine(
		t,
		llmtest.Call(
			"edit_file",
			map[string]any{"path": "notes.txt", "old": "old", "new": "new"},
		),
		llmtest.Say("Edited."),
		llmtest.Hang("A whole line.\nAnd half of"),
		llmtest.Say("Again."),
	)
	require.NoError(t, os.WriteFile(m.dir+"/notes.txt", []byte("old words\n"), 0o600))
	p := m.sit("chat", "--model", "m").sees(pasteOn)

	p.types("Chnage\x17Change @no\t").sees("@notes.txt ")
	p.types("\x1b\r" + pasteStart + "one\r\n\ttwo" + pasteEnd + "\r").
		sees("-old words").
		sees("+new words").
		sees("Allow?")
	p.types("a better way exists\r").sees("1 queued")
	assert.Equal(t, "old words\n", m.file("notes.txt"), "a message is no approval")
	p.types("y\r").sees("Edited.")
	assert.Contains(t, m.model.Requests()[0].Last().Content,
		"Change @notes.txt \none\n\ttwo\n\nAttached, \"notes.txt\":\n```\nold words")
	assert.Contains(t, string(m.model.Requests()[1].Raw), "a better way exists")

	p.types("/di\t\r").sees("+new words")
	require.Eventually(t, func() bool { return !m.run(0, "goal", "status", m.onlySession()).Running }, time.Minute,
		10*time.Millisecond)
	p.types("/undo\r").sees("To undo it")
	assert.Equal(t, "old words\n", m.file("notes.txt"))
	p.types("/nonsense\r").sees("There is no command /nonsense")

	p.types("Tell me more\r").sees("A whole line.").sees("And half of")
	p.types("\x03").sees("Stopped.")
	assert.Zero(t, p.types("\x04").exit())

	p = m.sit("chat", "--continue").sees("Edited.").sees(pasteOn)
	p.types("\x1b[A").sees("> Tell me more").types("\r").sees("Again.")
	assert.Zero(t, p.types("/quit\r").exit())
}

func TestAChatInWhichNothingIsSaidLeavesNoSession(t *testing.T) {
	m := newMachine(t)
	assert.Zero(t, m.sit("chat").sees(pasteOn).types("\x03").sees("again").types("\x03").exit())
	cmd, out := m.start("run", "--continue", "Hello")
	assert.Equal(t, fault.NotFound, reply[fault.Reply](m, exitUsage, cmd, out).Error.Code)
}

var untilGo = llmtest.Call("shell", map[string]any{"command": "until test -e go; do sleep 0.05; done"})

func TestTextTypedDuringAGoalSteersItAndAClosedTerminalDoesNotStopIt(t *testing.T) {
	m := newMachine(t, untilGo, claim)
	p := m.sit("goal", "start", "--model", "m", "--permissions", "full", "Finish").sees("running until")
	p.types("Mind the docs\r").sees("1 queued")
	require.NoError(t, p.master.Close())
	require.NoError(t, os.WriteFile(m.dir+"/go", nil, 0o600))
	assert.Zero(t, p.exit())
	assert.Contains(t, string(m.model.Requests()[1].Raw), "Mind the docs")
}

func TestAnsweringInATerminalShowsTheFormAndGoesOnInTheSameMode(t *testing.T) {
	m := newMachine(t, llmtest.Call("ask_user", `{"questions": [{"question": "Which name?"}]}`),
		llmtest.Call("shell", map[string]any{"command": "touch ran"}), claim)
	v := m.run(exitNeedsUser, "goal", "start", "--model", "m", "--permissions", "full", "Name it")
	p := m.sit("question", "answer", v.Questions[0].ID).sees("Which name?").sees(" > ")
	assert.Zero(t, p.types("Zed\r").sees("in the full mode as before? [Y/n]").types("\r").exit())
	assert.FileExists(t, m.dir+"/ran")
}
