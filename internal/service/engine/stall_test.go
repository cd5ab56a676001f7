package engine

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/host/config"
	"belay/internal/testkit/llmtest"
)

func TestStepsThatVaryButBringNothingAreAStall(t *testing.T) {
	for name, step := range map[string]func(i int) llmtest.Turn{
		"waits": func(i int) llmtest.Turn { return llmtest.Call("wait", args{"seconds": float64(i+1) / 1000}) },
		"cut off": func(i int) llmtest.Turn {
			return llmtest.Call("write_file", fmt.Sprintf(`{"path": "a", "content": "%d`, i))
		},
		"refused": func(i int) llmtest.Turn { return shell(fmt.Sprint("touch ", i)) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.configure(config.PlaceRules("", "deny", "shell(touch *)"))
			for i := range 13 {
				w.model.Add(step(i))
			}
			w.model.Always(block)
			assert.Equal(t, goal.Stuck, w.settle(w.startGoal(permission.Auto, 5)).Goal.Reason.Code)
		})
	}
}

func TestLookingAgainAfterEachLongWaitIsNoStall(t *testing.T) {
	var s session.State
	step := func(tool string, effects ...event.Payload) {
		s = s.After(event.ModelReply{Reply: llm.Reply{Calls: []llm.Call{{ID: "1", Name: tool}}}}).After(effects...)
		s = s.After(event.ToolResult{
			CallID: "1", Tool: tool, Receipt: event.Receipt{Outcome: event.OK},
		}, event.WaitEnd{})
	}
	hour := event.Wait{Until: s.Updated.Add(time.Hour)}
	for range 20 {
		step("shell")
		step("wait", hour)
	}
	assert.Equal(t, session.Moving, s.Stall.Level())
	for range 14 {
		step("wait", hour)
	}
	assert.Equal(t, session.Stuck, s.Stall.Level())
}

func TestComparingWithAStashAndHuntingAFlakeAreNoStall(t *testing.T) {
	turns := []llmtest.Turn{write("a", "new")}
	for range 2 {
		turns = append(turns, shell("git stash -q"), shell("cat a"), shell("git stash pop -q"), shell("cat a"))
	}
	for range 20 {
		turns = append(turns, shell("sh flaky_test.sh"))
	}
	w := newWorld(t, append(turns, claim)...)
	w.put("a", "old")
	w.put("flaky_test.sh", "echo ok")
	w.git("init", "-q")
	w.git("config", "user.name", "Test")
	w.git("config", "user.email", "test@example.invalid")
	w.git("add", "-A")
	w.git("commit", "-qm", "First")

	assert.Equal(t, goal.Complete, w.settle(w.startGoal(permission.Full, 2)).Goal.Phase)
	assert.NotContains(t, strings.Join(w.told(), ""), "dead ends")
}

func TestRunningPassingTestsWithoutEndIsAStallAllTheSame(t *testing.T) {
	w := newWorld(t)
	w.model.Always(shell("true test"))
	assert.Equal(t, goal.Stuck, w.settle(w.startGoal(permission.Full, 2)).Goal.Reason.Code)
}
