package shipping

import (
	"cmp"
	"context"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/host/snapshot"
	"belay/internal/service/goals"
	"belay/internal/service/recording"
	"belay/internal/service/runner"
	"belay/internal/service/view"
)

// Resolution is the input of Shipping.Resolve.
type Resolution struct {
	runner.Work
	ShipTarget
	For string `json:"for" enum:"ship,apply" doc:"Whether the conflict is with the base branch, or with the user's folder."`
}

// Resolve gives a conflict to an agent: a goal with the same checks, in a new worktree that has both
// sides. That session's work is then what is shipped or applied.
func (o Shipping) Resolve(ctx context.Context, id session.ID, in Resolution) (view.Session, error) {
	s, err := o.store.State(id)
	if err != nil {
		return view.Session{}, err
	}
	var sides recording.Sides
	var from runner.StartingPoint
	if in.For == "apply" {
		sides, from, err = o.sidesOfApply(ctx, s)
	} else {
		sides, from, err = o.sidesOfShip(ctx, id, in.ShipTarget)
	}
	if err != nil {
		return view.Session{}, err
	}
	marked, conflicts, err := o.files.WithMarkers(ctx, sides)
	if err != nil {
		return view.Session{}, err
	}
	if len(conflicts) == 0 {
		return view.Session{}, fault.New(fault.Invalid, "There is no conflict to resolve.")
	}
	from.Files = marked

	terms := goal.TermsOf(s.Goal)
	terms.Objective = new(cmp.Or(s.Goal.Objective, s.Title) + "\n\n" +
		"This work is done, but the project has changed since, and the two conflict in: " +
		view.ListConflicts(conflicts) + ". Text files have both sides between conflict markers: first the project's, " +
		"then the work's. Where one side removed a file, the other's is there; a binary file is the project's. " +
		"Resolve each so that what both sides meant is kept, and leave no marker.")
	work := in.Work
	work.Workspace, work.Model = s.Project(), cmp.Or(in.Model, s.Run.Model)
	return o.runner.Start(ctx, runner.Request{
		Work: work, CarriesGoal: true, InWorktree: true, From: &from,
		Change: goals.UserCommand(goal.Create, goals.IfRevision{}, terms),
	})
}

func (o Shipping) sidesOfApply(
	ctx context.Context, s session.State,
) (sides recording.Sides, from runner.StartingPoint, err error) {
	if s.Worktree.Dir == "" {
		return sides, from, fault.New(fault.Invalid, "Session %s has no worktree.", s.ID)
	}
	theirs, err := o.files.Outgoing(ctx, s)
	if err != nil {
		return sides, from, err
	}
	mine, err := o.files.Look(ctx, s.Project(), event.OnRequest)
	if err != nil {
		return sides, from, err
	}
	sides, err = o.files.SidesToApply(ctx, s, snapshot.ID(mine.ID), theirs)
	return sides, runner.StartingPoint{Base: sides.Mine, BaseGit: mine.Git, Head: mine.Git.Head}, err
}

func (o Shipping) sidesOfShip(
	ctx context.Context, id session.ID, target ShipTarget,
) (recording.Sides, runner.StartingPoint, error) {
	p, err := o.plan(ctx, id, ShipOrder{ShipTarget: target})
	if err != nil {
		return recording.Sides{}, runner.StartingPoint{}, err
	}
	from := runner.StartingPoint{
		Base: p.baseFiles, BaseGit: event.Git{Branch: p.base, Head: p.baseCommit}, Head: p.parent, Shipment: p.last,
	}
	if p.parent == p.tip { // what is new goes on the branch as it is now
		from.Shipment.Work = string(p.sides.Mine)
	} else {
		from.Shipment.Work = ""
	}
	return p.sides, from, nil
}
