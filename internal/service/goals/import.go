package goals

import (
	"cmp"
	"context"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/extend/reasonix"
	"belay/internal/service/view"
)

// SidecarImport is the input of Goals.Import.
type SidecarImport struct {
	Path      string `json:"path" doc:"Of a Reasonix goal-state file."`
	Workspace string `json:"workspace" doc:"The folder that the task was about, which holds its archive if it has one."`
}

// Import makes a session from a Reasonix sidecar. It starts no work, and writes
// to neither the sidecar nor the archive.
func (o Goals) Import(ctx context.Context, in SidecarImport) (view.Session, error) {
	sidecar, err := reasonix.ReadSidecar(in.Path)
	if err != nil {
		return view.Session{}, err
	}
	opening, err := o.library.Open(ctx, in.Workspace)
	if err != nil {
		return view.Session{}, err
	}
	id := session.NewID()
	_, err = o.store.Create(id, opening.Events(ctx, opening.Dir), func(s session.State) ([]event.Payload, error) {
		return imported(s, sidecar)
	})
	if err != nil {
		return view.Session{}, err
	}
	return o.runner.View(ctx, id)
}

func imported(s session.State, sidecar reasonix.Sidecar) ([]event.Payload, error) {
	g, err := importedGoal(sidecar)
	if err != nil {
		return nil, err
	}
	record := event.Legacy{Delivery: sidecar.Delivery}
	if sidecar.Objective == "" && sidecar.TaskID != "" {
		// Only the outcome is stored, so that a restored goal never has the task's id.
		s.Goal = g
		outcome, err := reasonix.ImportArchive(s)
		if err != nil {
			return nil, err
		}
		for _, payload := range outcome {
			if change, ok := payload.(event.GoalChange); ok {
				g = change.Goal
			} else if read, ok := payload.(event.Legacy); ok {
				record.Unarchived, record.Findings = true, read.Findings
			}
		}
	}
	g = settled(g, sidecar)
	plan := event.Plan{Items: make([]event.Todo, len(sidecar.Todos))}
	for i, todo := range sidecar.Todos {
		plan.Items[i] = event.Todo{Text: todo.Text, Status: event.TodoStatus(todo.Status)}
	}
	return []event.Payload{event.GoalChange{Action: goal.Create, By: goal.User, Goal: g}, plan, record}, nil
}

// importedGoal returns a sidecar's goal, still active, with what it had spent.
func importedGoal(sidecar reasonix.Sidecar) (goal.Goal, error) {
	objective, class := sidecar.Objective, goal.Class(sidecar.Class)
	switch {
	case objective == "" && sidecar.TaskID != "":
		objective, class = reasonix.ArchiveObjective(sidecar.TaskID), goal.Research
	case objective == "" && sidecar.Status == reasonix.Complete:
		objective = finishedTask
	case class == "" && sidecar.NeverResearch && goal.Classify(objective) == goal.Research:
		class = goal.Write
	}
	g, err := goal.Decide(goal.Goal{}, goal.Command{
		Action: goal.Create, By: goal.User, Terms: goal.Terms{Objective: &objective, Class: class},
	})
	b := &g.Budget
	b.RoundsUsed, b.RoundsLimit = sidecar.RoundsUsed, cmp.Or(sidecar.RoundsLimit, b.RoundsLimit)
	if b.RoundsLimit < 0 {
		b.RoundsLimit = goal.MaxRounds
	}
	b.TokensUsed, b.TokensLimit, b.Allotment.Tokens = sidecar.TokensUsed, sidecar.TokensLimit, sidecar.TokensLimit
	b.SecondsUsed, b.CostUnknown = sidecar.Worked.Seconds(), true
	return g, err
}

// finishedTask stands in for the objective that Reasonix erases on completion.
const finishedTask = "A task finished in Reasonix"

// settled gives an imported goal its phase, which is never active.
func settled(g goal.Goal, sidecar reasonix.Sidecar) goal.Goal {
	g.Revision = 1
	switch {
	case sidecar.Status == reasonix.Complete:
		if g.Phase == goal.Blocked {
			g.Objective = finishedTask
		}
		g.Phase, g.Verdict = goal.Complete, new(goal.Unproven)
		g.Reason = &goal.Reason{Code: goal.NoChecks, Message: "It was finished in Reasonix. Belay ran no check."}
	case g.Phase == goal.Blocked: // by its archive
	case sidecar.OutOfBudget:
		spent := cmp.Or(g.Budget.Spent(), "Its budget ran out in Reasonix.")
		g.Phase, g.Reason = goal.Paused, &goal.Reason{Code: goal.OutOfBudget, Message: spent}
	case sidecar.Status == reasonix.Blocked:
		g.Phase = goal.Blocked
		g.Reason = &goal.Reason{Code: goal.ModelReported, Message: cmp.Or(sidecar.Block, "It was blocked in Reasonix.")}
	default:
		g.Phase = goal.Paused
		g.Reason = &goal.Reason{Code: goal.Imported, Message: "Imported from Reasonix. Resume it to go on."}
	}
	return g
}
