package instructions

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/host/git"
)

// Reach is what is read besides a workspace's own files.
type Reach struct {
	// Narrow reads only what a set without Wide was made of, so that a session
	// which has such a pin sees no drift while its files stay the same.
	Narrow   bool
	Project  string   // the folder that the workspace is a copy of, if it is one
	Home     string   // the user's, which paths show as ~
	Personal []string // the user's own files, weakest first
	Private  []string // folders whose files are read only if they are in Personal
}

// Origin is where a source lies, if not in the workspace.
type Origin string

// The origins.
const (
	FromUser       Origin = "user"
	FromRepository Origin = "repository"
)

// An outside is a folder other than the workspace, while files in it are read.
type outside struct {
	origin Origin
	below  string                   // the workspace's path in it
	shown  func(name string) string // a name in it, as the user and the model see it
}

// loadOutside adds to the root's chain, which only the workspace's files can
// fail: the user could not ignore one of these, and a note says what is wrong.
func (l *loader) loadOutside(reach Reach) {
	for _, file := range reach.Personal {
		l.loadPersonal(file, reach.Home)
	}
	l.loadAbove(cmp.Or(reach.Project, l.dir))
}

func (l *loader) loadPersonal(file, home string) {
	shown := filepath.ToSlash(file)
	if name, inside := disk.Rel(home, file); inside && home != "" {
		shown = "~/" + name
	}
	target, err := filepath.EvalSymlinks(file) // such files are often kept elsewhere
	if err != nil {
		return
	}
	base := filepath.Base(target)
	place := outside{origin: FromUser, shown: func(name string) string {
		if name == base {
			return shown
		}
		return path.Join(path.Dir(shown), name)
	}}
	l.within(filepath.Dir(target), nil, place, func() {
		rule := slices.Contains(strings.Split(path.Dir(shown), "/"), rulesName)
		l.loadLeniently(folder{scope: ".", candidates: []candidate{{path: base, slot: base, claudeRule: rule}}})
	})
}

// loadAbove reads the folders from the top of the repository down to dir's parent.
func (l *loader) loadAbove(dir string) {
	top := git.Top(dir)
	below, _ := disk.Rel(top, dir)
	if top == "" || below == "." {
		return
	}
	place := outside{origin: FromRepository, below: below, shown: func(name string) string {
		relative, _ := filepath.Rel(below, name) // both are relative
		return filepath.ToSlash(relative)
	}}
	l.within(top, l.hidden, place, func() {
		if err := l.loadIgnored(); err != nil {
			l.note(IgnoreFile, "The repository's instructions are not used. %s", err)
			return
		}
		scope := "."
		for next := range strings.SplitSeq(below, "/") {
			if !l.isPrivate(scope) {
				entries, _ := l.list(scope) // then it has no files to give
				f := folder{scope: scope}
				f.gather(l.tree, entries)
				l.loadLeniently(f)
			}
			scope = path.Join(scope, next)
		}
	})
}

// within makes the loader read another folder while load runs.
func (l *loader) within(dir string, hidden []string, place outside, load func()) {
	workspace, root := l.tree, l.chains["."]
	l.outside = place
	defer func() { l.tree, l.outside, root.placed = workspace, outside{}, map[string]bool{} }()
	t, err := openTree(dir, hidden)
	if err != nil {
		l.note(".", "This folder cannot be read: %v", err)
		return
	}
	defer t.Close()
	t.private = workspace.private
	l.tree = t
	load()
}

func (l *loader) loadLeniently(f folder) {
	if f.err != nil {
		l.note(f.scope, "Some instructions in this folder are not used: %s", withoutIgnoring(f.err))
	}
	_ = l.loadCandidates(l.chains["."], f) // outside the workspace it makes notes instead
}

// tolerate turns the failure of a file outside the workspace into a note, and
// takes back what the file had added.
func (l *loader) tolerate(c *chain, name string, load func() error) error {
	count, files, size := len(l.set.Sources), c.files, c.size
	err := load()
	if err == nil || l.origin == "" {
		return err
	}
	for _, source := range l.set.Sources[count:] {
		if source.sent() {
			delete(c.sent, source.SHA256)
		}
	}
	l.set.Sources, c.files, c.size = l.set.Sources[:count], files, size
	l.note(name, "This file is not used: %s", withoutIgnoring(err))
	return nil
}

func withoutIgnoring(err error) string {
	return strings.NewReplacer(", or ignore it", "", ", ignore it", "").Replace(err.Error())
}

func (l *loader) show(name string) string {
	if l.shown == nil {
		return name
	}
	return l.shown(name)
}

func (t *tree) isPrivate(name string) bool {
	return slices.ContainsFunc(t.private, func(dir string) bool {
		_, inside := disk.Rel(dir, filepath.Join(t.dir, name))
		return inside
	})
}

// CopyIgnored gives a copy of a workspace those of the set's files that it lacks
// because Git ignores them, such as CLAUDE.local.md. Their absence would be drift.
func (s Set) CopyIgnored(from, to string) error {
	source, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer target.Close()
	for _, file := range s.Sources {
		for _, name := range []string{file.LinksTo, file.Path} {
			if _, err := target.Lstat(name); name == "" || file.Origin != "" || !errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if !isIgnoredByGit(from, name) {
				continue
			}
			data, err := source.ReadFile(name)
			if err != nil { // it has gone, which is drift indeed
				continue
			}
			if err := target.MkdirAll(path.Dir(name), 0o755); err != nil {
				return err
			}
			if err := target.WriteFile(name, data, 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}

func isIgnoredByGit(dir, file string) bool {
	rules, at := git.RulesAbove(dir, dir), filepath.ToSlash(dir)
	names := strings.Split(file, "/")
	for i, name := range names {
		entries, _ := os.ReadDir(at) // then it has no rules
		rules = rules.Enter(at, entries)
		at = path.Join(at, name)
		if rules.Ignores(at, i < len(names)-1) {
			return true
		}
	}
	return false
}
