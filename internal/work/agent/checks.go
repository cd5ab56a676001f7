package agent

import (
	"cmp"
	"context"
	"slices"

	"belay/internal/base/diag"
	"belay/internal/base/secret"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/host/snapshot"
	"belay/internal/work/proof"
)

// A checker runs a goal's checks, and turns their results into a verdict.
type checker struct {
	log       Log
	library   Library
	files     Files
	snapshots *snapshot.Store
	secrets   *secret.Redactor
	runner    proof.Runner
	baseline  baseline
	examiner  examiner
}

func (a *Agent) checker() checker {
	return checker{a.Log, a.Library, a.Files, a.Snapshots, a.Secrets, a.Checks, a.baseline(), a.examiner()}
}

// A decision returns the change of the goal that a run of its checks calls for, or
// the zero Command. It may note in the run why a claim goes back.
type decision func(now session.State, run *event.ChecksEnd) goal.Command

// checkAtStart runs the checks before any work.
func (c checker) checkAtStart(ctx context.Context, s session.State) error {
	return c.check(ctx, s, event.AtStart, func(_ session.State, run *event.ChecksEnd) goal.Command {
		if reason, found := proof.Obstacle(run.Results); found {
			return goal.Command{Action: goal.Block, Reason: reason}
		}
		return goal.Command{}
	})
}

// checkClaim judges the model's claim to be done. If a check fails, the goal simply
// goes on. If all pass, the cross-check (see package proof) decides the verdict.
func (c checker) checkClaim(ctx context.Context, s session.State) error {
	if unready, waits := s.Unready(); waits {
		return record(c.log, unready)
	}
	return c.check(ctx, s, event.OnClaim, func(now session.State, run *event.ChecksEnd) goal.Command {
		if run.Cross == nil {
			return goal.Command{}
		}
		run.SentBack = sendBack(now, *run.Cross)
		if run.SentBack != "" {
			return goal.Command{}
		}
		return conclude(proof.Judge(now.Goal, *run.Cross, now.Progress.Accepted))
	})
}

// sendBack returns the weakness in the proof that the model is to mend before the
// goal ends, or "". Each goes back once, and a failing test of the examiner's twice.
func sendBack(s session.State, cross event.CrossCheck) goal.Code {
	if budget := s.Goal.Budget; budget.OutOfRounds() || budget.Overspent() {
		return ""
	}
	// The second pass judges as if the changed tests were accepted, to find any other fault.
	for _, accepted := range []string{s.Progress.Accepted, cross.Digest} {
		judgement := proof.Judge(s.Goal, cross, accepted)
		code := judgement.Reason.Code
		times := len(slices.DeleteFunc(slices.Clone(s.Progress.SentBack), func(c goal.Code) bool { return c != code }))
		// If the files are unchanged, the model disputes the examiner, and the user decides.
		last := s.Progress.Exam
		failsAgain := code == goal.FailsExaminer && times == 1 && (last == nil || last.Snapshot != cross.Exam.Snapshot)
		if judgement.Mendable && (times == 0 || failsAgain) {
			return code
		}
	}
	return ""
}

// conclude completes the goal, or blocks it if the user must judge changed tests.
func conclude(judgement proof.Judgement) goal.Command {
	if judgement.Disputed {
		return goal.Command{Action: goal.Block, Reason: judgement.Reason}
	}
	return goal.Command{Action: goal.Finish, Verdict: judgement.Verdict, Reason: judgement.Reason}
}

// checkOnDemand runs the checks for the user, or after a follow-up. If the work has
// been declared done, the verdict follows them.
func (c checker) checkOnDemand(ctx context.Context, s session.State) error {
	return c.check(ctx, s, event.OnDemand, func(now session.State, run *event.ChecksEnd) goal.Command {
		complete := now.Goal.Phase == goal.Complete
		switch {
		case !now.Claimed():
			return goal.Command{}
		case run.Cross == nil && complete:
			reason := proof.Regression(now.Goal, s.Progress.Latest, run.Results)
			return goal.Command{Action: goal.Reverify, Verdict: goal.Unproven, Reason: reason}
		case run.Cross == nil:
			return goal.Command{Action: goal.Block, Reason: proof.Failure(run.Results)}
		}
		judgement := proof.Judge(now.Goal, *run.Cross, now.Progress.Accepted)
		if !complete {
			return conclude(judgement)
		}
		// Changed tests do not reopen work that the user has accepted as a whole.
		reason := now.Goal.Reason
		acceptedAsAWhole := reason != nil && reason.Code == goal.Accepted && now.Progress.Accepted == ""
		if judgement.Disputed && acceptedAsAWhole {
			judgement.Reason = *reason
		}
		return goal.Command{Action: goal.Reverify, Verdict: judgement.Verdict, Reason: judgement.Reason}
	})
}

