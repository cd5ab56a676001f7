package chat

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/llm"
	"belay/internal/model/transport"
	"belay/internal/testkit/llmtest"
)

// step gets a reply and appends it, with a result for each call.
func step(t *testing.T, c llm.Conversation) llm.Message {
	t.Helper()
	reply, err := c.Stream(t.Context(), nil)
	require.NoError(t, err)
	m := llm.Message{
		Role: llm.Assistant, Text: reply.Text, Calls: reply.Calls, Reasoning: reply.Reasoning, Origin: "here:model",
	}
	record(c, m)
	return m
}

func record(c llm.Conversation, m llm.Message) {
	c.Append(m)
	for _, call := range m.Calls {
		c.Append(llm.Message{Role: llm.Tool, CallID: call.ID})
	}
}

// replayed returns the JSON in which a model is sent the last of these messages.
func replayed(t *testing.T, name, id string, history ...llm.Message) string {
	t.Helper()
	server := llmtest.New(t, llmtest.Say("ok"))
	c := New(llm.Endpoint{BaseURL: server.URL}, llm.Profile{Name: name, ID: id}).Open("system", nil)
	for _, m := range history {
		record(c, m)
	}
	step(t, c)
	var body struct{ Messages []json.RawMessage }
	require.NoError(t, json.Unmarshal(server.Requests()[0].Raw, &body))
	return string(body.Messages[len(body.Messages)-1-len(history[len(history)-1].Calls)])
}

func TestEachRequestExtendsTheLastByteForByte(t *testing.T) {
	server := llmtest.New(t, llmtest.Call("read", `{"path":"a"}`), llmtest.Say("ok"))
	tools := []llm.ToolSpec{{Name: "read", Description: "Reads.", Schema: json.RawMessage(`{"type":"object"}`)}}
	c := New(llm.Endpoint{BaseURL: server.URL + "/"}, llm.Profile{Name: "here:model", ID: "model"}).
		Open("Be <brief>.", tools)
	c.Append(llm.Message{Role: llm.User, Text: "é\xff"})
	step(t, c)
	step(t, c)

	first, second := server.Requests()[0].Raw, server.Requests()[1].Raw
	assert.True(t, bytes.HasPrefix(second, bytes.TrimSuffix(first, []byte(bodyEnd))))
	assert.JSONEq(t, `{
		"model": "model", "stream": true, "stream_options": {"include_usage": true},
		"tools": [{"type": "function", "function": {"name": "read", "description": "Reads.", "parameters": {"type": "object"}}}],
		"messages": [
			{"role": "system", "content": "Be <brief>."},
			{"role": "user", "content": "é\ufffd"},
			{"role": "assistant", "content": null, "tool_calls": [
				{"id": "call_2_0", "type": "function", "function": {"name": "read", "arguments": "{\"path\":\"a\"}"}}]},
			{"role": "tool", "tool_call_id": "call_2_0", "content": "(empty)"}]}`, string(second))
}

func TestReasoningGoesBackInItsOwnFieldToItsOwnModel(t *testing.T) {
	for _, field := range []string{"reasoning_content", "reasoning"} {
		server := llmtest.New(t, llmtest.Events(says(`"`+field+`":"h"`), says(`"`+field+`":"m","content":"a"`), done))
		m := step(t, open(llm.Endpoint{BaseURL: server.URL}))
		assert.JSONEq(t, `{"role":"assistant","content":"a","`+field+`":"hm"}`, replayed(t, "here:model", "model", m))
		assert.JSONEq(t, `{"role":"assistant","content":"a"}`, replayed(t, "there:model", "model", m))
	}
}

func TestAModelThatThinksGetsTheFieldOnEveryLaterMessage(t *testing.T) {
	plain := llm.Message{Role: llm.Assistant, Text: "a", Origin: "m"}
	thought := plain
	thought.Reasoning = llm.Reasoning{Text: "hm", Field: "reasoning_content"}
	assert.JSONEq(t, `{"role":"assistant","content":"a","reasoning_content":""}`, replayed(t, "m", "m", thought, plain))
}

func TestASignatureGoesBackOnItsOwnCallToItsOwnModel(t *testing.T) {
	const signature = `"extra_content":{"google":{"thought_signature":"abc"}},`
	calls := func(extra string) string {
		return `"tool_calls":[{` + extra + `"id":"a","type":"function","function":{"name":"f","arguments":"{}"}},` +
			`{"id":"b","type":"function","function":{"name":"f","arguments":"{}"}}]`
	}
	message := func(extra string) string { return `{"role":"assistant","content":null,` + calls(extra) + `}` }
	m := step(t, open(llm.Endpoint{BaseURL: llmtest.New(t, llmtest.Events(says(calls(signature)), done)).URL}))

	assert.JSONEq(t, message(signature), replayed(t, "here:model", "gemini-3", m))
	assert.JSONEq(t, message(""), replayed(t, "other", "gpt", m))
	assert.JSONEq(t, message(unsigned[1:len(unsigned)-1]+","), replayed(t, "other", "gemini-3", m))
}

