package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"

	"belay/internal/base/disk"
	"belay/internal/base/fault"
)

func (db *DB) migrate(ctx context.Context, o Options) error {
	scripts, err := fs.Sub(o.Migrations, "migrations")
	if err != nil {
		return err
	}
	names, err := fs.Glob(scripts, "*.sql")
	if err != nil {
		return err
	}
	latest := len(names)
	if found, err := db.version(latest); err != nil || found == latest {
		return err
	}

	// Another process may be migrating, so look again with the lock held.
	lock := flock.New(db.path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	found, err := db.version(latest)
	if err != nil || found == latest {
		return err
	}
	if found > 0 {
		if err := db.backUp(found); err != nil {
			return fmt.Errorf("it could not be copied before its upgrade: %w", err)
		}
	}
	if _, err := db.ExecContext(ctx, o.Setup); err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db.DB, scripts)
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// version reads the format's version, and refuses one above latest. It writes
// nothing.
func (db *DB) version(latest int) (int, error) {
	var found int
	err := db.QueryRow("SELECT 1 FROM sqlite_schema WHERE name = 'goose_db_version'").Scan(&found)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if err := db.QueryRow("SELECT coalesce(max(version_id), 0) FROM goose_db_version").Scan(&found); err != nil {
		return 0, err
	}
	if found > latest {
		return 0, fault.New(fault.Storage,
			"%s was written by a newer Belay (format %d; this one reads up to %d). Update Belay. "+
				"The data is unchanged.", db.path, found, latest)
	}
	return found, nil
}

// backUp copies the database. The copy gets its name only when it is whole.
func (db *DB) backUp(version int) error {
	name := fmt.Sprintf("%s.v%d.backup", db.path, version)
	partial := name + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	if _, err := db.Exec("VACUUM INTO ?", partial); err != nil {
		return errors.Join(err, os.RemoveAll(partial))
	}
	return disk.Rename(os.Rename, partial, name)
}

// removeBackups deletes the copies that were taken before migrations. They hold
// whatever has been deleted from the database since.
func (db *DB) removeBackups() error {
	entries, err := os.ReadDir(filepath.Dir(db.path))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filepath.Base(db.path)+".v") {
			err = errors.Join(err, os.Remove(filepath.Join(filepath.Dir(db.path), entry.Name())))
		}
	}
	return db.Failed(err)
}
