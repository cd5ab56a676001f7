package engine

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/host/config"
	"belay/internal/testkit/llmtest"
)

func (w *world) router() (judge, cheap *llmtest.Server) {
	judge, cheap = w.provider("judge", llm.Chat), w.provider("cheap", llm.Chat)
	w.configure(config.SetRouter(config.Router{Judge: "judge:j", Cheap: "cheap:c"}))
	w.model.Always(llmtest.Say("main"))
	cheap.Always(llmtest.Say("cheap"))
	return judge, cheap
}

var simple = llmtest.Say(`{"simple": 0.9}`)

func TestOnlyAConfidentJudgeGivesATurnToTheCheapModel(t *testing.T) {
	w := newWorld(t)
	judge, cheap := w.router()
	judge.Add(simple)
	id := w.chat(permission.Auto, "Rename x")
	assert.Equal(t, "cheap", w.settle(id).Text)

	for i, doubt := range []llmtest.Turn{
		llmtest.Say(`{"simple": 0.75}`), llmtest.Say("Simple!"), llmtest.Say(`{"simple": 90}`), llmtest.Fail(400, "no"),
	} {
		judge.Add(doubt)
		w.send(id, fmt.Sprint("Task ", i))
		assert.Equal(t, "main", w.settle(id).Text)
	}
	w.send(id, strings.Repeat("More than the judge can read. ", 200))
	assert.Equal(t, "main", w.settle(id).Text)

	judge.Add(simple)
	judge.Always(llmtest.Hang("")) // its summary falls due with this turn
	cheap.Add(shell("echo once >> ran"), backIn(30, "slow down"))
	w.send(id, "Run it")
	assert.Equal(t, "main", w.settle(id).Text, "a failure hands the turn back without waiting")
	assert.Equal(t, "once\n", w.file("ran"))
	assert.Len(t, logged[event.SideRequest](w, id), 5, "the judge's answers are paid for")
}

func TestTheJudgesContextStaysSmallAndNoTurnWaitsForItsSummary(t *testing.T) {
	w := newWorld(t)
	judge, _ := w.router()
	summary, release := held("Mostly renames.")
	judge.Always(func(rw http.ResponseWriter, r *llmtest.Request) {
		if strings.Contains(r.Last().Content, "<next_turn>") {
			simple(rw, r)
		} else {
			summary(rw, r)
		}
	})
	id := w.chat(permission.Auto, "Task 0")
	turn := func(i int) string {
		w.settle(id)
		w.send(id, fmt.Sprint("Task ", i))
		return w.settle(id).Text
	}
	for i := 1; i < 24; i++ {
		assert.Equal(t, "cheap", turn(i))
	}
	assert.Equal(t, "main", turn(24), "the summary has fallen behind")

	release()
	w.until(func() bool { return w.routerSummaries.Busy(id) == nil })
	assert.Len(t, logged[event.RouterSummary](w, id), 1, "the first was stale, and the others became one")
	assert.Equal(t, "cheap", turn(25))
	question := judge.Requests()[len(judge.Requests())-1].Last().Content
	assert.Regexp(t, `(?s)Mostly renames.*Task 24.*<next_turn>\nTask 25`, question)
	assert.NotContains(t, question, "Task 10")
}
