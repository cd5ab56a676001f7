package checkpoint

import (
	"time"

	"belay/internal/core/event"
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
	add := func(taken event.Snapshot, at time.Time, kept bool) {
		for _, id := range []string{taken.ID, taken.Reserve.Whole, taken.Reserve.Git} {
			if id != "" {
				uses = append(uses, Use{id, at, kept})
			}
		}
	}
	var latest, agents event.Snapshot
	var last time.Time
	for _, e := range events {
		switch data := e.Data.(type) {
		case event.Snapshot:
			add(data, e.Time, latest.ID == "")
			latest, last = data, e.Time
			if data.Occasion != event.OnRequest {
				agents = data
			}
		case event.Checkpoint:
			add(data.Files(), e.Time, true)
		case event.Restore:
			if data.After != nil {
				add(*data.After, e.Time, true)
			}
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
			add(event.Snapshot{ID: data.Applied}, e.Time, true)
			add(event.Snapshot{ID: data.Final}, e.Time, true)
		case event.Shipment:
			add(event.Snapshot{ID: data.Work}, e.Time, true)
			add(event.Snapshot{ID: data.Without}, e.Time, true)
			add(event.Snapshot{ID: data.Files}, e.Time, true)
		}
	}
	add(latest, last, true)
	add(agents, last, true)
	return uses
}
