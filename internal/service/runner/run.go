package runner

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/base/uptime"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/session"
	"belay/internal/service/recording"
	"belay/internal/work/agent"
)

// poll is how often a run looks for events from other processes.
const poll = 100 * time.Millisecond

// A run is a period of work on a session by this process.
type run struct {
	agent    *agent.Agent
	draft    *draftWriter
	recorder *recording.Recorder // nil for a subagent, whose parent has one
	cancel   context.CancelFunc
	helpers  sync.WaitGroup
	wake     chan struct{} // someone else has appended to the log
	done     chan struct{}
	failure  error // set before done is closed
}

// notice tells the run of a state that someone else may have made.
func (w *run) notice(s session.State) {
	if s.Run.Stopping {
		w.cancel()
	}
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// launch sets an agent to work on a session whose lock is held and whose run has
// been opened in the log. s is the session as it was before that.
func (r *Runner) launch(ctx context.Context, s session.State, a *agent.Agent, lock io.Closer) *run {
	rt := r.runtimes.use(s.ID)
	ctx, cancel := diag.WithScope(rt.monitor.Watch(ctx))
	work := &run{agent: a, cancel: cancel, wake: make(chan struct{}, 1), done: make(chan struct{})}
	a.Log = sessionLog{store: r.store, id: s.ID, wake: work.wake, secrets: a.Secrets, uptime: uptime.Start(ctx)}
	work.draft = &draftWriter{notifier: r.notifier, log: a.Log}
	a.Draft = work.draft
	if !a.IsSubagent() {
		work.recorder = recording.NewRecorder(r.files, s, func() bool { return rt.jobs() > 0 })
		a.Files, a.Async = work.recorder, &rt.async
		work.helpers.Go(func() {
			defer diag.Recover(ctx)
			work.recorder.Run(ctx)
		})
	} else {
		a.Async = a.Parent.Async
	}
	rt.beginRun(work)
	work.helpers.Go(func() {
		defer diag.Recover(ctx)
		r.watch(ctx, s.ID, work)
	})
	away := &awayTeller{runner: r, id: s.ID, secrets: a.Secrets, told: listing.Summarise(s, false).Alert}
	if a.CarriesGoal.Load() {
		away.told = "" // whatever it was, the user has dealt with it
	}
	work.helpers.Go(func() {
		defer diag.Recover(ctx)
		away.follow(ctx)
	})
	go func() {
		err := diag.Guard(func() error { return a.Work(ctx) })
		endErr := diag.Guard(func() error { return r.windDown(ctx, rt, work, err) })
		if err == nil {
			err = endErr
		}
		work.failure = errors.Join(err, lock.Close())
		logEnd(s.ID, work.failure)
		r.runtimes.closing.Go(func() {
			defer diag.Recover(ctx)
			away.tellIfNew(false)
		})
		rt.endRun(work)
		r.runtimes.done(rt, !a.IsSubagent())
		close(work.done)
		r.notifier.Notify()
	}()
	return work
}

func (rt *sessionRuntime) beginRun(work *run) {
	rt.setSuggestion(nil)
	rt.mu.Lock()
	defer rt.mu.Unlock()
	rt.run, rt.failure = work, nil
	if a := work.agent; !a.IsSubagent() && (a.Models.Main != nil || a.Outside != nil) {
		rt.last = a
	}
}

func (rt *sessionRuntime) endRun(work *run) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	rt.run, rt.failure = nil, work.failure
}

// windDown ends what a run has started, and records what it has left.
func (r *Runner) windDown(ctx context.Context, rt *sessionRuntime, work *run, failure error) error {
	a := work.agent
	stopped := ctx.Err() != nil || errors.Is(failure, diag.ErrPanic)
	// A chat's next message may yet use its jobs and the summaries under way.
	isChat := !stopped && !a.CarriesGoal.Load() && !a.IsSubagent()
	if stopped {
		rt.async.End(0)
	}
	work.cancel()
	work.helpers.Wait()
	if !isChat {
		r.endSummaries(rt.id)
	}
	rt.endRunsCommands(isChat)
	err := a.Finish()
	if !a.IsSubagent() {
		work.recorder.Finish()
		r.servers.Release(a.Kit.Shared)
	} else {
		rt.line.Close()
	}
	return err
}

// logEnd gives only the kind of a failure, since its text may quote the conversation.
func logEnd(id session.ID, failure error) {
	if failure == nil {
		slog.Info("run ended", "session", id)
	} else {
		slog.Error("run failed", "session", id, "code", fault.CodeOf(failure))
	}
}

func (r *Runner) endSummaries(id session.ID) {
	r.summaries.Cancel(id)
	r.routerSummaries.Cancel(id)
}

// watch lets other processes steer a run, and keeps the computer awake for it:
// between rounds and through a provider's outage, but not while only the user can
// move it on.
func (r *Runner) watch(ctx context.Context, id session.ID, work *run) {
	ticker := time.NewTicker(poll)
	defer ticker.Stop()
	sleep := sleepInhibitor{inhibit: r.inhibitSleep}
	defer sleep.allow()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		s, err := r.store.State(id)
		if err != nil {
			continue // the run itself will meet and report it
		}
		work.notice(s)
		if s.Goal.Phase == goal.Active && work.agent.CarriesGoal.Load() && !s.AwaitsUser() {
			sleep.prevent(ctx)
		} else {
			sleep.allow()
		}
	}
}
