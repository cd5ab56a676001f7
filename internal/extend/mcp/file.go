package mcp

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/fault"
	"belay/internal/base/userfile"
	"belay/internal/extend/plugin"
)

const (
	maxFile = 1 << 20
	// maxClaudeFile is large because ~/.claude.json holds history too.
	maxClaudeFile = 64 << 20
	maxServers    = 100
)

// ReadFile returns the servers that a file defines and does not disable, sorted
// by name: the top-level mcpServers of JSON or, by the extension .toml, Codex's
// mcp_servers. A missing file has none. A mistake in one entry is its Problem.
// The servers that ~/.claude.json has for the project, if one is named, win.
func ReadFile(path, project string) ([]Definition, error) {
	parse := func(path string) (map[string]json.RawMessage, error) { return jsonEntries(path, project) }
	codex := strings.EqualFold(filepath.Ext(path), ".toml")
	if codex {
		parse = tomlEntries
	}
	entries, err := parse(path)
	if err != nil {
		return nil, err
	}
	return defineAll(path, entries, codex)
}

// ReadPluginFile returns a plugin's servers, under the names that Claude Code
// gives their tools. Its file may leave out the key mcpServers.
func ReadPluginFile(path, name, dir string) ([]Definition, error) {
	var entries map[string]json.RawMessage
	if err := userfile.JSON(path, maxFile, &entries); err != nil {
		return nil, err
	}
	if _, wrapped := entries["mcpServers"]; wrapped {
		var err error
		entries, err = jsonEntries(path, "")
		if err != nil {
			return nil, err
		}
	}
	inJSON, _ := json.Marshal(dir) // text always encodes
	root := strings.NewReplacer("${"+plugin.RootVariable+"}", string(inJSON[1:len(inJSON)-1]))
	renamed := map[string]json.RawMessage{}
	for server, entry := range entries {
		renamed["plugin_"+name+"_"+server] = json.RawMessage(root.Replace(string(entry)))
	}
	definitions, err := defineAll(path, renamed, false)
	for i, d := range definitions {
		if d.Transport == Stdio {
			definitions[i].Env = map[string]string{plugin.RootVariable: dir}
			maps.Copy(definitions[i].Env, d.Env)
		}
	}
	return definitions, err
}

func defineAll(path string, entries map[string]json.RawMessage, codex bool) ([]Definition, error) {
	if len(entries) > maxServers {
		return nil, fault.New(fault.Invalid, "%s defines %d MCP servers; the limit is %d. Remove some.", path,
			len(entries), maxServers)
	}
	var definitions []Definition
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if d, enabled := define(name, entries[name], codex); enabled {
			definitions = append(definitions, d)
		}
	}
	return definitions, nil
}

func jsonEntries(path, project string) (map[string]json.RawMessage, error) {
	var file struct {
		Servers  map[string]json.RawMessage `json:"mcpServers"`
		Projects json.RawMessage
	}
	limit := int64(maxFile)
	if filepath.Base(path) == ".claude.json" {
		limit = maxClaudeFile
	}
	err := userfile.JSON(path, limit, &file)
	var projects map[string]struct{ MCPServers map[string]json.RawMessage }
	if limit == maxClaudeFile {
		_ = json.Unmarshal(file.Projects, &projects) // another project's mistake is no matter here
	}
	entries := map[string]json.RawMessage{}
	maps.Copy(entries, file.Servers)
	maps.Copy(entries, projects[filepath.ToSlash(project)].MCPServers)
	return entries, err
}

func tomlEntries(path string) (map[string]json.RawMessage, error) {
	var file struct {
		Servers map[string]any `toml:"mcp_servers"`
	}
	err := userfile.TOML(path, maxFile, &file)
	entries := map[string]json.RawMessage{}
	for name, table := range file.Servers {
		entries[name], _ = json.Marshal(table) // what fails here becomes the entry's Problem
	}
	return entries, err
}
