package snapshot

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
)

// readAttempts is how often a file that changes while it is read is tried.
const readAttempts = 3

// A sighting is an entry as its folder's listing shows it. A file or a link has
// a stamp, and no hash yet.
type sighting struct {
	entry
	stamp stamp
}

func (w *walker) sight(info fs.FileInfo) sighting {
	found := sighting{entry: entry{info.Name(), outline(info)}}
	if limit := w.cache.limits.MaxFileSize; found.kind == file && limit > 0 && found.size > limit {
		found.state = state{kind: tooLarge}
	} else if found.isLeaf() {
		found.stamp = settledStamp(info, w.start)
	}
	return found
}

// outline is what can be told of a state without reading anything.
func outline(info fs.FileInfo) state {
	switch mode := info.Mode(); mode.Type() {
	case 0:
		return state{kind: file, mode: unixMode(mode), size: info.Size()}
	case fs.ModeSymlink:
		return state{kind: link, size: info.Size()}
	case fs.ModeDir:
		return state{kind: folder, mode: unixMode(mode)}
	default:
		return state{kind: special}
	}
}

// capture stores a folder whose subfolders are done, reading only the files that
// the cache cannot vouch for.
func (w *walker) capture(dir *os.Root, path string, found []sighting) (state, error) {
	listed, stamps := unzip(found)
	row, cached := cachedFolder{signature: signature(listed, stamps)}, w.cache.lookUp(path)
	settled := !slices.ContainsFunc(found, func(f sighting) bool { return f.isLeaf() && f.stamp == stamp{} })
	if settled && row.signature == cached.signature {
		s := listed.summary()
		s.hash = cached.tree
		return s, nil
	}

	if err := w.readChanged(dir, path, found); err != nil {
		return state{}, err
	}
	read, stamps := unzip(found)
	s, err := read.save(0, w.cache.put)
	if err != nil {
		return state{}, err
	}
	// If reading told another story than the listing, the listing proves nothing.
	unread := slices.Clone(read)
	for i := range unread {
		if unread[i].isLeaf() {
			unread[i].hash = hash{}
		}
	}
	if row = (cachedFolder{signature(unread, stamps), s.hash}); row == cached {
		return s, nil
	}
	return s, w.cache.remember(path, row, stamps)
}

func unzip(found []sighting) (t tree, stamps []byte) {
	t, stamps = make(tree, 0, len(found)), make([]byte, 0, len(found)*len(stamp{}))
	for _, f := range found {
		if f.kind != absent {
			t, stamps = append(t, f.entry), append(stamps, f.stamp[:]...)
		}
	}
	return t, stamps
}

func (w *walker) readChanged(dir *os.Root, path string, found []sighting) error {
	previous, stamps, err := w.cache.previous(path)
	for i := 0; err == nil && i < len(found); i++ {
		f := &found[i]
		if !f.isLeaf() {
			continue
		}
		j, known := previous.search(f.name)
		if known && previous[j].kind == f.kind && f.stamp != (stamp{}) && f.stamp == stamp(stamps[j*len(stamp{}):]) {
			f.hash, f.size = previous[j].hash, previous[j].size
		} else {
			*f, err = w.read(dir, f.name)
		}
	}
	return err
}

// read stores a file or a link. One that never holds still is kept as it was
// last read, with no stamp.
func (w *walker) read(dir *os.Root, name string) (found sighting, err error) {
	for range readAttempts {
		found = sighting{entry: entry{name: name}}
		var before fs.FileInfo
		if before, err = dir.Lstat(name); err != nil {
			err = unreadError{err}
			break
		}
		if found = w.sight(before); found.kind == folder {
			err = errSwapped
			break
		} else if !found.isLeaf() {
			break
		}
		found.state, err = readLeaf(dir, before, w.cache.put)
		if errors.Is(err, errSwapped) {
			continue
		} else if err != nil {
			break
		}
		if after, err := dir.Lstat(name); err == nil && stampOf(after) == stampOf(before) {
			break
		}
		found.stamp = stamp{}
	}
	if _, theFiles := errors.AsType[unreadError](err); theFiles || errors.Is(err, errSwapped) {
		found.stamp = stamp{}
		found.state, err = missed(err)
	}
	return found, err
}

// errSwapped means that a name came to stand for something else between looking
// at it and opening it.
var errSwapped = errors.New("it was replaced while it was being opened")

// An unreadError is the fault of a workspace's file, not of the store.
type unreadError struct{ error }

func (e unreadError) Unwrap() error { return e.error }

// readLeaf passes the content of the file or link that info describes to put.
func readLeaf(dir *os.Root, info fs.FileInfo, put sink) (state, error) {
	s := outline(info)
	var content io.Reader
	if s.kind == link {
		target, err := dir.Readlink(info.Name())
		if err != nil {
			return s, unreadError{err}
		}
		content = strings.NewReader(target)
	} else {
		f, err := openFile(dir, info, os.O_RDONLY)
		if err != nil {
			return s, unreadError{err}
		}
		defer f.Close()
		// One byte more shows that it has grown, and following it could take for ever.
		content = io.LimitReader(f, s.size+1)
	}
	var stored, err error
	s.hash, s.size, err = split(content, func(c class, data []byte) (h hash, _ error) {
		h, stored = put(c, data)
		return h, stored
	})
	if err != nil && stored == nil {
		err = unreadError{err}
	}
	return s, err
}

// openFile opens the very file that info describes, never a link's target.
// O_NONBLOCK keeps it from waiting for the other end of a named pipe.
func openFile(dir *os.Root, info fs.FileInfo, flag int) (*os.File, error) {
	f, err := dir.OpenFile(info.Name(), flag|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if opened, err := f.Stat(); err != nil || !opened.Mode().IsRegular() || !os.SameFile(info, opened) {
		return nil, errors.Join(errSwapped, f.Close())
	}
	return f, nil
}

// openFolder opens a folder, never a link's target.
func openFolder(parent *os.Root, name string) (*os.Root, error) {
	// The dot makes the open fail, rather than wait, if the name is now a pipe.
	dir, err := parent.OpenRoot(name + "/.")
	if err != nil {
		return nil, err
	}
	opened, err := dir.Stat(".")
	if named, _ := parent.Lstat(name); err != nil || !os.SameFile(opened, named) {
		return nil, errors.Join(errSwapped, dir.Close())
	}
	return dir, nil
}
