package engine

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/host/snapshot"
	"belay/internal/service/files"
	"belay/internal/service/goals"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

var done = llmtest.Say("Done.")

// work has the model run commands in a chat with full access, and returns when it is done.
func (w *world) work(commands ...string) session.ID {
	w.t.Helper()
	w.addCommands(commands)
	id := w.chat(permission.Full, "Task "+rand.Text()) // the scripted model tells conversations apart by this
	w.settle(id)
	return id
}

func (w *world) workOn(id session.ID, commands ...string) {
	w.t.Helper()
	w.addCommands(commands)
	w.send(id, "Go on")
	w.settle(id)
}

func (w *world) addCommands(commands []string) {
	for _, command := range commands {
		w.model.Add(shell(command))
	}
	w.model.Add(done)
}

func pathsOf(steps []view.RestoreStep) (paths []string) {
	for _, step := range steps {
		paths = append(paths, step.Path)
	}
	return paths
}

func noise(size int) string {
	data := make([]byte, size)
	rand.Read(data)
	return string(data)
}

func TestIgnoredAndLargeFilesComeBackAndAreShownNowhere(t *testing.T) {
	w := newWorld(t, shell("git clean -fdx"), claim)
	w.put(".gitignore", ".env\n*.db\nnotes/\nnode_modules/\ndist/\n")
	w.commitAll()
	kept := map[string]string{
		".env": "COLOUR=vermilion\n", "data/app.db": "vermilion rows", "video.bin": noise(22 << 20),
		"notes/plan.md": "vermilion", "notes/build/why.md": "vermilion",
	}
	for name, content := range kept {
		w.put(name, content)
	}
	w.put("node_modules/left/index.js", "installed")
	w.put("dist/app.js", "built")
	id := w.startGoal(permission.Auto, 20)
	assert.Empty(t, w.settle(id).Files.Lost)
	require.Empty(t, w.file(".env"))

	assert.Empty(t, w.changed(id, files.Span{}))
	restored := w.restore(session.Root(id), confirmed)
	for name, content := range kept {
		assert.True(t, content == w.file(name), name)
	}
	assert.Equal(t, []snapshot.Left{
		{Path: "dist", Reason: snapshot.Ignored, Gone: true},
		{Path: "node_modules", Reason: snapshot.Ignored, Gone: true},
	}, restored.Left)

	var export bytes.Buffer
	require.NoError(t, w.Sessions.Export(id, &export))
	report, err := w.Goals.Report(t.Context(), id)
	require.NoError(t, err)
	diff, err := w.Checkpoints.FileDiff(t.Context(), files.FileSpan{
		From: restored.Current, To: restored.Target, Path: ".env",
	})
	require.NoError(t, err)
	assert.Empty(t, diff.Hunks)
	assert.NotContains(t, export.String()+report.Markdown+w.sent(), "vermilion")
}

func TestIgnoredFilesComeBackWhenTheIgnoreRulesWentFirst(t *testing.T) {
	w := newWorld(t)
	w.put(".gitignore", "notes/\n")
	w.put("a", "a")
	w.commitAll()
	w.put("notes/plan.md", "plan")
	id := w.work("git rm -qrf . && git clean -fd")
	require.Empty(t, w.file("notes/plan.md"))

	w.restore(session.Root(id), confirmed)
	assert.Equal(t, "plan", w.file("notes/plan.md"))
	assert.Empty(t, w.git("status", "--porcelain"))
}

func TestWhatIsTooLargeToKeepIsReportedWhenItGoesAndCostsNoSmallFileItsPlace(t *testing.T) {
	w := newWorld(t, shell("rm -r data .env"), llmtest.Hang(""))
	w.settings("[snapshots]\nmax_reserve = '4 KiB'\n")
	w.put(".gitignore", "data/\n.env\n")
	w.put(".env", "A=1")
	w.put("data/labels.csv", "labels")
	w.put("data/set.bin", noise(5000))
	id := w.startGoal(permission.Auto, 20)
	w.until(func() bool { return len(w.ok(w.Sessions.Get(t.Context(), id)).Files.Lost) > 0 })
	w.requests(2)

	assert.Equal(t, []string{"data/set.bin"}, w.ok(w.Goals.Pause(t.Context(), id, goals.IfRevision{})).Files.Lost)
	report, err := w.Goals.Report(t.Context(), id)
	require.NoError(t, err)
	assert.Contains(t, report.Markdown, "too large for Belay to have kept:**\n\n- `data/set.bin`")
	w.restore(session.Root(id), confirmed)
	assert.Equal(t, []string{"A=1", "labels"}, []string{w.file(".env"), w.file("data/labels.csv")})
}