func TestABrokenCallIsKeptAsWrittenButReplayedWhole(t *testing.T) {
	for _, arguments := range []string{`{"path":"a","content":"hel`, `[1]`, `"text"`, `{"a":1}{"a":2}`} {
		m := step(t, open(llm.Endpoint{BaseURL: llmtest.New(t, llmtest.Call("my tool", arguments)).URL}))
		assert.Equal(t, []llm.Call{{ID: "call_2_0", Name: "my tool", Arguments: arguments}}, m.Calls)
		assert.Contains(t, replayed(t, "here:model", "model", m), `{"name":"my_tool","arguments":"{}"}`)
	}
}

func TestAnEmptyReplyIsReplayedWithContent(t *testing.T) {
	assert.JSONEq(t, `{"role":"assistant","content":"(empty)"}`,
		replayed(t, "m", "m", llm.Message{Role: llm.Assistant, Text: "\n"}))
}

func TestAnIDThatTheServerReusesIsReplaced(t *testing.T) {
	server := llmtest.New(t)
	server.Always(llmtest.Events(says(`"tool_calls":[{"id":"call_0","function":{"name":"f"}}]`), done))
	c := open(llm.Endpoint{BaseURL: server.URL})
	assert.Equal(t, "call_0", step(t, c).Calls[0].ID)
	assert.Regexp(t, `^[A-Z0-9]{9}$`, step(t, c).Calls[0].ID)
}

func TestASchemaThatIsNotJSONFailsWithoutARequest(t *testing.T) {
	c := New(llm.Endpoint{BaseURL: llmtest.New(t).URL}, llm.Profile{Name: "m", ID: "m"}).
		Open("", []llm.ToolSpec{{Schema: []byte("{")}})
	_, err := c.Stream(t.Context(), nil)
	assert.Equal(t, llm.BadRequest, failure(t, err).Kind)
}

func TestEachHostIsAskedInItsOwnDialect(t *testing.T) {
	for _, c := range [][4]string{
		{openAI, "gpt-5", "max", `,"max_completion_tokens":9,"reasoning_effort":"high","prompt_cache_key":"k"`},
		{
			openRouter, "anthropic/claude-opus-5", "low",
			`,"max_tokens":9,"reasoning":{"effort":"low"},"cache_control":{"type":"ephemeral"}`,
		},
		{deepSeek, "deepseek-v4-pro", "none", `,"max_tokens":9,"thinking":{"type":"disabled"}`},
		{"api.z.ai", "glm-4.7", "high", `,"max_tokens":9,"thinking":{"type":"enabled"}`},
		{"dashscope-intl.aliyuncs.com", "qwen3-max", "none", `,"max_tokens":9,"enable_thinking":false`},
		{"localhost", "qwen3", "", `,"max_tokens":9`},
	} {
		profile := llm.Profile{ID: c[1], Effort: c[2], CacheKey: "k", MaxOutput: 9}
		parts, err := begin(transport.Opening{Host: c[0], Profile: profile}).Parts()
		require.NoError(t, err)
		assert.Contains(t, string(parts[0]), `{"include_usage":true}`+c[3]+`,"messages"`)
	}
}

// afterAResult makes three requests, of which the last has a user's message straight after a result.
func afterAResult(t *testing.T, server *llmtest.Server, id string) *llmtest.Request {
	c := New(llm.Endpoint{BaseURL: server.URL}, llm.Profile{Name: "here:model", ID: id}).Open("system", nil)
	c.Append(llm.Message{Role: llm.User, Text: "hello"})
	step(t, c)
	step(t, c)
	c.Append(llm.Message{Role: llm.User, Text: "Round 2"})
	step(t, c)
	return server.Requests()[len(server.Requests())-1]
}

func TestMistralsModelsGetAReplyBetweenAResultAndTheUser(t *testing.T) {
	call := llmtest.Call("f", nil)
	known := afterAResult(t, llmtest.New(t, call, call, call), "mistralai/devstral-2")

	refusal := llmtest.Fail(400, `{"message":"Unexpected role 'user' after role 'tool'"}`)
	server := llmtest.New(t, call, call, refusal, call)
	server.ExpectNewPrefix()
	assert.Equal(t, known.Messages, afterAResult(t, server, "an-alias").Messages)
}

func TestClaudeBehindAGatewayGetsCacheMarkersUnlessTheyAreRefused(t *testing.T) {
	call := llmtest.Call("f", nil)
	sent := string(afterAResult(t, llmtest.New(t, call, call, call), "claude-opus-5").Raw)
	assert.Equal(t, 3, strings.Count(sent, marker))
	assert.Contains(t, sent, `"text":"system"`+marker)
	assert.Contains(t, sent, `"text":"Round 2"`+marker)

	server := llmtest.New(t, llmtest.Fail(400, "unknown field cache_control"), call, call, call)
	assert.NotContains(t, string(afterAResult(t, server, "claude-opus-5").Raw), marker)
}

func TestARefusedLimitIsRenamedAndThenDropped(t *testing.T) {
	server := llmtest.New(t, llmtest.Fail(400, "'max_tokens' is not supported. Use 'max_completion_tokens'."),
		llmtest.Fail(400, "max_completion_tokens is too large"), llmtest.Say("ok"))
	c := New(llm.Endpoint{BaseURL: server.URL}, llm.Profile{ID: "m", MaxOutput: 9}).Open("s", nil)
	c.Append(llm.Message{Role: llm.User, Text: "hello"})
	step(t, c)
	assert.Contains(t, string(server.Requests()[1].Raw), `"max_completion_tokens":9`)
	assert.NotContains(t, string(server.Requests()[2].Raw), "max_")
}
