package workspace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"belay/internal/base/disk"
)

// Save sets the content of a file, creating it and its folders if need be. An
// existing file keeps its mode, its owner and every link to it.
//
// The content goes to a new file that then takes the old one's place, so a
// crash or a full disk leaves the old content whole. Where a new file could
// not stand in for the old one, that one is overwritten instead.
func (f *Folder) Save(file Path, content []byte) error {
	if err := f.save(string(file), content); err != nil {
		return fmt.Errorf("cannot write %s: %w", file, disk.Cause(err))
	}
	return nil
}

func (f *Folder) save(name string, content []byte) error {
	// Opening it first honours a read-only mode, which a rename would ignore.
	old, info, err := openRegular(f.root, Path(name), os.O_WRONLY)
	if errors.Is(err, fs.ErrNotExist) {
		if err := f.root.MkdirAll(path.Dir(name), 0o777); err != nil {
			return err
		}
		return f.replace(name, content, nil)
	}
	if err != nil {
		return err
	}
	canReplace := replaceable(old, info)
	if err := old.Close(); err != nil { // Windows cannot replace an open file
		return err
	}
	if canReplace {
		// The folder may be closed to us, or the owner not ours to give.
		if err := f.replace(name, content, info); !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return f.overwrite(name, content)
}

// replace puts a new file at name, with the owner and mode of old if not nil.
func (f *Folder) replace(name string, content []byte, old fs.FileInfo) error {
	temp := path.Join(path.Dir(name), ".belay-"+rand.Text()[:10])
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = 0o600 // the old one may be private
	}
	file, err := f.root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	err = errors.Join(fill(file, content, old), file.Close())
	if err == nil {
		err = disk.Rename(f.root.Rename, temp, name)
	}
	if err != nil {
		return errors.Join(err, f.root.Remove(temp))
	}
	return nil
}

func fill(file *os.File, content []byte, old fs.FileInfo) error {
	if _, err := file.Write(content); err != nil || old == nil {
		return err
	}
	if err := copyOwner(file, old); err != nil {
		return err
	}
	if err := file.Chmod(old.Mode()); err != nil {
		return err
	}
	return file.Sync() // or a power cut could keep the rename and lose the content
}

// overwrite writes in place. The file grows first, so that a full disk shows
// before any old byte is lost.
func (f *Folder) overwrite(name string, content []byte) (err error) {
	file, info, err := openRegular(f.root, Path(name), os.O_WRONLY)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	shared := min(info.Size(), int64(len(content)))
	if _, err := file.WriteAt(content[shared:], shared); err != nil {
		return errors.Join(err, file.Truncate(info.Size()))
	}
	if _, err := file.WriteAt(content[:shared], 0); err != nil {
		return err
	}
	return file.Truncate(int64(len(content)))
}
