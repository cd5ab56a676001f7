package cli

import (
	"context"
	"slices"
	"time"

	"belay/internal/base/fault"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/service/contexts"
	"belay/internal/service/engine"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
)

const progressEvery = 100 * time.Millisecond

// follower shows a session's work in the foreground.
type follower struct {
	*program
	engine *engine.Engine
	id     session.ID
	seen   int       // how much of the log has been shown
	isGoal bool      // the work is, or has become, a goal's
	only   view.Kind // if set, no other activity is shown
	asker  asker

	onlooker bool         // the work is another process's, and Ctrl-C leaves it running
	latest   view.Session // fetched only for someone who is watching
}

// work starts work on a session, or on a new one if id is "", and stays with it
// to its end. It prints the result and sets the exit code.
func (p *program) work(
	ctx context.Context, e *engine.Engine, id session.ID, isGoal bool, start func() (view.Session, error),
) error {
	outliveTerminal() // before there is work that a closed pipe could kill
	f := follower{program: p, engine: e, isGoal: isGoal}
	if id != "" {
		before, err := e.Sessions.Get(ctx, id)
		if err != nil {
			return err
		}
		f.seen = before.Seq
	}
	started, err := start()
	if err != nil {
		return err
	}
	if p.detached {
		return p.stayWith(ctx, e, started)
	}
	f.id = started.SessionID
	done := e.Sessions.Done(f.id)
	if done == nil {
		if now, err := e.Sessions.Get(ctx, f.id); err == nil && now.Running {
			p.err.printf("Another Belay is running this session. It has your message: see `belay queue list %s`.\n",
				f.id)
			now.Text = ""
			return p.show(now, func() {})
		}
	}
	f.announce(ctx, started, id == "" && isGoal)
	if err := f.follow(ctx, done); err != nil {
		return err
	}
	return f.finish(context.WithoutCancel(ctx))
}

func (f *follower) announce(ctx context.Context, v view.Session, newGoal bool) {
	mode := string(v.Permissions)
	switch {
	case v.Outside && v.Sandboxed:
		mode += "; an outside agent, in its own sandbox"
	case v.Outside:
		mode += "; an outside agent, with no sandbox of Belay's"
	case v.Sandboxed:
		mode += ", sandboxed"
	case v.Permissions == permission.Auto:
		mode += ", with no sandbox on this system, so commands that no rule allows need approval"
	}
	f.err.in(faint).printf("Session %s · %s · %s\n", v.SessionID, v.Model, mode)
	if !newGoal {
		return
	}
	// Only for a hint.
	folder, _ := f.engine.Instructions.InspectFolder(ctx, contexts.FolderQuery{Path: v.Workspace.Path})
	if slices.ContainsFunc(folder.Working, func(other session.ID) bool { return other != v.SessionID }) {
		f.err.printf("Another session is running in this folder. What it changes earns this goal nothing.\n")
	}
}

func (f *follower) follow(ctx context.Context, done <-chan struct{}) error {
	if !f.onlooker {
		outliveTerminal()
	}
	began, ticker := time.Now(), time.NewTicker(progressEvery)
	defer ticker.Stop()
	defer f.err.status.erase()
	for done != nil {
		var err error
		var lines <-chan string
		if f.asker.shown != nil {
			lines = typedLines()
		}
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			return f.interrupt(ctx)
		case line, open := <-lines:
			if !open && interactive() && inputFailure == nil { // Ctrl-D
				return f.interrupt(ctx)
			}
			if !open { // the terminal has gone; any other can answer
				f.asker = asker{deaf: true}
				continue
			}
			err = f.asker.answer(ctx, f.engine, f.err, line)
			if err == nil && f.asker.shown == nil {
				err = f.present(ctx)
			}
		case <-ticker.C:
			err = f.progress(ctx)
		}
		if err != nil {
			return err
		}
		if f.asker.shown == nil { // or it would overwrite the question
			f.err.status.draw(standing(f.latest, time.Since(began)))
		}
	}
	return nil
}

// watch follows a session that another process may be running, until that ends.
func (f *follower) watch(ctx context.Context) error {
	f.onlooker = true
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := f.follow(ctx, f.engine.Sessions.Ended(ctx, f.id)); err != nil || f.exit == exitInterrupted {
		return err
	}
	return f.printActivity(ctx)
}

func (f *follower) interrupt(ctx context.Context) error {
	f.exit = exitInterrupted
	if f.onlooker {
		f.err.printf("The work goes on. To stop it: belay goal pause %s\n", f.id)
		return nil
	}
	_, err := f.engine.Sessions.Stop(context.WithoutCancel(ctx), f.id)
	return err
}

func (f *follower) progress(ctx context.Context) error {
	watched := interactive() || f.err.status.screen != nil
	if err := f.printActivity(ctx); err != nil || !watched || f.seen <= f.latest.Seq {
		return err
	}
	return f.present(ctx)
}

func (f *follower) present(ctx context.Context) (err error) {
	f.latest, err = f.engine.Sessions.Get(ctx, f.id)
	if err != nil || !interactive() {
		return err
	}
	err = f.printActivity(ctx) // what led to a question comes before it
	f.asker.present(f.err, f.latest.Questions)
	return err
}

func (f *follower) printActivity(ctx context.Context) error {
	return eachItem(ctx, f.engine, f.id, &f.seen, func(item view.Item) {
		f.isGoal = f.isGoal || item.Kind == view.RoundItem || item.Action == goal.Create
		if f.only != "" && item.Kind != f.only {
			return
		}
		if f.isGoal || !item.Final { // the answer to a message goes to standard output
			f.err.item(item)
		}
	})
}

// eachItem visits a session's activity after *position, which it moves on.
func eachItem(ctx context.Context, e *engine.Engine, id session.ID, position *int, visit func(view.Item)) error {
	for {
		page, err := e.Sessions.Activity(ctx, id, sessions.Page{After: *position})
		if err != nil {
			return err
		}
		for _, item := range page.Items {
			visit(item)
		}
		*position = page.Last
		if page.Last == page.Head {
			return nil
		}
	}
}

func (f *follower) finish(ctx context.Context) error {
	if err := f.printActivity(ctx); err != nil {
		return err
	}
	v, err := f.engine.Sessions.Get(ctx, f.id)
	if err != nil {
		return err
	}
	switch {
	case f.exit == exitInterrupted:
	case v.Failure != nil && f.isGoal && v.Status == listing.Interrupted: // not even the pause could be stored
		return fault.New(v.Failure.Code, "%s\nEvery earlier step is saved. To go on: belay goal resume %s",
			v.Failure.Message, f.id)
	case v.Failure != nil && !f.isGoal:
		return fault.New(v.Failure.Code, "%s", v.Failure.Message)
	case f.isGoal:
		f.exit = f.exitOfGoal(v)
	case v.Status == listing.NeedsYou:
		f.exit = exitNeedsUser
	}
	return f.show(v, func() {
		if f.isGoal || f.exit != exitDone {
			f.err.printf("\n")
			f.out.session(v)
		} else {
			f.out.block("", v.Text)
		}
	})
}

func (p *program) exitOfGoal(v view.Session) int {
	switch {
	case v.Status == listing.NeedsYou, v.Status == listing.Blocked:
		return exitNeedsUser
	case v.Status != listing.Complete:
		return exitPaused
	case p.requireProof && (v.Goal == nil || v.Goal.Verdict == nil || *v.Goal.Verdict != goal.Proven):
		return exitNotProven
	default:
		return exitDone
	}
}
