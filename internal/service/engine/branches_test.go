package engine

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/fault"
	"belay/internal/core/checkpoint"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/memory"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/core/session"
	"belay/internal/service/files"
	"belay/internal/service/goals"
	"belay/internal/service/runner"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

func (w *world) git(args ...string) string {
	w.t.Helper()
	cmd := exec.Command("git",
		append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.invalid"}, args...)...)
	cmd.Dir = w.dir
	out, err := cmd.CombinedOutput()
	require.NoError(w.t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func (w *world) commit() {
	w.git("init", "-qb", "main")
	w.git("add", ".")
	w.git("commit", "-qm", "Work", "--allow-empty")
}

// in returns the same world with another workspace.
func (w world) in(dir string) *world {
	w.dir = dir
	return &w
}

func (w *world) fork(at session.Moment, r checkpoint.Request) view.Branch {
	w.t.Helper()
	made, err := w.Checkpoints.Fork(w.t.Context(), at, r)
	require.NoError(w.t, err)
	return made
}

var block = llmtest.Call("update_goal", args{"status": "blocked", "reason": "Wait."})

func TestACheckpointIsBoundedRedactedAndHoldsNoMemoryText(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2c3D4e", 4)
	w := newWorld(t)
	w.commit()
	m := w.remember("Use tabs.")
	for i := range 25 {
		w.model.Add(llmtest.Answer(fmt.Sprint("Step ", i, " with ", token, strings.Repeat(" é", 3000)),
			llmtest.ToolCall{Name: "search", Args: args{"pattern": fmt.Sprint(i)}}))
	}
	w.model.Add(block)
	id := w.startGoal(permission.Auto, 20)
	w.settle(id)

	c, err := w.Checkpoints.Save(t.Context(), id, files.NewCheckpoint{
		Label: checkpoint.Label{Summary: token + strings.Repeat(" x", 8150)},
	})
	require.NoError(t, err)
	assert.LessOrEqual(t, len(c.Summary), checkpoint.MaxSummary)
	require.Len(t, c.Messages, 20)
	assert.Equal(t, goal.Model, c.Messages[0].Origin)
	assert.Contains(t, c.Messages[19].Text, "Step 24")
	assert.Equal(t, []memory.Ref{m.Ref()}, c.Memory)
	assert.Equal(t, event.Git{Branch: "main", Head: w.git("rev-parse", "HEAD")}, c.Git)
	assert.NotContains(t, fmt.Sprint(c), token)
	assert.Equal(t, []string{"memory.db"}, w.filesHolding("Use tabs."))

	again, err := w.process(false).Checkpoints.Get(t.Context(), c.ID)
	require.NoError(t, err)
	assert.Equal(t, c, again)
}

func TestAForkHasTheCheckpointsFilesAndContextButNoAuthority(t *testing.T) {
	w := newWorld(t, shell("echo x >> log"), llmtest.Answer("I wrote the log.", llmtest.ToolCall{Name: "get_goal"}),
		block)
	w.put("AGENTS.md", "Pinned rule.")
	w.commit()
	kept, dropped := w.remember("Still active."), w.remember("Since disabled.")
	id := w.startGoal(permission.Ask, 7, "test -f log")
	w.answer(w.question(id), question.Session, "")
	parent := w.settle(id)
	c := w.save(id, "Logged")
	w.put("log", "later")
	w.put("AGENTS.md", "Drifted rule.")
	w.change(dropped, memory.Fields{Enabled: new(false)})

	made := w.fork(c.ID, checkpoint.Request{Objective: new("Do C")})
	assert.Contains(t, made.NotInherited, "grants")
	assert.Equal(t, "x\n", w.in(made.Workspace).file("log"))
	assert.Equal(t, "?? log", w.in(made.Workspace).git("status", "--short"))
	v := w.settle(made.SessionID)
	assert.Equal(t, listing.Paused, v.Status)
	assert.Equal(t, "Do C", v.Title)
	assert.Equal(t, parent.Goal.Budget, v.Goal.Budget)
	assert.Equal(t, event.CheckFailed, v.Checks[0].AtStart.Outcome, "the baseline stays")
	assert.Len(t, w.model.Requests(), 3, "a fork starts no work")

	w.model.Add(shell("echo x >> log"))
	w.resume(made.SessionID, "")
	w.question(made.SessionID)
	for _, text := range []string{
		"Pinned rule.", kept.Content, "I wrote the log.", "Files changed so far (1): log", "Do C", "Round 2 of 7",
	} {
		assert.Contains(t, w.sent(), text)
	}
	assert.NotContains(t, w.sent(), "Drifted rule.")
	assert.NotContains(t, w.sent(), dropped.Content)
	assert.Equal(t, "later", w.file("log"))
}

func TestFullHistoryIsByReferenceAndClosesOpenCalls(t *testing.T) {
	w := newWorld(t, llmtest.Calls(
		llmtest.ToolCall{Name: "read_file", Args: args{"path": "a"}}, llmtest.ToolCall{
			Name: "shell", Args: args{"command": "touch ran"},
		})).process(false)
	w.put("a", "WHAT-WAS-READ")
	parent := w.chat(permission.Ask, "Go")
	w.settle(parent)
	child := w.fork(w.save(parent, "Mid-step").ID, checkpoint.Request{History: checkpoint.Full})
	assert.Contains(t, child.Inherited, "the whole conversation")
	assert.Empty(t, w.settle(child.SessionID).Questions)
	w.model.ExpectNewPrefix()
	w.say(child.SessionID, "To the child")

	grandchild := w.fork(w.save(child.SessionID, "Again").ID, checkpoint.Request{History: checkpoint.Full})
	w.model.ExpectNewPrefix()
	w.say(grandchild.SessionID, "To the grandchild")
	for _, text := range []string{"WHAT-WAS-READ", "outcome unknown", "To the child"} {
		assert.Equal(t, 1, strings.Count(w.sent(), text), text)
	}
	assert.NoFileExists(t, filepath.Join(child.Workspace, "ran"))
	assert.Empty(t, logged[event.UserMessage](w, grandchild.SessionID)[1:], "nothing was copied")

	_, err := w.Sessions.Delete(t.Context(), parent)
	assert.ErrorContains(t, err, "by reference")
}

func TestResumeStaysInTheFolderAndOffersToRestore(t *testing.T) {
	w := newWorld(t, block)
	id := w.startGoal(permission.ReadOnly, 20)
	dir := w.settle(id).Workspace.Path
	c := w.save(id, "Early")
	w.put("later", "x")

	made, err := w.Checkpoints.Resume(t.Context(), c.ID, checkpoint.Request{})
	require.NoError(t, err)
	assert.Equal(t, dir, made.Workspace)
	assert.Equal(t, "later", made.Restore.Spared[0].Path)
	assert.Equal(t, "x", w.file("later"))
	v := w.settle(made.SessionID)
	assert.Equal(t, "Do A and B", v.Goal.Objective)
	assert.Equal(t, permission.ReadOnly, v.Permissions)

	assert.True(t,
		w.restore(c.ID, files.RestoreOrder{
			Consent: files.Consent{Confirm: true}, Session: made.SessionID, All: true,
		}).Steps[0].ChangedByOthers)
	assert.Empty(t, w.file("later"))
	w.model.Add(claim)
	w.resume(made.SessionID, "")
	assert.Equal(t, listing.Complete, w.settle(made.SessionID).Status)
}

func TestARefusedBranchLeavesNothing(t *testing.T) {
	w := newWorld(t, block)
	id := w.startGoal(permission.Auto, 20)
	w.settle(id)
	for at, r := range map[session.Moment]checkpoint.Request{
		session.Root(id): {Objective: new(" ")}, w.save(id, "").ID: {History: "all"}, session.MomentAt(id, 2): {},
		session.MomentAt(id, 999): {}, "nonsense": {},
	} {
		_, err := w.Checkpoints.Fork(t.Context(), at, r)
		assert.Contains(t, []fault.Code{fault.Invalid, fault.NotFound}, fault.CodeOf(err), at)
	}
	list, err := w.Sessions.List(t.Context())
	require.NoError(t, err)
	assert.Len(t, list.Sessions, 1)
	assert.NoDirExists(t, w.store.Worktrees())
}

func TestTheTreeSpansBranchesAndSaysWhatHasDrifted(t *testing.T) {
	w := newWorld(t, write("a", "a"), claim)
	w.commit()
	changed, deleted := w.remember("One."), w.remember("Two.")
	id := w.startGoal(permission.Auto, 20, "test -f a")
	w.settle(id)
	c := w.save(id, "Made")
	w.save(id, "Later")
	made := w.fork(c.ID, checkpoint.Request{Objective: new("Try another way")})
	tree := func() view.Tree {
		tree, err := w.Checkpoints.Tree(t.Context(), made.SessionID)
		require.NoError(t, err)
		return tree
	}

	var lines []string
	for _, node := range tree().Nodes {
		lines = append(lines, fmt.Sprint(node.Depth, " ", node.Kind, " ", node.Title, " ", node.Forkable, node.Drift))
	}
	assert.Equal(t, []string{
		"0 root Start true []", "0 files a false []",
		"0 claim The agent said it was done, and every check passed false []",
		"0 checkpoint Made true []", "1 fork Try another way true []", "0 checkpoint Later true []",
	}, lines)

	w.change(changed, memory.Fields{Content: new("Uno.")})
	w.forget(deleted)
	w.put("AGENTS.md", "New.")
	w.settings("[checks]\ntimeout = '1m'\n")
	w.commit()
	assert.Equal(t, []checkpoint.Drift{
		checkpoint.MemoryChanged, checkpoint.MemoryDeleted, checkpoint.Instructions, checkpoint.Configuration,
		checkpoint.Git,
	}, tree().Nodes[0].Drift)

	comparison, err := w.Checkpoints.Compare(t.Context(), files.Pair{
		From: session.Root(id), To: session.Now(made.SessionID),
	})
	require.NoError(t, err)
	assert.Equal(t, "a", comparison.Files.Files[0].Path)
}

func (w *world) startApart(mode permission.Mode) view.Session {
	w.t.Helper()
	return w.ok(w.Goals.Start(w.t.Context(), "", goals.NewGoal{
		Work: runner.Work{Workspace: w.dir, Permissions: mode}, Terms: goal.Terms{Objective: new("Do A and B")},
		Worktree: new(true),
	}))
}

func TestAWorktreesWorkIsAppliedWithConflictsShown(t *testing.T) {
	w := newWorld(t,
		shell("cat uncommitted ready > a && echo agent > b && git -c user.name=a -c user.email=a@example.invalid "+
			"commit -qam Work"), claim)
	w.put("a", "old")
	w.put("b", "old")
	w.put(".gitignore", "ready\n")
	w.put(".belay/config.toml", "[worktree]\nsetup = 'echo set up > ready'\n")
	w.commit()
	w.put("uncommitted", "draft, ")
	w.remember("For this project.")
	w.approveAll()
	head := w.git("rev-parse", "HEAD")

	id := w.startApart(permission.Auto).SessionID
	v := w.settle(id)
	assert.Equal(t, event.OK, logged[event.ToolResult](w, id)[0].Outcome, "Git works in the sandbox")
	assert.Contains(t, w.sent(), "For this project.")
	assert.Equal(t, "old", w.file("a"))
	assert.False(t, w.instructions(id).Stale)

	w.put("b", "user")
	applied, err := w.Checkpoints.Apply(t.Context(), id, files.ApplyOrder{Consent: files.Consent{Confirm: true}})
	require.NoError(t, err)
	assert.Equal(t, "b", applied.Conflicts[0].Path)
	assert.Equal(t, []string{"draft, set up\n", "user", head}, []string{
		w.file("a"), w.file("b"), w.git("rev-parse", "HEAD"),
	})
	w.restore(applied.Undo, confirmed)
	assert.Equal(t, "old", w.file("a"))

	_, err = w.Sessions.Delete(t.Context(), id)
	assert.ErrorContains(t, err, "has a worktree")
	assert.Equal(
		t,
		[]view.Control{view.Ship},
		w.ok(w.Checkpoints.RemoveWorktree(t.Context(), id, files.RemovalOrder{Force: true})).Controls,
	)
	assert.NoDirExists(t, v.Workspace.Path)
	tree, err := w.Checkpoints.Tree(t.Context(), id)
	require.NoError(t, err)
	assert.Equal(t, "agent\n", w.in(w.fork(tree.Nodes[len(tree.Nodes)-1].ID, checkpoint.Request{}).Workspace).file("b"))
}

func TestARepositorysSetupCommandIsNotRunUnlessApproved(t *testing.T) {
	w := newWorld(t, claim)
	w.put(".belay/config.toml", "[worktree]\nsetup = 'touch ran'\n")
	v := w.settle(w.startApart(permission.Full).SessionID)
	assert.NoFileExists(t, filepath.Join(v.Workspace.Path, "ran"))
	assert.Contains(t, w.sent(), "has not been run")
}

func TestAWorktreeWhoseGoalCannotStartIsRemoved(t *testing.T) {
	w := newWorld(t)
	_, err := w.Goals.Start(t.Context(), "", goals.NewGoal{
		Work: runner.Work{Workspace: w.dir, Permissions: "all"}, Terms: goal.Terms{Objective: new("x")},
		Worktree: new(true),
	})
	assert.ErrorContains(t, err, "not a permission mode")
	left, _ := os.ReadDir(w.store.Worktrees())
	for _, entry := range left {
		assert.True(t, strings.HasPrefix(entry.Name(), "."), entry.Name())
	}
}
