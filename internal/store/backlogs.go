package store

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"belay/internal/base/database"
	"belay/internal/base/fault"
	"belay/internal/core/backlog"
	"belay/internal/core/session"
)

// Backlog returns a project's items.
func (s *Store) Backlog(project string) (backlog.List, error) {
	items, err := readItems(s.db, "project = ? ORDER BY position", project)
	return items, s.db.Failed(err)
}

func readItems(q database.Querier, condition string, value any) (items backlog.List, _ error) {
	err := database.Each(q, func(rows *sql.Rows) error {
		var value sql.RawBytes
		if err := rows.Scan(&value); err != nil {
			return err
		}
		items = append(items, backlog.Item{})
		return json.Unmarshal(value, &items[len(items)-1])
	}, "SELECT value FROM backlog_items WHERE "+condition, value)
	return items, err
}

// ChangeBacklog replaces a project's items with what change makes of them, in one transaction.
func (s *Store) ChangeBacklog(project string, change func(backlog.List) (backlog.List, error)) error {
	return s.writeBacklog(project, func(tx *sql.Tx) (refusal, err error) {
		items, err := readItems(tx, "project = ? ORDER BY position", project)
		if err != nil {
			return nil, err
		}
		items, refusal = change(items)
		if refusal != nil {
			return refusal, nil
		}
		if _, err := tx.Exec("DELETE FROM backlog_items WHERE project = ?", project); err != nil {
			return nil, err
		}
		for position, item := range items {
			if _, err := tx.Exec("INSERT INTO backlog_items (id, project, position, value) VALUES (?, ?, ?, ?)",
				item.ID, project, position, encoded(item)); err != nil {
				return nil, err
			}
		}
		return nil, nil
	})
}

// ChangeItem is ChangeBacklog for one item, at a cost that does not grow with the list.
func (s *Store) ChangeItem(project string, id backlog.ID, change func(*backlog.Item) error) error {
	return s.writeBacklog(project, func(tx *sql.Tx) (refusal, err error) {
		items, err := readItems(tx, "id = ?", id)
		if err != nil {
			return nil, err
		}
		if _, missing := items.Find(id); missing != nil {
			return missing, nil
		}
		if refusal := change(&items[0]); refusal != nil {
			return refusal, nil
		}
		_, err = tx.Exec("UPDATE backlog_items SET value = ? WHERE id = ?", encoded(items[0]), id)
		return nil, err
	})
}

// ProjectOfItem returns the project whose backlog has an item.
func (s *Store) ProjectOfItem(id backlog.ID) (project string, _ error) {
	err := s.db.QueryRow("SELECT project FROM backlog_items WHERE id = ?", id).Scan(&project)
	if errors.Is(err, sql.ErrNoRows) {
		return "", fault.New(fault.NotFound, "No backlog has a goal %q.", string(id))
	}
	return project, s.db.Failed(err)
}

// BacklogRun returns what is stored of a project's latest run, and the backlog's revision.
func (s *Store) BacklogRun(project string) (backlog.Run, int, error) {
	run, revision, err := readRun(s.db, project)
	return run, revision, s.db.Failed(err)
}

func readRun(q database.Querier, project string) (run backlog.Run, revision int, _ error) {
	value := []byte("{}")
	err := q.QueryRow("SELECT run, revision FROM backlogs WHERE project = ?", project).Scan(&value, &revision)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return run, 0, err
	}
	return run, revision, json.Unmarshal(value, &run)
}

// ChangeBacklogRun changes it in one transaction.
func (s *Store) ChangeBacklogRun(project string, change func(*backlog.Run)) error {
	return s.writeBacklog(project, func(tx *sql.Tx) (refusal, err error) {
		run, _, err := readRun(tx, project)
		if err != nil {
			return nil, err
		}
		change(&run)
		_, err = tx.Exec("UPDATE backlogs SET run = ? WHERE project = ?", encoded(run), project)
		return nil, err
	})
}

// writeBacklog keeps a refusal apart from an error, which is the storage's fault.
func (s *Store) writeBacklog(project string, write func(*sql.Tx) (refusal, err error)) error {
	var refusal error
	err := s.db.Write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO backlogs (project, revision, run) VALUES (?, 1, '{}')
			ON CONFLICT DO UPDATE SET revision = revision + 1`, project)
		if err == nil {
			refusal, err = write(tx)
		}
		return errors.Join(refusal, err)
	})
	if refusal != nil {
		return refusal
	}
	if err == nil {
		s.onCommit()
	}
	return err
}

func encoded[T backlog.Item | backlog.Run](value T) string {
	data, _ := json.Marshal(value) // their numbers have been checked, so they always encode
	return string(data)
}

// BacklogProjects returns the projects whose backlogs have any item.
func (s *Store) BacklogProjects() (projects []string, _ error) {
	err := database.Each(s.db, func(rows *sql.Rows) error {
		projects = append(projects, "")
		return rows.Scan(&projects[len(projects)-1])
	}, "SELECT DISTINCT project FROM backlog_items ORDER BY project")
	return projects, s.db.Failed(err)
}

// BacklogStamp returns a value that changes whenever any backlog does.
func (s *Store) BacklogStamp() (stamp int, _ error) {
	err := s.db.QueryRow("SELECT coalesce(sum(revision), 0) FROM backlogs").Scan(&stamp)
	return stamp, s.db.Failed(err)
}

// OwnBacklog takes the lock of the one process that runs a project's backlog.
func (s *Store) OwnBacklog(project string) (io.Closer, error) {
	lock, err := s.Own(backlogLockID(project))
	if fault.CodeOf(err) == fault.Busy {
		err = fault.New(fault.Busy, "The backlog of %s is running already.", project)
	}
	return lock, err
}

// BacklogOwned reports whether any process is running a project's backlog.
func (s *Store) BacklogOwned(project string) bool { return s.Owned(backlogLockID(project)) }

func backlogLockID(project string) session.ID {
	return session.ID(fmt.Sprintf("backlog-%.12x", sha256.Sum256([]byte(project))))
}
