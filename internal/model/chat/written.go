package chat

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"belay/internal/base/llm"
	"belay/internal/base/text"
	"belay/internal/model/transport"
)

const (
	callOpen, callClose         = "<tool_call>", "</tool_call>"
	functionOpen, functionClose = "<function=", "</function>"
)

var (
	// Qwen's coders write <function=NAME><parameter=KEY>VALUE</parameter></function>.
	functionHead = text.LazyRegexp(`^<function=([\w.-]+)>`)
	parameter    = text.LazyRegexp(`(?s)^\s*<parameter=([\w.-]+)>\n?(.*?)\n?</parameter>`)
	// GLM writes NAME<arg_key>KEY</arg_key><arg_value>VALUE</arg_value>.
	bareHead = text.LazyRegexp(`^([\w.-]+)`)
	keyValue = text.LazyRegexp(`(?s)^\s*<arg_key>([\w.-]+)</arg_key>\s*<arg_value>(.*?)</arg_value>`)
)

// writtenCalls returns the calls that a reply makes in its text, as local models do
// when their server fails to parse them. If the reply holds anything else at all, it
// may be quoting them, and there are none.
func writtenCalls(reply string, tools []llm.ToolSpec) []llm.Call {
	var calls []llm.Call
	for w := (written{reply, tools}); strings.TrimLeft(w.rest, space) != ""; {
		call, whole := w.call()
		if !whole {
			return nil
		}
		calls = append(calls, call)
	}
	return calls
}

// written is text that is being read as calls.
type written struct {
	rest  string
	tools []llm.ToolSpec
}

// skip passes over white space, and then over a tag if that is next.
func (w *written) skip(tag string) (found bool) {
	w.rest, found = strings.CutPrefix(strings.TrimLeft(w.rest, space), tag)
	return found
}

func (w *written) call() (call llm.Call, whole bool) {
	wrapped := w.skip(callOpen)
	w.rest = strings.TrimLeft(w.rest, space)
	if head := w.match(functionHead()); head != nil {
		call.Name = head[1]
		call.Arguments = w.object()
		if call.Arguments == "" {
			call.Arguments = w.arguments(call.Name, parameter())
		}
		whole = w.skip(functionClose)
		w.skip(callClose) // models leave out either half of the outer pair
		return call, whole
	}
	if !wrapped {
		return call, false
	}
	if head := w.match(bareHead()); head != nil {
		call = llm.Call{Name: head[1], Arguments: w.arguments(head[1], keyValue())}
		return call, w.skip(callClose)
	}
	var object struct {
		Name                  string
		Arguments, Parameters transport.Arguments
	}
	err := json.Unmarshal([]byte(w.object()), &object)
	call = llm.Call{Name: object.Name, Arguments: string(cmp.Or(object.Arguments, object.Parameters))}
	return call, err == nil && call.Name != "" && w.skip(callClose)
}

// match passes over a pattern if it is next, and returns its groups.
func (w *written) match(pattern *regexp.Regexp) []string {
	groups := pattern.FindStringSubmatch(w.rest)
	if groups != nil {
		w.rest = w.rest[len(groups[0]):]
	}
	return groups
}

// object passes over a JSON object if one is next, and returns it.
func (w *written) object() string {
	var object json.RawMessage
	decoder := json.NewDecoder(strings.NewReader(w.rest))
	if decoder.Decode(&object) != nil || object[0] != '{' {
		return ""
	}
	w.rest = w.rest[decoder.InputOffset():]
	return string(object)
}

// arguments passes over pairs of a key and a value, and returns them as JSON. The
// values have no quotes, so the tool's schema tells text from the rest.
func (w *written) arguments(tool string, pair *regexp.Regexp) string {
	var schema struct {
		Properties map[string]struct{ Type any }
	}
	for _, spec := range w.tools {
		if spec.Name == tool {
			_ = json.Unmarshal(spec.Schema, &schema) // without one, all is text
		}
	}
	values := map[string]any{}
	for groups := w.match(pair); groups != nil; groups = w.match(pair) {
		key, value := groups[1], groups[2]
		kind := schema.Properties[key].Type
		if kind == "boolean" {
			value = strings.ToLower(value) // as Python writes it
		}
		values[key] = value
		if kind != nil && kind != "string" && json.Valid([]byte(value)) {
			values[key] = json.RawMessage(value)
		}
	}
	var encoded transport.Body
	encoded.Write("", values)
	return string(encoded.Bytes)
}
