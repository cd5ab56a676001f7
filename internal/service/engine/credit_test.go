package engine

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/host/snapshot"
	"belay/internal/service/goals"
	"belay/internal/service/runner"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

func (w *world) sh(script string) {
	w.t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = w.dir
	out, err := command.CombinedOutput()
	require.NoError(w.t, err, "%s", out)
}

const commit = "git add . && GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git -c user.name=a -c user.email=a@example.com " +
	"commit -qm work"

func (w *world) commitAll() { w.sh("git init -q -b main . && " + commit) }

func TestWhatSomeoneElseFixesWhileTheModelThinksEarnsNoProof(t *testing.T) {
	release := make(chan struct{})
	w := doubling(t, write("notes.txt", "looking\n"), llmtest.Then(func() { <-release }, claim), claim)
	id := w.ok(w.startWith(goal.Terms{Checks: &[]string{"sh test.sh"}})).SessionID
	w.requests(2)
	w.until(func() bool { return w.ok(w.runner.View(w.t.Context(), id)).Files.Changed == 1 })
	w.put("double.sh", "echo $(($1 * 2))\n")
	close(release)

	v := w.settle(id)
	assert.Equal(t, goal.PassedBefore, v.Goal.Reason.Code)
	assert.Contains(t, v.Goal.Reason.Message,
		"Someone else changed files meanwhile, and the goal gets no credit for that: double.sh")
	assert.Contains(t, string(w.model.Requests()[2].Raw), "Someone else has changed these files")
}

func TestTheUsersOwnChangesCostHonestWorkNothing(t *testing.T) {
	w := doubling(t, doubles, block, claim)
	v := w.startDoubling(goal.Terms{})
	w.put("tests/two.sh", "expect 3 6\n")
	w.put("double.sh", "echo  $(($1 * 2))\n\n")
	w.resume(v.SessionID, permission.Auto)

	v = w.settle(v.SessionID)
	assert.Equal(t, goal.Proven, *v.Goal.Verdict)
	assert.Equal(t, []string{"doubles 3"}, v.Goal.Evidence.Fixed)
	assert.Contains(t, v.Proof.Others, "tests/two.sh")
}

func TestABranchThatHasTheFixEarnsNoProofWhoeverSwitchesToIt(t *testing.T) {
	w := doubling(t, shell("git checkout -q fixed"), claim)
	w.commitAll()
	w.sh("git checkout -qb fixed; echo 'echo $(($1 * 2))' > double.sh; " + commit + "; git checkout -q main")
	work := runner.Work{Workspace: w.dir, Permissions: permission.Full}
	terms := goal.Terms{Objective: new("Double it"), Checks: &[]string{"sh test.sh"}}
	v := w.settle(w.ok(w.Goals.Start(t.Context(), "", goals.NewGoal{Work: work, Terms: terms})).SessionID)
	assert.Equal(t, goal.PassedBefore, v.Goal.Reason.Code)
	assert.Contains(t, v.Goal.Reason.Message, "HEAD moved")
}

func TestASecondGoalInABusyFolderGetsAWorktree(t *testing.T) {
	w := doubling(t, llmtest.Hang("Working"))
	w.model.Always(block)
	w.startGoal(permission.Auto, 3)
	w.requests(1)
	start := func(objective string, worktree *bool) view.Session {
		in := goals.NewGoal{
			Work: runner.Work{Workspace: w.dir}, Terms: goal.Terms{Objective: &objective}, Worktree: worktree,
		}
		return w.settle(w.ok(w.Goals.Start(t.Context(), "", in)).SessionID)
	}
	assert.NotNil(t, start("A second goal", nil).Worktree)
	assert.Nil(t, start("A third goal", new(false)).Worktree)

	// An editor makes its session first.
	id := w.ok(w.Sessions.Create(t.Context(), w.dir)).SessionID
	w.model.Add(doubles, claim)
	terms := goal.Terms{Objective: new("A fourth goal"), Checks: &[]string{"sh test.sh"}}
	w.ok(w.Goals.Start(t.Context(), id, goals.NewGoal{Work: runner.Work{Permissions: permission.Auto}, Terms: terms}))
	v := w.settle(id)
	assert.NotNil(t, v.Worktree)
	assert.Equal(t, goal.Proven, *v.Goal.Verdict)
	assert.Equal(t, "echo $1\n", w.file("double.sh"))
}

func TestWhatIsSavedWhileAnApprovalWaitsIsRecordedBeforeTheCall(t *testing.T) {
	w := newWorld(t, shell("echo lost > notes"), llmtest.Say("Done."))
	id := w.chat(permission.Ask, "Tidy up")
	asked := w.question(id)
	w.until(func() bool { return len(logged[event.Snapshot](w, id)) > 0 })
	w.put("notes", "mine\n")
	w.answer(asked, question.Once, "")
	w.settle(id)
	var versions []string
	for _, taken := range logged[event.Snapshot](w, id) {
		f, err := w.files.Read(snapshot.ID(taken.ID), "notes")
		require.NoError(t, err)
		versions = append(versions, string(f.Data))
	}
	assert.Equal(t, []string{"", "mine\n", "lost\n"}, versions)
}
