// Package replica makes private copies of a project: worktrees, which last, and
// scratch copies, which do not. A copy runs as the original does, and on its own
// code. Whatever names the original, in the environment, a launcher or a link, is
// made to name the copy; where that cannot be done, Leak says so.
//
// The original is only ever read, and shares no file with a copy. Each repository
// in a copy is a clone that borrows the original's objects. A worktree is there
// whole or not at all.
package replica

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"belay/internal/base/diag"
	"belay/internal/base/disk"
	"belay/internal/base/fault"
	"belay/internal/host/process"
	"belay/internal/host/sandbox"
	"belay/internal/host/snapshot"
)

// A Plan says what to copy. The workspace's files come from the snapshot, and the
// rest of the project around it from the disk.
type Plan struct {
	// Shell is how commands run in the workspace, which is its Dir.
	Shell    process.Options
	Files    *snapshot.Store
	Snapshot snapshot.ID
	// Head and Branch are for a worktree; a scratch copy takes the workspace's own.
	// An empty Head means no commits yet, and an empty Branch that it is detached.
	Head, Branch string
	// Extra are files and folders of the workspace that the snapshot lacks, and that
	// the copy should have as they are now.
	Extra []string
	// Commands are those that will be run. A Python environment that one names is copied too.
	Commands []string
	// From is the worktree that the workspace lies in. It may be nil unless that is of
	// the older kind, which stores no layout.
	From *Copy
}

// A Copy is a private copy of a project.
type Copy struct {
	Workspace string    // the folder that matches the original's workspace
	MadeAt    time.Time // no file that came with the copy changed later; zero if unknown
	// Rewritten is set by Create if the workspace differs from the plan's snapshot,
	// in links or launchers that named the original.
	Rewritten bool

	layout
	scratch  bool
	borrowed []string // the folders of Git objects that a scratch copy reads
}

// Create makes a worktree at dir, which must not exist. Besides what the plan
// names, it gets the files that no snapshot holds and that it needs to run.
func Create(ctx context.Context, dir string, plan Plan) (*Copy, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if disk.Exists(dir) {
		return nil, fault.New(fault.Conflict, "%s exists already, so a worktree cannot go there. Remove it first.", dir)
	}
	made, err := create(ctx, dir, plan)
	return made, explain(ctx, "The worktree "+dir+" cannot be made", err)
}

func create(ctx context.Context, dir string, plan Plan) (*Copy, error) {
	diag.Dropped("removing what crashes left of worktrees", Clean(filepath.Dir(dir)))
	stage, err := newStage(filepath.Dir(dir), stagePrefix)
	if err != nil {
		return nil, err
	}
	defer stage.discard()
	dir, err = sandbox.RealPath(dir)
	if err != nil {
		return nil, err
	}
	b := &builder{Plan: plan, stage: stage.tree()}
	if err := b.build(ctx, dir); err != nil {
		return nil, err
	}
	if err := b.save(b.stage); err != nil {
		return nil, err
	}
	return b.copy(), disk.Rename(os.Rename, b.stage, dir)
}

// explain gives an error of the disk its code and its subject.
func explain(ctx context.Context, what string, err error) error {
	if _, coded := errors.AsType[*fault.Error](err); err == nil || coded {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fault.OnDisk(what, err)
}

// Remove deletes the worktree at dir, if there is one. It moves it away first:
// half of a worktree would look like work that deleted the other half.
func Remove(dir string) error {
	if !filepath.IsAbs(dir) {
		return fault.New(fault.Invalid, "%q is not the full path of a worktree.", dir)
	}
	dir = filepath.Clean(dir)
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	stage, err := newStage(filepath.Dir(dir), stagePrefix)
	if err == nil {
		defer stage.discard()
		unlock(dir) // a folder must be writable to be moved
		err = disk.Rename(os.Rename, dir, stage.tree())
		if err == nil {
			err = removeAll(stage.tree())
		}
	}
	if err != nil {
		return fault.New(fault.Storage, "The worktree %s cannot be removed: %w.", dir, err)
	}
	return nil
}
