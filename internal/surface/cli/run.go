package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"belay/internal/core/session"
	"belay/internal/service/engine"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
)

// workFlags adds the flags of every command that starts work.
func workFlags(cmd *cobra.Command, w *runner.Work) {
	cmd.Flags().StringVar(&w.Workspace, "workspace", "",
		"the `DIR` to work in (default: the current folder, or the session's own)")
	modelFlags(cmd, w)
}

// modelFlags adds those that say how to work, but not where.
func modelFlags(cmd *cobra.Command, w *runner.Work) {
	cmd.Flags().StringVar(&w.Model, "model", "",
		"the model or pool, as `NAME`, PROVIDER:NAME, pool:NAME or acp:AGENT (default: "+
			"the session's, or the settings')")
	cmd.Flags().StringVar((*string)(&w.Permissions), "permissions", "",
		"the `MODE`: read-only, ask, auto or full (default: the settings', else ask)")
	cmd.Flags().StringArrayVar(&w.Allow, "allow", nil, "an allow `RULE` for this work alone; repeat for more")
	cmd.Flags().
		StringArrayVar(&w.Folders, "add-dir", nil, "a further `DIR` that this work may write to; repeat for more")
}

// here makes the current folder the workspace of a new session.
func here(w runner.Work, id session.ID) runner.Work {
	if id == "" {
		w.Workspace = cmp.Or(w.Workspace, ".")
	}
	return w
}

func (p *program) runCommand() *cobra.Command {
	var id session.ID
	var w runner.Work
	var wait bool
	var attach []string
	var prompt *textInput
	var choose func(context.Context, *engine.Engine) error
	promptUnlessContinuing := func(cmd *cobra.Command, args []string) error {
		if (id != "" || cmd.Flags().Changed("continue")) && len(args)+len(attach) == 0 {
			return nil
		}
		return prompt.accepts(cmd, args)
	}
	cmd := p.workCommand("run [--session ID | --continue] PROMPT", "Send the agent a message, with no goal",
		promptUnlessContinuing, func(ctx context.Context, e *engine.Engine, args []string) error {
			if err := choose(ctx, e); err != nil {
				return err
			}
			attachments, err := sessions.ReadAttachments(attach)
			if err != nil {
				return err
			}
			text, err := prompt.read(args, id != "" && len(args) == 0 && prompt.file == "", p.err)
			if err != nil {
				return err
			}
			return p.work(ctx, e, id, false, func() (view.Session, error) {
				if text == "" && len(args)+len(attachments) == 0 {
					return e.Sessions.Continue(ctx, id, w)
				}
				return e.Sessions.Send(ctx, id, sessions.Message{
					Work: here(w, id), Text: text, Wait: wait, Attachments: attachments,
				})
			})
		})
	cmd.Long = "Send the agent a message, and print its answer.\n" +
		"With --session and no PROMPT, go on after a crash, a failure or an answered question."
	choose, prompt = sessionFlags(cmd, &id, &w), textFlag(cmd, "PROMPT", sessions.MaxMessage)
	cmd.Flags().BoolVar(&wait, "wait", false,
		"if the session is running, queue the message for the next turn instead of steering this one")
	cmd.Flags().StringArrayVar(&attach, "attach", nil,
		"an image or a text `FILE` to send with the message; may be repeated")
	workFlags(cmd, &w)
	detachable(p, cmd, p.announceDetached)
	return cmd
}

func (p *program) demoCommand() *cobra.Command {
	return command("demo", "Watch a scripted model work on a sample project; needs no key", cobra.NoArgs,
		func(ctx context.Context, e *engine.Engine, _ []string) error {
			p.err.printf("This is a demo. The model is scripted; the tools, the checks and the storage are real.\n")
			return p.work(ctx, e, "", true, func() (view.Session, error) { return e.Goals.Demo(ctx) })
		})
}
