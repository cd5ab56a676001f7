package agent

import (
	"context"
	"strings"
	"time"

	"belay/internal/base/diag"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/work/acpclient"
)

const (
	// firstPatience is short, since the command may be a server, which never ends.
	firstPatience = 5 * time.Minute
	// idlePatience is for an agent that has found nothing else to do in a whole round.
	idlePatience = time.Hour
)

// Await holds back a goal's next round while a command runs that the agent may be
// waiting for. Rounds in which it can only say so would pass for a stall.
func (t *outsideTurn) Await(ctx context.Context, background acpclient.Background) {
	s, err := t.Log.State()
	if err != nil || !t.servesGoal(s) || t.IsSubagent() || s.Turn.Over || background.Old && s.Turn.Calls > 0 {
		return
	}
	patience := firstPatience
	if background.Old {
		patience = idlePatience
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	command := t.Secrets.Redact(strings.Join(background.Commands, ", "))
	wait := event.Wait{Until: time.Now().Add(patience).UTC(), Job: "`" + session.TitleOf(command) + "`"}
	t.note(append(t.words(), wait)...)
	for err == nil && ctx.Err() == nil && !s.HasWakeReason() && t.servesGoal(s) {
		t.Log.Wait(ctx)
		s, err = t.Log.State()
	}
	diag.Dropped("recording the end of a wait", record(t.Log, event.WaitEnd{})) // the loop ends it otherwise
}
