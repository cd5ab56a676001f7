package acpclient

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"belay/internal/base/diag"
)

// wakeTime is how long an agent that takes up a command's result by itself has to begin.
const wakeTime = 2 * time.Second

// Background is the commands that an agent has left running at the end of its turn.
type Background struct {
	Commands []string
	Old      bool // all were running before the prompt
}

// activity is what an agent does that can outlast a prompt.
type activity struct {
	mu      sync.Mutex
	now     activityState
	changed chan struct{} // closed at the next change
}

type activityState struct {
	commands map[string]string // by id; replaced, never changed
	wakes    bool              // it begins a turn by itself when a command ends, as Claude Code does
	working  bool              // it is in a turn
	turns    int               // that it has begun
}

func (a *activity) get() (activityState, <-chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.changed == nil {
		a.changed = make(chan struct{})
	}
	return a.now, a.changed
}

func (a *activity) change(change func(*activityState)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.now)
	if a.changed != nil {
		close(a.changed)
		a.changed = nil
	}
}

// follow notes the start and the end of a command in one of Codex's terminals.
func (a *activity) follow(call callChange) {
	a.change(func(s *activityState) {
		commands := map[string]string{}
		maps.Copy(commands, s.commands)
		switch {
		case call.ended():
			delete(commands, call.ToolCallID)
		case present(call.Meta.Terminal):
			commands[call.ToolCallID] = call.Title
		}
		s.commands = commands
	})
}

// RunsCommands reports whether the agent has left any running.
func (a *Agent) RunsCommands() bool {
	now, _ := a.activity.get()
	return len(now.commands) > 0
}

// await returns once a condition holds, or with false once ctx or the agent ends.
func (a *Agent) await(ctx context.Context, holds func(activityState) bool) bool {
	for {
		now, changed := a.activity.get()
		if holds(now) {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		case <-a.conn.Done():
			return false
		}
	}
}

// outlast keeps a turn open after the agent has ended it, for as long as the
// Listener waits for its commands and the agent then works on their results.
// before is its activity as the prompt was sent.
func (t *turn) outlast(before activityState) {
	a := t.agent
	for a.await(t.ctx, func(s activityState) bool { return !s.working }) {
		left, _ := a.activity.get()
		if len(left.commands) == 0 || !t.awaitCommand(before, left) || !left.wakes {
			return
		}
		waking, cancel := context.WithTimeout(t.ctx, wakeTime)
		woke := a.await(waking, func(s activityState) bool { return s.turns > left.turns })
		cancel()
		if !woke {
			return
		}
		before = left
	}
}

// awaitCommand reports whether one of the commands ended while the Listener waited.
func (t *turn) awaitCommand(before, left activityState) bool {
	heard, admitted := t.enter(func() {})
	if !admitted {
		return false
	}
	defer t.leave()
	<-heard
	background := Background{Commands: slices.Sorted(maps.Values(left.commands)), Old: true}
	for id := range left.commands {
		_, old := before.commands[id]
		background.Old = background.Old && old
	}
	waiting, stop := context.WithCancel(t.ctx)
	var ended bool
	var watching sync.WaitGroup
	watching.Go(func() {
		defer diag.Recover(t.prompt)
		defer stop()
		ended = t.agent.await(waiting, func(s activityState) bool {
			return s.turns > left.turns || !maps.Equal(s.commands, left.commands)
		})
	})
	t.listener.Await(waiting, background)
	stop()
	watching.Wait()
	return ended
}
