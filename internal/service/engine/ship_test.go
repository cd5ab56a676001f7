package engine

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/disk"
	"belay/internal/base/fault"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/core/session"
	"belay/internal/service/files"
	"belay/internal/service/goals"
	"belay/internal/service/recording"
	"belay/internal/service/runner"
	"belay/internal/service/shipping"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

const lines = "1\n2\n3\n4\n5\n6\n7\n8\n"

// repository makes the workspace one, with an identity of the user's own.
func (w *world) repository(files ...string) *world {
	for i := 0; i < len(files); i += 2 {
		w.put(files[i], files[i+1])
	}
	w.commit()
	w.git("config", "user.name", "The User")
	w.git("config", "user.email", "user@example.invalid")
	return w
}

func (w *world) finishGoal(apart bool, checks ...string) session.ID {
	w.t.Helper()
	id := w.ok(w.Goals.Start(w.t.Context(), "", goals.NewGoal{
		Work: runner.Work{Workspace: w.dir, Permissions: permission.Full}, Worktree: &apart,
		Terms: goal.Terms{Objective: new("Fix the thing"), Checks: &checks, Examiner: new(false)},
	})).SessionID
	require.Equal(w.t, listing.Complete, w.settle(id).Status)
	return id
}

func (w *world) ship(id session.ID, in shipping.ShipOrder) shipping.Shipped {
	w.t.Helper()
	shipped, err := w.Shipping.Ship(w.t.Context(), id, in)
	require.NoError(w.t, err)
	return shipped
}

// checkout returns all of the user's own that shipping must leave as it is.
func (w *world) checkout() map[string]string {
	files := map[string]string{}
	require.NoError(w.t, fs.WalkDir(os.DirFS(w.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if slices.Contains([]string{".git/objects", ".git/refs/heads/belay", ".git/logs/refs/heads/belay"}, name) {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			files[name] = w.file(name)
		}
		return err
	}))
	return files
}

func (w *world) executable(name, body string) {
	w.put(name, "#!/bin/sh\n"+body+"\n")
	require.NoError(w.t, os.Chmod(filepath.Join(w.dir, name), 0o755))
}

func TestShippingLeavesOutTheUsersOwnChangesAndLeavesTheirCheckoutAlone(t *testing.T) {
	for _, apart := range []bool{false, true} {
		t.Run(fmt.Sprint("worktree ", apart), func(t *testing.T) {
			w := newWorld(t, shell("sed -i.bak s/^8/fixed/ a && rm a.bak old && echo new > n && chmod +x n"), claim)
			w.repository("a", lines, "old", "x", "other", "x")
			w.put("a", strings.Replace(lines, "1", "mine", 1))
			w.put("staged", "mine")
			w.git("add", "staged")
			id := w.finishGoal(apart, "grep -q fixed a")
			w.put("other", "mine, later")
			before := w.checkout()

			shipped := w.ship(id, shipping.ShipOrder{})
			assert.Equal(t, "belay/fix-the-thing-"+string(id[:6]), shipped.Branch)
			assert.Equal(t, shipped.Commit, w.git("rev-parse", shipped.Branch))
			assert.Equal(t, "M\ta\nA\tn\nD\told", w.git("diff-tree", "-r", "--name-status", "main", shipped.Branch))
			assert.Equal(t, strings.Replace(lines, "8\n", "fixed", 1), w.git("show", shipped.Branch+":a"))
			assert.Contains(t, w.git("ls-tree", shipped.Branch, "n"), "100755")
			assert.Equal(t, "The User: Fix the thing", w.git("log", "--format=%an: %s", "main.."+shipped.Branch))
			assert.True(t, shipped.ProvedAgain, "the proof was with the user's changes")
			assert.Equal(t, goal.Proven, shipped.Verdict)
			assert.Equal(t, before, w.checkout())
		})
	}
}

