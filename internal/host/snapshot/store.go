// Package snapshot keeps the files of workspaces as they were at chosen moments,
// and compares, merges and restores them. It needs no Git, and writes only
// objects to a .git.
//
// It promises that a restore destroys only what a snapshot holds, that missing
// data never means "delete", and that a restore which fails or crashes is rolled
// back. Any number of processes can share a store.
//
// Paths are relative to the workspace, with forward slashes, and need not be
// valid UTF-8.
package snapshot

import (
	"context"
	"database/sql"
	"embed"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"belay/internal/base/database"
	"belay/internal/base/fault"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ID names a snapshot by its content: its files, its folders, and the names of
// what it skipped.
type ID string

// Snapshot is a workspace's files at one moment.
type Snapshot struct {
	ID    ID    `json:"id"`
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
	// Whole is ID with the ignored and large files that cannot be rebuilt, and Git
	// holds the workspace's repositories. Only TakeAll sets them, and they are only
	// for restoring: nothing in them is shown.
	Whole, Git ID `json:"-"`
}

// Limits are in bytes. Zero means no limit.
type Limits struct {
	MaxFileSize int64 `json:"max_file_size"` // larger files are skipped
	MaxReserve  int64 `json:"max_reserve"`   // what TakeAll adds of one workspace
	MaxTotal    int64 `json:"max_total"`     // the size of the store
	MinFree     int64 `json:"min_free"`      // what must stay free on the store's disk
}

// Usage is the size of the store.
type Usage struct {
	Bytes     int64 `json:"bytes"`
	Snapshots int   `json:"snapshots"`
}

// recentFolders is enough for every folder above a deep path, in the three sides of a merge.
const recentFolders = 32

// Store holds snapshots. It is safe for concurrent use.
type Store struct {
	dir    string
	hidden []string
	now    func() time.Time
	// beforeStep lets a test stop a restore at a chosen point.
	beforeStep func(path string) error
	// recent has the folders that paths were last looked up in, or to read each file of a folder would
	// decode the folder once for each. It serves only lookUp, since others change the trees that they read.
	recent *lru.Cache[hash, tree]

	mu     sync.Mutex
	db     *database.DB // nil until it is needed
	closed bool
}

// Open returns the store in dir, which must be its own, without touching the disk.
// The hidden folders and dir itself are never captured, though a workspace may
// lie inside one.
func Open(dir string, hidden []string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	recent, _ := lru.New[hash, tree](recentFolders) // only a bad size fails
	return &Store{
		dir: dir, hidden: append(slices.Clone(hidden), dir), recent: recent,
		now: time.Now, beforeStep: func(string) error { return nil },
	}, nil
}

// Hidden returns the folders that are never captured.
func (s *Store) Hidden() []string { return slices.Clone(s.hidden) }

// Close releases the store.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if s.db == nil {
		return nil
	}
	return s.db.Failed(s.db.Close())
}

func (s *Store) file() string { return filepath.Join(s.dir, "snapshots.db") }

// unused reports whether nothing was ever stored, so that a mere question need
// not create the database.
func (s *Store) unused() bool {
	_, err := os.Stat(s.file())
	return errors.Is(err, os.ErrNotExist)
}

func (s *Store) objects() (objects, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return objects{}, s.failed(os.ErrClosed)
	}
	if s.db == nil {
		// Synchronous FULL: a restore destroys files on the strength of a snapshot.
		db, err := database.Open(s.file(), database.Options{
			Migrations: migrations,
			Setup:      "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL",
			Settings:   "_synchronous=FULL&_secure_delete=FAST&_cache_size=-1024",
			IfLost: "Earlier moments then cannot be restored, nor earlier goals proven. " +
				"Sessions and your files are kept.",
		})
		if err != nil {
			return objects{}, err
		}
		db.SetMaxIdleConns(maxWalkers)
		s.db = db
	}
	return objects{s.db}, nil
}

func (s *Store) failed(err error) error {
	if err == nil {
		return nil
	}
	return fault.OnDisk("Belay cannot use its snapshots in "+s.dir, err)
}

// roots returns the top folder of each snapshot, and the means to read on.
func (s *Store) roots(ids ...ID) (objects, []state, error) {
	o, err := s.objects()
	if err != nil {
		return o, nil, err
	}
	roots := make([]state, len(ids))
	for i, id := range ids {
		roots[i] = state{kind: folder, hash: id.hash()}
		err := o.QueryRow("SELECT 1 FROM snapshots WHERE tree = ?", roots[i].hash[:]).Scan(new(int))
		if errors.Is(err, sql.ErrNoRows) {
			err = fault.New(fault.NotFound, "The snapshot %.12q is no longer kept. Choose a later one.", string(id))
		}
		if err != nil {
			return o, nil, o.Failed(err)
		}
	}
	return o, roots, nil
}

// Has reports whether a snapshot is still kept.
func (s *Store) Has(id ID) bool {
	if s.unused() {
		return false
	}
	_, _, err := s.roots(id)
	return err == nil
}

// Check looks for damage in the database.
func (s *Store) Check(ctx context.Context) error {
	if s.unused() {
		return nil
	}
	o, err := s.objects()
	if err != nil {
		return err
	}
	return o.Check(ctx)
}

// Usage measures the store.
func (s *Store) Usage() (Usage, error) {
	var u Usage
	if s.unused() {
		return u, nil
	}
	o, err := s.objects()
	if err != nil {
		return u, err
	}
	u.Bytes, err = o.size()
	if err != nil {
		return u, err
	}
	err = o.QueryRow("SELECT count(*) FROM snapshots").Scan(&u.Snapshots)
	return u, o.Failed(err)
}

// hash returns zero, which names nothing, for a malformed id.
func (id ID) hash() (h hash) {
	if raw, err := hex.DecodeString(string(id)); err == nil && len(raw) == len(h) {
		h = hash(raw)
	}
	return h
}

func (h hash) id() ID { return ID(hex.EncodeToString(h[:])) }

// Free returns the bytes that are free on the store's disk.
func (s *Store) Free() (int64, error) { return freeSpace(s.dir) }
