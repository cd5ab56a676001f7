package engine

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/core/session"
	"belay/internal/service/goals"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

// scripts gives each conversation the script whose key its first message contains.
func (w *world) scripts(all map[string][]llmtest.Turn) {
	w.model.Always(func(rw http.ResponseWriter, r *llmtest.Request) {
		replies := 0
		for _, m := range r.Messages {
			if m.Role == "assistant" {
				replies++
			}
		}
		for key, script := range all {
			if strings.Contains(w.opening(r), key) &&
				assert.Less(w.t, replies, len(script), "%s: %s", key, r.Last().Content) {
				script[replies](rw, r)
				return
			}
		}
		llmtest.Fail(400, "no script")(rw, r)
	})
}

// opening returns all that a conversation said before the model's first reply.
func (*world) opening(r *llmtest.Request) (text string) {
	for _, m := range r.Messages[1:] {
		if m.Role != "user" {
			break
		}
		text += m.Content
	}
	return text
}

func delegation(task, role string, background bool) llmtest.ToolCall {
	return llmtest.ToolCall{Name: "delegate", Args: args{"task": task, "agent": role, "background": background}}
}

func (w *world) children(id session.ID) (ids []session.ID) {
	for _, start := range logged[event.ChildStart](w, id) {
		ids = append(ids, session.ID(start.ID))
	}
	return ids
}

func (w *world) outputs(id session.ID) (outputs []string) {
	for _, result := range logged[event.ToolResult](w, id) {
		outputs = append(outputs, result.Output)
	}
	return outputs
}

func TestSubagentsRunAtOnceAndTheirSpendingIsTheParents(t *testing.T) {
	w := newWorld(t)
	w.put("AGENTS.md", "Root rule.")
	meet := func(own, other string) llmtest.Turn {
		return shell(fmt.Sprintf("echo > %s; until test -f %s; do sleep 0.01; done", own, other))
	}
	w.scripts(map[string][]llmtest.Turn{
		"Do A and B": {llmtest.Calls(delegation("Task A", "", false), delegation("Task B", "worker", false)), claim},
		"Task A":     {meet("a", "b"), llmtest.Say("A is done.")},
		"Task B":     {meet("b", "a"), llmtest.Say("B is done.")},
	})
	id := w.startGoal(permission.Auto, 5, "test -f a -a -f b")
	v := w.settle(id)
	assert.Equal(t, goal.Proven, *v.Goal.Verdict)
	assert.Equal(t, []string{"A is done.", "B is done."}, w.outputs(id)[:2])

	spent := 0
	for _, r := range w.model.Requests() {
		spent += len(r.Raw) / 4
		assert.Contains(t, r.Messages[0].Content, "Root rule.")
		assert.Equal(t, w.model.Requests()[0].Tools, r.Tools)
	}
	for _, r := range w.model.Examinations() {
		spent += len(r.Raw) / 4
	}
	assert.Equal(t, spent, v.Usage.Input)
	assert.Greater(t, v.Goal.Budget.TokensUsed, spent)

	list, err := w.Sessions.List(t.Context())
	require.NoError(t, err)
	assert.Len(t, list.Sessions, 1)
	child := w.children(id)[0]
	assert.Equal(t, id, w.settle(child).Parent)
	_, err = w.Sessions.Send(t.Context(), child, sessions.Message{Text: "Hello"})
	assert.ErrorContains(t, err, "subagent's transcript")
	_, err = w.Sessions.Delete(t.Context(), id)
	require.NoError(t, err)
	_, err = w.Sessions.Get(t.Context(), child)
	assert.Error(t, err)
}

