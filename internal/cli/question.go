package cli

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"belay/internal/engine"
	"belay/internal/fault"
)

func (p *program) questionCommand() *cobra.Command {
	return group("question", "List and answer what agents are asking",
		command("list", "List the open questions of every session", cobra.NoArgs, p.listQuestions), p.answerCommand())
}

func (p *program) listQuestions(ctx context.Context, e *engine.Engine, _ []string) error {
	list, err := e.Questions.List(ctx)
	if err != nil {
		return err
	}
	return p.show(list, func() {
		if len(list.Questions) == 0 {
			p.err.printf("There are no open questions.\n")
		}
		for _, q := range list.Questions {
			p.out.printf("%s  ", q.ID)
			p.out.question(q)
		}
	})
}

func (p *program) answerCommand() *cobra.Command {
	var in engine.Response
	var content string
	cmd := command("answer ID (--content JSON | --decline)", "Answer a question", one("ID"),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			if content != "" {
				decoder := json.NewDecoder(strings.NewReader(content))
				decoder.DisallowUnknownFields()
				if err := decoder.Decode(&in.Content); err != nil {
					return fault.New(fault.Invalid, `--content cannot be read (%w). An approval takes {"decision": "once"}, "session" or "deny".`, err)
				}
			}
			q, err := e.Questions.Answer(ctx, args[0], in)
			if err != nil {
				return err
			}
			v, err := e.Sessions.Get(ctx, q.SessionID)
			if err != nil {
				return err
			}
			return p.show(q, func() { p.out.printf("Answered.\n"); p.out.session(v) })
		})
	cmd.Example = `  belay question answer ID --content '{"decision": "once"}'
  belay question answer ID --content '{"decision": "deny", "reason": "Use the Makefile"}'`
	cmd.Flags().StringVar(&content, "content", "", "the answer, as `JSON` that fits the question's schema")
	cmd.Flags().BoolVar(&in.Decline, "decline", false, "refuse; for an approval, deny it")
	return cmd
}
