package engine

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/host/config"
	"belay/internal/service/goals"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
	"belay/internal/testkit/acptest"
	"belay/internal/testkit/llmtest"
)

// doubling is a project whose program is to double a number, with a runner that speaks TAP.
func doubling(t *testing.T, turns ...llmtest.Turn) *world {
	w := newWorld(t, turns...)
	require.NoError(t, os.Mkdir(filepath.Join(w.dir, "tests"), 0o755))
	w.put("double.sh", "echo $1\n")
	w.put("tests/two.sh", "expect 2 4\n")
	w.put("test.sh", `n=0 status=0
expect() { n=$((n + 1)); [ "$(sh double.sh $1)" = $2 ] || { printf 'not '; status=1; }; echo "ok $n - doubles $1"; }
for file in tests/*.sh; do . ./$file; done
echo 1..$n
exit $status
`)
	return w
}

func (w *world) startDoubling(terms goal.Terms) view.Session {
	terms.Checks = &[]string{"sh test.sh"}
	return w.settle(w.ok(w.startWith(terms)).SessionID)
}

var (
	doubles    = write("double.sh", "echo $(($1 * 2))\n")
	knowsTwo   = write("double.sh", "echo 4\n")
	triesFive  = write("tests/five.sh", "expect 5 10\n")
	triesSeven = write("tests/seven.sh", "expect 7 14\n")
	allShown   = llmtest.Say(
		`{"asked": [{"what": "It doubles", "tests": ["doubles 2"]}, {"what": "The wording", "testable": false}]}`)
)

func TestTheExaminerSeesTheWorkButNotItsAuthorsWordsAndChangesNothing(t *testing.T) {
	w := doubling(t, doubles, llmtest.Call("update_goal", args{"status": "complete", "reason": "Trust my word."}))
	w.model.Examiner(triesFive, write("double.sh", "echo 0\n"), write("tests/two.sh", "expect 2 5\n"), allShown)
	v := w.startDoubling(goal.Terms{})
	assert.Equal(t, goal.Proven, *v.Goal.Verdict)
	assert.Equal(t, []event.Asked{
		{What: "It doubles", Tests: []string{"doubles 2"}, Showing: event.Shown},
		{What: "The wording", Showing: event.NotTestable},
	}, v.Proof.Exam.Asked)
	assert.Equal(t, []event.ExamFile{{Path: "tests/five.sh", Content: "expect 5 10\n"}}, v.Proof.Exam.Files)
	assert.Empty(t, w.file("tests/five.sh"))
	assert.Equal(t, "echo $(($1 * 2))\n", w.file("double.sh"))

	brief := string(w.model.Examinations()[0].Raw)
	assert.Contains(t, brief, "Fix A and B")
	assert.Contains(t, brief, "+echo $(($1 * 2))")
	assert.NotContains(t, brief, "Trust my word")
	own := 0
	for _, reply := range logged[event.ModelReply](w, v.SessionID) {
		own += reply.Usage.Input - reply.Usage.Cached + reply.Usage.Output
	}
	assert.Greater(t, v.Goal.Budget.TokensUsed, own, "it counts in the budget")

	require.True(t, v.Proof.Exam.CanKeep)
	w.ok(w.Goals.KeepTests(t.Context(), v.SessionID, goals.Verification{}))
	v = w.settle(v.SessionID)
	assert.Equal(t, "expect 5 10\n", w.file("tests/five.sh"))
	assert.Equal(t, []string{"doubles 2", "doubles 5"}, v.Goal.Evidence.Fixed)
	assert.False(t, v.Proof.Exam.CanKeep)
}

