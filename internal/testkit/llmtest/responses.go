package llmtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

var responsesDialect = dialect{
	open:  openResponses,
	read:  readItem,
	check: checkItems,
	speak: speakResponses,
	end:   endResponses,

	overload:     `{"type":"response.failed","response":{"status":"failed","error":{"code":"server_is_overloaded","message":"Overloaded"}}}`,
	staleCode:    "invalid_encrypted_content",
	staleMessage: "The encrypted content could not be verified.",
}

func openResponses(r *Request, b body) ([]json.RawMessage, error) {
	if b.Store == nil || *b.Store {
		return nil, errors.New("it lets the server store the conversation")
	}
	r.add(entry{
		messages: []Message{{Role: "system", Content: b.Instructions}},
		units:    []unit{newUnit("system", b.Instructions)},
	})
	return b.Input, nil
}

func readItem(raw json.RawMessage) (entry, error) {
	var item struct {
		Type, Role               string
		CallID                   string `json:"call_id"`
		Content, Summary, Output content
		Encrypted                string `json:"encrypted_content"`
		Function
	}
	err := json.Unmarshal(raw, &item)
	m := Message{Role: "assistant"}
	switch {
	case err != nil:
	case len(item.CallID) > 64:
		err = fmt.Errorf("the call id %q is too long", item.CallID)
	case item.Type == "reasoning" && item.Encrypted == "":
		err = errors.New("it is reasoning without its payload")
	case item.Type == "reasoning":
		m.Reasoning = item.Summary.text
	case item.Type == "function_call":
		m.ToolCalls = []ReplayedCall{{item.CallID, item.Function}}
	case item.Type == "function_call_output":
		m = Message{Role: "tool", ToolCallID: item.CallID, Content: item.Output.text, Images: item.Output.images}
		err = item.Output.only("input_text", "input_image")
	case item.Role == "assistant":
		m.Content, err = item.Content.text, item.Content.only("output_text", "refusal")
	default:
		m = Message{Role: item.Role, Content: item.Content.text, Images: item.Content.images}
		err = item.Content.only("input_text", "input_image")
	}
	u := newUnit(m.Role, string(raw))
	u.thought, u.signature = m.Reasoning, item.Encrypted
	return entry{messages: []Message{m}, units: []unit{u}}, err
}

func checkItems(r *Request) error {
	for i, u := range r.units {
		if u.signature != "" && (i == len(r.units)-1 || r.units[i+1].role != "assistant") {
			return fmt.Errorf("message %d has reasoning without the item that followed it", u.message)
		}
	}
	return nil
}

// output is an item of a response: as it begins, what streams into it, and as it ends.
type output struct{ added, event, streamed, done string }

func outputs(a answer) []output {
	var list []output
	for _, t := range a.thoughts {
		head := fmt.Sprintf(`{"id":"rs_%s","type":"reasoning",`, t.signature)
		list = append(list, output{head + `"summary":[]}`, "reasoning_summary_text", t.text,
			head + fmt.Sprintf(`"summary":[{"type":"summary_text","text":%s}],"encrypted_content":%q}`, encode(t.text),
				t.signature)})
	}
	if a.text != "" {
		head := fmt.Sprintf(`{"id":"msg_%d","type":"message","role":"assistant",`, a.input)
		list = append(list, output{head + `"status":"in_progress","content":[]}`, "output_text", a.text,
			head + fmt.Sprintf(`"status":"completed","content":[{"type":"output_text","annotations":[],"text":%s}]}`,
				encode(a.text))})
	}
	for _, call := range a.calls {
		head := fmt.Sprintf(`{"id":"fc_%s","type":"function_call","call_id":%[1]q,"name":%s,`, call.ID,
			encode(call.Name))
		list = append(list, output{
			head + `"status":"in_progress","arguments":""}`, "function_call_arguments", call.Arguments,
			head + fmt.Sprintf(`"status":"completed","arguments":%s}`, encode(call.Arguments)),
		})
	}
	return list
}

func speakResponses(w http.ResponseWriter, a answer) {
	send(
		w,
		`{"type":"response.created","response":{"object":"response","status":"in_progress","error":null,"output":[],"usage":null}}`,
	)
	for i, o := range outputs(a) {
		sendf(w, `{"type":"response.output_item.added","output_index":%d,"item":%s}`, i, o.added)
		for _, piece := range pieces(o.streamed) {
			sendf(w, `{"type":"response.%s.delta","output_index":%d,"delta":%s}`, o.event, i, encode(piece))
		}
		sendf(w, `{"type":"response.output_item.done","output_index":%d,"item":%s}`, i, o.done)
	}
}

func endResponses(w http.ResponseWriter, a answer) {
	var items []string
	for _, o := range outputs(a) {
		items = append(items, o.done)
	}
	status, why := "completed", `"error":null`
	switch {
	case a.refusal != "":
		status, why = "failed", `"error":{"code":"cyber_policy","message":`+encode(a.refusal)+"}"
	case a.atLimit:
		status, why = "incomplete", `"incomplete_details":{"reason":"max_output_tokens"}`
	}
	sendf(w,
		`{"type":"response.%s","response":{"id":"resp","object":"response","status":%[1]q,%s,"output":[%s],`+
			`"usage":{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d}}}`,
		status, why, strings.Join(items, ","), a.input, a.output, a.input+a.output)
}
