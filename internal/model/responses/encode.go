package responses

import (
	"encoding/json"

	"belay/internal/base/llm"
	"belay/internal/base/text"
	"belay/internal/model/effort"
	"belay/internal/model/transport"
)

// input is an item that Belay writes. It has no id, which the server would look
// for among the items that it stores.
type input struct {
	Type      string   `json:"type"`
	Role      llm.Role `json:"role,omitempty"`
	Phase     string   `json:"phase,omitempty"`
	Content   []part   `json:"content,omitempty"`
	CallID    string   `json:"call_id,omitempty"`
	Name      string   `json:"name,omitempty"`
	Arguments string   `json:"arguments,omitempty"`
	Output    any      `json:"output,omitempty"` // a string or parts
}

type part struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	Refusal  string `json:"refusal,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
	Detail   string `json:"detail,omitempty"`
}

type tool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
	// Strict is false, since by default the server makes every argument required.
	Strict bool `json:"strict"`
}

type reasoning struct {
	Effort  string `json:"effort,omitempty"`
	Summary string `json:"summary,omitempty"`
}

// reasoner matches OpenAI's models that reason.
var reasoner = text.LazyRegexp(`(^|/)(gpt-[5-9]|o\d)`)

type request struct{ transport.Body }

func begin(o transport.Opening) transport.Request {
	r := &request{o.Start()}
	r.Field("store", false)
	if !o.Refused[noEncryption] {
		r.Field("include", []string{"reasoning.encrypted_content"})
	}
	asked := reasoning{Effort: effort.Fit(o.Profile)}
	// Without a summary, a long thought is a blank screen and looks like a stall.
	thinks := asked.Effort != "" || len(o.Tools) > 0 && reasoner().MatchString(o.ID)
	if thinks && asked.Effort != "none" && !o.Refused[noSummary] {
		asked.Summary = "auto"
	}
	if asked != (reasoning{}) {
		r.Field("reasoning", asked)
	}
	if !o.OmitLimit && o.MaxOutput > 0 && !o.Refused[noLimit] {
		r.Field("max_output_tokens", o.MaxOutput)
	}
	if o.CacheKey != "" && !o.Refused[noCacheKey] {
		r.Field("prompt_cache_key", o.CacheKey)
	}
	if len(o.Tools) > 0 {
		r.Literal(`,"tools":[`)
		for _, spec := range o.Tools {
			r.Element(tool{
				Type: "function", Name: spec.Name, Description: spec.Description, Parameters: transport.Schema(spec),
			})
		}
		r.Literal("]")
	}
	r.Write(`,"instructions":`, o.System)
	r.Literal(`,"input":[`)
	return r
}

func (r *request) Parts() ([][]byte, error) { return [][]byte{r.Bytes, []byte("]}")}, r.Err }

func (r *request) Append(m llm.Message) {
	if m.Role == llm.Assistant {
		r.replay(m)
		return
	}
	parts := []part{{Type: "input_text", Text: m.Text}}
	for _, image := range m.Images {
		parts = append(parts, part{Type: "input_image", ImageURL: transport.DataURL(image), Detail: "auto"})
	}
	switch {
	case m.Role == llm.User:
		r.Element(input{Type: "message", Role: llm.User, Content: parts})
	case len(m.Images) == 0:
		r.Element(input{Type: "function_call_output", CallID: m.CallID, Output: m.Text})
	default:
		r.Element(input{Type: "function_call_output", CallID: m.CallID, Output: parts})
	}
}

func (r *request) replay(m llm.Message) {
	if native := transport.Native(m, field); len(native) > 0 {
		for _, item := range native {
			r.Element(item)
		}
		return
	}
	if m.Text != "" {
		r.Element(input{
			Type: "message", Role: llm.Assistant, Phase: m.Phase, Content: []part{{Type: "output_text", Text: m.Text}},
		})
	}
	for _, call := range m.Calls {
		r.Element(input{Type: "function_call", CallID: call.ID, Name: call.Name, Arguments: call.Arguments})
	}
}
