// Package sessions owns the operations on sessions, their messages and their questions.
package sessions

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"time"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/extend/skill"
	"belay/internal/service/library"
	"belay/internal/service/recording"
	"belay/internal/service/runner"
	"belay/internal/service/settings"
	"belay/internal/service/view"
	"belay/internal/store"
	"belay/internal/work/agent"
)

// MaxMessage is the most bytes that one message from the user may hold.
const MaxMessage = 256 << 10

// Sessions is the operations on sessions. Only Send and Continue start work.
type Sessions struct {
	store    *store.Store
	runner   *runner.Runner
	settings settings.Settings
	library  library.Library
	files    recording.Files
}

// New returns the operations, with all that they use.
func New(db *store.Store, r *runner.Runner, s settings.Settings, l library.Library, f recording.Files) Sessions {
	return Sessions{store: db, runner: r, settings: s, library: l, files: f}
}

// Get returns one session, and whether its checks' results are still current.
func (o Sessions) Get(ctx context.Context, id session.ID) (view.Session, error) {
	return o.runner.View(ctx, id)
}

// Create makes a session in which nothing has been said. It is not listed until
// something has.
func (o Sessions) Create(ctx context.Context, folder string) (view.Session, error) {
	id := session.NewID()
	opening, err := o.library.Open(ctx, folder)
	if err == nil {
		_, err = o.store.Create(id, opening.Events(ctx, opening.Dir), store.Appending())
	}
	if err != nil {
		return view.Session{}, err
	}
	return o.runner.View(ctx, id)
}

// Events visits a session's events after a position.
func (o Sessions) Events(id session.ID, after int, visit func(event.Event)) error {
	return o.store.Events(id, after, math.MaxInt, visit)
}

// Skills returns those that a session was given at its start, and the prompts of
// the MCP servers that are running for it.
func (o Sessions) Skills(id session.ID) (skills []skill.Skill, err error) {
	s, err := o.store.State(id)
	if err == nil {
		err = o.store.Blob(s.Context.Skills, &skills)
	}
	return append(skills, o.runner.ServerPrompts(s.Workspace)...), err
}

// Message is the input of Sessions.Send.
type Message struct {
	runner.Work
	Text string       `json:"text"`
	Wait bool         `json:"wait,omitempty" doc:"If a turn is running, wait in the queue for the next instead of steering it."`
	From event.Sender `json:"-"`

	Attachments []Attachment `json:"attachments,omitempty" doc:"Up to 10, of 20 MiB in all."`
}

const outsideBudget = "The goal stays paused at its limit. This message is answered as a chat, outside the goal's " +
	"budget. To go on within a budget, resume the goal."

// Send gives the agent a message, in a new session if id is "". A running
// session takes it after its current tool call, unless it is to wait. It never resumes a goal.
func (o Sessions) Send(ctx context.Context, id session.ID, m Message) (view.Session, error) {
	queued, err := o.Compose(id, m)
	if err != nil {
		return view.Session{}, err
	}
	return o.runner.Start(ctx, runner.Request{
		Work: m.Work, Session: id, HasImages: len(queued.Images) > 0,
		Change: func(s session.State) ([]event.Payload, error) {
			enqueued, err := s.Enqueue(queued)
			if reason := s.Goal.Reason; reason != nil && reason.Code == goal.OutOfBudget {
				enqueued = append(enqueued, event.Caution{Text: outsideBudget})
			}
			return enqueued, err
		},
	})
}

// Continue goes on with whatever was cut off or was waiting for an answer: a turn, an
// active goal, or one that stopped only for that answer. Any other paused goal stays paused.
func (o Sessions) Continue(ctx context.Context, id session.ID, w runner.Work) (view.Session, error) {
	return o.runner.Start(ctx, runner.Request{
		Work: w, Session: id, CarriesGoal: true, Change: func(s session.State) ([]event.Payload, error) {
			recovered := s.After(agent.Recover(s)...)
			if s.StoppedForAnswer() && recovered.HasNewAnswer() {
				return s.ChangeGoal(goal.Command{Action: goal.Resume, By: goal.User})
			}
			if !recovered.Unfinished() && s.Goal.Phase != goal.Active {
				return nil, fault.New(fault.Invalid, "Session %s has nothing to continue. Send it a message.", id)
			}
			return nil, nil
		},
	})
}

// Stop ends the session's stream and commands, and pauses its goal.
func (o Sessions) Stop(_ context.Context, id session.ID) (view.Session, error) {
	return o.runner.Stop(id, runner.Pause(0))
}

// Done returns a channel that is closed when this process's work on the session
// ends, or nil if it has none.
func (o Sessions) Done(id session.ID) <-chan struct{} {
	return o.runner.Done(id)
}

// IsBusy reports whether any process is at work on a session.
func (o Sessions) IsBusy(id session.ID) bool { return o.store.Owned(id) }

// Draft returns the reply that this process is being sent for a session.
func (o Sessions) Draft(id session.ID) runner.Draft { return o.runner.AtWork()[id].Draft }

// Ended returns a channel that is closed once no process is at work on the session.
// It is not closed if ctx ends first.
func (o Sessions) Ended(ctx context.Context, id session.ID) <-chan struct{} {
	ended := make(chan struct{})
	go func() {
		defer diag.Recover(ctx)
		for o.store.Owned(id) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
		close(ended)
	}()
	return ended
}

// Export writes a session's whole log as JSON Lines.
func (o Sessions) Export(id session.ID, w io.Writer) error {
	s, err := o.store.State(id)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	var writeErr error
	err = o.store.Events(id, 0, s.Seq, func(e event.Event) {
		if writeErr == nil {
			writeErr = encoder.Encode(e)
		}
	})
	return errors.Join(err, writeErr)
}
