package llmtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

var chatDialect = dialect{
	open:  func(_ *Request, b body) ([]json.RawMessage, error) { return b.Messages, nil },
	read:  readChat,
	check: checkChat,
	speak: speakChat, end: endChat,

	overload:  `{"error":{"code":503,"message":"Overloaded"},"choices":[]}`,
	staleCode: "invalid_signature", staleMessage: "Corrupted thought signature.",
}

// checkChat has the rules of Claude and of Mistral's models, at whichever host.
func checkChat(r *Request) error {
	if r.markers > 4 {
		return fmt.Errorf("it has %d cache markers; the limit is 4", r.markers)
	}
	for i := 1; i < len(r.Messages) && strings.Contains(r.Model, "stral"); i++ {
		if r.Messages[i].Role == "user" && r.Messages[i-1].Role == "tool" {
			return fmt.Errorf("message %d: Unexpected role 'user' after role 'tool'", i)
		}
	}
	return nil
}

func readChat(raw json.RawMessage) (entry, error) {
	var m struct {
		Message
		Content          content                            `json:"content"`
		ReasoningContent string                             `json:"reasoning_content"`
		Details          []struct{ Text, Signature string } `json:"reasoning_details"`
	}
	if err := json.Unmarshal(raw, &m); err != nil {
		return entry{}, err
	}
	m.Message.Content, m.Images = m.Content.text, m.Content.images
	m.Reasoning += m.ReasoningContent
	e := entry{messages: []Message{m.Message}, markers: strings.Count(string(raw), marker)}
	e.units = []unit{newUnit(m.Role, strings.ReplaceAll(string(raw), marker, ""))}
	for _, detail := range m.Details {
		e.units = append(e.units, unit{role: m.Role, thought: detail.Text, signature: detail.Signature})
	}
	if m.Role == "user" {
		return e, m.Content.only("text", "image_url")
	}
	return e, m.Content.only("text")
}

// speakChat signs reasoning as OpenRouter does.
func speakChat(w http.ResponseWriter, a answer) {
	delta := func(fields string, args ...any) {
		sendf(w, `{"choices":[{"index":0,"delta":{%s}}]}`, fmt.Sprintf(fields, args...))
	}
	delta(`"role":"assistant"`)
	for i, t := range a.thoughts {
		for _, piece := range pieces(t.text) {
			delta(`"reasoning":%s,"reasoning_details":[{"type":"reasoning.text","index":%d,"text":%[1]s}]`,
				encode(piece), i)
		}
		delta(`"reasoning_details":[{"type":"reasoning.text","index":%d,"signature":%q}]`, i, t.signature)
	}
	for _, piece := range pieces(a.text) {
		delta(`"content":%s`, encode(piece))
	}
	for i, call := range a.calls {
		delta(`"tool_calls":[{"index":%d,"id":%q,"type":"function","function":%s}]`, i, call.ID,
			encode(Function{Name: call.Name}))
		for _, piece := range pieces(call.Arguments) {
			delta(`"tool_calls":[{"index":%d,"function":%s}]`, i, encode(Function{Arguments: piece}))
		}
	}
}

func endChat(w http.ResponseWriter, a answer) {
	reason, delta := "stop", "{}"
	switch {
	case a.refusal != "":
		reason, delta = "content_filter", `{"refusal":`+encode(a.refusal)+"}"
	case a.atLimit:
		reason = "length"
	case len(a.calls) > 0:
		reason = "tool_calls"
	}
	sendf(w, `{"choices":[{"index":0,"delta":%s,"finish_reason":%q}]}`, delta, reason)
	sendf(w, `{"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`, a.input, a.output)
	send(w, "[DONE]")
}
