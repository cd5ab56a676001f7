// Package engine wires the services together. Each of their operations is one typed
// function, which the CLI, HTTP and the window all call.
package engine

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"belay/internal/base/background"
	"belay/internal/base/diag"
	"belay/internal/base/notifier"
	"belay/internal/core/session"
	"belay/internal/extend/extension"
	"belay/internal/extend/mcp"
	"belay/internal/host/awake"
	"belay/internal/host/config"
	"belay/internal/host/process"
	"belay/internal/host/sandbox"
	"belay/internal/host/snapshot"
	"belay/internal/service/attempts"
	"belay/internal/service/backlogs"
	"belay/internal/service/contexts"
	"belay/internal/service/extensions"
	"belay/internal/service/feed"
	"belay/internal/service/files"
	"belay/internal/service/goals"
	"belay/internal/service/library"
	"belay/internal/service/recording"
	"belay/internal/service/runner"
	"belay/internal/service/schedules"
	"belay/internal/service/sessions"
	"belay/internal/service/settings"
	"belay/internal/service/shipping"
	"belay/internal/store"
	"belay/internal/work/agent"
	"belay/internal/work/tool"
)

// Engine is the operations, grouped by capability.
type Engine struct {
	Sessions     sessions.Sessions
	Questions    sessions.Questions
	Goals        goals.Goals
	Reviews      goals.Reviews
	Instructions contexts.Instructions
	Memories     contexts.Memories
	Checkpoints  files.Checkpoints
	Extensions   extensions.Extensions
	Settings     settings.Settings
	Feed         feed.Feed
	Schedules    schedules.Schedules
	Shipping     shipping.Shipping
	Backlogs     backlogs.Backlogs
	Attempts     attempts.Attempts

	store    *store.Store
	memories *store.Memories
	files    recording.Files
	watches  *contexts.Watches
	runner   *runner.Runner
	tasks    *background.Tasks // backlogs' runs, and attempts that are yet to be compared

	// The summaries that are written beside the work: for compaction, and for the router.
	summaries, routerSummaries agent.BackgroundQueue
}

// Options configure an Engine.
type Options struct {
	Home config.Home
	// Attended says that someone can answer questions. If not, work that meets
	// one stores it and ends.
	Attended bool
	// ByAgent says that an agent's own command started this process, which
	// therefore cannot act for the user.
	ByAgent bool
	// KeepAwake, if set, holds off the computer's sleep until its context ends.
	KeepAwake func(context.Context) error
	// Now is the clock that schedules follow. Default: the system's.
	Now func() time.Time
}

// ForThisProcess returns the options that follow from the environment, and starts
// the diagnostic log in that home.
func ForThisProcess(attended bool) (Options, error) {
	home, err := config.FindHome()
	if err != nil {
		return Options{}, err
	}
	diag.Start(home.Data)
	return Options{Home: home, Attended: attended, ByAgent: process.StartedByAgent(), KeepAwake: awake.Keep}, nil
}

// Open opens Belay's data. It starts no work.
func Open(o Options) (*Engine, error) {
	if o.Now == nil {
		o.Now = time.Now
	}
	changes := &notifier.Notifier{}
	db, err := store.Open(o.Home.Data, changes.Notify)
	if err != nil {
		return nil, err
	}
	memories, err := store.OpenMemories(o.Home.Data, changes.Notify)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	snapshots, err := snapshot.Open(filepath.Join(o.Home.Data, "snapshots"), o.Home.Folders())
	if err != nil {
		return nil, errors.Join(err, db.Close(), memories.Close())
	}
	// If a cut-off restore cannot be undone now, the next snapshot says why.
	diag.Dropped("rolling back a restore", snapshots.Recover(context.Background()))

	e := &Engine{store: db, memories: memories, Settings: settings.New(o.Home, db, o.ByAgent)}
	e.files = recording.New(snapshots, db, e.Settings)
	e.watches = contexts.NewWatches(o.Home.Folders(), changes)
	e.wire(o, changes)
	return e, nil
}

func (e *Engine) wire(o Options, changes *notifier.Notifier) {
	db, set := e.store, e.Settings
	lib := library.New(db, e.memories, set)
	servers := &extension.Pool{
		Trust: set.Trust(), CacheDir: filepath.Join(o.Home.Data, "mcp"), OnChange: changes.Notify,
		Logins: mcp.OpenLogins(o.Home.Config),
	}
	e.summaries.Limit, e.routerSummaries.Limit = 16, 2
	e.runner = runner.New(runner.Options{
		Store: db, Settings: set, Library: lib, Files: e.files, Servers: servers, Notifier: changes,
		Summaries: &e.summaries, RouterSummaries: &e.routerSummaries,
		Attended: o.Attended, KeepAwake: o.KeepAwake,
		SessionTool: func(ctx context.Context, own session.State, call tool.Management) (string, error) {
			return e.Sessions.Manage(ctx, own, call) // which is made below, and needs the runner
		},
	})
	e.Sessions = sessions.New(db, e.runner, set, lib, e.files)
	e.Questions = sessions.NewQuestions(db, e.runner, set)
	e.Goals = goals.New(db, e.runner, set, lib, e.files, e.Sessions)
	e.Reviews = goals.NewReviews(db, e.runner, e.files)
	e.Instructions = contexts.NewInstructions(db, e.runner, set, lib, e.watches)
	e.Memories = contexts.NewMemories(db, e.memories, set)
	e.Checkpoints = files.New(db, e.memories, e.runner, set, lib, e.files, servers)
	e.Extensions = extensions.New(set, lib, servers)
	e.Feed = feed.New(db, e.memories, e.runner, set, e.watches, changes)
	e.Shipping = shipping.New(db, e.runner, set, lib, e.files, e.Goals)
	e.tasks = background.New()
	e.Backlogs = backlogs.New(backlogs.Services{
		Store: db, Runner: e.runner, Settings: set, Files: e.files, Sessions: e.Sessions, Checkpoints: e.Checkpoints,
		Instructions: e.Instructions, Shipping: e.Shipping, Tasks: e.tasks,
	})
	e.Attempts = attempts.New(attempts.Services{
		Store: db, Runner: e.runner, Settings: set, Files: e.files, Sessions: e.Sessions, Checkpoints: e.Checkpoints,
		Tasks: e.tasks,
	})
	e.Schedules = schedules.New(db, e.runner, set, e.Sessions, e.Goals, e.Backlogs, o.Now)
}

// Keep begins what a long-lived process does unasked: it runs schedules and, if
// the settings say so, resumes interrupted goals. In a process that an agent
// started it does nothing.
func (e *Engine) Keep() {
	if e.Settings.RequireUser() == nil {
		e.Schedules.Keep()
	}
}

// AtWork counts the sessions and the tasks that Close would stop.
func (e *Engine) AtWork() int {
	count := e.tasks.Count()
	for _, progress := range e.runner.AtWork() {
		if !progress.IsSubagent {
			count++
		}
	}
	return count
}

// Close pauses the goals that this process is running, ends their commands, and
// closes the data.
func (e *Engine) Close() error {
	e.watches.Close()
	e.Schedules.Stop()
	e.tasks.Close()
	err := e.runner.Close()
	e.Schedules.Wait()
	return errors.Join(err, e.store.Close(), e.memories.Close(), e.files.Close())
}

// AwaitRest returns when this process has no work left, or ctx ends.
func (e *Engine) AwaitRest(ctx context.Context) {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for e.AtWork() > 0 {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// HasSandbox reports whether this system can confine commands.
func HasSandbox() bool { return sandbox.Available() == nil }
