package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"belay/internal/service/sessions"
	"belay/internal/service/view"
)

// QueuePath names a queued message.
type QueuePath struct {
	SessionPath
	Message int `path:"message"`
}

type queueEditRequest struct {
	QueuePath
	Body sessions.QueueEdit
}

type mentionRequest struct {
	SessionPath
	sessions.MentionQuery
}

func messageRoutes(api huma.API, o sessions.Sessions) {
	handle(api, "POST /sessions/{id}/messages", "sendMessage", "Send a message", onSessionWith(o.Send))
	handle(api, "PATCH /sessions/{id}/queue/{message}", "editQueued", "Edit or move a queued message",
		func(ctx context.Context, in *queueEditRequest) (view.Session, error) {
			return o.EditQueued(ctx, in.ID, in.Message, in.Body)
		})
	handle(api, "DELETE /sessions/{id}/queue/{message}", "cancelQueued", "Cancel a queued message",
		func(ctx context.Context, in *QueuePath) (view.Session, error) {
			return o.CancelQueued(ctx, in.ID, in.Message)
		})
	handle(api, "POST /sessions/{id}/suggestion", "suggest", "Guess the user's next message", onSession(o.Suggest))
	handle(api, "DELETE /sessions/{id}/suggestion", "unsuggest", "Give up a guess that is being made",
		onSession(o.Unsuggest))
	handle(api, "GET /sessions/{id}/files", "findFiles", "Find files in the workspace by a few letters",
		func(ctx context.Context, in *mentionRequest) (sessions.Mentions, error) {
			return o.Files(ctx, in.ID, in.MentionQuery)
		})
	handle(api, "GET /folder/files", "findFilesIn", "Find files in a folder by a few letters", withQuery(o.FilesIn))
	handle(api, "GET /sessions/{id}/skills", "listInvocables", "List the skills that a message can invoke",
		onSession(o.Invocables))
	handle(api, "GET /images/{hash}", "getImage", "Get an image that a message names", withQuery(o.Image))
}
