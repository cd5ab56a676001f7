// Package backlog owns a project's ordered list of goals. It is pure. An item says only
// what to start and whether that was done: how its goal stands is in its session's log.
package backlog

import (
	"slices"
	"time"

	"belay/internal/base/fault"
	"belay/internal/core/goal"
	"belay/internal/core/session"
)

// Limits on a backlog.
const (
	MaxItems    = 1000
	MaxParallel = 16
)

// ID names an item.
type ID string

// NewID returns a random ID.
func NewID() ID { return ID(session.NewID()) }

// Item is a goal in a backlog. It holds no permission mode, since stored data carries no authority.
type Item struct {
	ID    ID         `json:"id"`
	Terms goal.Terms `json:"terms"`
	After ID         `json:"after,omitempty"` // the item whose result it builds on

	// Session is stored before the session is, so that a crash starts nothing twice.
	Session session.ID `json:"session,omitempty"`
	// Note is why the user sent the work back, until the agent has been given it.
	Note string `json:"note,omitempty"`
	// Earlier is the session whose branch was sent back.
	Earlier session.ID `json:"earlier,omitempty"`
	// EarlierCost is what that one, and any before it, spent.
	EarlierCost float64 `json:"earlier_cost,omitempty"`
	// Done says that the goal is complete, and that all which follows from that has been tried.
	Done bool `json:"done,omitempty"`
	// Problem is why it could not be started, or be made a branch.
	Problem string `json:"problem,omitempty"`
}

// Begun reports whether any work has been done for it.
func (i Item) Begun() bool { return i.Session != "" || i.Earlier != "" }

// Title is the first line of its objective.
func (i Item) Title() string { return session.TitleOf(*i.Terms.Objective) }

// Run is what is stored of a backlog's latest run.
type Run struct {
	Began    time.Time `json:"began,omitzero"`
	Ended    time.Time `json:"ended,omitzero" doc:"Absent while it is going on, and after a crash."`
	Base     string    `json:"base,omitempty" doc:"The branch that its goals start from."`
	MaxCost  float64   `json:"max_cost,omitempty" doc:"The ceiling that they share, in US dollars."`
	Stopping bool      `json:"stopping,omitempty"`
	Checking bool      `json:"checking,omitempty" doc:"It is finding out which branches work together."`
	Problem  string    `json:"problem,omitempty" doc:"Why it ended with goals left that it could have started."`
	Together *Together `json:"together,omitempty"`
}

// Together is what came of merging the proven branches, and running all their checks.
type Together struct {
	Base    string        `json:"base" doc:"The commit that they were merged into."`
	Commits map[ID]string `json:"commits" doc:"Of each branch that was tried."`
	Landing []ID          `json:"landing" doc:"These can land together, in this order."`
	Clashes []Clash       `json:"clashes"`
	Problem string        `json:"problem,omitempty" doc:"Why nothing could be found out."`
}

// Clash is a branch that cannot land with the others.
type Clash struct {
	Item ID     `json:"item"`
	With ID     `json:"with,omitempty" doc:"Absent if it fails on the base by itself."`
	Why  string `json:"why"`
}

// List is a project's items, in order.
type List []Item

// Find returns an item's place.
func (l List) Find(id ID) (int, error) {
	at := slices.IndexFunc(l, func(i Item) bool { return i.ID == id })
	if at < 0 {
		return 0, fault.New(fault.NotFound, "This project's backlog has no goal %q.", string(id))
	}
	return at, nil
}

// CheckAfter refuses to build an item on one that is not there, or that needs it.
func (l List) CheckAfter(id, after ID) error {
	for after != "" {
		if after == id {
			return fault.New(fault.Invalid, "A goal cannot come after itself, or after one that comes after it.")
		}
		at, err := l.Find(after)
		if err != nil {
			return err
		}
		after = l[at].After
	}
	return nil
}

// Remove returns the list without some items. It refuses if one that has yet to begin needs any.
func (l List) Remove(ids ...ID) (List, error) {
	for _, id := range ids {
		if _, err := l.Find(id); err != nil {
			return nil, err
		}
	}
	left := slices.DeleteFunc(slices.Clone(l), func(i Item) bool { return slices.Contains(ids, i.ID) })
	for at, item := range left {
		if !slices.Contains(ids, item.After) {
			continue
		}
		if !item.Begun() {
			return nil, fault.New(fault.Conflict, "The goal %q (%s) builds on that one. Change or remove it first.",
				item.Title(), item.ID)
		}
		left[at].After = ""
	}
	return left, nil
}

// Move returns the list with an item at another place, counted from 0.
func (l List) Move(from, to int) List {
	item := l[from]
	rest := slices.Delete(slices.Clone(l), from, from+1)
	return slices.Insert(rest, min(max(to, 0), len(rest)), item)
}
