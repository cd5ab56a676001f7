package view

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"belay/internal/core/backlog"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/session"
)

// Backlog is a project's goals, each with what has come of it.
type Backlog struct {
	Workspace listing.Workspace `json:"workspace" doc:"Its branch is the one that the goals are meant for."`
	Items     []BacklogItem     `json:"items"`
	Running   bool              `json:"running"`
	Checking  bool              `json:"checking" doc:"It is finding out which branches work together."`
	Began     time.Time         `json:"began,omitzero" doc:"Of the latest run."`
	Ended     time.Time         `json:"ended,omitzero"`
	MaxCost   float64           `json:"max_cost,omitempty" doc:"What the latest run's goals could spend together."`
	Cost      float64           `json:"cost" doc:"Of all its goals, as far as prices are known."`
	Problem   string            `json:"problem,omitempty" doc:"Why the latest run ended before the list did."`
	Remark    string            `json:"remark,omitempty" doc:"Only as a run begins."`
	Together  *backlog.Together `json:"together,omitempty" doc:"Absent if a branch or the base has changed since. A run finds it out anew."`
}

// The statuses that only a backlog's items have.
const (
	Queued listing.Status = "queued"
	Held   listing.Status = "held" // what it builds on is not done
)

// ItemAction is what the user can do with an item.
type ItemAction string

// BacklogItem is one goal of a backlog.
type BacklogItem struct {
	ID        backlog.ID     `json:"id"`
	Title     string         `json:"title"`
	Objective string         `json:"objective"`
	Terms     goal.Terms     `json:"terms"`
	After     backlog.ID     `json:"after,omitempty"`
	Note      string         `json:"note,omitempty" doc:"With which it was sent back. The agent has yet to get it."`
	SessionID session.ID     `json:"session_id" doc:"Empty until it has begun."`
	Status    listing.Status `json:"status" enum:"queued,held,idle,running,waiting,needs_you,interrupted,paused,blocked,complete"`
	Detail    string         `json:"detail" doc:"A few words on where it stands."`
	Verdict   *goal.Verdict  `json:"verdict" enum:"proven,unproven" doc:"Of its branch, if it has one. Null until it is complete."`
	Reason    goal.Code      `json:"reason,omitempty"`
	Needs     string         `json:"needs,omitempty" doc:"What it needs from the user, in a sentence or two."`
	Actions   []ItemAction   `json:"actions" enum:"edit,review,ship,send_back,remove,discard"`

	Fixed   int      `json:"fixed" doc:"How many tests fail on the old code and pass now."`
	Changed int      `json:"changed" doc:"Files."`
	Added   int      `json:"added" doc:"Lines, once it has a branch."`
	Removed int      `json:"removed"`
	Cost    *float64 `json:"cost,omitempty" doc:"Absent if a request had no price."`

	Branch string `json:"branch" doc:"Empty unless it is in the repository now."`
	Commit string `json:"commit,omitempty" doc:"The branch's."`
	URL    string `json:"url,omitempty" doc:"Of its pull request."`
	Landed bool   `json:"landed" doc:"The base has its branch."`
	Lands  *bool  `json:"lands,omitempty" doc:"Whether it can land together with the others. Absent if that is not known."`
}

// CanLand reports whether it has a proven branch that the base lacks.
func (row BacklogItem) CanLand() bool {
	isProven := row.Status == listing.Complete && row.Verdict != nil && *row.Verdict == goal.Proven
	return isProven && row.Branch != "" && !row.Landed
}

// BacklogFacts are all that a Backlog is made from.
type BacklogFacts struct {
	Project          string
	Running          bool
	Run              backlog.Run
	Items            []ItemFacts
	Base             event.Git
	Branches, Merged map[string]string // to their commits; the latter are in the base
}

// ItemFacts are an item and its session.
type ItemFacts struct {
	backlog.Item
	Session        session.State
	Found, Running bool
	Shipment       event.Shipment
}

// OfQueuedItem presents an item that has not begun.
func OfQueuedItem(item backlog.Item) BacklogItem {
	return BacklogItem{
		ID:        item.ID,
		Title:     item.Title(),
		Objective: *item.Terms.Objective,
		Terms:     item.Terms,
		After:     item.After,
		Note:      item.Note,
		Status:    Queued,
		Detail:    "not begun",
		Needs:     item.Problem,
		Actions:   []ItemAction{"edit", "remove"},
	}
}

// OfBacklog builds the view of a backlog.
func OfBacklog(f BacklogFacts) Backlog {
	v := Backlog{
		Workspace: listing.Workspace{Path: f.Project, Name: filepath.Base(f.Project), Branch: f.Base.Branch},
		Items:     []BacklogItem{}, Running: f.Running, Checking: f.Running && f.Run.Checking,
		Began: f.Run.Began, Ended: f.Run.Ended, MaxCost: f.Run.MaxCost, Problem: f.Run.Problem,
	}
	if !f.Running && !f.Run.Began.IsZero() && f.Run.Ended.IsZero() {
		v.Problem = "Belay ended unexpectedly. Running the backlog again goes on where it was."
	}
	byID := map[backlog.ID]ItemFacts{}
	for _, item := range f.Items {
		byID[item.ID] = item
	}
	commits := map[backlog.ID]string{}
	for _, item := range f.Items {
		row := f.row(item, byID)
		if row.CanLand() {
			commits[item.ID] = row.Commit
		}
		v.Items, v.Cost = append(v.Items, row), v.Cost+item.EarlierCost+item.Session.Cost
	}
	if t := f.Run.Together; t != nil && t.Base == f.Base.Head {
		v.Together = stillTrue(*t, commits)
		v.addClashes(*cmp.Or(v.Together, onBaseAlone(*t, commits)), byID)
	}
	return v
}

