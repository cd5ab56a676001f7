package engine

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/backlog"
	"belay/internal/core/checkpoint"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/schedule"
	"belay/internal/host/config"
	"belay/internal/service/attempts"
	"belay/internal/service/backlogs"
	"belay/internal/service/files"
	"belay/internal/service/runner"
	"belay/internal/service/schedules"
	"belay/internal/service/shipping"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

var ordered = regexp.MustCompile("Run `([^`]*)`")

// obedient runs the last command that it was told to, and claims to be done. With a command that
// fails, it reports that it is blocked.
func obedient(out http.ResponseWriter, r *llmtest.Request) {
	var told string
	for _, m := range r.Messages {
		if m.Role == "user" {
			told += m.Content
		}
	}
	commands := ordered.FindAllStringSubmatch(told, -1)
	last := r.Last()
	switch {
	case last.Role == "tool" && strings.Contains(last.Content, "[Exit code"):
		blocked(out, r)
	case last.Role == "tool" || strings.Contains(last.Content, "Round 2 of") && !strings.Contains(told, "Again."):
		claim(out, r)
	case strings.Contains(told, "Again."):
		_, note, _ := strings.Cut(told, "Again.")
		shell(ordered.FindStringSubmatch(note)[1])(out, r)
	default:
		shell(commands[len(commands)-1][1])(out, r)
	}
}

func backlogWorld(t *testing.T, files ...string) *world {
	w := newWorld(t).repository(files...)
	w.model.Always(obedient)
	w.configure(config.SetExaminer(false))
	return w.process(false)
}

func (w *world) enlist(command, check string, after backlog.ID) backlog.ID {
	w.t.Helper()
	added, err := w.Backlogs.Add(w.t.Context(), backlogs.NewItems{
		ProjectFolder: backlogs.ProjectFolder{Workspace: w.dir}, After: after,
		Terms: goal.Terms{Objective: new("Run `" + command + "`"), Checks: &[]string{check}},
	})
	require.NoError(w.t, err)
	return added.Items[0].ID
}

func (w *world) startBacklog(in backlogs.RunOrder) {
	w.t.Helper()
	in.Work = runner.Work{Workspace: w.dir, Permissions: permission.Full}
	_, err := w.Backlogs.Run(w.t.Context(), in)
	require.NoError(w.t, err)
}

func (w *world) runBacklog(in backlogs.RunOrder) (view.Backlog, map[backlog.ID]view.BacklogItem) {
	w.t.Helper()
	w.startBacklog(in)
	w.AwaitRest(w.t.Context())
	return w.backlog()
}

func (w *world) backlog() (view.Backlog, map[backlog.ID]view.BacklogItem) {
	w.t.Helper()
	v, err := w.Backlogs.Get(w.t.Context(), backlogs.ProjectFolder{Workspace: w.dir})
	require.NoError(w.t, err)
	items := map[backlog.ID]view.BacklogItem{}
	for _, item := range v.Items {
		items[item.ID] = item
	}
	return v, items
}

func (w *world) worktrees() int {
	list, err := w.Checkpoints.Worktrees(w.t.Context())
	require.NoError(w.t, err)
	return len(list.Worktrees)
}

