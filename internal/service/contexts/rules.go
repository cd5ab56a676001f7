package contexts

import (
	"cmp"
	"context"

	"belay/internal/core/permission"
	"belay/internal/host/sandbox"
	"belay/internal/host/workspace"
)

// RulesQuery is the input of OfferRules.
type RulesQuery struct {
	Workspace   string          `json:"workspace"`
	Permissions permission.Mode `json:"permissions,omitempty" enum:"read-only,ask,auto,full"`
	Checks      []string        `json:"checks,omitempty"`
}

// OfferedRules is the reply of OfferRules.
type OfferedRules struct {
	Rules []string `json:"rules" doc:"To give as allow when work starts. Empty unless the mode is auto and there is no sandbox."`
}

// OfferRules proposes allow rules for the checks and the project's own tools, but
// for those that the user has already.
func (o Instructions) OfferRules(_ context.Context, q RulesQuery) (OfferedRules, error) {
	offered := OfferedRules{Rules: []string{}}
	cfg, err := o.settings.Load()
	if err != nil || cmp.Or(q.Permissions, cfg.Permissions.Mode) != permission.Auto || sandbox.Available() == nil {
		return offered, err
	}
	dir, err := workspace.Resolve(q.Workspace)
	if err != nil {
		return offered, err
	}
	policy := permission.Policy{Mode: permission.Auto, Workspace: dir, Rules: cfg.RulesFor(dir)}
	offered.Rules = append(offered.Rules, policy.RulesToAllow(workspace.UsualCommands(dir), q.Checks)...)
	return offered, nil
}