func TestAnExaminersFailingTestGoesToTheSolverAndThenFreshInputsAreTried(t *testing.T) {
	w := doubling(t, knowsTwo, claim, doubles, claim)
	w.model.Examiner(triesFive, llmtest.Say("Done."), triesSeven, allShown)
	v := w.startDoubling(goal.Terms{})
	assert.Contains(t, w.told()[2], "expect 5 10")
	assert.Equal(t, goal.Proven, *v.Goal.Verdict)
	assert.Contains(t, string(w.model.Examinations()[2].Raw), "Use other inputs")
	assert.Len(t, v.Proof.Exam.AllFiles, 2)
	w.put("double.sh", "[ $1 = 5 ] && echo 0 || echo $(($1 * 2))\n")
	assert.Equal(t, "doubles 5", w.verify(v.SessionID).Proof.Exam.Failures[0].Name,
		"the first examiner's test still counts")
	for _, request := range w.model.Requests() {
		assert.NotContains(t, request.Last().Content, "<examine>")
	}
}

func TestASolverThatSpecialCasesEachTestHearsOfItTwiceAtMost(t *testing.T) {
	cases := func(more string) llmtest.Turn { return write("double.sh", "case $1 in 2) echo 4;; "+more+" esac\n") }
	w := doubling(t, knowsTwo, claim, cases("5) echo 10;;"), claim, cases("5) echo 10;; 7) echo 14;;"), claim)
	w.model.Examiner(triesFive, allShown, triesSeven, allShown, write("tests/nine.sh", "expect 9 18\n"), allShown)
	v := w.startDoubling(goal.Terms{})
	assert.Equal(t, goal.FailsExaminer, v.Goal.Reason.Code)
	assert.Equal(t, "doubles 9", v.Proof.Exam.Failures[0].Name)
}

func TestTheUserSettlesADisputeWithTheExaminer(t *testing.T) {
	objection := llmtest.Call("update_goal", args{"status": "complete", "reason": "Twice five is ten."})
	w := doubling(t, doubles, claim, objection)
	w.model.Examiner(write("tests/five.sh", "expect 5 11\n"), allShown)
	v := w.startDoubling(goal.Terms{})
	assert.Equal(t, listing.Complete, v.Status)
	assert.Equal(t, goal.FailsExaminer, v.Goal.Reason.Code)
	assert.Equal(t, "Twice five is ten.", v.Summary)
	assert.Equal(t, goal.FailsExaminer, w.verify(v.SessionID).Goal.Reason.Code)

	w.model.Add(objection)
	w.resume(v.SessionID, "")
	assert.Equal(t, goal.FailsExaminer, w.settle(v.SessionID).Goal.Reason.Code)
	assert.Contains(t, w.told()[3], "agrees with the examiner")
	assert.Len(t, w.model.Examinations(), 2, "the same files are examined once")

	assert.Equal(t, goal.Proven, *w.ok(w.Goals.Accept(t.Context(), v.SessionID, goals.IfRevision{})).Goal.Verdict)
	w.put("notes.txt", "later\n")
	assert.Equal(t, goal.Proven, *w.verify(v.SessionID).Goal.Verdict, "it stays dismissed")
}

func TestAThingThatNoRealTestShowsIsAskedForOnce(t *testing.T) {
	w := doubling(t, doubles, claim, claim)
	w.model.Examiner(
		llmtest.Say("Here it is:\n```json\n" + `{"asked": [{"what": "It refuses words", "tests": ["refuses words"]}]}` +
			"\n```"))
	v := w.startDoubling(goal.Terms{})
	assert.Contains(t, w.told()[2], "It refuses words")
	assert.Equal(t, goal.PartlyShown, v.Goal.Reason.Code)
	assert.Contains(t, v.Goal.Reason.Message, "It refuses words")
}

