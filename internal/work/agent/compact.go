package agent

import (
	"context"
	"time"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/extend/hook"
	"belay/internal/host/snapshot"
	"belay/internal/model/relay"
	"belay/internal/work/prompt"
)

const (
	summaryTime     = 10 * time.Minute // a local model reads slowly
	summaryBytes    = 256 << 10        // of reply and reasoning together
	summaryAttempts = 3
)

// A compactor keeps the conversation within the model's window.
type compactor struct {
	log          Log
	conversation *conversation
	models       Models
	hooks        hookRunner
	budget       parentBudget
	snapshots    *snapshot.Store
}

func (a *Agent) compactor() compactor {
	return compactor{a.Log, a.conversation, a.Models, a.hooks(), a.parentBudget(), a.Snapshots}
}

// makeRoom sets a summary going as the limit nears, and at the limit calls for
// a compaction.
func (c compactor) makeRoom(s session.State) (due bool, err error) {
	if pinned, w := c.conversation.history.Fixed+llm.Tokens(len(s.Goal.Objective)), s.Window(); pinned > w.Capacity() {
		return false, fault.New(fault.Provider,
			"The instructions, memory, tools and objective take about %d tokens, which leaves no room in a context "+
				"window of %d. Shorten them, or use a model with a larger window.", pinned, w)
	}
	prepare, compact := s.Pressure(c.conversation.history.Tokens())
	if compact {
		return true, record(c.log, event.CompactionDue{Why: event.NearLimit})
	}
	if prepare && s.ContextUsage.Prepared == 0 && c.conversation.summarised != s.ContextUsage.Epoch {
		_, err = c.summarise(s)
	}
	return false, err
}

// summarise has a summary made in the background, unless one is being made or
// would be of no use. It returns what to wait for, or nil.
func (c compactor) summarise(s session.State) (<-chan struct{}, error) {
	queue := c.models.Summaries
	if busy := queue.Busy(s.ID); busy != nil {
		return busy, nil
	}
	p, err := c.planner(s)
	if err != nil {
		return nil, err
	}
	c.conversation.summarised = s.ContextUsage.Epoch
	upTo, worthwhile := p.Plan()
	if !worthwhile {
		return nil, nil
	}
	frozen := *p.History // the agent goes on appending to its own
	p.History = &frozen
	queue.Add(s.ID, func(ctx context.Context) {
		q := sideRequest{
			model: c.models.Main, purpose: event.ToSummarise, system: prompt.SummarySystem,
			question: p.SummaryRequest(upTo),
			time:     summaryTime, bytes: summaryBytes,
			request: relay.Request{Sticky: s.Run.Member, Attempts: summaryAttempts},
		}
		err := q.ask(ctx, c.log, c.budget, func(now session.State, reply string) []event.Payload {
			if text := p.Fit(reply); text != "" && now.ContextUsage.Epoch == s.ContextUsage.Epoch {
				return []event.Payload{event.Summary{UpTo: upTo, Text: text}}
			}
			return nil
		})
		diag.Dropped("summarising", err) // the compaction does without
	})
	return queue.Busy(s.ID), nil
}

// compact replaces the older part of the conversation by its summary,
// waiting for one only if none is ready.
func (c compactor) compact(ctx context.Context, s session.State) (err error) {
	if err := c.conversation.catchUp(s); err != nil {
		return err
	}
	hooks := hook.Occasion{Event: hook.PreCompact, Detail: "auto"}
	if s.ContextUsage.Due == event.UserAsked {
		hooks.Detail = "manual"
	}
	r, err := c.hooks.fire(ctx, s, hooks)
	if err != nil {
		return err
	}
	if r.decision == hook.Block {
		return c.veto(s, r)
	}
	waited := s.ContextUsage.Prepared == 0 && s.ContextUsage.Overflows < session.MaxOverflows
	if waited {
		s, err = c.awaitSummary(ctx, s)
		if err != nil {
			return err
		}
	}
	p, err := c.planner(s)
	if err != nil {
		return err
	}
	prepared, err := c.log.Event(s.ContextUsage.Prepared)
	if err != nil {
		return err
	}
	summary, _ := prepared.Data.(event.Summary)
	made := p.Compact(summary)
	if tokens := p.Oversized(made); tokens > 0 {
		if err := record(c.log, p.Discard(summary)); err != nil {
			return err
		}
		return fault.New(fault.Invalid,
			"The new input takes about %d tokens, and does not fit in a context window of %d beside the instructions "+
				"and tools. The model has not seen it. "+
				"Shorten it, put it in a file, or use a model with a larger window.", tokens, s.Window())
	}
	if made.UpTo == 0 && made.Why == event.Overflowed {
		return fault.New(fault.Provider,
			"The model refused the conversation as too long, and it cannot be made shorter. "+
				"Shorten the instructions or the objective, or use a model with a larger window.")
	}
	made.Waited = waited
	now, err := c.log.Update(func(now session.State) ([]event.Payload, error) {
		if now.ContextUsage.Epoch != s.ContextUsage.Epoch {
			return nil, nil
		}
		return []event.Payload{made}, nil
	})
	hooks.Event = hook.PostCompact
	if err == nil && now.ContextUsage.Compacted > s.ContextUsage.Compacted {
		_, err = c.hooks.fire(ctx, now, hooks)
	}
	return err
}

// veto goes on without compacting, unless the provider has refused to.
func (c compactor) veto(s session.State, r hookResult) error {
	if s.ContextUsage.Due == event.Overflowed {
		return c.hooks.haltFor("The conversation is too long for the model, and a hook keeps it from being compacted: "+
			r.because(), event.Compaction{Why: s.ContextUsage.Due, Vetoed: true})
	}
	used := s.ContextUsage.Used(c.conversation.history.Tokens())
	return record(c.log, event.Compaction{Why: s.ContextUsage.Due, Before: used, After: used, Vetoed: true})
}

func (c compactor) awaitSummary(ctx context.Context, s session.State) (session.State, error) {
	if c.conversation.summarised != 0 && c.conversation.summarised != s.ContextUsage.Epoch {
		c.models.Summaries.Cancel(s.ID) // it is summing up what has changed since
	}
	done, err := c.summarise(s)
	if err != nil {
		return s, err
	}
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
			return s, ctx.Err()
		}
	}
	now, err := c.log.State()
	if err != nil {
		return s, err
	}
	return now, c.conversation.catchUp(now)
}

func (c compactor) planner(s session.State) (prompt.Compactor, error) {
	last, err := c.log.LastCompaction()
	if err != nil {
		return prompt.Compactor{}, err
	}
	said, err := userMessages(c.log, s)
	return prompt.Compactor{
		History: c.conversation.history, State: s, Previous: last.Summary, Said: said, Changed: c.changedFiles(s),
	}, err
}

func (c compactor) changedFiles(s session.State) (paths []string) {
	from, to := snapshot.ID(s.Files.Start.ID), snapshot.ID(s.Files.Latest.ID)
	if from == to { // as for a subagent, which has no snapshots
		return nil
	}
	changes, err := c.snapshots.Changes(context.Background(), from, to)
	diag.Dropped("listing the changed files", err) // the edits in the conversation are named all the same
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// userMessages reads those of the user's messages that still apply to the work.
func userMessages(log Log, s session.State) (events []event.Event, _ error) {
	for _, seq := range s.ContextUsage.UserMessages {
		e, err := log.Event(seq)
		if err != nil {
			return nil, err
		}
		events = append(events, e)
	}
	return events, nil
}
