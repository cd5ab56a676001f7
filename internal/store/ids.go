package store

import (
	"database/sql"

	"belay/internal/base/database"
	"belay/internal/core/session"
)

// IDKind is a table of things that the user names by id.
type IDKind string

// The kinds.
const (
	SessionIDs  IDKind = "sessions"
	ScheduleIDs IDKind = "schedules"
	ItemIDs     IDKind = "backlog_items"
	MemoryIDs   IDKind = "memories" // which Memories has
)

// IDsFrom returns the first few ids that begin with a prefix.
func (s *Store) IDsFrom(kind IDKind, prefix string) (ids []string, _ error) {
	err := database.Each(s.db, func(rows *sql.Rows) error {
		ids = append(ids, "")
		return rows.Scan(&ids[len(ids)-1])
	}, "SELECT id FROM "+string(kind)+" WHERE id >= ?1 AND id < ?1 || char(0x10ffff) ORDER BY id LIMIT 20", prefix)
	return ids, s.db.Failed(err)
}

// Typed returns the user's own last messages in a session, newest first.
func (s *Store) Typed(id session.ID, count int) (texts []string, _ error) {
	err := database.Each(s.db, func(rows *sql.Rows) error {
		texts = append(texts, "")
		return rows.Scan(&texts[len(texts)-1])
	}, `SELECT data ->> 'text' FROM events WHERE session_id = ? AND type = 'message/user' AND data ->> 'from' IS NULL
		ORDER BY seq DESC LIMIT ?`, id, count)
	return texts, s.db.Failed(err)
}
