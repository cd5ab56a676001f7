package gitstate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/base/fault"
	"belay/internal/host/snapshot"
)

// Apply carries the plan out, after the workspace's files have been restored. Each
// file changes at a stroke, and objects come before what names them. If it is cut
// off, the same restore finishes it.
func (p Plan) Apply(ctx context.Context) error {
	for _, r := range p.repositories {
		if err := p.apply(ctx, r); err != nil {
			return fault.New(fault.Storage, "The files are restored, but not all of %s: %w. Restore again.", r.path,
				err)
		}
	}
	return nil
}

// Removed returns the paths of the .git folders and files that the plan deletes.
func (p Plan) Removed() []string {
	var paths []string
	for _, r := range p.repositories {
		if len(r.wanted) == 0 {
			paths = append(paths, r.path)
		}
	}
	return paths
}

func (p Plan) apply(ctx context.Context, r repositoryPlan) error {
	dir := filepath.Join(p.workspace, r.path)
	if r.replaces() {
		if err := os.RemoveAll(dir); err != nil || len(r.wanted) == 0 {
			return err
		}
	}
	if r.wanted.isFile() {
		return writeIn(filepath.Dir(dir), func(root *os.Root) error { return write(root, ".git", r.wanted[""]) })
	}
	if err := p.files.CopyObjects(ctx, p.workspace, r.path, r.objects); err != nil {
		return err
	}
	return writeIn(dir, r.rewrite)
}

func writeIn(dir string, change func(*os.Root) error) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return change(root)
}

func (r repositoryPlan) rewrite(root *os.Root) error {
	if err := r.unpackDeleted(root); err != nil {
		return err
	}
	for _, name := range r.changed {
		if r.wanted[name].Exists || name == "" {
			continue
		}
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		// Git takes an empty rebase-merge for a rebase in progress.
		folder := path.Dir(name)
		for folder != "." && root.Remove(folder) == nil {
			folder = path.Dir(folder)
		}
	}
	for _, name := range r.changed {
		if f := r.wanted[name]; f.Exists {
			if err := write(root, name, f); err != nil {
				return err
			}
		}
	}
	for name := range r.wanted {
		if home := path.Dir(name); path.Base(name) == "HEAD" && r.wanted.isHome(home) {
			if err := r.mendHome(root, home); err != nil {
				return err
			}
		}
	}
	return nil
}

// mendHome makes the folders without which Git does not know a repository, even if
// they are empty. If objects were lost, it drops the indexes that may name others
// which are still gone. Git does without them, and makes them again.
func (r repositoryPlan) mendHome(root *os.Root, home string) error {
	for _, folder := range []string{"refs", "objects/info", "objects/pack"} {
		if err := root.MkdirAll(path.Join(home, folder), 0o777); err != nil {
			return err
		}
	}
	if len(r.objects) == 0 {
		return nil
	}
	for _, index := range []string{"info/commit-graph", "info/commit-graphs", "pack/multi-pack-index"} {
		if err := root.RemoveAll(path.Join(home, "objects", index)); err != nil {
			return err
		}
	}
	return nil
}

// unpackDeleted takes the refs that are to go out of packed-refs.
func (r repositoryPlan) unpackDeleted(root *os.Root) error {
	for name, f := range r.present.Files {
		if !isOwnFile(name, packedRefs) {
			continue
		}
		var kept strings.Builder
		dropping := false
		for line := range strings.Lines(string(f.Data)) {
			// A line that starts with ^ belongs to the one before.
			if !strings.HasPrefix(line, "^") {
				_, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
				dropping = strings.HasPrefix(ref, "refs/") && !r.wanted[path.Join(path.Dir(name), ref)].Exists
			}
			if !dropping {
				kept.WriteString(line)
			}
		}
		if kept.Len() == len(f.Data) {
			continue
		}
		if err := write(root, name, textFile(kept.String())); err != nil {
			return err
		}
	}
	return nil
}

// write replaces a file at a stroke, unless Git has locked it. It takes no lock of
// Git's itself, since one that a crash left would stop Git too. Git passes over any
// name that ends in .lock.
func write(root *os.Root, name string, f snapshot.File) error {
	if _, err := root.Lstat(name + ".lock"); err == nil {
		return fmt.Errorf("Git is at work on %s, or has left its lock behind", name)
	}
	temp := name + ".belay.lock"
	_ = root.Remove(temp) // there is one only after a crash
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if err := create(root, temp, f); err != nil {
		return err
	}
	if info, err := root.Lstat(name); err == nil && info.IsDir() {
		_ = root.Remove(name) // Git leaves the empty folders of branches that are gone
	}
	if err := disk.Rename(root.Rename, temp, name); err != nil {
		return errors.Join(err, root.Remove(temp))
	}
	return nil
}

func create(root *os.Root, name string, f snapshot.File) error {
	if f.Mode&fs.ModeSymlink != 0 {
		return root.Symlink(string(f.Data), name)
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, f.Mode.Perm())
	if err != nil {
		return err
	}
	_, err = file.Write(f.Data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, root.Remove(name))
	}
	return nil
}
