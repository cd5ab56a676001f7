package cli

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"belay/internal/base/fault"
	"belay/internal/core/session"
	"belay/internal/service/engine"
	"belay/internal/service/files"
	"belay/internal/service/recording"
	"belay/internal/service/runner"
	"belay/internal/service/shipping"
	"belay/internal/service/view"
)

func (p *program) worktreeCommand() *cobra.Command {
	var removal files.RemovalOrder
	remove := command("remove SESSION", "Delete a worktree, unless work would be lost with it", one("SESSION"),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			v, err := e.Checkpoints.RemoveWorktree(ctx, session.ID(args[0]), removal)
			if err != nil {
				return err
			}
			return p.show(v, func() {
				p.out.printf("Removed the worktree. `belay session tree %s` shows its last checkpoint.\n", v.SessionID)
			})
		})
	remove.Flags().BoolVar(&removal.Force, "force", false, "also delete commits and ignored files that only it has")
	open := command("open SESSION [FILE]", "Open a session's folder, or a file in it, in your editor",
		cobra.RangeArgs(1, 2), func(ctx context.Context, e *engine.Engine, args []string) error {
			opened, err := e.Checkpoints.OpenInEditor(
				ctx,
				session.ID(args[0]),
				files.Opening{Path: path.Join(args[1:]...)},
			)
			if err != nil {
				return err
			}
			return p.show(opened, func() { p.out.printf("%s\n", opened.Path) })
		})
	return group("worktree", "List, apply or remove the private copies that sessions work in",
		command("list", "List the worktrees", cobra.NoArgs, p.listWorktrees), p.applyCommand(), open, remove)
}

func (p *program) listWorktrees(ctx context.Context, e *engine.Engine, _ []string) error {
	list, err := e.Checkpoints.Worktrees(ctx)
	if err != nil {
		return err
	}
	return p.show(list, func() {
		if len(list.Worktrees) == 0 {
			p.err.printf("There are no worktrees.\n")
		}
		for _, tree := range list.Worktrees {
			standing := fmt.Sprintf("%s; %d changed", spaced(tree.Status), tree.Changed)
			if tree.Applied {
				standing += "; applied"
			}
			if tree.Branch != "" {
				standing += "; shipped to " + tree.Branch
			}
			p.out.printf("%s  %s: %s (%s)\n  %s\n", tree.SessionID, filepath.Base(tree.Project), tree.Title, standing,
				tree.Path)
		}
	})
}

func (p *program) applyCommand() *cobra.Command {
	var in files.ApplyOrder
	var w runner.Work
	var yes bool
	var conflicts string
	cmd := command("apply SESSION", "Bring a worktree's work into your folder; previews unless you say yes",
		one("SESSION"),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			id := session.ID(args[0])
			if conflicts == "agent" {
				return p.resolve(ctx, e, id, shipping.Resolution{Work: w, For: "apply"})
			}
			in.Otherwise = recording.Choice(conflicts)
			v, err := p.withConsent(ctx, yes, func(c files.Consent) (view.Restoration, error) {
				in.Consent = c
				return e.Checkpoints.Apply(ctx, id, in)
			})
			if fault.CodeOf(err) == fault.NotFound && strings.Contains(err.Error(), "moved") {
				p.err.printf("To name its new place, add --workspace DIR.\n")
			}
			if v.Done && len(v.Conflicts) > 0 {
				p.exit = exitConflict
			}
			return p.showRestoration(v, err)
		})
	cmd.Flags().BoolVar(&yes, "yes", false, "apply without asking")
	cmd.Flags().StringVar(&conflicts, "conflicts", "",
		"the `CHOICE` where both changed the same lines: mine, theirs, markers, or agent for a new goal")
	cmd.Flags().StringVar(&in.MovedTo, "workspace", "", "the `DIR` to which you have moved your folder, if you have")
	modelFlags(cmd, &w)
	return cmd
}
