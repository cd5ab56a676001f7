package agent

import (
	"context"

	"belay/internal/event"
	"belay/internal/goal"
	"belay/internal/permission"
	"belay/internal/prompt"
)

// setUp runs a new worktree's setup command. That comes from the repository,
// which can grant nothing, so it runs only in a mode in which the agent could
// run it unasked. In any other the model is told of it.
func (a *Agent) setUp(ctx context.Context, command string) error {
	ended := event.SetupEnd{Command: command}
	if a.policy().Decide(permission.Request{Effect: permission.Execute, Subject: command}).Decision == permission.Allow {
		results, err := a.Checks.Run(ctx, []goal.Check{{Command: command}})
		a.Files.Touched()
		if err != nil {
			return err
		}
		a.Files.Settle(ctx) // so that what it made is part of the goal's baseline
		ended.Result = &results[0]
	}
	return a.record(ended, prompt.Setup(ended))
}
