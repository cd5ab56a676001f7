package acpclient

import (
	"sync"

	"belay/internal/base/llm"
)

type tokens struct {
	TotalTokens, InputTokens, OutputTokens             int
	ThoughtTokens, CachedReadTokens, CachedWriteTokens int
}

// usage goes by the total, since the protocol does not say whether the input
// includes the cache, or the output the thoughts.
func (t tokens) usage() llm.Usage {
	u := llm.Usage{
		Input: t.InputTokens, Output: t.OutputTokens, Cached: t.CachedReadTokens, Written: t.CachedWriteTokens,
	}
	rest, cache := t.TotalTokens-u.Input-u.Output, u.Cached+u.Written
	if u.Input < cache || rest >= cache && rest != t.ThoughtTokens {
		u.Input, rest = u.Input+cache, rest-cache
	}
	if rest >= t.ThoughtTokens {
		u.Output += t.ThoughtTokens
	}
	return u
}

// A cost is that of the whole session so far.
type cost struct {
	Amount   float64
	Currency string
}

// costMeter turns a session's running cost into that of each prompt.
type costMeter struct {
	mu    sync.Mutex
	total *float64 // reported since the last prompt ended
	paid  float64
	// known is false while a resumed session has not said what it had cost
	// before. Its count may go on from there or start again at zero.
	known bool
}

func (b *costMeter) report(c *cost, inPrompt bool) {
	if c == nil || c.Currency != "USD" || c.Amount < 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.known || inPrompt {
		b.total = &c.Amount
		return
	}
	b.paid, b.known = c.Amount, true
}

func (b *costMeter) take() *float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.total == nil {
		return nil
	}
	total, paid, known := *b.total, b.paid, b.known
	b.total, b.paid, b.known = nil, total, true
	switch {
	case !known:
		return nil
	case total < paid: // the agent has started counting again
		return &total
	}
	return new(total - paid)
}

// countRequest counts one of Claude Code's requests as its reply ends. It runs on the queue.
func (t *turn) countRequest(subagent string, end claudeTokens) {
	start, begun := t.requests[subagent]
	if !begun {
		return
	}
	delete(t.requests, subagent)
	cached, written := max(start.Cached, end.Cached), max(start.Written, end.Written)
	t.spend(llm.Usage{
		Input: max(start.Input, end.Input) + cached + written, Cached: cached, Written: written, Output: end.Output,
	}, true)
}

// countGrowth estimates what an agent has spent from the size of its context, which
// is all that the protocol tells during a turn. With a prompt cache, what is paid for
// in full is about what the context has grown by. It runs on the queue.
func (t *turn) countGrowth(size int, priced bool) {
	a := t.agent
	if state, _ := a.activity.get(); state.wakes || size <= 0 { // Claude Code's own counts are exact
		return
	}
	if size > a.contextSize && a.contextSize >= 0 {
		t.spend(llm.Usage{Input: size - a.contextSize}, priced)
	}
	a.contextSize, t.trouble.retrying = size, false
}

func (t *turn) spend(u llm.Usage, priced bool) {
	t.counted = llm.Usage{
		Input: t.counted.Input + u.Input, Cached: t.counted.Cached + u.Cached,
		Written: t.counted.Written + u.Written, Output: t.counted.Output + u.Output,
	}
	t.listener.Spent(u, priced)
}

// rest returns what is left of a turn's total after what was counted on the way.
// An estimate takes output for input, so any excess of input comes off the output.
func rest(total, counted llm.Usage) llm.Usage {
	fresh := total.Input - total.Cached - (counted.Input - counted.Cached)
	cached := max(0, total.Cached-counted.Cached)
	return llm.Usage{
		Input: max(0, fresh) + cached, Cached: cached, Written: max(0, total.Written-counted.Written),
		Output: max(0, total.Output-counted.Output+min(0, fresh)),
	}
}
