package acpclient

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"belay/internal/host/process"
)

const maxOutput = 32 << 10

// A callChange has the fields of a tool call that are to be replaced.
type callChange struct {
	ToolCallID          string
	Title, Kind, Status string
	RawInput, RawOutput json.RawMessage
	Locations           []struct{ Path string }
	Content             []callContent
	Meta                callMeta `json:"_meta"`
}

func (s callChange) ended() bool {
	return s.Status == "completed" || s.Status == "failed" || s.Status == "cancelled"
}

// callMeta is how the adapters of Claude Code and Codex say which tool is called,
// and how Codex's tells of a command.
type callMeta struct {
	ClaudeCode struct{ ToolName string }
	IsMCP      bool                  `json:"is_mcp_tool_call"`
	Terminal   json.RawMessage       `json:"terminal_info"`
	Printed    struct{ Data string } `json:"terminal_output_delta"`
}

type callContent struct {
	Type             string
	Content          block
	Path             string
	OldText, NewText *string
}

type toolCall struct {
	id       string
	finished bool
	state    callChange
	diffs    []callContent // kept when the result replaces the content
	printed  printed
}

func present(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

func (c *toolCall) merge(change callChange) {
	s := &c.state
	s.Title, s.Kind = cmp.Or(change.Title, s.Title), cmp.Or(change.Kind, s.Kind)
	s.Meta.ClaudeCode.ToolName = cmp.Or(change.Meta.ClaudeCode.ToolName, s.Meta.ClaudeCode.ToolName)
	s.Meta.IsMCP = s.Meta.IsMCP || change.Meta.IsMCP
	if present(change.Meta.Terminal) {
		s.Meta.Terminal = change.Meta.Terminal
	}
	c.printed.add(change.Meta.Printed.Data)
	// opencode's question about a read has an empty input, which must not hide the path.
	if present(change.RawInput) && (string(change.RawInput) != "{}" || s.RawInput == nil) {
		s.RawInput = change.RawInput
	}
	if present(change.RawOutput) {
		s.RawOutput = change.RawOutput
	}
	if change.Locations != nil {
		s.Locations = change.Locations
	}
	if change.Content != nil {
		s.Content = change.Content
	}
	diffs := slices.DeleteFunc(slices.Clone(change.Content), func(item callContent) bool { return item.Type != "diff" })
	if len(diffs) > 0 {
		c.diffs = diffs
	}
}

func (c *toolCall) call() Call {
	s := c.state
	call := Call{
		ID: c.id, Title: s.Title, Kind: cmp.Or(s.Kind, "other"), Input: s.RawInput,
		Output: cmp.Or(c.printed.String(), clip(s.output(), maxOutput)),
	}
	var input struct {
		Command, Cmd        json.RawMessage
		URL, Path, FilePath string
		Server, Tool        string
		Unsandboxed         bool   `json:"dangerouslyDisableSandbox"`
		SnakePath           string `json:"file_path"`
	}
	decodeLeniently(s.RawInput, &input)
	call.URL, call.Name, call.Unsandboxed = input.URL, s.Meta.ClaudeCode.ToolName, input.Unsandboxed
	if s.Meta.IsMCP { // Codex gives it the kind of a command
		call.Kind, call.Name = "other", "mcp__"+input.Server+"__"+input.Tool
	}
	if call.Kind == "execute" {
		call.Command = cmp.Or(commandLine(input.Command), commandLine(input.Cmd), commandLine(s.RawInput))
		call.Output = process.PlainText(call.Output)
	}
	add := func(path string) {
		if path != "" && !slices.Contains(call.Paths, path) {
			call.Paths = append(call.Paths, path)
		}
	}
	for _, location := range s.Locations {
		add(location.Path)
	}
	for _, diff := range c.diffs {
		add(diff.Path)
	}
	if call.Paths == nil {
		add(cmp.Or(input.SnakePath, input.FilePath, input.Path))
	}
	if len(c.diffs) > 0 {
		call.Before, call.After = c.diffs[0].OldText, c.diffs[0].NewText
	}
	return call
}

// printed keeps the start and the end of output that comes in pieces.
type printed struct {
	head, tail string
	dropped    int
}

func (p *printed) add(data string) {
	room := min(len(data), maxOutput/2-len(p.head))
	p.head, p.tail = p.head+data[:room], p.tail+data[room:]
	over := max(0, len(p.tail)-maxOutput/2)
	p.tail, p.dropped = p.tail[over:], p.dropped+over
}

func (p *printed) String() string {
	if p.dropped == 0 {
		return p.head + p.tail
	}
	return joinEnds(p.head, p.tail, p.dropped)
}

// output prefers what the agent meant to be shown, but not Claude Code's Markdown
// around what a command printed.
func (s callChange) output() string {
	var text string
	plain := present(s.RawOutput) && json.Unmarshal(s.RawOutput, &text) == nil
	if plain && s.Kind == "execute" && s.Meta.ClaudeCode.ToolName != "" {
		return text
	}
	var texts []string
	for _, item := range s.Content {
		if text := item.Content.text(); text != "" {
			texts = append(texts, text)
		}
	}
	if texts != nil {
		return strings.Join(texts, "\n")
	}
	if plain {
		return text
	}
	var raw struct {
		Output, Stdout, Stderr string
		Result                 struct{ Content []block } // of an MCP tool that Codex called
	}
	decodeLeniently(s.RawOutput, &raw)
	for _, item := range raw.Result.Content {
		texts = append(texts, item.text())
	}
	return cmp.Or(strings.Join(texts, "\n"), raw.Output, raw.Stdout+raw.Stderr, string(s.RawOutput))
}

// commandLine reads a string or an argv. An argv is quoted, so that a rule
// which parses the line sees the same words.
func commandLine(value json.RawMessage) string {
	var line string
	if json.Unmarshal(value, &line) == nil {
		return line
	}
	var argv []string
	if json.Unmarshal(value, &argv) != nil {
		return ""
	}
	for i, word := range argv {
		quoted, err := syntax.Quote(word, syntax.LangBash)
		if err != nil {
			return ""
		}
		argv[i] = quoted
	}
	return strings.Join(argv, " ")
}
