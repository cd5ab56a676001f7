package files

import (
	"cmp"
	"context"
	"path/filepath"

	"belay/internal/base/disk"
	"belay/internal/base/fault"
	"belay/internal/core/listing"
	"belay/internal/core/session"
	"belay/internal/host/editor"
	"belay/internal/store"
)

func (o Checkpoints) inWorktree(id session.ID) (session.State, error) {
	s, err := o.store.State(id)
	if err == nil && (s.Worktree.Dir == "" || s.Worktree.Removed) {
		err = fault.New(fault.Invalid, "Session %s has no worktree.", id)
	}
	return s, err
}

// WorktreeList is the reply of Checkpoints.Worktrees.
type WorktreeList struct {
	Worktrees []ListedWorktree `json:"worktrees" doc:"Newest first."`
}

// ListedWorktree is a worktree with a session that works in it.
type ListedWorktree struct {
	SessionID session.ID     `json:"session_id"`
	Title     string         `json:"title"`
	Path      string         `json:"path"`
	Project   string         `json:"project"`
	Status    listing.Status `json:"status" enum:"idle,running,waiting,needs_you,interrupted,paused,blocked,complete"`
	Changed   int            `json:"changed" doc:"How many files its session has changed."`
	Applied   bool           `json:"applied" doc:"Some of its work has been applied."`
	Branch    string         `json:"branch,omitempty" doc:"To which its work was shipped."`
}

// Worktrees lists those that are there.
func (o Checkpoints) Worktrees(context.Context) (WorktreeList, error) {
	list := WorktreeList{Worktrees: []ListedWorktree{}}
	states, err := o.store.StatesWhere(func(e store.Entry) bool {
		return e.Listed && e.Worktree != "" && disk.Exists(e.Worktree)
	})
	for _, s := range states {
		list.Worktrees = append(list.Worktrees, ListedWorktree{
			SessionID: s.ID, Title: s.Title, Path: s.Workspace, Project: s.Project(), Branch: s.Shipment.Branch,
			Status: listing.StatusOf(s, o.store.IsRunning(s)), Changed: s.Files.Latest.SinceStart,
			Applied: s.Worktree.Applied != "",
		})
	}
	return list, err
}

// Opening is the input of Checkpoints.OpenInEditor.
type Opening struct {
	Path string `json:"path,omitempty" doc:"A file, from the session's folder. Default: that folder."`
}

// Opened is the reply of Checkpoints.OpenInEditor.
type Opened struct {
	Path string `json:"path"`
}

// OpenInEditor shows a session's folder, or a file in it, in the user's editor.
func (o Checkpoints) OpenInEditor(_ context.Context, id session.ID, in Opening) (Opened, error) {
	if err := o.settings.RequireUser(); err != nil {
		return Opened{}, err
	}
	s, err := o.store.State(id)
	if err != nil {
		return Opened{}, err
	}
	cfg, err := o.settings.Load()
	if err != nil {
		return Opened{}, err
	}
	path := filepath.Join(s.Workspace, filepath.FromSlash(in.Path))
	if in.Path != "" && !filepath.IsLocal(filepath.FromSlash(in.Path)) || !disk.Exists(path) {
		return Opened{}, fault.New(
			fault.NotFound,
			"This session's folder has no %s.",
			cmp.Or(in.Path, "files any more"),
		)
	}
	return Opened{path}, editor.Open(cfg.Editor, path)
}
