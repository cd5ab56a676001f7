package acpclient_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/question"
	"belay/internal/testkit/acptest"
	"belay/internal/work/acpclient"
)

// asksToRun asks about a command, and says nothing of it afterwards.
var asksToRun = acptest.Step{Request: &acptest.Message{Method: "session/request_permission", Params: raw(`{
	"toolCall": {"toolCallId": "c", "kind": "execute", "rawInput": {"command": "make"}},
	"options": [{"optionId": "y", "kind": "allow_once"}, {"optionId": "n", "kind": "reject_once"}]
}`)}}

func TestALostAnswerEndsThePromptAndNotTheAgent(t *testing.T) {
	t.Parallel()
	for _, decision := range []question.Decision{question.Once, question.Deny} {
		r := playing(t, steps{asksToRun, {Hang: true}}, steps{{Say: "Here."}})
		r.options.AnswerPatience = time.Second
		r.answer(decision, "")
		_, err := r.try(t.Context())
		lost, is := errors.AsType[acpclient.LostAnswer](err)
		require.True(t, is, "%v", err)
		assert.Equal(t, "make", lost.Call.Command)
		assert.Equal(t, decision == question.Once, lost.Allowed)

		r.prompt()
		assert.Equal(t, []string{"start c", "permit make", "sent", "finish c failed=true", "say Here."}, r.heard)
	}
}

func TestASilentAgentIsEndedAsDead(t *testing.T) {
	t.Parallel()
	r := playing(t, steps{{Say: "Working."}, {Hang: true}})
	r.options.Patience = time.Second
	_, err := r.try(t.Context())
	setback, is := errors.AsType[acpclient.Setback](err)
	require.True(t, is, "%v", err)
	assert.True(t, setback.Died)
	assert.ErrorContains(t, err, "it sent nothing for")
	assert.False(t, r.agent.Alive())
}

func TestNeitherASlowUserNorASlowCommandIsALostAnswer(t *testing.T) {
	t.Parallel()
	r := playing(t, steps{asksToRun, {Update: raw(`{"sessionUpdate": "tool_call_update", "toolCallId": "c"}`)},
		{Run: "sleep 6"}})
	r.options.AnswerPatience = 5 * time.Second
	r.decide = func(context.Context) (question.Reply, error) {
		time.Sleep(6 * time.Second)
		return question.Reply{Decision: question.Once, Sent: func() {}}, nil
	}
	assert.Equal(t, "end_turn", r.prompt().Reason)
}
