package sandbox

import (
	"path/filepath"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/base/text"
)

// gitFolders lists the checkout's .git, and where Git keeps the workspace's index, objects and refs. They lie
// outside a workspace that is a subfolder, a linked worktree or a submodule.
//
// A command can write a .git that names any folder, so the folder must name the
// checkout in turn.
func gitFolders(workspace, home string) []string {
	folders := projectFolders(workspace, home)
	top := folders[len(folders)-1]
	dotGit := filepath.Join(top, ".git")
	if disk.IsFolder(dotGit) {
		return []string{dotGit}
	}
	target, isPointer := strings.CutPrefix(disk.ReadSettings(dotGit), "gitdir:")
	if !isPointer {
		return nil
	}
	dir := pathFrom(top, target)

	worktrees := filepath.Dir(dir)
	common := filepath.Dir(worktrees) // by its place, since a commondir file may be a command's
	if filepath.Base(worktrees) == "worktrees" && isRepository(common) &&
		pathFrom(dir, disk.ReadSettings(filepath.Join(dir, "gitdir"))) == dotGit {
		return []string{dotGit, common, dir}
	}
	setting := worktreeSetting().FindStringSubmatch(disk.ReadSettings(filepath.Join(dir, "config")))
	if isRepository(dir) && setting != nil && pathFrom(dir, setting[1]) == top {
		return []string{dotGit, dir}
	}
	return []string{dotGit}
}

// worktreeSetting matches core.worktree, by which a submodule's repository names its checkout.
var worktreeSetting = text.LazyRegexp(`(?m)^\s*worktree = "?(.*?)"?$`)

func pathFrom(dir, written string) string { return resolved(disk.Abs(dir, strings.TrimSpace(written))) }

func isRepository(dir string) bool {
	return disk.IsFile(filepath.Join(dir, "HEAD")) && disk.IsFolder(filepath.Join(dir, "objects"))
}
