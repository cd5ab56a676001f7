package agent

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/session"
)

func TestTheTimeSinceACrashIsNotWork(t *testing.T) {
	crash := time.Now().Add(-time.Hour)
	var crashed session.State
	crashed.Busy, crashed.Updated, crashed.Pending = crash, crash, []llm.Call{{ID: "c", Name: "shell"}}
	for _, payloads := range [][]event.Payload{Recover(crashed), StopEvents(crashed, false)} {
		s := crashed
		for _, payload := range payloads {
			s = session.Apply(s, event.Event{Seq: s.Seq + 1, Time: time.Now(), Data: payload})
		}
		assert.Empty(t, s.Pending)
		assert.Less(t, s.Worked, time.Minute)
	}
}