func TestShippingKeepsTheAgentsCommitsAndShippingAgainAddsToTheBranch(t *testing.T) {
	w := newWorld(t, shell("echo fixed > a && git commit -qam 'First half' && echo b > b"), claim,
		shell("echo better > b"), llmtest.Say("Done.")).repository("a", lines)
	id := w.finishGoal(true, "grep -q fixed a")
	own := w.in(w.settle(id).Workspace.Path).git("rev-parse", "HEAD")
	first := w.ship(id, shipping.ShipOrder{Message: "Second half"})
	assert.False(t, first.ProvedAgain)
	assert.Equal(t, own, w.git("rev-parse", first.Branch+"^"))
	assert.Equal(t, first.Commit, w.ship(id, shipping.ShipOrder{}).Commit, "nothing is new")

	w.send(id, "Make b better")
	assert.True(t, w.settle(id).Shipment.Outdated)
	second := w.ship(id, shipping.ShipOrder{})
	assert.Equal(t, "Make b better\nSecond half\nFirst half", w.git("log", "--format=%s", "main.."+first.Branch))
	assert.Equal(t, first.Commit, w.git("rev-parse", second.Commit+"^"))
	assert.Equal(t, goal.Proven, second.Verdict)
}

func TestShippingAgainLeavesOutWhatTheUserHasChangedSince(t *testing.T) {
	w := newWorld(t, shell("sed -i.bak s/1/one/ a; rm a.bak"), claim, shell("echo more > b"), llmtest.Say("Done."))
	id := w.repository("a", lines).finishGoal(false, "grep -q one a")
	first := w.ship(id, shipping.ShipOrder{})
	w.put("a", w.file("a")+"mine\n")
	w.put("notes", "private")
	assert.Equal(t, first.Commit, w.ship(id, shipping.ShipOrder{}).Commit, "nothing is new")

	w.put("notes", "more private")
	w.send(id, "Add b")
	w.settle(id)
	second := w.ship(id, shipping.ShipOrder{})
	assert.Equal(t, "b", w.git("diff", "--name-only", first.Commit, second.Commit))

	w.git("stash", "-qu")
	w.git("switch", "-q", first.Branch)
	_, err := w.Shipping.Preview(t.Context(), id, shipping.ShipTarget{})
	require.NoError(t, err, "it would not move")
	w.model.Add(shell("echo last > c"), llmtest.Say("Done."))
	w.send(id, "Add c")
	w.settle(id)
	_, err = w.Shipping.Preview(t.Context(), id, shipping.ShipTarget{})
	assert.ErrorContains(t, err, "is checked out")
}

func TestWhatTheUserWritesWhileTheChecksRunIsNeitherShippedNorUndone(t *testing.T) {
	signals := t.TempDir()
	w := newWorld(t, shell("sed -i.bak s/1/fixed/ a; rm a.bak; echo b > b"), claim)
	w.repository("a", lines, "README", "old\n")
	check := fmt.Sprintf("grep -q fixed a && touch %[1]s/began && until test -e %[1]s/go; do sleep 0.02; done", signals)
	id := w.ok(w.Goals.Start(t.Context(), "", goals.NewGoal{
		Work:  runner.Work{Workspace: w.dir, Permissions: permission.Full},
		Terms: goal.Terms{Objective: new("Fix a"), Checks: &[]string{check}, Examiner: new(false)},
	})).SessionID
	w.until(func() bool { return disk.Exists(signals + "/began") })
	w.put("README", "mine\n")
	w.put("a", w.file("a")+"mine\n")
	w.in(signals).put("go", "")
	w.settle(id)

	w.put("later", "mine too")
	changes, err := w.Checkpoints.Changes(t.Context(), id, files.Span{})
	require.NoError(t, err)
	assert.Equal(t, []string{"README", "a", "later"}, changes.Others)
	shipped := w.ship(id, shipping.ShipOrder{})
	assert.Equal(t, "1\t1\ta\n1\t0\tb", w.git("diff", "--numstat", "main", shipped.Branch))
	assert.Contains(t, shipped.Notes, "README is left out: it changed while the checks ran, and may be yours.")
	w.restore(session.Moment(id+"-1"), confirmed)
	assert.Equal(t, "mine\n", w.file("README"))
	assert.Contains(t, w.file("a"), "mine")
	assert.NoFileExists(t, filepath.Join(w.dir, "b"))
}

