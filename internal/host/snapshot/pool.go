package snapshot

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"belay/internal/base/disk"
	"belay/internal/base/glob"
)

// A pool holds the object files of one repository, as hard links where the disk
// allows: they never change, and can be far too many bytes to store.
//
//	git/WORKSPACE/REPOSITORY/held/...      what the repository had when last seen
//	git/WORKSPACE/REPOSITORY/2026-01-31/...  what it was found to have lost that day
type pool string

const (
	heldFolder = "held"
	heldMark   = "held.sum" // the hash of the names in heldFolder
	// keepLostObjects is as long as Git's own logs keep a commit that no branch has.
	// Without a limit, every `git gc` would leave another copy of the history.
	keepLostObjects = 30 * 24 * time.Hour
)

// derived are the files among the objects that only speed Git up, or are half made.
var derived = glob.NamesOf(`tmp_* .tmp-* incoming-* *.lock *.bitmap multi-pack-index* commit-graph* packs`)

func (s *Store) poolsDir() string { return filepath.Join(s.dir, "git") }

func (s *Store) pool(workspace, repository string) pool {
	return pool(filepath.Join(s.poolsDir(), workspaceKey(workspace), workspaceKey(repository)))
}

func (p pool) path(names ...string) string { return filepath.Join(string(p), filepath.Join(names...)) }

// listObjects returns the sorted paths, from dir, of the files in some of its folders.
func listObjects(dir string, folders ...string) []string {
	var names []string
	for _, folder := range folders {
		top := filepath.Join(dir, folder)
		_ = filepath.WalkDir(top, func(name string, item fs.DirEntry, err error) error {
			if err == nil && derived.Has(item.Name()) {
				return skip(item)
			}
			if err == nil && item.Type().IsRegular() {
				names = append(names, path.Join(folder, filepath.ToSlash(name[len(top)+1:])))
			}
			return nil
		})
	}
	slices.Sort(names)
	return names
}

// keepObjects brings a repository's pool up to date. It keeps none of them if they
// cannot be linked and are too large to copy.
func (t taking) keepObjects(repository string, folders []string) (names []string, kept bool, err error) {
	source, p := filepath.Join(t.dir, repository), t.store.pool(t.dir, repository)
	names = listObjects(source, folders...)
	sum := listClass.sum(joinPaths(names))
	if mark, _ := os.ReadFile(p.path(heldMark)); bytes.Equal(mark, sum[:]) {
		return names, true, nil
	}
	held := locks{store: t.store}
	defer held.release()
	if err := held.own(t.ctx, poolLock+workspaceKey(t.dir)); err != nil {
		return nil, false, err
	}
	if err := os.RemoveAll(p.path(heldMark)); err != nil {
		return nil, false, t.store.failed(err)
	}
	before := listObjects(p.path(heldFolder), ".")
	var unlinked []string
	for _, name := range without(names, before) {
		if hardLink(filepath.Join(source, name), p.path(heldFolder, name)) != nil {
			unlinked = append(unlinked, name)
		}
	}
	if len(unlinked) > 0 && !t.hasRoomToCopy(source, names) {
		return nil, false, nil
	}
	for _, name := range unlinked {
		err := copyObject(t.ctx, filepath.Join(source, name), string(p), filepath.Join(heldFolder, name))
		if t.ctx.Err() != nil {
			return nil, false, t.ctx.Err()
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) { // Git may have packed it meanwhile
			return nil, false, nil
		}
	}
	err = errors.Join(p.retire(without(before, names), t.store.now()), os.MkdirAll(string(p), 0o700))
	if err == nil {
		err = os.WriteFile(p.path(heldMark), sum[:], 0o600)
	}
	return names, true, t.store.failed(err)
}

// without returns the names that a sorted list lacks.
func without(names, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	})
}

func hardLink(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return os.Link(from, to)
}

func (t taking) hasRoomToCopy(source string, names []string) bool {
	var total int64
	for _, name := range names {
		if info, err := os.Lstat(filepath.Join(source, name)); err == nil {
			total += info.Size()
		}
	}
	free, err := freeSpace(t.store.dir)
	fitsDisk := err != nil || free-total >= t.limits.MinFree
	return fitsDisk && (t.limits.MaxReserve == 0 || total <= t.limits.MaxReserve)
}

// copyObject makes a file beneath dir whole or not at all, and follows no link out of dir.
func copyObject(ctx context.Context, from, dir, name string) error {
	if err := errors.Join(ctx.Err(), os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	temp := filepath.Join(filepath.Dir(name), "tmp_"+rand.Text())
	target, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	if err := errors.Join(err, target.Close()); err != nil {
		return errors.Join(err, root.Remove(temp))
	}
	return disk.Rename(root.Rename, temp, name)
}

// retire sets aside what the repository has lost, and drops what it lost long ago.
func (p pool) retire(names []string, now time.Time) error {
	for _, name := range names {
		target := p.path(now.Format(time.DateOnly), name)
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		if err := disk.Rename(os.Rename, p.path(heldFolder, name), target); err != nil {
			return err
		}
		_ = os.Remove(p.path(heldFolder, name)) // a rename onto another link to the same file does nothing
	}
	for _, folder := range p.folders() {
		day, err := time.Parse(time.DateOnly, filepath.Base(folder))
		if err != nil || now.Sub(day) <= keepLostObjects+24*time.Hour {
			continue
		}
		if err := os.RemoveAll(folder); err != nil {
			return err
		}
	}
	return nil
}

func (p pool) folders() []string {
	entries, _ := os.ReadDir(string(p)) // there may be no pool
	var folders []string
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, p.path(entry.Name()))
		}
	}
	return folders
}

// ObjectFolders returns the folders in which a repository's objects are kept. Each
// is laid out as a .git is, and holds some of them.
func (s *Store) ObjectFolders(workspace, repository string) []string {
	return s.pool(workspace, repository).folders()
}

// CopyObjects puts object files from its pool back into a repository. It passes
// over those that are no longer kept.
func (s *Store) CopyObjects(ctx context.Context, workspace, repository string, names []string) error {
	folders := s.ObjectFolders(workspace, repository)
	// Git takes a pack's index to mean that the pack is there.
	isIndex := func(name string) bool { return path.Ext(name) == ".idx" }
	indexes := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isIndex(name) })
	for _, name := range append(slices.DeleteFunc(slices.Clone(names), isIndex), indexes...) {
		for _, folder := range folders {
			err := copyObject(ctx, filepath.Join(folder, name), filepath.Join(workspace, repository), name)
			if err == nil {
				break
			} else if !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// KeepPools lets go of the Git objects of all but these workspaces.
func (s *Store) KeepPools(ctx context.Context, workspaces []string) error {
	entries, _ := os.ReadDir(s.poolsDir()) // there may be none
	for _, dir := range workspaces {
		key := workspaceKey(dir)
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == key })
	}
	if len(entries) == 0 {
		return nil
	}
	held := locks{store: s}
	defer held.release()
	if err := held.own(ctx, storeLock); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := os.RemoveAll(filepath.Join(s.poolsDir(), entry.Name())); err != nil {
			return s.failed(err)
		}
	}
	return nil
}
