package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/core/permission"
	"belay/internal/host/sandbox"
	"belay/internal/work/acpclient"
)

// Confines reports whether the agent's own sandbox stands in for Belay's under a policy.
func (o *OutsideAgent) Confines(policy permission.Policy) bool {
	return o.Bounds != nil && policy.Mode == permission.Auto
}

// claudeSettings make Claude Code ask about every call: its ask rules outrank its
// modes and allow rules. So Belay's rules hold inside its sandbox too.
type claudeSettings struct {
	Permissions struct {
		Ask []string `json:"ask"`
	} `json:"permissions"`
	Sandbox    claudeSandbox `json:"sandbox"`
	AutoMemory *bool         `json:"autoMemoryEnabled,omitempty"`
}

type claudeSandbox struct {
	AutoAllow bool `json:"autoAllowBashIfSandboxed"`
	Enabled   bool `json:"enabled,omitempty"`
	Required  bool `json:"failIfUnavailable,omitempty"`
	Network   struct {
		Allowed []string `json:"allowedDomains,omitempty"`
		Denied  []string `json:"deniedDomains,omitempty"`
		Listen  bool     `json:"allowLocalBinding"`
	} `json:"network,omitzero"`
	Files struct {
		Disabled bool     `json:"disabled"`
		Writable []string `json:"allowWrite,omitempty"`
		Hidden   []string `json:"denyRead,omitempty"`
		Readable []string `json:"allowRead,omitempty"`
	} `json:"filesystem,omitzero"`
}

// claudeOptions leave out the project's settings, since their hooks and MCP servers
// would run unapproved. Naming Grep and Glob turns those tools on; without them it
// searches by commands, which read-only refuses. Belay alone begins its turns.
const claudeOptions = `{"claudeCode": {"emitRawSDKMessages": %s, "options": {
	"settingSources": ["user"],
	"allowDangerouslySkipPermissions": false,
	"allowedTools": ["Grep", "Glob"],
	"disallowedTools": ["ScheduleWakeup", "CronCreate"],
	"settings": %s
}}}`

func (o *OutsideAgent) restrainClaude(options acpclient.Options, policy permission.Policy) (acpclient.Options, error) {
	var settings claudeSettings
	settings.Permissions.Ask = []string{"*"}
	if o.Confines(policy) {
		box := &settings.Sandbox
		box.Enabled, box.Required, box.Network.Listen = true, true, true
		box.Files.Writable, box.Files.Hidden = o.Bounds.Writable, o.Bounds.Hidden
		box.Files.Readable = o.Bounds.Readable
		for _, dir := range o.Bounds.Writable {
			if slices.ContainsFunc(o.Bounds.Hidden, func(hidden string) bool { return sandbox.Contains(hidden, dir) }) {
				box.Files.Readable = append(slices.Clip(box.Files.Readable), dir)
			}
		}
		if policy.Offline {
			box.Network.Denied = []string{"*"}
		} else {
			box.Network.Allowed = []string{"*"}
		}
		settings.AutoMemory = new(false) // each note would be a write beyond the sandbox, and so a question
	}
	encoded, err := json.Marshal(settings)
	options.Mode, options.Meta = "default", fmt.Appendf(nil, claudeOptions, acpclient.ClaudeMessages, encoded)
	return options, err
}

// leavesSandbox reports whether a command that the agent asks about would run outside
// its sandbox. Codex asks about no other. Claude Code also lets out, without saying
// so, those that the user's own settings for it exclude.
func (o *OutsideAgent) leavesSandbox(call acpclient.Call, policy permission.Policy) bool {
	if call.Name != "Bash" || call.Unsandboxed {
		return true
	}
	home := cmp.Or(variableOf(o.Options, "CLAUDE_CONFIG_DIR"), filepath.Join(policy.Home, ".claude"))
	data, _ := os.ReadFile(filepath.Join(home, "settings.json")) // Claude Code could not read it either
	var own struct {
		Sandbox struct{ ExcludedCommands []string }
	}
	_ = json.Unmarshal(data, &own) // likewise
	return slices.ContainsFunc(own.Sandbox.ExcludedCommands, func(pattern string) bool {
		program := pattern[:strings.IndexAny(pattern+" ", " :*")]
		return strings.Contains(call.Command, program)
	})
}

// reaches reports whether the agent's commands can reach a file beyond the workspace,
// so that nothing is gained by keeping its other tools from it.
func (o *OutsideAgent) reaches(r permission.Request) bool {
	file := filepath.FromSlash(r.Subject)
	holdsFile := func(dir string) bool { return sandbox.Contains(dir, file) }
	closes := func(hidden string) bool { return holdsFile(hidden) || sandbox.Contains(file, hidden) }
	if slices.ContainsFunc(o.Bounds.Hidden, closes) {
		return false
	}
	return r.Effect == permission.Read || slices.ContainsFunc(o.Bounds.Writable, holdsFile)
}

// codexProfile puts Codex's commands within the agent's bounds. Its own modes
// would show them Belay's home, and give them no network, caches or commits.
func (o *OutsideAgent) codexProfile(options acpclient.Options, writes, online bool) acpclient.Options {
	access := map[string]string{":root": "read"}
	for _, path := range o.Bounds.Hidden {
		access[path] = "none"
	}
	for _, path := range slices.Concat(o.Bounds.Readable, o.Bounds.Writable) {
		access[path] = "read"
	}
	if writes {
		for _, dir := range o.Bounds.Writable {
			openToCodex(access, dir, dir == options.Shell.Dir)
		}
	}
	entries := []string{"glob_scan_max_depth=1"}
	for _, path := range slices.Sorted(maps.Keys(access)) {
		entries = append(entries, tomlString(path)+"="+tomlString(access[path]))
	}
	if temp := o.Bounds.Temp; temp != "" {
		options.CodexSettings = append(options.CodexSettings, "shell_environment_policy.set.TMPDIR="+tomlString(temp))
	}
	options.Mode = "permission-profile:belay"
	options.CodexSettings = append(options.CodexSettings,
		fmt.Sprintf("permissions.belay={filesystem={%s},network={enabled=%t}}", strings.Join(entries, ","), online),
		`default_permissions="belay"`, `approval_policy="on-request"`, `approvals_reviewer="user"`,
	)
	return options
}

// openToCodex makes a folder writable. Codex closes some names in each such folder unless
// they are listed, with placeholders that two commands at once take from under each other.
func openToCodex(access map[string]string, dir string, isWorkspace bool) {
	for _, name := range []string{"", ".git", ".agents", ".aws", ".codex"} {
		path := filepath.Join(dir, name)
		if access[path] != "none" && (name != ".codex" || !isWorkspace) {
			access[path] = "write"
		}
	}
	for _, git := range []string{dir, filepath.Join(dir, ".git")} {
		for _, name := range []string{"config", "hooks"} {
			if path := filepath.Join(git, name); disk.Exists(filepath.Join(git, "HEAD")) && disk.Exists(path) {
				access[path] = "read"
			}
		}
	}
}

func tomlString(text string) string {
	quoted, _ := json.Marshal(text) // a string always can be, and TOML reads it alike
	return string(quoted)
}
