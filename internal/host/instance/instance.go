// Package instance keeps to one window for a data folder. A second launch hands
// its folder to the first, through files, so it needs no port and no bus.
package instance

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"

	"belay/internal/base/disk"
	"belay/internal/base/fault"
)

// patience is how long a second launch waits for the first to answer.
const patience = 15 * time.Second

// First is the launch that has the window.
type First struct {
	dir     string
	lock    *flock.Flock
	watcher *fsnotify.Watcher
}

// Claim makes this launch the first, or hands folder to the one that is and
// returns nil. A launch that is closing takes nothing, and is succeeded.
func Claim(ctx context.Context, dir, folder string) (*First, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	request := filepath.Join(dir, rand.Text())
	if err := os.WriteFile(request, []byte(folder), 0o600); err != nil {
		return nil, err
	}
	// Named only now, so that it is never read half written.
	if err := disk.Rename(os.Rename, request, request+".request"); err != nil {
		return nil, err
	}
	request += ".request"
	defer os.Remove(request)
	lock := flock.New(filepath.Join(dir, "lock"))
	for deadline := time.Now().Add(patience); ctx.Err() == nil &&
		time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(request); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		if locked, err := lock.TryLock(); err != nil {
			return nil, err
		} else if locked {
			return watch(dir, lock)
		}
	}
	return nil, fault.New(fault.Conflict,
		"Belay's window is already open, but does not answer. Close it, and try again.")
}

func watch(dir string, lock *flock.Flock) (*First, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	first := &First{dir, lock, watcher}
	if err := watcher.Add(dir); err != nil {
		return nil, errors.Join(err, first.Close())
	}
	return first, nil
}

// Serve calls open with the folder, or "", of each later launch until ctx ends.
func (f *First) Serve(ctx context.Context, open func(folder string)) {
	for ctx.Err() == nil {
		entries, _ := os.ReadDir(f.dir) // whoever is not answered says so
		for _, entry := range entries {
			path := filepath.Join(f.dir, entry.Name())
			if filepath.Ext(path) != ".request" {
				continue
			}
			if folder, err := os.ReadFile(path); err == nil && os.Remove(path) == nil {
				open(string(folder))
			}
		}
		select {
		case <-ctx.Done():
		case <-f.watcher.Events:
		case <-f.watcher.Errors: //nolint:errcheck // events may have been lost, and the next look makes up for them
		}
	}
}

// Close lets another launch be the first. Serve's context must have ended.
func (f *First) Close() error { return errors.Join(f.watcher.Close(), f.lock.Close()) }