func TestACommitOfTheAgentsDoesNotBringTheUsersUncommittedFilesAlong(t *testing.T) {
	w := newWorld(t, shell("echo fixed > a && git add -A && git commit -qm All"), claim).repository("a", lines)
	w.put("notes", "private")
	shipped := w.ship(w.finishGoal(true, "grep -q fixed a"), shipping.ShipOrder{})
	assert.Equal(t, "All\n\na", w.git("log", "--format=%s", "--name-only", "main.."+shipped.Branch))
}

func TestWorkGoesOnTopOfABaseThatHasMovedAndIsJudgedThere(t *testing.T) {
	w := newWorld(t, shell("echo fixed > a"), claim).repository("a", lines)
	id := w.finishGoal(true, "grep -q fixed a && test ! -e poison")
	w.put("b", "later")
	w.commit()
	shipped := w.ship(id, shipping.ShipOrder{})
	assert.Equal(t, w.git("rev-parse", "main"), w.git("rev-parse", shipped.Branch+"^"))
	assert.Equal(t, []any{true, goal.Proven}, []any{shipped.ProvedAgain, shipped.Verdict})

	w.put("poison", "")
	w.commit()
	shipped = w.ship(id, shipping.ShipOrder{})
	assert.Equal(t, "1", w.git("rev-list", "--count", "main.."+shipped.Branch))
	assert.Equal(t, []any{goal.Unproven, goal.CheckFailed}, []any{shipped.Verdict, shipped.Reason.Code})
}

func TestABranchWithTheUsersCommitStaysBehindItsBaseAndSaysSo(t *testing.T) {
	w := newWorld(t, shell("echo fixed > a"), claim).repository("a", "old\n")
	id := w.finishGoal(true, "grep -q fixed a")
	first := w.ship(id, shipping.ShipOrder{})
	w.git("switch", "-q", first.Branch)
	w.put("b", "on the branch\n")
	w.commit()
	w.git("switch", "-q", "main")
	w.put("c", "on main\n")
	w.commit()

	again := w.ship(id, shipping.ShipOrder{})
	assert.True(t, again.Behind)
	assert.Equal(t, first.BaseCommit, again.BaseCommit)
	assert.Equal(t, []any{2, 1, goal.Proven}, []any{again.Changed, again.Removed, again.Verdict})
}

func TestAConflictWithTheBaseIsRefusedAndCanBeGivenToTheAgent(t *testing.T) {
	w := newWorld(t, shell("echo fixed > a"), claim, shell("cat a; echo fixed and moved > a"), claim)
	id := w.repository("a", "old\n").finishGoal(true, "grep -q fixed a")
	w.put("a", "moved\n")
	w.commit()
	_, err := w.Shipping.Ship(t.Context(), id, shipping.ShipOrder{})
	require.Equal(t, fault.Conflict, fault.CodeOf(err))
	assert.Equal(t, "main", w.git("branch", "--format=%(refname:short)"))

	resolving := w.ok(w.Shipping.Resolve(t.Context(), id, shipping.Resolution{For: "ship"})).SessionID

	w.decide(resolving, question.Once) // it does not inherit the mode
	assert.Equal(t, goal.Proven, *w.settle(resolving).Goal.Verdict)
	assert.Contains(t, w.told()[3], "<<<<<<< yours\nmoved\n=======\nfixed\n>>>>>>> agent")
	shipped := w.ship(resolving, shipping.ShipOrder{})
	assert.Equal(t, "fixed and moved", w.git("show", shipped.Branch+":a"))
	assert.Equal(t, goal.Proven, shipped.Verdict)
}

