package cli

import (
	"context"
	"fmt"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"belay/internal/core/session"
	"belay/internal/service/attempts"
	"belay/internal/service/engine"
	"belay/internal/service/view"
)

// startAttempts stays with all attempts until they have been compared.
func (p *program) startAttempts(ctx context.Context, e *engine.Engine, in attempts.NewAttempts) error {
	outliveTerminal()
	set, err := e.Attempts.Start(ctx, in)
	if err != nil {
		return err
	}
	if p.detached {
		return p.stayWith(ctx, e, set)
	}
	shown := map[session.ID]string{}
	var form asker
	rested := restOf(ctx, e)
	for resting := false; !resting; {
		var lines <-chan []byte
		if form.shown != nil {
			lines = typedKeys()
		}
		select {
		case <-rested:
			resting = true
		case line, open := <-lines:
			if !open {
				form = asker{deaf: true}
			} else if err := form.answer(ctx, e, p.err, string(line)); err != nil {
				return err
			}
		case <-time.After(time.Second / 2):
		}
		set, err = e.Attempts.Get(context.WithoutCancel(ctx), set.SessionID)
		if err != nil {
			return err
		}
		if err := p.attemptNews(ctx, e, set, shown, &form); err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		p.exit = exitInterrupted
		for _, attempt := range set.Attempts {
			if _, err := e.Sessions.Stop(context.WithoutCancel(ctx), attempt.SessionID); err != nil {
				return err
			}
		}
	} else {
		p.exit = p.exitOfGoal(set.Session)
	}
	return p.showAttempts(e.Attempts.Get(context.WithoutCancel(ctx), set.SessionID))
}

// attemptNews prints each attempt whose standing has changed, and puts their questions to the user.
func (p *program) attemptNews(
	ctx context.Context, e *engine.Engine, set attempts.AttemptSet, shown map[session.ID]string, form *asker,
) error {
	for _, attempt := range set.Attempts {
		if shown[attempt.SessionID] != attempt.Detail {
			shown[attempt.SessionID] = attempt.Detail
			p.err.printf("Attempt %d (%s, %s): %s\n", attempt.Number, attempt.SessionID, attempt.Model, attempt.Detail)
		}
	}
	if !interactive() {
		return nil
	}
	list, err := e.Questions.List(ctx)
	form.present(p.err, slices.DeleteFunc(list.Questions, func(q view.Question) bool {
		return shown[q.SessionID] == "" || !q.Waiting
	}))
	return err
}

func (p *program) attemptsCommand() *cobra.Command {
	var compare, take bool
	var in attempts.CompareOrder
	cmd := command("attempts SESSION", "Show a goal's attempts side by side, or take one", one("SESSION"),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			switch id := session.ID(args[0]); {
			case compare:
				return p.showAttempts(e.Attempts.Compare(ctx, id, in))
			case take:
				return p.showAttempts(e.Attempts.Take(ctx, id))
			default:
				return p.showAttempts(e.Attempts.Get(ctx, id))
			}
		})
	cmd.Flags().BoolVar(&take, "take", false, "take this attempt, and clean up the others")
	cmd.Flags().BoolVar(&compare, "compare", false, "run their tests on each other's code now, as after resuming one")
	cmd.Flags().
		StringVar((*string)(&in.Permissions), "permissions", "", "the `MODE`; checks are sandboxed in all but full")
	cmd.MarkFlagsMutuallyExclusive("take", "compare")
	return cmd
}

func (p *program) showAttempts(set attempts.AttemptSet, err error) error {
	if err != nil {
		return err
	}
	return p.show(set, func() {
		p.out.session(set.Session)
		p.out.printf("\n")
		table := tabwriter.NewWriter(p.out.w, 0, 0, 2, ' ', 0)
		rows := terminal{w: table, screen: p.out.screen}
		rows.printf("\tSession\tModel\tResult\tNew tests passed\tLines\tCost\t\n")
		for _, a := range set.Attempts {
			passed, cost, mark := "-", "-", ""
			if a.Tests > 0 && a.Verdict != nil {
				passed = fmt.Sprintf("%d of %d", a.Passes, a.Tests)
			}
			if a.Cost != nil {
				cost = fmt.Sprintf("$%.2f", *a.Cost)
			}
			if a.Recommended {
				mark = "recommended "
			}
			if a.Taken {
				mark += "(taken)"
			} else if a.Kept {
				mark += "(worktree kept; `worktree remove` says why)"
			}
			rows.printf(
				"%d\t%s\t%s\t%s\t%s\t+%d -%d\t%s\t%s\n",
				a.Number,
				a.SessionID,
				a.Model,
				a.Detail,
				passed,
				a.Added,
				a.Removed,
				cost,
				mark,
			)
		}
		_ = table.Flush() // as with all that is printed
		p.out.printf("To take one: belay goal attempts SESSION --take\n")
	})
}
