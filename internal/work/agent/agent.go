// Package agent owns the loop: look at the log, make the one move that
// session.Next names, record it, repeat. It keeps no state that matters outside
// the log, so going on after a crash is the same as going on at any other time.
package agent

import (
	"context"
	"errors"
	"sync/atomic"

	"belay/internal/base/diag"
	"belay/internal/base/llm"
	"belay/internal/base/secret"
	"belay/internal/core/event"
	"belay/internal/core/memory"
	"belay/internal/core/session"
	"belay/internal/extend/extension"
	"belay/internal/extend/hook"
	"belay/internal/extend/reasonix"
	"belay/internal/host/process"
	"belay/internal/host/snapshot"
	"belay/internal/work/prompt"
	"belay/internal/work/proof"
	"belay/internal/work/tool"
)

// Log is the session that an Agent works on. Other processes append to it too.
type Log interface {
	State() (session.State, error)
	// Update decides and appends atomically.
	Update(decide func(session.State) ([]event.Payload, error)) (session.State, error)
	// Conversation is a prompt.Reader.
	Conversation(after, upTo int, visit func(event.Event)) error
	// LastCompaction returns the one that the conversation begins with, if any.
	LastCompaction() (event.Compaction, error)
	// Event returns the one at a position; at 0, an empty one.
	Event(seq int) (event.Event, error)
	// Wait returns when the log may have changed, or ctx ends.
	Wait(ctx context.Context)
}

// Library has the instructions and the memory that a session is told.
type Library interface {
	prompt.Library
	ActiveMemory(session.State) ([]memory.Ref, error)
	// LiveFingerprint is that of the instructions on disk.
	LiveFingerprint(context.Context, session.State) string
}

// Files records the workspace while the agent changes it.
type Files interface {
	// Ready is closed once the files are on record as they were before this run.
	Ready() <-chan struct{}
	// Now records them at once.
	Now(context.Context) (snapshot.ID, error)
	// Begin says that the agent may change them, until it calls end. It first
	// records what others have changed.
	Begin(context.Context) (end func())
	// BeginChecks is Begin for a run of the checks.
	BeginChecks(context.Context) (end func())
	// Touched says that they have changed, before that end.
	Touched()
	// Settle records them at the end of a turn.
	Settle(context.Context)
}

// Draft receives a reply while it is written. None of it is stored.
type Draft interface {
	Add(llm.Delta)
	Clear()
}

// Agent works on one session, which its process must own. It holds the loop, and
// hands each move to a smaller type: a worker, a callRunner, a checker and so on.
type Agent struct {
	Log       Log
	Library   Library
	Files     Files
	Draft     Draft
	Subagents Subagents
	Parent    *Agent       // of a subagent
	Outside   *OutsidePool // in place of Models, or beside them
	Models    Models
	Snapshots *snapshot.Store
	Tools     *tool.Box
	Sandbox   *process.Launcher // confines a command in any mode; nil if this system cannot
	Kit       *extension.Kit
	Async     *AsyncHooks
	Checks    proof.Runner
	Examiner  ExamSettings
	Secrets   *secret.Redactor

	Permissions Permissions
	Shared      *SharedBudget // with other goals, if any
	CarriesGoal atomic.Bool   // the user told this run to work on the goal
	Attended    bool          // someone can answer a question, so wait for it
	NoForms     bool          // they can give approvals, but cannot be shown a form

	conversation *conversation
	worker       worker
	pool         subagentPool
}

// IsSubagent reports whether another agent has started this one.
func (a *Agent) IsSubagent() bool { return a.Parent != nil }

// Work makes moves until none is left, a stop is asked for, or one fails, and
// then ends the run in the log. Cancelling ctx cuts the current move short.
func (a *Agent) Work(ctx context.Context) error {
	a.conversation = &conversation{log: a.Log, library: a.Library, remember: a.Tools.Remember}
	a.worker = a.newWorker()
	for {
		s, err := a.Log.State()
		if err != nil || !s.Run.Open {
			return err
		}
		if err := a.move(ctx, s); err != nil && !errors.Is(err, context.Canceled) {
			return a.fail(err)
		}
	}
}

