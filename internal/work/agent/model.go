package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/model/relay"
	"belay/internal/work/prompt"
	"belay/internal/work/tool"
)

// Models are those that an Agent can ask, and the queues for what it asks in the
// background.
type Models struct {
	Main         *relay.Relay
	Cheap, Judge *relay.Relay // nil with no router

	Summaries, RouterSummaries *BackgroundQueue
}

// All returns those that there are.
func (m Models) All() []*relay.Relay {
	return slices.DeleteFunc([]*relay.Relay{m.Main, m.Cheap, m.Judge}, func(r *relay.Relay) bool { return r == nil })
}

// A modelWorker takes each step by one request to a model.
type modelWorker struct {
	log          Log
	conversation *conversation
	models       Models
	draft        Draft
	compactor    compactor
	budget       parentBudget
	servesGoal   func(session.State) bool
	inPool       bool // with outside agents, whose worker does the waiting

	postponed time.Time // when a request was last put off
}

func (w *modelWorker) step(ctx context.Context, s session.State) error {
	if due, err := w.compactor.makeRoom(s); due || err != nil {
		return err
	}
	history := w.conversation.history
	request := relay.Request{
		Open: w.conversation.thread, Sticky: s.LastMember(), Tokens: history.Tokens(), Images: history.Images,
		OnDelta: w.draft.Add, OnRetry: w.noteRetry, BeforeRetry: w.conversation.stillCurrent,
		OnDeclined: chargeDeclined(w.log, w.budget), OnBlind: w.noteBlind, Hurried: w.inPool,
	}
	defer w.draft.Clear()
	if s.Cheap() {
		return w.askCheapModel(ctx, s, request)
	}
	answer, err := w.models.Main.Ask(ctx, request)
	if err != nil {
		return w.handleFailure(s, err)
	}
	return w.recordReply(s, answer)
}

func (w *modelWorker) recovered() bool { return w.models.Main.Recovered(w.postponed) }

func (w *modelWorker) noteRetry(r relay.Retry) error {
	w.draft.Clear()
	return record(w.log, event.ModelRetry{Attempt: r.Attempt, Error: r.Cause, Until: r.Until.UTC()})
}

func (w *modelWorker) noteBlind(member string) error {
	return record(w.log, event.Caution{
		Text: "The server of " + member + " refused an image, so the model goes on without seeing any.",
	})
}

func (w *modelWorker) recordReply(s session.State, answer relay.Answer) error {
	var payloads []event.Payload
	if last := s.LastMember(); last != "" && last != answer.Member {
		payloads = append(payloads, event.ModelSwitch{From: last, To: answer.Member})
	}
	payloads = append(payloads, event.ModelReply{Model: answer.Member, Reply: answer.Reply, Cost: answer.Cost})
	// A count under half of our estimate means that the server dropped input. The
	// estimate is too rough to say so of a short prompt, or of one with images.
	const shortPrompt = 4000
	sent, counted := w.conversation.history.Tokens(), answer.Usage.Input
	dropped := 0 < counted && counted < sent/2 && sent > shortPrompt && !w.conversation.history.Images
	if dropped && !s.ContextUsage.Warned {
		payloads = append(payloads, event.Shortfall{Sent: sent, Counted: counted})
	}
	advice := fmt.Sprintf("Raise it in the model's settings, or lower the effort. "+
		"In a terminal: `belay model set %s --max-output TOKENS`.",
		answer.Member)
	if text := "A reply was cut off at the output limit. " + advice; answer.Cut && !s.Cautioned(text) {
		payloads = append(payloads, event.Caution{Text: text})
	}
	if answer.EndsInWrittenCall() && !s.Cautioned(writtenCall) {
		payloads = append(payloads, event.Caution{Text: writtenCall})
	}
	if err := record(w.log, payloads...); err != nil {
		return err
	}
	if err := w.budget.charge(answer); err != nil {
		return err
	}
	if answer.Unfinished() && s.Turn.Cuts+1 >= maxCuts {
		return fault.New(fault.Provider, "%d replies in a row were cut off at the output limit. %s", maxCuts, advice)
	}
	return nil
}

const writtenCall = "The model wrote a tool call as text, among other words or in a broken form, so it was not run. " +
	"Turn on tool calling at its server, or choose another model."

