package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"

	"belay/internal/fault"
)

// The migrations are numbered from 1 with no gaps, so their count is the
// version of the format.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (s *Store) migrate(ctx context.Context, files fs.FS) error {
	scripts, err := fs.Sub(files, "migrations")
	if err != nil {
		return err
	}
	names, err := fs.Glob(scripts, "*.sql")
	if err != nil {
		return err
	}
	latest := len(names)
	if found, err := s.version(latest); err != nil || found == latest {
		return err
	}

	// Another process may be migrating, so look again with the lock held.
	lock := flock.New(filepath.Join(s.dir, "locks", "migration"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	found, err := s.version(latest)
	if err != nil || found == latest {
		return err
	}
	if found > 0 {
		if err := s.backUp(found); err != nil {
			return fmt.Errorf("it could not be copied before its upgrade: %w", err)
		}
	}
	if _, err := s.db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.db, scripts)
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// version reads the format's version, and refuses one above latest. It writes
// nothing.
func (s *Store) version(latest int) (int, error) {
	var found int
	err := s.db.QueryRow("SELECT 1 FROM sqlite_schema WHERE name = 'goose_db_version'").Scan(&found)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if err := s.db.QueryRow("SELECT coalesce(max(version_id), 0) FROM goose_db_version").Scan(&found); err != nil {
		return 0, err
	}
	if found > latest {
		return 0, fault.New(fault.Storage, "%s was written by a newer Belay (format %d; this one reads up to %d). Update Belay. The data is unchanged.", s.path(), found, latest)
	}
	return found, nil
}

// backUp copies the database. The copy gets its name only when it is whole.
func (s *Store) backUp(version int) error {
	name := fmt.Sprintf("%s.v%d.backup", s.path(), version)
	partial := name + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	if _, err := s.db.Exec("VACUUM INTO ?", partial); err != nil {
		return errors.Join(err, os.RemoveAll(partial))
	}
	return os.Rename(partial, name)
}
