package goals

import (
	"cmp"
	"context"
	"slices"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/review"
	"belay/internal/core/session"
	"belay/internal/host/git"
	"belay/internal/host/snapshot"
	"belay/internal/host/workspace"
	"belay/internal/service/recording"
	"belay/internal/service/runner"
	"belay/internal/service/view"
	"belay/internal/store"
	"belay/internal/work/prompt"
	"belay/internal/work/proof"
)

// maxReviewed is the most changed files that a review is begun on.
const maxReviewed = 2000

// Reviews is the operations on reviews.
type Reviews struct {
	store  *store.Store
	runner *runner.Runner
	files  recording.Files
}

// NewReviews returns the operations, with all that they use.
func NewReviews(db *store.Store, r *runner.Runner, f recording.Files) Reviews {
	return Reviews{store: db, runner: r, files: f}
}

// NewReview is the input of Reviews.Start.
type NewReview struct {
	runner.Work
	From session.Moment `json:"from,omitempty" doc:"In a session. Default: its start."`
	To   session.Moment `json:"to,omitempty" doc:"In a session. Default: the files as they are now."`
	Base string         `json:"base,omitempty" doc:"With no session: a Git revision. The files are compared with where HEAD left it. Default: HEAD."`
}

// Start has a session's changes reviewed or, if id is "", a workspace's changes
// since a commit, in a new session.
func (o Reviews) Start(ctx context.Context, id session.ID, in NewReview) (view.Session, error) {
	var changes view.Changes
	var scope string
	var err error
	switch {
	case id == "" && in.From == "" && in.To == "":
		changes, err = o.sinceCommit(ctx, in.Workspace, cmp.Or(in.Base, "HEAD"))
		scope = "since " + cmp.Or(in.Base, "the last commit")
	case id != "" && in.Base == "":
		changes, err = o.files.Span(ctx, id, in.From, in.To)
		scope = "since " + o.nameOf(in.From)
		if in.To != "" {
			scope = "between " + o.nameOf(in.From) + " and " + o.nameOf(in.To)
		}
	default:
		err = fault.New(fault.Invalid,
			"A session is reviewed between two of its moments, and a workspace from a Git revision. Do not mix them.")
	}
	if err != nil {
		return view.Session{}, err
	}
	if err := reviewable(len(changes.Files)); err != nil {
		return view.Session{}, err
	}
	return o.runner.Start(ctx, runner.Request{
		Work: in.Work, Session: id, Kind: event.ReviewRun, Change: func(s session.State) ([]event.Payload, error) {
			asked := []event.Payload{
				event.ReviewAsked{From: string(changes.From), To: string(changes.To), Scope: scope},
			}
			if s.Title == "" {
				asked = append(asked, event.Title{Text: session.TitleOf("Review the changes " + scope)})
			}
			return asked, nil
		},
	})
}

// nameOf names a moment by its checkpoint's title, or else by its time.
func (o Reviews) nameOf(at session.Moment) string {
	s, seq, err := o.files.Locate(at)
	if err != nil || at == session.Root(s.ID) {
		return "the start"
	}
	name := "now"
	diag.Dropped("naming a moment", o.store.Events(s.ID, max(0, seq-1), seq, func(e event.Event) {
		name = e.Time.Local().Format("Jan 2, 15:04")
		if saved, ok := e.Data.(event.Checkpoint); ok {
			name = "“" + saved.Title + "”"
		}
	}))
	return name
}

func reviewable(files int) error {
	switch {
	case files == 0:
		return fault.New(fault.Invalid, "No file has changed, so there is nothing to review.")
	case files > maxReviewed:
		return fault.New(fault.Invalid, "%d files have changed; the limit for a review is %d. Review a shorter span.",
			files, maxReviewed)
	default:
		return nil
	}
}

// sinceCommit compares a folder with where its HEAD left a revision.
func (o Reviews) sinceCommit(ctx context.Context, folder, revision string) (view.Changes, error) {
	dir, err := workspace.Resolve(folder)
	if err != nil {
		return view.Changes{}, err
	}
	base, err := git.BaseOf(ctx, dir, revision)
	if err != nil {
		return view.Changes{}, err
	}
	if err := reviewable(len(base.Changed)); err != nil {
		return view.Changes{}, err
	}
	now, err := o.files.Look(ctx, dir, event.OnRequest)
	if err != nil {
		return view.Changes{}, err
	}
	from, err := proof.AtCommit(ctx, o.files.Store, snapshot.ID(now.ID), base)
	if err != nil {
		return view.Changes{}, err
	}
	return o.files.Between(ctx, string(from), now.ID)
}