func TestABacklogBecomesBranchesAndSaysWhichLandTogether(t *testing.T) {
	w := backlogWorld(t, "shared", "old\n", "name", "old\n")
	first := w.enlist("echo 1 > one", "test -f one", "")
	second := w.enlist("cat one > two", "test -s two", first)
	left := w.enlist("echo left > shared", "grep -q left shared", "")
	right := w.enlist("echo right > shared", "grep -q right shared", "")
	user := w.enlist("echo old > uses", "cmp uses name", "")
	stuck := w.enlist("false", "test -f never", "")
	held := w.enlist("touch never", "test -f never", stuck)
	renamer := w.enlist("echo new > name", "grep -q new name", "")
	w.put("shared", "the user is editing this\n")
	before := w.checkout()

	v, items := w.runBacklog(backlogs.RunOrder{})
	assert.Equal(t, before, w.checkout())
	for _, id := range []backlog.ID{first, second, left, right, user, renamer} {
		require.True(t, items[id].CanLand(), "%+v", items[id])
		assert.Equal(t, items[id].Commit, w.git("rev-parse", items[id].Branch))
	}
	assert.Equal(t, items[first].Commit, w.git("rev-parse", items[second].Branch+"^"))
	assert.Equal(t, []any{listing.Blocked, "", "I need the file."},
		[]any{items[stuck].Status, items[stuck].Branch, items[stuck].Needs})
	assert.Equal(t, view.Held, items[held].Status)
	assert.Equal(t, 1, w.worktrees(), "only the blocked goal keeps one")

	require.NotNil(t, v.Together)
	assert.Equal(t, []backlog.ID{first, second, left, user}, v.Together.Landing)
	assert.Equal(t, []backlog.Clash{
		{Item: right, With: left, Why: "Their changes to shared conflict."},
		{Item: renamer, With: user, Why: "`cmp uses name` failed with exit code 1."},
	}, v.Together.Clashes)

	_, err := w.Backlogs.Remove(t.Context(), first, backlogs.ItemRemoval{Discard: true})
	require.ErrorContains(t, err, "builds on that one")
	w.git("remote", "add", "origin", t.TempDir())
	_, err = w.Shipping.Ship(t.Context(), items[second].SessionID, shipping.ShipOrder{PullRequest: true})
	require.ErrorContains(t, err, "has not been pushed")
	tree, err := w.Checkpoints.Tree(t.Context(), items[first].SessionID)
	require.NoError(t, err)
	last := tree.Nodes[len(tree.Nodes)-1]
	assert.True(t, last.Forkable && !last.Automatic && !last.Resumable, "%+v", last)

	w.git("checkout", "-q", "shared")
	w.git("merge", "-q", items[first].Branch)
	v, items = w.backlog()
	assert.True(t, items[first].Landed)
	assert.Nil(t, v.Together, "the base has moved")
}

func TestAGoalThatIsSentBackGoesOnFromItsWorkOnTheSameBranch(t *testing.T) {
	w := backlogWorld(t, "a", "")
	done, stuck := w.enlist("echo 1 > one", "test -f one", ""), w.enlist("false", "test -f two", "")
	_, before := w.runBacklog(backlogs.RunOrder{})
	for id, note := range map[backlog.ID]string{done: "Run `cat one > copy`", stuck: "Again. Run `touch two`"} {
		_, err := w.Backlogs.SendBack(t.Context(), id, backlogs.SendBackInput{Note: note})
		require.NoError(t, err)
	}
	_, items := w.runBacklog(backlogs.RunOrder{})
	require.True(t, items[done].CanLand(), "%+v", items[done])
	assert.Equal(t, before[done].Branch, items[done].Branch)
	assert.Equal(t, "copy\none", w.git("diff", "--name-only", "main", items[done].Branch))
	assert.Equal(t, before[stuck].SessionID, items[stuck].SessionID)
	assert.True(t, items[stuck].CanLand(), "%+v", items[stuck])

	_, err := w.Backlogs.Remove(t.Context(), done, backlogs.ItemRemoval{Discard: true})
	require.NoError(t, err)
	assert.Equal(t, items[stuck].Branch+"\nmain", w.git("branch", "--format=%(refname:short)"))
}

func TestAStoppedBacklogGoesOnWhereItWasAndOnlyOneProcessRunsIt(t *testing.T) {
	w := backlogWorld(t, "a", "")
	w.model.Add(llmtest.Hang(""))
	id, later := w.enlist("touch one", "test -f one", ""), w.enlist("touch two", "test -f two", "")
	w.startBacklog(backlogs.RunOrder{Parallel: 1})
	w.requests(1)
	other := w.process(false)
	_, err := other.Backlogs.Run(t.Context(), backlogs.RunOrder{Work: runner.Work{Workspace: w.dir}})
	require.Equal(t, fault.Busy, fault.CodeOf(err))
	_, err = other.Backlogs.Stop(t.Context(), backlogs.ProjectFolder{Workspace: w.dir})
	require.NoError(t, err)
	w.AwaitRest(t.Context())
	_, stopped := other.backlog()
	assert.Equal(
		t,
		[]listing.Status{listing.Paused, view.Queued},
		[]listing.Status{stopped[id].Status, stopped[later].Status},
	)

	_, items := other.runBacklog(backlogs.RunOrder{})
	assert.Equal(t, stopped[id].SessionID, items[id].SessionID)
	assert.True(t, items[id].CanLand() && items[later].CanLand())
}

