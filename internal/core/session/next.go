package session

import (
	"cmp"
	"fmt"
	"strings"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
)

// MaxSteps is the most steps in a round.
const MaxSteps = 100

// Move is the one thing that a session's owner does next.
type Move int

// The moves.
const (
	EndRun        Move = iota // nothing is left to do
	Stop                      // the user asked for the work to end
	SetUp                     // run a new worktree's setup command
	RunHooks                  // see HookDue
	Sleep                     // wait for a time or a job
	Await                     // wait for answers or subagents
	RunCalls                  // run the calls of the last reply
	CheckOnDemand             // run the checks because the user asked
	Compact                   // make the conversation shorter
	Review                    // have a change reviewed
	ChooseModel               // pick the model for a turn
	Request                   // ask the model for a step
	EndTurn                   // close the open turn
	StartTurn                 // begin a turn for the user's message
	CheckAtStart              // run the checks before any work
	Evaluate                  // ask what became of a round that made no report
	CheckClaim                // run the checks because the model says that it is done
	StartRound                // begin the next round
	PauseAtLimit              // stop, for want of budget or of progress; see PauseReason
)

// Next picks the move: the first case that holds wins. carriesGoal says that the
// user told this process to work on the goal; a stored phase alone never starts a round.
func (s State) Next(carriesGoal bool) Move {
	active := s.Goal.Phase == goal.Active
	pursuingGoal := active && carriesGoal
	switch {
	case s.Run.Stopping:
		return Stop
	case s.Progress.Asked && (s.Run.Kind() == event.ChecksRun || len(s.Pending) == 0):
		return CheckOnDemand
	case s.Run.ReviewDue:
		return Review
	case s.ContextUsage.Due != "" && len(s.Pending) == 0:
		return Compact
	case s.Run.IsSingleTask():
		return EndRun
	case s.Worktree.Setup != "":
		return SetUp
	case s.HookDue(carriesGoal) != "":
		return RunHooks
	case s.Wait != event.Wait{}:
		return Sleep
	case len(s.Pending) > 0:
		return RunCalls
	case pursuingGoal && s.claimWaits():
		return Await
	case s.Turn.Open:
		return s.nextInTurn(pursuingGoal)
	case s.HasPendingInput():
		return StartTurn
	case active && s.Progress.Report.Status == event.Complete:
		return CheckClaim
	case pursuingGoal:
		return s.nextForGoal()
	case !carriesGoal && len(s.Children) > 0:
		return Await
	default:
		return EndRun
	}
}

func (s State) nextInTurn(pursuingGoal bool) Move {
	roundMustEnd := pursuingGoal && s.Turn.Steps >= MaxSteps || !pursuingGoal && s.Turn.Round > 0
	messageWithdrawn := s.Turn.Round == 0 && !s.Turn.HasInput && !s.HasPendingInput()
	goingNowhere := s.Stall.Level() == Stuck || !pursuingGoal && s.outOfSteps()
	switch {
	case s.Turn.Over, roundMustEnd, messageWithdrawn:
		return EndTurn
	case goingNowhere && !s.HasSteeringMessage(), pursuingGoal && s.Goal.Budget.Overspent():
		return PauseAtLimit
	case s.Run.Router && !s.Turn.Routed && s.Turn.Steps == 0:
		return ChooseModel
	default:
		return Request
	}
}

// outOfSteps reports whether a chat or a subagent has reached its run's limit.
func (s State) outOfSteps() bool {
	return s.Turn.Open && s.Run.MaxSteps > 0 && s.Turn.StepsSinceUser >= s.Run.MaxSteps
}

// nextForGoal picks the move between two rounds.
func (s State) nextForGoal() Move {
	budget := s.Goal.Budget
	startUnchecked := len(s.Goal.Checks) > 0 && len(s.Progress.Rounds) == 0 && s.Progress.AtStart == nil
	switch {
	case startUnchecked && !s.OnlyProving() && (s.Progress.Baseline == nil || !s.Progress.Baseline.HasWork):
		return CheckAtStart
	case s.Stall.Level() == Stuck, budget.Overspent():
		return PauseAtLimit
	case s.Progress.Unreported:
		return Evaluate
	case budget.OutOfRounds():
		return PauseAtLimit
	default:
		return StartRound
	}
}

// PauseReason returns why Next chose PauseAtLimit, with a note for whoever takes over. It
// needs no model, which may be the very thing that has failed.
func (s State) PauseReason() goal.Reason {
	budget := s.Goal.Budget
	spent := budget.Overspent() || (budget.OutOfRounds() && !s.Turn.Open)
	if !spent || s.Goal.Phase != goal.Active {
		return goal.Reason{Code: goal.Stuck, Message: s.whyStuck()}
	}
	note := []string{budget.Spent()}
	for _, result := range s.Progress.Latest {
		if result.Outcome != event.CheckPassed {
			note = append(note, fmt.Sprintf("When last run, `%s` %s.", result.Command, result.Describe()))
		}
	}
	if open := s.OpenTodos(); len(open) > 0 {
		note = append(note, "Still to do: "+strings.Join(open, "; ")+".")
	}
	if next := cmp.Or(s.Progress.Report.NextAction, s.Progress.Report.Reason, s.Text); next != "" {
		note = append(note, "The agent's last word: "+TitleOf(next))
	}
	return goal.Reason{Code: goal.OutOfBudget, Message: strings.Join(note, "\n")}
}

func (s State) whyStuck() string {
	if s.Stall.Level() == Stuck || !s.outOfSteps() {
		return "The agent is making no progress. " + s.Stall.Evidence()
	}
	limit := fmt.Sprintf("The agent has taken %d steps without finishing, which is the limit.", s.Run.MaxSteps)
	if s.IsChild() {
		return limit + " It may have done part of its task."
	}
	return limit + " Tell it to go on, make the work a goal, or raise max_steps."
}

// OpenTodos returns the items of the plan that are not done.
func (s State) OpenTodos() []string {
	var open []string
	for _, item := range s.Plan {
		if item.Status != event.Done {
			open = append(open, TitleOf(item.Text))
		}
	}
	return open
}

// Unready says what the model's claim to be done must wait for, if anything. Open
// items in its plan put a claim off only once, since the model wrote that plan itself.
func (s State) Unready() (event.Unready, bool) {
	if s.Awaited() != nil || s.Undelivered() != nil {
		return event.Unready{
			Missing: "You have yet to hear the user's answer to a question. Belay waits for it; " +
				"take it into account, and then report again.", Waits: true,
		}, true
	}
	if len(s.Children) > 0 || s.hasResults() {
		return event.Unready{
			Missing: "You have yet to hear how some background work ended. Belay waits for it; " +
				"take it into account, and then report again.", Waits: true,
		}, true
	}
	open := s.OpenTodos()
	return event.Unready{
		Missing: "Your plan has open items: " + strings.Join(open, "; ") +
			". Finish them, or update the plan, and then report again.",
	}, len(open) > 0 && !s.Progress.Reminded
}

// Unfinished reports whether there is a turn or a message left to go on with.
func (s State) Unfinished() bool {
	return (s.Turn.Open && s.Turn.Round == 0) || s.HasPendingInput()
}

// Planned reports whether the last answer was given in read-only mode, and so is
// a plan that could become a goal.
func (s State) Planned() bool {
	return s.Run.Mode == permission.ReadOnly && s.Text != "" && s.Turn.Round == 0 && !s.Turn.Open &&
		(!s.Goal.Exists() || s.Goal.Phase == goal.Complete)
}