func TestAFullStoreStillRecordsTheFilesAndTheSmallIgnoredOnes(t *testing.T) {
	w := newWorld(t)
	w.settings("[snapshots]\nmax_total = '3 MiB'\n")
	w.put(".gitignore", "*.bin\n.env\n")
	w.put(".env", "A=1")
	w.put("large.bin", noise(6<<20))
	id := w.work("rm .env large.bin .gitignore")

	assert.Equal(t, view.Files{Lost: []string{"large.bin"}}, view.Files{
		Lost: w.settle(id).Files.Lost, Problem: w.settle(id).Files.Problem,
	})
	w.restore(session.Root(id), confirmed)
	assert.Equal(t, "A=1", w.file(".env"))
}

func TestARestoreLeavesOutWhatTheUserChangedDuringTheWork(t *testing.T) {
	release := make(chan struct{})
	w := newWorld(t, write("agent.txt", "agent"), llmtest.Then(func() { <-release }, shell("echo agent > b; rm c")),
		claim)
	w.put(".gitignore", "*.local\n")
	for _, name := range []string{"a", "b", "c", "d"} {
		w.put(name, "old")
	}
	id := w.startGoal(permission.Auto, 20)
	w.requests(2)
	w.until(func() bool { return w.ok(w.runner.View(w.t.Context(), id)).Files.Changed == 1 })
	w.put("mine/idea.txt", "user")
	w.put("mine.local", "user")
	w.put("a", "user")
	require.NoError(t, os.Remove(filepath.Join(w.dir, "d")))
	close(release)
	w.settle(id)

	// Reverting one file must not make the user's files look like the agent's.
	changes, err := w.Checkpoints.Changes(t.Context(), id, files.Span{})
	require.NoError(t, err)
	_, err = w.Checkpoints.Revert(t.Context(), id, files.Reversion{
		FileSpan: files.FileSpan{From: changes.From, To: changes.To, Path: "b"},
	})
	require.NoError(t, err)

	restored := w.restore(session.Root(id), confirmed)
	assert.Equal(t, []string{"agent.txt", "c"}, pathsOf(restored.Steps))
	assert.Equal(t, []string{"a", "d", "mine/idea.txt", "mine.local"}, pathsOf(restored.Spared))
	assert.Equal(t, []string{"user", "old", "old", "", "user", "user"},
		[]string{w.file("a"), w.file("b"), w.file("c"), w.file("d"), w.file("mine/idea.txt"), w.file("mine.local")})

	w.restore(session.Root(id), files.RestoreOrder{Consent: confirmed.Consent, Paths: []string{"a", "mine"}})
	assert.Equal(t, []string{"old", "user"}, []string{
		w.file("a"), w.file("mine/idea.txt"),
	}, "only a file that is named")
	w.restore(session.Root(id), files.RestoreOrder{Consent: confirmed.Consent, All: true})
	assert.NoDirExists(t, filepath.Join(w.dir, "mine"))
	assert.Equal(t, "old", w.file("d"))
}

func TestWhatTheUserChangedBeforeACheckpointDoesNotKeepItFromBeingRestored(t *testing.T) {
	w := newWorld(t)
	id := w.work("echo agent > a")
	w.put("a", "user")
	saved := w.save(id, "Mine")
	w.workOn(id, "echo again > a")

	assert.Empty(t, w.restore(saved.ID, confirmed).Spared)
	assert.Equal(t, "user", w.file("a"))
}

