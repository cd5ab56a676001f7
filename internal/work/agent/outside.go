package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"belay/internal/base/diag"
	"belay/internal/base/diff"
	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/core/session"
	"belay/internal/model/relay"
	"belay/internal/work/acpclient"
)

var errOverrun = errors.New("the turn has run past a limit")

// An outsideTurn is one prompt to an outside agent. What the agent does is recorded
// as a model's steps are, so budgets, stalls and proof work alike.
type outsideTurn struct {
	*Agent
	*questionBroker
	outside   *OutsideAgent
	start     session.State
	options   acpclient.Options // under which the agent was started
	interrupt context.CancelCauseFunc

	prompted, worked bool                   // the prompt was sent; a call has ended since
	counted          bool                   // the agent has told of tokens
	refusal          atomic.Pointer[string] // of the last call that Belay refused by itself
	callIDs          map[string]bool

	writing         sync.Mutex
	text, reasoning strings.Builder // since the last event
}

// take sends the prompt, or else records what must come before that.
func (t *outsideTurn) take(ctx context.Context) error {
	s := t.start
	t.Secrets.Refresh()
	agent, connected, err := t.outside.connect(ctx, t.Agent, s)
	if err != nil {
		diag.Dropped("recording an outside agent's session", record(t.Log, connected...))
		return err
	}
	if connected != nil {
		return record(t.Log, connected...)
	}
	if _, err := t.baseline().freeze(ctx); err != nil { // it may change files at once
		return err
	}
	if err := record(t.Log, event.OutsidePrompt{UpTo: s.Seq}); err != nil {
		return err
	}
	prompting, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	defer t.Draft.Clear()
	defer t.Files.Begin(ctx)()
	t.questionBroker = t.broker(question.Origin{Kind: question.Agent, Name: t.outside.Options.Name})
	t.options, t.interrupt, t.prompted = t.outside.startedWith(), interrupt, true
	t.outside.caller.Store(t.Agent)
	end, err := agent.Prompt(prompting, t.conversation.history.ForOutside(s), t)
	if cause := context.Cause(prompting); ctx.Err() == nil && cause != nil {
		err = cause
	}
	setback, passes := errors.AsType[acpclient.Setback](err)
	lostAnswer := errors.As(err, &acpclient.LostAnswer{})
	closeErr := t.close(err == nil || lostAnswer || passes && !setback.Died)
	err = t.end(end, err) // in any case, since it records what was spent
	// Its sandbox's placeholders would be taken for part of the work that is now to be proven.
	now, _ := t.Log.State() // the next move reports a failure
	if (now.Progress.Report.Status == event.Complete || t.IsSubagent()) && agent.RunsCommands() {
		t.outside.Close()
	}
	if closeErr != nil {
		return closeErr
	}
	return err
}

// asked reports whether the turn has waited for the user.
func (t *outsideTurn) asked() bool { return t.prompted && len(t.ids) > 0 }

func (t *outsideTurn) Delta(delta llm.Delta) {
	const most = 8 << 20
	t.writing.Lock()
	defer t.writing.Unlock()
	if t.text.Len()+t.reasoning.Len() < most {
		t.text.WriteString(delta.Text)
		t.reasoning.WriteString(delta.Reasoning)
		t.Draft.Add(delta)
	}
}

func (t *outsideTurn) reply(calls ...llm.Call) event.ModelReply {
	t.writing.Lock()
	defer t.writing.Unlock()
	// What it costs is counted apart.
	reply := event.ModelReply{
		Model: t.outside.Member, Cost: new(0.0),
		Reply: llm.Reply{Text: t.text.String(), Reasoning: llm.Reasoning{Text: t.reasoning.String()}, Calls: calls},
	}
	t.text.Reset()
	t.reasoning.Reset()
	return reply
}

// words returns the event for what has been said so far, if anything has.
func (t *outsideTurn) words() []event.Payload {
	reply := t.reply()
	if reply.Text == "" && reply.Reasoning.Text == "" {
		return nil
	}
	reply.More = true
	return []event.Payload{reply}
}

// note appends, and ends the prompt if that fails or the turn has gone too far.
func (t *outsideTurn) note(payloads ...event.Payload) {
	s, err := t.Log.Update(func(session.State) ([]event.Payload, error) { return payloads, nil })
	t.Draft.Clear()
	if err == nil {
		err = checkExamLimits(s)
	}
	if err == nil && s.Overrun(t.CarriesGoal.Load()) {
		err = errOverrun
	}
	if err != nil {
		t.interrupt(err)
	}
}

func (t *outsideTurn) Started(call acpclient.Call) {
	r := t.request(call)
	t.note(append(t.words(), event.OutsideCall{ID: call.ID, Tool: r.Tool, Subject: cmp.Or(r.Subject, call.Title)})...)
	t.stopIfUnrestrained()
}

