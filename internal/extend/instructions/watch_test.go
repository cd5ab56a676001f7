package instructions

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const patience = 30 * time.Second

var watched = files{
	"AGENTS.md": "See @docs/style.md and @docs/later.md", "docs/style.md": "Style.", "pkg/main.go": "",
	"pkg/a/AGENTS.md": "Nested.",
	"lib/CLAUDE.md":   "-> ../docs/linked.md", "docs/linked.md": "Linked.", ".gitignore": "build/", "build/x": "",
	"../ready/a/AGENTS.md": "Moved in.",
}

func startWatcher(t *testing.T, dir string) *watcher {
	t.Helper()
	w, err := newWatcher(dir, nil, discover(t, dir))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, w.Close()) })
	return w
}

// notices runs a watcher until it reports a change.
func notices(t *testing.T, w *watcher) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	w.run(ctx, nil, cancel)
	require.ErrorIs(t, ctx.Err(), context.Canceled, "no change was reported")
}

// noticed hands a watcher every event so far, and lists those that matter to
// it. Events come in order, so a new file marks their end.
func noticed(t *testing.T, w *watcher) (names []string) {
	t.Helper()
	mark, err := os.MkdirTemp(w.dir, "mark")
	require.NoError(t, err)
	for {
		select {
		case event := <-w.notify.Events:
			if event.Name == mark {
				return names
			}
			if w.handle(event) {
				names = append(names, event.Name)
			}
		case <-time.After(patience):
			require.FailNow(t, "the mark was not seen")
		}
	}
}

func TestAWrittenFileThatBearsOnInstructionsIsNoticed(t *testing.T) {
	for _, name := range []string{
		"AGENTS.md", "claude.md", "docs/style.md", "docs/later.md", "docs/linked.md", "pkg/AGENTS.md",
		"new/er/AGENTS.md",
		".belay/rules/x.md", "pkg/.prayu/instructions.md", ProjectFile, IgnoreFile, ".gitignore",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := watched.write(t)
			w := startWatcher(t, dir)
			files{name: "# New"}.in(t, dir)
			notices(t, w)
		})
	}
}

func TestAtomicSavesMovesAndDeletionsAreNoticed(t *testing.T) {
	for from, to := range map[string]string{
		"build/x": "AGENTS.md", "AGENTS.md": "../gone", "pkg": "../gone", "../ready": "ready",
	} {
		t.Run(from, func(t *testing.T) {
			t.Parallel()
			dir := watched.write(t)
			w := startWatcher(t, dir)
			require.NoError(t, os.Rename(filepath.Join(dir, from), filepath.Join(dir, to)))
			notices(t, w)
		})
	}
}

func TestABranchSwitchIsNoticedAlsoInALinkedWorktree(t *testing.T) {
	dir := files{"sub/a": ""}.write(t)
	runGit(t, dir, "init")
	runGit(t, dir, "add", ".")
	runGit(t, dir, "commit", "-m", "First")
	runGit(t, dir, "worktree", "add", "../linked")
	for i, workspace := range []string{dir, filepath.Join(dir, "sub"), filepath.Join(dir, "..", "linked")} {
		w := startWatcher(t, workspace)
		runGit(t, workspace, "switch", "-c", fmt.Sprint("branch", i))
		notices(t, w)
	}
}

func TestUnrelatedChangesAreNotReportedButNewFoldersAreWatched(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only inotify keeps the events of several folders in order")
	}
	dir := watched.write(t)
	files{".belay/rules/a.md": "a", IgnoreFile: "vendor/"}.in(t, dir)
	runGit(t, dir, "init")
	w := startWatcher(t, dir)
	files{
		"pkg/main.go": "package pkg", "README.md": "a", "docs/other.md": "a", ".AGENTS.md.swp": "",
		".belay/rules/.a.md.swp": "", "later/x.go": "",
		"build/AGENTS.md": "a", "pkg/build/AGENTS.md": "a", "vendor/AGENTS.md": "a", ".belay/rules/more/x.txt": "",
	}.in(t, dir)
	runGit(t, dir, "add", "README.md")
	assert.Empty(t, noticed(t, w))

	for _, name := range []string{"later/AGENTS.md", ".belay/rules/more/b.md"} {
		files{name: "a"}.in(t, dir)
		assert.NotEmpty(t, noticed(t, w), name)
	}
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "later")))
	assert.NotEmpty(t, noticed(t, w))
	assert.NotContains(t, w.watched, "later")
}

func TestALargeTreeIsWatchedWhereItsInstructionsAre(t *testing.T) {
	dir := files{"z/y/x/AGENTS.md": "Deep.", "a/b/c": ""}.write(t)
	for i := range fullBudget + 1 {
		require.NoError(t, os.Mkdir(filepath.Join(dir, fmt.Sprint("p", i)), 0o755))
	}
	w := startWatcher(t, dir)
	assert.LessOrEqual(t, len(w.notify.WatchList()), startBudget+1) // and Git's folder, if there is one above
	assert.NotContains(t, w.watched, "a/b")
	for _, name := range []string{"z/y/x/AGENTS.md", "new/AGENTS.md"} {
		files{name: "Changed."}.in(t, dir)
		notices(t, w)
	}
}

func TestAChangeJustBeforeWatchingStartsIsNotMissed(t *testing.T) {
	dir := watched.write(t)
	set := discover(t, dir)
	files{"AGENTS.md": "Changed."}.in(t, dir)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	require.NoError(t, Watch(ctx, dir, nil, Reach{}, set, cancel))
	assert.ErrorIs(t, ctx.Err(), context.Canceled)
}
