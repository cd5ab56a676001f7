package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"belay/internal/base/diff"
	"belay/internal/core/session"
	"belay/internal/service/engine"
	"belay/internal/service/files"
	"belay/internal/service/view"
)

func (p *program) diffCommand() *cobra.Command {
	var span files.Span
	var stat bool
	cmd := command("diff SESSION", "Show how the files have changed", one("SESSION"),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			return p.showDiff(ctx, e, session.ID(args[0]), span, stat)
		})
	cmd.Flags().StringVar((*string)(&span.From), "from", "",
		"the `ID` of a checkpoint or other moment (default: the start)")
	cmd.Flags().StringVar((*string)(&span.To), "to", "", "likewise an `ID` (default: the files as they are)")
	cmd.Flags().BoolVar(&stat, "stat", false, "only list the files")
	return cmd
}

func (p *program) showDiff(ctx context.Context, e *engine.Engine, id session.ID, span files.Span, stat bool) error {
	changes, err := e.Checkpoints.Changes(ctx, id, span)
	if err != nil {
		return err
	}
	if !p.json && !stat {
		for _, file := range changes.Files {
			d, err := e.Checkpoints.FileDiff(ctx, files.FileSpan{From: changes.From, To: changes.To, Path: file.Path})
			if err != nil {
				return err
			}
			p.out.fileDiff(d)
		}
	}
	return p.show(changes, func() { p.out.changes(changes) })
}

func (p *program) revertCommand() *cobra.Command {
	var span files.Span
	var hunk int
	var cmd *cobra.Command
	cmd = command("revert SESSION PATH", "Undo the change to one file, or one hunk of it", cobra.ExactArgs(2),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			id := session.ID(args[0])
			changes, err := e.Checkpoints.Changes(ctx, id, span)
			if err != nil {
				return err
			}
			hunk-- // people count from 1
			file := files.FileSpan{From: changes.From, To: changes.To, Path: filepath.ToSlash(filepath.Clean(args[1]))}
			return p.showRestoration(
				e.Checkpoints.Revert(ctx, id, files.Reversion{FileSpan: file, Hunk: given(cmd, "hunk", &hunk)}))
		})
	cmd.Flags().StringVar((*string)(&span.From), "from", "",
		"the `ID` of the moment to go back to (default: the start)")
	cmd.Flags().IntVar(&hunk, "hunk", 0, "only hunk `N`, as numbered by session diff")
	return cmd
}

var signs = map[diff.LineKind]string{diff.Same: " ", diff.Added: "+", diff.Removed: "-"}

var lineStyles = map[diff.LineKind]style{diff.Added: green, diff.Removed: red}

func (t terminal) fileDiff(d view.FileDiff) {
	t.in(bold).printf("--- a/%s\n+++ b/%s\n", d.Path, d.Path)
	if d.OldMode != d.NewMode && d.OldMode != "" && d.NewMode != "" {
		t.printf("The mode changed from %s to %s.\n", d.OldMode, d.NewMode)
	}
	if d.Binary {
		t.printf("It is not text.\n")
	}
	for i, hunk := range d.Hunks {
		t.in(cyan).printf("@@ -%d,%d +%d,%d @@ hunk %d\n", hunk.OldStart, hunk.OldLines, hunk.NewStart, hunk.NewLines,
			i+1)
		for _, line := range hunk.Lines {
			t.in(lineStyles[line.Kind]).printf("%s%s\n", signs[line.Kind], line.Text)
		}
		if hunk.Cut {
			t.printf("The rest is left out.\n")
		}
	}
	t.printf("\n")
}

func (t terminal) changes(c view.Changes) {
	for _, file := range c.Files {
		t.printf("%-8s %s  +%d -%d\n", file.Kind, file.Path, file.Added, file.Removed)
	}
	t.printf("Files changed: %d, +%d -%d\n", len(c.Files), c.Added, c.Removed)
	for _, path := range c.Others {
		t.printf("Changed by you or another program: %s\n", path)
	}
	for _, skipped := range c.Skipped {
		t.printf("Not recorded (%s): %s\n", spaced(skipped.Reason), skipped.Path)
	}
}
