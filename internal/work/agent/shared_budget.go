package agent

import (
	"fmt"
	"sync"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
)

// A SharedBudget limits what several goals of one process spend together, besides what each
// may. It is safe for concurrent use, and nil limits nothing.
type SharedBudget struct {
	whose string

	mu    sync.Mutex
	total goal.Budget
	seen  map[session.ID]goal.Budget
}

// NewSharedBudget takes the limits on cost and tokens, and the ceiling, of a budget. whose
// names those who share it, as in "the attempts".
func NewSharedBudget(whose string, limits goal.Budget) *SharedBudget {
	total := goal.Budget{
		CostLimit:   limits.CostLimit,
		TokensLimit: limits.TokensLimit,
		Ceiling:     limits.Ceiling,
		NoCeiling:   limits.NoCeiling,
	}
	return &SharedBudget{whose: whose, total: total, seen: map[session.ID]goal.Budget{}}
}

// count adds what a goal has spent since it was last seen. What it had spent when first seen is not shared.
func (b *SharedBudget) count(s session.State) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	now := s.Goal.Budget
	if last, known := b.seen[s.ID]; known {
		// A subagent may come with an older state than its parent has.
		now.CostUsed, now.TokensUsed = max(now.CostUsed, last.CostUsed), max(now.TokensUsed, last.TokensUsed)
		now.TokensUnpriced = max(now.TokensUnpriced, last.TokensUnpriced)
		b.total.CostUsed += now.CostUsed - last.CostUsed
		b.total.TokensUsed += now.TokensUsed - last.TokensUsed
		b.total.TokensUnpriced += now.TokensUnpriced - last.TokensUnpriced
	}
	b.seen[s.ID] = now
}

// Spent says which limit has been reached, or returns "".
func (b *SharedBudget) Spent() string {
	if b == nil {
		return ""
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.total.Overspent() {
		return ""
	}
	return fmt.Sprintf("The budget that %s share is spent: $%.2f and %d tokens.", b.whose, b.total.CostUsed,
		b.total.TokensUsed)
}

// asksModel reports whether a move leads straight to a request.
func asksModel(next session.Move) bool {
	return next == session.Request || next == session.Evaluate || next == session.StartRound ||
		next == session.ChooseModel
}

// pauseForShared leaves the round open, so that going on costs none.
func (a *Agent) pauseForShared(why string) error {
	return update(a.Log, func(s session.State) ([]event.Payload, error) {
		paused, _ := pause(s, goal.Reason{Code: goal.OutOfBudget, Message: why}) // the user may just have
		return append(paused, event.RunEnd{}), nil
	})
}
