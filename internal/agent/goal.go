package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"belay/internal/event"
	"belay/internal/goal"
	"belay/internal/prompt"
	"belay/internal/proof"
	"belay/internal/session"
)

// measure runs the checks before any work.
func (a *Agent) measure(ctx context.Context, s session.State) error {
	return a.check(ctx, s.Goal, event.AtStart, func(_ session.State, results []event.CheckResult) (goal.Command, bool) {
		reason, found := proof.Obstacle(results)
		return goal.Command{Action: goal.Block, By: goal.Belay, Reason: reason}, found
	})
}

// verify runs the checks on the model's claim. This is the only place where a
// goal becomes complete.
func (a *Agent) verify(ctx context.Context, s session.State) error {
	return a.check(ctx, s.Goal, event.OnClaim, func(now session.State, results []event.CheckResult) (goal.Command, bool) {
		reason := proof.Explain(now.Goal, now.Progress.AtStart)
		return goal.Command{Action: goal.Finish, By: goal.Belay, Reason: reason}, event.CountPassed(results) == len(results)
	})
}

// check runs a goal's checks, and stores the results together with the change
// that they call for. If the goal was edited or paused meanwhile, the results
// are dropped.
func (a *Agent) check(ctx context.Context, g goal.Goal, stage event.Stage, judge func(session.State, []event.CheckResult) (goal.Command, bool)) error {
	if err := a.record(event.ChecksStart{Stage: stage}); err != nil {
		return err
	}
	results, err := a.Checks.Run(ctx, g.Checks)
	a.Files.Touched()
	if err != nil {
		return err
	}
	_, err = a.Log.Update(func(now session.State) ([]event.Payload, error) {
		if now.Goal.Phase != goal.Active || !now.Goal.AsksSameAs(g) {
			return nil, nil
		}
		ended := []event.Payload{event.ChecksEnd{Stage: stage, Results: results}}
		command, changes := judge(now, results)
		if !changes {
			return ended, nil
		}
		changed, err := now.ChangeGoal(command)
		return slices.Concat(ended, changed), err
	})
	return err
}

// sessionTools is the session as the model's tools may touch it.
type sessionTools struct{ *Agent }

func (t sessionTools) SetPlan(items []event.Todo) error { return t.record(event.Plan{Items: items}) }

func (t sessionTools) GetGoal() string {
	s, err := t.Log.State()
	if err != nil {
		return err.Error()
	}
	return prompt.Goal(s.Goal)
}

func (t sessionTools) CreateGoal(objective string, checks []string) (string, error) {
	s, err := t.Log.Update(func(s session.State) ([]event.Payload, error) {
		return s.ChangeGoal(goal.Command{
			Action: goal.Create, By: goal.Model, Prompted: s.Turn.Round == 0,
			Terms: goal.Terms{Objective: &objective, Checks: &checks},
		})
	})
	if err != nil {
		return "", err
	}
	t.Armed.Store(true)
	return prompt.Goal(s.Goal), nil
}

var reportReplies = map[event.ReportStatus]string{
	event.Continue: "Noted. The next round follows.",
	event.Complete: "Your claim is noted. Belay now runs the checks.",
	event.Blocked:  "The goal is blocked until the user resumes it.",
}

func (t sessionTools) UpdateGoal(report event.Report) (string, error) {
	_, err := t.Log.Update(func(s session.State) ([]event.Payload, error) {
		switch {
		case !s.Goal.Exists():
			return nil, errors.New("There is no goal. Answer the user directly.")
		case s.Goal.Phase != goal.Active:
			return nil, fmt.Errorf("The goal is %s. Only the user can resume it.", s.Goal.Phase)
		case s.Untold.Goal:
			return nil, errors.New("The goal changed after you last saw it. Read the new one, which follows, before you report on it.")
		case report.Status != event.Blocked:
			return []event.Payload{report}, nil
		}
		blocked, err := s.ChangeGoal(goal.Command{Action: goal.Block, By: goal.Model, Reason: goal.Reason{Code: goal.ModelReported, Message: report.Reason}})
		return append([]event.Payload{report}, blocked...), err
	})
	return reportReplies[report.Status], err
}
