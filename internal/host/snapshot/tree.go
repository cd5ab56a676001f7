package snapshot

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A kind says what a name in a folder stands for. The values are part of the
// format.
type kind byte

const (
	absent kind = 0 // never stored
	file   kind = 'f'
	link   kind = 'l'
	folder kind = 'd'
	// These record only that something was there, and why it was skipped.
	ignored    kind = 'I'
	tooLarge   kind = 'L'
	special    kind = 'S'
	unreadable kind = 'U'
	// unnamed is never stored: it tells a walk to leave out even the name.
	unnamed kind = '-'
)

// A state is all that a snapshot knows of a name. The zero state is absent.
type state struct {
	kind kind
	mode uint16 // Unix's twelve bits, for a file or a folder
	hash hash   // the content, or the folder's tree
	size int64  // for a folder, of all beneath it
	// For a folder, how many of each lie anywhere beneath it.
	files, skipped int64
}

type entry struct {
	name string
	state
}

func (s state) isLeaf() bool    { return s.kind == file || s.kind == link }
func (s state) isSkipped() bool { return s.reason() != "" }

func (s state) reason() Reason {
	switch s.kind {
	case ignored:
		return Ignored
	case tooLarge:
		return TooLarge
	case special:
		return Special
	case unreadable:
		return Unreadable
	default:
		return ""
	}
}

var specialBits = [...]struct {
	unix uint16
	mode fs.FileMode
}{{0o4000, fs.ModeSetuid}, {0o2000, fs.ModeSetgid}, {0o1000, fs.ModeSticky}}

func unixMode(mode fs.FileMode) uint16 {
	bits := uint16(mode.Perm())
	for _, bit := range specialBits {
		if mode&bit.mode != 0 {
			bits |= bit.unix
		}
	}
	return bits
}

func fileMode(bits uint16) fs.FileMode {
	mode := fs.FileMode(bits).Perm()
	for _, bit := range specialBits {
		if bits&bit.unix != 0 {
			mode |= bit.mode
		}
	}
	return mode
}

// A tree is a folder's entries, in the order of their names' bytes. It is
// stored as those entries, end to end.
type tree []entry

// appendTo writes an entry as its name, a zero byte and its kind. Unless it was
// skipped there follow its hash and, as varints, its mode and size; and for a
// folder, the counts of files and of skipped names.
func (e *entry) appendTo(out []byte) []byte {
	out = append(append(out, e.name...), 0, byte(e.kind))
	if e.isSkipped() {
		return out
	}
	out = append(out, e.hash[:]...)
	out = binary.AppendUvarint(binary.AppendUvarint(out, uint64(e.mode)), uint64(e.size))
	if e.kind == folder {
		out = binary.AppendUvarint(binary.AppendUvarint(out, uint64(e.files)), uint64(e.skipped))
	}
	return out
}

func decodeTree(data []byte) (t tree, ok bool) {
	r := bytes.NewBuffer(data)
	ok = true
	number := func() int64 {
		n, err := binary.ReadUvarint(r)
		ok = ok && err == nil
		return int64(n)
	}
	for ok && r.Len() > 0 {
		name, _ := r.ReadString(0)
		k, err := r.ReadByte()
		e := entry{strings.TrimSuffix(name, "\x00"), state{kind: kind(k)}}
		if !e.isSkipped() {
			copy(e.hash[:], r.Next(len(e.hash)))
			e.mode, e.size = uint16(number()), number()
			if e.kind == folder {
				e.files, e.skipped = number(), number()
			}
		}
		ok = ok && err == nil && (e.isSkipped() || (e.isLeaf() || e.kind == folder) && validName(e.name))
		t = append(t, e)
	}
	return t, ok
}

// validName reports whether a file may be written under this name.
func validName(name string) bool {
	if runtime.GOOS == "windows" && (!filepath.IsLocal(name) || strings.Contains(name, `\`)) {
		return false
	}
	return name != "" && name != "." && name != ".." && !isGit(name) && !strings.ContainsAny(name, "/\x00")
}

// isGit ignores case, as the file system may.
func isGit(name string) bool { return len(name) == len(".git") && strings.EqualFold(name, ".git") }

// include counts an entry into the state of its folder.
func (s *state) include(e state) {
	s.size, s.files, s.skipped = s.size+e.size, s.files+e.files, s.skipped+e.skipped
	if e.isLeaf() {
		s.files++
	} else if e.isSkipped() {
		s.skipped++
	}
}

// save passes t to put, and returns the state of a folder that holds it.
func (t tree) save(mode uint16, put sink) (s state, err error) {
	s = state{kind: folder, mode: mode}
	var data []byte
	for _, e := range t {
		s.include(e.state)
		data = e.appendTo(data)
	}
	s.hash, err = put(treeClass, data)
	return s, err
}

func (t tree) search(name string) (int, bool) {
	return slices.BinarySearchFunc(t, name, func(e entry, name string) int { return strings.Compare(e.name, name) })
}

func (t tree) find(name string) state {
	if i, found := t.search(name); found {
		return t[i].state
	}
	return state{}
}

// with sets the state of a name, in t's own memory. The absent state removes it.
func (t tree) with(name string, s state) tree {
	i, found := t.search(name)
	switch {
	case found && s.kind == absent:
		t = slices.Delete(t, i, i+1)
	case found:
		t[i].state = s
	case s.kind != absent:
		t = slices.Insert(t, i, entry{name, s})
	}
	return t
}

// tree returns a folder's entries, and none for anything else.
func (o objects) tree(s state) (tree, error) {
	if s.kind != folder {
		return nil, nil
	}
	data, err := o.get(treeClass, s.hash)
	if err != nil {
		return nil, err
	}
	t, ok := decodeTree(data)
	if !ok {
		return nil, damaged(s.hash)
	}
	return t, nil
}

// align calls visit for each name in any of the folders, in order, with its
// state in each. What is not a folder counts as an empty one.
func (o objects) align(visit func(name string, states []state) error, folders ...state) (err error) {
	trees := make([]tree, len(folders))
	var names []string
	for i, s := range folders {
		trees[i], err = o.tree(s)
		if err != nil {
			return err
		}
		for _, e := range trees[i] {
			names = append(names, e.name)
		}
	}
	slices.Sort(names)
	states := make([]state, len(trees))
	for _, name := range slices.Compact(names) {
		for i, t := range trees {
			states[i] = t.find(name)
		}
		if err := visit(name, states); err != nil {
			return err
		}
	}
	return nil
}

// join extends a path. The path of the workspace itself is empty.
func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "/" + name
}