// stillTrue returns what holds of branches that now have these commits, or nil. One that was set aside
// can go, as when it is discarded, and leave the finding on the others standing.
func stillTrue(t backlog.Together, commits map[backlog.ID]string) *backlog.Together {
	t.Commits = maps.Clone(t.Commits)
	t.Clashes = slices.DeleteFunc(slices.Clone(t.Clashes), func(clash backlog.Clash) bool {
		isGone := commits[clash.Item] == ""
		if isGone {
			delete(t.Commits, clash.Item)
		}
		return isGone
	})
	lostItsPair := func(clash backlog.Clash) bool { return clash.With != "" && commits[clash.With] == "" }
	if !maps.Equal(t.Commits, commits) || slices.ContainsFunc(t.Clashes, lostItsPair) {
		return nil
	}
	return &t
}

// onBaseAlone returns the findings that hold whatever becomes of the other branches.
func onBaseAlone(t backlog.Together, commits map[backlog.ID]string) *backlog.Together {
	return &backlog.Together{Clashes: slices.DeleteFunc(slices.Clone(t.Clashes), func(clash backlog.Clash) bool {
		return clash.With != "" || commits[clash.Item] != t.Commits[clash.Item]
	})}
}

func (f BacklogFacts) row(item ItemFacts, byID map[backlog.ID]ItemFacts) BacklogItem {
	row, shipped := OfQueuedItem(item.Item), item.Shipment
	if commit := f.Branches[shipped.Branch]; commit != "" {
		row.Branch, row.Commit, row.Landed = shipped.Branch, commit, f.Merged[shipped.Branch] != "" && item.Found
	}
	if shipped.PullRequest {
		row.URL = shipped.URL
	}
	needed := byID[item.After]
	switch {
	case item.Found:
		row.addSession(item)
	case item.Done:
		row.Status, row.Detail, row.Actions = listing.Complete, "its session was deleted", []ItemAction{"remove"}
	case item.Earlier != "":
		row.Detail, row.Actions = "sent back", []ItemAction{"remove", "discard"}
	case item.After != "" && !needed.Done:
		row.Status, row.Detail = Held, "after “"+needed.Title()+"”"
	}
	return row
}

func (row *BacklogItem) addSession(item ItemFacts) {
	s, shipped := item.Session, item.Shipment
	line := listing.Summarise(s, item.Running)
	row.SessionID, row.Status, row.Detail, row.Reason = s.ID, line.Status, line.Detail, line.Reason
	row.Verdict, row.Changed = s.Goal.Verdict, s.Files.Latest.SinceStart
	row.Fixed = s.Progress.CrossCheck().Evidence.FixedCount
	if !s.CostUnknown {
		row.Cost = new(item.EarlierCost + s.Cost)
	}
	reason := s.Goal.Reason
	isShipped := shipped.Branch != "" && shipped.Revision == s.Goal.Revision && line.Status == listing.Complete
	if isShipped {
		row.Verdict, reason = &shipped.Verdict, shipped.Reason
		row.Changed, row.Added, row.Removed = shipped.Changed, shipped.Added, shipped.Removed
		if reason != nil && s.Goal.Reason == nil {
			row.Reason, row.Detail = reason.Code, "its branch is not proven"
		}
	}
	row.Actions = []ItemAction{"review"}
	switch {
	case item.Running:
		reason = nil
	case row.Changed > 0 && !row.Landed:
		row.Actions = append(row.Actions, "ship", "send_back", "remove", "discard")
	default:
		row.Actions = append(row.Actions, "send_back", "remove", "discard")
	}
	switch open := s.Unanswered(); {
	case item.Note != "":
		row.Status, row.Detail, row.Needs = Queued, "sent back", item.Problem
	case row.Landed:
		row.Detail, row.Needs = "landed", ""
	case item.Problem != "" && !isShipped && !item.Running:
		row.Needs = item.Problem
	case open != nil && open[0].Form != nil:
		row.Needs = "An answer: " + session.TitleOf(open[0].Form.Message)
	case open != nil:
		row.Needs = "Your approval: " + session.TitleOf(open[0].Approval.Subject)
	case line.Status == listing.Interrupted:
		row.Needs = "It was cut off. Run the backlog to go on."
	case reason != nil:
		row.Needs = reason.Message
	case isShipped && row.Branch == "":
		row.Detail, row.Needs = "its branch is gone", ""
	case isShipped && row.Commit != shipped.Commit:
		row.Needs = "Its branch has changed since it was proven."
	default:
		row.Needs = ""
	}
}

// addClashes tells both of a pair.
func (v *Backlog) addClashes(found backlog.Together, byID map[backlog.ID]ItemFacts) {
	for i := range v.Items {
		row := &v.Items[i]
		if slices.Contains(found.Landing, row.ID) {
			row.Lands = new(true)
		}
		for _, clash := range found.Clashes {
			switch {
			case clash.Item == row.ID && clash.With == "":
				row.Lands = new(false)
				base := cmp.Or(v.Workspace.Branch, "the base")
				row.Needs = "It cannot land on " + base + " as that is now. " + clash.Why
			case clash.Item == row.ID:
				row.Lands, row.Needs = new(false), "It clashes with “"+byID[clash.With].Title()+"”. "+clash.Why
			case clash.With == row.ID:
				row.Detail = "proven; clashes with “" + byID[clash.Item].Title() + "”"
			}
		}
	}
}
