package snapshot

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"belay/internal/base/disk"
)

const ownerWrite = 0o200

// write puts a file or a link in place. Old describes what is there, if anything.
func (m *mover) write(dir *os.Root, path string, c change, have state, old fs.FileInfo) error {
	if have.kind != file {
		old = nil
	}
	if old != nil && c.to.kind == file && !m.parted[path] {
		if have.hash == c.to.hash {
			return dir.Chmod(c.name, fileMode(c.to.mode))
		}
		if linked, adorned := traits(dir, old); linked || adorned {
			return m.overwrite(dir, path, old, c.to)
		}
	}
	// The name passes from the old content to the new at a stroke.
	temp := m.journal.Temp
	err := m.create(dir, temp, c.to, old)
	if err == nil {
		err = m.journal.store.beforeStep(path)
	}
	if err == nil {
		err = disk.Rename(dir.Rename, temp, c.name)
	}
	if err != nil {
		_ = dir.Remove(temp)
	}
	return err
}

// create makes a new file or link, to take the place of the file old if not nil.
func (o objects) create(dir *os.Root, name string, s state, old fs.FileInfo) (err error) {
	if s.kind == link {
		target, err := o.content(s)
		if err != nil {
			return err
		}
		return dir.Symlink(string(target), name)
	}
	f, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if err := o.copyTo(f, s); err != nil {
		return err
	}
	if old == nil {
		return f.Chmod(fileMode(s.mode))
	}
	keepOwner(f, old)
	// Without the sync, a power cut could keep the rename and lose the content.
	return errors.Join(f.Chmod(fileMode(s.mode)), f.Sync())
}

// overwrite writes in place, which keeps hard links and attributes. It cannot be
// done at a stroke, so the journal names the file meanwhile.
func (m *mover) overwrite(dir *os.Root, path string, old fs.FileInfo, s state) error {
	if err := m.journal.writing(path); err != nil {
		return err
	}
	if old.Mode()&ownerWrite == 0 {
		if err := dir.Chmod(old.Name(), old.Mode()|ownerWrite); err != nil {
			return err
		}
	}
	f, err := openFile(dir, old, os.O_WRONLY)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.Truncate(0); err != nil {
		return err
	}
	if err := m.journal.store.beforeStep(path); err != nil {
		return err
	}
	if err := m.copyTo(f, s); err != nil {
		return err
	}
	// Only an owner may set a mode, even to what it is.
	if now, err := f.Stat(); err != nil || unixMode(now.Mode()) != s.mode {
		if err := f.Chmod(fileMode(s.mode)); err != nil {
			return err
		}
	}
	if err := f.Sync(); err != nil {
		return err
	}
	return m.journal.writing("")
}

// isTorn reports whether a file is as an unfinished overwrite would leave it:
// named by the journal, and holding the start of either content.
func (m *mover) isTorn(dir *os.Root, path string, info fs.FileInfo, c change) bool {
	if info == nil || !m.journal.wasWriting(path) {
		return false
	}
	f, err := openFile(dir, info, os.O_RDONLY)
	if err != nil {
		return false
	}
	defer f.Close()
	for _, s := range []state{c.from, c.to} {
		if info.Size() <= s.size && m.copyTo(prefixChecker{io.NewSectionReader(f, 0, info.Size())}, s) == nil {
			return true
		}
	}
	return false
}

// A prefixChecker fails unless what is written to it starts with all of prefix.
type prefixChecker struct{ prefix io.Reader }

func (p prefixChecker) Write(data []byte) (int, error) {
	next, err := io.ReadAll(io.LimitReader(p.prefix, int64(len(data))))
	if err == nil && !bytes.HasPrefix(data, next) {
		err = errDifferent
	}
	return len(data), err
}
