package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/base/fault"
	"belay/internal/host/sandbox"
)

// Path is a place in a Folder: relative to it, with forward slashes and no
// links. Locate and Walk make them.
type Path string

// Folder gives access to the files of a workspace, and to no others. Its
// errors are written for the model. It is safe for concurrent use.
type Folder struct {
	dir    string
	root   *os.Root // holds even if a link is swapped in after a path was judged
	hidden []Path
}

// Open opens the workspace at dir. The hidden folders are out of bounds even
// if they lie inside it.
func Open(dir string, hidden []string) (*Folder, error) {
	dir, err := Resolve(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{dir: dir}
	for _, name := range hidden {
		target, err := sandbox.RealPath(name)
		if err != nil {
			return nil, fmt.Errorf("cannot find Belay's home: %w", err)
		}
		if path, inside := f.relative(target); inside {
			f.hidden = append(f.hidden, path)
		}
	}
	if slices.Contains(f.hidden, ".") {
		return nil, fault.New(fault.Invalid, "%s is Belay's own home. Choose the folder of your project.", dir)
	}
	f.root, err = os.OpenRoot(dir)
	if err != nil {
		return nil, fault.New(fault.Invalid, "The folder %s cannot be read: %w.", dir, disk.Cause(err))
	}
	return f, nil
}

// OpenResolved opens a folder that was judged by its resolved path, as the hidden ones
// are given too. It fails if a link has since been put anywhere on that path.
func OpenResolved(dir string, hidden []string) (*Folder, error) {
	f := &Folder{dir: dir}
	for _, name := range hidden {
		if path, inside := f.relative(name); inside {
			f.hidden = append(f.hidden, path)
		}
	}
	var err error
	f.root, err = openWithoutLinks(dir)
	return f, err
}

func openWithoutLinks(dir string) (*os.Root, error) {
	above, name := filepath.Dir(dir), filepath.Base(dir)
	if above == dir {
		return os.OpenRoot(dir)
	}
	parent, err := openWithoutLinks(above)
	if err != nil {
		return nil, err
	}
	defer parent.Close()
	// The dot refuses a named pipe in the folder's place, on which OpenRoot would wait.
	root, err := parent.OpenRoot(name + "/.")
	if err != nil {
		return nil, err
	}
	named, err := parent.Lstat(name)
	opened, statErr := root.Stat(".")
	if err != nil || statErr != nil || !os.SameFile(named, opened) {
		_ = root.Close()
		return nil, errors.New("its path has just changed")
	}
	return root, nil
}

// Dir returns the folder's resolved path.
func (f *Folder) Dir() string { return f.dir }

// Root is for a caller that judges links and hidden folders itself.
func (f *Folder) Root() *os.Root { return f.root }

// Close releases the folder.
func (f *Folder) Close() error { return f.root.Close() }

// Why Locate refuses a name.
var (
	ErrOutside = errors.New("leads outside the workspace")
	ErrHidden  = errors.New("is part of Belay's own data, which tools cannot touch")
)

// Locate judges a name, absolute or relative to the workspace, by where its
// links lead. The file need not exist.
func (f *Folder) Locate(name string) (Path, error) {
	target := ExpandHome(name)
	if !filepath.IsAbs(target) {
		target = filepath.Join(f.dir, target)
	}
	target, err := sandbox.RealPath(target)
	if err != nil {
		return "", fmt.Errorf("cannot reach %s: %w", name, disk.Cause(err))
	}
	path, inside := f.relative(target)
	if !inside {
		return "", fmt.Errorf("%s %w", name, ErrOutside)
	}
	if f.IsHidden(path) {
		return "", fmt.Errorf("%s %w", name, ErrHidden)
	}
	return path, nil
}

func (f *Folder) relative(absolute string) (path Path, inside bool) {
	rel, inside := disk.Rel(f.dir, absolute)
	return Path(rel), inside
}

// IsHidden reports whether a path is out of bounds. It ignores case, as the file system may.
func (f *Folder) IsHidden(path Path) bool {
	return slices.ContainsFunc(f.hidden, func(hidden Path) bool {
		n := len(hidden)
		return (len(path) == n || len(path) > n && path[n] == '/') &&
			strings.EqualFold(string(path[:n]), string(hidden))
	})
}
