package checkpoint

import (
	"time"

	"belay/internal/event"
)

// Use is a snapshot that a session's log names.
type Use struct {
	Snapshot string
	Time     time.Time
	// Kept says that clean-up must never remove it: it is a checkpoint's, the
	// start of the session or of a goal, a verdict's, a review's, a worktree's base, or the latest.
	Kept bool
}

// Uses lists the snapshots that one session's events name.
func Uses(events []event.Event) []Use {
	var uses []Use
	latest, agents := -1, -1
	keep := func(i int) {
		if i >= 0 {
			uses[i].Kept = true
		}
	}
	for _, e := range events {
		switch data := e.Data.(type) {
		case event.Snapshot:
			uses, latest = append(uses, Use{data.ID, e.Time, latest < 0}), len(uses)
			if data.Occasion != event.OnRequest {
				agents = latest
			}
		case event.Checkpoint:
			uses = append(uses, Use{data.Snapshot, e.Time, true})
		case event.Baseline:
			uses = append(uses, Use{data.Snapshot, e.Time, true})
		case event.Branch:
			if data.Baseline != nil {
				uses = append(uses, Use{data.Baseline.Snapshot, e.Time, true})
			}
		case event.ChecksEnd:
			if data.Cross != nil {
				uses = append(uses, Use{data.Snapshot, e.Time, true})
			}
		case event.ReviewAsked:
			uses = append(uses, Use{data.From, e.Time, true}, Use{data.To, e.Time, true})
		case event.Worktree:
			uses = append(uses, Use{data.Base, e.Time, true})
		}
	}
	keep(latest)
	keep(agents)
	return uses
}
