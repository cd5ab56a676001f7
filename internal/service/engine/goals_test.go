package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/service/goals"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

func timeline(v view.Session) (rounds []string) {
	for _, round := range v.Rounds {
		rounds = append(rounds, fmt.Sprintf("%d: %d steps, %s", round.Number, round.Steps, round.Outcome))
	}
	return rounds
}

func TestAFalseClaimIsRefusedWithTheChecksOutput(t *testing.T) {
	w := newWorld(t, write("a", ""), claim, write("b", ""), claim)
	id := w.startGoal(permission.Auto, 20, "test -f a", "test -f b || { echo no b-$((6*7)); exit 3; }")
	v := w.settle(id)

	assert.Equal(t, listing.Complete, v.Status)
	assert.Equal(t, goal.Proven, *v.Goal.Verdict)
	assert.Equal(t, "All done.", v.Summary)
	assert.Equal(t, []string{"1: 2 steps, refused", "2: 2 steps, completed"}, timeline(v))
	assert.Equal(t, event.CheckFailed, v.Checks[1].AtStart.Outcome)
	assert.Equal(t, event.CheckPassed, v.Checks[1].Latest.Outcome)
	for _, part := range []string{
		"Round 2 of 20", "Do A and B", "but it is not", "`test -f a` passed", "exit code 3", "no b-42",
	} {
		assert.Contains(t, w.told()[2], part)
	}
}

func TestAGoalWhoseCheckCannotPassNeverCompletes(t *testing.T) {
	w := newWorld(t, write("a", ""), llmtest.Call("create_goal", args{"objective": "Do only A"}))
	w.model.Always(claim)
	id := w.startGoal(permission.Auto, 4, "false")
	v := w.settle(id)

	assert.Equal(t, listing.Paused, v.Status)
	assert.Equal(t, goal.OutOfBudget, v.Goal.Reason.Code)
	assert.Equal(t, "Do A and B", v.Goal.Objective)
	assert.Nil(t, v.Goal.Verdict)
	assert.Contains(t, w.told()[2], "only in answer to a message from the user")

	w.resume(id, "")
	budget := w.settle(id).Goal.Budget
	assert.Equal(t, []int{8, 8}, []int{budget.RoundsUsed, budget.RoundsLimit})
}

func TestTheReasonSaysHowLittleWasShown(t *testing.T) {
	for code, checks := range map[goal.Code][]string{goal.NoChecks: nil, goal.PassedBefore: {"true"}} {
		t.Run(string(code), func(t *testing.T) {
			w := newWorld(t, claim)
			v := w.settle(w.startGoal(permission.Ask, 1, checks...))
			assert.Equal(t, listing.Complete, v.Status)
			assert.Equal(t, code, v.Goal.Reason.Code)
		})
	}
}

func TestChecksRunAfterEveryCallOfTheClaimingStep(t *testing.T) {
	w := newWorld(t, llmtest.Calls(
		llmtest.ToolCall{Name: "update_goal", Args: args{"status": "complete"}},
		llmtest.ToolCall{Name: "shell", Args: args{"command": "rm a"}}))
	w.put("a", "")
	assert.Equal(t, listing.Paused, w.settle(w.startGoal(permission.Auto, 1, "test -f a")).Status)
}

func TestThreeEmptyRoundsPauseTheGoal(t *testing.T) {
	w := newWorld(t, llmtest.Say("I need approval"), llmtest.Say(""), goOn)
	w.model.Always(llmtest.Say("I need approval"))
	v := w.settle(w.startGoal(permission.Auto, 20))
	assert.Equal(t, goal.Stuck, v.Goal.Reason.Code)
	assert.Equal(t, 6, v.Goal.Budget.RoundsUsed, "a round with a call starts the count again")
}

func TestARoundEndsAfterAHundredSteps(t *testing.T) {
	w := newWorld(t)
	for i := range 100 {
		w.model.Add(llmtest.Call("search", args{"pattern": fmt.Sprint(i)}))
	}
	v := w.settle(w.startGoal(permission.Auto, 1))
	assert.Equal(t, goal.OutOfBudget, v.Goal.Reason.Code)
	assert.Len(t, w.model.Requests(), 100)
}

func TestTheModelBlocksWithAReasonAndOnlyTheUserResumes(t *testing.T) {
	w := newWorld(t, llmtest.Call("update_goal", args{"status": "blocked", "reason": "I need a password."}), claim,
		llmtest.Say("I see."), claim)
	id := w.startGoal(permission.Auto, 20)
	assert.Equal(t, &goal.Reason{Code: goal.ModelReported, Message: "I need a password."}, w.settle(id).Goal.Reason)

	w.send(id, "It is in the vault")
	assert.Equal(t, listing.Blocked, w.settle(id).Status)
	assert.Equal(t, "The goal is blocked. Only the user can resume it.", w.told()[2])
	w.resume(id, "")
	assert.Equal(t, listing.Complete, w.settle(id).Status)
}

