package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"belay/internal/base/fault"
	"belay/internal/core/session"
	"belay/internal/service/contexts"
	"belay/internal/service/engine"
	"belay/internal/service/view"
)

func (p *program) contextCommand() *cobra.Command {
	return group("context", "See and control what the model is told",
		command("show SESSION", "Show the size of what the model receives", one("SESSION"), p.showContext),
		command("request SESSION", "Print the last request that the model answered", one("SESSION"), p.showRequest),
		p.instructionsCommand(), p.personalCommand(), p.memoryCommand(),
	)
}

func (p *program) showContext(ctx context.Context, e *engine.Engine, args []string) error {
	c, err := e.Sessions.Context(ctx, session.ID(args[0]))
	if err != nil {
		return err
	}
	return p.show(c, func() {
		p.out.printf(
			"About %d of %d tokens\n%8d  prompt and tools\n%8d  instructions\n%8d  memory\n%8d  conversation\n",
			c.Total, c.Window, c.PromptAndTools, c.Instructions, c.Memory, c.Conversation)
	})
}

func (p *program) showRequest(ctx context.Context, e *engine.Engine, args []string) error {
	r, err := e.Sessions.LastRequest(ctx, session.ID(args[0]))
	if err != nil {
		return err
	}
	return p.show(r, func() {
		p.out.printf("── tools\n")
		for _, tool := range r.Tools {
			p.out.printf("%s: %s\n", tool.Name, tool.Description)
		}
		p.out.printf("\n── system\n%s\n", r.System)
		for _, m := range r.Messages {
			p.out.printf("\n── %s\n", m.Role)
			p.out.block("", m.Text)
			for _, call := range m.Calls {
				p.out.printf("%s %s\n", call.Name, call.Arguments)
			}
		}
	})
}

// instructionsCall is the flags of `context instructions`.
type instructionsCall struct {
	contexts.InstructionsQuery
	seen                contexts.Fingerprints
	confirm, keep, text bool
	ignore              string
}

func (p *program) instructionsCommand() *cobra.Command {
	var c instructionsCall
	cmd := command("instructions (--workspace DIR | --session ID)",
		"Show project instructions, and confirm changes to them", cobra.NoArgs,
		func(ctx context.Context, e *engine.Engine, _ []string) error {
			v, err := c.run(ctx, e.Instructions)
			if err != nil {
				return err
			}
			if v.Problem != nil {
				return fault.ForFile(v.Problem.File,
					fault.New(v.Problem.Code, "%s The session goes on with its pinned instructions.",
						v.Problem.Message))
			}
			return p.show(v, func() { p.out.instructions(v, c) })
		})
	flags := cmd.Flags()
	flags.StringVar(&c.Workspace, "workspace", "", "read the instructions in `DIR` (default: the current folder)")
	flags.StringVar((*string)(&c.Session), "session", "", "compare the pin of the session with this `ID` to the disk")
	flags.StringVar(&c.Target, "target", "", "explain which rules apply to this `PATH`")
	flags.IntVar(&c.Revision, "revision", 0, "show revision `N` of the session's pin")
	flags.BoolVar(&c.text, "text", false, "print each file's text too")
	flags.BoolVar(&c.confirm, "confirm", false, "pin what is on disk; needs both fingerprints")
	flags.BoolVar(&c.keep, "keep", false, "keep the pin, and stop warning of this change; needs both fingerprints")
	flags.StringVar(&c.seen.Pinned, "expected-fingerprint", "", "the pinned fingerprint (`F`) that you reviewed")
	flags.StringVar(&c.seen.Live, "expected-live-fingerprint", "", "the fingerprint (`F`) on disk that you reviewed")
	flags.StringVar(&c.ignore, "ignore", "", "add this `FILE` to the workspace's .belay/instructions.ignore")
	return cmd
}

func (c *instructionsCall) run(ctx context.Context, o contexts.Instructions) (view.Instructions, error) {
	if c.Session == "" {
		c.Workspace = cmp.Or(c.Workspace, ".")
	}
	decides, reviewed := c.confirm || c.keep, c.seen.Pinned != "" && c.seen.Live != ""
	var err error
	switch {
	case (c.confirm && c.keep) || (decides && (c.Session == "" || c.Workspace != "" || !reviewed)) ||
		(!decides && c.seen != contexts.Fingerprints{}):
		err = fault.New(fault.Invalid,
			"Give --confirm or --keep together with --session, --expected-fingerprint and --expected-live-fingerprint.")
	case c.ignore != "" && c.Session != "":
		err = fault.New(fault.Invalid, "--ignore changes a workspace. Give it without --session.")
	case c.confirm:
		_, err = o.Refresh(ctx, c.Session, c.seen)
	case c.keep:
		_, err = o.Keep(ctx, c.Session, c.seen)
	case c.ignore != "":
		_, err = o.Ignore(ctx, contexts.IgnoredFile{Workspace: c.Workspace, Path: c.ignore})
	}
	if err != nil {
		return view.Instructions{}, err
	}
	return o.Get(ctx, c.InstructionsQuery)
}

func (t terminal) instructions(v view.Instructions, c instructionsCall) {
	set := cmp.Or(v.Pinned, v.Live)
	if v.Pinned != nil {
		t.printf("Pinned: revision %d of %d, %s\n", set.Revision, len(v.Revisions), set.Fingerprint)
	} else {
		t.printf("On disk in %s: %s\n", v.Workspace, set.Fingerprint)
	}
	if len(set.Sources) == 0 {
		t.printf("There are no instruction files. Belay reads AGENTS.md and CLAUDE.md, among others.\n")
	}
	for _, source := range set.Sources {
		t.printf("%s (about %d tokens)\n    %s\n", source.Path, source.Tokens, source.WhyEffective)
		if source.Redacted {
			t.printf("    What looked like a secret was removed.\n")
		}
		if c.text {
			t.block("    │ ", source.Text)
		}
	}
	for _, note := range set.Notes {
		t.printf("Note: %s: %s\n", note.Path, note.Message)
	}
	if !v.Stale {
		return
	}
	t.printf("\nThe instructions on disk differ. The agent still follows the pinned ones.\n")
	for _, change := range v.Changes {
		t.printf("%s (%s)\n", change.Path, change.Kind)
		t.block("    ", change.Diff)
	}
	t.printf("To use them:\n  belay context instructions --session %s --confirm --expected-fingerprint %s "+
		"--expected-live-fingerprint %s\n",
		c.Session, v.Revisions[len(v.Revisions)-1].Fingerprint, v.Live.Fingerprint)
}
