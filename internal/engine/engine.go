// Package engine owns Belay's operations. Each is one typed function, which the
// CLI, HTTP and the window all call. It also holds what stored data never
// carries: ownership of sessions, grants, and a goal's licence to go on.
package engine

import (
	"errors"

	"belay/internal/config"
	"belay/internal/secret"
	"belay/internal/store"
)

// Engine is the operations, grouped by capability.
type Engine struct {
	Sessions  Sessions
	Goals     Goals
	Questions Questions
	Settings  Settings
	Feed      Feed

	runs *runs
}

// Options configure an Engine.
type Options struct {
	Home config.Home
	// Attended says that someone can answer questions. If not, work that meets
	// one stores it and ends.
	Attended bool
}

// Open opens Belay's data. It starts no work.
func Open(o Options) (*Engine, error) {
	bell := &bell{}
	db, err := store.Open(o.Home.Data, bell.ring)
	if err != nil {
		return nil, err
	}
	settings := Settings{home: o.Home, keys: secret.Open(o.Home.Config)}
	r := newRuns(db, settings, bell, o.Attended)
	return &Engine{
		Sessions: Sessions{r}, Goals: Goals{r}, Questions: Questions{r}, Settings: settings, Feed: Feed{r},
		runs: r,
	}, nil
}

// Close pauses the goals that this process is running, ends their commands, and
// closes the data.
func (e *Engine) Close() error {
	return errors.Join(e.runs.close(), e.runs.store.Close())
}
