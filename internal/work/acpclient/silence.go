package acpclient

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"belay/internal/base/diag"
)

// slowCallFactor stretches Options.AnswerPatience for a call of which nothing is said until it ends.
const slowCallFactor = 10

// LostAnswer ends a prompt in which the agent gave no sign of having the answer about a call.
type LostAnswer struct {
	Call    Call
	Allowed bool
}

func (LostAnswer) Error() string { return "the agent has lost an answer" }

// patience is how long the agent may take to show that it has the answer.
func (l LostAnswer) patience(o Options) time.Duration {
	belays := strings.HasPrefix(l.Call.Title, serverName+"_")
	if !l.Allowed || belays || l.Call.Kind == "execute" || l.Call.Kind == "read" {
		return o.AnswerPatience
	}
	return slowCallFactor * o.AnswerPatience
}

// A silence is the time for which an agent has sent nothing, while it waited for nothing of Belay's.
type silence struct {
	mu      sync.Mutex
	length  time.Duration
	waiting int                   // for this many answers and tools
	answers map[string]LostAnswer // by call, until the agent next speaks of it
}

func (s *silence) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.length = 0
}

// wait counts what the agent waits for: 1 as that begins, and -1 as it ends.
func (s *silence) wait(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting += change
	s.length = 0
}

func (s *silence) answered(call Call, allowed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answers[call.ID] = LostAnswer{Call: call, Allowed: allowed}
}

func (s *silence) confirmed(callID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.answers, callID)
}

// lengthen returns why the prompt should be given up, if it now should.
func (s *silence) lengthen(by time.Duration, o Options) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting > 0 {
		return nil
	}
	s.length += by
	for _, answer := range s.answers {
		if o.AnswerPatience > 0 && s.length >= answer.patience(o) {
			return answer
		}
	}
	if o.Patience > 0 && s.length >= o.Patience {
		return death(fmt.Errorf("it sent nothing for %.0f minutes", o.Patience.Minutes()))
	}
	return nil
}

// watchSilence gives up the prompt of an agent that has gone silent. It counts
// ticks, so the time in which the computer slept is left out.
func (t *turn) watchSilence(giveUp context.CancelCauseFunc) {
	defer diag.Recover(t.prompt)
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-t.ctx.Done():
			return
		case <-ticker.C:
		}
		if cause := t.silence.lengthen(time.Second, t.agent.options); cause != nil {
			giveUp(cause)
			return
		}
	}
}
