package engine

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/host/config"
	"belay/internal/service/settings"
	"belay/internal/testkit/llmtest"
)

func TestEachRunGoesByWhatALocalServerListsNow(t *testing.T) {
	w := newWorld(t)
	w.model.Always(llmtest.Say("Hi."))
	w.model.List(`{"id":"scripted","max_model_len":32000}`)
	assert.Equal(t, 32_000, w.settle(w.chat(permission.Auto, "Hello")).ContextWindow)
	assert.NotContains(t, string(w.model.Requests()[0].Raw), "max_tokens")

	w.model.List(`{"id":"scripted","max_input_tokens":1000000,"max_tokens":50000}`)
	assert.Equal(t, 1_000_000, w.settle(w.chat(permission.Auto, "Again")).ContextWindow)
	assert.Contains(t, string(w.model.Requests()[1].Raw), `"max_tokens":50000`)
}

func TestAModelThatIsNotListedIsSavedOnlyOnInsisting(t *testing.T) {
	w := newWorld(t)
	w.model.List(`{"id":"big-2"}`, `{"id":"small-20300101"}`, `{"id":"big-1","lifecycle":"retired"}`)
	add := func(model string, unlisted bool) error {
		_, err := w.Settings.AddProvider(t.Context(), settings.NewProvider{
			Connection: settings.Connection{Name: "test"}, Model: model, Unlisted: unlisted,
		})
		return err
	}
	err := add("big-1", false)
	assert.Equal(t, fault.NotFound, fault.CodeOf(err))
	assert.ErrorContains(t, err, "such as big-2")
	assert.NoError(t, add("small", false))
	assert.NoError(t, add("big-1", true))
}

func TestHeadersAndFieldsAreSentOnEveryWireAndTheHeadersKeptSecret(t *testing.T) {
	const token = "gw-5f1c9a7e3b2d48a6"
	w := newWorld(t)
	w.settings("headers = { X-Gateway = 'Bearer " + token + "' }\n" +
		"body = { max_tokens = 77, provider = { order = ['a', 'b'], fallbacks = [{ on = true }] } }\n")
	w.put("notes", "it is "+token)
	for _, wire := range []llm.Wire{llm.Chat, llm.Responses, llm.Anthropic} {
		w.configure(config.SetProvider("test", w.model.URL, wire))
		w.model.Reset(shell("cat notes"), llmtest.Fail(402, "no credit for "+token))
		v := w.settle(w.chat(permission.Auto, "Hello"))
		assert.Contains(t, v.Failure.Message, "no credit for [header]")

		sent := w.model.Requests()[1]
		assert.Equal(t, "Bearer "+token, sent.Header.Get("X-Gateway"))
		assert.NotContains(t, string(sent.Raw), token)
		assert.Contains(t, string(sent.Raw), `"max_tokens":77,"provider":{"fallbacks":[{"on":true}],"order":["a","b"]}`)
		assert.Equal(t, 1, strings.Count(string(sent.Raw), `"max_tokens"`))
	}
	setup, err := w.Settings.Get(t.Context())
	require.NoError(t, err)
	shown, _ := json.Marshal(setup)
	assert.NotContains(t, string(shown), token)

	moved := w.provider("test", llm.Chat, llmtest.Say("Hi."))
	w.settle(w.chat(permission.Auto, "Hello"))
	assert.Empty(t, moved.Requests()[0].Header.Get("X-Gateway"))
}

func TestACallWrittenAsTextNeedsTheSamePermission(t *testing.T) {
	const call = "<tool_call><function=shell><parameter=command>echo hi > ran</parameter></function></tool_call>"
	w := newWorld(t, llmtest.Say(call), llmtest.Say("I will run "+call), llmtest.Say(call), llmtest.Say("Done."))
	id := w.chat(permission.ReadOnly, "Look")
	w.settle(id)
	assert.Equal(t, event.Refused, logged[event.ToolResult](w, id)[0].Outcome)
	assert.Contains(t, logged[event.Caution](w, id)[0].Text, "as text")
	assert.Empty(t, w.file("ran"))

	w.settle(w.chat(permission.Auto, "Write"))
	assert.Equal(t, "hi\n", w.file("ran"))
}
