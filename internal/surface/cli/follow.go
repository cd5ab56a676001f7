package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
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
	since    time.Time
	onItem   func(view.Item)

	answerSoFar *view.Item // it goes to standard output, unless another follows

	streams   bool // replies are printed as they are written
	stream    stream
	lastReply int // its position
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
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	f.since = time.Now()
	listens := interactive() && !f.asker.deaf && done != nil
	if listens {
		f.err.screen.takeKeys(nil)
	}
	defer func() {
		if unsent := f.err.screen.release(); unsent != "" {
			f.err.block("Not sent: ", unsent)
		}
	}()
	for done != nil {
		var err error
		var keys <-chan []byte
		if listens {
			keys = typedKeys()
		}
		select {
		case <-done:
			// A message may have come just too late, and begun another run.
			done = f.engine.Sessions.Done(f.id)
		case <-ctx.Done():
			return f.interrupt(ctx)
		case sent, open := <-keys:
			if !open { // the terminal has gone; any other can answer
				f.asker, listens = asker{deaf: true}, false
				continue
			}
			for _, e := range f.entries(sent) {
				if e.kind == pressedCtrlC || e.kind == pressedCtrlD && f.asker.shown != nil {
					return f.interrupt(ctx)
				}
				err = errors.Join(err, f.take(ctx, e.text))
			}
		case <-ticker.C:
			err = f.progress(ctx)
		}
		if err != nil {
			return err
		}
		f.draw(true)
	}
	return nil
}

// take answers the question that is shown, or steers the work.
func (f *follower) take(ctx context.Context, line string) error {
	if f.asker.takes(line) {
		return f.answer(ctx, line)
	}
	if strings.TrimSpace(line) == "" {
		return nil
	}
	if _, err := f.engine.Sessions.Send(ctx, f.id, sessions.Message{Text: line}); err != nil {
		f.err.block("Not sent: ", line)
		f.err.in(red).block("", err.Error())
	} else if f.asker.shown != nil {
		f.err.printf("That was queued as a message. The question is still open.\n")
		f.asker.prompt(f.err)
	}
	return nil
}

func (f *follower) answer(ctx context.Context, line string) error {
	if f.err.screen.editor != nil { // which has erased it
		f.err.in(faint).printf("%s%s\n", inputMark, line)
	}
	if err := f.asker.answer(ctx, f.engine, f.err, line); err != nil || f.asker.shown != nil {
		return err
	}
	return f.present(ctx)
}

func (f *follower) draw(working bool) {
	s := f.err.screen
	if f.asker.shown != nil && s.editor == nil { // or it would overwrite the question
		return
	}
	s.setStatus("")
	if working {
		s.setStatus(standing(f.latest, time.Since(f.since)))
	}
	s.draw()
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
	if err := f.printActivity(ctx); err != nil {
		return err
	}
	if f.streams {
		f.streamDraft()
	}
	if watched := f.streams || interactive() || f.err.screen.file != nil; !watched || f.seen <= f.latest.Seq {
		return nil
	}
	return f.present(ctx)
}

func (f *follower) present(ctx context.Context) (err error) {
	f.latest, err = f.engine.Sessions.Get(ctx, f.id)
	if err != nil || !interactive() && !f.streams {
		return err
	}
	err = f.printActivity(ctx) // what led to a question comes before it
	f.asker.present(f.err, f.latest.Questions)
	return err
}

func (f *follower) printActivity(ctx context.Context) error {
	return eachItem(ctx, f.engine, f.id, &f.seen, func(item view.Item) {
		f.isGoal = f.isGoal || item.Kind == view.RoundItem || item.Action == goal.Create
		if f.onItem != nil {
			f.onItem(item)
		}
		if f.streams && item.Kind == view.AssistantItem {
			item.Text = f.unstreamed(item)
		}
		if f.only != "" && item.Kind != f.only {
			return
		}
		if f.answerSoFar != nil && (item.Kind == view.UserItem || item.Kind == view.AssistantItem) {
			f.err.item(*f.answerSoFar)
			f.answerSoFar = nil
		}
		if f.isGoal || !item.Final {
			f.err.item(item)
		} else if !f.streams {
			f.answerSoFar = &item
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
