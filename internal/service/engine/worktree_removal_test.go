//go:build unix

package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/fault"
	"belay/internal/core/checkpoint"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/service/files"
)

// afterWorkApart has an agent run a command in the worktree of a lived-in project.
func afterWorkApart(t *testing.T, command string) (w, tree *world, id session.ID) {
	w = newWorld(t, shell("set -e; "+command+"; echo all-ran"), block)
	w.put(".gitignore", ".env\n*.csv\n*.o\nlogs/\nout/\ngen/\ndist/\nnode_modules/\n")
	w.put(".worktreeinclude", ".env\n")
	w.put("a", "old\n")
	w.commit()
	w.git("config", "user.name", "Test")
	w.git("config", "user.email", "test@example.invalid")
	w.git("tag", "v1")
	w.git("switch", "-qc", "topic")
	w.git("commit", "-qm", "Topic", "--allow-empty")
	w.git("switch", "-q", "main")
	w.put(".env", "DATA="+w.dir+"/data\n")
	w.put("gen/api.py", "X = 1\n")
	w.put("node_modules/x/index.js", "x\n")
	v := w.settle(w.startApart(permission.Full).SessionID)
	require.Contains(t, w.told()[1], "all-ran")
	return w, w.in(v.Workspace.Path), v.SessionID
}

func (w *world) losses(id session.ID) (losses []string) {
	w.t.Helper()
	plan, err := w.Checkpoints.PreviewRemoval(w.t.Context(), id)
	require.NoError(w.t, err)
	for _, loss := range plan.Losses {
		losses = append(losses, string(loss.Kind)+" "+loss.Name)
	}
	return losses
}

const commitA = "echo new > a; git commit -qam New"

func TestAWorktreeThatAloneHasSomethingIsRemovedOnlyByForce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ command, lost string }{
		"a commit":          {commitA, "branch main"},
		"another branch":    {"git switch -qc fix; " + commitA + "; git switch -q main", "branch fix"},
		"an empty branch":   {"git branch idea", "branch idea"},
		"a tag":             {"git tag -am Two v2", "tag v2"},
		"stashes":           {"for n in 1 2; do echo $n > a; git stash -q; done", "stash stash@.0., stash stash@.1."},
		"a detached HEAD":   {"git switch -q --detach; " + commitA, "commits [0-9a-f]{12}"},
		"one that was left": {"git switch -q --detach; " + commitA + "; git switch -q main", "commits [0-9a-f]{12}"},
		"a new repository":  {"git init -q lib; touch lib/x; git -C lib add x", "repository lib/.git"},
		"ignored results":   {"mkdir logs out; touch x.csv logs/1 out/1", "folder logs, folder out, file x.csv"},
		"a changed copy":    {"echo A=1 >> .env; echo Y >> gen/api.py", "file .env, folder gen"},
		"a large file":      {"head -c 30000000 /dev/zero > large.bin", "file large.bin"},
		"a file beside it":  {"touch ../notes", "file ../notes"},
	} {
		t.Run(name, func(t *testing.T) {
			w, tree, id := afterWorkApart(t, c.command)
			losses := w.losses(id)
			require.Regexp(t, "^"+c.lost+"$", strings.Join(losses, ", "))
			before := w.store.Salvage(id).Seq

			_, err := w.Checkpoints.RemoveWorktree(t.Context(), id, files.RemovalOrder{})
			assert.Equal(t, fault.Conflict, fault.CodeOf(err))
			assert.ErrorContains(t, err, strings.Fields(losses[0])[1])
			_, err = w.Sessions.Delete(t.Context(), id)
			assert.Equal(t, fault.Conflict, fault.CodeOf(err))
			assert.Equal(t, before, w.store.Salvage(id).Seq)
			assert.Equal(t, losses, w.losses(id))

			w.ok(w.Checkpoints.RemoveWorktree(t.Context(), id, files.RemovalOrder{Force: true}))
			assert.NoDirExists(t, tree.dir)
		})
	}
}

