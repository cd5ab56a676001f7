package view

import (
	"cmp"
	"fmt"
	"slices"

	"belay/internal/core/event"
	"belay/internal/core/review"
	"belay/internal/core/session"
)

// ReviewStatus says how far a review can be relied on.
type ReviewStatus string

// The statuses.
const (
	ReviewRunning  ReviewStatus = "running"
	ReviewComplete ReviewStatus = "complete"
	ReviewLimited  ReviewStatus = "limited"
	ReviewStale    ReviewStatus = "stale"
	ReviewFailed   ReviewStatus = "failed"
)

// Review is a session's latest review.
type Review struct {
	SessionID session.ID       `json:"session_id"`
	Seq       int              `json:"seq" doc:"Where in the log it was asked for."`
	Status    ReviewStatus     `json:"status" enum:"running,complete,limited,stale,failed"`
	Summary   string           `json:"summary" doc:"The status, in a sentence."`
	Changes   Changes          `json:"changes" doc:"What was reviewed."`
	Findings  []review.Finding `json:"findings" doc:"Gravest first. Each is known by its place in this list, from 1."`
	Gaps      []ReviewGap      `json:"gaps" doc:"The changed files that were not seen whole."`
	Stale     []string         `json:"stale" doc:"The files that have changed since."`
	Handled   []int            `json:"handled" doc:"The places of the findings that the agent has been given."`
	Reviewers []Reviewer       `json:"reviewers" doc:"Those that have ended."`

	OfWorkspace bool `json:"of_workspace,omitempty" doc:"The changes were there before the session began."`
}

// ReviewSurroundings is what a review is judged by, besides its log.
type ReviewSurroundings struct {
	Running     bool
	OfWorkspace bool
	Earlier     []string // the files that the session changed before the span that was reviewed
	Later       []string // those that differ from what was reviewed
}

// ReviewGap is a file that was not seen whole.
type ReviewGap struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// Reviewer is the evidence for one packet.
type Reviewer struct {
	Child    session.ID      `json:"child" doc:"The session that holds its transcript."`
	Shown    []string        `json:"shown" doc:"The files whose whole diff it was given."`
	Receipts review.Receipts `json:"receipts" doc:"What it read besides."`
	Problem  string          `json:"problem,omitempty"`
}

// OfReview builds the view from a session's outline.
func OfReview(s session.State, outline []event.Event, changes Changes, around ReviewSurroundings) Review {
	v := Review{
		SessionID:   s.ID,
		Changes:     changes,
		Findings:    []review.Finding{},
		Gaps:        []ReviewGap{},
		Stale:       orEmpty(around.Later),
		Reviewers:   []Reviewer{},
		OfWorkspace: around.OfWorkspace,
	}
	var plan event.ReviewPlan
	parts := map[int]event.ReviewPart{}
	for _, e := range outline {
		switch data := e.Data.(type) {
		case event.ReviewAsked:
			v.Seq, plan, parts = e.Seq, event.ReviewPlan{}, map[int]event.ReviewPart{}
			v.Handled = []int{}
		case event.ReviewFix:
			v.Handled = append(v.Handled, data.Findings...)
		case event.ReviewPlan:
			plan = data
		case event.ReviewPart:
			parts[data.Packet] = data
		}
	}
	running := around.Running && s.Run.Kind() == event.ReviewRun
	for i, packet := range plan.Packets {
		if part, ended := parts[i]; ended {
			v.add(packet, part)
		} else if !running {
			v.miss(packet, "The review was stopped first.")
		}
	}
	v.miss(plan.Left, "")
	review.Rank(v.Findings)
	v.Status, v.Summary = v.judge(running, len(plan.Packets), cmp.Or(s.Review.Scope, "in its span"))
	for _, path := range around.Earlier {
		v.Gaps = append(v.Gaps, ReviewGap{path, "It has changes from before the span that was reviewed."})
	}
	if len(around.Earlier) > 0 && v.Status != ReviewRunning && v.Status != ReviewFailed {
		v.Summary += fmt.Sprintf(" Files with earlier changes, which it has not seen: %d.", len(around.Earlier))
	}
	return v
}

func (v *Review) add(packet review.Packet, part event.ReviewPart) {
	reviewer := Reviewer{
		Child: session.ID(part.Child), Shown: []string{}, Receipts: orEmpty(part.Receipts), Problem: part.Problem,
	}
	for _, f := range packet {
		switch unread := part.Receipts.Unread(f.Path, f.Hash, f.Lines); {
		case part.Problem != "":
			v.Gaps = append(v.Gaps, ReviewGap{f.Path, "Its reviewer failed."})
		case f.Shown:
			reviewer.Shown = append(reviewer.Shown, f.Path)
		case unread != nil:
			v.Gaps = append(v.Gaps, ReviewGap{
				f.Path, fmt.Sprintf("Its diff is too long to show, and lines %s were not read.", unread),
			})
		}
	}
	v.Findings, v.Reviewers = append(v.Findings, part.Findings...), append(v.Reviewers, reviewer)
}

func (v *Review) miss(files []review.File, why string) {
	for _, f := range files {
		v.Gaps = append(v.Gaps, ReviewGap{f.Path, cmp.Or(f.Left, why)})
	}
}

func (v *Review) judge(running bool, packets int, scope string) (ReviewStatus, string) {
	reported := slices.ContainsFunc(v.Reviewers, func(r Reviewer) bool { return r.Problem == "" })
	switch files := len(v.Changes.Files); {
	case running:
		return ReviewRunning, fmt.Sprintf("Reviewers that have ended: %d of %d.", len(v.Reviewers), max(packets, 1))
	case !reported && len(v.Reviewers) > 0:
		return ReviewFailed, "No reviewer reported. " + v.Reviewers[0].Problem
	case !reported && packets == 0 && len(v.Gaps) > 0:
		return ReviewFailed, "No changed file could be given to a reviewer."
	case !reported:
		return ReviewFailed, "It ended before any reviewer had reported."
	case len(v.Stale) > 0:
		return ReviewStale, fmt.Sprintf(
			"It covered the changes %s. Files that have changed since: %d.",
			scope,
			len(v.Stale),
		)
	case len(v.Gaps) > 0:
		return ReviewLimited, fmt.Sprintf(
			"Files changed %s that were not seen whole: %d of %d.",
			scope,
			len(v.Gaps),
			files,
		)
	default:
		return ReviewComplete, "Every line changed " + scope + " was put before a reviewer."
	}
}
