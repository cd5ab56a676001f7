// Package extension gathers the hooks, MCP servers and project settings that bear
// on a workspace, in the order in which they apply, and says which may be used.
// Only the user's own files in Belay's home need no approval.
package extension

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"belay/internal/extend/agenthome"
	"belay/internal/extend/hook"
	"belay/internal/extend/mcp"
	"belay/internal/extend/plugin"
	"belay/internal/extend/skill"
	"belay/internal/extend/trust"
)

// Source is where something is defined.
type Source string

// The sources, in the order in which their hooks run.
const (
	Builtin  Source = "builtin"
	User     Source = "user"
	Project  Source = "project"
	Imported Source = "imported" // another agent's settings
	Skill    Source = "skill"
)

// NeedsApproval reports whether what comes from the source does nothing by itself.
func (s Source) NeedsApproval() bool { return s != Builtin && s != User }

// The user's own files, in the folder of Belay's settings.
const (
	HooksFile   = "hooks.json"
	ServersFile = "mcp.json"
)

// Places are the folders to look in.
type Places struct {
	Belay     string // of Belay's settings
	Home      string // the user's
	Project   string // the user's own folder; "" for none
	Workspace string // where commands run: the project, or a copy of it
}

// Origin is where a definition comes from.
type Origin struct {
	Source Source
	File   string
}

// Hook is a hook and where it comes from.
type Hook struct {
	hook.Hook
	Origin
	Skill string // that must have been used first
}

// Server is an MCP server and where it comes from.
type Server struct {
	mcp.Definition
	Origin
	FromProject bool // its file came with the repository
}

// Found is the definitions as they were when they were read.
type Found struct {
	Places
	Hooks     []Hook
	Servers   []Server
	DenyRules []DenyRule
	Problems  []Problem
}

// Problem is a file that cannot be read.
type Problem struct {
	Origin
	Err     error
	OfHooks bool
}

func (p Places) hookFiles() []Origin {
	return slices.Concat(
		in(User, p.Belay, HooksFile),
		in(Project, p.Project, ".belay/hooks.json"),
		in(Imported, p.Home, ".claude/settings.json", ".codex/hooks.json", ".codex/config.toml"),
		in(Imported, agenthome.Moved(agenthome.Claude), "settings.json"),
		in(Imported, agenthome.Moved(agenthome.Codex), "hooks.json", "config.toml"),
		p.projectHookFiles())
}

// projectHookFiles are those that the project has for other agents.
func (p Places) projectHookFiles() []Origin {
	return in(Imported, p.Project, ".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json",
		".codex/config.toml")
}

// serverFiles puts the project first, since the first approved server of a name wins.
func (p Places) serverFiles() []Origin {
	return slices.Concat(in(Project, p.Project, ".mcp.json"), in(User, p.Belay, ServersFile),
		in(Imported, p.Project, ".codex/config.toml"),
		in(Imported, agenthome.Moved(agenthome.Claude), ".claude.json"),
		in(Imported, agenthome.Moved(agenthome.Codex), "config.toml"),
		in(Imported, p.Home, ".claude.json", ".codex/config.toml"))
}

// Brings reports whether a file of hooks came with the project, for whichever agent.
func (p Places) Brings(o Origin) bool {
	return o.Source == Project || (p.Project != p.Home && slices.Contains(p.projectHookFiles(), o))
}

// InUse reads what a run needs: all but other agents' files with no approval.
// Of those it has what the user must hear is waiting, which is the project's
// hooks and every guard.
func InUse(p Places, skills []skill.Skill, approvals trust.Approvals) Found {
	used := func(o Origin) bool { return o.Source != Imported || approvals.Covers(o.File) }
	f := Find(p, skills, func(o Origin) bool { return used(o) || p.Brings(o) || o.isClaudeSettings() })
	f.Hooks = slices.DeleteFunc(f.Hooks, func(h Hook) bool {
		return !used(h.Origin) && !p.Brings(h.Origin) && !h.Guards()
	})
	return f
}

func in(source Source, dir string, names ...string) (origins []Origin) {
	for _, name := range names {
		if dir != "" {
			origins = append(origins, Origin{source, filepath.Join(dir, name)})
		}
	}
	return origins
}

// Find reads the files that are wanted. Other agents' may be large.
func Find(p Places, skills []skill.Skill, wanted func(Origin) bool) Found {
	f := Found{Places: p}
	each(&f, p.hookFiles(), wanted, hook.ReadFile, func(h hook.Hook, o Origin) {
		f.Hooks = append(f.Hooks, Hook{Hook: h, Origin: o})
	})
	readServers := func(path string) ([]mcp.Definition, error) { return mcp.ReadFile(path, p.Project) }
	each(&f, p.serverFiles(), wanted, readServers, func(d mcp.Definition, o Origin) {
		f.Servers = append(f.Servers, Server{
			d, o, p.Project != p.Home && slices.Contains(in(o.Source, p.Project, ".mcp.json", ".codex/config.toml"), o),
		})
	})
	f.findPluginServers(wanted)
	f.findDenyRules()
	for _, s := range skills {
		for _, h := range s.Hooks {
			f.Hooks = append(f.Hooks, Hook{h, Origin{Skill, s.File()}, s.Name})
		}
	}
	return f
}

