package acpserver

import (
	"context"

	acp "github.com/coder/acp-go-sdk"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/service/goals"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
)

type promptParams struct {
	SessionID session.ID
	Prompt    []block
}

// prompt lasts as long as the work that it starts or joins.
func (s *server) prompt(p promptParams) (job, error) {
	t, err := s.thread(p.SessionID)
	if err != nil {
		return job{}, err
	}
	m, err := messageOf(p.Prompt)
	if err != nil {
		return job{}, err
	}
	wait, leave := t.queue.join()
	cancels := t.cancels.Load()
	cancelled := func() bool { return t.cancels.Load() != cancels }
	return job{done: leave, run: func(ctx context.Context) (any, error) {
		wait()
		t.countPrompts(1)
		defer t.countPrompts(-1)
		working, err := t.obey(m)
		leave()
		if err == nil && working {
			err = t.await(ctx, cancelled)
		}
		if cancelled() {
			return acp.PromptResponse{StopReason: acp.StopReasonCancelled}, nil
		}
		return acp.PromptResponse{StopReason: acp.StopReasonEndTurn}, err
	}}, nil
}

// countPrompts first shows all that happened under the old count.
func (t *thread) countPrompts(change int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.catchUp(nil)
	t.transcript.prompts += change
}

// obey carries out a message or a command, and reports whether that is work to wait for.
func (t *thread) obey(m sessions.Message) (working bool, err error) {
	command := goalCommand().FindStringSubmatch(m.Text)
	if command == nil {
		return true, t.tell(m)
	}
	if len(m.Attachments) > 0 {
		return false, fault.New(fault.Invalid, "/goal takes no images. Send them in a message first.")
	}
	v, err := t.engine.Sessions.Get(t.life, t.id)
	switch arguments := command[1]; {
	case err != nil:
		return false, err
	case arguments == "pause" && v.Goal != nil && v.Goal.Phase == goal.Active:
		_, err = t.engine.Goals.Pause(t.life, t.id, goals.IfRevision{})
		return false, err
	case arguments == "resume" && v.Goal != nil && (v.Goal.Phase != goal.Complete || v.Goal.HasExaminerFindings()):
		return true, t.start(t.resume)
	case arguments == "", arguments == "status", arguments == "pause", arguments == "resume":
		t.say(statusOf(v))
		return false, nil
	default:
		terms, err := termsOf(arguments)
		if err != nil {
			return false, err
		}
		return true, t.start(func(w runner.Work) (view.Session, error) {
			return t.engine.Goals.Start(t.life, t.id, goals.NewGoal{Work: w, Terms: terms})
		})
	}
}

func (t *thread) resume(w runner.Work) (view.Session, error) {
	return t.engine.Goals.Resume(t.life, t.id, goals.Resumption{Work: w})
}

func (t *thread) tell(m sessions.Message) error {
	t.mu.Lock()
	t.transcript.prompted = append(t.transcript.prompted, m.Text)
	t.mu.Unlock()
	err := t.start(func(w runner.Work) (view.Session, error) {
		m.Work = w
		return t.engine.Sessions.Send(t.life, t.id, m)
	})
	if err != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.transcript.unprompt(m.Text)
	}
	return err
}

// start begins work with what the editor has chosen. It needs the turn in t.queue.
func (t *thread) start(operation func(runner.Work) (view.Session, error)) error {
	if t.gone() {
		return errGone
	}
	t.mu.Lock()
	w := t.pending
	w.Servers, w.NoForms = t.servers, !t.forms.Load()
	t.mu.Unlock()
	v, err := operation(w)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pending, t.model = runner.Work{}, v.Model
	t.showMode(v.Permissions)
	t.offer()
	t.catchUp(nil)
	return nil
}

// await returns once no process works on the session, with what made the work fail.
func (t *thread) await(ctx context.Context, cancelled func() bool) error {
	for withdrawn := ctx.Done(); ; {
		if t.engine.Sessions.Done(t.id) == nil {
			t.carryOn()
		}
		t.mu.Lock()
		changed := t.changed
		t.mu.Unlock()
		if cancelled() {
			t.queue.do(func() {}) // the stop is ahead in the queue
			return nil
		}
		done := t.engine.Sessions.Done(t.id)
		if done == nil {
			switch v, err := t.engine.Sessions.Get(t.life, t.id); {
			case err != nil:
				return err
			case v.Running: // in another process
			case v.Failure != nil:
				return fault.New(v.Failure.Code, "%s", v.Failure.Message)
			default:
				return nil
			}
		}
		select {
		case <-done:
		case <-changed:
		case <-t.life.Done():
		case <-withdrawn:
			withdrawn = nil
			if !t.gone() {
				t.cancel()
			}
		}
		if t.gone() {
			return errGone
		}
	}
}

// cancel stops the session's work, whether or not a prompt began it. It does not wait.
func (t *thread) cancel() {
	wait, leave := t.queue.join()
	t.cancels.Add(1)
	if !t.enter() {
		leave()
		return
	}
	go func() {
		defer diag.Recover(t.life)
		defer t.tasks.Done()
		defer leave()
		wait()
		if _, err := t.engine.Sessions.Stop(t.life, t.id); err != nil {
			t.say(err.Error())
		}
	}()
}
