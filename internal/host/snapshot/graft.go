package snapshot

import (
	"bytes"
	"context"
	"io/fs"
	"slices"

	"belay/internal/base/fault"
)

// With returns a snapshot that is base with one file replaced, added or, if it
// does not exist, removed.
func (s *Store) With(base ID, path string, f File) (ID, error) {
	return s.WithEach(context.Background(), base, []string{path}, func(string) (File, error) { return f, nil })
}

// WithEach is With for many files, which it asks for one at a time. It writes each
// folder once, however many of them are in it.
func (s *Store) WithEach(
	ctx context.Context, base ID, paths []string, fileAt func(path string) (File, error),
) (ID, error) {
	if len(paths) == 0 {
		return base, nil
	}
	all := make([]placement, len(paths))
	for i, path := range paths {
		names, err := splitPath(path)
		if err != nil {
			return "", err
		}
		all[i] = placement{path: path, names: names}
	}
	slices.SortFunc(all, func(a, b placement) int { return slices.Compare(a.names, b.names) })
	return s.derive(ctx, func(w *writer, roots []state) (state, error) {
		for i, p := range all {
			f, err := fileAt(p.path)
			if err != nil {
				return state{}, err
			}
			all[i].leaf, err = w.putFile(p.path, f)
			if err != nil {
				return state{}, err
			}
		}
		return w.graft(roots[0], 0, all)
	}, base)
}

// A placement is a file or a link, or the absence of one, and where it is to go.
type placement struct {
	path  string
	names []string
	leaf  state
}

func (w *writer) putFile(path string, f File) (leaf state, err error) {
	switch {
	case f.Skipped != "":
		return leaf, fault.New(fault.Conflict, "%s is not in that snapshot (%s), so it cannot be brought back.", path,
			f.Skipped)
	case !f.Exists:
		return leaf, nil
	case f.Mode&fs.ModeSymlink != 0:
		leaf = state{kind: link}
	default:
		leaf = state{kind: file, mode: unixMode(f.Mode)}
	}
	leaf.hash, leaf.size, err = split(bytes.NewReader(f.Data), w.put)
	return leaf, err
}

// graft returns at with the placements made. They are sorted, and the first depth
// names of each lead to at.
func (w *writer) graft(at state, depth int, all []placement) (state, error) {
	// A folder is emptied before a file takes its place.
	if at.kind == folder && len(all) > 1 && len(all[0].names) == depth {
		emptied, err := w.graftBeneath(at, depth, all[1:])
		if err != nil {
			return at, err
		}
		at, all = emptied, all[:1]
	}
	for i, p := range all {
		here, removes := len(p.names) == depth, p.leaf.kind == absent
		switch {
		case at.isSkipped():
			return at, fault.New(fault.Conflict,
				"%s is not in the snapshot (%s), so a change to it could not be undone.", p.path, at.reason())
		case here && (at.kind != folder || (!removes && at.files+at.skipped == 0)):
			at = p.leaf
		case removes && (here || at.kind != folder): // there is no such file to remove
		case here, at.isLeaf():
			return at, fault.New(fault.Conflict,
				"%s cannot be put back, because a file and a folder have changed places. Restore the folder instead.",
				p.path)
		default:
			return w.graftBeneath(at, depth, all[i:])
		}
	}
	return at, nil
}

// graftBeneath makes placements inside a folder, which it creates if need be.
func (w *writer) graftBeneath(at state, depth int, all []placement) (state, error) {
	if at.kind == absent {
		at.mode = newFolderMode
	}
	t, err := w.tree(at)
	if err != nil {
		return at, err
	}
	for len(all) > 0 {
		name, count := all[0].names[depth], 1
		for count < len(all) && all[count].names[depth] == name {
			count++
		}
		inner, err := w.graft(t.find(name), depth+1, all[:count])
		if err != nil {
			return at, err
		}
		t, all = t.with(name, inner), all[count:]
	}
	return t.save(at.mode, w.put)
}