// Get returns a session's latest review, and whether it still holds.
func (o Reviews) Get(ctx context.Context, id session.ID) (view.Review, error) {
	s, owned, err := o.store.Observe(id)
	if err != nil {
		return view.Review{}, err
	}
	if s.Review.To == "" {
		return view.Review{}, fault.New(fault.NotFound, "Session %s has had no review.", id)
	}
	outline, err := o.store.Outline(id)
	if err != nil {
		return view.Review{}, err
	}
	changes, err := o.files.Between(ctx, s.Review.From, s.Review.To)
	if err != nil {
		return view.Review{}, err
	}
	all, err := o.files.Span(ctx, id, "", "")
	if err != nil {
		return view.Review{}, err
	}
	around := view.ReviewSurroundings{
		Running: owned && s.Run.Open, Later: o.files.ChangedPaths(ctx, s.Review.To, string(all.To)),
		OfWorkspace: s.Files.Start.ID == "" || s.Files.Start.ID == s.Review.To,
	}
	if !around.OfWorkspace {
		around.Earlier = o.files.ChangedPaths(ctx, string(all.From), s.Review.From)
	}
	return view.OfReview(s, outline, changes, around), nil
}

// FixInput is the input of Reviews.Fix.
type FixInput struct {
	runner.Work
	goal.Terms
	Findings []int `json:"findings,omitempty" doc:"Their places in the review's list, from 1. Default: all that are not handled."`
	Review   int   `json:"review,omitempty" doc:"The review's seq. If given, and there has been another since, nothing is done."`
}

// Fix makes a goal of findings, and begins work on it. Like any later goal, it
// has the terms of the session's last one, unless it is given its own. An
// unfinished goal gains the findings instead, and is resumed.
func (o Reviews) Fix(ctx context.Context, id session.ID, in FixInput) (view.Session, error) {
	v, err := o.Get(ctx, id)
	if err != nil {
		return view.Session{}, err
	}
	if cmp.Or(in.Review, v.Seq) != v.Seq {
		return view.Session{}, fault.New(fault.Stale,
			"There has been another review since. Look at its findings first.")
	}
	places, err := choose(v, in.Findings)
	if err != nil {
		return view.Session{}, err
	}
	var chosen []review.Finding
	for _, place := range places {
		chosen = append(chosen, v.Findings[place-1])
	}
	task := *cmp.Or(in.Objective, new(prompt.Fix(chosen)))
	return o.runner.Start(ctx, runner.Request{
		Work: in.Work, Session: id, CarriesGoal: true, Change: func(s session.State) ([]event.Payload, error) {
			changed, err := takeOn(s, task, in.Terms)
			return append(changed, event.ReviewFix{Findings: places}), err
		},
	})
}

// takeOn makes a task a new goal, or a further part of the unfinished one.
func takeOn(s session.State, task string, terms goal.Terms) ([]event.Payload, error) {
	if !s.Goal.Exists() || s.Goal.Phase == goal.Complete {
		terms.Objective = &task
		return UserCommand(goal.Create, IfRevision{}, terms)(s)
	}
	terms.Objective = new(s.Goal.Objective + "\n\nAlso: " + task)
	edited, err := UserCommand(goal.Edit, IfRevision{}, terms)(s)
	if err != nil {
		return nil, err
	}
	resumed, err := UserCommand(goal.Resume, IfRevision{}, goal.Terms{})(s.After(edited...))
	return append(edited, resumed...), err
}

// choose returns the places of the findings to fix.
func choose(v view.Review, places []int) ([]int, error) {
	if len(v.Findings) == 0 {
		return nil, fault.New(fault.Invalid, "The review has no findings.")
	}
	for _, place := range places {
		if place < 1 || place > len(v.Findings) {
			return nil, fault.New(fault.Invalid, "There is no finding %d. The review has %d.", place, len(v.Findings))
		}
	}
	if len(places) > 0 {
		return slices.Compact(slices.Sorted(slices.Values(places))), nil
	}
	for i := range v.Findings {
		if !slices.Contains(v.Handled, i+1) {
			places = append(places, i+1)
		}
	}
	if places == nil {
		return nil, fault.New(fault.Invalid, "The agent has been given every finding. To repeat one, name it.")
	}
	return places, nil
}
