package proof

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"belay/internal/snapshot"
)

const (
	copiers = 8
	// maxLauncher is the size up to which a file in a bin folder may be a script.
	maxLauncher = 64 << 10
)

// toolCaches lie among installed packages, but hold what was made of the code.
var toolCaches = []string{".cache", ".vite", ".vitest", ".tmp"}

// furnish gives a copy what no snapshot holds. Nothing is linked, since a write
// would go through to the workspace; the system shares blocks where it can.
func (c *scratch) furnish(ctx context.Context, root *os.Root) error {
	for _, file := range c.carried {
		if _, err := root.Lstat(file); err == nil {
			continue
		}
		if err := errors.Join(root.MkdirAll(path.Dir(file), 0o777), c.copyFile(root, file), ctx.Err()); err != nil {
			return err
		}
	}
	for i, dir := range c.dependencies {
		if err := errors.Join(root.RemoveAll(dir), root.MkdirAll(path.Dir(dir), 0o777)); err != nil {
			return err
		}
		place := filepath.Join(root.Name(), dir)
		if os.Rename(c.shelved(i), place) == nil {
			continue
		}
		if err := c.copyTree(ctx, root, dir); err != nil {
			return err
		}
		c.shelf[dir] = fingerprintOf(place)
	}
	return nil
}

func (c *scratch) shelved(i int) string { return filepath.Join(c.shelfDir(), strconv.Itoa(i)) }

// shelve keeps for the next run the dependencies that this one left as they were.
func (c *scratch) shelve(root *os.Root) {
	for i, dir := range c.dependencies {
		if _, err := root.Lstat(dir); err != nil { // also if a link now leads out of the copy
			continue
		}
		for _, cache := range toolCaches {
			_ = root.RemoveAll(path.Join(dir, cache))
		}
		if place := filepath.Join(root.Name(), dir); fingerprintOf(place) == c.shelf[dir] {
			_ = os.Rename(place, c.shelved(i)) // or else it is copied again
		}
	}
}

// A fingerprint stands for the names, sizes and times of a folder's files.
type fingerprint [sha256.Size]byte

func fingerprintOf(dir string) fingerprint {
	sum := sha256.New()
	_ = filepath.WalkDir(dir, func(full string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && entry.Name() == "__pycache__" {
			return fs.SkipDir
		}
		if info, err := os.Lstat(full); err == nil && !info.IsDir() {
			fmt.Fprintln(sum, full, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return fingerprint(sum.Sum(nil))
}

func (c *scratch) copyTree(ctx context.Context, root *os.Root, dir string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(copiers)
	err := filepath.WalkDir(filepath.Join(c.dir, dir), func(full string, entry fs.DirEntry, err error) error {
		file := filepath.ToSlash(full[len(c.dir)+1:])
		switch {
		case err != nil || ctx.Err() != nil:
			return cmp.Or(err, ctx.Err())
		case !entry.IsDir():
			group.Go(func() error { return c.copyFile(root, file) })
			return nil
		case path.Dir(file) == dir && slices.Contains(toolCaches, entry.Name()):
			return fs.SkipDir
		default:
			return root.Mkdir(file, 0o777)
		}
	})
	return cmp.Or(group.Wait(), err)
}

// copyFile copies a file or a link from the workspace, with its time. Links and
// launchers that name the workspace are made to name the copy.
func (c *scratch) copyFile(root *os.Root, file string) error {
	source := filepath.Join(c.dir, file)
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return c.copyLink(root, file)
	}
	if folder := path.Base(path.Dir(file)); info.Size() <= maxLauncher && (folder == "bin" || folder == ".bin" || folder == "Scripts") {
		data, err := os.ReadFile(source)
		if err != nil {
			return err
		}
		if !snapshot.IsBinary(data) {
			data = bytes.ReplaceAll(data, []byte(c.dir+string(filepath.Separator)), []byte(root.Name()+string(filepath.Separator)))
		}
		return write(root, file, bytes.NewReader(data), info.Mode(), info.ModTime())
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	return write(root, file, in, info.Mode(), info.ModTime())
}

func (c *scratch) copyLink(root *os.Root, file string) error {
	source := filepath.Join(c.dir, file)
	target, err := os.Readlink(source)
	if err != nil {
		return nil //nolint:nilerr // a socket or a pipe, which has no content
	}
	if !filepath.IsAbs(target) {
		if filepath.IsLocal(filepath.Join(path.Dir(file), target)) {
			return root.Symlink(target, file)
		}
		target = filepath.Join(filepath.Dir(source), target)
	}
	if inner, ok := c.inside(target); ok {
		target = filepath.Join(root.Name(), inner)
	}
	return root.Symlink(target, file)
}

// put writes a snapshot's file, if it exists, where there is none.
func put(root *os.Root, file string, f snapshot.File, modified time.Time) error {
	if !f.Exists {
		return nil
	}
	if err := root.MkdirAll(path.Dir(file), 0o777); err != nil {
		return err
	}
	if f.Mode.Type() == fs.ModeSymlink {
		return root.Symlink(string(f.Data), file)
	}
	return write(root, file, bytes.NewReader(f.Data), f.Mode, modified)
}

func write(root *os.Root, file string, content io.Reader, mode fs.FileMode, modified time.Time) error {
	out, err := root.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return errors.Join(err, out.Close(), root.Chtimes(file, modified, modified))
}
