package instructions

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"belay/internal/extend/agenthome"
)

// The files that count in each folder. Any letter case will do.
const (
	agentsName   = "AGENTS.md"
	overrideName = "AGENTS.override.md" // is read in place of agentsName
	claudeName   = "CLAUDE.md"
	localName    = "CLAUDE.local.md"
)

var (
	fileNames    = []string{agentsName, overrideName, claudeName, localName}
	ownFolders   = []string{".prayu", ".belay"}
	markdownExts = []string{".md", ".markdown", ".mdx", ".mdc"} // for links and imports
)

// What counts inside one of ownFolders.
const (
	mainName    = "instructions.md"
	rulesName   = "rules"
	ignoreName  = "instructions.ignore" // at the root only
	projectName = "config.toml"         // in the root's .belay only
)

func isAnyOf(name string, names ...string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
}

func isMarkdown(name string) bool { return isAnyOf(path.Ext(name), markdownExts...) }

// isRule leaves out the files that macOS and Emacs put beside a real one.
func isRule(name string) bool {
	return isAnyOf(path.Ext(name), ".md") && !strings.HasPrefix(name, "._") && !strings.HasPrefix(name, ".#")
}

// inClaudeRules reports whether a path is, or lies in, a folder .claude/rules.
func inClaudeRules(name string) bool {
	return strings.Contains(strings.ToLower("/"+name+"/"), "/"+agenthome.Claude+"/"+rulesName+"/")
}

// named returns the entries that spell a name in any case, the exact one first.
func named(entries []fs.DirEntry, name string) []fs.DirEntry {
	var found []fs.DirEntry
	for _, entry := range entries {
		switch spelling := entry.Name(); {
		case spelling == name:
			found = slices.Insert(found, 0, entry)
		case len(spelling) == len(name) && strings.EqualFold(spelling, name):
			found = append(found, entry)
		}
	}
	return found
}
