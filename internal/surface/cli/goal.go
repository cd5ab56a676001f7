package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/service/attempts"
	"belay/internal/service/engine"
	"belay/internal/service/goals"
	"belay/internal/service/runner"
	"belay/internal/service/view"
)

func (p *program) goalCommand() *cobra.Command {
	return group("goal", "Start, follow and change goals",
		p.goalStart(), p.goalResume(), p.goalEdit(),
		command("status SESSION", "Show where a goal stands", one("SESSION"),
			func(ctx context.Context, e *engine.Engine, args []string) error {
				return p.showSession(e.Sessions.Get(ctx, session.ID(args[0])))
			}),
		p.goalStop("pause SESSION", "Pause a goal, wherever it is running", goals.Goals.Pause),
		p.goalStop("clear SESSION", "Stop a goal and remove it; the conversation stays", goals.Goals.Clear),
		p.goalStop("accept SESSION",
			"Accept changed tests, dismiss the examiner's findings, or complete a goal on your word",
			goals.Goals.Accept),
		p.goalVerify(), p.goalKeepTests(), p.attemptsCommand(), p.goalImport(),
		command("report SESSION", "Write a goal's result as Markdown, for a pull request", one("SESSION"),
			p.goalReport),
	)
}

func (p *program) showSession(v view.Session, err error) error {
	if err != nil {
		return err
	}
	return p.show(v, func() { p.out.session(v) })
}

func revisionFlag(cmd *cobra.Command, seen *goals.IfRevision) {
	cmd.Flags().IntVar(&seen.Revision, "revision", 0, "do nothing, and exit 5, unless the goal is at revision `N`")
}

const (
	checkUsage     = "a command (`CMD`) that must exit 0; repeat for more"
	protectUsage   = "a `GLOB` of further files that count as tests; repeat for more"
	mayChangeUsage = "let tests be changed or removed without asking you"
	knownUsage     = "a `TEST` that may go on failing: its name, the end of that, or its file; repeat for more"
)

func (p *program) requireProofFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&p.requireProof, "require-proof", false, "exit 6 if the goal ends complete but unproven")
}

// termsFlags adds the flags for a goal's terms, and returns a function that
// gives those that were used.
func termsFlags(cmd *cobra.Command) func() goal.Terms {
	checks := cmd.Flags().StringArray("check", nil, checkUsage)
	class := cmd.Flags().String("class", "",
		"the task's `SIZE`: simple (10 rounds), write (20) or research (40) (default: judged from the objective)")
	rounds := cmd.Flags().Int("rounds", 0, "pause after `N` rounds; overrides --class")
	protect := cmd.Flags().StringArray("protect", nil, protectUsage)
	mayChange := cmd.Flags().Bool("tests-may-change", false, mayChangeUsage)
	known := cmd.Flags().StringArray("known-failure", nil, knownUsage)
	noExaminer := cmd.Flags().Bool("no-examiner", false,
		"do without the examiner; with =false, have it whatever the settings say")
	cost := cmd.Flags().Float64("max-cost", 0, "pause after spending `USD`; needs the model's price in the settings")
	tokens := cmd.Flags().Int("max-tokens", 0, "pause after `N` tokens, not counting those read from the cache")
	worked := cmd.Flags().Duration("max-time", 0, "pause after working for `DURATION`, such as 90m; waiting is free")
	noCeiling := cmd.Flags().Bool("no-ceiling", false, "lift the ceiling on a goal with no --max-cost or --max-tokens")
	return func() goal.Terms {
		return goal.Terms{
			Class: goal.Class(*class), Checks: given(cmd, "check", checks), Rounds: given(cmd, "rounds", rounds),
			Protect: given(cmd, "protect", protect), TestsMayChange: given(cmd, "tests-may-change", mayChange),
			KnownFailures: given(cmd, "known-failure", known), Examiner: given(cmd, "no-examiner", new(!*noExaminer)),
			MaxCost: given(cmd, "max-cost", cost), MaxTokens: given(cmd, "max-tokens", tokens),
			MaxSeconds: given(cmd, "max-time", new(worked.Seconds())),
			NoCeiling:  given(cmd, "no-ceiling", noCeiling),
		}
	}
}

