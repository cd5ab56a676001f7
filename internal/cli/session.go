package cli

import (
	"bufio"
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"belay/internal/engine"
	"belay/internal/event"
	"belay/internal/session"
)

func (p *program) sessionCommand() *cobra.Command {
	return group("session", "Read sessions, and undo or branch any moment of them",
		command("list", "List sessions, newest first", cobra.NoArgs, p.listSessions),
		command("show SESSION", "Show a session's activity and where it stands", one("SESSION"), p.showActivity),
		command("export SESSION", "Print a session's whole log as JSON Lines", one("SESSION"), exportSession),
		command("delete SESSION", "Delete a session; its workspace is untouched", one("SESSION"), p.deleteSession),
		command("tree SESSION", "Show the checkpoints and branches of a session's family", one("SESSION"), p.showTree),
		p.checkpointCommand(), p.compareCommand(), p.branchCommand(event.Fork), p.branchCommand(event.Resume),
		command("receipts SESSION", "List every tool call and how it ended", one("SESSION"), p.showReceipts),
		p.digestCommand(), p.diffCommand(), p.restoreCommand(), p.revertCommand(),
	)
}

func (p *program) listSessions(ctx context.Context, e *engine.Engine, _ []string) error {
	list, err := e.Sessions.List(ctx)
	if err != nil {
		return err
	}
	return p.show(list, func() {
		if len(list.Sessions) == 0 {
			p.err.printf("There are no sessions yet. Try `belay demo`.\n")
		}
		for _, s := range list.Sessions {
			p.out.printf("%s  %s  %-11s  %s: %s\n", s.ID, s.CreatedAt.Local().Format(time.DateTime[:16]), s.Status, s.Workspace.Name, s.Title)
		}
	})
}

func (p *program) showActivity(ctx context.Context, e *engine.Engine, args []string) error {
	id := session.ID(args[0])
	if !p.json {
		if err := eachItem(ctx, e, id, new(0), p.out.item); err != nil {
			return err
		}
		p.out.printf("\n")
	}
	return p.showSession(e.Sessions.Get(ctx, id))
}

func exportSession(_ context.Context, e *engine.Engine, args []string) error {
	out := bufio.NewWriter(os.Stdout)
	return errors.Join(e.Sessions.Export(session.ID(args[0]), out), out.Flush())
}

func (p *program) deleteSession(ctx context.Context, e *engine.Engine, args []string) error {
	deleted, err := e.Sessions.Delete(ctx, session.ID(args[0]))
	if err != nil {
		return err
	}
	return p.show(deleted, func() { p.out.printf("Deleted session %s.\n", deleted.SessionID) })
}
