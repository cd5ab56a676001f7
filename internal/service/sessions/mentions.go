package sessions

import (
	"context"
	"time"

	"github.com/sahilm/fuzzy"

	"belay/internal/base/fault"
	"belay/internal/core/session"
	"belay/internal/host/workspace"
)

const (
	maxMentions = 20
	// mentionPatience bounds the walk of a huge folder, for which a user is waiting.
	mentionPatience = 2 * time.Second
)

// MentionQuery is the input of Sessions.Files.
type MentionQuery struct {
	Text string `query:"q" doc:"Letters that the path has in this order."`
}

// Mentions is the reply of Sessions.Files.
type Mentions struct {
	Paths []string `json:"paths" doc:"Up to 20, the best first."`
}

// Files finds files that a message could name, among those that the tools list.
func (o Sessions) Files(ctx context.Context, id session.ID, q MentionQuery) (Mentions, error) {
	s, err := o.store.State(id)
	if err != nil {
		return Mentions{}, err
	}
	return o.FilesIn(ctx, FolderMentionQuery{s.Workspace, q})
}

// FolderMentionQuery is the input of Sessions.FilesIn.
type FolderMentionQuery struct {
	Folder string `query:"path"`
	MentionQuery
}

// FilesIn is Files for work that has no session yet.
func (o Sessions) FilesIn(ctx context.Context, q FolderMentionQuery) (Mentions, error) {
	if q.Text != "" {
		if err := fault.CheckText("The query", q.Text, 256); err != nil {
			return Mentions{}, err
		}
	}
	dir, err := workspace.Resolve(q.Folder)
	if err != nil {
		return Mentions{}, err
	}
	folder, err := workspace.Open(dir, o.settings.Home().Folders())
	if err != nil {
		return Mentions{}, err
	}
	defer folder.Close()
	ctx, cancel := context.WithTimeout(ctx, mentionPatience)
	defer cancel()
	entries, err := folder.Walk(ctx, ".")
	if err != nil {
		return Mentions{}, fault.New(fault.Invalid, "The workspace cannot be listed: %w.", err)
	}
	paths := []string{}
	for entry := range entries {
		paths = append(paths, string(entry.Path))
		if q.Text == "" && len(paths) == maxMentions {
			break
		}
	}
	if q.Text == "" {
		return Mentions{paths}, nil
	}
	found, matches := Mentions{[]string{}}, fuzzy.Find(q.Text, paths)
	for _, match := range matches[:min(len(matches), maxMentions)] {
		found.Paths = append(found.Paths, match.Str)
	}
	return found, nil
}

// Invocable is a skill that a message can begin with, as /name.
type Invocable struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// Invocables is the reply of Sessions.Invocables.
type Invocables struct {
	Skills []Invocable `json:"skills"`
}

// Invocables lists the session's skills that the user can invoke.
func (o Sessions) Invocables(_ context.Context, id session.ID) (Invocables, error) {
	skills, err := o.Skills(id)
	list := Invocables{[]Invocable{}}
	for _, s := range skills {
		if !s.ModelOnly {
			list.Skills = append(list.Skills, Invocable{s.Name, s.Description})
		}
	}
	return list, err
}
