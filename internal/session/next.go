package session

import (
	"fmt"

	"belay/internal/event"
	"belay/internal/goal"
)

// Limits on work under a goal.
const (
	MaxSteps       = 100
	MaxEmptyRounds = 3
)

// Move is the one thing that a session's owner does next.
type Move int

// The moves.
const (
	Rest       Move = iota // nothing is left to do
	Stop                   // the user asked for the work to end
	SetUp                  // run a new worktree's setup command
	RunCalls               // run the calls of the last reply
	Request                // ask the model for a step
	EndTurn                // close the open turn
	StartTurn              // begin a turn for the user's message
	StartRound             // begin the next round
	Measure                // run the checks before any work
	Verify                 // run the checks on the model's claim
	Park                   // pause the goal; see Exhausted
)

// Next picks the move. Armed means that the user licensed this process to carry
// the goal on; a stored phase alone never starts a round.
func (s State) Next(armed bool) Move {
	active := s.Goal.Phase == goal.Active
	switch {
	case s.Run.Stopping:
		return Stop
	case s.Worktree.Setup != "":
		return SetUp
	case len(s.Pending) > 0:
		return RunCalls
	case s.Turn.Open && s.turnEnds(active, armed):
		return EndTurn
	case s.Turn.Open:
		return Request
	case len(s.Queue) > 0:
		return StartTurn
	case active && s.Progress.Report.Status == event.Complete:
		return Verify
	case !active || !armed:
		return Rest
	case len(s.Goal.Checks) > 0 && s.Goal.Budget.RoundsUsed == 0 && s.Progress.AtStart == nil:
		return Measure
	case s.Exhausted() != goal.Reason{}:
		return Park
	default:
		return StartRound
	}
}

func (s State) turnEnds(active, armed bool) bool {
	driven := active && armed
	return s.Turn.Over || (driven && s.Turn.Steps >= MaxSteps) || (!driven && s.Turn.Round > 0)
}

// Exhausted returns why no further round should start, or the zero Reason.
func (s State) Exhausted() goal.Reason {
	switch budget := s.Goal.Budget; {
	case budget.Spent():
		return goal.Reason{Code: goal.OutOfBudget, Message: fmt.Sprintf(
			"%d of %d rounds used. Resuming adds %d more.", budget.RoundsUsed, budget.RoundsLimit, budget.Allotment)}
	case s.Progress.EmptyRounds >= MaxEmptyRounds:
		return goal.Reason{Code: goal.Stuck, Message: fmt.Sprintf(
			"The model did nothing for %d rounds in a row. See what it said, then send it a message or resume.", MaxEmptyRounds)}
	default:
		return goal.Reason{}
	}
}

// Unfinished reports whether there is a turn or a message left to go on with.
func (s State) Unfinished() bool {
	return (s.Turn.Open && s.Turn.Round == 0) || len(s.Queue) > 0
}
