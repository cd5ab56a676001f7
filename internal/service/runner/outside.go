package runner

import (
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/host/config"
	"belay/internal/host/process"
	"belay/internal/work/agent"
)

// chooseOutside resolves a name that stands for outside agents, and gives a run
// the models that are in a pool with them.
func (r *Runner) chooseOutside(
	cfg config.Config, name string, id session.ID, a *agent.Agent, start *event.RunStart,
) (config.Choice, error) {
	choice, err := cfg.Choose(name)
	a.Models.Main = nil
	start.Model, start.Window, start.Outside = choice.Name, 0, true
	if err != nil || len(choice.Members) == 0 {
		return choice, err
	}
	cfg.Router = config.Router{}
	a.Models, err = r.models(cfg, name, id)
	start.Window = a.Models.Main.Window
	return choice, err
}

// addOutside gives a run its outside agents, unless one cannot be held to its permissions.
func (r *Runner) addOutside(
	rt *sessionRuntime, choice config.Choice, project string, shell process.Options, a *agent.Agent,
	start *event.RunStart,
) (err error) {
	a.Outside, err = r.settings.OutsidePool(choice, project, shell, &rt.line)
	if err != nil {
		return err
	}
	policy := a.Permissions.Policy()
	for _, member := range a.Outside.Agents {
		member.Options.Forms = !a.NoForms
		if _, err := member.Restrain(policy); err != nil {
			return err
		}
		start.Sandboxed = start.Sandboxed && member.Confines(policy)
	}
	return nil
}
