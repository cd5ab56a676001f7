package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"belay/internal/core/backlog"
	"belay/internal/service/attempts"
	"belay/internal/service/backlogs"
	"belay/internal/service/shipping"
	"belay/internal/service/view"
)

type (
	shipPreviewRequest struct {
		SessionPath
		shipping.ShipTarget
	}
	// ItemPath is the part of a route that names a backlog's goal.
	ItemPath struct {
		ID backlog.ID `path:"id"`
	}
	itemBody[T any] struct {
		ItemPath
		Body T
	}
	itemRemovalRequest struct {
		ItemPath
		backlogs.ItemRemoval
	}
)

func onItemWith[In, Out any](
	f func(context.Context, backlog.ID, In) (Out, error),
) func(context.Context, *itemBody[In]) (Out, error) {
	return func(ctx context.Context, in *itemBody[In]) (Out, error) { return f(ctx, in.ID, in.Body) }
}

func shippingRoutes(api huma.API, o shipping.Shipping) {
	handle(api, "GET /sessions/{id}/ship", "previewShip", "Show what shipping would do",
		func(ctx context.Context, in *shipPreviewRequest) (shipping.ShipPreview, error) {
			return o.Preview(ctx, in.ID, in.ShipTarget)
		})
	handle(api, "POST /sessions/{id}/ship", "ship", "Put the work on a branch; returns when that is done",
		onSessionWith(o.Ship))
	handle(api, "POST /sessions/{id}/resolve", "resolveConflict", "Give a conflict to the agent as a goal",
		onSessionWith(o.Resolve))
}

func backlogRoutes(api huma.API, o backlogs.Backlogs) {
	handle(api, "GET /backlogs", "listBacklogs", "List the projects that have a backlog", plain(o.List))
	handle(api, "GET /backlog", "getBacklog", "Show a project's backlog", withQuery(o.Get))
	handle(api, "POST /backlog/items", "addToBacklog", "Add goals", withBody(o.Add))
	handle(api, "PATCH /backlog/items/{id}", "editBacklogItem", "Change or move a goal", onItemWith(o.Edit))
	handle(api, "POST /backlog/items/{id}/send-back", "sendBack", "Put a goal back in line, with a note",
		onItemWith(o.SendBack))
	handle(api, "DELETE /backlog/items/{id}", "removeBacklogItem", "Remove or discard a goal",
		func(ctx context.Context, in *itemRemovalRequest) (view.Backlog, error) {
			return o.Remove(ctx, in.ID, in.ItemRemoval)
		})
	handle(api, "POST /backlog/tidy", "tidyBacklog", "Remove the goals that have landed", withBody(o.RemoveLanded))
	handle(api, "POST /backlog/run", "runBacklog", "Work through a backlog", withBody(o.Run))
	handle(api, "POST /backlog/stop", "stopBacklog", "Pause a backlog's goals, and end its run", withBody(o.Stop))
}

func attemptRoutes(api huma.API, o attempts.Attempts) {
	handle(api, "POST /attempts", "startAttempts", "Start one goal several times apart", withBody(o.Start))
	handle(api, "GET /sessions/{id}/attempts", "getAttempts", "Show attempts side by side", onSession(o.Get))
	handle(api, "POST /sessions/{id}/attempts/compare", "compareAttempts",
		"Run the attempts' tests on each other's code; returns when that is done", onSessionWith(o.Compare))
	handle(api, "POST /sessions/{id}/attempts/take", "takeAttempt", "Take this attempt", onSession(o.Take))
}