func TestABacklogsGoalsShareOneCeiling(t *testing.T) {
	w := backlogWorld(t, "a", "")
	w.configure(config.SetModel(llmtest.Model, config.Model{Price: &llm.Price{Input: 1000, Output: 1000}}))
	for _, name := range []string{"one", "two", "three"} {
		w.enlist("touch "+name, "test -f "+name, "")
	}
	v, _ := w.runBacklog(backlogs.RunOrder{Parallel: 1, MaxCost: new(0.01)})
	assert.Len(t, w.model.Requests(), 1)
	assert.Contains(t, v.Problem, "The budget that the backlog's goals share is spent")
	assert.Equal(t, view.Queued, v.Items[1].Status)

	v, _ = w.runBacklog(backlogs.RunOrder{MaxCost: new(0.0)})
	assert.Len(t, v.Together.Landing, 3)
}

func TestABacklogIsKeptForLaterWhenTheModelCannotBeReached(t *testing.T) {
	w := backlogWorld(t, "a", "")
	w.model.Always(llmtest.Fail(http.StatusBadRequest, `{"error":{"message":"No."}}`))
	for i := range 5 {
		w.enlist(fmt.Sprint("touch b ", i), "test -f b", "")
	}
	v, _ := w.runBacklog(backlogs.RunOrder{Parallel: 1})
	assert.Contains(t, v.Problem, "3 goals in a row")
	assert.Equal(t, view.Queued, v.Items[3].Status)
}

func TestAnUnattendedBranchGetsTheUsersHooksOnlyWhenTheyShipIt(t *testing.T) {
	w := backlogWorld(t, "a", "")
	w.executable(".git/hooks/commit-msg", `echo Hooked >> "$1"`)
	id := w.enlist("touch one && git add one && git commit -qm Own && touch two", "test -f one", "")
	_, items := w.runBacklog(backlogs.RunOrder{})
	assert.NotContains(t, w.git("log", items[id].Branch), "Hooked")
	assert.Zero(t, w.worktrees())

	shipped := w.ship(items[id].SessionID, shipping.ShipOrder{})
	assert.Contains(t, w.git("log", "-1", shipped.Branch), "Hooked")
	assert.Equal(t, "Own", w.git("log", "--format=%s", "main.."+shipped.Branch+"^"))
	assert.Equal(t, []any{items[id].Branch, goal.Proven}, []any{shipped.Branch, shipped.Verdict})
}

func TestAScheduleRunsABacklog(t *testing.T) {
	w := backlogWorld(t, "a", "")
	w.configure(config.SetPermissions(permission.Full))
	id := w.enlist("touch one", "test -f one", "")
	added, err := w.Schedules.Add(t.Context(), schedules.NewSchedule{
		Timing: schedule.Timing{Cron: "0 1 * * *"}, Task: schedule.Task{Workspace: w.dir, Backlog: &schedule.Backlog{}},
	})
	require.NoError(t, err)
	w.ok(w.Schedules.Run(t.Context(), added.ID))
	w.AwaitRest(t.Context())
	_, items := w.backlog()
	assert.True(t, items[id].CanLand())
	added, err = w.Schedules.Get(t.Context(), added.ID)
	require.NoError(t, err)
	assert.Equal(t, view.RunFinished, added.Runs[0].Status)
}

