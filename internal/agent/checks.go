package agent

import (
	"context"
	"slices"

	"belay/internal/event"
	"belay/internal/goal"
	"belay/internal/proof"
	"belay/internal/session"
	"belay/internal/snapshot"
)

// judge returns the change of the goal that a run of its checks calls for, or
// the zero Command.
type judge func(now session.State, run event.ChecksEnd) goal.Command

// measure runs the checks before any work.
func (a *Agent) measure(ctx context.Context, s session.State) error {
	return a.check(ctx, s, event.AtStart, func(_ session.State, run event.ChecksEnd) goal.Command {
		if reason, found := proof.Obstacle(run.Results); found {
			return goal.Command{Action: goal.Block, Reason: reason}
		}
		return goal.Command{}
	})
}

// verify judges a claim. Only here does work make a goal complete.
func (a *Agent) verify(ctx context.Context, s session.State) error {
	if unready, waits := s.Unready(); waits {
		return a.record(unready)
	}
	return a.check(ctx, s, event.OnClaim, func(now session.State, run event.ChecksEnd) goal.Command {
		if run.Cross == nil {
			return goal.Command{}
		}
		switch finding := proof.Judge(now.Goal, *run.Cross); {
		case !finding.Disputed:
			return goal.Command{Action: goal.Finish, Verdict: finding.Verdict, Reason: finding.Reason}
		case now.Progress.Warned:
			return goal.Command{Action: goal.Block, Reason: finding.Reason}
		default:
			return goal.Command{}
		}
	})
}

// recheck runs the checks for the user. A complete goal's verdict follows them.
func (a *Agent) recheck(ctx context.Context, s session.State) error {
	return a.check(ctx, s, event.OnDemand, func(now session.State, run event.ChecksEnd) goal.Command {
		if now.Goal.Phase != goal.Complete {
			return goal.Command{}
		}
		if run.Cross == nil {
			return goal.Command{Action: goal.Reverify, Verdict: goal.Unproven, Reason: proof.Regression(run.Results)}
		}
		finding := proof.Judge(now.Goal, *run.Cross)
		if accepted := now.Goal.Reason; finding.Disputed && accepted != nil && accepted.Code == goal.Accepted {
			finding.Reason = *accepted
		}
		return goal.Command{Action: goal.Reverify, Verdict: finding.Verdict, Reason: finding.Reason}
	})
}

// check runs a goal's checks, and stores the results together with the change
// that they call for. If the goal was edited or paused meanwhile, the results
// are dropped.
func (a *Agent) check(ctx context.Context, s session.State, stage event.Stage, decide judge) error {
	if err := a.record(event.ChecksStart{Stage: stage}); err != nil {
		return err
	}
	run, err := a.runChecks(ctx, s, stage)
	if err != nil {
		return err
	}
	_, err = a.Log.Update(func(now session.State) ([]event.Payload, error) {
		if now.Goal.Phase != s.Goal.Phase || !now.Goal.AsksSameAs(s.Goal) {
			return nil, nil
		}
		command := decide(now, run)
		if command.Action == "" {
			return []event.Payload{run}, nil
		}
		command.By = goal.Belay
		changed, err := now.ChangeGoal(command)
		return slices.Concat([]event.Payload{run}, changed), err
	})
	return err
}

// runChecks also cross-checks, if a verdict is at stake and every check passes.
func (a *Agent) runChecks(ctx context.Context, s session.State, stage event.Stage) (run event.ChecksEnd, err error) {
	if stage != event.AtStart {
		if s, err = a.freeze(ctx); err != nil {
			return run, err
		}
	}
	run.Stage = stage
	run.Results, err = a.Checks.Run(ctx, s.Goal.Checks)
	a.Files.Touched()
	if err != nil || stage == event.AtStart {
		return run, err
	}
	final, takeErr := a.Files.Now(ctx)
	run.Snapshot = string(final)
	if event.CountPassed(run.Results) < len(run.Results) || (stage == event.OnDemand && s.Goal.Phase != goal.Complete) {
		return run, ctx.Err()
	}
	cross, err := a.crossCheck(ctx, s, final, takeErr)
	run.Cross = &cross
	return run, err
}

func (a *Agent) crossCheck(ctx context.Context, s session.State, final snapshot.ID, takeErr error) (event.CrossCheck, error) {
	pinned, err := a.Library.Pinned(s.Context.Pin().Pin)
	switch baseline := s.Progress.Baseline; {
	case err != nil, len(s.Goal.Checks) == 0:
		return event.CrossCheck{}, err
	case takeErr != nil:
		return event.CrossCheck{Obstacle: "The files could not be recorded. " + takeErr.Error()}, ctx.Err()
	case baseline == nil || baseline.Snapshot == "":
		return event.CrossCheck{Obstacle: "The files were not recorded when the goal began."}, nil
	default:
		return a.Checks.CrossCheck(ctx, proof.Work{
			Files: a.Snapshots, Baseline: *baseline, Final: final, Checks: s.Goal.Checks, Protect: slices.Concat(s.Goal.Protect, pinned.Project.Protect),
		})
	}
}

func unfrozen(s session.State) bool { return s.Goal.Exists() && s.Progress.Baseline == nil }

// freeze waits until the files are on record, and makes that record the goal's
// baseline if it has none. Nothing may change them before this.
func (a *Agent) freeze(ctx context.Context) (session.State, error) {
	select {
	case <-a.Files.Ready():
	case <-ctx.Done():
		return session.State{}, ctx.Err()
	}
	s, err := a.Log.State()
	if err != nil || !unfrozen(s) {
		return s, err
	}
	var baseline event.Baseline // stays empty if the files are not on record
	if s.Files.Latest.ID != "" && s.Files.Problem == "" && s.Goal.Phase != goal.Complete {
		if frozen, err := proof.Freeze(ctx, a.Snapshots, s.Workspace, snapshot.ID(s.Files.Latest.ID)); err == nil {
			baseline = frozen
		}
	}
	if ctx.Err() != nil {
		return s, ctx.Err()
	}
	return a.Log.Update(func(session.State) ([]event.Payload, error) { return []event.Payload{baseline}, nil })
}
