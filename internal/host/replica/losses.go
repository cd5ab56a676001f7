package replica

import (
	"bytes"
	"context"
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"belay/internal/base/disk"
	"belay/internal/base/text"
	"belay/internal/host/git"
	"belay/internal/host/snapshot"
)

// LossKind says what sort of thing a Loss is.
type LossKind string

// The kinds.
const (
	LostBranch     LossKind = "branch"
	LostTag        LossKind = "tag"
	LostStash      LossKind = "stash"
	LostCommits    LossKind = "commits" // on no branch
	LostRepository LossKind = "repository"
	LostFolder     LossKind = "folder"
	LostFile       LossKind = "file"
)

// A Loss is something that only a worktree has.
type Loss struct {
	Kind   LossKind `json:"kind" enum:"branch,tag,stash,commits,repository,folder,file"`
	Name   string   `json:"name" doc:"Git's name for it, or its path from the workspace."`
	Detail string   `json:"detail,omitempty"`
}

// Losses lists what would go with the worktree at dir, but for the files of its
// workspace that are kept, and for what can be installed or built again. What it
// cannot read counts as a loss. Source and workspace may be empty if its session is gone.
func Losses(ctx context.Context, dir, source, workspace string, kept []string) ([]Loss, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if os.IsNotExist(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	a := audit{workspace: workspace, kept: map[string]bool{}}
	if tree, err := Open(dir, source, workspace); err == nil {
		a.layout = tree.layout
	} else { // a damaged worktree can be removed too
		a.layout = bareLayout(source, workspace)
	}
	if workspace == "" {
		a.workspace = dir
	}
	for _, file := range kept {
		a.kept[filepath.Join(workspace, file)] = true
	}
	a.folder(ctx, dir, nil)
	return slices.Concat(a.inGit, a.onDisk), ctx.Err()
}

// An audit compares a worktree with the user's own folder. Its paths are full ones.
type audit struct {
	layout
	workspace string
	kept      map[string]bool

	inGit, onDisk []Loss
}

// folder looks through a folder that is not ignored.
func (a *audit) folder(ctx context.Context, dir string, rules git.IgnoreRules) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		a.onDisk = append(a.onDisk, Loss{LostFolder, a.shown(dir), "cannot be read"})
	}
	rules = rules.Enter(dir, entries)
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		ignored := rules.Ignores(filepath.ToSlash(name), entry.IsDir())
		switch {
		case ctx.Err() != nil:
			return
		case name == a.own(""), a.kept[name], caches.Has(entry.Name()):
		case entry.Name() == ".git":
			a.repository(ctx, dir)
		case entry.IsDir() && ignored:
			if count := a.countIgnored(ctx, name); count > 0 {
				a.onDisk = append(a.onDisk, Loss{LostFolder, a.shown(name), text.Count(count, "new or changed file")})
			}
		case entry.IsDir():
			a.folder(ctx, name, rules)
		case ignored && isRebuilt(name, false, false):
		case !a.isCopy(name):
			a.onDisk = append(a.onDisk, Loss{Kind: LostFile, Name: a.shown(name)})
		}
	}
}

// countIgnored counts the files that would be lost with an ignored folder.
func (a *audit) countIgnored(ctx context.Context, dir string) (count int) {
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, unreadable error) error {
		switch {
		case unreadable != nil:
			count++
		case entry.IsDir() && isRebuilt(name, true, name != dir):
			return fs.SkipDir
		case entry.IsDir() && entry.Name() == ".git" && disk.Exists(filepath.Join(name, marker)):
			a.repository(ctx, filepath.Dir(name))
			return fs.SkipDir
		case entry.IsDir(), a.kept[name], isRebuilt(name, false, true):
		case !a.isCopy(name):
			count++
		}
		return ctx.Err() // which Losses reports
	})
	return count
}

// isRebuilt adds to Rebuildable what an install leaves in a copy, such as a lock file.
func isRebuilt(name string, isDir, inIgnored bool) bool {
	base := filepath.Base(name)
	return Rebuildable(name, isDir, inIgnored) || loaded.Has(base) || !inIgnored && dependencyFolders.Has(base)
}

// original returns the path in the user's folder that a path of the worktree stands for.
func (a *audit) original(name string) string {
	top := a.Originals[len(a.Originals)-1]
	rest, err := filepath.Rel(a.Root, name)
	if top == "" || err != nil {
		return ""
	}
	return filepath.Join(top, rest)
}

// isCopy reports whether a file has nothing that it did not get from the original.
func (a *audit) isCopy(name string) bool {
	info, err := os.Lstat(name)
	if err != nil {
		return os.IsNotExist(err)
	}
	if !info.Mode().IsRegular() && !isLink(info.Mode()) { // a socket or a pipe, which has no content
		return true
	}
	original := a.original(name)
	theirs, err := os.Lstat(original)
	if err != nil {
		return false
	}
	if snapshot.ChangedAt(info).Before(a.Made) && info.ModTime().Before(a.Made) {
		return true // it is the original that has changed, if either has
	}
	if isLink(info.Mode()) {
		target, _ := os.Readlink(name)
		theirTarget, err := os.Readlink(original)
		return target == original || err == nil && a.Moves.linkTarget(theirTarget) == target
	}
	if !theirs.Mode().IsRegular() {
		return false
	}
	if theirs.Size() == info.Size() && haveSameContent(name, original) {
		return true
	}
	dir, base := filepath.Dir(name), filepath.Base(name)
	if !holdsPaths(dir, base) || max(info.Size(), theirs.Size()) > maxRewritten {
		return false
	}
	return disk.ReadInside(dir, base) == a.Moves.content(base, disk.ReadInside(filepath.Dir(original), base))
}

func haveSameContent(a, b string) bool {
	sum := digest(a)
	return sum != nil && bytes.Equal(sum, digest(b))
}

// digest returns nil for a file that cannot be read.
func digest(name string) []byte {
	f, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer f.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return nil
	}
	return hash.Sum(nil)
}

func (a *audit) shown(name string) string {
	rest, err := filepath.Rel(a.workspace, name)
	if err != nil {
		return name
	}
	return filepath.ToSlash(rest)
}
