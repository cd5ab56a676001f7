package view

import (
	"slices"

	"belay/internal/goal"
	"belay/internal/session"
)

// Group is the heading under which a session is listed.
type Group string

// The groups, the most urgent first.
const (
	NeedsYouGroup Group = "needs_you"
	WorkingGroup  Group = "working"
	PausedGroup   Group = "paused"
	DoneGroup     Group = "done"
	ChatsGroup    Group = "chats"
	ArchivedGroup Group = "archived"
)

func groupOf(status Status, archived bool) Group {
	switch {
	case status == NeedsYou, status == Blocked, status == Interrupted:
		return NeedsYouGroup
	case status == Running, status == Waiting:
		return WorkingGroup
	case archived:
		return ArchivedGroup
	case status == Paused:
		return PausedGroup
	case status == Complete:
		return DoneGroup
	default:
		return ChatsGroup
	}
}

// ownDoing lists the reasons that the user knows of already.
var ownDoing = []goal.Code{goal.ByUser, goal.Accepted, goal.Branched, goal.Imported, goal.LegacyArchive}

func alertOf(s session.State, status Status) string {
	switch reason := s.Goal.Reason; {
	case s.IsChild():
		return ""
	case status == NeedsYou && s.Run.Open:
		return s.Unanswered()[0].ID
	case !s.Goal.Exists(), reason != nil && slices.Contains(ownDoing, reason.Code):
		return ""
	case status != Running && status != Waiting:
		return string(status)
	default:
		return ""
	}
}