func (t *outsideTurn) Finished(call acpclient.Call) {
	r := t.request(call)
	call.ID, call.Output = t.unique(call.ID), t.Secrets.RedactFresh(call.Output)
	result := event.ToolResult{
		CallID: call.ID, Tool: r.Tool, Subject: cmp.Or(r.Subject, call.Title),
		Receipt: event.Receipt{Outcome: event.OK, Output: call.Output, Change: changeOf(call)},
	}
	t.worked = true
	if call.Failed {
		result.Outcome = event.Failed
	}
	if r.Effect != permission.Read {
		t.Files.Touched()
	}
	// Without its input, the title is all that tells one call from another.
	arguments := cmp.Or(string(call.Input), fmt.Sprintf(`{"title":%q}`, result.Subject))
	t.note(t.reply(llm.Call{ID: call.ID, Name: r.Tool, Arguments: arguments}), result)
}

func (t *outsideTurn) Plan(items []event.Todo) {
	t.note(append(t.words(), event.Plan{Items: items})...)
}

// unique renames a call whose id the agent has used before. A provider that takes
// the conversation over would refuse it.
func (t *outsideTurn) unique(id string) string {
	if t.callIDs == nil {
		t.callIDs = map[string]bool{}
		for _, entry := range t.conversation.history.Entries {
			t.callIDs[entry.CallID] = true
		}
	}
	for given, n := id, 2; t.callIDs[id]; n++ {
		id = fmt.Sprint(given, "-", n)
	}
	t.callIDs[id] = true
	return id
}

func changeOf(call acpclient.Call) diff.Change {
	if call.After == nil {
		return diff.Change{}
	}
	return diff.Unified(*cmp.Or(call.Before, new("")), *call.After)
}

// Spent counts tokens at once, so that a budget ends the turn. What they cost comes at its end.
func (t *outsideTurn) Spent(usage llm.Usage, priced bool) {
	var cost *float64
	if priced {
		cost = new(0.0)
	}
	t.counted = true
	if err := t.spend(usage, cost); err != nil {
		t.interrupt(err)
	}
}

func (t *outsideTurn) spend(usage llm.Usage, cost *float64) error {
	member := t.outside.Member
	s, err := t.Log.Update(func(session.State) ([]event.Payload, error) {
		return []event.Payload{event.SideRequest{Purpose: event.ToWork, Model: member, Usage: usage, Cost: cost}}, nil
	})
	if err != nil {
		return err
	}
	budget := t.parentBudget()
	if err := budget.charge(relay.Answer{Member: member, Reply: llm.Reply{Usage: usage}, Cost: cost}); err != nil {
		return err
	}
	if budget.check() != nil || s.Overrun(t.CarriesGoal.Load()) {
		t.interrupt(errOverrun)
	}
	return nil
}

// end records how the prompt ended. One that failed stays unheard, to be sent again.
func (t *outsideTurn) end(end acpclient.End, cause error) error {
	var payloads []event.Payload
	stopped := errors.Is(cause, context.Canceled) || errors.Is(cause, errOverrun)
	lost, hasLost := errors.AsType[acpclient.LostAnswer](cause)
	switch {
	case hasLost:
		notice := event.Notice{Topic: event.AboutRefusal, Text: t.tellOf(lost)}
		payloads, cause = append(t.words(), event.OutsideDone{}, notice), nil
	case cause == nil && end.Reason == "refusal":
		payloads = append(t.words(), event.OutsideDone{})
		cause = fault.New(fault.Provider, "%s refused to go on.", t.origin.Name)
	case cause == nil && end.Reason == "cancelled" && t.refusal.Load() != nil:
		// Codex takes any refusal for the user's order to stop. It is told why, and goes on.
		text := *t.refusal.Load() + notStopped
		payloads = append(t.words(), event.OutsideDone{}, event.Notice{Topic: event.AboutRefusal, Text: text})
	case cause == nil:
		payloads = []event.Payload{t.reply(), event.OutsideDone{}}
	case stopped:
		payloads, cause = append(t.words(), event.OutsideDone{}), nil
	case t.text.Len() == 0 || !strings.Contains(cause.Error(), strings.TrimSpace(t.text.String())):
		payloads = t.words() // unless they are only the error again
	}
	var spendErr error
	if end.Usage != (llm.Usage{}) || end.Cost != nil || t.counted || cause == nil {
		spendErr = t.spend(end.Usage, end.Cost)
	}
	s, err := t.Log.Update(func(s session.State) ([]event.Payload, error) {
		const uncounted = "This agent reports no tokens, so the limit on them cannot be enforced."
		silent := cause == nil && end.Reason == "end_turn" && end.Usage == (llm.Usage{}) && !t.counted
		if s.Goal.Budget.TokensLimit > 0 && silent && !s.Cautioned(uncounted) {
			return append(payloads, event.Caution{Text: uncounted}), nil
		}
		return payloads, nil
	})
	t.outside.mu.Lock()
	defer t.outside.mu.Unlock()
	t.outside.heard = s.Outside.Heard
	if cause != nil {
		return cause
	}
	return errors.Join(spendErr, err)
}