func TestTheAttemptThatPassesMostOfAllNewTestsIsTakenAndAnotherCanBe(t *testing.T) {
	w := backlogWorld(t, "double.sh", "echo 0\n", "run.sh", "for t in tests/*.sh; do sh $t || exit 1; done\n",
		"tests/old.sh", "true\n")
	solutions := map[string]string{
		"narrow":  `echo 'echo $(($1 + 2))' > double.sh; echo 'test $(sh double.sh 2) = 4' > tests/new.sh`,
		"general": `printf '# Doubles.\necho $(($1 * 2))\n' > double.sh; echo 'test $(sh double.sh 5) = 10' > tests/new.sh`,
		"lost":    "false",
	}
	w.model.Always(func(out http.ResponseWriter, r *llmtest.Request) {
		if r.Last().Role == "tool" {
			obedient(out, r)
		} else {
			shell(solutions[r.Model])(out, r)
		}
	})
	w.pool("", "test:narrow", "test:general", "test:lost")
	set, err := w.Attempts.Start(t.Context(), attempts.NewAttempts{
		Work: runner.Work{Workspace: w.dir, Permissions: permission.Full}, Attempts: 3,
		Terms: goal.Terms{Objective: new("Double it"), Checks: &[]string{"sh run.sh"}},
	})
	require.NoError(t, err)
	w.AwaitRest(t.Context())
	set, err = w.Attempts.Get(t.Context(), set.SessionID)
	require.NoError(t, err)
	narrow, general := set.Attempts[0], set.Attempts[1]
	assert.Equal(t, []int{1, 2, 2}, []int{narrow.Passes, general.Passes, general.Tests}, "%+v", set.Attempts)
	assert.True(t, general.Recommended && general.Taken)
	assert.Equal(t, general.SessionID, set.SessionID)
	assert.Equal(t, 1, w.worktrees())

	set, err = w.Attempts.Take(t.Context(), narrow.SessionID)
	require.NoError(t, err)
	assert.False(t, set.Archived)
	assert.Equal(t, 1, w.worktrees())
	assert.False(t, set.Proof.Stale)
	assert.Equal(t, "echo $(($1 + 2))\n", w.in(set.Workspace.Path).file("double.sh"), "it has a worktree again")
	shipped := w.ship(narrow.SessionID, shipping.ShipOrder{})
	assert.Equal(t, []any{goal.Proven, 2}, []any{shipped.Verdict, shipped.Changed})
	w.model.Add(shell("echo more > more"), llmtest.Say("Done."))
	w.send(narrow.SessionID, "Do more")
	require.Nil(t, w.settle(narrow.SessionID).Failure)
	w.apply(narrow.SessionID, files.ApplyOrder{})
	assert.Equal(t, "echo $(($1 + 2))\n", w.file("double.sh"))
	assert.Equal(t, "more\n", w.file("more"))

	fork := w.fork(w.save(general.SessionID, "Last").ID, checkpoint.Request{})
	assert.Contains(t, w.in(fork.Workspace).file("double.sh"), "Doubles", "one without a worktree can be forked")
}

func TestNeitherComparingNorTakingAnAttemptLosesWhatOnlyAnotherHas(t *testing.T) {
	w := backlogWorld(t, "a", "old\n")
	w.model.Always(blocked)
	w.pool("", "test:one", "test:two", "test:three")
	set, err := w.Attempts.Start(t.Context(), attempts.NewAttempts{
		Work: runner.Work{Workspace: w.dir, Permissions: permission.Full}, Attempts: 3,
		Terms: goal.Terms{Objective: new("Run `echo new > a`"), Checks: &[]string{"grep -q new a"}},
	})
	require.NoError(t, err)
	w.AwaitRest(t.Context())
	first, second := set.Attempts[0].SessionID, set.Attempts[1].SessionID
	users := w.in(w.settle(second).Workspace.Path)
	users.put("idea", "mine")
	users.commit()
	w.model.Add(shell("echo new > a"), claim)
	w.resume(first, permission.Full)
	w.settle(first)

	set, err = w.Attempts.Compare(t.Context(), first, attempts.CompareOrder{Permissions: permission.Full})
	require.NoError(t, err)
	assert.True(t, set.Attempts[0].Recommended)
	assert.False(t, set.Attempts[0].Taken)
	assert.Equal(t, 3, w.worktrees())

	set, err = w.Attempts.Take(t.Context(), first)
	require.NoError(t, err)
	assert.Equal(t, []bool{true, false}, []bool{set.Attempts[1].Kept, set.Attempts[2].Kept})
	assert.Equal(t, "mine", users.git("show", "HEAD:idea"))
	assert.Equal(t, 2, w.worktrees())
}
