package git

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/base/text"
)

// maxNesting is Git's own limit for includes.
const maxNesting = 10

// Programs lists what Git would run for the repositories that hold dir, and
// for their submodules: hooks, and settings that name a program or include a
// file. Each short description maps to a hash of the content. It starts no
// process, and returns nothing if there is no repository.
func Programs(dir string) map[string]string {
	s := programSurvey{root: Top(dir), found: map[string]string{}, seen: map[string]bool{}}
	// Or a new .git in dir would put the repository around it out of sight.
	for top := s.root; top != ""; top = Top(filepath.Dir(top)) {
		s.checkout(top, 0)
		if top == filepath.Dir(top) {
			break
		}
	}
	return s.found
}

type programSurvey struct {
	root  string
	found map[string]string
	seen  map[string]bool // Git folders and included files
}

func (s programSurvey) note(description string, content ...string) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s%q", s.found[description], content)) // a key may be set twice
	s.found[description] = hex.EncodeToString(sum[:])
}

func (s programSurvey) name(path string) string {
	if rel, inside := disk.Rel(s.root, path); inside {
		return rel
	}
	return filepath.ToSlash(path)
}

func (s programSurvey) firstVisit(path string, depth int) bool {
	first := !s.seen[path] && depth <= maxNesting
	s.seen[path] = true
	return first
}

func (s programSurvey) checkout(tree string, depth int) {
	gitDir := dirAt(tree)
	if !s.firstVisit(gitDir, depth) {
		return
	}
	common := s.repository(gitDir, tree)
	// The repository's other checkouts each have settings, and may be pointed at others.
	s.repository(common, tree)
	linked, _ := os.ReadDir(filepath.Join(common, "worktrees") + string(filepath.Separator)) // most have none
	for _, entry := range linked {
		s.repository(filepath.Join(common, "worktrees", entry.Name()), tree)
	}
	for _, setting := range readConfig(filepath.Join(tree, ".gitmodules")) {
		if strings.HasSuffix(setting.key, ".path") && filepath.IsLocal(setting.value) {
			s.checkout(filepath.Join(tree, setting.value), depth+1)
		}
	}
	s.modules(filepath.Join(common, "modules"), depth)
}

// modules finds the repositories of submodules that are not checked out.
func (s programSurvey) modules(dir string, depth int) {
	entries, _ := os.ReadDir(dir + string(filepath.Separator)) // most repositories have none
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !entry.IsDir() || !s.firstVisit(path, depth) {
			continue
		}
		if disk.ReadStart(filepath.Join(path, "HEAD"), maxFile) != "" {
			path = filepath.Join(s.repository(path, path), "modules")
		}
		s.modules(path, depth+1)
	}
}

// repository surveys one Git folder, and returns the one whose settings it shares.
func (s programSurvey) repository(gitDir, tree string) (common string) {
	common = CommonDir(gitDir)
	folders := slices.Concat([]string{filepath.Join(common, "hooks")}, usersHookFolders(),
		s.settings(filepath.Join(common, "config"), 0), s.settings(filepath.Join(gitDir, "config.worktree"), 0))
	for _, folder := range folders {
		folder = expandPath(tree, folder)
		s.hooks(folder)
		if filepath.Base(folder) == "_" { // Husky's stubs run the scripts beside their folder
			s.hooks(filepath.Dir(folder))
		}
	}
	return common
}

// hookName keeps out samples and, where the hooks' folder is one of the
// project's own, files that Git never runs.
var hookName = text.LazyRegexp(
	`(?i)^((pre|post|prepare|p4)-[a-z-]+|[a-z]+-msg|update|proc-receive|push-to-checkout|reference-transaction|sendemail-validate|fsmonitor-watchman[a-z0-9]*)(\.exe)?$`,
)

func (s programSurvey) hooks(folder string) {
	if !s.firstVisit(folder+"/", 0) {
		return
	}
	entries, _ := os.ReadDir(folder + string(filepath.Separator)) // no folder, no hooks
	for _, entry := range entries {
		if !hookName().MatchString(entry.Name()) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		info, err := os.Stat(path)
		if err != nil || info.IsDir() {
			continue
		}
		stamp := fmt.Sprint(info.Mode(), info.Size())
		if info.Size() > maxFile {
			stamp += info.ModTime().String()
		}
		s.note("hook "+s.name(path), stamp, disk.ReadStart(path, maxFile))
	}
}

var programKey = text.LazyRegexp(
	`^(core\.(fsmonitor|hookspath|gitproxy|askpass)|pager\..*|init\.templatedir|diff\.external|protocol\..*allow|` +
		`filter\..*\.(clean|smudge|process)|(include|includeif\..*|(difftool|mergetool|browser|man)\..*)\.path|remote\..*\.(uploadpack|receivepack|vcs)|` +
		`.*\.(pager|editor|helper|driver|textconv|program|browser|difffilter|tunnel|smtpserver|httpd|[a-z]*(command|cmd|hook)))$`)

func (g configEntry) namesProgram() bool {
	runsShell := strings.HasPrefix(g.key, "alias.") || strings.HasSuffix(g.key, ".update")
	return programKey().MatchString(g.key) || runsShell && strings.HasPrefix(g.value, "!") ||
		strings.HasPrefix(g.value, "ext::") || strings.HasPrefix(g.key, "url.ext::")
}

// settings surveys a file and those that it includes under any condition, and
// returns the folders that they name for hooks.
func (s programSurvey) settings(file string, depth int) (hookFolders []string) {
	if !s.firstVisit(file, depth) {
		return nil
	}
	text := disk.ReadStart(file, maxFile)
	if len(text) == maxFile {
		s.note("settings too long to check in "+s.name(file), text)
	}
	for _, setting := range parseConfig(text) {
		if !setting.namesProgram() {
			continue
		}
		s.note("setting "+setting.key+" in "+s.name(file), setting.value)
		if setting.key == "core.hookspath" {
			hookFolders = append(hookFolders, setting.value)
		} else if strings.HasPrefix(setting.key, "include") {
			hookFolders = append(hookFolders, s.settings(expandPath(filepath.Dir(file), setting.value), depth+1)...)
		}
	}
	return hookFolders
}

// usersHookFolders are those that the user's own settings place in each repository.
func usersHookFolders() (folders []string) {
	for _, file := range []string{"~/.gitconfig", "~/.config/git/config"} {
		for _, setting := range readConfig(expandPath("", file)) {
			if setting.key == "core.hookspath" && filepath.IsLocal(setting.value) &&
				!strings.HasPrefix(setting.value, "~") {
				folders = append(folders, setting.value)
			}
		}
	}
	return folders
}

func expandPath(base, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		base, _ = os.UserHomeDir() // without one, the path leads nowhere
		path = rest
	}
	return disk.Abs(base, path)
}
