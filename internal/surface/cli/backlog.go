package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"belay/internal/base/diag"
	"belay/internal/core/backlog"
	"belay/internal/core/goal"
	"belay/internal/service/backlogs"
	"belay/internal/service/engine"
	"belay/internal/service/view"
)

func (p *program) backlogCommand() *cobra.Command {
	return group("backlog", "Line up goals, and get a branch for each",
		p.backlogAdd(),
		p.onBacklog("list", "Show each goal with what has come of it", backlogs.Backlogs.Get),
		p.backlogRun(),
		p.onBacklog("stop", "Pause the backlog's goals, wherever it is running", backlogs.Backlogs.Stop),
		p.backlogEdit(),
		command("send-back ID NOTE", "Put a goal back in line, with a note for the agent", cobra.ExactArgs(2),
			func(ctx context.Context, e *engine.Engine, args []string) error {
				return p.showBacklog(
					e.Backlogs.SendBack(ctx, backlog.ID(args[0]), backlogs.SendBackInput{Note: args[1]}),
				)
			}),
		p.backlogRemove(),
		p.onBacklog("tidy", "Remove the goals whose branches have been merged", backlogs.Backlogs.RemoveLanded),
	)
}

func projectFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "workspace", ".", "the project's `DIR`")
}

func (p *program) onBacklog(
	use, short string, do func(backlogs.Backlogs, context.Context, backlogs.ProjectFolder) (view.Backlog, error),
) *cobra.Command {
	var project backlogs.ProjectFolder
	cmd := command(use, short, cobra.NoArgs, func(ctx context.Context, e *engine.Engine, _ []string) error {
		return p.showBacklog(do(e.Backlogs, ctx, project))
	})
	projectFlag(cmd, &project.Workspace)
	return cmd
}

func (p *program) backlogAdd() *cobra.Command {
	var in backlogs.NewItems
	var from string
	var objective *textInput
	var terms func() goal.Terms
	objectiveOrList := func(cmd *cobra.Command, args []string) error {
		if from != "" && (len(args) > 0 || objective.file != "") {
			return errors.New("Give an OBJECTIVE or --from, not both.")
		} else if from != "" {
			return nil
		}
		return objective.accepts(cmd, args)
	}
	cmd := command("add [--after ID] (OBJECTIVE | --from FILE)", "Add goals to the end", objectiveOrList,
		func(ctx context.Context, e *engine.Engine, args []string) (err error) {
			in.Terms = terms()
			switch {
			case strings.HasPrefix(from, "https://"):
				in.Issue = from
			case from != "":
				in.List, err = readText(from, backlogs.MaxList)
			default:
				in.Objective = new(string)
				*in.Objective, err = objective.read(args, false, p.err)
			}
			if err != nil {
				return err
			}
			added, err := e.Backlogs.Add(ctx, in)
			if err != nil {
				return err
			}
			return p.show(added, func() { p.printAdded(added.Items) })
		})
	cmd.Long = "Add goals to a project's backlog. With no --check, they get the project's usual checks.\n" +
		"An OBJECTIVE that is the address of a GitHub issue is read with gh."
	cmd.Flags().StringVar(&from, "from", "", "a Markdown `FILE`, or -, each of whose open list items is a goal")
	cmd.Flags().StringVar((*string)(&in.After), "after", "", "build on the result of the goal with this `ID`")
	terms, objective = termsFlags(cmd), textFlag(cmd, "OBJECTIVE", goal.MaxObjective)
	projectFlag(cmd, &in.Workspace)
	return cmd
}

func (p *program) printAdded(items []view.BacklogItem) {
	for _, item := range items {
		p.out.printf("%s  %s\n", item.ID, item.Title)
	}
	if checks := *items[0].Terms.Checks; len(checks) > 0 {
		p.err.printf("Checks: %s\n", strings.Join(checks, "; "))
	} else {
		p.err.in(yellow).printf("There are no checks, so nothing can be proven. See `belay backlog edit --help`.\n")
	}
}

