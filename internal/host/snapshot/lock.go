package snapshot

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"belay/internal/base/suspend"
)

// The locks are files, which a crash releases. They are taken in this order.
const (
	// Shared by whoever counts on objects staying, and held alone to remove some.
	storeLock = "store"
	// With a workspace's key: held by the process that its journal belongs to.
	journalLock = "journal-"
	// With a workspace's key: shared to read its files and held alone to change
	// them, so that no snapshot shows half of a restore.
	filesLock = "files-"
	// With a workspace's key: held to change the pools of its Git objects.
	poolLock = "pool-"
)

const lockInterval = 5 * time.Millisecond

// workspaceKey names a workspace in the database and in file names.
func workspaceKey(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return hex.EncodeToString(sum[:12])
}

// locks are those that one operation holds.
type locks struct {
	store *Store
	held  []*flock.Flock
	holds []func() // each lets the process be suspended again
}

func (l *locks) share(ctx context.Context, name string) error {
	return l.take(ctx, name, func(f *flock.Flock) (bool, error) { return f.TryRLockContext(ctx, lockInterval) })
}

func (l *locks) own(ctx context.Context, name string) error {
	return l.take(ctx, name, func(f *flock.Flock) (bool, error) { return f.TryLockContext(ctx, lockInterval) })
}

var errHeld = errors.New("the lock is held")

// ownIfFree fails with errHeld rather than wait.
func (l *locks) ownIfFree(ctx context.Context, name string) error {
	return l.take(ctx, name, (*flock.Flock).TryLock)
}

func (l *locks) take(ctx context.Context, name string, lock func(*flock.Flock) (bool, error)) error {
	if err := os.MkdirAll(l.dir(), 0o700); err != nil {
		return l.store.failed(err)
	}
	file := flock.New(filepath.Join(l.dir(), name))
	l.held, l.holds = append(l.held, file), append(l.holds, suspend.Hold())
	switch got, err := lock(file); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil && !got:
		return errHeld
	default:
		return l.store.failed(err)
	}
}

func (l *locks) release() {
	for _, file := range l.held {
		_ = file.Close()
	}
	for _, release := range l.holds {
		release()
	}
	l.holds = nil
}

// tidy removes the files of the workspaces' locks. The caller owns the store's
// lock, so none of them is in use.
func (l *locks) tidy() {
	files, _ := os.ReadDir(l.dir())
	for _, file := range files {
		if file.Name() != storeLock {
			_ = os.Remove(filepath.Join(l.dir(), file.Name()))
		}
	}
}

func (l *locks) dir() string { return filepath.Join(l.store.dir, "locks") }
