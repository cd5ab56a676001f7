// Package prompt owns the words that the model is given. The conversation is a
// function of the log and of the texts that it names. Each event only appends
// to it, until one starts a new prefix. A prefix is the system prompt and the tools,
// which stay the same so that the provider can cache them.
package prompt

import (
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/memory"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/extend/instructions"
	"belay/internal/work/tool"
)

//go:embed system.md
var system string

// Library has the texts that events name but do not hold.
type Library interface {
	Pinned(pin event.Pin) (instructions.Set, error)
	Memories(refs []memory.Ref) (map[memory.Ref]memory.Memory, error)
	Blob(hash string, into any) error
}

// Prompt turns one session's events into messages, under one prefix.
type Prompt struct {
	Additions
	Pinned   instructions.Set
	Memories map[memory.Ref]memory.Memory
	state    session.State
}

// Load gathers what is needed to render a session's events up to a state.
func Load(s session.State, library Library) (p Prompt, err error) {
	p.state = s
	p.Pinned, err = library.Pinned(s.Context.Prefix.Pin)
	if err != nil {
		return p, err
	}
	p.Additions, err = LoadAdditions(s, library)
	if err != nil {
		return p, err
	}
	p.Memories, err = library.Memories(s.Context.Memory)
	return p, err
}

// Covers reports whether the Prompt can render a later state's events too.
func (p Prompt) Covers(s session.State) bool {
	return p.state.Context.Prefix.Seq == s.Context.Prefix.Seq && len(p.state.Context.Memory) == len(s.Context.Memory)
}

// System returns the system prompt. It never follows a change of the goal or the
// mode, which would cost the provider's cache.
func (p Prompt) System() string {
	prefix := p.state.Context.Prefix
	return paragraphs(Base(p.state), Instructions(p.Pinned, slices.Concat([]string{"."}, prefix.Scopes)),
		Memory(p.Memories, prefix.Memory), Skills(p.Skills, prefix.Window), roles(p.Roles, prefix.Window),
		serverInstructions(p.Remote), subagent(p.state.Delegation))
}

// ContextUpdate is session.State.ContextUpdate for this version of Belay.
func ContextUpdate(s session.State, active []memory.Ref) event.Payload {
	return s.ContextUpdate(active, builtInFingerprint())
}

// builtInFingerprint covers the words in a prefix that are Belay's own, and so are not in the log.
var builtInFingerprint = sync.OnceValue(func() string {
	h := sha256.New()
	fmt.Fprint(h, Base(session.State{}), instructionsHeading, memoryHeading, skillsHeading, rolesHeading, outsideRules)
	fmt.Fprint(h, subagent(event.Delegation{Parent: "any"}), subagent(event.Delegation{Parent: "any", Examines: true}))
	for _, mode := range permission.Modes {
		fmt.Fprint(h, access(event.Access{Mode: mode}), surroundings(session.State{
			Worktree: event.Worktree{Dir: "any"},
			Access: session.Access{
				First: event.Access{Mode: mode, Sandboxed: true, Offline: true, Folders: []string{""}},
			},
		}))
	}
	fmt.Fprint(h, serversHeading)
	for _, spec := range tool.Specs() {
		fmt.Fprint(h, spec.Name, spec.Description, string(spec.Schema))
	}
	return hex.EncodeToString(h.Sum(nil)[:8])
})

// Delegation says what kind of subagent the session is, if any.
func (p Prompt) Delegation() event.Delegation { return p.state.Delegation }

// Base returns Belay's own part of the system prompt.
func Base(s session.State) string {
	var b strings.Builder
	facts := s.Facts
	fmt.Fprintf(&b, "%s\nWhen this session began\nFolder: %s\nSystem: %s\nShell: %s\nDate: %s\n",
		system, s.Workspace, facts.System, facts.Shell, facts.Date)
	switch {
	case facts.GitBranch == "" && facts.GitHead == "":
		b.WriteString("Git: not a repository")
	case facts.GitStatus == "":
		fmt.Fprintf(&b, "Git: %s %s, clean", facts.GitBranch, facts.GitHead)
	default:
		fmt.Fprintf(&b, "Git: %s %s, with changes:\n%s", facts.GitBranch, facts.GitHead, facts.GitStatus)
	}
	return paragraphs(b.String(), surroundings(s))
}

// Message returns what an event adds to the conversation, if anything.
func (p Prompt) Message(e event.Event) (llm.Message, bool) {
	switch data := e.Data.(type) {
	case event.UserMessage:
		return llm.Message{Role: llm.User, Text: data.Text, Images: data.Images}, true
	case event.Notice:
		return fromBelay(data.Text), true
	case event.ContextSent:
		text := paragraphs(Instructions(p.Pinned, data.Scopes), Memory(p.Memories, data.Memory))
		// What was sent before the prefix began is in the prefix, or was withdrawn.
		return fromBelay(text), text != "" && e.Seq > p.state.Context.Prefix.Seq
	case event.ModelReply:
		if e.Seq < p.state.Context.Prefix.Seq { // it was signed for a prompt that is gone
			data.Reasoning.Native = nil
		}
		return llm.Message{
			Role: llm.Assistant, Text: data.Text, Calls: data.Calls, Reasoning: data.Reasoning, Origin: data.Model,
			Phase: data.Phase,
		}, true
	case event.ToolResult:
		return llm.Message{Role: llm.Tool, CallID: data.CallID, Text: data.Output, Images: data.Images}, true
	default:
		return llm.Message{}, false
	}
}

// ownTags keeps the output that a notice quotes from ending the notice, or seeming to begin another.
var ownTags = strings.NewReplacer("<belay>", "&lt;belay>", "</belay>", "&lt;/belay>")

func fromBelay(text string) llm.Message {
	return llm.Message{Role: llm.User, Text: "<belay>\n" + ownTags.Replace(text) + "\n</belay>"}
}
