// Package plugin finds the plugins that the user has installed in Claude Code,
// and says where their parts are. It runs nothing.
package plugin

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/base/userfile"
	"belay/internal/extend/agenthome"
)

const maxFile = 1 << 20

// RootVariable stands for a plugin's folder in its files.
const RootVariable = "CLAUDE_PLUGIN_ROOT"

// Plugin is one that is installed for the user or for the project.
type Plugin struct {
	Name    string
	Dir     string
	Problem string // why none of it is used

	Skills   []string // skills' folders, or folders of those
	Commands []string // Markdown files, or folders of those
	Servers  []string // JSON files
	Others   []string // parts that Belay does not use
}

// oneOrMore is a value that may be written by itself, or in a list.
type oneOrMore[T any] []T

func (list *oneOrMore[T]) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]T)(list))
	}
	*list = make([]T, 1)
	return json.Unmarshal(data, &(*list)[0])
}

type installation struct{ InstallPath, ProjectPath string }

// Discover lists the plugins by name, those that are not used included.
func Discover(project, home string) (plugins []Plugin) {
	if home == "" {
		return nil
	}
	claude := agenthome.Folder(home, agenthome.Claude)
	list := filepath.Join(claude, "plugins", "installed_plugins.json")
	var file struct {
		Plugins map[string]oneOrMore[installation]
	}
	if err := userfile.JSON(list, maxFile, &file); err != nil {
		return []Plugin{{Dir: list, Problem: err.Error()}}
	}
	if len(file.Plugins) == 0 {
		return nil
	}
	enabled := enabledIn(claude, project)
	for _, id := range slices.Sorted(maps.Keys(file.Plugins)) {
		p := Plugin{Dir: folderFor(project, file.Plugins[id])}
		p.Name, _, _ = strings.Cut(id, "@")
		switch {
		case p.Dir == "":
			continue
		case !enabled[id]:
			p.Problem = "This plugin is not enabled in Claude Code's settings."
		case !filepath.IsAbs(p.Dir) || !disk.Exists(p.Dir):
			p.Problem = "This plugin's folder is gone. Install it again in Claude Code."
		default:
			p.findParts()
		}
		plugins = append(plugins, p)
	}
	return plugins
}

// folderFor prefers what was installed for the project to what was for the user.
func folderFor(project string, installations []installation) (dir string) {
	for _, one := range installations {
		if one.ProjectPath == "" {
			dir = one.InstallPath
		} else if _, inside := disk.Rel(one.ProjectPath, project); inside && project != "" {
			return one.InstallPath
		}
	}
	return dir
}

func enabledIn(claude, project string) map[string]bool {
	files := []string{filepath.Join(claude, "settings.json")}
	if project != "" {
		own := filepath.Join(project, agenthome.Claude)
		files = append(files, filepath.Join(own, "settings.json"), filepath.Join(own, "settings.local.json"))
	}
	enabled := map[string]bool{}
	for _, path := range files {
		var settings struct{ EnabledPlugins map[string]json.RawMessage }
		_ = userfile.JSON(path, maxFile, &settings) // the reader of its hooks reports a mistake
		for id, value := range settings.EnabledPlugins {
			enabled[id] = string(value) != "false"
		}
	}
	return enabled
}

func (p *Plugin) findParts() {
	manifest := filepath.Join(p.Dir, ".claude-plugin", "plugin.json")
	var named struct{ Skills, Commands, MCPServers, Hooks, Agents oneOrMore[json.RawMessage] }
	if err := userfile.JSON(manifest, maxFile, &named); err != nil {
		p.Problem = err.Error()
		return
	}
	p.Skills = p.paths(named.Skills, "skills")
	p.Commands = p.paths(named.Commands, "commands")
	p.Servers = p.paths(named.MCPServers, ".mcp.json")
	if len(named.MCPServers) == 1 && named.MCPServers[0][0] == '{' {
		p.Servers = append(p.Servers, manifest)
	}
	p.Others = p.paths(slices.Concat(named.Hooks, named.Agents), "hooks/hooks.json", "agents", ".lsp.json",
		"output-styles")
	if len(named.Hooks) == 1 && named.Hooks[0][0] == '{' {
		p.Others = append(p.Others, manifest)
	}
}

// paths returns those of the usual and the named paths that the plugin has.
func (p *Plugin) paths(named []json.RawMessage, usual ...string) (paths []string) {
	for _, value := range named {
		var name string
		if json.Unmarshal(value, &name) == nil {
			usual = append(usual, strings.TrimPrefix(name, "${"+RootVariable+"}/"))
		}
	}
	for _, name := range usual {
		path := filepath.Join(p.Dir, name)
		if filepath.IsLocal(name) && disk.Exists(path) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}
