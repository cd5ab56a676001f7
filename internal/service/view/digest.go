package view

import (
	"strings"
	"time"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/session"
)

const maxHighlights = 12

// Digest is what has happened in a session since some moment.
type Digest struct {
	Seconds    int         `json:"seconds" doc:"From the first thing that happened to the last."`
	Rounds     int         `json:"rounds"`
	Cost       *float64    `json:"cost,omitempty" doc:"In US dollars; absent if unknown."`
	Highlights []Highlight `json:"highlights" doc:"Newest first."`
	Files      int         `json:"files"`
	Added      int         `json:"added"`
	Removed    int         `json:"removed"`
}

// Highlight is one thing worth knowing on coming back.
type Highlight struct {
	Tone    Tone   `json:"tone" enum:"good,bad,neutral"`
	Command string `json:"command,omitempty" doc:"A check, which the text follows."`
	Text    string `json:"text"`
	Round   int    `json:"round,omitempty"`
}

// Tone is whether a highlight is welcome.
type Tone string

// The tones.
const (
	Good    Tone = "good"
	Bad     Tone = "bad"
	Neutral Tone = "neutral"
)

// OfDigest sums up the events after a position.
func OfDigest(s session.State, outline []event.Event, after int, cost *float64) Digest {
	d := Digest{Cost: cost, Highlights: []Highlight{}}
	var first time.Time
	passing, round := map[string]bool{}, 0
	for _, e := range outline {
		start, _ := e.Data.(event.TurnStart)
		round = max(round, start.Round)
		if beginsGoal(e.Data) {
			round = 0
		}
		found := highlights(e.Data, passing)
		if e.Seq <= after {
			continue
		}
		if first.IsZero() {
			first, d.Seconds = e.Time, int(s.Updated.Sub(e.Time).Seconds())
		}
		d.Rounds += min(1, start.Round)
		for _, h := range found {
			h.Round = round
			d.Highlights = append([]Highlight{h}, d.Highlights[:min(len(d.Highlights), maxHighlights-1)]...)
		}
	}
	return d
}

// highlights also keeps passing, which says how each check last ended, current.
func highlights(payload event.Payload, passing map[string]bool) []Highlight {
	var found []Highlight
	switch data := payload.(type) {
	case event.ChecksEnd:
		for _, result := range data.Results {
			passes := result.Outcome == event.CheckPassed
			if before, known := passing[result.Command]; known && passes && !before {
				found = append(found, Highlight{Tone: Good, Command: result.Command, Text: "began to pass"})
			} else if known && before && !passes {
				found = append(found, Highlight{Tone: Bad, Command: result.Command, Text: "began to fail"})
			}
			passing[result.Command] = passes
		}
		if data.Stage == event.OnClaim &&
			(data.Cross == nil || data.Cross.DependsOnTestChanges() || data.SentBack != "") {
			found = append(found, Highlight{Tone: Bad, Text: describeChecks(data)})
		}
	case event.GoalChange:
		if data.By != goal.User {
			found = append(found, Highlight{
				Tone: toneOf(data.Goal),
				Text: strings.TrimSuffix(describeGoal(data), ", and proven") + ": " + listing.Standing(data.Goal),
			})
		}
	case event.Wait, event.SnapshotFailed:
		found = append(found, Highlight{Tone: Neutral, Text: itemOf(data).Text})
	case event.Snapshot:
		if len(data.Lost) > 0 {
			found = append(found, Highlight{Tone: Bad, Text: itemOf(data).Text})
		}
	case event.Drift:
		if !data.Kept {
			found = append(found, Highlight{Tone: Neutral, Text: describeContext(data)})
		}
	}
	return found
}

// toneOf welcomes a complete goal only if it is proven.
func toneOf(g goal.Goal) Tone {
	switch {
	case g.Phase == goal.Paused, g.Phase == goal.Blocked, g.Reason != nil && g.Reason.Code == goal.Regressed:
		return Bad
	case g.Verdict != nil && *g.Verdict == goal.Proven:
		return Good
	default:
		return Neutral
	}
}
