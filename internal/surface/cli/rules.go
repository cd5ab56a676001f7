package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"belay/internal/service/contexts"
	"belay/internal/service/engine"
	"belay/internal/service/runner"
)

// offerRules runs before work that is to be left alone. Where there is no sandbox, auto asks
// about every command that no rule allows, so it offers rules for the project's own tools.
func (p *program) offerRules(w *runner.Work, checks func() []string) func(*cobra.Command, []string) error {
	offer := func(ctx context.Context, e *engine.Engine, _ []string) error {
		query := contexts.RulesQuery{Workspace: cmp.Or(w.Workspace, "."), Permissions: w.Permissions, Checks: checks()}
		offered, err := e.Instructions.OfferRules(ctx, query)
		if err != nil || len(offered.Rules) == 0 {
			return err
		}
		p.err.printf("There is no sandbox here, so commands that no rule allows are put off until you answer.\n" +
			"These rules cover the project's own tools, which then run with all your rights:\n")
		for _, rule := range offered.Rules {
			p.err.printf("  --allow %q\n", rule)
		}
		if interactive() && p.agrees(ctx, "Allow them for this work?", false) {
			w.Allow = offered.Rules
			for _, rule := range offered.Rules {
				p.agreed = append(p.agreed, "--allow="+rule)
			}
		}
		return nil
	}
	return func(cmd *cobra.Command, args []string) error {
		if p.detached || len(w.Allow) > 0 || engine.HasSandbox() {
			return nil
		}
		return p.withEngine(offer)(cmd, args)
	}
}
