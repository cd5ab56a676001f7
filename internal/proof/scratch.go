package proof

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"belay/internal/event"
	"belay/internal/goal"
	"belay/internal/process"
	"belay/internal/sandbox"
	"belay/internal/worktree"
)

const (
	scratchPrefix = "belay-proof-"
	// lockName is a file that a scratch folder's owner keeps locked, and so a crash frees.
	lockName = "owner.lock"
)

// A scratch is the temporary folder of one cross-check. Each run gets a fresh
// copy at the same path in it, so that dependencies can move from one to the next.
type scratch struct {
	*survey
	home  string
	lock  *flock.Flock
	shelf map[string]fingerprint // the dependencies that are copied, as they were then
}

func newScratch(s *survey) (*scratch, error) {
	temp, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return nil, err
	}
	if sandbox.Contains(s.dir, temp) {
		return nil, obstacle("The temporary folder lies inside the workspace, so a scratch copy has nowhere to go.")
	}
	sweep(temp)
	home, err := os.MkdirTemp(temp, scratchPrefix)
	if err != nil {
		return nil, err
	}
	c := &scratch{survey: s, home: home, lock: flock.New(filepath.Join(home, lockName)), shelf: map[string]fingerprint{}}
	if err = c.lock.Lock(); err == nil {
		err = os.Mkdir(c.shelfDir(), 0o700)
	}
	if err != nil {
		c.remove()
		return nil, err
	}
	return c, nil
}

func (c *scratch) shelfDir() string { return filepath.Join(c.home, "shelf") }

// sweep removes what crashes left. A folder with no shelf may not be locked yet.
func sweep(temp string) {
	entries, _ := os.ReadDir(temp)
	for _, entry := range entries {
		home := filepath.Join(temp, entry.Name())
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) || !exists(filepath.Join(home, "shelf")) {
			continue
		}
		lock := flock.New(filepath.Join(home, lockName), flock.SetFlag(os.O_RDONLY))
		if free, _ := lock.TryLock(); free {
			_ = lock.Unlock()
			_ = removeAll(home)
		}
	}
}

func (c *scratch) remove() {
	_ = removeAll(filepath.Join(c.home, "run")) // first, so that a crash leaves the rest to be swept
	_ = c.lock.Unlock()
	_ = removeAll(c.home)
}

// removeAll also removes read-only folders, as Go's module cache has.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(full string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(full, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// run makes the copy for a trial and runs every check in it.
func (c *scratch) run(ctx context.Context, r Runner, t trial) ([]event.CheckResult, error) {
	parent := filepath.Join(c.home, "run")
	if err := errors.Join(removeAll(parent), os.Mkdir(parent, 0o700)); err != nil {
		return nil, err
	}
	branch, head := worktree.Head(ctx, c.dir)
	top := filepath.Join(parent, filepath.Base(c.dir))
	dir, err := worktree.Create(ctx, c.dir, top, head, branch, func(dir string) error { return c.fill(ctx, t, dir) })
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if err := c.furnish(ctx, root); err != nil {
		return nil, err
	}
	defer c.shelve(root)

	r.Shell.Dir, r.Shell.Sandbox = dir, c.confine(r.Shell.Sandbox, dir)
	checks := slices.Clone(c.Checks)
	// Cargo judges by file times, so a target folder that is shared would hand one
	// version's build to another, the workspace included.
	if slices.ContainsFunc(c.final.Paths, func(file string) bool { return path.Base(file) == "Cargo.toml" }) {
		for i, check := range checks {
			checks[i] = withVariable(check, "CARGO_TARGET_DIR", filepath.Join(dir, "target"))
		}
	}
	results, err := r.Run(ctx, checks)
	for i := range results {
		results[i].Command = c.Checks[i].Command
	}
	return results, err
}

func withVariable(check goal.Check, name, value string) goal.Check {
	switch process.ShellName() {
	case "cmd":
		check.Command = fmt.Sprintf(`set "%s=%s" && %s`, name, value, check.Command)
	case "powershell":
		check.Command = fmt.Sprintf("$env:%s = '%s'; %s", name, strings.ReplaceAll(value, "'", "''"), check.Command)
	default:
		check.Command = fmt.Sprintf("export %s='%s'; %s", name, strings.ReplaceAll(value, "'", `'\''`), check.Command)
	}
	return check
}

// fill writes a trial's files. Those that the work changed are the newest in
// every trial, so that make builds again whatever comes from them.
func (c *scratch) fill(ctx context.Context, t trial, dir string) error {
	base := &c.final
	if t == oldCode {
		base = &c.start
	}
	if err := c.Files.Extract(ctx, base.id, dir); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for file, f := range base.hidden {
		if err := put(root, file, f, time.Now()); err != nil {
			return err
		}
	}
	// All go before any comes, since a file and a folder may have changed places.
	for _, change := range c.changes {
		if err := root.Remove(change.Path); err == nil {
			prune(root, path.Dir(change.Path))
		}
	}
	now := time.Now()
	for _, change := range c.changes {
		f, err := c.fileFor(t, change)
		if err == nil {
			err = put(root, change.Path, f, now)
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// prune removes a folder and those above it, as far as they are empty.
func prune(root *os.Root, dir string) {
	for dir != "." && root.Remove(dir) == nil {
		dir = path.Dir(dir)
	}
}