func (p *program) goalStart() *cobra.Command {
	var id session.ID
	var w runner.Work
	var apart, fromPlan bool
	var tries int
	var objective *textInput
	var choose func(context.Context, *engine.Engine) error
	var terms func() goal.Terms
	objectiveOrPlan := func(cmd *cobra.Command, args []string) error {
		if fromPlan &&
			(id == "" && !cmd.Flags().Changed("continue") || len(args) > 0 || objective.file != "" || apart) {
			return errors.New("--from-plan takes a --session, and no OBJECTIVE or --worktree.")
		} else if fromPlan {
			return nil
		}
		return objective.accepts(cmd, args)
	}
	var cmd *cobra.Command
	cmd = p.workCommand(
		"start [--check CMD]... OBJECTIVE",
		"Work on an objective until its checks pass",
		objectiveOrPlan,
		func(ctx context.Context, e *engine.Engine, args []string) error {
			if err := choose(ctx, e); err != nil {
				return err
			}
			if fromPlan {
				return p.work(ctx, e, id, true, func() (view.Session, error) {
					return e.Goals.FromPlan(ctx, id, goals.AdoptPlanInput{
						Model: w.Model, Permissions: w.Permissions, Allow: w.Allow, Folders: w.Folders, Terms: terms(),
					})
				})
			}
			in := goals.NewGoal{Work: here(w, id), Terms: terms(), Worktree: given(cmd, "worktree", &apart)}
			text, err := objective.read(args, false, p.err)
			if err != nil {
				return err
			}
			in.Objective = &text
			if tries != 1 {
				return p.startAttempts(ctx, e, attempts.NewAttempts{Work: in.Work, Terms: in.Terms, Attempts: tries})
			}
			return p.work(ctx, e, id, true, func() (view.Session, error) {
				v, err := e.Goals.Start(ctx, id, in)
				if err == nil && id == "" && in.Worktree == nil && v.Worktree != nil {
					p.err.printf("Another agent is at work in this folder, so this goal gets a worktree.\n")
				}
				return v, err
			})
		},
	)
	choose, objective = sessionFlags(cmd, &id, &w), textFlag(cmd, "OBJECTIVE", goal.MaxObjective)
	cmd.Flags().BoolVar(&fromPlan, "from-plan", false,
		"take the objective from the answer that a read-only --session has just given")
	cmd.Flags().BoolVar(&apart, "worktree", false,
		"work in a private copy of the folder, apart from your files (default: if another agent is at work there)")
	cmd.Flags().IntVar(&tries, "attempts", 1, "work on it `N` times apart, under one budget, and take the best")
	cmd.MarkFlagsMutuallyExclusive("attempts", "session", "continue")
	terms = termsFlags(cmd)
	p.requireProofFlag(cmd)
	workFlags(cmd, &w)
	detachable(p, cmd, p.announceDetached)
	cmd.PreRunE = p.offerRules(&w, func() []string { return *cmp.Or(terms().Checks, new([]string)) })
	return cmd
}

func (p *program) goalResume() *cobra.Command {
	var in goals.Resumption
	cmd := p.workCommand("resume SESSION", "Go on with a paused, blocked or interrupted goal", one("SESSION"),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			id := session.ID(args[0])
			return p.work(ctx, e, id, true, func() (view.Session, error) { return e.Goals.Resume(ctx, id, in) })
		})
	cmd.Long = "Go on with a goal. If it paused at a limit, this adds what its status says. Otherwise it adds nothing."
	cmd.Flags().StringArrayVar(&in.KnownFailures, "known-failure", nil, knownUsage)
	p.requireProofFlag(cmd)
	workFlags(cmd, &in.Work)
	detachable(p, cmd, p.announceDetached)
	revisionFlag(cmd, &in.IfRevision)
	return cmd
}

func (p *program) goalStop(
	use, short string, stop func(goals.Goals, context.Context, session.ID, goals.IfRevision) (view.Session, error),
) *cobra.Command {
	var seen goals.IfRevision
	cmd := command(use, short, one("SESSION"), func(ctx context.Context, e *engine.Engine, args []string) error {
		return p.showSession(stop(e.Goals, ctx, session.ID(args[0]), seen))
	})
	revisionFlag(cmd, &seen)
	return cmd
}

func (p *program) goalEdit() *cobra.Command {
	var in goals.GoalEdit
	var terms func() goal.Terms
	var objective string
	var noChecks, confirm bool
	var cmd *cobra.Command
	cmd = command("edit SESSION", "Change a goal's objective, checks or limits", one("SESSION"),
		func(ctx context.Context, e *engine.Engine, args []string) error {
			id := session.ID(args[0])
			in.Terms = terms()
			in.Objective = given(cmd, "objective", &objective)
			if noChecks {
				in.Checks = &[]string{}
			}
			if v, err := e.Sessions.Get(ctx, id); confirm && err == nil && v.Goal != nil {
				in.Checks = new(goal.Commands(slices.Concat(v.Goal.Checks, v.Goal.Proposed)))
				in.Revision = cmp.Or(in.Revision, v.Goal.Revision)
			}
			return p.showSession(e.Goals.Edit(ctx, id, in))
		})
	cmd.Long = "Change a goal, running or not. What is not named stays; --check replaces all the checks."
	cmd.Flags().StringVar(&objective, "objective", "", "the new objective (`TEXT`)")
	cmd.Flags().BoolVar(&noChecks, "no-checks", false, "remove every check")
	cmd.Flags().BoolVar(&confirm, "confirm-checks", false, "add the checks that the agent proposed")
	terms = termsFlags(cmd)
	revisionFlag(cmd, &in.IfRevision)
	cmd.MarkFlagsMutuallyExclusive("check", "no-checks", "confirm-checks")
	return cmd
}
