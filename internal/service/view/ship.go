package view

import (
	"fmt"
	"slices"
	"strings"

	"belay/internal/base/markdown"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/host/snapshot"
)

// Conflict is a file that a merge leaves as the user has it.
type Conflict struct {
	snapshot.Conflict
	Clashes   []Clash  `json:"clashes" doc:"The first few places, if it is text."`
	RemovedBy string   `json:"removed_by,omitempty" enum:"mine,theirs"`
	Choices   []string `json:"choices" enum:"mine,theirs,markers" doc:"Those that can settle it."`
}

// Clash is a place at which both sides changed the same lines.
type Clash struct {
	Line   int    `json:"line" doc:"In the user's file."`
	Mine   string `json:"mine"`
	Theirs string `json:"theirs"`
}

// ListConflicts names the first few files.
func ListConflicts(conflicts []Conflict) string {
	var paths []string
	for _, conflict := range conflicts[:min(len(conflicts), 20)] {
		paths = append(paths, conflict.Path)
	}
	return listPaths(len(conflicts), paths)
}

// Shipment is where a session's work was last shipped.
type Shipment struct {
	event.Shipment
	Outdated bool `json:"outdated" doc:"The session has worked on since."`
}

func shipmentOf(s session.State) *Shipment {
	if s.Shipment.Branch == "" {
		return nil
	}
	return &Shipment{s.Shipment, s.ChangedSinceShipment || s.Shipment.Revision != s.Goal.Revision}
}

// ShipmentPreface says, ahead of a goal's report, what is true only of its branch.
func ShipmentPreface(made event.Shipment) string {
	var b strings.Builder
	if made.Reason != nil {
		fmt.Fprintf(&b, "**This is a draft, because the work is not proven.**\n\n%s\n\n", fenced(made.Reason.Message))
	} else if made.ProvedAgain {
		fmt.Fprintf(
			&b,
			"The work was put on top of %s, and proven again there.\n\n",
			markdown.Code(made.BaseCommit[:12]),
		)
	}
	for _, note := range made.Notes {
		fmt.Fprintf(&b, "%s\n\n", inline(note))
	}
	return b.String()
}

func describeShipment(made event.Shipment) string {
	switch {
	case made.Revision == 0 && made.Verdict == "":
		return "This goes on from the branch " + made.Branch
	case made.PullRequest && made.Pushed == made.Commit:
		return "The pull request is at " + made.URL
	case made.Pushed == made.Commit:
		return "The branch " + made.Branch + " was pushed"
	default:
		return fmt.Sprintf("The work is on the branch %s, %s", made.Branch, made.Verdict)
	}
}

// AttemptPlace says that a session is one of several attempts at a goal.
type AttemptPlace struct {
	Number int  `json:"number"`
	Of     int  `json:"of"`
	Taken  bool `json:"taken"`
}

func attemptPlaceOf(s session.State) *AttemptPlace {
	at := slices.Index(s.Attempt.Sessions, string(s.ID))
	if at < 0 {
		return nil
	}
	return &AttemptPlace{at + 1, len(s.Attempt.Sessions), s.Attempt.Taken == string(s.ID)}
}
