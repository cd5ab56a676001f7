package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"belay/internal/core/goal"
	"belay/internal/core/schedule"
	"belay/internal/service/backlogs"
	"belay/internal/service/engine"
	"belay/internal/service/schedules"
	"belay/internal/service/view"
)

const (
	listedRuns = 3
	toMinute   = "2006-01-02 15:04"
)

func (p *program) scheduleCommand() *cobra.Command {
	return group("schedule", "Start messages, goals and checks at set times",
		p.scheduleAdd(),
		command("list", "List schedules, with their next and latest runs", cobra.NoArgs, p.listSchedules),
		command("run SCHEDULE", "Run a schedule now, in the foreground", one("SCHEDULE"), p.runSchedule),
		p.scheduleChange("pause SCHEDULE", "Keep a schedule from starting runs", schedules.Schedules.Pause),
		p.scheduleChange("resume SCHEDULE", "End a pause; the runs that it held back are not made up for",
			schedules.Schedules.Resume),
		command("remove SCHEDULE", "Remove a schedule; its sessions stay", one("SCHEDULE"), p.removeSchedule),
	)
}

func (p *program) scheduleAdd() *cobra.Command {
	var in schedules.NewSchedule
	var every time.Duration
	var isGoal, apart, isBacklog bool
	var parallel int
	var terms func() goal.Terms
	var cmd *cobra.Command
	oneTask := func(cmd *cobra.Command, args []string) error {
		switch verify := cmd.Flags().Changed("verify"); {
		case isBacklog && (isGoal || verify || apart || len(args) > 0 || !onlyMaxCost(terms())):
			return errors.New("--backlog takes only --parallel, --max-cost, --workspace and --model.")
		case isBacklog:
			return nil
		case parallel != 0:
			return errors.New("--parallel needs --backlog.")
		case !isGoal && (apart || terms() != goal.Terms{}):
			return errors.New("Checks, limits and --worktree need --goal.")
		case verify && (isGoal || len(args) > 0 || in.Task.Verify == ""):
			return errors.New("--verify takes a SESSION, and no MESSAGE or --goal.")
		case verify:
			return nil
		case isGoal:
			return one("OBJECTIVE")(cmd, args)
		default:
			return one("MESSAGE")(cmd, args)
		}
	}
	cmd = command(
		"add (--at TIME | --every DURATION | --cron EXPRESSION) (MESSAGE | --goal OBJECTIVE | --verify SESSION)",
		"Add a schedule", oneTask,
		func(ctx context.Context, e *engine.Engine, args []string) error {
			in.Timing.EverySeconds = given(cmd, "every", new(every.Seconds()))
			if in.Task.Verify == "" {
				in.Task.Workspace = cmp.Or(in.Task.Workspace, ".")
			}
			if isBacklog {
				in.Task.Backlog = &schedule.Backlog{Parallel: parallel, MaxCost: terms().MaxCost}
			} else if isGoal {
				in.Task.Goal = &schedule.Goal{Terms: terms(), Worktree: apart}
				in.Task.Goal.Objective = &args[0]
			} else if len(args) > 0 {
				in.Task.Message = args[0]
			}
			return p.addSchedule(ctx, e, in)
		})
	cmd.Long = "Add a schedule. " +
		"It runs while the window or `belay serve` is open, in the permission mode that the settings have then."
	flags := cmd.Flags()
	flags.StringVar(&in.Timing.At, "at", "", "run once, at a `TIME` such as \"2030-01-31 09:00\"")
	flags.DurationVar(&every, "every", 0, "run every `DURATION`, such as 30m or 24h; at least 1m")
	flags.StringVar(&in.Timing.Cron, "cron", "", "run by an `EXPRESSION` of minute, hour, day, month and weekday")
	flags.StringVar(&in.Timing.Zone, "tz", "",
		"the time `ZONE` of --at or --cron, such as Europe/Berlin (default: this computer's)")
	flags.BoolVar(&isGoal, "goal", false, "start a goal, with the argument as its objective")
	flags.BoolVar(&isBacklog, "backlog", false, "run the project's backlog; --max-cost is then for all its goals")
	flags.IntVar(&parallel, "parallel", 0, "how many (`N`) of the backlog's goals work at once (default: 2)")
	flags.BoolVar(&apart, "worktree", false, "give each run's goal a private copy of the folder")
	flags.StringVar((*string)(&in.Task.Verify), "verify", "",
		"run the checks of this `SESSION`'s complete goal, with no model")
	flags.StringVar(&in.Task.Workspace, "workspace", "", "the `DIR` to work in (default: the current folder)")
	flags.StringVar(&in.Task.Model, "model", "", "the model or pool, by `NAME` (default: the settings' at each run)")
	terms = termsFlags(cmd)
	return cmd
}