// maxCuts is how many replies in a row may end at the output limit before the work stops.
const maxCuts = 4

// chargeDeclined counts what a provider bills for a reply that its filter stopped.
func chargeDeclined(log Log, budget parentBudget) func(relay.Answer) error {
	return func(declined relay.Answer) error {
		err := record(log, event.SideRequest{
			Purpose: event.ToNoAvail, Model: declined.Member, Usage: declined.Usage, Cost: declined.Cost,
		})
		if err != nil {
			return err
		}
		return budget.charge(declined)
	}
}

// handleFailure turns a failed request into the next move, if there is one. Once the
// attempts are spent, only a goal waits out an outage: in a chat, someone is there to be told.
func (w *modelWorker) handleFailure(s session.State, err error) error {
	failure, failed := errors.AsType[*llm.Error](err)
	later, postponed := errors.AsType[*relay.Postponed](err)
	switch {
	case errors.Is(err, errOutdated):
		return nil
	case postponed && !w.inPool && (!later.Spent || w.servesGoal(s)):
		w.postponed = time.Now()
		until := w.postponed.Add(min(time.Until(later.Until), tool.MaxWait))
		return record(w.log, event.Wait{Until: until.UTC(), Cause: later.Cause})
	case failed && failure.Kind == llm.Overflow && s.ContextUsage.Overflows < session.MaxOverflows:
		return record(w.log, event.CompactionDue{Why: event.Overflowed, Window: w.realWindow(s, failure)})
	default:
		return err
	}
}

// realWindow is the window that a refusal names or, if it names none that
// explains it, the size of what was refused.
func (w *modelWorker) realWindow(s session.State, refusal *llm.Error) int {
	if 0 < refusal.Window && refusal.Window < int(s.Window()) {
		return refusal.Window
	}
	// A server that is short of memory may refuse even a small request, hence the floor.
	history := w.conversation.history
	return min(int(s.Window()), max(s.ContextUsage.Used(history.Tokens()), 4*history.Fixed))
}

// askCheapModel asks the router's cheap model for a step. If anything is in the
// way, the rest of the turn is the main model's.
func (w *modelWorker) askCheapModel(ctx context.Context, s session.State, request relay.Request) error {
	cheap := w.models.Cheap
	if s.ContextUsage.Used(request.Tokens) > session.Window(cheap.Window).Capacity() {
		return record(w.log, event.Routing{Reason: "the conversation is too long for the cheap one"})
	}
	request.Hurried = true
	request.OnRetry = func(relay.Retry) error {
		w.draft.Clear()
		return nil
	}
	answer, err := cheap.Ask(ctx, request)
	switch {
	case errors.Is(err, errOutdated):
		return nil
	case err == nil:
		return w.recordReply(s, answer)
	case fault.CodeOf(err) == fault.Provider:
		return record(w.log, event.Routing{Reason: "the cheap one failed. " + err.Error()})
	default:
		return err
	}
}

const (
	evaluationTime = time.Minute
	verdictBytes   = 16 << 10 // of reply and reasoning together
)

// evaluate asks, once and with no tools, what became of a round that made no
// report. If that fails or is unclear, the goal goes on.
func (w *modelWorker) evaluate(ctx context.Context, s session.State) error {
	q := sideRequest{
		model: w.models.Main, purpose: event.ToEvaluate, system: prompt.EvaluatorSystem, question: prompt.Evaluation(s),
		time: evaluationTime, bytes: verdictBytes, request: relay.Request{Sticky: s.Run.Member, Attempts: 1},
	}
	return q.ask(ctx, w.log, w.budget, func(now session.State, reply string) []event.Payload {
		evaluation := prompt.ReadEvaluation(reply)
		if !now.Progress.Unreported || now.Goal.Phase != goal.Active { // it was about other terms
			evaluation.Status = event.Continue
		}
		if evaluation.Status != event.Blocked {
			return []event.Payload{evaluation}
		}
		// Refused, it goes on.
		blocked, _ := now.ChangeGoal(goal.Command{
			Action: goal.Block, By: goal.Model,
			Reason: goal.Reason{Code: goal.ModelReported, Message: evaluation.Reason},
		})
		return append([]event.Payload{evaluation}, blocked...)
	})
}
