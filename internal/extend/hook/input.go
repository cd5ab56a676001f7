package hook

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/permission"
)

// Occasion is what hooks are told of.
type Occasion struct {
	Event       Event
	Session     string
	Workspace   string
	Project     string
	Model       string
	Mode        permission.Mode
	Turn        string
	Child, Role string // of a subagent

	// Detail is what matchers see when there is no call: a start's source, an
	// end's reason, a compaction's trigger.
	Detail string
	Text   string // the prompt, or the model's last words
	Again  bool   // a Stop hook has already sent the model back

	Call    llm.Call
	Dialect Dialect // of the call's tool; zero if Claude Code has no such tool
	Request permission.Request
	Result  event.Receipt
}

var modes = map[permission.Mode]string{
	permission.ReadOnly: "plan", permission.Ask: "default", permission.Auto: "acceptEdits",
	permission.Full: "bypassPermissions",
}

// Dialect is how Claude Code names a tool, and those of its arguments that differ.
type Dialect struct {
	Name   string
	Fields map[string]string // from Belay's name to Claude Code's
}

// patchTool is Codex's one tool for all edits.
const patchTool = "apply_patch"

func (o Occasion) edits() bool { return o.Call.Name == "write_file" || o.Call.Name == "edit_file" }

// Concerns reports whether a hook is to run or, for a guard that cannot, whether
// it may have been meant to.
func (o Occasion) Concerns(h Hook) bool {
	if h.Event != o.Event || (h.Problem != "" && !h.Guards()) {
		return false
	}
	if h.Problem != "" {
		h.If = "" // which may be the problem
	}
	matches, err := matcher(h.Matcher)
	switch {
	case err != nil:
		return true
	case o.Call.Name == "":
		return o.Detail == "" || matches(o.Detail)
	case h.If != "" &&
		(permission.Policy{
			Mode: permission.Full, Workspace: o.Workspace, Project: o.Project,
			Rules: permission.Rules{Ask: []string{h.If}},
		}).Decide(o.Request).Decision == permission.Allow:
		return false
	case o.edits() && (matches(patchTool) || (h.Codex && (matches("Edit") || matches("Write")))):
		return true
	default:
		return matches(o.toolName()) || matches(o.Call.Name) || o.wantsAgent(h)
	}
}

func (o Occasion) toolName() string { return cmp.Or(o.Dialect.Name, o.Call.Name) }

// agentTool is Claude Code's present name for the tool that it used to call Task.
const agentTool = "Agent"

// wantsAgent reports whether a hook knows the tool that delegates by that name only.
func (o Occasion) wantsAgent(h Hook) bool {
	matches, err := matcher(h.Matcher)
	return err == nil && o.toolName() == "Task" && matches(agentTool) && !matches(o.toolName())
}

// wantsPatch reports whether a hook was written for Codex's edits.
func (o Occasion) wantsPatch(h Hook) bool {
	matches, _ := matcher(h.Matcher)
	return o.edits() && (h.Codex || (matches(patchTool) && !matches(o.toolName())))
}

// input returns what a hook reads on its standard input.
func (o Occasion) input(h Hook) []byte {
	in := map[string]any{
		"session_id": o.Session, "transcript_path": nil, "cwd": o.Workspace, "hook_event_name": o.Event,
		"permission_mode": modes[o.Mode], "model": o.Model, "turn_id": o.Turn,
	}
	if o.Child != "" {
		in["agent_id"], in["agent_type"], in["agent_transcript_path"] = o.Child, o.Role, nil
	}
	switch o.Event {
	case SubagentStart:
	case SessionStart:
		in["source"] = o.Detail
	case SessionEnd:
		in["reason"] = o.Detail
	case UserPromptSubmit:
		in["prompt"] = o.Text
	case PreCompact, PostCompact:
		in["trigger"] = o.Detail
	case Stop, SubagentStop:
		in["stop_hook_active"], in["last_assistant_message"] = o.Again, o.Text
	default:
		arguments := o.toolInput()
		in["tool_name"], in["tool_use_id"], in["tool_input"] = o.toolName(), o.Call.ID, arguments
		if o.wantsAgent(h) {
			in["tool_name"] = agentTool
		}
		if o.wantsPatch(h) {
			in["tool_name"], arguments["command"] = patchTool, o.patch()
		}
		if o.Event == PostToolUse {
			in["tool_response"] = o.toolResponse(h, arguments["file_path"])
		}
	}
	data, _ := json.Marshal(in) // all of it was JSON or is text
	return append(data, '\n')
}

