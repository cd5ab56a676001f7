package cli

import (
	"bufio"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/service/engine"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
)

func (p *program) sessionCommand() *cobra.Command {
	return group("session", "Find and read sessions, and undo or branch any moment of them",
		p.listCommand(), p.searchCommand(),
		p.showCommand(),
		command("export SESSION", "Print a session's whole log as JSON Lines", one("SESSION"), exportSession),
		command("delete SESSION", "Delete a session; its workspace is untouched", one("SESSION"), p.deleteSession),
		command("tree SESSION", "Show the checkpoints and branches of a session's family", one("SESSION"), p.showTree),
		p.checkpointCommand(), p.compareCommand(), p.branchCommand(event.Fork), p.branchCommand(event.Resume),
		command("receipts SESSION", "List every tool call and how it ended", one("SESSION"), p.showReceipts),
		command("compact SESSION", "Replace the earlier conversation with a summary; the log keeps all of it",
			one("SESSION"), p.compact),
		command("rename SESSION TITLE", "Give a session another title", cobra.ExactArgs(2),
			func(ctx context.Context, e *engine.Engine, args []string) error {
				return p.showSession(e.Sessions.Rename(ctx, session.ID(args[0]), sessions.RenameInput{Title: args[1]}))
			}),
		command("archive SESSION", "Take a session out of the list; search still finds it", one("SESSION"),
			p.archiveSession),
		command("unarchive SESSION", "Bring a session back from the archive", one("SESSION"), p.unarchiveSession),
		p.digestCommand(), p.diffCommand(), p.restoreCommand(), p.revertCommand(),
	)
}

func (p *program) showCommand() *cobra.Command {
	var follow bool
	cmd := command("show SESSION", "Show a session's activity and where it stands", one("SESSION"),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			f := follower{program: p, engine: e, id: session.ID(args[0]), isGoal: true}
			show := p.out.item
			if p.json {
				show = func(view.Item) {}
			}
			if follow || !p.json {
				if err := eachItem(ctx, e, f.id, &f.seen, show); err != nil {
					return err
				}
			}
			if follow {
				if err := f.watch(ctx); err != nil || p.exit == exitInterrupted {
					return err
				}
			}
			if !p.json {
				p.out.printf("\n")
			}
			return p.showSession(e.Sessions.Get(ctx, f.id))
		})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "stay until its work ends, wherever that runs")
	return cmd
}

func exportSession(_ context.Context, e *engine.Engine, args []string) error {
	out := bufio.NewWriter(&jsonWriter{w: os.Stdout})
	return errors.Join(e.Sessions.Export(session.ID(args[0]), out), out.Flush())
}

func (p *program) deleteSession(ctx context.Context, e *engine.Engine, args []string) error {
	deleted, err := e.Sessions.Delete(ctx, session.ID(args[0]))
	if err != nil {
		return err
	}
	return p.show(deleted, func() { p.out.printf("Deleted session %s.\n", deleted.SessionID) })
}

func (p *program) compact(ctx context.Context, e *engine.Engine, args []string) error {
	f := follower{program: p, engine: e, id: session.ID(args[0])}
	before, err := e.Sessions.Get(ctx, f.id)
	if err == nil {
		_, err = e.Sessions.Compact(ctx, f.id)
	}
	f.seen = before.Seq
	if err != nil {
		return err
	}
	err = f.follow(ctx, e.Sessions.Done(f.id))
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	after, err := e.Sessions.Get(ctx, f.id)
	if err != nil {
		return err
	}
	if err := f.printActivity(ctx); err != nil {
		return err
	}
	if after.Failure != nil {
		return fault.New(after.Failure.Code, "%s", after.Failure.Message)
	}
	return p.show(after, func() {
		if after.Running {
			p.err.printf("Another Belay is running this session. It compacts after the current step.\n")
		}
	})
}
