package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"belay/internal/service/engine"
	"belay/internal/surface/acpserver"
)

func (p *program) acpCommand() *cobra.Command {
	o := acpserver.Options{Version: version()}
	cmd := &cobra.Command{
		Use: "acp", Short: "Be the agent in an editor that speaks the Agent Client Protocol", Args: cobra.NoArgs,
		Long: "Speak version 1 of the Agent Client Protocol on standard input and output.\n" +
			"An editor starts this command; it ends when its input does.",
		RunE: withEngine(true, func(ctx context.Context, e *engine.Engine, _ []string) error {
			// Or a write to an editor that has gone would end the process before its work is put away.
			outliveTerminal()
			return acpserver.Serve(ctx, e, os.Stdin, os.Stdout, o)
		}),
	}
	var login bool
	serve := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if login {
			return p.setUpForEditor(cmd)
		}
		return serve(cmd, args)
	}
	cmd.Flags().BoolVar(&login, "login", false, "set up a provider at the terminal, and end; editors run this")
	cmd.Flags().StringVar(&o.Model, "model", "",
		"the model or pool of new sessions, as `NAME`, PROVIDER:NAME, pool:NAME or acp:AGENT (default: the settings')")
	cmd.Flags().StringVar((*string)(&o.Permissions), "permissions", "",
		"the `MODE` that sessions start in: read-only, ask, auto or full (default: the settings', else ask)")
	return cmd
}
