package listing

import (
	"slices"

	"belay/internal/core/goal"
	"belay/internal/core/session"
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

func groupOf(s session.State, status Status) Group {
	switch {
	case status == Blocked && s.OnlyProving() && !s.Archived: // it has given its answer, and nobody waits
		return DoneGroup
	case status == Blocked && s.OnlyProving():
		return ArchivedGroup
	case status == NeedsYou, status == Blocked, status == Interrupted:
		return NeedsYouGroup
	case status == Running, status == Waiting:
		return WorkingGroup
	case s.Archived:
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
	switch known := s.Goal.Reason != nil && slices.Contains(ownDoing, s.Goal.Reason.Code); {
	case s.IsChild(), s.OnlyProving(), known && !s.Run.Open:
		return ""
	case status == NeedsYou:
		return s.Unanswered()[0].ID
	case s.Goal.Phase == goal.Active && status != Interrupted && s.Unanswered() != nil:
		return s.Unanswered()[0].ID // the first only: one message for a night's questions
	case s.Goal.Exists() && !known && (s.Goal.Phase != goal.Active || status == Interrupted):
		return string(s.Goal.Phase) // not the status, which a later chat changes and changes back
	default:
		return ""
	}
}