func TestTheUsersMessageGoesFirstAndCostsNoRound(t *testing.T) {
	w := newWorld(t)
	ids := make(chan session.ID, 1)
	interject := func(text string) func() {
		return func() {
			id := <-ids
			ids <- id
			w.process(false).send(id, text)
		}
	}
	w.model.Add(
		llmtest.Then(interject("Use tabs"), llmtest.Call("get_goal", nil)),
		llmtest.Then(interject("How far are you?"), goOn),
		llmtest.Say("Halfway."), claim)
	id := w.startGoal(permission.Auto, 20)
	ids <- id

	assert.Equal(t, 2, w.settle(id).Goal.Budget.RoundsUsed)
	assert.Equal(t, []string{"Use tabs", "How far are you?"}, w.told()[1:3])
	assert.Contains(t, w.told()[3], "Round 2 of 20")
}

func TestAnEditReachesTheModelAndVoidsAClaimMadeWithoutIt(t *testing.T) {
	w := newWorld(t)
	ids := make(chan session.ID, 1)
	w.model.Add(llmtest.Then(func() {
		w.ok(w.Goals.Edit(t.Context(), <-ids, goals.GoalEdit{
			IfRevision: goals.IfRevision{Revision: 1}, Terms: goal.Terms{Objective: new("Do C")},
		}))
	}, claim), claim)
	id := w.startGoal(permission.Auto, 20)
	ids <- id

	v := w.settle(id)
	assert.Equal(t, listing.Complete, v.Status)
	assert.Equal(t, "Do C", v.Title)
	require.Len(t, w.told(), 2)
	assert.Contains(t, w.told()[1], "Do C")

	_, err := w.Goals.Edit(t.Context(), id, goals.GoalEdit{
		IfRevision: goals.IfRevision{Revision: 1}, Terms: goal.Terms{Objective: new("Do D")},
	})
	assert.Equal(t, fault.Stale, fault.CodeOf(err))
	_, err = w.Goals.Pause(t.Context(), id, goals.IfRevision{Revision: 1})
	assert.Equal(t, fault.Stale, fault.CodeOf(err))
}

func TestEachChangeIsOneEventWithTheWholeGoal(t *testing.T) {
	w := newWorld(t, llmtest.Hang(""), claim, llmtest.Say("Hello."))
	id := w.startGoal(permission.Auto, 20)
	w.requests(1)
	w.ok(w.Goals.Pause(t.Context(), id, goals.IfRevision{}))
	w.ok(w.Goals.Edit(t.Context(), id, goals.GoalEdit{Terms: goal.Terms{Rounds: new(5)}}))
	w.resume(id, "")
	assert.Equal(t, 1, w.settle(id).Goal.Budget.RoundsUsed, "a pause costs no round")
	assert.Nil(t, w.ok(w.Goals.Clear(t.Context(), id, goals.IfRevision{})).Goal)

	changes := logged[event.GoalChange](w, id)
	for i, action := range []goal.Action{goal.Create, goal.Pause, goal.Edit, goal.Resume, goal.Finish, goal.Clear} {
		assert.Equal(t, action, changes[i].Action)
		assert.Equal(t, i+1, changes[i].Goal.Revision)
		assert.Equal(t, action != goal.Clear, changes[i].Goal.Objective == "Do A and B")
	}
	w.send(id, "Hi")
	assert.Equal(t, listing.Idle, w.settle(id).Status)
	assert.Contains(t, string(w.requests(3)[2].Raw), "The user cleared the goal")
}

func TestChecksThatTheModelProposesCountOnlyOnceConfirmed(t *testing.T) {
	w := newWorld(t, llmtest.Call("create_goal", args{"objective": "Ship it", "checks": []string{"touch ran"}}), claim,
		claim, claim)
	id := w.chat(permission.Auto, "Make shipping it a goal")
	v := w.settle(id)
	assert.Equal(t, goal.NoChecks, v.Goal.Reason.Code)
	assert.NoFileExists(t, filepath.Join(w.dir, "ran"))

	w.ok(w.Goals.Edit(t.Context(), id, goals.GoalEdit{Terms: goal.Terms{Checks: new(goal.Commands(v.Goal.Proposed))}}))
	w.resume(id, "")
	assert.Equal(t, goal.PassedBefore, w.settle(id).Goal.Reason.Code)
	assert.FileExists(t, filepath.Join(w.dir, "ran"))
}

func TestAMistypedCheckBlocksBeforeAnyRequest(t *testing.T) {
	w := newWorld(t, write("made", ""), claim)
	id := w.startGoal(permission.Auto, 20, "tezt -f made")
	v := w.settle(id)
	assert.Equal(t, goal.CheckCannotStart, v.Goal.Reason.Code)
	assert.Regexp(t, "tezt: .*not found", v.Goal.Reason.Message)
	assert.Empty(t, w.model.Requests())

	w.ok(w.Goals.Edit(t.Context(), id, goals.GoalEdit{Terms: goal.Terms{Checks: &[]string{"test -f made"}}}))
	w.resume(id, "")
	v = w.settle(id)
	assert.Equal(t, listing.Complete, v.Status)
	assert.Equal(t, event.CheckFailed, v.Checks[0].AtStart.Outcome)
}

