package cli

import (
	"context"

	"github.com/spf13/cobra"

	"belay/internal/core/session"
	"belay/internal/service/engine"
	"belay/internal/service/files"
	"belay/internal/service/view"
)

const restoreAllUsage = "also restore the files that you or another program changed"

// withConsent makes a change to files if the user says yes, by flag or at the
// terminal, and otherwise only previews it.
func (p *program) withConsent(
	ctx context.Context, yes bool, change func(files.Consent) (view.Restoration, error),
) (view.Restoration, error) {
	preview, err := change(files.Consent{Confirm: yes})
	if err != nil || yes || len(preview.Steps) == 0 || !interactive() {
		return preview, err
	}
	p.err.steps(preview)
	if p.agrees(ctx, "Make these changes? They can be undone.", false) {
		return change(files.Consent{Confirm: true, Expected: preview.Current})
	}
	if ctx.Err() != nil {
		p.exit = exitInterrupted
	}
	return preview, nil
}

func (p *program) restoreCommand() *cobra.Command {
	var in files.RestoreOrder
	var yes bool
	cmd := command("restore CHECKPOINT",
		"Undo the agent's changes to files and Git since a checkpoint; previews unless you say yes", one("CHECKPOINT"),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			return p.showRestoration(p.withConsent(ctx, yes, func(c files.Consent) (view.Restoration, error) {
				in.Consent = c
				return e.Checkpoints.Restore(ctx, session.Moment(args[0]), in)
			}))
		})
	cmd.Flags().BoolVar(&yes, "yes", false, "restore without asking")
	cmd.Flags().BoolVar(&in.All, "all", false, restoreAllUsage)
	cmd.Flags().StringArrayVar(&in.Paths, "path", nil,
		"only this file or folder (`PATH`, from the workspace's root), or .git for Git's state; repeat for more")
	cmd.Flags().StringVar((*string)(&in.Session), "session", "",
		"record it in the session with this `ID` (default: the checkpoint's own)")
	return cmd
}

func (p *program) snapshotsCommand() *cobra.Command {
	storage := func(measure func(files.Checkpoints, context.Context) (files.Storage, error)) action {
		return func(ctx context.Context, e *engine.Engine, _ []string) error {
			s, err := measure(e.Checkpoints, ctx)
			if err != nil {
				return err
			}
			const mebibyte = 1 << 20
			return p.show(s, func() {
				p.out.printf("Snapshots: %d, in %.1f of %.0f MiB\n", s.Snapshots, float64(s.Bytes)/mebibyte,
					float64(s.Limit)/mebibyte)
				for _, dir := range s.Orphans {
					p.out.printf("Left %s, which has no session but holds work. Delete it yourself.\n", dir)
				}
			})
		}
	}
	return group("snapshots", "See and free the room that snapshots take",
		command("usage", "Show how much room they take", cobra.NoArgs, storage(files.Checkpoints.Storage)),
		command("clean", "Remove those that nothing needs", cobra.NoArgs, storage(files.Checkpoints.Clean)))
}

func (p *program) showRestoration(v view.Restoration, err error) error {
	if err != nil {
		return err
	}
	return p.show(v, func() { p.out.restoration(v) })
}

func (t terminal) restoration(v view.Restoration) {
	t.steps(v)
	switch {
	case len(v.Steps) == 0:
		t.printf("There is nothing to change in %s.\n", v.Workspace)
	case v.Done:
		t.printf("Done in %s. To undo it: belay session restore %s\n", v.Workspace, v.Undo)
	default:
		t.printf("Nothing was changed in %s. Add --yes to do this.\n", v.Workspace)
	}
}

func (t terminal) steps(v view.Restoration) {
	const byOthers = "changed by you or another program"
	for _, step := range v.Steps {
		switch {
		case step.Git != nil:
			for _, change := range step.Git {
				t.printf("%-8s %s\n", "git", change)
			}
		case step.AsOthersLeftIt:
			t.printf("%-8s %s (as you last left it)\n", step.Action, step.Path)
		case step.ChangedByOthers:
			t.printf("%-8s %s (%s)\n", step.Action, step.Path, byOthers)
		default:
			t.printf("%-8s %s\n", step.Action, step.Path)
		}
	}
	for _, step := range v.Spared {
		t.printf("%-8s %s (%s, so any work of the agent's in it stays; --all would %s it)\n", "keep", step.Path,
			byOthers, step.Action)
	}
	for _, left := range v.Left {
		if left.Gone {
			t.printf("%-8s %s (%s; it was not kept)\n", "missing", left.Path, spaced(left.Reason))
		} else {
			t.printf("%-8s %s (%s)\n", "leave", left.Path, spaced(left.Reason))
		}
	}
	for _, problem := range v.GitProblems {
		t.printf("%-8s %s\n", "leave", problem)
	}
	for _, loss := range v.NotCarried {
		t.printf("%-8s %s %s (only in the worktree)\n", "leave", loss.Kind, loss.Name)
	}
	t.conflicts(v.Conflicts, "your folder")
	if len(v.Conflicts) > 0 {
		t.printf("Those files stay as you have them. To settle them: --conflicts mine, theirs, markers or agent\n")
	}
}