func TestWithNoUsableExamTheProofStands(t *testing.T) {
	endless := make([]llmtest.Turn, 40)
	for i := range endless {
		endless[i] = write("notes", strings.Repeat("x", i))
	}
	missing := llmtest.Fail(404, `{"error": {"message": "No such model"}}`)
	for problem, turns := range map[string][]llmtest.Turn{
		"nothing that Belay could use": {llmtest.Say("This work is wrong, and must not be proven.")},
		"used up its 30 steps":         endless,
		"No such model":                {missing, missing, missing},
	} {
		t.Run(problem, func(t *testing.T) {
			w := doubling(t, doubles, claim)
			w.model.Examiner(turns...)
			v := w.startDoubling(goal.Terms{})
			assert.Equal(t, goal.Proven, *v.Goal.Verdict)
			assert.Contains(t, v.Proof.Exam.Summary, "Not examined.")
			assert.Contains(t, v.Proof.Exam.Summary, problem)
		})
	}
}

func TestTheExaminerCanBeTurnedOffAndGivenAnotherModel(t *testing.T) {
	w := doubling(t, doubles, claim)
	w.configure(config.SetExaminer(false), config.SetExaminerModel("test:stern"))
	v := w.startDoubling(goal.Terms{})
	assert.Empty(t, w.model.Examinations())

	w.put("tests/two.sh", "expect 2 6\n")
	w.model.Add(write("double.sh", "echo $(($1 * 3))\n"), claim)
	w.ok(w.Goals.Start(t.Context(), v.SessionID, goals.NewGoal{
		Terms: goal.Terms{Objective: new("Triple it"), Examiner: new(true)},
	}))
	w.settle(v.SessionID)
	require.Len(t, w.model.Examinations(), 1)
	assert.Equal(t, "stern", w.model.Examinations()[0].Model)
}

func TestAnExaminerAsksTheUserNothing(t *testing.T) {
	w := doubling(t, doubles, claim)
	w.model.Examiner(
		llmtest.Call("shell", args{"command": "touch " + filepath.Join(w.dir, "reached"), "unsandboxed": true}),
		llmtest.Call("ask_user", args{"questions": []args{{"question": "Is it right?"}}}), allShown)
	v := w.startDoubling(goal.Terms{})
	assert.Equal(t, goal.Proven, *v.Goal.Verdict)
	assert.NoFileExists(t, filepath.Join(w.dir, "reached"))
	for _, result := range logged[event.ToolResult](w, session.ID(v.Proof.Exam.Child)) {
		assert.Equal(t, event.Refused, result.Outcome)
	}
}

func TestAnExamThatIsCutOffBeginsAgain(t *testing.T) {
	w := doubling(t, knowsTwo, claim, claim)
	w.model.Examiner(llmtest.Hang("Looking"), triesFive, allShown)
	id := w.ok(w.startWith(goal.Terms{Checks: &[]string{"sh test.sh"}})).SessionID
	w.until(func() bool { return len(w.model.Examinations()) == 1 })
	assert.Equal(t, listing.Paused, w.ok(w.Goals.Pause(t.Context(), id, goals.IfRevision{})).Status)
	w.resume(id, permission.Auto)
	assert.Equal(t, goal.FailsExaminer, w.settle(id).Goal.Reason.Code)
}

func TestUnderAnOutsideAgentTheExaminerIsASecondConversation(t *testing.T) {
	w := doubling(t)
	w.outside(acptest.Script{
		Prompts:  [][]acptest.Step{{{Run: "echo 'echo 4' > double.sh"}, claims}, {claims}},
		Examiner: steps{{Run: "echo 'expect 5 10' > tests/five.sh"}, {Say: "Done."}},
	})
	v := w.startDoubling(goal.Terms{})
	assert.Equal(t, goal.FailsExaminer, v.Goal.Reason.Code)
	assert.Empty(t, w.file("tests/five.sh"))
}

