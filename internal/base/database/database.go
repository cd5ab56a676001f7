// Package database opens Belay's SQLite files. Any number of processes can
// share one. A file from a newer Belay is refused untouched, and a copy is taken
// before a migration.
package database

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	_ "github.com/mattn/go-sqlite3" // registers the driver

	"belay/internal/base/suspend"
)

// Options describe one kind of database.
type Options struct {
	// Migrations holds migrations/*.sql, numbered from 1 with no gaps, so that
	// their count is the version of the format.
	Migrations fs.FS
	// Setup is SQL for what lasts in the file but cannot be set in a transaction,
	// such as the journal mode. It runs before migrations.
	Setup string
	// Settings are the driver's own, for each connection, as a URL query.
	Settings string
	// IfLost tells the user what it costs to give up a damaged file.
	IfLost string
}

// DB is an open database.
type DB struct {
	*sql.DB
	unsynced *sql.DB // it connects when it is first used
	path     string
	ifLost   string
	// writing makes this process's writers take turns, where SQLite would have
	// them sleep and try again.
	writing sync.Mutex
}

// Open opens the file at path, creating or migrating it as needed.
func Open(path string, o Options) (*DB, error) {
	db := &DB{path: path, ifLost: o.IfLost}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, db.Failed(err)
	}
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_busy_timeout=60000&_txlock=immediate&_foreign_keys=on&_stmt_cache_size=16&" + o.Settings,
	}
	var err error
	db.DB, err = sql.Open("sqlite3", address.String())
	if err != nil {
		return nil, db.Failed(err)
	}
	query := address.Query()
	query.Set("_synchronous", "NORMAL")
	address.RawQuery = query.Encode()
	db.unsynced, err = sql.Open("sqlite3", address.String())
	if err != nil {
		return nil, db.Failed(err)
	}
	if err := db.migrate(context.Background(), o); err != nil {
		return nil, errors.Join(db.Failed(err), db.Close())
	}
	return db, nil
}

// Close closes the database.
func (db *DB) Close() error { return errors.Join(db.unsynced.Close(), db.DB.Close()) }

// Write runs one immediate transaction.
func (db *DB) Write(change func(*sql.Tx) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	return db.transact(db.DB, change)
}

// WriteUnsynced is Write for what may be lost in a power cut. With a write-ahead
// log that harms nothing else, and the next Write makes it durable too.
func (db *DB) WriteUnsynced(change func(*sql.Tx) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	return db.transact(db.unsynced, change)
}

func (db *DB) transact(pool *sql.DB, change func(*sql.Tx) error) error {
	release := suspend.Hold()
	defer release()
	tx, err := pool.Begin()
	if err != nil {
		return db.Failed(err)
	}
	defer tx.Rollback()
	if err := change(tx); err != nil {
		return db.Failed(err)
	}
	return db.Failed(tx.Commit())
}

// Scrub leaves no trace of deleted rows in any file. It rewrites the database,
// since even with secure_delete SQLite keeps stale copies of rows that it moved
// between pages.
func (db *DB) Scrub() error {
	db.writing.Lock()
	defer db.writing.Unlock()
	if _, err := db.Exec("VACUUM"); err != nil {
		return db.Failed(err)
	}
	var busy, frames, moved int
	if err := db.QueryRow("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved); err != nil {
		return db.Failed(err)
	}
	if busy != 0 {
		return db.Failed(errors.New("another process kept its write-ahead log from being emptied"))
	}
	return db.removeBackups()
}

// Querier is a database or a transaction.
type Querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
	QueryRow(query string, args ...any) *sql.Row
}

// Each calls scan for every row of a query.
func Each(q Querier, scan func(*sql.Rows) error, query string, args ...any) error {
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
