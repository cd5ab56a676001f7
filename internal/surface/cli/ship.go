package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"belay/internal/base/fault"
	"belay/internal/base/userfile"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/service/engine"
	"belay/internal/service/runner"
	"belay/internal/service/shipping"
	"belay/internal/service/view"
)

func (p *program) shipCommand() *cobra.Command {
	var in shipping.ShipOrder
	var w runner.Work
	var preview, edit, resolve bool
	cmd := command("ship SESSION [--branch NAME] [--pr]", "Put a session's work on a branch", one("SESSION"),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			id := session.ID(args[0])
			if resolve {
				return p.resolve(ctx, e, id, shipping.Resolution{Work: w, ShipTarget: in.ShipTarget, For: "ship"})
			}
			if preview || edit {
				planned, err := e.Shipping.Preview(ctx, id, in.ShipTarget)
				if err != nil || preview {
					return p.showShipPreview(planned, err)
				}
				in.Message, err = editText(cmp.Or(in.Message, planned.Message))
				if err != nil {
					return err
				}
			}
			in.Permissions, in.Progress = w.Permissions, func(step string) { p.err.printf("%s…\n", step) }
			shipped, err := e.Shipping.Ship(ctx, id, in)
			if fault.CodeOf(err) == fault.Conflict {
				p.explainRefusal(ctx, e, id, in)
			}
			if err != nil {
				return err
			}
			return p.show(shipped, func() { p.out.shipment(shipped.Shipment) })
		})
	cmd.Long = "Put a session's work on a branch of your repository, or bring that branch up to date.\n" +
		"Your checkout, your index and your other branches stay as they are."
	flags := cmd.Flags()
	flags.StringVar(&in.Branch, "branch", "", "the branch's `NAME` (default: made from the session's title)")
	flags.StringVar(&in.Base, "base", "", "the `BRANCH` to put it on top of (default: the one that the work began on)")
	flags.StringVarP(&in.Message, "message", "m", "", "the `TEXT` for the commit of what the agent left uncommitted")
	flags.BoolVar(&edit, "edit", false, "edit that message first, in Git's editor")
	flags.BoolVar(&in.PullRequest, "pr", false, "push the branch, and open a pull request with gh or glab")
	flags.StringVar((*string)(&in.Hooks), "hooks", "",
		"`run` or skip Git's hooks (default: run them, unless the agent has changed one)")
	flags.BoolVar(&preview, "dry-run", false, "only show what would be shipped")
	flags.BoolVar(&resolve, "resolve", false, "give a conflict with the base to the agent, as a new goal")
	modelFlags(cmd, &w)
	cmd.MarkFlagsMutuallyExclusive("dry-run", "edit", "resolve")
	cmd.MarkFlagsMutuallyExclusive("pr", "resolve")
	return cmd
}

func (p *program) resolve(ctx context.Context, e *engine.Engine, id session.ID, in shipping.Resolution) error {
	return p.work(ctx, e, "", true, func() (view.Session, error) { return e.Shipping.Resolve(ctx, id, in) })
}

// explainRefusal shows what stands in the way, and the flags that get past it.
func (p *program) explainRefusal(ctx context.Context, e *engine.Engine, id session.ID, in shipping.ShipOrder) {
	planned, _ := e.Shipping.Preview(ctx, id, in.ShipTarget) // the refusal itself follows
	if len(planned.Conflicts) > 0 {
		p.err.conflicts(planned.Conflicts, cmp.Or(planned.Base, "the base"))
		p.err.printf("To have the agent resolve it: belay ship %s --resolve\n", id)
	} else if len(planned.ChangedHooks) > 0 && in.Hooks == "" {
		p.err.printf("To go on, add --hooks run or --hooks skip.\n")
	}
}

func (p *program) showShipPreview(v shipping.ShipPreview, err error) error {
	if err != nil {
		return err
	}
	return p.show(v, func() {
		p.out.printf("Branch:  %s, %s\n", v.Branch, placeOn(cmp.Or(v.Base, "the commit that it began at"), v.Behind))
		for _, subject := range v.Commits {
			p.out.printf("Keeps:   %s\n", subject)
		}
		p.out.printf("Message: %s\n", firstLine(v.Message))
		for _, file := range v.Changes.Files {
			p.out.printf("%-8s %s  +%d -%d\n", file.Kind, file.Path, file.Added, file.Removed)
		}
		p.out.conflicts(v.Conflicts, cmp.Or(v.Base, "the base"))
		for _, hook := range v.ChangedHooks {
			p.out.in(yellow).printf("The agent has changed %s, which Git would run.\n", hook)
		}
		if v.Checks {
			p.out.printf("These files are not those that were checked, so the checks would run again.\n")
		}
	})
}

func placeOn(base string, behind bool) string {
	if behind {
		return "behind " + base + " (it has commits of yours, so it is not rebased)"
	}
	return "on top of " + base
}

func (t terminal) shipment(made event.Shipment) {
	t.printf("Branch:  %s at %s, %s; %d changed, +%d -%d\n", made.Branch, made.Commit[:12],
		placeOn(cmp.Or(made.Base, made.BaseCommit[:12]), made.Behind), made.Changed, made.Added, made.Removed)
	t.printf("Verdict: ")
	t.in(map[bool]style{true: green, false: yellow}[made.Verdict == goal.Proven]).printf("%s\n", made.Verdict)
	if made.Reason != nil {
		t.printf("Reason:  %s\n", strings.ReplaceAll(made.Reason.Message, "\n", "\n         "))
	}
	for _, note := range made.Notes {
		t.in(yellow).printf("%s\n", note)
	}
	switch {
	case made.Pushed != made.Commit:
	case made.PullRequest:
		t.printf("Pull request: %s\n", made.URL)
	case strings.HasPrefix(made.URL, "http"):
		t.printf("Pushed. To open a pull request: %s\n", made.URL)
	default:
		t.printf("Pushed to %s.\n", made.URL)
	}
}

// conflicts shows both sides of each. mine names the side that is not the agent's.
func (t terminal) conflicts(conflicts []view.Conflict, mine string) {
	for _, conflict := range conflicts {
		t.in(yellow).printf("%-8s %s (%s)\n", "conflict", conflict.Path, spaced(conflict.Reason))
		for _, clash := range conflict.Clashes {
			t.in(faint).printf("  at line %d, %s has:\n", clash.Line, mine)
			t.block("    ", clash.Mine)
			t.in(faint).printf("  and the agent has:\n")
			t.block("    ", clash.Theirs)
		}
	}
}

// editText lets the user change a text in the editor that Git would use.
func editText(text string) (string, error) {
	if !interactive() {
		return "", fault.New(fault.Invalid, "--edit needs a terminal. Give the text with --message.")
	}
	file, err := os.CreateTemp("", "belay-*-COMMIT_EDITMSG")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	// Git runs an alias through its own shell, as it does its editor, and adds the arguments.
	editor := exec.Command("git", "-c", `alias.belay-edit=!f() { eval "$(git var GIT_EDITOR)" '"$1"'; }; f`,
		"belay-edit", file.Name())
	editor.Dir, editor.Stdin, editor.Stdout, editor.Stderr = os.TempDir(), os.Stdin, os.Stderr, os.Stderr
	if err := editor.Run(); err != nil {
		return "", fault.New(fault.Invalid, "The editor failed (%w), so nothing was shipped.", err)
	}
	edited, err := userfile.Text(file.Name(), 1<<20)
	if err == nil && strings.TrimSpace(edited) == "" {
		err = fault.New(fault.Invalid, "The message is empty, so nothing was shipped.")
	}
	return edited, err
}
