// Package hook owns the commands that users have run at fixed points of the
// work. It speaks the JSON, exit codes and tool names of Claude Code and Codex,
// so that their scripts run unchanged. A hook that fails decides nothing,
// but a call that its guard could not check is the user's to allow.
package hook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	"belay/internal/base/fault"
	"belay/internal/base/userfile"
	"belay/internal/core/permission"
	"belay/internal/extend/agenthome"
)

// Event is a point at which hooks run.
type Event string

// The events.
const (
	SessionStart      Event = "SessionStart"
	SessionEnd        Event = "SessionEnd"
	UserPromptSubmit  Event = "UserPromptSubmit"
	PreToolUse        Event = "PreToolUse"
	PermissionRequest Event = "PermissionRequest"
	PostToolUse       Event = "PostToolUse"
	PreCompact        Event = "PreCompact"
	PostCompact       Event = "PostCompact"
	SubagentStart     Event = "SubagentStart"
	SubagentStop      Event = "SubagentStop"
	Stop              Event = "Stop"
	// RunEnd is for built-in hooks alone.
	RunEnd Event = "RunEnd"
)

var events = []Event{
	SessionStart, UserPromptSubmit, PreToolUse, PermissionRequest, PostToolUse, PreCompact, PostCompact, SubagentStart,
	SubagentStop, Stop, SessionEnd,
}

const (
	maxFile  = 1 << 20
	maxHooks = 2048
)

// Hook is one handler of one event.
type Hook struct {
	Event   Event    `json:"event"`
	Matcher string   `json:"matcher,omitempty"`
	If      string   `json:"if,omitempty" doc:"A permission rule that the call must match."`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty" doc:"With any, the command is a program, and no shell is used."`
	Seconds float64  `json:"timeout,omitempty"`
	Async   bool     `json:"async,omitempty" doc:"Nothing waits for it, and it decides nothing."`
	Codex   bool     `json:"codex,omitempty" doc:"It is told of edits as Codex tells them."`
	Problem string   `json:"problem,omitempty" doc:"Why it never runs."`

	// Builtin takes the place of a command, and returns a warning or "".
	Builtin func() string `json:"-"`
}

// Line returns what the hook runs.
func (h Hook) Line() string { return strings.Join(append([]string{h.Command}, h.Args...), " ") }

// Guards reports whether calls wait for the hook's word.
func (h Hook) Guards() bool { return h.Event == PreToolUse && !h.Async }

func (h Hook) timeout() time.Duration {
	set := time.Duration(min(h.Seconds, time.Hour.Seconds()) * float64(time.Second))
	switch h.Event {
	case SessionEnd: // Belay is closing
		return min(cmp.Or(set, 1500*time.Millisecond), 3*time.Second)
	case UserPromptSubmit:
		return cmp.Or(set, 30*time.Second)
	default:
		return cmp.Or(set, 10*time.Minute)
	}
}

// Table is the "hooks" of a settings file or of a skill's front matter.
type Table map[Event][]struct {
	Matcher string
	Hooks   []struct {
		Type, Command, If, Prompt, URL string
		CommandWindows                 string `yaml:"commandWindows"`
		Args                           []string
		Timeout                        float64
		Async                          bool
	}
}

// ReadFile returns the hooks of a JSON file or of Codex's config.toml.
func ReadFile(path string) ([]Hook, error) {
	table, err := readTable(path)
	hooks := table.Hooks()
	if len(hooks) > maxHooks {
		return nil, fault.New(fault.Invalid, "%s has %d hooks; the limit is %d.", path, len(hooks), maxHooks)
	}
	for i := range hooks {
		dir := filepath.Dir(path)
		hooks[i].Codex = filepath.Base(dir) == agenthome.Codex || dir == agenthome.Moved(agenthome.Codex)
	}
	return hooks, err
}

