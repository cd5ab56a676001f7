package store

import (
	"database/sql"
	"encoding/json"
	"slices"

	"belay/internal/base/database"
	"belay/internal/core/listing"
	"belay/internal/core/session"
)

// entryVersion changes with the fold, and with Entry or what a summary says.
const entryVersion = session.Version*100 + 2

// Entry is the little that is needed to list a session or to pick it from all.
// It is cached for each session at rest, and is far cheaper to read than a State.
type Entry struct {
	listing.Summary
	Listed   bool       `json:",omitempty"`
	Running  bool       `json:",omitempty"`
	Asks     bool       `json:",omitempty"` // it has an unanswered question
	Origin   session.ID `json:",omitempty"` // the session that it branched from
	Borrows  bool       `json:",omitempty"` // its conversation begins in Origin's log
	Worktree string     `json:",omitempty"`
}

func (s *Store) entryOf(state session.State) Entry {
	running := state.Run.Open && s.Owned(state.ID)
	return Entry{
		Summary: listing.Summarise(state, running), Listed: state.Listed(), Running: running,
		Asks:   state.Unanswered() != nil,
		Origin: session.ID(state.Origin.Parent), Borrows: state.Origin.History > 0, Worktree: state.Worktree.Dir,
	}
}

// Entries returns every session, newest first. One whose log is damaged appears
// as far as it can be read, so that it hides no other; State reports the damage.
func (s *Store) Entries() ([]Entry, error) { return s.entries("true") }

// Running returns the sessions that some process is at work on.
func (s *Store) Running() ([]Entry, error) {
	entries, err := s.entries("value IS NULL") // an open run's entry is never cached
	return slices.DeleteFunc(entries, func(e Entry) bool { return !e.Running }), err
}

func (s *Store) entries(condition string) ([]Entry, error) {
	var entries []Entry
	var missing []int
	err := database.Each(s.db, func(rows *sql.Rows) error {
		var id string
		var value sql.RawBytes
		err := rows.Scan(&id, &value)
		var e Entry
		if json.Unmarshal(value, &e) != nil || s.elsewhere(e.Worktree) {
			e.ID, missing = session.ID(id), append(missing, len(entries))
		}
		entries = append(entries, e)
		return err
	}, `SELECT id, value FROM sessions LEFT JOIN projections ON session_id = id AND name = 'entry' AND version = ?
			AND seq = (SELECT max(seq) FROM events WHERE session_id = id)
		WHERE `+condition+` ORDER BY created_at DESC`, entryVersion)
	var atRest []Entry
	for _, i := range missing {
		state := s.Salvage(entries[i].ID)
		entries[i] = s.entryOf(state)
		if !state.Run.Open {
			atRest = append(atRest, entries[i])
		}
	}
	if len(atRest) > 0 {
		// A full disk can still be listed.
		_ = s.db.WriteUnsynced(func(tx *sql.Tx) error { return keepEntries(tx, atRest) })
	}
	return entries, s.db.Failed(err)
}

func keepEntries(tx *sql.Tx, entries []Entry) error {
	for _, e := range entries {
		value, err := json.Marshal(e)
		if err != nil {
			return err
		}
		if _, err := tx.Exec(`INSERT OR REPLACE INTO projections (session_id, name, version, seq, value)
			SELECT id, 'entry', ?, ?, ? FROM sessions WHERE id = ?`, entryVersion, e.Seq, string(value),
			e.ID); err != nil {
			return err
		}
	}
	return nil
}

// Salvage returns as much of a session as can be read, which may be its ID alone.
func (s *Store) Salvage(id session.ID) session.State {
	state, _ := s.fold(s.db, id)
	state.ID = id
	return state
}

// StatesWhere salvages the sessions whose entries pass a test, newest first.
func (s *Store) StatesWhere(wanted func(Entry) bool) ([]session.State, error) {
	entries, err := s.Entries()
	var states []session.State
	for _, e := range entries {
		if wanted(e) {
			states = append(states, s.Salvage(e.ID))
		}
	}
	return states, err
}