func TestASubagentHasNoMoreThanItsParentAndNoneOfItsGoalOrJobs(t *testing.T) {
	w := newWorld(t)
	w.put(".claude/agents/tidy.md", "---\ndescription: Tidies.\ntools: Read, Write\n---\nBe tidy.")
	stopJob := func(rw http.ResponseWriter, r *llmtest.Request) {
		llmtest.Call("job", args{"id": strings.Fields(w.opening(r))[2], "action": "stop"})(rw, r)
	}
	w.scripts(map[string][]llmtest.Turn{
		"Do A and B": {
			llmtest.Call("shell", args{"command": "sleep 600", "background": true}),
			func(rw http.ResponseWriter, r *llmtest.Request) {
				llmtest.Calls(delegation("Meddle with "+strings.TrimSuffix(strings.Fields(r.Last().Content)[1], "."),
					"explorer", false))(rw, r)
			}, llmtest.Calls(delegation("Tidy up", "tidy", false), delegation("x", "nobody", false)), block,
		},
		"Meddle": {
			write("a", "a"), claim, stopJob, llmtest.Calls(delegation("Deeper", "", false)),
			llmtest.Call("session", args{"action": "list"}), llmtest.Say("No luck."),
		},
		"Tidy up": {shell("echo > b"), write("c", "c"), llmtest.Say("Tidy.")},
	})
	id := w.startGoal(permission.Auto, 5)
	assert.Equal(t, listing.Blocked, w.settle(id).Status)
	children := w.children(id)
	assert.Regexp(t,
		"(?s)read-only.*cannot call update_goal.*there is no job.*cannot call delegate.*cannot call session",
		strings.Join(w.outputs(children[0]), "\n"))
	assert.Contains(t, w.outputs(children[1])[0], "only these tools: read_file, write_file")
	assert.Equal(t, "c", w.file("a")+w.file("b")+w.file("c"))
	assert.Contains(t, w.outputs(id)[3], `no subagent named "nobody"`)
	assert.Contains(t, w.model.Requests()[0].Messages[0].Content, "- tidy: Tidies.")
}

func TestASubagentsQuestionsAndHooksAreItsParents(t *testing.T) {
	w := newWorld(t)
	w.hooks("SubagentStart worker", "cat >> heard", "SubagentStop", "cat >> heard", "SubagentStart explorer",
		"echo wrong >> heard")
	w.scripts(map[string][]llmtest.Turn{
		"Begin":  {llmtest.Calls(delegation("Task A", "", false)), llmtest.Say("Done.")},
		"Task A": {write("a", "a"), askWhich(true), llmtest.Say("Reported.")},
	})
	id := w.chat(permission.Ask, "Begin")
	assert.Equal(t, "The worker subagent", w.question(id).Origin.Name)
	w.decide(id, question.Once)
	w.until(func() bool { return w.file("a") != "" })
	w.fill(w.question(id).ID, args{"question_0": "SQLite"})
	w.settle(id)
	assert.Contains(t, w.outputs(w.children(id)[0])[1], "SQLite")
	assert.Regexp(t, `^\{.*"agent_type":"worker".*"SubagentStart".*\n.*"SubagentStop".*"Reported.".*\n$`,
		w.file("heard"))
}

func TestAClaimWaitsForABackgroundSubagentWhoseFailureNeedsAttention(t *testing.T) {
	w := newWorld(t)
	refusal := llmtest.Fail(400, "no more")
	w.scripts(map[string][]llmtest.Turn{
		"Do A and B": {llmtest.Calls(delegation("Task A", "", true)), claim, claim},
		"Task A":     {shell(untilGo), refusal, refusal, refusal},
	})
	id := w.startGoal(permission.Auto, 5)
	w.until(func() bool { return len(logged[event.Unready](w, id)) == 1 })
	assert.Len(t, w.ok(w.Sessions.Get(t.Context(), id)).Children, 1)
	w.put("go", "")
	assert.Equal(t, listing.Complete, w.settle(id).Status)
	assert.Equal(t, event.Attention, logged[event.Result](w, id)[0].Level)
	assert.Equal(t, 1, strings.Count(w.last(), "no more"))
}

func TestAChatStaysForItsSubagentsReportAndStopEndsThemAll(t *testing.T) {
	w := newWorld(t)
	w.scripts(map[string][]llmtest.Turn{
		"Begin": {
			llmtest.Calls(delegation("Task A", "", true)), llmtest.Say("Started."),
			llmtest.Calls(delegation("Task B", "", true), delegation("Task C", "", false)),
		},
		"Task A": {shell(untilGo), llmtest.Say("Found it.")}, "Task B": {llmtest.Hang("Thin")},
		"Task C": {shell("echo $$ > pid; exec sleep 600")},
	})
	id := w.chat(permission.Auto, "Begin")
	w.until(func() bool { return len(logged[event.TurnEnd](w, id)) == 1 })
	w.put("go", "")
	w.until(func() bool { return w.file("pid") != "" && len(w.model.Requests()) == 7 })
	assert.Equal(t, listing.Idle, w.ok(w.Sessions.Stop(t.Context(), id)).Status)
	for _, child := range w.children(id) {
		assert.False(t, w.ok(w.Sessions.Get(t.Context(), child)).Running)
	}
	assert.NoDirExists(t, "/proc/"+strings.TrimSpace(w.file("pid")))
	assert.Equal(t, event.Quiet, logged[event.Result](w, id)[1].Level)
}