func (p *program) backlogEdit() *cobra.Command {
	var terms func() goal.Terms
	var objective string
	var after backlog.ID
	var place int
	var cmd *cobra.Command
	cmd = command("edit ID", "Change a goal that has not begun, or move any", one("ID"),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			in := backlogs.ItemEdit{
				Terms: terms(), After: given(cmd, "after", &after), Position: given(cmd, "place", new(place-1)),
			}
			in.Objective = given(cmd, "objective", &objective)
			return p.showBacklog(e.Backlogs.Edit(ctx, backlog.ID(args[0]), in))
		})
	cmd.Flags().StringVar(&objective, "objective", "", "the new objective (`TEXT`)")
	cmd.Flags().StringVar((*string)(&after), "after", "", "build on the goal with this `ID`; empty for none")
	cmd.Flags().IntVar(&place, "place", 0, "move it to place `N`, counted from 1")
	terms = termsFlags(cmd)
	return cmd
}

func (p *program) backlogRemove() *cobra.Command {
	var in backlogs.ItemRemoval
	cmd := command("remove ID", "Take a goal off the list; its session and its branch stay", one("ID"),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			return p.showBacklog(e.Backlogs.Remove(ctx, backlog.ID(args[0]), in))
		})
	cmd.Flags().BoolVar(&in.Discard, "discard", false, "also delete its branch and worktree, and archive its session")
	cmd.Flags().String("workspace", "", "the project's `DIR`; not needed, since ids are unique")
	return cmd
}

func (p *program) backlogRun() *cobra.Command {
	var in backlogs.RunOrder
	var maxCost float64
	cmd := &cobra.Command{Use: "run", Short: "Work through the goals, each in a worktree", Args: cobra.NoArgs}
	// It is never attended: a goal that has a question ends its run, and holds up no other.
	cmd.RunE = withEngine(false, func(ctx context.Context, e *engine.Engine, _ []string) error {
		in.Work, in.MaxCost = here(in.Work, ""), given(cmd, "max-cost", &maxCost)
		return p.followBacklog(ctx, e, func() (view.Backlog, error) { return e.Backlogs.Run(ctx, in) })
	})
	cmd.Long = "Work through the backlog until nothing is left that can start. Each complete goal becomes a branch.\n" +
		"Then the proven branches are merged in a private copy, and all their checks are run."
	cmd.Flags().IntVar(&in.Parallel, "parallel", 2, "how many goals (`N`) work at once")
	cmd.Flags().Float64Var(&maxCost, "max-cost", 0,
		"what all goals may spend together, in `USD`; 0 is no limit (default: five times a goal's ceiling)")
	workFlags(cmd, &in.Work)
	detachable(p, cmd, func(v view.Backlog) {
		p.out.backlogBegan(v)
		p.out.printf("It goes on without this terminal.\nLook:    belay backlog list\nStop:    belay backlog stop\n")
	})
	cmd.PreRunE = p.offerRules(&in.Work, func() []string { return nil })
	return cmd
}

// followBacklog starts a run, and prints each goal whenever its status changes.
func (p *program) followBacklog(ctx context.Context, e *engine.Engine, start func() (view.Backlog, error)) error {
	outliveTerminal()
	v, err := start()
	if err != nil {
		return err
	}
	if p.detached {
		return p.stayWith(ctx, e, v)
	}
	p.err.backlogBegan(v)
	project := backlogs.ProjectFolder{Workspace: v.Workspace.Path}
	rested := restOf(ctx, e)
	for resting := false; !resting; {
		began := time.Now()
		now, err := e.Backlogs.Get(context.WithoutCancel(ctx), project)
		if err != nil {
			return err
		}
		p.err.backlogNews(v, now)
		v = now
		select {
		case <-rested:
			resting = true
		case <-time.After(max(time.Second, 20*time.Since(began))): // a long list is slow to read
		}
	}
	if ctx.Err() != nil {
		p.exit = exitInterrupted
		return p.showBacklog(e.Backlogs.Stop(context.WithoutCancel(ctx), project))
	}
	p.err.printf("\n")
	return p.showBacklog(e.Backlogs.Get(ctx, project))
}

// restOf returns a channel that is closed when this process has no work left, or ctx ends.
func restOf(ctx context.Context, e *engine.Engine) <-chan struct{} {
	rested := make(chan struct{})
	go func() {
		defer diag.Recover(ctx)
		defer close(rested)
		e.AwaitRest(ctx)
	}()
	return rested
}