func readTable(path string) (Table, error) {
	if filepath.Ext(path) == ".toml" {
		return readTOML(path)
	}
	var file struct {
		Hooks           Table
		DisableAllHooks bool
		// Events that were put at the top would otherwise be ignored in silence.
		PreToolUse, PostToolUse, Stop, SessionStart, UserPromptSubmit any
	}
	err := userfile.JSON(path, maxFile, &file)
	if err == nil &&
		slices.ContainsFunc([]any{
			file.PreToolUse, file.PostToolUse, file.Stop, file.SessionStart, file.UserPromptSubmit,
		}, func(v any) bool { return v != nil }) {
		err = fault.New(fault.Invalid, `%s has events at its top level. Put them inside {"hooks": {…}}.`, path)
	}
	if err != nil || file.DisableAllHooks {
		return nil, err
	}
	return file.Hooks, nil
}

func readTOML(path string) (Table, error) {
	var file struct{ Hooks map[string]any }
	if err := userfile.TOML(path, maxFile, &file); err != nil {
		return nil, err
	}
	delete(file.Hooks, "state") // Codex's own approvals
	var table Table
	encoded, _ := json.Marshal(file.Hooks) // it was decoded just now
	if err := json.Unmarshal(encoded, &table); err != nil {
		return nil, fault.New(fault.Invalid, "%s has no hooks that Belay can read: %w.", path, err)
	}
	return table, nil
}

// Hooks lists a table's hooks, those of one event in their order. One that cannot
// run says why.
func (t Table) Hooks() (hooks []Hook) {
	for _, event := range slices.Sorted(maps.Keys(t)) {
		for _, group := range t[event] {
			if len(group.Hooks) == 0 {
				hooks = append(hooks, Hook{Event: event, Matcher: group.Matcher, Problem: `It has no list of "hooks".`})
			}
			for _, handler := range group.Hooks {
				h := Hook{
					Event: event, Matcher: group.Matcher, If: handler.If,
					Command: cmp.Or(handler.Command, handler.URL, handler.Prompt), Args: handler.Args,
					Seconds: handler.Timeout, Async: handler.Async,
				}
				if runtime.GOOS == "windows" {
					h.Command = cmp.Or(handler.CommandWindows, h.Command)
				}
				if math.IsNaN(h.Seconds) || math.IsInf(h.Seconds, 0) { // YAML has these, and JSON could not store them
					h.Seconds = -1
				}
				h.Problem = h.problem(cmp.Or(handler.Type, "command"))
				hooks = append(hooks, h)
			}
		}
	}
	return hooks
}

func (h Hook) problem(kind string) string {
	switch _, err := matcher(h.Matcher); {
	case !slices.Contains(events, h.Event):
		return fmt.Sprintf("Belay has no event named %s.", h.Event)
	case kind != "command":
		return fmt.Sprintf("Belay runs only hooks of the type \"command\", not %q.", kind)
	case strings.TrimSpace(h.Command) == "":
		return "It has no command."
	case h.Seconds < 0:
		return "Its timeout is below zero, or is not a number."
	case err != nil:
		return fmt.Sprintf("Its matcher cannot be used: %s.", err)
	case h.If != "" && permission.ValidateRule(h.If) != nil:
		return fmt.Sprintf("Its \"if\" cannot be used: %s", permission.ValidateRule(h.If))
	default:
		return ""
	}
}

// matcher reads a pattern as Claude Code does: plain names exactly, and anything
// else as a regular expression that may match anywhere.
func matcher(pattern string) (func(string) bool, error) {
	plain := !strings.ContainsFunc(pattern, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-|, ", r)
	})
	switch names := strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune("|, ", r) }); {
	case len(names) == 0, pattern == "*":
		return func(string) bool { return true }, nil
	case plain:
		return func(name string) bool { return slices.Contains(names, name) }, nil
	}
	expression, err := regexp.Compile(pattern)
	return expression.MatchString, err
}
