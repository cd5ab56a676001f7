package agent

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/failover"
	"belay/internal/core/session"
	"belay/internal/model/relay"
	"belay/internal/work/acpclient"
)

// restAfterAttempts is how long a goal waits once its attempts at a turn are spent.
const restAfterAttempts = time.Minute

// OutsidePool is the outside agents that can do a run's work. Usually there is one.
type OutsidePool struct {
	Agents []*OutsideAgent
	// Plan has them in the user's order, among the members of Models.Main if the pool has models too.
	Plan   failover.Plan
	Health relay.HealthStore
}

// An outsideWorker gives each step to the member of its pool that failover picks.
// An outside agent takes the rest of the turn as one step.
type outsideWorker struct {
	*Agent
	model *modelWorker // nil if the pool has only agents
	plan  failover.Plan
	began time.Time

	failures  []failover.Failure // since work last got done
	errs      map[string]error   // each member's latest
	restarted bool               // likewise since then
	postponed time.Time          // when a step was last put off
}

func (a *Agent) newOutsideWorker(model *modelWorker) *outsideWorker {
	w := &outsideWorker{Agent: a, plan: a.Outside.Plan, began: time.Now(), errs: map[string]error{}}
	if a.Models.Main != nil {
		w.model, model.inPool = model, true
	}
	return w
}

// evaluate asks no outside agent, so after one's round the goal goes on.
func (w *outsideWorker) evaluate(ctx context.Context, s session.State) error {
	if w.model != nil && s.Outside.Agent == "" {
		return w.model.evaluate(ctx, s)
	}
	return record(w.Log, event.Evaluation{Status: event.Continue})
}

func (w *outsideWorker) recovered() bool {
	table, err := w.Outside.Health.Health(w.plan.Members)
	return err == nil && slices.ContainsFunc(w.plan.Members, func(m failover.Member) bool {
		return table[m.Key].Until.IsZero() && table[m.Key].Since.After(w.postponed)
	})
}

func (w *outsideWorker) step(ctx context.Context, s session.State) error {
	attempts := len(w.Outside.Plan.Members) // in a chat someone is there, and agents have retried already
	if w.servesGoal(s) {
		attempts = failover.MaxAttempts
	}
	table, err := w.Outside.Health.Health(w.plan.Members)
	if err != nil {
		return err
	}
	d := failover.Decide(failover.Situation{
		Plan: w.plan, Health: table, Sticky: s.Run.Member, Failures: w.failures, Attempts: attempts,
		Asked: w.began, Now: time.Now(),
	})
	switch {
	case d.Action == failover.Wait:
		return w.postpone(d.Until, table[d.Member.Key].Error)
	case d.Action == failover.Spent && w.servesGoal(s):
		w.failures = nil
		return w.postpone(time.Now().Add(restAfterAttempts), w.giveUp(table).Error())
	case d.Action == failover.Spent, d.Action == failover.Fail:
		return w.giveUp(table)
	}
	for _, agent := range w.Outside.Agents {
		if agent.Member == d.Member.Name {
			return w.askAgent(ctx, s, agent, d)
		}
	}
	return w.askModel(ctx, s, d.Member)
}

func (w *outsideWorker) postpone(until time.Time, cause string) error {
	w.postponed = time.Now()
	return record(w.Log, event.Wait{Until: until.UTC(), Cause: cause})
}

// giveUp says what is wrong with each member.
func (w *outsideWorker) giveUp(table failover.Table) error {
	var lines []string
	for _, m := range w.Outside.Plan.Members {
		cause := table[m.Key].Error
		if err := w.errs[m.Name]; err != nil {
			cause = err.Error()
		}
		if cause != "" && !slices.Contains(lines, cause) {
			lines = append(lines, cause)
		}
	}
	return fault.New(fault.Provider, "%s", strings.Join(lines, "\n"))
}

func (w *outsideWorker) askAgent(ctx context.Context, s session.State, agent *OutsideAgent, d failover.Decision) error {
	turn := &outsideTurn{Agent: w.Agent, outside: agent, start: s}
	err := turn.take(ctx)
	if turn.worked {
		w.failures, w.restarted = nil, false
	}
	setback, passes := errors.AsType[acpclient.Setback](err)
	switch {
	case err == nil && !turn.prompted: // it has only been started
		return nil
	case err == nil:
		w.failures, w.restarted = nil, false
		w.noteHealth(d, s, nil, nil)
		return nil
	case fault.CodeOf(err) != fault.Provider, setback.Died && turn.asked():
		return err // only the user knows what became of an answer
	case !passes:
		w.plan.Members = slices.DeleteFunc(slices.Clone(w.plan.Members), func(m failover.Member) bool {
			return m == d.Member
		})
	case setback.Died && !w.restarted && w.servesGoal(s): // it has the conversation, so it is not passed over yet
		w.restarted = true
	case !setback.Reset.IsZero(): // waiting for it costs no attempt
		w.noteHealth(d, s, &llm.Error{Kind: setback.Kind, RetryAfter: time.Until(setback.Reset)}, err)
	default:
		w.noteHealth(d, s, &llm.Error{Kind: setback.Kind}, err)
		w.failures = append(w.failures, failover.Failure{Member: d.Member.Name, Kind: setback.Kind})
	}
	return w.noteFailure(s, d.Member, err)
}

// noteFailure tells the user why the step is taken again, unless it will not be.
func (w *outsideWorker) noteFailure(s session.State, m failover.Member, cause error) error {
	w.errs[m.Name] = cause
	if len(w.plan.Members) == 0 || len(w.Outside.Plan.Members) == 1 && !w.servesGoal(s) {
		return nil
	}
	brief, _, _ := strings.Cut(cause.Error(), "\n") // its error output is shown if the work stops
	return record(w.Log, event.ModelRetry{Attempt: max(1, len(w.failures)), Error: brief, Until: time.Now().UTC()})
}

// noteHealth counts a turn as an attempt only as it ends. It can take hours, for
// which no other session should be kept waiting.
func (w *outsideWorker) noteHealth(d failover.Decision, s session.State, failure *llm.Error, cause error) {
	err := w.Outside.Health.UpdateHealth(w.plan.Members, func(table failover.Table) {
		now := time.Now()
		table.Settle(w.plan, d.Member, table.Begin(d, s.Run.Member, now), failure, now)
		if health := table[d.Member.Key]; health.Error != "" { // its wording is for a server
			health.Error = w.Secrets.Redact(cause.Error())
			table[d.Member.Key] = health
		}
	})
	diag.Dropped("recording an outside agent's health", err)
}

// askModel has the pool's models take a step. The relay keeps their health.
func (w *outsideWorker) askModel(ctx context.Context, s session.State, m failover.Member) error {
	if s.Outside.Agent != "" { // its conversation falls behind, so the next agent starts afresh
		w.Outside.Agents[0].Close()
		return record(w.Log, event.OutsideSession{})
	}
	err := w.model.step(ctx, s)
	if fault.CodeOf(err) != fault.Provider {
		w.failures = nil
		return err
	}
	failure := failover.Failure{Member: m.Name, Kind: llm.Garbled}
	if _, postponed := errors.AsType[*relay.Postponed](err); postponed {
		failure.Kind = llm.Unavailable
	}
	w.failures, w.errs[m.Name] = append(w.failures, failure), err
	return nil
}
