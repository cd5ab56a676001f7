package git

import (
	"path/filepath"
	"strings"

	"belay/internal/base/disk"
)

// maxFile bounds what is read of one of Git's own files, which an agent can write.
const maxFile = 1 << 20

// Top returns the nearest folder at or above dir that has a .git, or "".
func Top(dir string) string {
	for !disk.Exists(filepath.Join(dir, ".git")) {
		if filepath.Dir(dir) == dir {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Dir returns the folder with the HEAD and the index of the repository that holds
// dir, or "". In a linked worktree or a submodule, .git is a file that names it.
func Dir(dir string) string {
	top := Top(dir)
	if top == "" {
		return ""
	}
	return dirAt(top)
}

func dirAt(top string) string {
	dotGit := filepath.Join(top, ".git")
	if target, ok := strings.CutPrefix(disk.ReadStart(dotGit, maxFile), "gitdir:"); ok {
		return disk.Abs(top, strings.TrimSpace(target))
	}
	return dotGit
}

// CommonDir returns the folder with the objects, refs and settings that a Dir uses.
// Only for a linked worktree is it another.
func CommonDir(gitDir string) string {
	return disk.Abs(gitDir, strings.TrimSpace(disk.ReadStart(filepath.Join(gitDir, "commondir"), maxFile)))
}

// Repository returns the CommonDir of the checkout at top, which is a result of Top.
func Repository(top string) string { return CommonDir(dirAt(top)) }
