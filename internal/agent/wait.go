package agent

import (
	"context"
	"fmt"
	"time"

	"belay/internal/event"
	"belay/internal/session"
)

// sleep ends a wait if it is over, and otherwise lets a moment pass. The
// deadline is on the wall clock, which goes on while the machine sleeps.
func (a *Agent) sleep(ctx context.Context, s session.State) error {
	wait := s.Wait
	if wait.Job != "" {
		if report, ended := a.Tools.JobEnded(wait.Job); ended {
			return a.record(event.WaitEnd{News: report})
		}
	}
	switch due := !time.Now().Before(wait.Until); {
	case due && wait.Job != "":
		return a.record(event.WaitEnd{News: fmt.Sprintf("%s is still running.", wait.Job)})
	case due, wait.Cause != "" && (s.HasNews() || a.Models.Main.Recovered(a.postponed)):
		return a.record(event.WaitEnd{})
	case s.HasNews():
		return a.record(event.WaitEnd{News: "Your wait was cut short by the user. It is now " + time.Now().Format(time.RFC3339) + "."})
	default:
		a.Log.Wait(ctx)
		return nil
	}
}
