package contexts

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"belay/internal/base/fault"
	"belay/internal/core/listing"
	"belay/internal/core/memory"
	"belay/internal/core/session"
	"belay/internal/host/workspace"
	"belay/internal/service/settings"
	"belay/internal/store"
)

// Memories is the operations on the user's memory. No tool reaches them.
type Memories struct {
	store    *store.Store
	memories *store.Memories
	settings settings.Settings
}

// NewMemories returns the operations, with all that they use.
func NewMemories(db *store.Store, memories *store.Memories, s settings.Settings) Memories {
	return Memories{store: db, memories: memories, settings: s}
}

// MemoryQuery is the input of Memories.List.
type MemoryQuery struct {
	Workspace string `query:"workspace" doc:"Only the user's entries and this project's. Default: all."`
}

// MemoryList is the reply of Memories.List, and the format of an export.
type MemoryList struct {
	Items []memory.Memory `json:"items" doc:"Oldest first."`
}

// List returns memories, whatever their status.
func (o Memories) List(_ context.Context, q MemoryQuery) (MemoryList, error) {
	all, err := o.memories.All()
	if err == nil && q.Workspace != "" {
		q.Workspace, err = workspace.Resolve(q.Workspace)
		all = slices.DeleteFunc(all, func(m memory.Memory) bool {
			return m.Scope == memory.Project && m.Workspace != q.Workspace
		})
	}
	for i := range all {
		all[i] = all[i].At(time.Now())
	}
	return MemoryList{all}, err
}

// Get returns a version of a memory or, for 0, the current one.
func (o Memories) Get(_ context.Context, id memory.ID, version int) (memory.Memory, error) {
	versions, err := o.memories.Versions(id)
	if err != nil {
		return memory.Memory{}, err
	}
	if version < 0 || version > len(versions) {
		return memory.Memory{}, fault.New(fault.NotFound, "There is no version %d; the memory is at version %d.",
			version, len(versions))
	}
	return versions[cmp.Or(version, len(versions))-1].At(time.Now()), nil
}

// NewMemory is the input of Memories.Create.
type NewMemory struct {
	Scope     memory.Scope `json:"scope" enum:"user,project"`
	Workspace string       `json:"workspace,omitempty" doc:"For the project scope. Default: Belay's current folder."`
	memory.Fields
}

// Create stores a new memory.
func (o Memories) Create(_ context.Context, in NewMemory) (memory.Memory, error) {
	if err := o.settings.RequireUser(); err != nil {
		return memory.Memory{}, err
	}
	dir, err := projectOf(in.Scope, in.Workspace)
	if err != nil {
		return memory.Memory{}, err
	}
	m, err := memory.New(memory.NewID(), in.Scope, dir, in.Fields, time.Now().UTC())
	if err != nil {
		return m, err
	}
	return m, o.memories.Add(m)
}

func projectOf(scope memory.Scope, dir string) (string, error) {
	if scope != memory.Project {
		return "", nil
	}
	return workspace.Resolve(cmp.Or(dir, "."))
}

// MemoryEdit is the input of Memories.Edit.
type MemoryEdit struct {
	Version int `json:"version" doc:"The version that the user saw."`
	memory.Fields
}

// Edit changes, enables or disables a memory. Every session, running or not,
// has the change in its next request.
func (o Memories) Edit(_ context.Context, id memory.ID, in MemoryEdit) (memory.Memory, error) {
	if err := o.settings.RequireUser(); err != nil {
		return memory.Memory{}, err
	}
	now := time.Now().UTC()
	m, err := o.memories.Change(id, func(m memory.Memory) (memory.Memory, error) {
		return m.Change(in.Version, in.Fields, now)
	})
	return m.At(now), err
}

// Forgotten is the reply of Memories.Delete.
type Forgotten struct {
	ID          memory.ID         `json:"id"`
	Recoverable bool              `json:"recoverable" doc:"Always false."`
	Sessions    []listing.Summary `json:"sessions" doc:"Those whose own conversation or pinned instructions hold the text, newest first. It stays there until they are deleted."`
}

// Delete removes every version of a memory from the disk.
func (o Memories) Delete(_ context.Context, id memory.ID, version int) (Forgotten, error) {
	if err := o.settings.RequireUser(); err != nil {
		return Forgotten{}, err
	}
	texts, err := o.memories.Delete(id, version)
	if err != nil {
		return Forgotten{}, err
	}
	holders := map[session.ID]bool{}
	for _, text := range slices.DeleteFunc(texts, isCommonplace) {
		found, err := o.store.Containing(text)
		if err != nil {
			return Forgotten{}, err
		}
		maps.Copy(holders, found)
	}
	all, err := o.store.Entries()
	gone := Forgotten{ID: id, Sessions: []listing.Summary{}}
	for _, s := range slices.Backward(all) { // a parent before its branches
		holders[s.ID] = holders[s.ID] || (s.Borrows && holders[s.Origin])
		if holders[s.ID] {
			gone.Sessions = slices.Insert(gone.Sessions, 0, s.Summary)
		}
	}
	return gone, err
}

// isCommonplace reports whether a text is so short that a session may hold it by chance.
func isCommonplace(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) < 6 || len(text) < 12 && !strings.ContainsAny(text, "0123456789")
}

// MaxImport is the most bytes that a surface reads of an export.
const MaxImport = 64 << 20

// MemoryImport is the input of Memories.Import.
type MemoryImport struct {
	Items     []memory.Item `json:"items"`
	Workspace string        `json:"workspace,omitempty" doc:"Where every project entry goes. Default: each one's own folder, which must exist."`
	Redact    bool          `json:"redact,omitempty"`
}

// Imported is the reply of Memories.Import.
type Imported struct {
	MemoryList
	Skipped int `json:"skipped" doc:"Entries that were there already."`
}

// Import adds the entries of an export, all or none.
func (o Memories) Import(_ context.Context, in MemoryImport) (Imported, error) {
	if err := o.settings.RequireUser(); err != nil {
		return Imported{}, err
	}
	existing, err := o.memories.All()
	if err != nil {
		return Imported{}, err
	}
	known := map[[3]string]bool{}
	identity := func(m memory.Memory) [3]string { return [3]string{m.Workspace, m.Title, m.Hash} }
	for _, m := range existing {
		known[identity(m)] = true
	}
	now, fresh, shown := time.Now().UTC(), []memory.Memory{}, []memory.Memory{}
	for i, item := range in.Items {
		m, err := in.read(item, now)
		if err != nil {
			return Imported{}, fmt.Errorf("Nothing was imported, because of entry %d. %w", i+1, err)
		}
		if !known[identity(m)] {
			known[identity(m)], fresh, shown = true, append(fresh, m), append(shown, m.At(now))
		}
	}
	return Imported{MemoryList{shown}, len(in.Items) - len(fresh)}, o.memories.Add(fresh...)
}

// read reports what is wrong with an entry itself before what is wrong with its folder.
func (in MemoryImport) read(item memory.Item, now time.Time) (memory.Memory, error) {
	dir, dirErr := projectOf(item.Scope, cmp.Or(in.Workspace, item.Workspace))
	m, err := item.Import(memory.NewID(), dir, in.Redact, now)
	if err == nil && dirErr != nil {
		return m, fault.WithFlag("--workspace", fmt.Errorf("%w Name a workspace for the project's entries.", dirErr))
	}
	return m, err
}
