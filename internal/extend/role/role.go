// Package role finds the kinds of subagent: Belay's own, and those that users
// describe in Markdown files.
package role

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/userfile"
	"belay/internal/extend/agenthome"
)

const (
	maxFile        = 64 << 10
	maxRoles       = 64
	maxDescription = 1024
)

// Role is a kind of subagent. Sessions store it as JSON for every later release to read.
type Role struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Prompt      string   `json:"prompt,omitempty"`
	ReadOnly    bool     `json:"read_only"`
	Tools       []string `json:"tools,omitempty" doc:"With none, all."`
	Model       string   `json:"model,omitempty" doc:"Default: its parent's. Only the user's own files can name one."`
	File        string   `json:"file,omitempty" doc:"Absent for a built-in one."`
	Problem     string   `json:"problem,omitempty" doc:"Why it is not used: it is invalid, or shadowed."`
}

// The built-in roles. A file of the same name replaces one.
var (
	Worker   = Role{Name: "worker", Description: "Does a task, with your permissions."}
	Explorer = Role{
		Name: "explorer", Description: "Answers a question about the code. Read-only.", ReadOnly: true,
		Prompt: "Search and read until you can answer. Give paths and line numbers, and say what you did not look at.",
	}
	Reviewer = Role{
		Name: "reviewer", Description: "Looks for faults in a change. Read-only.", ReadOnly: true,
		Prompt: "Look for faults that would matter: wrong behaviour, lost data, security holes, races, weakened " +
			"tests. Read the code around a change, and its callers, before you judge it. " +
			"Report only what you can point to, with its file and line; leave style alone.",
	}
)

// Find returns the role with a name, in any letter case. With no name it is the worker.
func Find(custom []Role, name string) (Role, bool) {
	all := append(slices.Clip(custom), Worker, Explorer, Reviewer)
	if i := slices.IndexFunc(all, func(r Role) bool {
		return strings.EqualFold(r.Name, cmp.Or(name, Worker.Name))
	}); i >= 0 {
		return all[i], true
	}
	return Role{}, false
}

// Discover lists the roles of a project and then of the user's home, those that
// cannot be used included.
func Discover(project, home string, lookUp ToolLookup) (roles []Role) {
	for _, base := range slices.Compact([]string{project, home}) {
		for _, file := range files(base, base == home) {
			r := read(file, lookUp)
			if base != home {
				r.Model = ""
			}
			switch winner, taken := Find(Usable(roles), r.Name); {
			case r.Problem != "":
			case taken && winner.File != "":
				r.Problem = "It is shadowed by " + winner.File + "."
			case len(Usable(roles)) == maxRoles:
				r.Problem = fmt.Sprintf("There are more than %d subagents. This one and those after it are left out.",
					maxRoles)
				return append(roles, r)
			}
			roles = append(roles, r)
		}
	}
	return roles
}

// Usable leaves out the roles that have a problem.
func Usable(roles []Role) []Role {
	return slices.DeleteFunc(slices.Clone(roles), func(r Role) bool { return r.Problem != "" })
}

func files(base string, isHome bool) (found []string) {
	claude := []string{filepath.Join(base, agenthome.Claude)}
	if isHome {
		claude = agenthome.Folders(base, agenthome.Claude)
	}
	for _, root := range append([]string{filepath.Join(base, ".belay")}, claude...) {
		entries, _ := os.ReadDir(filepath.Join(root, "agents")) // most are not there
		for _, entry := range entries {
			if base != "" && strings.EqualFold(filepath.Ext(entry.Name()), ".md") {
				found = append(found, filepath.Join(root, "agents", entry.Name()))
			}
		}
	}
	return found
}

// A ToolLookup returns Belay's name for a tool that a role lists, and whether it can change files.
type ToolLookup func(name string) (own string, changesFiles bool)

func read(file string, lookUp ToolLookup) Role {
	var front struct {
		Name, Description, Model string
		ReadOnly                 bool
		Tools                    any // a list, or names with commas between them
	}
	body, err := userfile.Markdown(file, maxFile, &front)
	description := []rune(strings.Join(strings.Fields(front.Description), " "))
	r := Role{
		Name: strings.Join(
			strings.Fields(cmp.Or(front.Name, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))), "-"),
		Description: string(description[:min(len(description), maxDescription)]), Prompt: body,
		ReadOnly: front.ReadOnly, Model: front.Model, File: file,
	}
	if front.Tools != nil {
		mayChange := false
		for _, name := range strings.FieldsFunc(fmt.Sprint(front.Tools), func(c rune) bool {
			return strings.ContainsRune("[], \t", c)
		}) {
			own, changesFiles := lookUp(name)
			r.Tools, mayChange = append(r.Tools, own), mayChange || changesFiles
		}
		r.ReadOnly = r.ReadOnly || !mayChange
	}
	if !strings.Contains(r.Model, ":") { // such as "sonnet" or "inherit", which mean nothing here
		r.Model = ""
	}
	if err != nil {
		r.Problem = err.Error()
	} else if r.Description == "" {
		r.Problem = "Its front matter has no description, so a model could not tell when to use it."
	}
	return r
}