func TestShippingNeverTakesABranchThatIsNotItsOwnOrThatIsCheckedOut(t *testing.T) {
	w := newWorld(t, shell("echo fixed > a"), claim, shell("echo more > b"), llmtest.Say("Done.")).repository("a", "")
	w.git("branch", "theirs")
	id := w.finishGoal(true)
	for _, name := range []string{"theirs", "main", "--force", "a b"} {
		_, err := w.Shipping.Ship(t.Context(), id, shipping.ShipOrder{ShipTarget: shipping.ShipTarget{Branch: name}})
		require.Error(t, err, name)
	}
	branch := w.ship(id, shipping.ShipOrder{}).Branch
	w.git("switch", "-q", branch)
	w.put("c", "the user's")
	w.git("add", "c")
	w.git("commit", "-qm", "By hand")
	w.send(id, "More")
	w.settle(id)
	_, err := w.Shipping.Ship(t.Context(), id, shipping.ShipOrder{})
	require.ErrorContains(t, err, "is checked out")

	w.git("switch", "-q", "main")
	w.ship(id, shipping.ShipOrder{})
	assert.Equal(t, "More\nBy hand\nFix the thing", w.git("log", "--format=%s", "main.."+branch))
}

func TestTheUsersHooksRunOnTheBranchsFilesAndTheirKeySigns(t *testing.T) {
	w := newWorld(t, shell("echo fixed > a"), claim).repository("a", "")
	key := filepath.Join(t.TempDir(), "key")
	if err := exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Run(); err != nil {
		t.Skip("ssh-keygen: ", err)
	}
	w.git("config", "gpg.format", "ssh")
	w.git("config", "user.signingKey", key)
	w.git("config", "commit.gpgSign", "true")
	w.executable(".git/hooks/commit-msg", `echo "Saw: $(cat a) $(git diff --cached --name-only)" >> "$1"`)
	w.executable(".git/hooks/pre-commit", "echo 'No, thanks.'; exit 1")
	id := w.finishGoal(true)
	_, err := w.Shipping.Ship(t.Context(), id, shipping.ShipOrder{})
	require.ErrorContains(t, err, "No, thanks.")

	w.executable(".git/hooks/pre-commit", "touch litter")
	before := w.checkout()
	made := w.git("cat-file", "commit", w.ship(id, shipping.ShipOrder{}).Commit)
	assert.Contains(t, made, "Saw: fixed a")
	assert.Contains(t, made, "BEGIN SSH SIGNATURE")
	assert.Equal(t, before, w.checkout())
}

func TestAHookThatTheAgentChangedDoesNotRunUnasked(t *testing.T) {
	for name, change := range map[string]string{
		"a new hook":      `printf '#!/bin/sh\n. scripts/x\n' > .git/hooks/post-commit; chmod +x .git/hooks/post-commit`,
		"a hook's script": "echo >> scripts/x",
		"a setting":       "git config core.fsmonitor true",
	} {
		t.Run(name, func(t *testing.T) {
			ran := filepath.Join(t.TempDir(), "ran")
			w := newWorld(t, shell("echo fixed > a; "+change), claim).repository("a", "", "scripts/x", "touch "+ran)
			if name == "a hook's script" {
				w.executable(".git/hooks/pre-commit", ". scripts/x")
			}
			id := w.finishGoal(false)
			_, err := w.Shipping.Ship(t.Context(), id, shipping.ShipOrder{})
			require.ErrorContains(t, err, "The agent has changed what Git would run")
			w.ship(id, shipping.ShipOrder{Hooks: shipping.SkipHooks})
			assert.NoFileExists(t, ran)
			if name != "a setting" {
				w.ship(id, shipping.ShipOrder{Hooks: shipping.RunHooks, Message: "Again"})
				assert.FileExists(t, ran)
			}
		})
	}
}

func TestAHookThatACheckChangedDoesNotRunUnasked(t *testing.T) {
	w := newWorld(t, shell("echo fixed > a"), claim).repository("a", "", "scripts/x", "")
	w.executable(".git/hooks/pre-commit", ". scripts/x")
	id := w.finishGoal(false, "grep -q fixed a && echo >> $(echo scripts/?)")
	_, err := w.Shipping.Ship(t.Context(), id, shipping.ShipOrder{})
	require.ErrorContains(t, err, "The agent has changed what Git would run")
}

func (w *world) apply(id session.ID, in files.ApplyOrder) view.Restoration {
	w.t.Helper()
	in.Confirm = true
	v, err := w.Checkpoints.Apply(w.t.Context(), id, in)
	require.NoError(w.t, err)
	return v
}

