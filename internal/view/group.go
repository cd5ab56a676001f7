package view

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
