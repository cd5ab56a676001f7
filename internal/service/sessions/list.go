package sessions

import (
	"cmp"
	"context"
	"slices"

	"belay/internal/base/disk"
	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/listing"
	"belay/internal/core/search"
	"belay/internal/core/session"
	"belay/internal/host/workspace"
	"belay/internal/service/view"
	"belay/internal/store"
)

// SessionList is the reply of Sessions.List.
type SessionList struct {
	Sessions []listing.Summary `json:"sessions" doc:"Newest first."`
}

// List returns every session, archived ones included.
func (o Sessions) List(context.Context) (SessionList, error) {
	entries, err := o.store.Entries()
	list := SessionList{Sessions: make([]listing.Summary, 0, len(entries))}
	for _, e := range entries {
		if e.Listed {
			list.Sessions = append(list.Sessions, e.Summary)
		}
	}
	return list, err
}

// The bounds of a search.
const (
	DefaultHits = 20
	maxHits     = 200
	maxQuery    = 256
)

// SearchQuery is the input of Sessions.Search.
type SearchQuery struct {
	Text  string `query:"q" required:"true" doc:"Plain text. Each word must begin a word of the same message, title or command."`
	Limit int    `query:"limit" doc:"The most hits, up to 200. Default: 20."`
}

// SearchHit is one place that a search found.
type SearchHit struct {
	Session listing.Summary   `json:"session"`
	Seq     int               `json:"seq" doc:"The position in the session's log."`
	Source  search.Source     `json:"source" enum:"title,objective,user,model,tool"`
	Snippet []search.Fragment `json:"snippet"`
}

// SearchResults is the reply of Sessions.Search.
type SearchResults struct {
	Hits []SearchHit `json:"hits" doc:"Newest first, and at most three of a session."`
	More bool        `json:"more" doc:"The limit left some out."`
}

// Search finds words in every session, archived ones and subagents' included.
func (o Sessions) Search(ctx context.Context, q SearchQuery) (SearchResults, error) {
	if err := fault.CheckText("The query", q.Text, maxQuery); err != nil {
		return SearchResults{}, err
	}
	limit := cmp.Or(q.Limit, DefaultHits)
	if limit < 1 || limit > maxHits {
		return SearchResults{}, fault.New(fault.Invalid, "The limit is %d; it must be from 1 to %d.", limit, maxHits)
	}
	matches, err := o.store.Search(ctx, q.Text, limit+1)
	results := SearchResults{Hits: []SearchHit{}, More: len(matches) > limit}
	for _, m := range matches[:min(len(matches), limit)] {
		if s := o.store.Salvage(m.Session); s.Seq > 0 { // else it has just been deleted
			if s.IsChild() && m.Source == search.User { // its task is not in the user's words
				m.Source = search.Objective
			}
			results.Hits = append(results.Hits, SearchHit{
				listing.Summarise(s, o.store.IsRunning(s)), m.Seq, m.Source, m.Snippet,
			})
		}
	}
	return results, err
}

// Archive puts a session away. It stays in sight while it runs or needs the user.
func (o Sessions) Archive(_ context.Context, id session.ID) (view.Session, error) {
	return o.setArchived(id, true)
}

// Unarchive brings a session back.
func (o Sessions) Unarchive(_ context.Context, id session.ID) (view.Session, error) {
	return o.setArchived(id, false)
}

func (o Sessions) setArchived(id session.ID, archived bool) (view.Session, error) {
	return o.runner.Steer(id, func(s session.State) ([]event.Payload, error) {
		switch {
		case s.Archived == archived:
			return nil, nil
		case !s.Listed():
			return nil, fault.New(fault.Invalid,
				"Session %s is empty or a subagent's, so it is in no list to be archived from.", id)
		}
		return []event.Payload{event.Archive{Archived: archived}}, nil
	})
}

// ofProject returns a folder's sessions, those of its worktrees too, the latest to change first.
func (o Sessions) ofProject(folder string) ([]store.Entry, error) {
	dir, err := workspace.Resolve(folder)
	if err != nil {
		return nil, err
	}
	entries, err := o.store.Entries()
	entries = slices.DeleteFunc(entries, func(e store.Entry) bool {
		return !e.Listed || e.Archived || e.Project != dir && e.Workspace.Path != dir
	})
	slices.SortStableFunc(entries, func(a, b store.Entry) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return entries, err
}

// Last returns the session of a folder that changed last, of those that can go on.
func (o Sessions) Last(folder string) (session.ID, error) {
	entries, err := o.ofProject(folder)
	if err != nil {
		return "", err
	}
	for _, e := range entries {
		if disk.Exists(e.Workspace.Path) {
			return e.ID, nil
		}
	}
	return "", fault.New(fault.NotFound, "This folder has no session to go on in.")
}

// Typed returns the user's latest messages in a folder's sessions, oldest first, without their attachments.
func (o Sessions) Typed(folder string) (texts []string, _ error) {
	const mostSessions, mostTexts = 20, 100
	entries, err := o.ofProject(folder)
	if err != nil {
		return nil, err
	}
	for _, e := range entries[:min(len(entries), mostSessions)] {
		typed, err := o.store.Typed(e.ID, mostTexts-len(texts))
		if err != nil {
			return nil, err
		}
		for _, text := range typed {
			texts = append(texts, WithoutAttachments(text))
		}
	}
	slices.Reverse(texts)
	return slices.Compact(texts), nil
}
