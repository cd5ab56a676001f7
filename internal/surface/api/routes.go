package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"belay/internal/service/engine"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
)

type activityRequest struct {
	SessionPath
	sessions.Page
}

type digestRequest struct {
	SessionPath
	sessions.Visit
}

type answerRequest struct {
	ID   string `path:"id"`
	Body sessions.Response
}

func routes(api huma.API, e *engine.Engine) {
	handle(api, "GET /sessions", "listSessions", "List sessions", plain(e.Sessions.List))
	handle(api, "POST /sessions", "startSession", "Start a session with a message", onNewSession(e.Sessions.Send))
	handle(api, "GET /sessions/{id}", "getSession", "Show a session", onSession(e.Sessions.Get))
	handle(api, "DELETE /sessions/{id}", "deleteSession", "Delete a session", onSession(e.Sessions.Delete))
	handle(api, "GET /sessions/{id}/activity", "getActivity", "Read a stretch of a session's activity",
		func(ctx context.Context, in *activityRequest) (view.Activity, error) {
			return e.Sessions.Activity(ctx, in.ID, in.Page)
		})
	handle(api, "PATCH /sessions/{id}", "renameSession", "Rename a session", onSessionWith(e.Sessions.Rename))
	handle(api, "POST /sessions/{id}/folders", "changeFolders", "Add or remove folders that a session may write to",
		onSessionWith(e.Sessions.ChangeFolders))
	handle(api, "POST /sessions/{id}/continue", "continueSession", "Go on after a crash, a failure or an answer",
		onSessionWith(e.Sessions.Continue))
	handle(api, "POST /sessions/{id}/stop", "stopSession", "Stop the work and its commands", onSession(e.Sessions.Stop))
	handle(api, "GET /sessions/{id}/receipts", "getReceipts", "List every tool call", onSession(e.Sessions.Receipts))
	handle(api, "GET /sessions/{id}/digest", "getDigest", "Sum up what happened since a moment",
		func(ctx context.Context, in *digestRequest) (view.Digest, error) {
			return e.Sessions.Digest(ctx, in.ID, in.Visit)
		})
	exportRoute(api, e)
	findingRoutes(api, e.Sessions)

	handle(api, "POST /goals", "startGoal", "Start a goal in a new session", onNewSession(e.Goals.Start))
	handle(api, "POST /sessions/{id}/goal", "setGoal", "Start a goal in this session", onSessionWith(e.Goals.Start))
	handle(api, "POST /sessions/{id}/goal/plan", "adoptPlan", "Make a goal of a read-only session's plan",
		onSessionWith(e.Goals.FromPlan))
	handle(api, "PATCH /sessions/{id}/goal", "editGoal", "Edit the goal", onSessionWith(e.Goals.Edit))
	handle(api, "POST /sessions/{id}/goal/pause", "pauseGoal", "Pause the goal", onSessionWith(e.Goals.Pause))
	handle(api, "POST /sessions/{id}/goal/resume", "resumeGoal", "Resume the goal", onSessionWith(e.Goals.Resume))
	handle(api, "POST /sessions/{id}/goal/clear", "clearGoal", "Clear the goal", onSessionWith(e.Goals.Clear))
	handle(api, "POST /sessions/{id}/goal/accept", "acceptGoal", "Complete the goal on the user's word",
		onSessionWith(e.Goals.Accept))
	handle(api, "POST /sessions/{id}/goal/verify", "verifyGoal", "Run the checks, with no model",
		onSessionWith(e.Goals.Verify))
	handle(api, "POST /sessions/{id}/goal/keep-tests", "keepTests", "Add the examiner's tests to the project",
		onSessionWith(e.Goals.KeepTests))
	handle(api, "GET /sessions/{id}/goal/report", "getReport", "Write the result as Markdown",
		onSession(e.Goals.Report))
	handle(api, "POST /proofs", "prove", "Put a change through the proof, in a new session and with no model",
		withBody(e.Goals.Prove))
	handle(api, "GET /sessions/{id}/goal/verdict", "getVerdict", "Show what the checks amount to",
		onSession(e.Goals.Verdict))
	handle(api, "POST /goals/classify", "classifyGoal", "Size an objective", withBody(e.Goals.Classify))
	handle(api, "POST /goals/import", "importGoal", "Import a Reasonix sidecar", withBody(e.Goals.Import))
	handle(api, "POST /demo", "startDemo", "Start the demo", plain(e.Goals.Demo))

	handle(api, "POST /reviews", "startReview", "Review a workspace's changes since a commit, in a new session",
		onNewSession(e.Reviews.Start))
	handle(api, "POST /sessions/{id}/review", "reviewSession", "Review a session's changes",
		onSessionWith(e.Reviews.Start))
	handle(api, "GET /sessions/{id}/review", "getReview", "Show the latest review", onSession(e.Reviews.Get))
	handle(api, "POST /sessions/{id}/review/fix", "fixFindings", "Make a goal of findings",
		onSessionWith(e.Reviews.Fix))

	handle(api, "GET /questions", "listQuestions", "List open questions", plain(e.Questions.List))
	handle(api, "POST /questions/{id}/answer", "answerQuestion", "Answer a question",
		func(ctx context.Context, in *answerRequest) (view.Question, error) {
			return e.Questions.Answer(ctx, in.ID, in.Body)
		})

	handle(api, "GET /folder", "inspectFolder", "Look at a folder and suggest checks",
		withQuery(e.Instructions.InspectFolder))
	handle(api, "POST /folder/rules", "offerRules", "Propose allow rules for work that has no sandbox",
		withBody(e.Instructions.OfferRules))
	shippingRoutes(api, e.Shipping)
	backlogRoutes(api, e.Backlogs)
	attemptRoutes(api, e.Attempts)
	messageRoutes(api, e.Sessions)
	contextRoutes(api, e)
	checkpointRoutes(api, e.Checkpoints)
	scheduleRoutes(api, e.Schedules)

	settingsRoutes(api, e.Settings)
	handle(api, "POST /doctor", "runDoctor", "Check all that Belay depends on", plain(e.Doctor))
	extensionRoutes(api, e.Extensions)
	feedRoute(api, e)
}
