// Package library has what sessions are told that their logs only name: pinned
// instructions, skills and memory. It also knows which secrets they are not told.
package library

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"belay/internal/base/secret"
	"belay/internal/core/event"
	"belay/internal/core/memory"
	"belay/internal/core/session"
	"belay/internal/extend/instructions"
	"belay/internal/service/settings"
	"belay/internal/store"
)

// Library is safe for concurrent use.
type Library struct {
	store     *store.Store
	memories  *store.Memories
	settings  settings.Settings
	redactors *lru.Cache[string, *secret.Redactor] // by workspace
}

// New returns the library of a home.
func New(db *store.Store, memories *store.Memories, s settings.Settings) Library {
	redactors, _ := lru.New[string, *secret.Redactor](maxRedactors) // only a bad size fails
	return Library{store: db, memories: memories, settings: s, redactors: redactors}
}

// Pinned returns the instructions of a pin.
func (l Library) Pinned(pin event.Pin) (set instructions.Set, err error) {
	err = l.store.Blob(pin.Blob, &set)
	return set, err
}

// Blob decodes what a log names by its hash.
func (l Library) Blob(hash string, into any) error { return l.store.Blob(hash, into) }

// Memories returns the texts of those that have not been deleted.
func (l Library) Memories(refs []memory.Ref) (map[memory.Ref]memory.Memory, error) {
	return l.memories.Texts(refs)
}

// ActiveMemory returns what a session is to be told now.
func (l Library) ActiveMemory(s session.State) ([]memory.Ref, error) {
	return l.memories.Active(s.Project(), time.Now())
}

// unreadable stands for the fingerprint of instructions that cannot be loaded.
const unreadable = "unreadable"

// LiveFingerprint is that of the instructions on disk.
func (l Library) LiveFingerprint(ctx context.Context, s session.State) string {
	live, _, err := l.Rediscover(ctx, s)
	if err != nil {
		return unreadable
	}
	return live.Fingerprint
}

// Discover reads the instructions that a new session in a workspace would get.
func (l Library) Discover(ctx context.Context, dir string) (instructions.Set, error) {
	return l.discover(ctx, dir, l.settings.Reach(dir))
}

// Rediscover reads a session's instructions from the disk, as far as its pin reached.
func (l Library) Rediscover(ctx context.Context, s session.State) (instructions.Set, instructions.Reach, error) {
	reach := l.settings.Reach(s.Project())
	pinned, err := l.Pinned(s.Context.Pin().Pin)
	if err != nil {
		return instructions.Set{}, reach, err
	}
	reach.Narrow = !pinned.Wide
	live, err := l.discover(ctx, s.Workspace, reach)
	return live, reach, err
}

func (l Library) discover(ctx context.Context, dir string, reach instructions.Reach) (instructions.Set, error) {
	cfg, err := l.settings.Load()
	if err != nil {
		return instructions.Set{}, err
	}
	return instructions.Discover(ctx, dir, l.settings.Home().Folders(), cfg.Instructions, reach)
}

// PinOf makes the event that pins a set.
func PinOf(set instructions.Set, revision int) (event.Pin, error) {
	content, err := json.Marshal(set)
	return event.Pin{
		Revision: revision, Fingerprint: set.Fingerprint, Blob: fmt.Sprintf("%x", sha256.Sum256(content)),
		Content: content,
	}, err
}
