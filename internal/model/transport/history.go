package transport

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"belay/internal/base/llm"
	"belay/internal/base/text"
)

const (
	// NoContent stands in for an empty message, which strict servers refuse.
	NoContent = "(empty)"
	// unseen stands in for each image, to a model that reads none.
	unseen = "\n[An image is left out here: this model cannot see images.]"
	// idLength is the one length of id that Mistral accepts.
	idLength = 9
)

var (
	// unsafeInName matches what OpenAI refuses in a function's name, even in history.
	unsafeInName = text.LazyRegexp(`[^a-zA-Z0-9_-]`)
	// portableID has Anthropic's alphabet and OpenAI's length.
	portableID = text.LazyRegexp(`^[a-zA-Z0-9_-]{1,40}$`)
	mistralID  = text.LazyRegexp(`^[a-zA-Z0-9]{9}$`)
)

// history is a conversation's messages as one model may be sent them.
type history struct {
	profile  llm.Profile
	validID  *regexp.Regexp
	anyOwnID bool // some chat templates read meaning into the model's own ids
	messages []llm.Message
	ids      map[string]string // each call's id, to the one that is sent
}

func newHistory(p llm.Profile, s Server) *history {
	h := &history{profile: p, validID: portableID(), anyOwnID: s.wire != llm.Anthropic, ids: map[string]string{}}
	if s.Host() == "api.mistral.ai" {
		h.validID, h.anyOwnID = mistralID(), false
	}
	return h
}

func (h *history) add(m llm.Message) llm.Message {
	m = h.fit(m)
	h.messages = append(h.messages, m)
	return m
}

// fit makes a message valid, however badly a model wrote it. The result has text
// or calls, and its Origin and what a provider added only if they are this model's.
func (h *history) fit(m llm.Message) llm.Message {
	m.Calls = slices.Clone(m.Calls)
	own := m.Origin == h.profile.Name
	if !own {
		disown(&m)
		m.Phase = ""
	}
	for i, call := range m.Calls {
		id := call.ID
		if (!own || !h.anyOwnID) && !h.validID.MatchString(id) {
			hash := sha256.Sum256([]byte(id))
			id = base32.StdEncoding.EncodeToString(hash[:])[:idLength]
		}
		h.ids[call.ID] = id
		m.Calls[i] = Replayable(call)
		m.Calls[i].ID = id
	}
	m.CallID = cmp.Or(h.ids[m.CallID], m.CallID)
	if h.profile.Blind && len(m.Images) > 0 {
		m.Text, m.Images = strings.TrimLeft(m.Text+strings.Repeat(unseen, len(m.Images)), "\n"), nil
	}
	if strings.TrimSpace(m.Text) == "" {
		m.Text = ""
		if len(m.Calls) == 0 {
			m.Text = NoContent
		}
	}
	return m
}

// dropSigned removes all signed reasoning, since each piece is bound to those
// before it. It reports whether there was any.
func (h *history) dropSigned() (dropped bool) {
	for i, m := range h.messages {
		if len(m.Reasoning.Native) > 0 ||
			slices.ContainsFunc(m.Calls, func(c llm.Call) bool { return len(c.Extra) > 0 }) {
			disown(&h.messages[i])
			dropped = true
		}
	}
	return dropped
}

func disown(m *llm.Message) {
	m.Origin, m.Reasoning = "", llm.Reasoning{}
	for i := range m.Calls {
		m.Calls[i].Extra = nil
	}
}

// Replayable returns a call with a name and arguments that no server refuses.
func Replayable(call llm.Call) llm.Call {
	if !IsObject(call.Arguments) {
		call.Arguments = "{}"
	}
	name := cmp.Or(unsafeInName().ReplaceAllString(call.Name, "_"), "unnamed")
	call.Name = name[:min(len(name), 64)]
	return call
}

// IsObject reports whether text is one whole JSON object.
func IsObject(text string) bool {
	return strings.HasSuffix(strings.TrimSpace(text), "}") && json.Valid([]byte(text))
}

// Native returns the blocks of a message's signed reply. It returns none if they
// came in another wire's field, or no longer make the message's calls.
func Native(m llm.Message, field string) []json.RawMessage {
	var blocks []json.RawMessage
	var heads []struct {
		Type, ID string
		CallID   string `json:"call_id"`
	}
	if m.Reasoning.Field != field || json.Unmarshal(m.Reasoning.Native, &blocks) != nil ||
		json.Unmarshal(m.Reasoning.Native, &heads) != nil {
		return nil
	}
	var ids []string
	for _, head := range heads {
		if head.Type == "tool_use" || head.Type == "function_call" {
			ids = append(ids, cmp.Or(head.CallID, head.ID))
		}
	}
	if !slices.EqualFunc(ids, m.Calls, func(id string, call llm.Call) bool { return id == call.ID }) {
		return nil
	}
	return blocks
}
