// Package store owns all of Belay's SQL. It promises that an event is on disk
// before anyone hears of it, that events never change, and that any number of
// processes can share one database.
package store

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	_ "github.com/mattn/go-sqlite3" // registers the driver

	"belay/internal/fault"
	"belay/internal/session"
)

// Store is an open database.
type Store struct {
	dir      string
	db       *sql.DB
	onCommit func()

	// writing makes this process's writers take turns, where SQLite would have
	// them sleep and try again.
	writing sync.Mutex
	states  sync.Map // session.ID to session.State, possibly behind the log
}

// Open opens the database in dir, creating or migrating it as needed. onCommit
// is called after each change that this Store makes.
func Open(dir string, onCommit func()) (*Store, error) {
	s := &Store{dir: dir, onCommit: onCommit}
	if err := os.MkdirAll(filepath.Join(dir, "locks"), 0o700); err != nil {
		return nil, s.failed(err)
	}
	// Synchronous FULL: a call that was committed before it ran must still be
	// there after a power cut, or it would run twice.
	db, err := sql.Open("sqlite3", s.address("_synchronous=FULL&_txlock=immediate&_foreign_keys=on&_secure_delete=on&_stmt_cache_size=16"))
	if err != nil {
		return nil, s.failed(err)
	}
	s.db = db
	if err := s.migrate(context.Background(), migrations); err != nil {
		return nil, errors.Join(s.failed(err), db.Close())
	}
	return s, nil
}

// Close closes the database.
func (s *Store) Close() error { return s.failed(s.db.Close()) }

func (s *Store) path() string { return filepath.Join(s.dir, "belay.db") }

func (s *Store) address(options string) string {
	path := "/" + strings.TrimPrefix(filepath.ToSlash(s.path()), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: "_busy_timeout=10000&" + options}).String()
}

// failed gives an error from the disk or SQLite its code and its context.
func (s *Store) failed(err error) error {
	if _, coded := errors.AsType[*fault.Error](err); coded || err == nil {
		return err
	}
	return fault.New(fault.Storage, "Belay cannot use its data in %s: %w.", s.dir, err)
}

// write runs one immediate transaction.
func (s *Store) write(change func(*sql.Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	tx, err := s.db.Begin()
	if err != nil {
		return s.failed(err)
	}
	defer tx.Rollback() //nolint:errcheck // does nothing once committed
	if err := change(tx); err != nil {
		return s.failed(err)
	}
	return s.failed(tx.Commit())
}

// querier is a database or a transaction.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
	QueryRow(query string, args ...any) *sql.Row
}

// each calls scan for every row of a query.
func each(q querier, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := q.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func notFound(id session.ID) error {
	return fault.New(fault.NotFound, "There is no session %q. `belay session list` shows the ones there are.", string(id))
}
