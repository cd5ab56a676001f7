package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Project is the content of a workspace's .belay/config.toml. It comes with the
// repository, so it only suggests and restricts: it can grant nothing.
type Project struct {
	Model    string   `toml:"model" json:"model"`
	Checks   []string `toml:"checks" json:"checks"`   // suggested commands
	Protect  []string `toml:"protect" json:"protect"` // globs
	Worktree struct {
		Setup string `toml:"setup" json:"setup"` // a command
	} `toml:"worktree" json:"worktree"`
}

// userOnly are the tables that a project cannot set.
var userOnly = []string{
	"permissions", "projects", "providers", "models", "pools", "agents", "router", "examiner", "instructions",
	"snapshots", "sandbox", "ceiling", "max_steps", "suggestions", "away", "editor",
}

// ParseProject reads the decoded text of a project's settings; path names the
// file in errors. The notes say what was ignored. The lists are never nil.
func ParseProject(path, text string) (p Project, notes []string, err error) {
	doc := document(text)
	m := doc.checkShape(reflect.TypeFor[Project](), userOnly...)
	if m == nil {
		m = decode(doc, &p)
	}
	if m == nil {
		m = p.checkValues(doc)
	}
	if m != nil {
		return Project{}, nil, m.in(path)
	}
	for _, table := range userOnly {
		if slices.ContainsFunc(doc.entries(), func(e entry) bool { return e.key[0] == table }) {
			notes = append(notes, fmt.Sprintf("[%s] is ignored: only your own config.toml can set it.", table))
		}
	}
	p.Checks, p.Protect = append([]string{}, p.Checks...), append([]string{}, p.Protect...)
	return p, notes, nil
}

func (p Project) checkValues(doc document) *mistake {
	blank := func(item string) bool { return strings.TrimSpace(item) == "" }
	switch err := errors.New("An item in this list is empty. Fill it in or remove it."); {
	case slices.ContainsFunc(p.Checks, blank):
		return doc.blame(err, "checks")
	case slices.ContainsFunc(p.Protect, blank):
		return doc.blame(err, "protect")
	default:
		return nil
	}
}
