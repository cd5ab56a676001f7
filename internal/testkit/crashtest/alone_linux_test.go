package crashtest

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/listing"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

// gate is a command that notes that it has begun, and ends once the test lets it.
var gate = llmtest.Call("shell", map[string]any{
	"command": "touch waiting; until test -f open; do sleep 0.02; done", "timeout_seconds": 60,
})

func (m *machine) awaitFile(name string) {
	m.Helper()
	require.Eventually(m, func() bool {
		_, err := os.Stat(filepath.Join(m.dir, name))
		return err == nil
	}, patience, 5*time.Millisecond)
}

func (m *machine) onlySession() string {
	return string(reply[struct{ Sessions []listing.Summary }](m, done, "session", "list").Sessions[0].ID)
}

func TestAGoalOutlivesItsTerminalAndItsReader(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.model.script(gate, finish, claim)
	// Nothing reads the pipe after the first byte. The shell passes the hangup on to Belay alone.
	m.under = []string{"bash", "-c", `exec "$@" > >(head -c 1) 2>&1`, "-"}
	p := m.start(m.startGoal("--permissions", "full")...)
	m.awaitFile("waiting")
	require.NoError(t, p.Process.Signal(syscall.SIGHUP))
	m.write("open", "")
	m.wait(p, done)
	m.under = nil
	assert.Equal(t, listing.Complete, m.session(done, "goal", "status", m.onlySession()).Status)
}

func TestDetachedWorkIsFollowedSteeredAndAnsweredFromElsewhereAndItsProcessEndsWithIt(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.model.script(gate, form, finish, claim)
	id := string(m.session(done, m.startGoal("--detach", "--permissions", "full")...).SessionID)
	m.awaitFile("waiting")
	follower := m.start("session", "show", "--follow", id)
	m.run(done, "run", "--session", id, "Mind the tests.")
	m.write("open", "")

	var v view.Session
	require.Eventually(t, func() bool {
		v = m.session(done, "goal", "status", id)
		return v.Status == listing.NeedsYou
	}, patience, 20*time.Millisecond)
	assert.True(t, v.Running, "it holds its mode for the answer")
	m.run(done, "question", "answer", v.Questions[0].ID, "--decline")

	followed := m.wait(follower, done)
	assert.Contains(t, followed, "> Mind the tests.")
	assert.Contains(t, followed, "Verdict: proven")
	m.checkNoChildren()
}

func TestDetachedWorkStopsFromElsewhereAndARefusalReachesTheTerminal(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	assert.Contains(t, m.run(refused, m.startGoal("--detach", "--permissions", "most")...), "not a permission mode")

	m.model.script(gate)
	assert.Contains(t, m.run(done, m.startGoal("--detach", "--permissions", "full")...), "session show --follow")
	m.awaitFile("waiting")
	assert.Equal(t, listing.Paused, m.session(done, "goal", "pause", m.onlySession()).Status)
	m.checkNoChildren()
}

func (m *machine) suspend(p *process) {
	m.Helper()
	require.NoError(m, p.Process.Signal(syscall.SIGTSTP))
	require.Eventually(m, func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.Process.Pid))
		return bytes.Contains(stat, []byte(") T "))
	}, patience, time.Millisecond)
}

func TestASuspendedBelayHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	var steps []llmtest.Turn
	for range 5000 {
		steps = append(steps, llmtest.Call("todo", map[string]any{
			"items": []map[string]string{{"text": rand.Text(), "status": "done"}},
		}))
	}
	m.model.script(append([]llmtest.Turn{finish}, steps...)...)
	p := m.start(m.startGoal("--permissions", "full")...)
	m.awaitFile("finished")
	id := m.onlySession()
	for i := range 12 { // it is writing most of the time
		m.suspend(p)
		m.run(done, "session", "rename", id, strconv.Itoa(i))
		require.NoError(t, p.Process.Signal(syscall.SIGCONT))
		m.run(done, "goal", "status", id)
	}
	m.run(done, "goal", "pause", id)
	m.wait(p, paused)
}

func TestSuspensionIsNoWorkingTimeAndTimesNoCommandOut(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	const away = 8 * time.Second
	m.model.script(llmtest.Call("shell", map[string]any{
		"command": "touch waiting; until test -f open; do sleep 0.1; done; touch finished", "timeout_seconds": 7,
	}), claim)
	p := m.start(append(m.startGoal("--permissions", "full"), "--json")...)
	m.awaitFile("waiting")
	m.suspend(p)
	time.Sleep(away) // the time itself is what is tested
	require.NoError(t, p.Process.Signal(syscall.SIGCONT))
	id := m.onlySession()
	m.write("open", "")
	m.wait(p, done)

	v, whole := m.session(done, "goal", "status", id), reply[struct{ Sessions []listing.Summary }](m, done,
		"session", "list").Sessions[0]
	assert.Less(t, v.Goal.Budget.SecondsUsed, (whole.UpdatedAt.Sub(whole.CreatedAt) - away).Seconds())
}