func (f *Found) findPluginServers(wanted func(Origin) bool) {
	for _, installed := range plugin.Discover(f.Project, f.Home) {
		read := func(path string) ([]mcp.Definition, error) {
			return mcp.ReadPluginFile(path, installed.Name, installed.Dir)
		}
		for _, file := range installed.Servers {
			each(f, []Origin{{Imported, file}}, wanted, read, func(d mcp.Definition, o Origin) {
				f.Servers = append(f.Servers, Server{Definition: d, Origin: o})
			})
		}
	}
}

func each[T any](
	f *Found, files []Origin, wanted func(Origin) bool, read func(string) ([]T, error), add func(T, Origin),
) {
	for i, origin := range files {
		if slices.Contains(files[:i], origin) || !wanted(origin) { // the project may be the home
			continue
		}
		definitions, err := read(origin.File)
		known := slices.ContainsFunc(f.Problems, func(p Problem) bool { return p.Origin == origin })
		if err != nil && !known {
			f.Problems = append(f.Problems, Problem{origin, err, slices.Contains(f.hookFiles(), origin)})
		}
		for _, definition := range definitions {
			add(definition, origin)
		}
	}
}

// Unusable says which of the user's own hooks never run, and why.
func (f Found) Unusable() (sentences []string) {
	for _, h := range f.Hooks {
		if h.Source == User && h.Problem != "" {
			sentences = append(sentences, fmt.Sprintf("A %s hook in %s never runs. %s", h.Event, h.File, h.Problem))
		}
	}
	return slices.Compact(sentences)
}

// Subject returns what the user approves of a hook.
func (h Hook) Subject() trust.Subject {
	return trust.Subject{File: h.File, Definition: h.Hook, Command: append([]string{h.Command}, h.Args...)}
}

// Subject returns what the user approves of a server.
func (s Server) Subject() trust.Subject {
	return trust.Subject{File: s.File, Definition: s.Definition, Command: append([]string{s.Dir, s.Command}, s.Args...)}
}

// Setting is one of a project's own settings that has an effect.
type Setting struct {
	Name  string `json:"name" enum:"model,worktree.setup"`
	Value string `json:"value"`
}

// The names of those settings.
const (
	ModelSetting = "model"
	SetupSetting = "worktree.setup"
)

// Subject returns what the user approves of a setting of a project.
func (s Setting) Subject(project string) trust.Subject {
	return trust.Subject{
		File: filepath.Join(project, ".belay", "config.toml"), Definition: s, Command: []string{s.Value},
	}
}

// Folders returns those in which the scripts of an approval are looked for.
func (p Places) Folders() trust.Folders {
	return trust.Folders{Workspace: cmp.Or(p.Workspace, p.Home), Project: p.Project, Home: p.Home}
}

// Allows reports whether something may be used in the workspace as it is now.
func (p Places) Allows(approvals trust.Approvals, source Source, subject trust.Subject) bool {
	if !source.NeedsApproval() {
		return true
	}
	if !approvals.Covers(subject.File) {
		return false
	}
	id, _ := subject.ID(p.Folders())
	return approvals[id] != ""
}

// HasLapsed reports whether an unapproved hook may be one that was approved: its
// scripts have changed, or an approved definition is gone from its file.
func (f Found) HasLapsed(approvals trust.Approvals, h Hook) bool {
	if !approvals.Covers(h.File) {
		return false
	}
	id, _ := h.Subject().ID(f.Folders())
	return approvals[id] == "" && (approvals.Lapsed(id) || len(f.Gone(approvals, h.File)) > 0)
}

// Gone lists the approvals of hooks and servers that a file no longer defines.
func (f Found) Gone(approvals trust.Approvals, file string) (gone []trust.ID) {
	var defined []trust.ID
	note := func(subject trust.Subject) {
		if subject.File == file {
			id, _ := subject.ID(f.Folders())
			defined = append(defined, id)
		}
	}
	for _, h := range f.Hooks {
		note(h.Subject())
	}
	for _, s := range f.Servers {
		note(s.Subject())
	}
	for id, approved := range approvals {
		if approved == file && !slices.ContainsFunc(defined, id.SameDefinition) {
			gone = append(gone, id)
		}
	}
	return gone
}

// Running returns the servers that are to run: of each name, the first allowed.
func (f Found) Running(approvals trust.Approvals) (servers []Server) {
	for _, s := range f.Servers {
		if s.Problem == "" && !slices.ContainsFunc(servers, func(other Server) bool { return other.Name == s.Name }) &&
			f.Allows(approvals, s.Source, s.Subject()) {
			servers = append(servers, s)
		}
	}
	return servers
}
