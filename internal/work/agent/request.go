package agent

import (
	"context"
	"fmt"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/work/tool"
)

// A worker takes the steps of a turn. It is a model, whose calls Belay runs, or an
// outside agent, which runs its own.
type worker interface {
	// step gets the next reply, and records it.
	step(context.Context, session.State) error
	// evaluate records what became of a round that ended without a report.
	evaluate(context.Context, session.State) error
	// recovered reports whether the outage for which a step was put off has ended.
	recovered() bool
}

func (a *Agent) newWorker() worker {
	model := &modelWorker{
		log: a.Log, conversation: a.conversation, models: a.Models, draft: a.Draft,
		compactor: a.compactor(), budget: a.parentBudget(), servesGoal: a.servesGoal,
	}
	if a.Outside != nil {
		return a.newOutsideWorker(model)
	}
	return model
}

// servesGoal reports whether the work is for a goal: its own, or its parent's.
func (a *Agent) servesGoal(s session.State) bool {
	if a.IsSubagent() {
		return a.Parent.CarriesGoal.Load()
	}
	return a.CarriesGoal.Load() && s.Goal.Phase == goal.Active
}

// request asks the worker for one step. Whatever it must be told first is recorded
// instead, as a move of its own, so that the request is always made from the log.
func (a *Agent) request(ctx context.Context, s session.State) error {
	if now := a.access(); !now.Equal(s.Access.Latest) {
		return record(a.Log, now)
	}
	if found, err := a.collectJobs(s); found || err != nil {
		return err
	}
	if changed, err := a.offerTools(ctx, s); changed || err != nil {
		return err
	}
	if err := a.fetchServerPrompts(ctx, s); err != nil {
		return err
	}
	if news, err := a.conversation.news(s); err != nil || len(news) > 0 {
		return update(a.Log, func(s session.State) ([]event.Payload, error) {
			a.grantLateAnswers(s)
			return a.conversation.news(s)
		})
	}
	if err := a.conversation.catchUp(s); err != nil {
		return err
	}
	if err := checkExamLimits(s); err != nil {
		return err
	}
	if err := a.parentBudget().check(); err != nil {
		return err
	}
	return a.worker.step(ctx, s)
}

// access returns what the work may do now.
func (a *Agent) access() event.Access {
	policy := a.Permissions.Policy()
	return event.Access{
		Mode: policy.Mode, Sandboxed: policy.Sandboxed, Offline: policy.Sandboxed && policy.Offline,
		Folders: policy.Folders,
	}
}

// maxTools is the most that OpenAI takes in a request.
const maxTools = 128

// offerTools records what MCP servers offer, if that has changed.
func (a *Agent) offerTools(ctx context.Context, s session.State) (changed bool, err error) {
	tools, failures := a.Kit.Shared.Offer(ctx)
	if tokens := a.Kit.Shared.Tokens(); tokens != nil {
		a.Secrets.Add(tokens...)
	}
	if room := maxTools - len(tool.Specs()); len(tools) > room {
		const text = "MCP servers offer %d tools, and a request has room for %d. Those from %s on are left out."
		failures = append(failures, fmt.Sprintf(text, len(tools), room, tools[room].Name))
		tools = tools[:room]
	}
	for _, failure := range failures {
		if err := caution(a.Log, a.Secrets, failure); err != nil {
			return false, err
		}
	}
	if ctx.Err() != nil { // the list may be incomplete
		return false, ctx.Err()
	}
	blob, err := event.BlobOf(tools)
	if err != nil || blob.Hash == s.Context.Tools {
		return false, err
	}
	return true, record(a.Log, event.ToolsChange{Tools: blob, Count: len(tools)})
}

// collectJobs records the end of each background job that the model has not seen end.
func (a *Agent) collectJobs(s session.State) (found bool, err error) {
	var results []event.Payload
	for _, result := range a.Tools.EndedJobs(s.Wait.Job, s.Window().ResultBytes()/maxChildren) {
		results = append(results, result)
	}
	for _, job := range s.Jobs {
		if job.ID != s.Wait.Job && !a.Tools.KnowsJob(job.ID) {
			results = append(results, event.Result{
				Of:    job.ID,
				Level: event.Quiet,
				Title: fmt.Sprintf("The job `%s` ended when the work stopped", job.Command),
				Text: fmt.Sprintf("[%s, `%s`, is not running: it ended when the work last stopped. "+
					"Start it again if you need it.]", job.ID, job.Command),
			})
		}
	}
	if results == nil {
		return false, nil
	}
	return true, record(a.Log, results...)
}
