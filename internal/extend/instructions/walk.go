package instructions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"belay/internal/base/diag"
	"belay/internal/base/disk"
	"belay/internal/extend/agenthome"
	"belay/internal/host/git"
)

// A candidate is a file whose name makes it an instruction file.
type candidate struct {
	path string
	mode fs.FileMode
	slot string // spellings of one name share it, and only one of them is used

	claudeRule bool // its front matter may name paths
	shared     bool // it is often a link to a file that several projects share
}

// A folder is what the walk found for one scope.
type folder struct {
	scope      string
	candidates []candidate // weakest first
	notes      []Note
	err        error
}

// walk returns the folders that hold anything of interest, shallowest first.
// It lists in parallel and reads no instructions.
func (t *tree) walk(ctx context.Context) ([]folder, error) {
	w := walker{tree: t}
	w.group.SetLimit(runtime.GOMAXPROCS(0))
	err := w.visit(ctx, ".", git.RulesAbove(t.dir, t.dir))
	if err != nil {
		return nil, err
	}
	if err := w.group.Wait(); err != nil {
		return nil, err
	}
	slices.SortFunc(w.found, func(a, b folder) int {
		return cmp.Or(cmp.Compare(depthOf(a.scope), depthOf(b.scope)), cmp.Compare(a.scope, b.scope))
	})
	return w.found, nil
}

type walker struct {
	*tree
	group errgroup.Group
	mu    sync.Mutex
	found []folder
}

func (w *walker) visit(ctx context.Context, scope string, rules git.IgnoreRules) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	f := folder{scope: scope}
	entries, err := w.list(scope)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.note(scope, fmt.Sprintf("This folder cannot be read (%v), so it was not searched.", disk.Cause(err)))
	}
	f.gather(w.tree, entries)
	if len(f.candidates)+len(f.notes) > 0 || f.err != nil {
		w.mu.Lock()
		w.found = append(w.found, f)
		w.mu.Unlock()
	}
	rules = rules.Enter(w.full(scope), entries)
	for _, entry := range entries {
		if !entry.IsDir() || isAnyOf(entry.Name(), ownFolders...) {
			continue
		}
		child := path.Join(scope, entry.Name())
		if !w.narrow && (inClaudeRules(child) || w.entersPrivate(child)) {
			continue
		}
		visit := func() error { return w.visit(ctx, child, rules) }
		if w.searches(child, rules) && !w.group.TryGo(func() error { return diag.Guard(visit) }) {
			if err := visit(); err != nil {
				return err
			}
		}
	}
	return nil
}

// searches judges an ordinary folder, given the rules in force in its parent.
func (t *tree) searches(folder string, rules git.IgnoreRules) bool {
	return path.Base(folder) != ".git" && !t.isHidden(folder) && !rules.Ignores(t.full(folder), true) &&
		!t.ignored.matches(folder, true)
}

func (f *folder) note(name, message string) { f.notes = append(f.notes, Note{name, message}) }

func (f *folder) gather(t *tree, entries []fs.DirEntry) {
	if t.narrow {
		f.gatherSpellings(f.scope, entries, agentsName)
		f.gatherSpellings(f.scope, entries, claudeName)
	} else {
		f.gatherForCodex(entries)
		f.gatherForClaude(t, entries)
	}
	for _, name := range ownFolders {
		for _, entry := range named(entries, name) {
			own := path.Join(f.scope, entry.Name())
			inside := f.enter(t, own, entry)
			f.gatherSpellings(own, inside, mainName)
			first := len(f.candidates)
			for _, entry := range named(inside, rulesName) {
				f.gatherRules(t, path.Join(own, entry.Name()), entry)
			}
			slices.SortFunc(f.candidates[first:], func(a, b candidate) int { return cmp.Compare(a.path, b.path) })
		}
	}
}

// entersPrivate reports whether a folder is private, in a workspace that is not.
func (t *tree) entersPrivate(folder string) bool {
	return slices.Contains(t.private, filepath.Join(t.dir, folder))
}

func (f *folder) gatherForCodex(entries []fs.DirEntry) {
	first := len(f.candidates)
	f.gatherSpellings(f.scope, entries, overrideName)
	for i := first; i < len(f.candidates); i++ {
		f.candidates[i].slot, f.candidates[i].shared = path.Join(f.scope, agentsName), true
	}
	f.gatherSpellings(f.scope, entries, agentsName)
}

func (f *folder) gatherForClaude(t *tree, entries []fs.DirEntry) {
	if !isAnyOf(path.Base(f.scope), agenthome.Claude) { // there it belongs to the folder above
		f.gatherSpellings(f.scope, entries, claudeName)
	}
	first := len(f.candidates)
	for _, entry := range named(entries, agenthome.Claude) {
		own := path.Join(f.scope, entry.Name())
		if t.entersPrivate(own) {
			continue
		}
		inside := f.enter(t, own, entry)
		f.gatherSpellings(own, inside, claudeName)
		for _, entry := range named(inside, rulesName) {
			f.gatherRules(t, path.Join(own, entry.Name()), entry)
		}
	}
	f.gatherSpellings(f.scope, entries, localName)
	for i := first; i < len(f.candidates); i++ {
		f.candidates[i].claudeRule, f.candidates[i].shared = inClaudeRules(f.candidates[i].path), true
	}
}

func (f *folder) gatherSpellings(dir string, entries []fs.DirEntry, name string) {
	for _, entry := range named(entries, name) {
		if file := path.Join(dir, entry.Name()); entry.IsDir() {
			f.note(file, "This is a folder, not an instruction file.")
		} else {
			f.candidates = append(f.candidates, candidate{path: file, mode: entry.Type(), slot: path.Join(dir, name)})
		}
	}
}

func (f *folder) gatherRules(t *tree, dir string, entry fs.DirEntry) {
	for _, entry := range f.enter(t, dir, entry) {
		switch name := path.Join(dir, entry.Name()); {
		case entry.Name() == ".git":
		case !entry.IsDir() && isRule(entry.Name()):
			f.candidates = append(f.candidates, candidate{path: name, mode: entry.Type(), slot: name})
		case !entry.Type().IsRegular():
			f.gatherRules(t, name, entry)
		case !strings.HasPrefix(entry.Name(), "."):
			f.note(name, "Only files that end in .md are read as rules.")
		}
	}
}

// enter lists a folder that is meant for instructions. Git's ignore rules have
// no say here, and one that cannot be listed is an error: rules would be lost.
func (f *folder) enter(t *tree, dir string, entry fs.DirEntry) []fs.DirEntry {
	if entry.Type().IsRegular() || t.isHidden(dir) || t.ignored.matches(dir, true) {
		return nil
	}
	if !entry.IsDir() {
		if info, err := os.Stat(t.full(dir)); err == nil && info.IsDir() {
			f.fail(dir, errFolderLink)
		}
		return nil
	}
	entries, err := t.list(dir)
	if err != nil {
		f.fail(dir, unreadable(err))
	}
	return entries
}

var errFolderLink = problem{
	"is a link or junction to a folder, which Belay does not follow", "Put a real folder in its place",
}

// fail keeps the folder's first problem.
func (f *folder) fail(dir string, why problem) {
	if inClaudeRules(dir) || isAnyOf(path.Base(dir), agenthome.Claude) { // Claude Code invites links to shared rules
		f.note(dir, "This "+why.Error()+".")
		return
	}
	if f.err != nil {
		return
	}
	if strings.EqualFold(dir, path.Dir(IgnoreFile)) {
		f.err = insist(dir, why)
	} else {
		f.err = refuse(dir, why)
	}
}