func (a *Agent) move(ctx context.Context, s session.State) error {
	if err := diag.PanicIn(ctx); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return update(a.Log, func(s session.State) ([]event.Payload, error) { return StopEvents(s, true), nil })
	}
	if baseline := a.baseline(); baseline.canFreezeNow(s) {
		_, err := baseline.freeze(ctx)
		return err
	}
	next := a.next(s)
	a.Shared.count(s)
	if why := a.Shared.Spent(); why != "" && asksModel(next) {
		return a.pauseForShared(why)
	}
	if next == session.Request || next == session.CheckClaim {
		if err := CheckFolder(s); err != nil {
			return err
		}
	}
	switch next {
	case session.Request:
		return a.request(ctx, s)
	case session.RunCalls:
		return a.callRunner().run(ctx, s)
	case session.EndTurn:
		return a.endTurn(ctx, s)
	case session.Evaluate:
		return a.worker.evaluate(ctx, s)
	case session.CheckAtStart:
		return a.checker().checkAtStart(ctx, s)
	case session.CheckClaim:
		return a.checker().checkClaim(ctx, s)
	case session.CheckOnDemand:
		return a.checker().checkOnDemand(ctx, s)
	case session.RunHooks:
		return a.hooks().runDue(ctx, s)
	case session.Compact:
		return a.compactor().compact(ctx, s)
	case session.Review:
		return a.reviewer().review(ctx, s)
	case session.ChooseModel:
		return a.router().chooseModel(ctx, s)
	case session.SetUp:
		return a.setUp(ctx, s)
	case session.Sleep:
		return a.sleep(ctx, s)
	case session.Await:
		if s.AwaitsUser() {
			return awaitAnswer(ctx, a.Log, a.Attended)
		}
		a.Log.Wait(ctx)
		return nil
	default:
		return update(a.Log, a.bookkeep)
	}
}

// endTurn records what a turn has left behind, and closes the turn.
func (a *Agent) endTurn(ctx context.Context, s session.State) error {
	a.Files.Settle(ctx)
	if s.Turn.Round > 0 {
		if err := a.conversation.noteDrift(ctx, s); err != nil {
			return err
		}
	}
	return update(a.Log, a.bookkeep)
}

// bookkeep makes the moves that only append. It chooses again inside the
// transaction, so a message or a pause that has just arrived is never missed.
func (a *Agent) bookkeep(s session.State) ([]event.Payload, error) {
	switch a.next(s) {
	case session.EndRun:
		return []event.Payload{event.RunEnd{}}, nil
	case session.Stop:
		return StopEvents(s, true), nil
	case session.EndTurn:
		if s.VerdictIsOutdated() {
			return []event.Payload{event.TurnEnd{}, event.ChecksAsked{}}, nil
		}
		return []event.Payload{event.TurnEnd{}}, nil
	case session.StartTurn:
		return []event.Payload{event.TurnStart{}}, nil
	case session.StartRound:
		invoked, err := a.conversation.objectiveSkill(s)
		start := event.TurnStart{Round: s.Goal.Budget.RoundsUsed + 1}
		return append([]event.Payload{start, prompt.Round(s)}, invoked...), err
	case session.PauseAtLimit:
		return pauseAtLimit(s)
	case importArchive:
		return reasonix.ImportArchive(s)
	default:
		return nil, nil
	}
}

// Finish waits for the subagents, runs the built-in hooks that look at what the
// run has left, and frees the conversation. The run's commands must have ended.
func (a *Agent) Finish() error {
	a.pool.working.Wait()
	a.conversation, a.worker = nil, nil
	s, err := a.Log.State()
	if err != nil || a.IsSubagent() {
		return err
	}
	_, err = a.hooks().fire(context.Background(), s, hook.Occasion{Event: hook.RunEnd})
	return err
}

// record appends events that do not depend on the state.
func record(log Log, payloads ...event.Payload) error {
	return update(log, func(session.State) ([]event.Payload, error) { return payloads, nil })
}

// update is Log.Update for a caller that does not need the new state.
func update(log Log, decide func(session.State) ([]event.Payload, error)) error {
	_, err := log.Update(decide)
	return err
}
