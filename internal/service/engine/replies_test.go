package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/host/config"
	"belay/internal/testkit/llmtest"
)

func TestAStrayRefusalDoesNotPauseAGoal(t *testing.T) {
	w := newWorld(t)
	for _, status := range []int{400, 401, 403, 404} {
		w.model.Add(llmtest.Call("get_goal", nil), llmtest.Fail(status, "not now"))
	}
	w.model.Add(claim)
	assert.Equal(t, listing.Complete, w.settle(w.startGoal(permission.Auto, 5)).Status)
}

func TestADeclinedReplyIsCountedExplainedAndLeftToTheNextModel(t *testing.T) {
	w := newWorld(t, claim)
	for _, wire := range []llm.Wire{llm.Anthropic, llm.Responses, llm.Chat} {
		w.provider(string(wire), wire, llmtest.Declined("Looks like malware"))
	}
	w.pool(config.Ordered, "anthropic:a", "responses:b", "chat:c", "test:d")
	id := w.startGoal(permission.Auto, 5)
	assert.Equal(t, listing.Complete, w.settle(id).Status)

	retries, spent := logged[event.ModelRetry](w, id), logged[event.SideRequest](w, id)
	require.Len(t, retries, 3)
	require.Len(t, spent, 3)
	for i := range 3 {
		assert.Contains(t, retries[i].Error, "Looks like malware")
		assert.Greater(t, spent[i].Usage.Input, 1000)
	}
	assert.Contains(t, retries[0].Error, "cyber")
}

func TestAReplyCutAtTheLimitIsContinuedButNotForEver(t *testing.T) {
	w := newWorld(t)
	for _, wire := range []llm.Wire{llm.Anthropic, llm.Responses, llm.Chat} {
		thought := llmtest.AtLimit(llmtest.Thinking("Hmm", llmtest.Say("")))
		server := w.provider("short", wire, thought, llmtest.AtLimit(llmtest.Say("One, ")), llmtest.Say("two."))
		w.configure(config.SetDefaultModel("short:m"))
		id := w.chat(permission.Auto, "Count")
		w.settle(id)
		s, err := w.store.State(id)
		require.NoError(t, err)
		assert.Equal(t, "One, two.", s.Text)
		assert.Contains(t, server.Requests()[2].Last().Content, "cut off")
		require.Len(t, logged[event.Caution](w, id), 1)

		server.Reset(thought, thought, thought, thought)
		assert.Contains(t, w.settle(w.startGoal(permission.Auto, 5)).Goal.Reason.Message, "--max-output")
	}
}
