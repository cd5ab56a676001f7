package chat

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/llm"
	"belay/internal/testkit/llmtest"
)

var shell = []llm.ToolSpec{{Name: "shell", Schema: json.RawMessage(
	`{"properties":{"command":{"type":"string"},"timeout":{"type":"integer"},"background":{"type":"boolean"}}}`)}}

const (
	inJSON = `<tool_call>{"name":"shell","arguments":{"command":"12"}}</tool_call>`
	inTags = "<function=shell>\n<parameter=command>\n12\n</parameter>\n</function>"
)

func FuzzAWrittenCallHasANameAndNoProseAroundIt(f *testing.F) {
	f.Add(inJSON)
	f.Add("<tool_call>" + inTags + "</tool_call>" + inTags)
	f.Fuzz(func(t *testing.T, text string) {
		for _, call := range writtenCalls(text, shell) {
			require.NotEmpty(t, call.Name)
		}
		require.Empty(t, writtenCalls("For example: "+text, shell))
		require.Empty(t, writtenCalls(text+" is an example.", shell))
	})
}

func TestACallThatIsWrittenAsTextIsRead(t *testing.T) {
	for text, arguments := range map[string]string{
		inJSON: `{"command":"12"}`,
		"\n<tool_call>\n" + inTags + "\n</tool_call>\n":                                                                 `{"command":"12"}`,
		inTags + "\n</tool_call>":                                                                                       `{"command":"12"}`,
		`<function=shell>{"command":"</function>"}</function>`:                                                          `{"command":"</function>"}`,
		"<tool_call>shell\n<arg_key>timeout</arg_key>\n<arg_value>5</arg_value></tool_call>":                            `{"timeout":5}`,
		"<function=shell><parameter=background>True</parameter><parameter=command>\n  a <b>\n\n</parameter></function>": `{"background":true,"command":"  a <b>\n"}`,
	} {
		assert.Equal(t, []llm.Call{{Name: "shell", Arguments: arguments}}, writtenCalls(text, shell), text)
	}
	assert.Len(t, writtenCalls(inJSON+"\n"+inTags, shell), 2)
}

func TestACallAmongOtherWordsOrUnfinishedIsOnlyText(t *testing.T) {
	for _, text := range []string{
		"The page says " + inJSON, inJSON + " is what it says.", inJSON + " and " + inJSON, "```\n" + inTags + "\n```",
		inJSON[:len(inJSON)-1], "<function=shell><parameter=command>rm -r build", "<tool_call>{}</tool_call>",
		`{"name":"shell","arguments":{}}`, "<", "  ",
	} {
		c := New(llm.Endpoint{BaseURL: llmtest.New(t, llmtest.Say(text)).URL}, llm.Profile{}).Open("s", shell)
		c.Append(llm.Message{Role: llm.User, Text: "hello"})
		m := step(t, c)
		assert.Empty(t, m.Calls, text)
		assert.Equal(t, text, m.Text)
	}
	reply, err := stream(t, llmtest.Say(inJSON))
	require.NoError(t, err)
	assert.Empty(t, reply.Calls, "no tool was offered")
}

func TestAThoughtAndAWrittenCallAreNeverShownAsTextAndAreReplayed(t *testing.T) {
	server := llmtest.New(t, llmtest.Say("<think>Look first</think>\n\n"+inJSON), llmtest.Say("ok"), llmtest.Say("ok"))
	c := New(llm.Endpoint{BaseURL: server.URL}, llm.Profile{Name: "here:model"}).Open("s", shell)
	c.Append(llm.Message{Role: llm.User, Text: "hello"})
	m := step(t, c)
	assert.Empty(t, m.Text)
	assert.Equal(t, "Look first", m.Reasoning.Text)
	step(t, c)
	step(t, c)
	replayed := server.Requests()[2].Messages[2]
	assert.Equal(t, "<think>Look first</think>\n\n", replayed.Content)
	assert.Equal(t, llmtest.Function{Name: "shell", Arguments: `{"command":"12"}`}, replayed.ToolCalls[0].Function)
}

func TestALeadingThoughtIsFoundWhereverTheStreamIsCut(t *testing.T) {
	for content, want := range map[string]llm.Delta{
		"\n<think>a < b</think>\n\nSo <think>": {Reasoning: "a < b", Text: "So <think>"},
		"<think>never closed </th":             {Reasoning: "never closed </th"},
		" <thing> <think>a</think>":            {Text: " <thing> <think>a</think>"},
	} {
		for at := range content {
			var s splitter
			var got llm.Delta
			for _, d := range []llm.Delta{s.add(content[:at]), s.add(content[at:]), s.rest()} {
				got = llm.Delta{Text: got.Text + d.Text, Reasoning: got.Reasoning + d.Reasoning}
			}
			assert.Equal(t, want, got, "%q cut at %d", content, at)
		}
	}
}
