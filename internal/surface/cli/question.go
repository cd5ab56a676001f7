package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"belay/internal/base/fault"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/service/engine"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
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
	var in sessions.Response
	var content string
	cmd := command("answer ID [--content JSON | --decline]", "Answer a question", one("ID"),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			if content == "" && !in.Decline && interactive() {
				return p.answerAtTerminal(ctx, e, args[0])
			}
			if content != "" && !json.Valid([]byte(content)) {
				return fault.New(
					fault.Invalid,
					`--content is not JSON. An approval takes {"decision": "once"}, and a form an object of its fields.`,
				)
			} else if content != "" {
				in.Content = json.RawMessage(content)
			}
			q, err := e.Questions.Answer(ctx, args[0], in)
			if err != nil {
				return err
			}
			return p.showAnswered(ctx, e, q)
		})
	cmd.Long = "Answer a question. In a terminal, with neither flag, this shows its form and offers to go on."
	cmd.Flags().StringVar(&content, "content", "", "the answer, as `JSON` that fits the question's schema")
	cmd.Flags().BoolVar(&in.Decline, "decline", false, "refuse; for an approval, deny it")
	return cmd
}

func (p *program) showAnswered(ctx context.Context, e *engine.Engine, q view.Question) error {
	v, err := e.Sessions.Get(ctx, q.SessionID)
	if err != nil {
		return err
	}
	return p.show(q, func() { p.out.printf("Answered.\n"); p.out.session(v) })
}

// answerAtTerminal shows a question's form, and then offers to go on with work that stood still for it.
func (p *program) answerAtTerminal(ctx context.Context, e *engine.Engine, id string) error {
	list, err := e.Questions.List(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(list.Questions, func(q view.Question) bool { return q.ID == id })
	if at < 0 {
		return fault.New(fault.NotFound, "There is no open question %q. `belay question list` shows them.", id)
	}
	var form asker
	form.present(p.err, list.Questions[at:])
	for form.shown != nil {
		line, given := nextLine(ctx)
		if !given {
			p.exit = exitInterrupted
			return nil
		}
		if err := form.answer(ctx, e, p.err, line); err != nil {
			return err
		}
	}
	v, err := e.Sessions.Get(ctx, list.Questions[at].SessionID)
	if err != nil {
		return err
	}
	if form.answered == nil {
		return fault.New(fault.Conflict, "Your answer was not taken.")
	}
	if !form.answered.Continues ||
		!p.agrees(ctx, fmt.Sprintf("Go on now, in the %s mode as before?", v.LastMode), true) {
		return p.showAnswered(ctx, e, *form.answered)
	}
	isGoal := v.Goal != nil && v.Goal.Phase != goal.Complete
	return p.work(ctx, e, v.SessionID, isGoal, func() (view.Session, error) {
		return e.Sessions.Continue(ctx, v.SessionID, runner.Work{Permissions: v.LastMode})
	})
}

var askedTo = map[permission.Effect]string{
	permission.Read: "read", permission.Write: "change", permission.Execute: "run", permission.Fetch: "fetch",
	permission.Call: "call", permission.Note: "use",
}

// asks prints what a question is about.
func (t terminal) asks(q view.Question) {
	who := cmp.Or(q.Origin.Name, "The agent")
	switch approval := q.Approval; {
	case q.Form != nil:
		t.in(yellow).printf("%s asks:\n", who)
		t.block("    ", q.Form.Message)
		return
	case approval.Outside:
		t.in(yellow).printf("%s asks to run, outside the sandbox:\n", who)
		t.block("    ", approval.Subject)
	case approval.Effect == permission.Execute:
		t.in(yellow).printf("%s asks to run:\n", who)
		t.block("    ", approval.Subject)
	default:
		t.in(yellow).printf("%s asks to %s %s:\n", who, askedTo[approval.Effect], approval.Subject)
		t.block("    ", approval.Arguments)
		for line := range strings.Lines(approval.Diff) {
			t.in(map[byte]style{'+': green, '-': red}[line[0]]).block("    ", line)
		}
	}
	t.block("", q.Approval.Reason)
}

// question prints all of a question, for an answer by `question answer`.
func (t terminal) question(q view.Question) {
	t.asks(q)
	if q.Form != nil {
		for _, field := range q.Form.Fields {
			t.printf("%s  ", field.Name)
			t.field(field, q.Form.Message)
		}
	}
	if q.PutOff && q.Waiting {
		t.printf("The work goes on without it meanwhile.\n")
	}
	if !q.Waiting {
		t.printf("Nothing is waiting for it now. Your answer is given when the session goes on.\n")
	}
}

func (t terminal) field(f question.Field, message string) {
	hints := []string{
		cmp.Or(f.Format, map[string]string{
			"string": "text", "array": "several, with commas", "boolean": "yes or no",
		}[f.Type], f.Type),
	}
	if f.Type == "string" && f.Options != nil {
		hints[0] = "one"
	}
	if f.Default != nil {
		hints = append(hints, fmt.Sprintf("default %v", f.Default))
	} else if !f.Required {
		hints = append(hints, "optional")
	}
	if f.Title == message {
		f.Title = "Your answer"
	}
	t.printf("%s (%s)\n", strings.TrimSpace(f.Title+" "+f.Description), strings.Join(hints, "; "))
	for i, option := range f.Options {
		if option.Value != option.Title {
			option.Title += " [" + option.Value + "]"
		}
		t.printf("  %d. %s\n", i+1, strings.TrimSpace(option.Title+"  "+option.Description))
	}
}

func sampleAnswer(q view.Question) string {
	switch {
	case q.Form == nil:
		return `'{"decision": "once"}'`
	case len(q.Form.Fields) == 0:
		return "'{}'"
	default:
		return fmt.Sprintf("'{%q: …}'", q.Form.Fields[0].Name)
	}
}