func TestTheUsersFilesAreToldApartWhileAServerOfTheAgentsRuns(t *testing.T) {
	w := newWorld(t, llmtest.Call("shell", args{"command": "sleep 600", "background": true}), write("a", "agent"), done)
	id := w.chat(permission.Auto, "Go")
	w.settle(id)
	waitForANewStamp(t)
	w.put("mine", "user")
	w.workOn(id, "echo agent > b")

	restored := w.restore(session.Root(id), confirmed)
	assert.Equal(t, []string{"a", "b"}, pathsOf(restored.Steps))
	assert.Equal(t, "user", w.file("mine"))
}

func TestADatabaseAndItsJournalAreRestoredOrSparedTogether(t *testing.T) {
	w := newWorld(t)
	w.put(".gitignore", "app.db*\n")
	w.put("app.db", "old")
	id := w.work("echo agent > app.db")
	w.put("app.db-wal", "user")
	assert.Equal(t, []string{"app.db", "app.db-wal"}, pathsOf(w.restore(session.Root(id), confirmed).Spared))
}

func TestLookingAtASessionWithAFullStoreRemovesNoSnapshot(t *testing.T) {
	w := newWorld(t, shell("head -c 900000 /dev/urandom > a"), goOn, shell("head -c 900000 /dev/urandom > a"), goOn,
		write("a", "3"), claim, claim)
	w.settings("[snapshots]\nmax_total = '2 MiB'\n")
	id := w.startGoal(permission.Auto, 20, "true")
	w.settle(id)
	w.put("b", noise(900_000))

	assert.Equal(t, []string{"added a", "added b"}, w.changed(id, files.Span{}))
	w.ok(w.Sessions.Get(t.Context(), id))
	w.restore(session.Root(id), files.RestoreOrder{})
	taken := logged[event.Snapshot](w, id)
	require.Len(t, taken, 4)
	for _, s := range taken {
		assert.True(t, w.files.Has(snapshot.ID(s.ID)), strings.Join(s.Paths, " "))
	}
}

// waitForANewStamp returns once a file that is written is stamped later than now.
// A file system's clock moves in ticks.
func waitForANewStamp(t *testing.T) {
	t.Helper()
	now, probe := time.Now(), filepath.Join(t.TempDir(), "probe")
	require.Eventually(t, func() bool {
		require.NoError(t, os.WriteFile(probe, []byte("x"), 0o600))
		info, err := os.Stat(probe)
		return err == nil && snapshot.ChangedAt(info).After(now)
	}, time.Minute, time.Millisecond)
}

func TestWhatTheUserWroteDuringTheSessionComesBackAsTheyLeftIt(t *testing.T) {
	w := newWorld(t)
	w.put(".gitignore", ".env\n")
	w.put("main.py", "old")
	w.commitAll()
	w.put(".env", "A=1")
	id := w.work("echo agent > tox.ini")
	mine := map[string]string{"main.py": "user", "drafts/new.md": "user", ".env": "A=1\nB=2"}
	for name, content := range mine {
		w.put(name, content)
	}
	w.workOn(id, "git reset -q --hard; git clean -qfdx")

	restored := w.restore(session.Root(id), confirmed)
	assert.Equal(t, []string{".git", ".env", "drafts/new.md", "main.py"}, pathsOf(restored.Steps))
	assert.True(t, restored.Steps[1].AsOthersLeftIt)
	for name, content := range mine {
		assert.Equal(t, content, w.file(name))
	}
	assert.Empty(t, w.restore(session.Root(id), files.RestoreOrder{}).Steps)

	w.restore(session.Root(id), files.RestoreOrder{Consent: confirmed.Consent, All: true})
	assert.Equal(t, []string{"old", "A=1"}, []string{w.file("main.py"), w.file(".env")})
	assert.Empty(t, w.restore(session.Root(id), files.RestoreOrder{}).Steps, "what the user took back stays so")
}

func TestTheTreeHasAMomentWhereOnlyIgnoredFilesChanged(t *testing.T) {
	w := newWorld(t)
	w.put(".gitignore", "notes\n")
	w.put("notes", "mine")
	tree, err := w.Checkpoints.Tree(t.Context(), w.work("rm notes"))
	require.NoError(t, err)
	assert.Equal(t, "Ignored or large: notes", tree.Nodes[len(tree.Nodes)-1].Title)
}