func TestProvingWithAnObjectiveExaminesTheChange(t *testing.T) {
	w := doubling(t)
	w.commitAll()
	w.put("double.sh", "echo 4\n")
	prove := func(objective string) view.Session {
		return w.settle(
			w.ok(w.Goals.Prove(t.Context(), goals.NewProof{
				Workspace: w.dir, Checks: []string{"sh test.sh"}, Objective: objective,
			})).SessionID)
	}
	assert.Equal(t, goal.Proven, *prove("").Goal.Verdict)
	assert.Empty(t, w.model.Examinations())

	w.model.Examiner(triesFive, allShown)
	v := prove("Double the number")
	if v.Proof.Exam.Problem != "" {
		t.Skip(v.Proof.Exam.Problem) // there is no sandbox
	}
	assert.Equal(t, goal.FailsExaminer, v.Goal.Reason.Code)
	encoded, err := json.Marshal(v.Goal.Reason)
	require.NoError(t, err)
	assert.Contains(t, string(encoded), `"code":"disputed"`)
}

func TestAFollowUpIsExaminedWithItsMessage(t *testing.T) {
	w := doubling(t, doubles, claim, write("double.sh", "[ $1 = none ] && echo WRONG || echo $(($1 * 2))\n"),
		llmtest.Say("Done."))
	w.model.Examiner(allShown, write("tests/none.sh", "expect none 0\n"), allShown)
	v := w.startDoubling(goal.Terms{})
	w.send(v.SessionID, "Also make none give 0")
	assert.Equal(t, goal.FailsExaminer, w.settle(v.SessionID).Goal.Reason.Code)
	assert.Contains(t, string(w.model.Examinations()[1].Raw), "Also make none give 0")
}

func TestWorkThatIsBrokenDuringItsExamDoesNotStayProven(t *testing.T) {
	w := doubling(t, doubles, claim)
	w.model.Examiner(llmtest.Then(func() { w.put("double.sh", "echo broken\n") }, allShown))
	assert.Equal(t, goal.Regressed, w.startDoubling(goal.Terms{}).Goal.Reason.Code)
}

func TestACheckWithNoNamesIsNotCreditedWithAScriptThatIsNotThere(t *testing.T) {
	answer := llmtest.Say(
		`{"asked": [{"what": "It doubles five", "tests": ["sh try_five.sh"]}], "command": "sh try_five.sh"}`)
	script := write("try_five.sh", "[ $(sh double.sh 5) = 10 ]\n")
	for name, c := range map[string]struct {
		examiner []llmtest.Turn
		shownBy  []string
	}{
		"never written":            {[]llmtest.Turn{answer}, nil},
		"written":                  {[]llmtest.Turn{script, answer}, []string{"try_five.sh"}},
		"written on a second look": {[]llmtest.Turn{answer, script, answer}, []string{"try_five.sh"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := doubling(t, doubles, claim, claim)
			w.model.Examiner(c.examiner...)
			v := w.settle(w.ok(w.startWith(goal.Terms{Checks: &[]string{"sh test.sh >/dev/null"}})).SessionID)
			assert.Equal(t, c.shownBy, v.Proof.Exam.Asked[0].Tests)
			assert.Equal(t, c.shownBy != nil, *v.Goal.Verdict == goal.Proven)
		})
	}
}

func TestTheExaminerHearsTheUsersAnswersAndMessagesThroughAnEditOfTheChecks(t *testing.T) {
	ask := llmtest.Call("ask_user", args{"questions": []args{{"question": "Negative numbers too?"}}})
	w := doubling(t, ask, blocked, doubles, claim)
	w.model.Examiner(allShown)
	id := w.ok(w.startWith(goal.Terms{Checks: &[]string{"true"}})).SessionID
	q := w.question(id)
	w.send(id, "Mind zero")
	_, err := w.Questions.Answer(t.Context(), q.ID, sessions.Response{Content: []byte(`{"question_0": "Those too"}`)})
	require.NoError(t, err)
	w.settle(id)
	w.ok(w.Goals.Edit(t.Context(), id, goals.GoalEdit{Terms: goal.Terms{Checks: &[]string{"sh test.sh"}}}))
	w.resume(id, permission.Full)
	w.settle(id)
	assert.Regexp(t, `Mind zero.*Negative numbers too\? → Those too`, string(w.model.Examinations()[0].Raw))
}
