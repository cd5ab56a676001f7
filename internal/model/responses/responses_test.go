package responses

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/llm"
	"belay/internal/testkit/llmtest"
)

const (
	thought   = `{"type":"reasoning","id":"rs_1","summary":[{"type":"summary_text","text":"hm"}],"encrypted_content":"x"}`
	message   = `{"type":"message","role":"assistant","phase":"commentary","content":[{"type":"output_text","text":"a"}]}`
	call      = `{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}`
	completed = `{"type":"response.completed","response":{}}`
	limited   = `{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}}`
)

func added(item string) string { return `{"type":"response.output_item.added","item":` + item + `}` }
func done(item string) string  { return `{"type":"response.output_item.done","item":` + item + `}` }

func ask(t *testing.T, server *llmtest.Server) (llm.Reply, error) {
	c := New(llm.Endpoint{BaseURL: server.URL}, llm.Profile{
		ID: "gpt-5.2", Effort: "max", CacheKey: "k",
	}).Open("s", []llm.ToolSpec{{Name: "f"}})
	c.Append(llm.Message{Role: llm.User, Text: "hello"})
	return c.Stream(t.Context(), nil)
}

func TestARequestLosesOnlyTheFieldsThatAreRefused(t *testing.T) {
	server := llmtest.New(t, llmtest.Fail(400, `{"error":{"param":"reasoning.summary"}}`),
		llmtest.Fail(422, "unknown: prompt_cache_key"), llmtest.Say("ok"))
	_, err := ask(t, server)
	require.NoError(t, err)
	const rest = `"model":"gpt-5.2","stream":true,"store":false,"include":["reasoning.encrypted_content"],"instructions":"s",
		"tools":[{"type":"function","name":"f","parameters":{"type":"object","properties":{}},"strict":false}],
		"input":[{"type":"message","role":"user","content":[{"type":"input_text","text":"hello"}]}]}`
	assert.JSONEq(t, `{"reasoning":{"effort":"xhigh","summary":"auto"},"prompt_cache_key":"k",`+rest,
		string(server.Requests()[0].Raw))
	assert.JSONEq(t, `{"reasoning":{"effort":"xhigh"},`+rest, string(server.Requests()[2].Raw))
}

func TestItemsAreReadWhereverTheyArrive(t *testing.T) {
	const usage = `"usage":{"input_tokens":100,"output_tokens":7,"input_tokens_details":{"cached_tokens":60,"cache_write_tokens":30}}`
	const list = "[" + thought + "," + message + "," + call + "]"
	const whole = `{"object":"response","status":"completed","error":null,"output":` + list + `,` + usage + `}`
	for name, turn := range map[string]llmtest.Turn{
		"one by one": llmtest.Events(done(thought), done(message), done(call),
			`{"type":"response.completed","response":{"output":[],`+usage+`}}`),
		"at the end": llmtest.Events(added(call), `{"type":"response.completed","response":`+whole+`}`),
		"no stream":  func(w http.ResponseWriter, _ *llmtest.Request) { _, _ = io.WriteString(w, whole) },
	} {
		reply, err := ask(t, llmtest.New(t, turn))
		require.NoError(t, err, name)
		assert.Equal(t, llm.Reply{
			Text: "a", Phase: "commentary", Calls: []llm.Call{{ID: "a", Name: "f", Arguments: "{}"}},
			Reasoning: llm.Reasoning{Text: "hm", Field: field, Native: []byte(list)},
			Usage:     llm.Usage{Input: 100, Cached: 60, Written: 30, Output: 7},
		}, reply, name)
	}
}

func TestReasoningThatWouldBeRefusedIsNotKept(t *testing.T) {
	for _, events := range [][]string{
		{done(`{"type":"reasoning","id":"rs_1","encrypted_content":null}`), done(message), completed},
		{done(thought), completed},
		{done(thought), added(call), limited},
	} {
		reply, err := ask(t, llmtest.New(t, llmtest.Events(events...)))
		require.NoError(t, err)
		assert.Empty(t, reply.Reasoning.Native, events)
	}
}

func TestACutCallNeverLooksWhole(t *testing.T) {
	for _, events := range [][]string{
		{added(call), limited},
		{added(call), done(call), limited},
		{done(`{"status":"incomplete",` + call[1:]), completed},
	} {
		reply, err := ask(t, llmtest.New(t, llmtest.Events(events...)))
		require.NoError(t, err)
		assert.Equal(t, llm.Reply{Calls: []llm.Call{{ID: "a", Name: "f"}}, Cut: true}, reply, events)
	}
}

func TestAFailureAfterTheHeadersIsNeverAReply(t *testing.T) {
	for says, last := range map[string]string{
		"unfinished":        completed,
		"broke off":         `{"type":"keepalive"}`,
		"limiting requests": `{"type":"error","code":"rate_limit_exceeded","message":"x"}`,
		"too long":          `{"type":"response.failed","response":{"error":{"code":"context_length_exceeded"}}}`,
		"ended as failed":   `{"type":"response.failed","response":{}}`,
		"content filter":    `{"type":"response.incomplete","response":{"incomplete_details":{"reason":"content_filter"}}}`,
	} {
		_, err := ask(t, llmtest.New(t, llmtest.Events(added(call), last)))
		assert.ErrorContains(t, err, says)
	}
}

func TestASummaryIsAskedForByDefaultAndAPhaseGoesBackToItsOwnModel(t *testing.T) {
	server := llmtest.New(t, llmtest.Say("ok"))
	c := New(llm.Endpoint{BaseURL: server.URL}, llm.Profile{Name: "mine", ID: "gpt-6-sol"}).
		Open("s", []llm.ToolSpec{{Name: "f"}})
	for origin, phase := range map[string]string{"mine": "final_answer", "other": "commentary"} {
		c.Append(llm.Message{Role: llm.Assistant, Text: "a", Origin: origin, Phase: phase})
		c.Append(llm.Message{Role: llm.User, Text: "hello"})
	}
	_, err := c.Stream(t.Context(), nil)
	require.NoError(t, err)
	sent := string(server.Requests()[0].Raw)
	assert.Contains(t, sent, `"reasoning":{"summary":"auto"}`)
	assert.Contains(t, sent, `"phase":"final_answer"`)
	assert.NotContains(t, sent, "commentary")
}
