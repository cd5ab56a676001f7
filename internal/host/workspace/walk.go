package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"belay/internal/base/disk"
	"belay/internal/host/git"
)

// Entry is anything in a workspace but a folder.
type Entry struct {
	Path Path
	Type fs.FileMode // zero for a regular file
}

// Walk yields the files at or beneath start, depth first in the order of their
// names, until ctx ends. It follows no links. It leaves out .git, what is hidden,
// unreadable folders, and what Git would ignore, with or without a repository.
// Start itself is never ignored: whoever names it wants it.
func (f *Folder) Walk(ctx context.Context, start Path) (iter.Seq[Entry], error) {
	info, err := f.root.Lstat(string(start))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", start, disk.Cause(err))
	}
	if !info.IsDir() {
		return slices.Values([]Entry{{start, info.Mode().Type()}}), nil
	}
	dir := filepath.Join(f.dir, string(start))
	if err := checkFolder(dir); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", start, disk.Cause(err))
	}
	return func(yield func(Entry) bool) {
		w := walker{folder: f, prefix: len(disk.WithSlash(f.dir)), yield: yield}
		w.walk(ctx, disk.WithSlash(dir), git.RulesAbove(f.dir, dir))
	}, nil
}

type walker struct {
	folder *Folder
	prefix int // the length of the workspace's own path
	yield  func(Entry) bool
}

// walk reports whether to go on. It lists by full path, since a listing made
// through os.Root costs a stat call for each entry.
func (w walker) walk(ctx context.Context, dir string, rules git.IgnoreRules) bool {
	if ctx.Err() != nil {
		return false
	}
	entries, _ := os.ReadDir(dir) // what cannot be listed is left out
	rules = rules.Enter(dir, entries)
	for _, entry := range entries {
		full := dir + entry.Name()
		path := Path(full[w.prefix:])
		switch {
		case entry.Name() == ".git", rules.Ignores(full, entry.IsDir()), w.folder.IsHidden(path):
		case !entry.IsDir():
			if !w.yield(Entry{path, entry.Type()}) {
				return false
			}
		default:
			if !w.walk(ctx, full+"/", rules) {
				return false
			}
		}
	}
	return true
}
