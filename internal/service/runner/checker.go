package runner

import (
	"cmp"
	"context"

	"belay/internal/base/secret"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/service/recording"
	"belay/internal/service/settings"
	"belay/internal/work/agent"
	"belay/internal/work/proof"
)

// Checker returns what runs checks for a session outside any run, confined as they are in one.
// Its copies get their dependencies from the session's worktree or, with none, from the project.
func (r *Runner) Checker(ctx context.Context, s session.State, mode permission.Mode) (_ proof.Runner, err error) {
	if s.Worktree.Removed {
		s.Workspace, s.Worktree = s.Project(), event.Worktree{}
	}
	b := agentBuilder{Runner: r, state: s}
	b.config, err = r.settings.Load()
	if err != nil {
		return proof.Runner{}, err
	}
	mode = cmp.Or(mode, r.modeOf(s, b.config.Permissions.Mode))
	if err := mode.Validate(); err != nil {
		return proof.Runner{}, err
	}
	b.worktree, err = recording.OpenWorktree(s)
	if err != nil {
		return proof.Runner{}, err
	}
	b.keys = r.settings.Secrets(ctx, b.config, agent.Models{})
	secrets := r.library.Redactor(s)
	secrets.Add(b.keys...)
	return b.checker(mode, secrets), nil
}

func (b *agentBuilder) checker(mode permission.Mode, secrets *secret.Redactor) proof.Runner {
	return proof.Runner{
		Shell: b.shell(mode.ConfinesChecks()), Timeout: b.config.Checks.Timeout.Duration, Copy: b.worktree,
		Secrets: secrets,
	}
}

// CheckWork refuses work that is to start later and could not, while the user is there to hear why.
func (r *Runner) CheckWork(ctx context.Context, w Work, limitsCost bool) error {
	if err := w.validate(); err != nil {
		return err
	}
	opening, err := r.library.Open(ctx, w.Workspace)
	if err != nil {
		return err
	}
	cfg, err := r.settings.Load()
	if err != nil {
		return err
	}
	var s session.State
	s.Run.Model = cmp.Or(w.Model, r.settings.PreferredModel(opening.Dir, opening.Instructions), cfg.Model)
	if _, err := cfg.Choose(s.Run.Model); err != nil || !limitsCost {
		return err
	}
	s.Goal.Budget.CostLimit = 1
	models, _ := r.settings.Relays(cfg, s.Run.Model, "") // an outside agent has none
	return settings.CheckCostLimit(s, models)
}