func TestWhatCanBeRebuiltOrIsTheUsersOwnIsNoLoss(t *testing.T) {
	w, tree, id := afterWorkApart(t, "mkdir dist __pycache__; touch dist/a __pycache__/a a.o node_modules/new new; "+
		"touch .env gen/api.py; git switch -q --detach topic; git switch -q main")
	w.git("branch", "-D", "topic")
	w.git("tag", "-d", "v1")
	w.git("commit", "--amend", "-qm", "Reworded", "--allow-empty")
	w.ok(w.Checkpoints.RemoveWorktree(t.Context(), id, files.RemovalOrder{}))
	assert.NoDirExists(t, tree.dir)
}

func TestWhatTheUserHasFetchedOrCopiedIsNoLongerALoss(t *testing.T) {
	w, tree, id := afterWorkApart(t, "git switch -qc fix; "+commitA+"; git tag v2; echo 1 > x.csv")
	fork := w.fork(w.save(id, "Done").ID, checkpoint.Request{})
	assert.Equal(t, []string{"branch fix", "tag v2"}, w.losses(fork.SessionID), "the fork may outlive its parent")
	w.git("fetch", "-q", "--tags", tree.dir, "fix:theirs")
	assert.Equal(t, []string{"file x.csv"}, w.losses(id))
	w.put("x.csv", "1\n")
	assert.Empty(t, w.losses(id))
	assert.Empty(t, w.losses(fork.SessionID))
}

func TestAnApplyCanBeUndoneAfterARefusedRemovalAndAfterAForcedOne(t *testing.T) {
	w, _, id := afterWorkApart(t, commitA)
	for _, force := range []bool{false, true} {
		applied, err := w.Checkpoints.Apply(t.Context(), id, files.ApplyOrder{Consent: files.Consent{Confirm: true}})
		require.NoError(t, err)
		require.Equal(t, "new\n", w.file("a"))
		_, err = w.Checkpoints.RemoveWorktree(t.Context(), id, files.RemovalOrder{Force: force})
		assert.Equal(t, force, err == nil)
		w.restore(applied.Undo, confirmed)
		assert.Equal(t, "old\n", w.file("a"))
	}
}

func TestForceLosesNoMoreThanThePreviewShowedAndNothingUnderAnotherProcess(t *testing.T) {
	w, tree, id := afterWorkApart(t, commitA)
	seen, err := w.Checkpoints.PreviewRemoval(t.Context(), id)
	require.NoError(t, err)
	before := w.store.Salvage(id).Seq
	tree.put("late.csv", "1")
	_, err = w.Checkpoints.RemoveWorktree(t.Context(), id, files.RemovalOrder{Force: true, Expected: seen.Fingerprint})
	assert.Equal(t, fault.Stale, fault.CodeOf(err))

	lock, err := w.process(false).store.Own(id)
	require.NoError(t, err)
	defer lock.Close()
	_, err = w.Checkpoints.RemoveWorktree(t.Context(), id, files.RemovalOrder{Force: true})
	assert.Equal(t, fault.Busy, fault.CodeOf(err))
	assert.Equal(t, before, w.store.Salvage(id).Seq)
	assert.Equal(t, "1", tree.file("late.csv"))
}

func TestADamagedWorktreeIsRefusedAndCanStillBeForced(t *testing.T) {
	w, tree, id := afterWorkApart(t, commitA+"; echo damaged > .git/HEAD; echo damaged > ../.belay-copy/layout.json")
	assert.Contains(t, w.losses(id), "repository .git")
	w.ok(w.Checkpoints.RemoveWorktree(t.Context(), id, files.RemovalOrder{Force: true}))
	assert.NoDirExists(t, tree.dir)
}

func TestCleaningLeavesAWorktreeThatLostItsSessionIfItHoldsWork(t *testing.T) {
	t.Parallel()
	for command, holdsWork := range map[string]bool{"true": false, "echo new > a": true, "git tag v2": true} {
		t.Run(command, func(t *testing.T) {
			w, _, id := afterWorkApart(t, command)
			dir := filepath.Join(w.store.Worktrees(), string(id))
			require.NoError(t, w.store.Delete(id)) // as if the log were lost
			old := time.Now().Add(-2 * time.Hour)
			require.NoError(t, os.Chtimes(dir, old, old))
			storage, err := w.Checkpoints.Clean(t.Context())
			require.NoError(t, err)
			_, err = os.Stat(dir)
			assert.Equal(t, holdsWork, err == nil)
			assert.Equal(t, holdsWork, len(storage.Orphans) == 1)
		})
	}
}