func (o Occasion) toolInput() map[string]any {
	in := rename(decode(o.Call.Arguments), o.Dialect.Fields)
	if o.Dialect.Name == "" {
		return in
	}
	if path, ok := in["file_path"].(string); ok && !filepath.IsAbs(path) {
		in["file_path"] = filepath.Join(o.Workspace, path)
	}
	if edits := o.several(); edits != nil { // so that a guard which reads these two sees every edit
		var olds, news []string
		for _, e := range edits {
			olds, news = append(olds, e.Old), append(news, e.New)
		}
		in["old_string"], in["new_string"] = strings.Join(olds, "\n"), strings.Join(news, "\n")
	}
	if seconds, ok := in["timeout_seconds"].(json.Number); ok {
		value, _ := seconds.Float64()
		in["timeout"] = value * 1000
		delete(in, "timeout_seconds")
	}
	return in
}

// arguments turns a hook's updatedInput back into the tool's own arguments.
func (o Occasion) arguments(updated json.RawMessage) string {
	if o.Dialect.Name == "" {
		return string(updated)
	}
	back := map[string]string{}
	for ours, theirs := range o.Dialect.Fields {
		back[theirs] = ours
	}
	arguments := rename(decode(string(updated)), back)
	if millis, ok := arguments["timeout"].(json.Number); ok {
		value, _ := millis.Float64()
		arguments["timeout_seconds"] = max(-math.MaxInt32, min(value/1000, math.MaxInt32)) // JSON has no infinity
	}
	// Claude Code's tools have these, and scripts fill them in.
	maps.DeleteFunc(arguments, func(name string, _ any) bool {
		return slices.Contains([]string{"timeout", "description", "prompt"}, name)
	})
	data, _ := json.Marshal(arguments)
	return string(data)
}

func decode(text string) map[string]any {
	fields := map[string]any{}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&fields) // the tool judges its arguments
	return fields
}

func rename(fields map[string]any, names map[string]string) map[string]any {
	renamed := map[string]any{}
	for name, value := range fields {
		renamed[cmp.Or(names[name], name)] = value
	}
	return renamed
}

type replacement struct{ Old, New string }

// several returns the edits of a call to edit_file that has a list of them.
func (o Occasion) several() []replacement {
	var call struct{ Edits []replacement }
	if o.edits() && json.Unmarshal([]byte(o.Call.Arguments), &call) == nil && len(call.Edits) > 0 {
		return call.Edits
	}
	return nil
}

func (o Occasion) patch() string {
	var edit struct{ Old, New, Content string }
	_ = json.Unmarshal([]byte(o.Call.Arguments), &edit) // they have been validated
	marked := func(mark, text string) string {
		if text == "" {
			return ""
		}
		return mark + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+mark) + "\n"
	}
	body := "*** Add File: " + o.Request.Subject + "\n" + marked("+", edit.Content)
	if o.Call.Name == "edit_file" {
		edits := o.several()
		if edits == nil {
			edits = []replacement{{edit.Old, edit.New}}
		}
		var hunks strings.Builder
		for _, e := range edits {
			hunks.WriteString("@@\n" + marked("-", e.Old) + marked("+", e.New))
		}
		body = "*** Update File: " + o.Request.Subject + "\n" + hunks.String()
	}
	return "*** Begin Patch\n" + body + "*** End Patch"
}

func (o Occasion) toolResponse(h Hook, path any) any {
	switch {
	case h.Codex:
		return o.Result.Output
	case o.Call.Name == "shell":
		return map[string]any{
			"stdout": o.Result.Output, "stderr": "", "interrupted": false, "exit_code": o.Result.ExitCode,
		}
	default:
		return map[string]any{"filePath": path, "success": o.Result.Outcome == event.OK, "output": o.Result.Output}
	}
}
