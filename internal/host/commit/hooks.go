package commit

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/base/glob"
	"belay/internal/host/git"
	"belay/internal/host/workspace"
)

// Hooks are those of a repository that making and pushing a commit would run.
type Hooks struct {
	Dir      string
	OnCommit bool
	OnPush   bool

	top  string
	text string // of them all, and of the settings that they read
}

var (
	commitHooks = []string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"}
	// otherHooks run as a commit changes its index and its refs.
	otherHooks = []string{"reference-transaction", "post-index-change"}
	// hookSettings are the files in which the usual hook runners find their commands.
	hookSettings = glob.NamesOf(`.pre-commit-config.y*ml prek.toml lefthook*.* .lefthook*.* .lintstagedrc* .huskyrc*
		lint-staged.config.* .simple-git-hooks.* simple-git-hooks.* commitlint.config.* .commitlintrc* .overcommit.yml`)
)

// HooksOf looks at the repository that holds dir.
func HooksOf(ctx context.Context, dir string) Hooks {
	h := Hooks{top: git.Top(dir), Dir: filepath.Join(git.CommonDir(git.Dir(dir)), "hooks")}
	if chosen := git.Setting(ctx, dir, "core.hooksPath"); chosen != "" {
		h.Dir = disk.Abs(h.top, workspace.ExpandHome(chosen))
	}
	for _, name := range slices.Concat(commitHooks, otherHooks, []string{"pre-push"}) {
		file := filepath.Join(h.Dir, name)
		if filepath.Base(h.Dir) == "_" { // Husky has a stub for every hook, and runs the script beside its folder
			file = filepath.Join(h.Dir, "..", name)
		}
		info, err := os.Stat(file)
		if err != nil || info.Mode()&0o111 == 0 && runtime.GOOS != "windows" && filepath.Base(h.Dir) != "_" {
			continue
		}
		h.OnCommit, h.OnPush = h.OnCommit || name != "pre-push", h.OnPush || name == "pre-push"
		h.text += disk.ReadSettings(file)
	}
	entries, _ := os.ReadDir(h.top) // with none, only the hooks' own text counts
	for _, entry := range entries {
		if hookSettings.Has(entry.Name()) {
			h.text += disk.ReadSettings(filepath.Join(h.top, entry.Name()))
		}
	}
	return h
}

// Uses reports whether a file, given by its full path, is one of the hooks, their settings,
// or a script that they name.
func (h Hooks) Uses(file string) bool {
	if !h.OnCommit && !h.OnPush {
		return false
	}
	folder := h.Dir
	if filepath.Base(folder) == "_" {
		folder = filepath.Dir(folder)
	}
	if _, inside := disk.Rel(folder, file); inside {
		return true
	}
	name, inside := disk.Rel(h.top, file)
	isScript := strings.Contains(name, "/") || path.Ext(name) == ".sh"
	return inside && (hookSettings.Has(path.Base(name)) || isScript && strings.Contains(h.text, name))
}

// ReadPackage reports whether they take commands from package.json.
func (h Hooks) ReadPackage() bool {
	return slices.ContainsFunc([]string{"npm", "npx", "yarn", "bun", "lint-staged", "husky"}, func(word string) bool {
		return (h.OnCommit || h.OnPush) && strings.Contains(h.text, word)
	})
}
