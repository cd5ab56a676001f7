// Package prompt owns the words that the model is given. The conversation is a
// function of the log alone, and each event only ever appends to it.
package prompt

import (
	_ "embed"
	"fmt"
	"strings"

	"belay/internal/event"
	"belay/internal/llm"
)

//go:embed system.md
var system string

// System returns a session's system prompt. It never varies with the goal or
// the mode, which would cost the provider's cache.
func System(workspace string, facts event.Facts) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\nWhen this session began\nFolder: %s\nSystem: %s\nShell: %s\nDate: %s\n",
		system, workspace, facts.System, facts.Shell, facts.Date)
	switch {
	case facts.GitBranch == "" && facts.GitHead == "":
		b.WriteString("Git: not a repository")
	case facts.GitStatus == "":
		fmt.Fprintf(&b, "Git: %s %.10s, clean", facts.GitBranch, facts.GitHead)
	default:
		fmt.Fprintf(&b, "Git: %s %.10s, with changes:\n%s", facts.GitBranch, facts.GitHead, facts.GitStatus)
	}
	return b.String()
}

// Message returns what an event adds to the conversation, if anything.
func Message(payload event.Payload) (llm.Message, bool) {
	switch data := payload.(type) {
	case event.UserMessage:
		return llm.Message{Role: llm.User, Text: data.Text}, true
	case event.Notice:
		return llm.Message{Role: llm.User, Text: "<belay>\n" + data.Text + "\n</belay>"}, true
	case event.ModelReply:
		return llm.Message{Role: llm.Assistant, Text: data.Text, Calls: data.Calls, Reasoning: data.Reasoning, Origin: data.Model}, true
	case event.ToolResult:
		return llm.Message{Role: llm.Tool, CallID: data.CallID, Text: data.Output}, true
	default:
		return llm.Message{}, false
	}
}
