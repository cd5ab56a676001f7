package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"belay/internal/core/session"
	"belay/internal/service/files"
	"belay/internal/service/view"
)

type (
	// MomentPath is the part of a route that names a checkpoint.
	MomentPath struct {
		ID session.Moment `path:"id"`
	}
	momentBody[T any] struct {
		MomentPath
		Body T
	}
	removalRequest struct {
		SessionPath
		files.RemovalOrder
	}
	changesRequest struct {
		SessionPath
		files.Span
	}
)

func onMomentWith[In, Out any](
	f func(context.Context, session.Moment, In) (Out, error),
) func(context.Context, *momentBody[In]) (Out, error) {
	return func(ctx context.Context, in *momentBody[In]) (Out, error) { return f(ctx, in.ID, in.Body) }
}

func checkpointRoutes(api huma.API, o files.Checkpoints) {
	handle(api, "GET /sessions/{id}/tree", "getTree", "Show a session's family of checkpoints", onSession(o.Tree))
	handle(api, "POST /sessions/{id}/checkpoints", "saveCheckpoint", "Save a checkpoint", onSessionWith(o.Save))
	handle(api, "GET /checkpoints/{id}", "getCheckpoint", "Show a checkpoint, or any other moment",
		func(ctx context.Context, in *MomentPath) (view.Checkpoint, error) { return o.Get(ctx, in.ID) })
	handle(api, "GET /comparison", "compareCheckpoints", "Compare two moments", withQuery(o.Compare))
	handle(api, "POST /checkpoints/{id}/fork", "forkCheckpoint", "Branch into a worktree", onMomentWith(o.Fork))
	handle(api, "POST /checkpoints/{id}/resume", "resumeCheckpoint", "Branch in the same folder",
		onMomentWith(o.Resume))
	handle(api, "POST /checkpoints/{id}/restore", "restoreCheckpoint", "Preview or restore a checkpoint's files",
		onMomentWith(o.Restore))

	handle(api, "GET /sessions/{id}/changes", "getChanges", "List the files that changed",
		func(ctx context.Context, in *changesRequest) (view.Changes, error) {
			return o.Changes(ctx, in.ID, in.Span)
		})
	handle(api, "GET /diff", "getFileDiff", "Show how one file changed", withQuery(o.FileDiff))
	handle(api, "POST /sessions/{id}/revert", "revertChange", "Revert a file or a hunk", onSessionWith(o.Revert))

	handle(api, "POST /sessions/{id}/worktree/apply", "applyWorktree", "Preview or apply a worktree's work",
		onSessionWith(o.Apply))
	handle(api, "GET /sessions/{id}/worktree/removal", "previewWorktreeRemoval", "List what only a worktree has",
		onSession(o.PreviewRemoval))
	handle(api, "DELETE /sessions/{id}/worktree", "removeWorktree", "Remove a worktree",
		func(ctx context.Context, in *removalRequest) (view.Session, error) {
			return o.RemoveWorktree(ctx, in.ID, in.RemovalOrder)
		})
	handle(api, "GET /worktrees", "listWorktrees", "List the worktrees", plain(o.Worktrees))
	handle(api, "POST /sessions/{id}/open", "openInEditor", "Open a session's folder or file in the user's editor",
		onSessionWith(o.OpenInEditor))
	handle(api, "GET /storage", "getStorage", "Measure the snapshots", plain(o.Storage))
	handle(api, "POST /storage/clean", "cleanStorage", "Clean up snapshots", plain(o.Clean))
}
