package tool

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"belay/internal/base/disk"
	"belay/internal/host/sandbox"
	"belay/internal/host/workspace"
)

// A place is where a name leads: into the workspace, or to anywhere else that a
// confined command may read.
type place struct {
	name     string
	dir      string // the folder that path starts from; "" for the workspace
	path     workspace.Path
	writable bool  // it is in the workspace, or in a folder that the user has added
	err      error // why it is out of reach
}

func (b *Box) place(name string, session Session) place {
	p := place{name: name, writable: true}
	p.path, p.err = b.files.Locate(name)
	if !errors.Is(p.err, workspace.ErrOutside) && !errors.Is(p.err, workspace.ErrHidden) {
		return p
	}
	target := b.target(name)
	var skills []string
	for _, s := range session.Skills() {
		skills = append(skills, s.Dir)
	}
	if b.sight().Hides(target, skills...) {
		p.err = fmt.Errorf("%s is among the user's credentials, Belay's own data or the system's, "+
			"which tools cannot touch", name)
		return p
	}
	p = place{name: name, dir: filepath.Dir(target)}
	holdsTarget := func(dir string) bool { return sandbox.Contains(dir, target) }
	added := session.Policy().Folders
	// What is open in a hidden folder, as saved output is, is open only to read.
	inHidden := sandbox.Sight{Hidden: b.sight().Hidden}.Hides(target)
	if i := slices.IndexFunc(added, holdsTarget); i >= 0 && !inHidden {
		p.dir, p.writable = added[i], true
	} else if disk.IsFolder(target) {
		p.dir = target
	}
	path, _ := disk.Rel(p.dir, target)
	p.path = workspace.Path(path)
	return p
}

// target returns the absolute path that a name leads to.
func (b *Box) target(name string) string {
	name = workspace.ExpandHome(name)
	if !filepath.IsAbs(name) {
		name = filepath.Join(b.files.Dir(), name)
	}
	target, _ := sandbox.RealPath(name) // if it fails, the name will do
	return cmp.Or(target, name)
}

// toWrite returns the place, with an error unless file tools may change it.
func (p place) toWrite() place {
	if p.err == nil && !p.writable {
		p.err = fmt.Errorf("%s leads outside the workspace. File tools write only there, and in folders that the "+
			"user has added to the session", p.name)
	}
	return p
}

// subject returns the place as permissions see it.
func (p place) subject() string {
	if p.err != nil {
		return p.name
	}
	return p.show(p.path)
}

// show names a path of the place's folder so that the model can use it again.
func (p place) show(path workspace.Path) string {
	if p.dir == "" {
		return string(path)
	}
	return filepath.ToSlash(filepath.Join(p.dir, string(path)))
}

// within calls use with the place's folder.
func within[T any](b *Box, p place, use func(*workspace.Folder) (T, error)) (none T, err error) {
	switch {
	case p.err != nil:
		return none, p.err
	case p.dir == "":
		return use(b.files)
	}
	folder, err := workspace.OpenResolved(p.dir, b.sight().Hidden)
	if err != nil {
		return none, fmt.Errorf("cannot reach %s: %w", p.name, disk.Cause(err))
	}
	defer folder.Close()
	return use(folder)
}

// Resolve returns a file's name as permissions see it.
func (b *Box) Resolve(name string) string {
	if path, err := b.files.Locate(name); err == nil {
		return string(path)
	}
	return filepath.ToSlash(b.target(name))
}
