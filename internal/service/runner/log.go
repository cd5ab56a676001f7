package runner

import (
	"context"
	"math"

	"belay/internal/base/secret"
	"belay/internal/base/uptime"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/store"
)

// sessionLog is the store as an agent sees it.
type sessionLog struct {
	store   *store.Store
	id      session.ID
	wake    <-chan struct{}
	secrets *secret.Redactor
	uptime  *uptime.Watch // nil outside a run
}

func (l sessionLog) State() (session.State, error) { return l.store.State(l.id) }

// Update redacts what it appends. Requests, screens, reports and exports are all
// made from the log, so what is hidden here reaches none of them.
func (l sessionLog) Update(decide store.Decide) (session.State, error) {
	if err := l.recordGap(); err != nil {
		return session.State{}, err
	}
	return l.store.Update(l.id, func(s session.State) ([]event.Payload, error) {
		payloads, err := decide(s)
		redact := event.Redaction(l.secrets.Redact).Payload
		if s.Run.Outside {
			redact = event.Redaction(l.secrets.Redact).OutsidePayload
		}
		redacted := make([]event.Payload, len(payloads))
		for i, p := range payloads {
			redacted[i] = redact(p)
		}
		return redacted, err
	})
}

// recordGap comes before the event that would count the gap as working time.
func (l sessionLog) recordGap() (err error) {
	if l.uptime == nil {
		return nil
	}
	if lost := l.uptime.TakeLost(); lost > 0 {
		_, err = l.store.Update(l.id, store.Appending(event.RunGap{Seconds: lost.Seconds()}))
	}
	return err
}

func (l sessionLog) Conversation(after, upTo int, visit func(event.Event)) error {
	return l.store.Conversation(l.id, after, upTo, visit)
}

func (l sessionLog) LastCompaction() (event.Compaction, error) {
	return l.store.LastCompaction(l.id, math.MaxInt)
}

func (l sessionLog) Event(seq int) (found event.Event, err error) {
	err = l.store.Events(l.id, max(0, seq-1), seq, func(e event.Event) { found = e })
	return found, err
}

func (l sessionLog) Wait(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-l.wake:
	}
}
