package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"belay/internal/base/fault"
	"belay/internal/service/engine"
	"belay/internal/service/extensions"
	"belay/internal/service/view"
)

func (p *program) personalCommand() *cobra.Command {
	var use, decline bool
	cmd := command("personal [--use | --decline] [claude] [codex]",
		"Choose whether your instructions for Claude Code and Codex are sent", cobra.ArbitraryArgs,
		func(ctx context.Context, e *engine.Engine, agents []string) (err error) {
			if use && decline || len(agents) > 0 && !use && !decline {
				return fault.New(fault.Invalid, "Give either --use or --decline.")
			}
			now := extensions.PersonalChoices{Personal: e.Extensions.Personal()}
			if len(agents) == 0 {
				for _, row := range now.Personal {
					agents = append(agents, row.Agent)
				}
			}
			if use || decline {
				now, err = e.Extensions.ChoosePersonal(ctx, extensions.PersonalChoice{Agents: agents, Use: use})
				if err != nil {
					return err
				}
			}
			return p.show(now, func() {
				for _, row := range now.Personal {
					p.out.printf("%s (%s)\n", row.Agent, row.State)
					p.out.block("    ", strings.Join(row.Files, "\n"))
				}
				if len(now.Personal) == 0 {
					p.out.printf("You have no instructions for all projects in Claude Code or Codex.\n")
				}
			})
		})
	cmd.Flags().BoolVar(&use, "use", false, "send them in new sessions, to whichever provider those use")
	cmd.Flags().BoolVar(&decline, "decline", false, "do not send them, and do not ask again")
	return cmd
}

// offerPersonal asks once about the user's instructions for other agents. With
// nobody there it asks nothing, and nothing of them is sent.
func (p *program) offerPersonal(ctx context.Context, e *engine.Engine) error {
	isUser := e.Settings.RequireUser() == nil
	if !interactive() || p.detached || !isUser {
		return nil
	}
	for _, row := range e.Extensions.Personal() {
		if row.State != view.PersonalOffered {
			continue
		}
		p.err.printf("You wrote these instructions for another agent:\n")
		p.err.block("  ", strings.Join(row.Files, "\n"))
		use := p.agrees(ctx, "Send them to the models that you use in Belay too?", false)
		if err := ctx.Err(); err != nil {
			return err
		}
		choice := extensions.PersonalChoice{Agents: []string{row.Agent}, Use: use}
		if _, err := e.Extensions.ChoosePersonal(ctx, choice); err != nil {
			return err
		}
		p.err.in(faint).printf("`belay context personal` changes that.\n")
	}
	return nil
}
