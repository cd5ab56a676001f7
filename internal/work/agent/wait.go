package agent

import (
	"context"
	"fmt"
	"time"

	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/work/tool"
)

// sleep ends a wait if it is over, and otherwise lets a moment pass. The
// deadline is on the wall clock, which goes on while the machine sleeps.
func (a *Agent) sleep(ctx context.Context, s session.State) error {
	wait := s.Wait
	if found, err := a.collectJobs(s); found || err != nil {
		return err
	}
	if tool.IsJob(wait.Job) {
		if report, ended := a.Tools.JobEnded(wait.Job, s.Window().ResultBytes()); ended {
			return record(a.Log, event.WaitEnd{News: report, EndedJob: wait.Job})
		}
	} else if wait.Job != "" && !s.HasChild(wait.Job) { // its result says the rest
		return record(a.Log, event.WaitEnd{})
	}
	switch due := !time.Now().Before(wait.Until); {
	case due && wait.Job != "":
		return record(a.Log, event.WaitEnd{News: fmt.Sprintf("%s is still running.", wait.Job)})
	case due, wait.Cause != "" && (s.HasWakeReason() || a.worker.recovered()):
		return record(a.Log, event.WaitEnd{})
	case s.HasWakeReason():
		return record(a.Log, event.WaitEnd{
			News: "Your wait was cut short by what follows. It is now " + time.Now().Format(time.RFC3339) + ".",
		})
	default:
		a.Log.Wait(ctx)
		return nil
	}
}