func TestASubagentStopsAtItsParentsBudget(t *testing.T) {
	w := newWorld(t)
	w.scripts(map[string][]llmtest.Turn{
		"Fix A and B": {llmtest.Calls(delegation("Task A", "", false))}, "Task A": {billed(60_000, 0, 0)},
	})
	id := w.ok(w.startWith(goal.Terms{MaxTokens: new(50_000)})).SessionID
	assert.Equal(t, goal.OutOfBudget, w.settle(id).Goal.Reason.Code)
	assert.Len(t, w.model.Requests(), 2)
}

func TestTheSessionToolManagesOthersInTheProjectAndNeverItsOwn(t *testing.T) {
	w := newWorld(t, llmtest.Hang("Work"), llmtest.Say("Hi."))
	other := w.startGoal(permission.Auto, 5)
	w.requests(1)
	elsewhere := *w
	elsewhere.dir = t.TempDir()
	stranger := elsewhere.chat(permission.Auto, "Elsewhere")
	w.settle(stranger)

	made, err := w.Sessions.Create(t.Context(), w.dir)
	require.NoError(t, err)
	id := made.SessionID
	manage := func(action string, target session.ID) llmtest.Turn {
		return llmtest.Call("session", args{
			"action": action, "id": target, "title": "New name", "message": "Look into the docs",
		})
	}
	w.model.Add(manage("cancel", id), manage("delete", stranger), manage("rename", other), manage("cancel", other),
		manage("create", ""), manage("list", ""), manage("delete", other), llmtest.Say("Done."))
	w.ok(w.Sessions.Send(t.Context(), id, sessions.Message{
		Work: runner.Work{Permissions: permission.Auto}, Text: "Tidy up",
	}))
	assert.Contains(t, w.decide(id, question.Once).Reason, "cannot be brought back")
	w.requests(9)
	assert.Equal(t, goal.ByAgent, w.settle(other).Goal.Reason.Code)
	w.decide(id, question.Once)
	w.settle(id)
	assert.Regexp(t,
		"(?s)itself.*no other session.*Renamed.*told to stop.*waits for the user.*New name.*"+string(other)+
			".*New name.*Deleted", strings.Join(w.outputs(id), "\n"))
	assert.NotContains(t, w.outputs(id)[5], stranger)
	list, err := w.Sessions.List(t.Context())
	require.NoError(t, err)
	assert.Equal(t, listing.Paused, list.Sessions[0].Status, "nothing of the new session was interrupted")
	assert.Equal(t, "ready to begin", list.Sessions[0].Detail)
	assert.Equal(t, []view.Control{view.Continue}, w.settle(list.Sessions[0].ID).Controls)
}

func TestTwentySessionsWorkAtOnceAndLeaveNothingBehind(t *testing.T) {
	w := newWorld(t)
	scripts := map[string][]llmtest.Turn{}
	for i := range 20 {
		scripts[fmt.Sprintf("Goal %02d", i)] = []llmtest.Turn{
			llmtest.Call("shell", args{"command": "echo $$ > pid; exec sleep 600", "background": true}),
			llmtest.Calls(delegation(fmt.Sprintf("Task %02d", i), "", false)), claim,
		}
		scripts[fmt.Sprintf("Task %02d", i)] = []llmtest.Turn{
			shell("until test -s pid; do sleep 0.01; done; echo > done"), llmtest.Say("Done."),
		}
	}
	w.scripts(scripts)
	var all sync.WaitGroup
	for i := range 20 {
		own := *w
		own.dir = t.TempDir()
		all.Go(func() {
			v, err := w.Goals.Start(t.Context(), "", goals.NewGoal{
				Work:  runner.Work{Workspace: own.dir, Permissions: permission.Auto},
				Terms: goal.Terms{Objective: new(fmt.Sprintf("Goal %02d", i)), Checks: &[]string{"test -f done"}},
			})
			if !assert.NoError(t, err) {
				return
			}
			if done := w.Sessions.Done(v.SessionID); done != nil {
				<-done
			}
			v, err = w.Sessions.Get(t.Context(), v.SessionID)
			assert.NoError(t, err)
			assert.Equal(t, listing.Complete, v.Status)
			assert.NoDirExists(t, "/proc/"+strings.TrimSpace(own.file("pid")))
		})
	}
	all.Wait()
}