func onlyMaxCost(terms goal.Terms) bool { return terms == goal.Terms{MaxCost: terms.MaxCost} }

func (p *program) addSchedule(ctx context.Context, e *engine.Engine, in schedules.NewSchedule) error {
	v, err := e.Schedules.Add(ctx, in)
	if err != nil {
		return err
	}
	return p.show(v, func() {
		p.out.schedule(v)
		p.err.printf(
			"It runs only while the window or `belay serve` is open, in the permission mode of your settings.\n")
	})
}

func (p *program) scheduleChange(
	use, short string, change func(schedules.Schedules, context.Context, schedule.ID) (view.Schedule, error),
) *cobra.Command {
	return command(use, short, one("SCHEDULE"), func(ctx context.Context, e *engine.Engine, args []string) error {
		v, err := change(e.Schedules, ctx, schedule.ID(args[0]))
		if err != nil {
			return err
		}
		return p.show(v, func() { p.out.schedule(v) })
	})
}

func (p *program) listSchedules(ctx context.Context, e *engine.Engine, _ []string) error {
	list, err := e.Schedules.List(ctx)
	if err != nil {
		return err
	}
	return p.show(list, func() {
		if len(list.Schedules) == 0 {
			p.err.printf("There are no schedules. `belay schedule add --help` shows how to add one.\n")
			return
		}
		for _, v := range list.Schedules {
			p.out.schedule(v)
		}
		p.err.printf("Schedules run only while the window or `belay serve` is open. Their permission mode is now %s.\n",
			list.Permissions)
	})
}

func (p *program) runSchedule(ctx context.Context, e *engine.Engine, args []string) error {
	v, err := e.Schedules.Get(ctx, schedule.ID(args[0]))
	if err != nil {
		return err
	}
	start := func() (view.Session, error) { return e.Schedules.Run(ctx, v.ID) }
	if v.Task.Backlog != nil {
		return p.followBacklog(ctx, e, func() (view.Backlog, error) {
			if _, err := start(); err != nil {
				return view.Backlog{}, err
			}
			return e.Backlogs.Get(ctx, backlogs.ProjectFolder{Workspace: v.Task.Workspace})
		})
	}
	if v.Task.Verify != "" {
		return p.verify(ctx, e, v.Task.Verify, start)
	}
	return p.work(ctx, e, "", v.Task.Goal != nil, start)
}

func (p *program) removeSchedule(ctx context.Context, e *engine.Engine, args []string) error {
	removed, err := e.Schedules.Remove(ctx, schedule.ID(args[0]))
	if err != nil {
		return err
	}
	return p.show(removed, func() { p.out.printf("Removed schedule %s. Its sessions stay.\n", removed.ID) })
}

func (t terminal) schedule(v view.Schedule) {
	kind, next := "message", "no more runs"
	if v.Task.Goal != nil {
		kind = "goal"
	} else if v.Task.Verify != "" {
		kind = "checks"
	} else if v.Task.Backlog != nil {
		kind = "backlog"
	}
	if v.Paused {
		next = "paused"
	} else if v.Next != nil {
		next = "next at " + v.Next.Local().Format(toMinute+" MST")
	}
	t.printf("%s  %s in %s: %s\n  %s; %s\n", v.ID, kind, v.Workspace.Name, v.Title, v.When, next)
	for _, run := range v.Runs[:min(len(v.Runs), listedRuns)] {
		line := fmt.Sprintf("%s  %-11s  %s", run.Time.Local().Format(toMinute), spaced(run.Status),
			cmp.Or(run.SessionID, "-"))
		if run.Detail != "" {
			line += "  " + firstLine(run.Detail)
		}
		if run.Skips > 1 {
			line += fmt.Sprintf("  (%d times)", run.Skips)
		}
		if run.Missed > 0 {
			line += fmt.Sprintf("  (%d missed)", run.Missed)
		}
		t.printf("  %s\n", line)
	}
}