// check runs a goal's checks, and stores the results together with the change
// that they call for. If the goal was edited or paused meanwhile, the results
// are dropped.
func (c checker) check(ctx context.Context, s session.State, stage event.Stage, decide decision) error {
	if err := record(c.log, event.ChecksStart{Stage: stage}); err != nil {
		return err
	}
	removeCopy := func() {} // the scratch copy is slow to remove, so the verdict is stored first
	defer func() { removeCopy() }()
	run, err := c.runChecks(ctx, s, stage, func(remove func()) { removeCopy = remove })
	if err != nil {
		return err
	}
	run.Stage = stage
	filesChanged := stage == event.OnClaim && c.changedSince(ctx, run)
	return update(c.log, func(now session.State) ([]event.Payload, error) {
		if now.Goal.Phase != s.Goal.Phase || !now.Goal.AsksSameAs(s.Goal) {
			return nil, nil
		}
		command := decide(now, &run)
		if command.Action == "" {
			return []event.Payload{run}, nil
		}
		command.By = goal.Belay
		changed, err := now.ChangeGoal(command)
		if filesChanged {
			changed = append(changed, event.ChecksAsked{})
		}
		return slices.Concat([]event.Payload{run}, changed), err
	})
}

// changedSince reports whether the files changed while they were being cross-checked.
func (c checker) changedSince(ctx context.Context, run event.ChecksEnd) bool {
	if run.Cross == nil || run.Snapshot == "" || len(run.Results) == 0 {
		return false
	}
	now, err := c.files.Now(ctx)
	if err != nil { // the result then shows as stale
		return false
	}
	same, err := c.snapshots.Same(snapshot.ID(run.Snapshot), now)
	return err == nil && !same
}

// runChecks runs the checks in the workspace. If a verdict is at stake and all pass, it
// cross-checks: it runs them in a scratch copy, on the old code and with the old tests.
// later is handed the function that removes the copy.
func (c checker) runChecks(
	ctx context.Context, s session.State, stage event.Stage, later func(func()),
) (event.ChecksEnd, error) {
	if stage == event.AtStart {
		return c.runAtStart(ctx, s)
	}
	c.files.Settle(ctx) // what others have changed moves the baseline
	s, err := c.baseline.freeze(ctx)
	if err != nil {
		return event.ChecksEnd{}, err
	}
	work, err := c.workOf(s, stage)
	if err != nil {
		return event.ChecksEnd{}, err
	}
	work.Later = later
	if s.OnlyProving() {
		c.recordFinal(ctx, &work)
		results, cross, err := c.runner.Prove(ctx, work)
		return event.ChecksEnd{Results: results.Summaries(), Snapshot: string(work.Final), Cross: cross}, err
	}

	deciding := stage == event.OnClaim || s.Claimed()
	end := c.files.BeginChecks(ctx)
	work.Results, err = c.runner.Run(ctx, s.Goal, work.Start)
	if err == nil && deciding {
		err = c.runner.Retry(ctx, s.Goal, work.Results, work.Start)
	}
	end()
	if err != nil {
		return event.ChecksEnd{}, err
	}
	c.recordFinal(ctx, &work)
	run := event.ChecksEnd{Results: work.Results.Summaries(), Snapshot: string(work.Final)}
	if !deciding || !work.Results.Passed() {
		return run, ctx.Err()
	}
	run.Cross = &event.CrossCheck{}
	if len(s.Goal.Checks) > 0 {
		*run.Cross, err = c.runner.CrossCheck(ctx, work)
	}
	return run, err
}

func (c checker) runAtStart(ctx context.Context, s session.State) (event.ChecksEnd, error) {
	defer c.files.BeginChecks(ctx)()
	results, err := c.runner.Run(ctx, s.Goal, nil)
	if err == nil {
		err = results.KeepLists(c.secrets)
	}
	return event.ChecksEnd{Results: results.Summaries()}, err
}

// workOf gathers what the log knows of a goal's work.
func (c checker) workOf(s session.State, stage event.Stage) (proof.Work, error) {
	work := proof.Work{Goal: s.Goal, Files: c.snapshots, Baseline: *cmp.Or(s.Progress.Baseline, &event.Baseline{})}
	work.Progress = func(next event.ChecksStart) {
		next.Stage = stage
		diag.Dropped("recording the progress of the checks", record(c.log, next))
	}
	pinned, err := c.library.Pinned(s.Context.Pin().Pin)
	if err != nil {
		return work, err
	}
	work.Protect = pinned.Project.Protect
	if *cmp.Or(s.Goal.Examiner, new(true)) {
		work.LastExam = s.Progress.Exam
	}
	if c.examiner.wanted(s) {
		work.Examine = c.examiner.examine
	}
	// A fork's first run of the checks saw its parent's work, and so is no starting point.
	if s.Origin.Kind == "" {
		work.Start, err = proof.Load(s.Progress.AtStart, c.library.Blob)
	}
	return work, err
}

func (c checker) recordFinal(ctx context.Context, work *proof.Work) {
	final, err := c.files.Now(ctx)
	if err != nil {
		work.Problem = err.Error()
		return
	}
	work.Final = final
}
