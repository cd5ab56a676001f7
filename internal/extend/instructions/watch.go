package instructions

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"belay/internal/base/diag"
	"belay/internal/base/disk"
	"belay/internal/host/config"
	"belay/internal/host/git"
)

// settle is how long the events of one save or checkout are gathered. Further
// events do not extend it, so a busy folder cannot hold the news back.
const settle = 60 * time.Millisecond

// Watch calls changed, on the caller's goroutine, whenever the workspace's
// instructions may no longer be those in set. It returns nil when ctx ends.
//
// It also reports what changed between set's discovery and its own start, so
// set must be the latest; after a failed discovery, give it an empty
// Fingerprint. Only so many folders are watched, so a new file deep in a large
// tree, or any change outside the workspace, goes unnoticed until the next Discover.
func Watch(ctx context.Context, dir string, hidden []string, reach Reach, set Set, changed func()) error {
	w, err := newWatcher(dir, hidden, set)
	if err != nil {
		return err
	}
	defer w.Close()

	missed := make(chan struct{}, 1)
	var catchUp sync.WaitGroup
	defer catchUp.Wait()
	if set.Fingerprint != "" {
		catchUp.Go(func() {
			defer diag.Recover(ctx)
			// Limits decide whether there is a set, never what is in it.
			live, err := Discover(ctx, dir, hidden, config.Defaults().Instructions, reach)
			if err == nil && live.Fingerprint != set.Fingerprint {
				missed <- struct{}{}
			}
		})
	}
	w.run(ctx, missed, changed)
	return nil
}

type watcher struct {
	*tree
	notify  *fsnotify.Watcher
	watched map[string]int  // each folder's cost
	spent   int             // their sum
	tracked map[string]bool // the files that matter, and the folders above them
	gitDir  string
}

func newWatcher(dir string, hidden []string, set Set) (*watcher, error) {
	t, err := openTree(dir, hidden)
	if err != nil {
		return nil, err
	}
	_ = t.loadIgnored() // a malformed file is watched for its repair
	w := &watcher{tree: t, watched: map[string]int{}, tracked: map[string]bool{}, gitDir: git.Dir(t.dir)}
	w.notify, err = fsnotify.NewWatcher()
	if err != nil {
		_ = t.Close()
		return nil, fmt.Errorf("cannot watch %s: %w", dir, err)
	}
	if err := w.notify.Add(t.dir); err != nil {
		_ = w.Close()
		return nil, fmt.Errorf("cannot watch %s: %w", dir, err)
	}
	if w.gitDir != "" {
		diag.Dropped("watching HEAD", w.notify.Add(w.gitDir)) // without it, the files' own events still come
	}
	w.cover(set)
	return w, nil
}

func (w *watcher) Close() error {
	defer w.tree.Close()
	return w.notify.Close()
}

func (w *watcher) run(ctx context.Context, missed <-chan struct{}, changed func()) {
	var due <-chan time.Time
	for {
		matters := true
		select {
		case <-ctx.Done():
			return
		case <-due:
			due, matters = nil, false
			changed()
		case event := <-w.notify.Events:
			matters = w.handle(event)
		case err := <-w.notify.Errors:
			matters = err != nil // events may have been lost
		case <-missed:
		}
		if matters && due == nil {
			due = time.After(settle)
		}
	}
}

// handle keeps the watches up to date, and reports whether an event may bear
// on the instructions.
func (w *watcher) handle(event fsnotify.Event) bool {
	if event.Op == fsnotify.Chmod {
		return false
	}
	if filepath.Dir(event.Name) == w.gitDir {
		return filepath.Base(event.Name) == "HEAD"
	}
	name, inside := disk.Rel(w.dir, event.Name)
	if !inside || w.isHidden(name) {
		return false
	}
	_, isFolder := w.watched[name]
	switch {
	case isFolder && event.Op == fsnotify.Write: // on Windows, for any change inside it
		return false
	case isFolder && event.Has(fsnotify.Remove|fsnotify.Rename):
		w.forget(name)
	case event.Has(fsnotify.Create) && w.adopt(name):
		return true
	}
	return name == "." || w.tracked[foldCase(name)] || path.Base(name) == ".gitignore" || w.counts(name)
}

// counts reports whether discovery looks for something at this path.
func (t *tree) counts(name string) bool {
	base := path.Base(name)
	switch inside, own := inOwnFolder(name); {
	case !own:
		return (isAnyOf(base, fileNames...) || inClaudeRules(name) && isRule(base)) && !t.ignored.covers(name)
	case len(inside) == 0:
		return true
	case len(inside) == 1:
		return isAnyOf(base, mainName, rulesName, ignoreName, projectName)
	default:
		return isAnyOf(inside[0], rulesName) && isRule(base) && !t.ignored.covers(name)
	}
}

// inOwnFolder returns the names that follow .belay or .prayu in a path.
func inOwnFolder(name string) (inside []string, found bool) {
	names := strings.Split(name, "/")
	at := slices.IndexFunc(names, func(name string) bool { return isAnyOf(name, ownFolders...) })
	return names[at+1:], at >= 0
}
