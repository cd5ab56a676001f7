//go:build unix

package engine

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/checkpoint"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/service/files"
	"belay/internal/service/goals"
	"belay/internal/service/runner"
	"belay/internal/testkit/runnertest"
)

// checkApart starts a goal with one check in a worktree, and waits for it to rest.
func (w *world) checkApart(check string) session.ID {
	w.t.Helper()
	id := w.ok(w.Goals.Start(w.t.Context(), "", goals.NewGoal{
		Work:  runner.Work{Workspace: w.dir, Permissions: permission.Auto},
		Terms: goal.Terms{Objective: new("Do A and B"), Checks: &[]string{check}}, Worktree: new(true),
	})).SessionID
	w.settle(id)
	return id
}

func TestAWorktreeAndItsForkRunTheirOwnCodeUnderAnEditableInstall(t *testing.T) {
	env := filepath.Join(t.TempDir(), "env")
	ask := env + `/bin/python -Bc 'import shop; print("word:", shop.WORD)'`
	w := newWorld(t, shell("echo WORD = 2 > src/shop.py; "+ask), claim)
	w.put("src/shop.py", "WORD = 1\n")
	w.commit()
	dir, err := filepath.EvalSymlinks(w.dir)
	require.NoError(t, err)
	const install = `"$0" -m venv --without-pip "$1"; cd "$1"/lib/*/site-packages; echo "$2" >shop.pth`
	out, err := exec.Command("sh", "-ec", install, runnertest.VenvBin(t)+"/python", env, dir+"/src").CombinedOutput()
	require.NoError(t, err, "%s", out)

	id := w.checkApart(ask + " | grep 2")
	assert.Contains(t, w.sent(), "word: 2")
	assert.Equal(t, event.CheckFailed, w.settle(id).Checks[0].AtStart.Outcome)
	assert.Equal(t, goal.Complete, w.settle(id).Goal.Phase)

	fork := w.fork(w.save(id, "Done").ID, checkpoint.Request{})
	w.ok(w.Checkpoints.RemoveWorktree(t.Context(), id, files.RemovalOrder{}))
	w.model.ExpectNewPrefix()
	w.model.Add(shell("echo WORD = 3 > src/shop.py; "+ask), block)
	w.resume(fork.SessionID, permission.Auto)
	w.settle(fork.SessionID)
	assert.Contains(t, w.sent(), "word: 3")
	assert.Equal(t, "WORD = 1\n", w.file("src/shop.py"))
}

func TestAWorktreeOfOnePackageHasTheProjectAroundItAndAppliesOnlyItsWork(t *testing.T) {
	project := newWorld(t, shell("cat ../../node_modules/word ../../local.cfg link > a"), claim)
	project.put(".gitignore", "node_modules\nlocal.cfg\n")
	project.put(".worktreeinclude", "local.cfg\n")
	project.put("local.cfg", "B")
	project.put("node_modules/word", "A")
	project.put("packages/app/c", "C")
	w := project.in(filepath.Join(project.dir, "packages/app"))
	link, target := filepath.Join(w.dir, "link"), filepath.Join(w.dir, "c")
	require.NoError(t, os.Symlink(target, link))
	project.commit()

	id := w.checkApart("grep ABC a")
	assert.Equal(t, goal.Complete, w.settle(id).Goal.Phase)
	applied, err := w.Checkpoints.Apply(t.Context(), id, files.ApplyOrder{Consent: files.Consent{Confirm: true}})
	require.NoError(t, err)
	assert.Empty(t, applied.Conflicts)
	assert.Equal(t, "?? packages/app/a", project.git("status", "--short"))
}

func TestAWorktreeThatWouldTestTheOriginalReportsNoPass(t *testing.T) {
	w := newWorld(t)
	w.put("Makefile", "test:\n\ttest -d "+w.dir+"\n")
	v := w.settle(w.checkApart("true"))
	require.Equal(t, goal.Blocked, v.Goal.Phase)
	assert.Contains(t, v.Goal.Reason.Message, "Makefile names it by its full path")
}

func TestAForkNeedsNoFolderButItsCheckpoint(t *testing.T) {
	w := newWorld(t, block)
	w.put("a", "kept")
	id := w.startGoal(permission.Auto, 20)
	w.settle(id)
	c := w.save(id, "Early")
	require.NoError(t, os.RemoveAll(w.dir))
	assert.Equal(t, "kept", w.in(w.fork(c.ID, checkpoint.Request{}).Workspace).file("a"))
}
