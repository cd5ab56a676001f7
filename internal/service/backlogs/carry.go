package backlogs

import (
	"context"
	"errors"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/core/backlog"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/host/git"
	"belay/internal/host/snapshot"
	"belay/internal/service/goals"
	"belay/internal/service/runner"
	"belay/internal/service/shipping"
)

// errChanged is for an item that the user edited, or removed, just as it was to begin.
var errChanged = errors.New("the item has changed")

// carry takes an item as far as it will go. It returns an error only for what would befall any other too.
func (r *run) carry(ctx context.Context, item backlog.Item, first step) error {
	var err error
	switch first {
	case begin:
		err = r.begin(ctx, item)
	case resume:
		err = r.resume(ctx, item)
	case finish, nothing:
	}
	if errors.Is(err, errChanged) || err != nil && isStopped(ctx) {
		return nil
	}
	if err != nil {
		r.note(item, func(stored *backlog.Item) { stored.Problem = err.Error() })
		return err
	}
	if first != finish {
		r.note(item, func(stored *backlog.Item) { stored.Note, stored.Problem = "", "" })
	}
	r.use.Runner.Await(ctx, item.Session, "The backlog was stopped. Running it again goes on with this goal.")
	s, _, _ := r.sessionOf(item)
	switch {
	case isStopped(ctx):
	case s.Goal.Phase == goal.Complete:
		r.finish(ctx, item, s)
	case s.Goal.Reason != nil && s.Goal.Reason.Code == goal.ProviderFailed:
		return errors.New(s.Goal.Reason.Message)
	}
	return nil
}

func isStopped(ctx context.Context) bool { return ctx.Err() != nil }

// note changes an item, unless the user has removed it or sent it back meanwhile.
func (r *run) note(item backlog.Item, change func(*backlog.Item)) {
	diag.Dropped(
		"recording a backlog's item",
		r.use.Store.ChangeItem(r.project, item.ID, func(stored *backlog.Item) error {
			if stored.Session == item.Session {
				change(stored)
			}
			return nil
		}),
	)
}

func (r *run) begin(ctx context.Context, item backlog.Item) error {
	err := r.use.Store.ChangeItem(r.project, item.ID, func(stored *backlog.Item) error {
		if stored.After != item.After {
			return errChanged
		}
		stored.Session = item.Session
		item = *stored
		return nil
	})
	if fault.CodeOf(err) == fault.NotFound {
		return errChanged
	}
	if err != nil {
		return err
	}
	from, err := r.startingPoint(ctx, item)
	if err != nil {
		return err
	}
	terms := item.Terms
	if earlier := r.use.Store.Salvage(item.Earlier); earlier.Goal.Exists() {
		terms = goal.TermsOf(earlier.Goal)
		terms.Objective = new(earlier.Goal.Objective + "\n\nThe user has seen the work so far, which is in the " +
			"files, and sent it back with this note:\n\n" + item.Note)
	}
	_, err = r.use.Runner.Start(ctx, runner.Request{
		Work: r.work, NewSession: item.Session, CarriesGoal: true, InWorktree: true, From: from, Shared: r.shared,
		Change: goals.UserCommand(goal.Create, goals.IfRevision{}, terms),
	})
	return err
}

// startingPoint is the last commit of the base, or of the branch that an item builds on, and never what
// the user happens to be editing. Outside Git it is the folder as it is.
func (r *run) startingPoint(ctx context.Context, item backlog.Item) (*runner.StartingPoint, error) {
	base := baseOf(ctx, r.project, r.base)
	if earlier := r.use.Store.Salvage(item.Earlier); earlier.Goal.Exists() {
		return r.goingOnFrom(ctx, earlier)
	}
	if item.After != "" {
		_, needed, err := r.item(item.After)
		if err != nil {
			return nil, err
		}
		s, _, _ := r.sessionOf(needed)
		shipped := s.Shipment
		switch tip := git.Tip(ctx, r.project, shipped.Branch); {
		case tip != "" && !git.IsAncestor(ctx, r.project, tip, base.Head):
			base = event.Git{Branch: shipped.Branch, Head: tip}
		case shipped.Branch == "" && s.Files.Latest.SinceStart > 0: // its work is only in its worktree
			return r.goingOnFrom(ctx, s)
		}
	}
	if base.Head == "" {
		return nil, nil
	}
	files, err := r.use.Files.AtCommit(ctx, r.project, base.Head)
	return &runner.StartingPoint{Base: files, BaseGit: base, Files: files, Head: base.Head}, err
}

// goingOnFrom starts with a session's work, and counts that as part of the new goal's.
func (r *run) goingOnFrom(ctx context.Context, s session.State) (_ *runner.StartingPoint, err error) {
	shipped := s.Shipment
	tip := git.Tip(ctx, r.project, shipped.Branch)
	if tip == "" {
		from := &runner.StartingPoint{
			Base: snapshot.ID(s.Worktree.Base), BaseGit: s.Files.Start.Git, Head: s.Files.Start.Git.Head,
		}
		from.Files, err = r.use.Files.Outgoing(ctx, s)
		return from, err
	}
	from := &runner.StartingPoint{
		BaseGit: event.Git{Branch: shipped.Base, Head: shipped.BaseCommit}, Head: tip, Shipment: shipped,
	}
	from.Base, err = r.use.Files.AtCommit(ctx, r.project, shipped.BaseCommit)
	if err != nil {
		return nil, err
	}
	from.Files, err = r.use.Files.AtCommit(ctx, r.project, tip)
	from.Shipment.Work, from.Shipment.Without = string(from.Files), ""
	return from, err
}

func (r *run) resume(ctx context.Context, item backlog.Item) error {
	work := r.work
	work.Workspace = ""
	_, err := r.use.Runner.Start(ctx, runner.Request{
		Work: work, Session: item.Session, CarriesGoal: true, Shared: r.shared,
		Change: func(s session.State) ([]event.Payload, error) {
			resumed, err := goals.UserCommand(goal.Resume, goals.IfRevision{}, goal.Terms{})(s)
			if err != nil || item.Note == "" {
				return resumed, err
			}
			noted, err := s.Enqueue(event.MessageQueued{Text: item.Note})
			return append(resumed, noted...), err
		},
	})
	return err
}

// finish makes a complete goal's branch, and frees its worktree unless that holds files which are nowhere else.
func (r *run) finish(ctx context.Context, item backlog.Item, s session.State) {
	var problem error
	if _, head := git.Head(ctx, r.project); head != "" {
		order := shipping.ShipOrder{Unattended: true, Permissions: r.work.Permissions}
		if s.Shipment.Revision != s.Goal.Revision { // else the user has shipped it, or a crash came just after that
			_, problem = r.use.Shipping.Ship(ctx, s.ID, order)
		}
		if problem == nil || errors.Is(problem, shipping.ErrNothing) {
			problem = nil
			diag.Dropped("freeing a worktree", r.use.Checkpoints.FreeShipped(ctx, s.ID))
		}
	}
	if ctx.Err() != nil {
		return
	}
	r.note(item, func(stored *backlog.Item) {
		stored.Done, stored.Problem = problem == nil, ""
		if problem != nil {
			stored.Problem = problem.Error()
		}
	})
	if item.Earlier != "" {
		_, err := r.use.Sessions.Archive(ctx, item.Earlier)
		diag.Dropped("archiving a session that was sent back", err)
	}
}
