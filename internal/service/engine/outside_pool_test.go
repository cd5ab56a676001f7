package engine

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/core/session"
	"belay/internal/host/config"
	"belay/internal/service/settings"
	"belay/internal/testkit/acptest"
	"belay/internal/testkit/llmtest"
)

func limitUntil(reset time.Time) acptest.Step {
	const data = `{"errorKind": "rate_limit", "resetsAt": %q}`
	return acptest.Step{Fail: "You've hit your limit", FailData: fmt.Appendf(nil, data, reset.Format(time.RFC3339))}
}

func TestAnOutsideAgentsLimitIsWaitedOutAndItsDeathAndOutageAreRetried(t *testing.T) {
	w := newWorld(t)
	reset := time.Now().Add(3 * time.Hour)
	sent := w.outside(acptest.Script{Resume: true, Prompts: []steps{
		{{Run: "echo half > a"}, {Exit: 1}},
		{{Fail: "Overloaded", FailData: json.RawMessage(`{"errorKind": "overloaded"}`)}},
		{limitUntil(reset)},
		{{Run: "echo fixed > a"}, claims},
	}})
	id := w.startGoal(permission.Auto, 1, "grep -q fixed a")
	var s session.State
	w.until(func() bool {
		s, _ = w.store.State(id)
		return time.Until(s.Wait.Until) > time.Hour || !s.Run.Open
	})
	assert.WithinDuration(t, reset, s.Wait.Until, time.Minute)
	assert.Contains(t, s.Wait.Cause, "You've hit your limit")
	health, err := w.Settings.Health(t.Context(), settings.HealthQuery{})
	require.NoError(t, err)
	assert.WithinDuration(t, reset, *health.Choices[0].Members[0].Until, time.Minute)

	_, err = w.Settings.Retry(t.Context())
	require.NoError(t, err)
	assert.Equal(t, goal.Proven, *w.settle(id).Goal.Verdict)
	assert.Len(t, sent("session/resume"), 1)
	assert.Contains(t, sent("session/prompt")[1].Text(), "The work was cut off")
}

func TestAnOutsideAgentThatKeepsDyingPausesTheGoal(t *testing.T) {
	w := newWorld(t)
	w.outside(acptest.Script{Start: steps{{Stderr: "No such module."}, {Exit: 1}}})
	reason := w.settle(w.startGoal(permission.Auto, 1)).Goal.Reason
	assert.Equal(t, goal.ProviderFailed, reason.Code)
	assert.Contains(t, reason.Message, "No such module.")
}

func TestAPoolPassesWorkFromAnAgentToAModelAndBack(t *testing.T) {
	const broke = `{"error": {"message": "No credit.", "code": "insufficient_quota"}}`
	w := newWorld(t)
	sent := w.outside(acptest.Script{Prompts: []steps{
		{{Run: "echo by-the-agent > a"}, limitUntil(time.Now().Add(time.Hour))},
		{{Run: "echo fixed >> a"}, claims},
	}})
	w.settings("[pools.mixed]\nmodels = ['acp:other', 'test:" + llmtest.Model + "']\n")
	w.configure(config.SetDefaultModel("pool:mixed"))
	w.model.Add(llmtest.Then(func() {
		_, err := w.Settings.Retry(t.Context())
		assert.NoError(t, err)
	}, shell("echo by-the-model >> a")), llmtest.Fail(402, broke))
	id := w.startGoal(permission.Auto, 1, "grep -q fixed a")

	assert.Equal(t, listing.Complete, w.settle(id).Status)
	assert.Equal(t, "by-the-agent\nby-the-model\nfixed\n", w.file("a"))
	assert.Contains(t, string(w.model.Requests()[0].Raw), "echo by-the-agent")
	assert.Regexp(t, "(?s)Another agent.*by-the-model.*Do A and B", sent("session/prompt")[1].Text())
	assert.Len(t, logged[event.ModelSwitch](w, id), 2)
}

func TestALimitOnTokensEndsAnOutsideAgentsTurn(t *testing.T) {
	w := newWorld(t)
	context := func(size int) acptest.Step {
		return acptest.Step{
			Update: fmt.Appendf(nil, `{"sessionUpdate": "usage_update", "used": %d, "size": 9000}`, size),
		}
	}
	w.outside(acptest.Script{Prompts: []steps{
		{context(2000), {Run: "echo 1"}, context(3500), {Run: "echo 2"}, {Hang: true}},
	}})
	v := w.settle(w.ok(w.startWith(goal.Terms{MaxTokens: new(3000)})).SessionID)
	assert.Equal(t, goal.OutOfBudget, v.Goal.Reason.Code)
	assert.Equal(t, 3500, v.Goal.Budget.TokensUsed)
}

func TestAnOutsideAgentGoesOnWithoutWhatIsPutOffUntilALateApproval(t *testing.T) {
	w := newWorld(t)
	ask := acptest.Step{Run: "echo fixed >> a", Permission: true}
	sent := w.outside(acptest.Script{Prompts: []steps{
		{ask, {End: json.RawMessage(`{"stopReason": "cancelled"}`)}}, // as Codex does
		{{WaitFor: "answered"}, {Say: "Nothing else."}},
		{ask, ask, claims},
	}})
	id := w.startGoal(permission.Auto, 3, "grep -q fixed a")
	w.until(func() bool { return len(sent("session/prompt")) == 2 })
	w.answerWith(w.putOff(id), question.Once)
	w.put("answered", "")

	v := w.settle(id)
	assert.Equal(t, listing.Complete, v.Status)
	assert.Equal(t, 1, v.Goal.Budget.RoundsUsed)
	assert.Equal(t, "fixed\n", w.file("a"), "the approval serves once")
	assert.Regexp(t, "(?s)echo fixed.*Put off.*Go on", sent("session/prompt")[1].Text())
	assert.Contains(t, sent("session/prompt")[2].Text(), "The user has allowed this")
}
