// Package atomicfile changes Belay's small files of settings. A reader sees the
// old content or the new, even after a crash or on a full disk, and writers in
// any number of processes lose none of each other's changes.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"belay/internal/base/disk"
	"belay/internal/base/fault"
	"belay/internal/base/suspend"
)

const maxSize = 64 << 20

var errTooLarge = fmt.Errorf("it is larger than %d MiB", maxSize>>20)

// Read returns a file's content, or none if the file does not exist.
func Read(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxSize {
		return nil, failure("read", path, errTooLarge)
	}
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, failure("read", path, err)
	}
	return data, nil
}

// Update replaces a file's content with what change makes of it, creating the
// file and its folder if need be. Only the user can read the result. An error
// from change is returned as it is; any other has the code fault.Storage.
func Update(path string, change func(old []byte) ([]byte, error)) error {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return failure("save", path, err)
	}
	release := suspend.Hold()
	defer release()
	lock := flock.New(filepath.Join(dir, "."+name+".lock"))
	if err := lock.Lock(); err != nil {
		return failure("save", path, err)
	}
	defer lock.Close()

	old, err := Read(path)
	if err != nil {
		return err
	}
	data, err := change(old)
	if err != nil {
		return err
	}
	if err := replace(path, data); err != nil {
		return failure("save", path, err)
	}
	return nil
}

func replace(path string, data []byte) error {
	if len(data) > maxSize {
		return errTooLarge
	}
	// People link their settings into a repository of dot files.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return disk.Rename(os.Rename, temp.Name(), path)
}

func failure(verb, path string, err error) error {
	return fault.OnDisk("Cannot "+verb+" "+path, disk.Cause(err))
}
