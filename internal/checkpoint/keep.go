package checkpoint

import (
	"time"

	"belay/internal/event"
	"belay/internal/goal"
)

// Use is a snapshot that a session's log names.
type Use struct {
	Snapshot string
	Time     time.Time
	// Kept says that clean-up must never remove it: it is a checkpoint's, the
	// start of the session or of a goal, a worktree's base, or the latest.
	Kept bool
}

// Uses lists the snapshots that one session's events name.
func Uses(events []event.Event) []Use {
	var uses []Use
	latest, agents, keepNext := -1, -1, true
	keep := func(i int) {
		if i >= 0 {
			uses[i].Kept = true
		}
	}
	for _, e := range events {
		switch data := e.Data.(type) {
		case event.Snapshot:
			uses, latest, keepNext = append(uses, Use{data.ID, e.Time, keepNext}), len(uses), false
			if data.Occasion != event.OnRequest {
				agents = latest
			}
		case event.Checkpoint:
			uses = append(uses, Use{data.Snapshot, e.Time, true})
		case event.Worktree:
			uses = append(uses, Use{data.Base, e.Time, true})
		case event.GoalChange:
			// The run's first snapshot follows, unless it is the same as the last.
			if data.Action == goal.Create {
				keep(latest)
				keepNext = true
			}
		}
	}
	keep(latest)
	keep(agents)
	return uses
}