func TestACheckMayRunAProgramThatTheGoalIsToMake(t *testing.T) {
	w := newWorld(t, shell("printf '#!/bin/sh\\n' > tool && chmod +x tool"), claim)
	v := w.settle(w.startGoal(permission.Auto, 20, "./tool"))
	assert.Equal(t, listing.Complete, v.Status)
	assert.Equal(t, event.CheckCannotStart, v.Checks[0].AtStart.Outcome)
}

func TestACheckThatHangsIsStoppedAndFails(t *testing.T) {
	w := newWorld(t, claim)
	settings, err := os.ReadFile(w.home.File())
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(w.home.File(), append(settings, "\n[checks]\ntimeout = '50ms'\n"...), 0o600))
	v := w.settle(w.startGoal(permission.Auto, 1, "sleep 600"))
	assert.Equal(t, listing.Paused, v.Status)
	assert.Equal(t, event.CheckTimedOut, v.Checks[0].Latest.Outcome)
}

func TestProviderFaultsAreRetriedOrPauseTheGoal(t *testing.T) {
	w := newWorld(t, llmtest.Fail(503, "overloaded"), llmtest.Fail(429, "slow down"),
		llmtest.Fail(401, `{"error":{"message":"Incorrect API key"}}`), claim)
	id := w.startGoal(permission.Auto, 20)
	v := w.settle(id)
	assert.Equal(t, goal.ProviderFailed, v.Goal.Reason.Code)
	assert.Contains(t, v.Goal.Reason.Message, "Incorrect API key")
	assert.Len(t, logged[event.ModelRetry](w, id), 2)

	w.resume(id, "")
	v = w.settle(id)
	assert.Equal(t, listing.Complete, v.Status)
	assert.Equal(t, 1, v.Goal.Budget.RoundsUsed)
	assert.Nil(t, v.Failure)
}

func TestTheDemoRefusesAFalseClaimAndThenCompletes(t *testing.T) {
	w := newWorld(t)
	v := w.ok(w.Goals.Demo(t.Context()))
	defer os.RemoveAll(filepath.Dir(v.Workspace.Path))
	v = w.settle(v.SessionID)
	assert.True(t, v.Scripted)
	assert.Equal(t, goal.Proven, *v.Goal.Verdict)
	assert.Equal(t, []string{"1: 3 steps, refused", "2: 3 steps, refused", "3: 1 steps, completed"}, timeline(v))
	for _, result := range logged[event.ToolResult](w, v.SessionID) {
		assert.Equal(t, event.OK, result.Outcome, result.Output)
	}
}

func TestAnAcceptedGoalRegressesOnlyIfItsCheckHadPassed(t *testing.T) {
	w := newWorld(t, blocked)
	id := w.startGoal(permission.Auto, 3, "test -f done")
	w.settle(id)
	w.ok(w.Goals.Accept(t.Context(), id, goals.IfRevision{}))
	recheck := func() *goal.Reason {
		w.ok(w.Goals.Verify(t.Context(), id, goals.Verification{}))
		return w.settle(id).Goal.Reason
	}
	assert.Equal(t, goal.Accepted, recheck().Code)
	assert.Contains(t, recheck().Message, "had not passed")
	w.put("done", "")
	recheck()
	require.NoError(t, os.Remove(filepath.Join(w.dir, "done")))
	assert.Equal(t, goal.Regressed, recheck().Code)
}

func TestASecondGoalCountsItsRoundsFromOne(t *testing.T) {
	w := newWorld(t, claim, claim, blocked, write("done", ""), blocked)
	id := w.startGoal(permission.Auto, 5, "test -f done")
	w.settle(id)
	w.ok(w.Goals.Accept(t.Context(), id, goals.IfRevision{}))
	w.ok(w.Goals.Start(t.Context(), id, goals.NewGoal{Terms: goal.Terms{Objective: new("Do C")}}))
	w.settle(id)
	digest, err := w.Sessions.Digest(t.Context(), id, sessions.Visit{})
	require.NoError(t, err)
	assert.Equal(t, 1, digest.Highlights[0].Round)
}

func TestTheResultsFromTheStartAreStaleOnceTheWorkChangesAFile(t *testing.T) {
	w := newWorld(t, blocked, write("broken", ""), blocked)
	id := w.startGoal(permission.Auto, 3, "test ! -f broken")
	assert.False(t, w.settle(id).Proof.Stale)
	w.resume(id, permission.Auto)
	assert.True(t, w.settle(id).Proof.Stale)
	assert.True(t, w.ok(w.Sessions.Stop(t.Context(), id)).Proof.Stale, "in the reply to an operation too")
}
