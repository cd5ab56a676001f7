package anthropic

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/llm"
	"belay/internal/model/transport"
	"belay/internal/testkit/llmtest"
)

const (
	started = `{"type":"message_start","message":{"usage":{"input_tokens":10,"cache_read_input_tokens":60,"cache_creation_input_tokens":30}}}`
	call    = `{"type":"tool_use","id":"a","name":"f","input":{}}`
)

var hello = llm.Message{Role: llm.User, Text: "hello"}

func starts(index int, block string) string {
	return fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, index, block)
}

func arguments(text string) string {
	return fmt.Sprintf(`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":%q}}`,
		text)
}

func stops(reason string) string {
	return fmt.Sprintf(
		`{"type":"message_delta","delta":{"stop_reason":%q},"usage":{"input_tokens":null,"output_tokens":7}}`, reason)
}

func open(server *llmtest.Server, id, effort string) llm.Conversation {
	c := New(llm.Endpoint{
		BaseURL: strings.TrimSuffix(server.URL, "/v1"),
	}, llm.Profile{Name: "m", ID: id, Effort: effort}).Open("s", nil)
	c.Append(hello)
	return c
}

func stream(t *testing.T, turn llmtest.Turn) (llm.Reply, error) {
	return open(llmtest.New(t, turn), "m", "").Stream(t.Context(), nil)
}

func sent(t *testing.T, server *llmtest.Server, c llm.Conversation) string {
	t.Helper()
	server.Add(llmtest.Say("ok"))
	_, err := c.Stream(t.Context(), nil)
	require.NoError(t, err)
	return string(server.Requests()[len(server.Requests())-1].Raw)
}

func addStep(c llm.Conversation, name string, calls int) {
	m := llm.Message{Role: llm.Assistant}
	for i := range calls {
		m.Calls = append(m.Calls, llm.Call{ID: fmt.Sprint(name, i), Name: "f"})
	}
	c.Append(m)
	for _, call := range m.Calls {
		c.Append(llm.Message{Role: llm.Tool, CallID: call.ID, Text: call.ID})
	}
}

func TestSignedBlocksAreKeptInOrderEvenWithoutText(t *testing.T) {
	blocks := []string{
		`{"type":"thinking","thinking":"","signature":"s1"}`, `{"type":"text","text":"a"}`,
		`{"type":"redacted_thinking","data":"xyz"}`, `{"type":"thinking","thinking":"b","signature":"s2"}`, call,
	}
	events := []string{started, starts(0, `{"type":"text","text":""}`), `{"type":"of_the_future"}`}
	for i, block := range blocks {
		events = append(events, starts(i+1, block))
	}
	list := "[" + strings.Join(blocks, ",") + "]"
	whole := func(w http.ResponseWriter, _ *llmtest.Request) {
		_, _ = io.WriteString(w, `{"type":"message","content":`+list+`,"stop_reason":"tool_use",`+
			`"usage":{"input_tokens":10,"cache_read_input_tokens":60,"cache_creation_input_tokens":30,"output_tokens":7}}`)
	}
	for _, turn := range []llmtest.Turn{llmtest.Events(append(events, stops("tool_use"))...), whole} {
		reply, err := stream(t, turn)
		require.NoError(t, err)
		assert.Equal(t, llm.Reply{
			Text: "a", Calls: []llm.Call{{ID: "a", Name: "f", Arguments: "{}"}},
			Reasoning: llm.Reasoning{Text: "b", Field: field, Native: []byte(list)},
			Usage:     llm.Usage{Input: 100, Cached: 60, Written: 30, Output: 7},
		}, reply)
	}
}

func TestACutCallNeverLooksWhole(t *testing.T) {
	for written, want := range map[string]string{"": "", `{"a":"hel`: `{"a":"hel`, `{"a":"hel"}`: ""} {
		reply, err := stream(t, llmtest.Events(started, starts(0, call), arguments(written), stops("max_tokens")))
		require.NoError(t, err)
		assert.Equal(t, []any{true, want}, []any{reply.Cut, reply.Calls[0].Arguments})
	}
}

func TestAStreamThatMakesNoSenseIsAnError(t *testing.T) {
	for says, events := range map[string][]string{
		"content filter": {started, stops("refusal")},
		"had not begun":  {started, arguments("{}"), stops("tool_use")},
		"twice":          {started, starts(0, call), started, stops("tool_use")},
		"broke off":      {started, starts(0, call), "[DONE]"},
		"held no reply":  {`{"type":"message_stop"}`},
	} {
		_, err := stream(t, llmtest.Events(events...))
		assert.ErrorContains(t, err, says)
	}
}

func TestAMarkerStaysWhereTheLastRequestEnded(t *testing.T) {
	server := llmtest.New(t)
	c := open(server, "m", "")
	for _, name := range []string{"a", "b", "c"} {
		sent(t, server, c)
		addStep(c, name, 30)
	}
	body := sent(t, server, c)
	for _, end := range []string{`"text":"s"`, `"a29"}]`, `"b29"}]`, `"c29"}]`} {
		assert.Contains(t, body, end+marker)
	}
}

func TestEffortIsAskedForAsEachGenerationTakesIt(t *testing.T) {
	for _, c := range [][3]string{
		{"claude-opus-4-7", "", `"thinking":{"type":"adaptive","display":"summarized"}`},
		{"claude-opus-4-5", "", ""},
		{"claude-3-5-haiku-20241022", "high", ""},
		{"claude-3-7-sonnet-20250219", "minimal", `"budget_tokens":1024`},
		{"claude-sonnet-4-20250514", "max", `"budget_tokens":16000`},
		{"us.anthropic.claude-haiku-4-5-20251001-v1:0", "low", `"budget_tokens":4096`},
		{"kimi-k3", "medium", `"budget_tokens":10000`},
		{"claude-opus-4-6", "xhigh", `"effort":"high"`},
		{"anthropic/claude-opus-4.7", "xhigh", `"effort":"xhigh"`},
		{"claude-sonnet-5", "minimal", `"effort":"low"`},
		{"claude-sonnet-5", "none", `"disabled"`},
		{"claude-sonnet-5-5", "none", `"effort":"low"`},
		{"claude-fable-5", "none", `"effort":"low"`},
	} {
		body := opened(t, transport.Opening{Profile: llm.Profile{ID: c[0], Effort: c[1], MaxOutput: 32_000}})
		assert.Contains(t, body, c[2], c)
		assert.Equal(t, c[2] != "", strings.Contains(body, "thinking"), c)
	}
}

func opened(t *testing.T, o transport.Opening) string {
	o.Tools = []llm.ToolSpec{{Name: "f"}}
	parts, err := begin(o).Parts()
	require.NoError(t, err)
	return string(bytes.Join(parts, nil))
}

func TestOnlyAnthropicItselfIsAskedToStreamArgumentsEagerly(t *testing.T) {
	assert.Contains(t, opened(t, transport.Opening{Host: "api.anthropic.com"}), `"eager_input_streaming":true`)
	assert.NotContains(t, opened(t, transport.Opening{Host: "gateway.test"}), "eager")
}

func TestATurnThatBeganWithoutThinkingEndsWithoutABudget(t *testing.T) {
	server := llmtest.New(t)
	c := open(server, "claude-haiku-4-5", "high")
	assert.Contains(t, sent(t, server, c), "budget_tokens")
	addStep(c, "a", 1)
	assert.NotContains(t, sent(t, server, c), "budget_tokens")
	c.Append(llm.Message{Role: llm.Assistant, Text: "done"})
	c.Append(hello)
	assert.Contains(t, sent(t, server, c), "budget_tokens")
}