func TestApplyTryRefineApply(t *testing.T) {
	w := newWorld(t, shell("echo first > a; echo x > scratch"), claim, shell("echo second > a; rm scratch"),
		llmtest.Say("Done.")).repository("a", "old\n")
	id := w.finishGoal(true)
	undo := w.apply(id, files.ApplyOrder{}).Undo
	_, err := w.Checkpoints.Restore(t.Context(), undo, files.RestoreOrder{Consent: files.Consent{Confirm: true}})
	require.NoError(t, err)
	assert.Len(t, w.apply(id, files.ApplyOrder{}).Steps, 2, "what was undone is applied again")

	w.send(id, "Refine it")
	w.settle(id)
	w.restore(w.apply(id, files.ApplyOrder{}).Undo, confirmed)
	require.Equal(t, "first\n", w.file("a"), "and so is a refinement, below")
	moved := filepath.Join(t.TempDir(), "moved")
	require.NoError(t, os.Rename(w.dir, moved))
	_, err = w.Checkpoints.Apply(t.Context(), id, files.ApplyOrder{})
	require.ErrorContains(t, err, "If you have moved it")
	w = w.in(moved)
	assert.Empty(t, w.apply(id, files.ApplyOrder{MovedTo: moved}).Conflicts)
	assert.Equal(t, "second\n", w.file("a"))
	assert.NoFileExists(t, filepath.Join(w.dir, "scratch"))
	assert.Empty(t, w.apply(id, files.ApplyOrder{}).Steps)
	assert.Equal(
		t,
		w.git("rev-parse", "HEAD^{tree}"),
		w.in(w.settle(id).Workspace.Path).git("rev-parse", "HEAD^{tree}"),
		"the worktree's Git has followed the move",
	)
	assert.Equal(t, "second", w.git("show", w.ship(id, shipping.ShipOrder{}).Branch+":a"))
}

func TestUndoingAnApplyOpensItsConflictsAgainButNotForAFileThatStays(t *testing.T) {
	w := newWorld(t, shell("echo agent | tee a b c"), claim).repository("a", "old\n", "b", "old\n", "c", "old\n")
	id := w.finishGoal(true)
	w.put("a", "mine\n")
	w.put("b", "mine\n")
	choices := map[string]recording.Choice{"a": "mine", "b": "theirs"}
	undo := w.apply(id, files.ApplyOrder{Choices: choices}).Undo
	w.put("c", "touched up\n")
	w.restore(undo, confirmed)

	conflicts := w.apply(id, files.ApplyOrder{}).Conflicts
	require.Len(t, conflicts, 2)
	assert.Equal(t, []string{"a", "b"}, []string{conflicts[0].Path, conflicts[1].Path})
	assert.Equal(t, "touched up\n", w.file("c"))
}

func TestAConflictInApplyingShowsBothSidesAndIsSettledLineByLine(t *testing.T) {
	w := newWorld(t, shell("for f in a b c; do sed -i.bak 's/^[18]$/agent/' $f; done; rm *.bak"), claim)
	id := w.repository("a", lines, "b", lines, "c", lines).finishGoal(true)
	for _, name := range []string{"a", "b", "c"} {
		w.put(name, strings.NewReplacer("1", "mine", "4", "four").Replace(lines))
	}
	conflicts := w.apply(id, files.ApplyOrder{}).Conflicts
	require.Len(t, conflicts, 3)
	assert.Equal(t, []view.Clash{{Line: 1, Mine: "mine\n", Theirs: "agent\n"}}, conflicts[0].Clashes)

	w.apply(
		id,
		files.ApplyOrder{Choices: map[string]recording.Choice{"a": "mine", "b": "theirs"}, Otherwise: "markers"},
	)
	const rest = "2\n3\nfour\n5\n6\n7\nagent\n"
	assert.Equal(t, "mine\n"+rest, w.file("a"))
	assert.Equal(t, "agent\n"+rest, w.file("b"))
	assert.Equal(t, "<<<<<<< yours\nmine\n=======\nagent\n>>>>>>> agent\n"+rest, w.file("c"))
	assert.Empty(t, w.apply(id, files.ApplyOrder{}).Conflicts, "they are settled")
}
