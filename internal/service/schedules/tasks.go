package schedules

import (
	"cmp"
	"context"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/schedule"
	"belay/internal/core/session"
	"belay/internal/host/workspace"
	"belay/internal/service/goals"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/service/settings"
	"belay/internal/service/view"
	"belay/internal/work/proof"
)

// accept refuses a task that could not start now, while the user is there to
// hear why. It returns the task as it is to be stored.
func (o Schedules) accept(task schedule.Task) (_ schedule.Task, title string, err error) {
	text := task.Message
	var first session.State // of a run
	switch {
	case task.Backlog != nil && (task.Verify != "" || task.Message != "" || task.Goal != nil):
		err = fault.New(fault.Invalid, "A schedule that runs a backlog has no message, goal or checks of its own.")
	case task.Backlog != nil:
		text, first.Goal.Budget.CostLimit = "Run the backlog", *cmp.Or(task.Backlog.MaxCost, new(0.0))
	case task.Verify != "" && task.Message == "" && task.Goal == nil:
		if task.Model != "" || task.Workspace != "" {
			return task, "", fault.New(fault.Invalid,
				"Checks run in their session's own folder and with no model. Give neither.")
		}
		s, err := o.verifiable(task.Verify)
		task.Workspace = s.Project()
		return task, s.Title, err
	case task.Verify == "" && task.Goal == nil:
		err = fault.CheckText("The message", text, sessions.MaxMessage)
	case task.Verify == "" && task.Message == "":
		var created []event.Payload
		created, err = goals.UserCommand(goal.Create, goals.IfRevision{}, task.Goal.Terms)(first)
		first = first.After(created...)
		text = first.Goal.Objective
	default:
		err = fault.New(fault.Invalid,
			"A schedule starts exactly one of a message, a goal and a finished goal's checks.")
	}
	if err != nil {
		return task, "", err
	}
	task.Workspace, err = workspace.Resolve(task.Workspace)
	if err != nil {
		return task, "", err
	}
	return task, session.TitleOf(text), o.acceptModel(task.Model, first)
}

// acceptModel judges only a model that is named. The default one is the
// settings' at each run.
func (o Schedules) acceptModel(name string, first session.State) error {
	if name == "" {
		return nil
	}
	cfg, err := o.settings.Load()
	if err != nil {
		return err
	}
	if _, err := cfg.Choose(name); err != nil || first.Goal.Budget.CostLimit == 0 {
		return err
	}
	first.Run.Model = name
	models, _ := o.settings.Relays(cfg, name, "") // each run reports a broken router
	return settings.CheckCostLimit(first, models)
}

// verifiable returns a session whose goal is complete and has checks.
func (o Schedules) verifiable(id session.ID) (session.State, error) {
	s, err := o.store.State(id)
	switch {
	case err != nil:
	case s.Goal.Phase != goal.Complete:
		err = fault.New(fault.Invalid,
			"The session %q has no complete goal. Only a finished goal's checks run on a schedule.", s.Title)
	case len(s.Goal.Checks) == 0:
		err = fault.New(fault.Invalid, "The goal %q has no checks to run.", s.Title)
	case s.Worktree.Removed:
		err = fault.New(fault.Invalid,
			"The worktree of the goal %q has been removed, so its checks have nowhere to run.", s.Title)
	default:
		_, err = workspace.Resolve(s.Workspace)
	}
	return s, err
}

// startSession names no permission mode, and so gets the one in the settings.
func (o Schedules) startSession(ctx context.Context, task schedule.Task) (view.Session, error) {
	work := runner.Work{Workspace: task.Workspace, Model: task.Model}
	if task.Goal != nil {
		in := goals.NewGoal{Work: work, Terms: task.Goal.Terms}
		if task.Goal.Worktree {
			in.Worktree = new(true)
		}
		return o.goals.Start(ctx, "", in)
	}
	return o.sessions.Send(ctx, "", sessions.Message{Work: work, Text: task.Message, From: event.FromSchedule})
}

// startChecks runs a session's checks in the settings' mode. The mode that the
// user gave the session is neither lent to the run nor replaced by it.
func (o Schedules) startChecks(ctx context.Context, s session.State) (view.Session, error) {
	if o.store.IsRunning(s) {
		return view.Session{}, fault.New(fault.Busy, "The goal's session was running.")
	}
	mode := o.settings.StandardMode()
	if s.Run.Mode == permission.ReadOnly {
		mode = permission.ReadOnly
	}
	return o.goals.Verify(ctx, s.ID, goals.Verification{Permissions: mode, ModeIsTemporary: true})
}

// verdictSince says what came of the checks that were asked for in a state.
func (o Schedules) verdictSince(before session.State) (schedule.Outcome, string) {
	s, err := o.store.State(before.ID)
	results, ran := s.Progress.Latest, !s.Progress.CheckedAt.Equal(before.Progress.CheckedAt)
	switch {
	case err != nil:
		return schedule.Failed, err.Error()
	case ran && event.CountPassed(results) < len(results):
		return schedule.Regressed, proof.Regression(results).Message
	case ran && len(results) > 0:
		return schedule.Passed, ""
	case s.Run.Error != nil:
		return schedule.Failed, s.Run.Error.Message
	default:
		return schedule.Stopped, "The checks were stopped before they ended."
	}
}
