package snapshot

import (
	"io/fs"
	"slices"
	"strings"

	"belay/internal/base/fault"
)

// Reason says why something is not in a snapshot, or is left alone by a restore.
type Reason string

// The reasons.
const (
	Ignored    Reason = "ignored"
	TooLarge   Reason = "too_large"
	Special    Reason = "special" // a pipe, socket or device, a nested .git, or Belay's home
	Unreadable Reason = "unreadable"
	// InTheWay is only for a restore: to go there, it would have to remove
	// something that is not captured or was not asked for.
	InTheWay Reason = "in_the_way"
)

// Skipped is a file, or a whole folder, that a snapshot does not hold.
type Skipped struct {
	Path   string `json:"path"`
	Reason Reason `json:"reason" enum:"ignored,too_large,special,unreadable"`
}

// Skipped lists what was in the workspace and is not in the snapshot.
func (s *Store) Skipped(id ID) ([]Skipped, error) {
	o, roots, err := s.roots(id)
	if err != nil {
		return nil, err
	}
	list := []Skipped{}
	var visit func(path string, dir state) error
	visit = func(path string, dir state) error {
		return o.align(func(name string, in []state) error {
			if in[0].isSkipped() {
				list = append(list, Skipped{join(path, name), in[0].reason()})
			} else if in[0].skipped > 0 {
				return visit(join(path, name), in[0])
			}
			return nil
		}, dir)
	}
	err = visit("", roots[0])
	return list, err
}

// Lacks reports whether nothing at all was at a path.
func (s *Store) Lacks(id ID, path string) (bool, error) {
	o, roots, err := s.roots(id)
	if err != nil {
		return false, err
	}
	at, err := s.lookUp(o, roots[0], strings.Split(path, "/"))
	return err == nil && at.kind == absent, err
}

// File is a file or a link in a snapshot.
type File struct {
	Data   []byte      `json:"data"` // for a link, its target
	Mode   fs.FileMode `json:"mode"` // for a link, fs.ModeSymlink
	Exists bool        `json:"exists"`
	// Skipped is set, and Exists is not, if something may have been at the path
	// that the snapshot does not hold.
	Skipped Reason `json:"skipped,omitempty" enum:"ignored,too_large,special,unreadable"`
}

// Read returns one file of a snapshot. A folder counts as no file.
func (s *Store) Read(id ID, path string) (File, error) {
	names, err := splitPath(path)
	if err != nil {
		return File{}, err
	}
	o, roots, err := s.roots(id)
	if err != nil {
		return File{}, err
	}
	at, err := s.lookUp(o, roots[0], names)
	if err != nil {
		return File{}, err
	}
	return o.file(at)
}

// lookUp follows names from a folder, and stops at anything that was skipped.
func (s *Store) lookUp(o objects, at state, names []string) (_ state, err error) {
	for ; len(names) > 0 && !at.isSkipped(); names = names[1:] {
		if at.kind != folder {
			return state{}, nil
		}
		t, found := s.recent.Get(at.hash)
		if !found {
			t, err = o.tree(at)
			if err != nil {
				return state{}, err
			}
			s.recent.Add(at.hash, t)
		}
		at = t.find(names[0])
	}
	return at, nil
}

func (o objects) file(at state) (_ File, err error) {
	f := File{Exists: at.isLeaf(), Skipped: at.reason()}
	switch at.kind {
	case file:
		f.Mode = fileMode(at.mode)
	case link:
		f.Mode = fs.ModeSymlink
	}
	f.Data, err = o.content(at)
	if err != nil {
		return File{}, err
	}
	return f, nil
}

func splitPath(path string) ([]string, error) {
	names := strings.Split(path, "/")
	if slices.ContainsFunc(names, func(name string) bool { return !validName(name) }) {
		return nil, fault.New(fault.Invalid,
			"%q is not a path in a snapshot. Give it from the top of the workspace, as in src/main.go.", path)
	}
	return names, nil
}
