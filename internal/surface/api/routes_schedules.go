package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"belay/internal/core/schedule"
	"belay/internal/service/schedules"
	"belay/internal/service/view"
)

type schedulePath struct {
	ID schedule.ID `path:"id"`
}

type scheduleEditRequest struct {
	ID   schedule.ID `path:"id"`
	Body schedules.ScheduleEdit
}

func onSchedule[Out any](
	f func(context.Context, schedule.ID) (Out, error),
) func(context.Context, *schedulePath) (Out, error) {
	return func(ctx context.Context, in *schedulePath) (Out, error) { return f(ctx, in.ID) }
}

func scheduleRoutes(api huma.API, o schedules.Schedules) {
	handle(api, "GET /schedules", "listSchedules", "List schedules with their runs", plain(o.List))
	handle(api, "POST /schedules", "addSchedule", "Add a schedule", withBody(o.Add))
	handle(api, "POST /schedules/preview", "previewSchedule", "Show when a timing would run", withBody(o.Preview))
	handle(api, "GET /schedules/{id}", "getSchedule", "Show a schedule with its runs", onSchedule(o.Get))
	handle(api, "PATCH /schedules/{id}", "editSchedule", "Change when a schedule runs, or what",
		func(ctx context.Context, in *scheduleEditRequest) (view.Schedule, error) {
			return o.Edit(ctx, in.ID, in.Body)
		})
	handle(api, "DELETE /schedules/{id}", "removeSchedule", "Remove a schedule; its sessions stay",
		onSchedule(o.Remove))
	handle(api, "POST /schedules/{id}/run", "runSchedule", "Run a schedule now", onSchedule(o.Run))
	handle(api, "POST /schedules/{id}/pause", "pauseSchedule", "Pause a schedule", onSchedule(o.Pause))
	handle(api, "POST /schedules/{id}/resume", "resumeSchedule", "Resume a schedule", onSchedule(o.Resume))
}
