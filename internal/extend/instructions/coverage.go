package instructions

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"runtime"

	"belay/internal/host/git"
)

// Watches are shared with every other program of the user's, so a watcher has
// a budget, in folders, and keeps part of it for those that are made later.
const (
	startBudget = 384
	fullBudget  = 512
)

// cover watches the folders that hold a set's files, then those above them,
// then the shallowest of the rest.
func (w *watcher) cover(set Set) {
	files := set.files()
	for _, file := range files {
		w.track(file)
		w.watch(path.Dir(file), startBudget)
	}
	for _, file := range files {
		for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
			w.watch(folder, startBudget)
		}
	}
	w.spread(".", git.RulesAbove(w.dir, w.dir), startBudget)
}

// files lists the paths on which a set depends, missing imports included.
func (s Set) files() []string {
	files, texts := []string{ProjectFile}, s.texts()
	for _, source := range s.Sources {
		if source.Origin != "" {
			continue
		}
		file := cmp.Or(source.LinksTo, source.Path)
		files = append(files, source.Path, file)
		for _, reference := range imports(texts[source.SHA256]) {
			if name, inside := locate(file, reference); inside {
				files = append(files, name)
			}
		}
	}
	for _, note := range s.Notes {
		if isMarkdown(note.Path) && !leaves(note.Path) { // an empty file may be filled in
			files = append(files, note.Path)
		}
	}
	return files
}

func (w *watcher) track(file string) {
	for name := file; name != "."; name = path.Dir(name) {
		w.tracked[foldCase(name)] = true
	}
}

// watch reports whether a folder is watched, now or already.
func (w *watcher) watch(folder string, budget int) bool {
	if _, done := w.watched[folder]; done {
		return true
	}
	if w.spent >= budget || w.isHidden(folder) {
		return false
	}
	if info, err := w.root.Lstat(folder); err != nil || !info.IsDir() {
		return false
	}
	cost := w.cost(folder)
	if folder != "." && (w.spent+cost > budget || w.notify.Add(filepath.Join(w.dir, folder)) != nil) {
		return false
	}
	w.watched[folder] = cost
	w.spent += cost
	return true
}

// cost is one for a folder, except with kqueue, which also holds every file in
// it open.
func (w *watcher) cost(folder string) int {
	if runtime.GOOS == "linux" || runtime.GOOS == "windows" {
		return 1
	}
	const filesPerUnit = 8
	entries, _ := w.list(folder)
	return 1 + len(entries)/filesPerUnit
}

// spread watches a folder and those beneath it, shallowest first, and reports
// whether they hold instructions. It lists a folder only once it is watched, so
// that no file falls between the two.
func (w *watcher) spread(top string, above git.IgnoreRules, budget int) (found bool) {
	type visit struct {
		folder string
		above  git.IgnoreRules
	}
	for queue := []visit{{top, above}}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if !w.watch(next.folder, budget) {
			continue
		}
		entries, _ := w.list(next.folder)
		rules := next.above.Enter(w.full(next.folder), entries)
		for _, entry := range entries {
			name := path.Join(next.folder, entry.Name())
			if w.counts(name) {
				w.track(name)
				found = true
			}
			if entry.IsDir() && w.wants(name, rules) {
				queue = append(queue, visit{name, rules})
			}
		}
	}
	return found
}

func (w *watcher) wants(folder string, rules git.IgnoreRules) bool {
	if inside, own := inOwnFolder(folder); own {
		return len(inside) == 0 || isAnyOf(inside[0], rulesName)
	}
	return inClaudeRules(folder) || w.searches(folder, rules)
}

// adopt watches what was just made or moved in, if it is a folder, and reports
// whether that holds instructions.
func (w *watcher) adopt(name string) bool {
	if info, err := os.Lstat(w.full(name)); err != nil || !info.IsDir() || w.spent >= fullBudget {
		return false
	}
	parent := filepath.Join(w.dir, path.Dir(name))
	entries, _ := w.list(path.Dir(name))
	rules := git.RulesAbove(w.dir, parent).Enter(parent, entries)
	return w.wants(name, rules) && w.spread(name, rules, fullBudget)
}

// forget gives back the watches on a folder that has gone, and beneath it.
func (w *watcher) forget(top string) {
	for folder, cost := range w.watched {
		if governs(top, folder) {
			_ = w.notify.Remove(filepath.Join(w.dir, folder)) // the system may have dropped it first
			delete(w.watched, folder)
			w.spent -= cost
		}
	}
}
