package goal

import (
	"fmt"
	"strings"

	"belay/internal/base/text"
)

// extension is a budget with an allotment added to each limit that was reached.
// The words are made in the same step as the sums, so that they cannot differ.
type extension struct {
	Budget
	spent []string // a sentence on each of those limits
	added []string
}

func (b Budget) extend() extension {
	x, more := extension{Budget: b}, b.Allotment
	if b.OutOfRounds() {
		x.RoundsLimit = b.RoundsUsed + more.Rounds
		x.note(text.Count(more.Rounds, "round"), "%d of %d rounds used.", b.RoundsUsed, b.RoundsLimit)
	}
	if reached(b.CostUsed, b.CostLimit) {
		x.CostLimit = b.CostUsed + more.Cost
		x.note(dollars(more.Cost), "$%.2f of %s spent.", b.CostUsed, dollars(b.CostLimit))
	}
	if reached(b.TokensUsed, b.TokensLimit) {
		x.TokensLimit = b.TokensUsed + more.Tokens
		x.note(text.Count(more.Tokens, "token"), "%d of %d tokens used.", b.TokensUsed, b.TokensLimit)
	}
	if reached(b.SecondsUsed, b.SecondsLimit) {
		x.SecondsLimit = b.SecondsUsed + more.Seconds
		x.note(Duration(more.Seconds).String(), "%s of %s worked.", Duration(b.SecondsUsed), Duration(b.SecondsLimit))
	}
	if b.capped() && reached(b.CostUsed, b.Ceiling.Cost) {
		x.Ceiling.Cost = b.CostUsed + more.Ceiling.Cost
		x.note(dollars(more.Ceiling.Cost), "$%.2f of the ceiling of %s spent.", b.CostUsed, dollars(b.Ceiling.Cost))
	}
	if b.capped() && reached(b.TokensUnpriced, b.Ceiling.Tokens) {
		x.Ceiling.Tokens = b.TokensUnpriced + more.Ceiling.Tokens
		x.note(text.Count(more.Ceiling.Tokens, "token"),
			"%d of the ceiling of %d tokens used.", b.TokensUnpriced, b.Ceiling.Tokens)
	}
	return x
}

func (x *extension) note(added, format string, amounts ...any) {
	x.added, x.spent = append(x.added, added), append(x.spent, fmt.Sprintf(format, amounts...))
}

func dollars(amount float64) string { return fmt.Sprintf("$%.2f", amount) }

// Spent names every limit that has been reached and what resuming adds, or returns "".
func (b Budget) Spent() string {
	x := b.extend()
	if len(x.spent) == 0 {
		return ""
	}
	return fmt.Sprintf("%s Resuming adds %s.", strings.Join(x.spent, " "), strings.Join(x.added, " and "))
}

// ResumeAdds says what resuming adds to the budget, such as "10 rounds", or returns "".
func (g Goal) ResumeAdds() string {
	if !g.pausedForBudget() {
		return ""
	}
	return strings.Join(g.Budget.extend().added, " and ")
}

// pausedForBudget reports whether the user has been told what resuming adds.
func (g Goal) pausedForBudget() bool {
	return g.Phase == Paused && g.Reason != nil && g.Reason.Code == OutOfBudget
}
