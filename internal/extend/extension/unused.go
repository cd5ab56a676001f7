package extension

import (
	"os"
	"path/filepath"

	"belay/internal/base/disk"
	"belay/internal/base/userfile"
	"belay/internal/extend/agenthome"
	"belay/internal/extend/plugin"
	"belay/internal/host/git"
)

// Unused is something of the user's setup that was found, and has no effect.
type Unused struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

const importIt = "Belay does not read this kind of file. To have it sent, put its text in AGENTS.md."

// Unsupported lists what other agents use here and Belay does not read at all.
func (p Places) Unsupported() (unused []Unused) {
	add := func(reason, dir string, names ...string) {
		for _, name := range names {
			if file := filepath.Join(dir, name); dir != "" && hasContent(file) {
				unused = append(unused, Unused{file, reason})
			}
		}
	}
	claude, codex := agenthome.Folders(p.Home, agenthome.Claude), agenthome.Folders(p.Home, agenthome.Codex)
	if p.Project != "" && p.Project != p.Home {
		claude = append(claude, filepath.Join(p.Project, agenthome.Claude))
		codex = append(codex, filepath.Join(p.Project, agenthome.Codex))
		add(importIt, p.Project, "GEMINI.md", ".cursorrules", ".cursor/rules", ".github/copilot-instructions.md")
		if top := git.Top(p.Project); top != p.Project && top != p.Home {
			add("It lies above the workspace, from where only instructions, skills and commands are read.", top,
				".mcp.json", ".claude/settings.json", ".claude/settings.local.json", ".claude/agents",
				".codex/config.toml", ".codex/hooks.json", ".belay/hooks.json", ".belay/agents", ".belay/config.toml")
		}
	}
	for _, dir := range claude {
		add("Belay has no output styles.", dir, "output-styles")
	}
	for _, dir := range codex {
		add("Belay does not read Codex's rules for commands. See `belay permission`.", dir, "rules")
		add("Belay does not read Codex's subagents or plugins.", dir, "agents", "plugins")
	}
	for _, origin := range p.hookFiles() {
		if origin.isClaudeSettings() && hasOtherRules(origin.File) {
			unused = append(unused, Unused{origin.File, "Only its deny rules apply. " +
				"Add the allow and ask rules that you want with `belay permission`."})
		}
	}
	for _, installed := range plugin.Discover(p.Project, p.Home) {
		if installed.Problem != "" {
			unused = append(unused, Unused{installed.Dir, installed.Problem})
		}
		for _, file := range installed.Others {
			unused = append(unused, Unused{file, "Of a plugin, Belay uses only skills, commands and MCP servers."})
		}
	}
	return unused
}

// hasContent is false for an empty folder, which agents make by themselves.
func hasContent(path string) bool {
	entries, err := os.ReadDir(path)
	return len(entries) > 0 || err != nil && disk.Exists(path)
}

func hasOtherRules(path string) bool {
	var file struct{ Permissions struct{ Allow, Ask []string } }
	return userfile.JSON(path, maxSettings, &file) == nil && len(file.Permissions.Allow)+len(file.Permissions.Ask) > 0
}
