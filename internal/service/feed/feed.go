// Package feed tells clients what has changed.
package feed

import (
	"context"
	"maps"
	"slices"
	"time"

	"belay/internal/base/atomicfile"
	"belay/internal/base/fault"
	"belay/internal/base/notifier"
	"belay/internal/core/listing"
	"belay/internal/core/session"
	"belay/internal/service/contexts"
	"belay/internal/service/runner"
	"belay/internal/service/settings"
	"belay/internal/store"
)

const (
	batchEvery = 30 * time.Millisecond  // the least time between two batches
	lookEvery  = 200 * time.Millisecond // for changes by other processes
	lookAtRest = 2 * time.Second        // what that grows to while nothing runs or changes
)

// Feed tells clients what has changed.
type Feed struct {
	store    *store.Store
	memories *store.Memories
	runner   *runner.Runner
	settings settings.Settings
	watches  *contexts.Watches
	notifier *notifier.Notifier
}

// New returns the operations, with all that they use.
func New(
	db *store.Store, memories *store.Memories, r *runner.Runner, s settings.Settings, watches *contexts.Watches,
	n *notifier.Notifier,
) Feed {
	return Feed{store: db, memories: memories, runner: r, settings: s, watches: watches, notifier: n}
}

// Batch is what changed since the last one. Once the first has
// arrived, whatever a client loads is kept current by those that follow.
type Batch struct {
	First        bool     `json:"first,omitempty"`
	Updates      []Update `json:"updates"`
	Memory       bool     `json:"memory,omitempty" doc:"Some memory has changed."`
	Settings     bool     `json:"settings,omitempty" doc:"config.toml has changed."`
	Schedules    bool     `json:"schedules,omitempty" doc:"Some schedule has changed. A run's status also follows its session."`
	Backlogs     bool     `json:"backlogs,omitempty" doc:"Some backlog has changed. A goal's row also follows its session."`
	Instructions []string `json:"instructions,omitempty" doc:"Workspaces whose instructions have changed on disk, of those whose sessions' instructions were lately fetched."`
}

func (b Batch) hasNews() bool {
	return len(b.Updates) > 0 || b.Memory || b.Settings || b.Schedules || b.Backlogs || len(b.Instructions) > 0
}

// Update is news of one session. It is small: the client fetches the session,
// and the activity after the last position that it has.
type Update struct {
	SessionID session.ID       `json:"session_id"`
	Summary   *listing.Summary `json:"summary,omitempty" doc:"Present when the session has changed."`
	Draft     *DraftUpdate     `json:"draft,omitempty"`
	Output    *string          `json:"output,omitempty" doc:"The last lines of the running command, in place of those sent before. Empty once it has ended."`
	Deleted   bool             `json:"deleted,omitempty"`
}

// Watch sends batches until ctx ends or send fails.
func (o Feed) Watch(ctx context.Context, send func(Batch) error) error {
	defer o.watches.Listen()()
	w, err := newWatcher(o)
	if err != nil {
		return err
	}
	if err := send(Batch{First: true, Updates: []Update{}}); err != nil {
		return err
	}
	for lastNews := time.Now(); ctx.Err() == nil; {
		changed := o.notifier.Next()
		batch, err := w.look()
		if err == nil && batch.hasNews() {
			lastNews, err = time.Now(), send(batch)
		} else if len(w.running) > 0 {
			lastNews = time.Now()
		}
		if err != nil {
			return err
		}
		time.Sleep(batchEvery)
		select {
		case <-ctx.Done():
		case <-changed:
		case <-time.After(min(max(time.Since(lastNews)/10, lookEvery), lookAtRest)):
		}
	}
	return nil
}

// watcher remembers what one client has been told.
type watcher struct {
	Feed
	cursor   store.Cursor
	progress map[session.ID]runner.Progress
	memory   [3]int
	drift    int
	// running is watched even with no new event, since a crash leaves none.
	running map[session.ID]bool

	schedules    string
	backlogs     int
	settingsText string // the text of config.toml
}

func newWatcher(r Feed) (*watcher, error) {
	cursor, err := r.store.Cursor()
	if err != nil {
		return nil, err
	}
	w := &watcher{Feed: r, cursor: cursor, running: map[session.ID]bool{}}
	w.memory, err = r.memories.Stamp()
	if err != nil {
		return nil, err
	}
	_, w.drift = r.watches.Since(0)
	w.schedulesChanged()
	w.backlogsChanged()
	w.settingsChanged()
	running, err := r.store.Running()
	for _, e := range running {
		w.running[e.ID] = true
	}
	return w, err
}

func (w *watcher) look() (Batch, error) {
	stamp, err := w.memories.Stamp()
	if err != nil {
		return Batch{}, err
	}
	updates, err := w.sessions()
	batch := Batch{Updates: updates, Memory: stamp != w.memory, Schedules: w.schedulesChanged()}
	w.memory, batch.Settings, batch.Backlogs = stamp, w.settingsChanged(), w.backlogsChanged()
	batch.Instructions, w.drift = w.watches.Since(w.drift)
	return batch, err
}

func (w *watcher) backlogsChanged() bool {
	stamp, _ := w.store.BacklogStamp() // whoever fetches a backlog is told what is wrong
	changed := stamp != w.backlogs
	w.backlogs = stamp
	return changed
}

func (w *watcher) settingsChanged() bool {
	text, _ := atomicfile.Read(w.settings.Home().File()) // whoever fetches the settings is told what is wrong
	changed := string(text) != w.settingsText
	w.settingsText = string(text)
	return changed
}

func (w *watcher) sessions() ([]Update, error) {
	// Drafts are read first. A draft ends after its reply is stored, so news of
	// its end never comes before news of the reply.
	live := w.unstored()
	changed, cursor, err := w.store.Changed(w.cursor)
	if err != nil {
		return nil, err
	}
	w.cursor = cursor
	for id := range w.running {
		if !w.store.Owned(id) {
			changed[id] = true
		}
	}
	updates := []Update{}
	for id := range changed {
		update := w.describe(id)
		update.Draft, update.Output = live[id].Draft, live[id].Output
		delete(live, id)
		updates = append(updates, update)
	}
	return slices.AppendSeq(updates, maps.Values(live)), nil
}

// unstored returns the news that is in no log: drafts, and what commands are printing.
func (w *watcher) unstored() map[session.ID]Update {
	updates := map[session.ID]Update{}
	before, now := w.progress, w.runner.AtWork()
	w.progress = now
	for _, id := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(now))) {
		update := Update{SessionID: id, Draft: draftSince(before[id].Draft, now[id].Draft)}
		if output := now[id].Output; output != before[id].Output {
			update.Output = &output
		}
		if update.Draft != nil || update.Output != nil {
			updates[id] = update
		}
	}
	return updates
}

func (w *watcher) describe(id session.ID) Update {
	delete(w.running, id)
	s, owned, err := w.store.Observe(id)
	if err != nil { // damage is reported to whoever opens the session
		return Update{SessionID: id, Deleted: fault.CodeOf(err) == fault.NotFound}
	}
	if owned {
		w.running[id] = true
	}
	if s.Blank() {
		return Update{SessionID: id}
	}
	return Update{SessionID: id, Summary: new(listing.Summarise(s, owned))}
}

func (w *watcher) schedulesChanged() bool {
	before := w.schedules
	w.schedules, _ = w.store.ScheduleStamp() // the client that then lists them is told why
	return w.schedules != before
}
