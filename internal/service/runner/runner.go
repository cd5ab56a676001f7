// Package runner owns all that this process has for sessions and never stores:
// their runs, commands, permission modes and grants. Other services reach it only
// through its verbs: Start, Steer, Stop, Done, Await, Release and View.
package runner

import (
	"context"

	"belay/internal/base/notifier"
	"belay/internal/core/session"
	"belay/internal/extend/extension"
	"belay/internal/service/library"
	"belay/internal/service/recording"
	"belay/internal/service/settings"
	"belay/internal/service/view"
	"belay/internal/store"
	"belay/internal/work/agent"
	"belay/internal/work/tool"
)

// Options are what a Runner works with.
type Options struct {
	Store    *store.Store
	Settings settings.Settings
	Library  library.Library
	Files    recording.Files
	Servers  *extension.Pool
	Notifier *notifier.Notifier

	Summaries, RouterSummaries *agent.BackgroundQueue

	// Attended says that someone can answer questions.
	Attended bool
	// KeepAwake, if set, holds off the computer's sleep until its context ends.
	KeepAwake func(context.Context) error
	// SessionTool carries out a model's call of the session tool.
	SessionTool func(ctx context.Context, own session.State, call tool.Management) (string, error)
}

// Runner is safe for concurrent use.
type Runner struct {
	store       *store.Store
	settings    settings.Settings
	library     library.Library
	files       recording.Files
	servers     *extension.Pool
	notifier    *notifier.Notifier
	attended    bool
	keepAwake   func(context.Context) error
	sessionTool func(context.Context, session.State, tool.Management) (string, error)

	summaries, routerSummaries *agent.BackgroundQueue
	runtimes                   runtimes
}

// New returns a Runner that has no work.
func New(o Options) *Runner {
	return &Runner{
		store: o.Store, settings: o.Settings, library: o.Library, files: o.Files, servers: o.Servers,
		notifier: o.Notifier, attended: o.Attended, keepAwake: o.KeepAwake, sessionTool: o.SessionTool,
		summaries: o.Summaries, routerSummaries: o.RouterSummaries,
	}
}

// Steer appends to a session that any process or none may be running, and returns
// the session as it then is. A run of this process hears of it at once.
func (r *Runner) Steer(id session.ID, decide store.Decide) (view.Session, error) {
	if _, err := r.append(id, decide); err != nil {
		return view.Session{}, err
	}
	return r.View(context.Background(), id)
}

func (r *Runner) append(id session.ID, decide store.Decide) (session.State, error) {
	s, err := r.store.Update(id, decide)
	if err != nil {
		return s, err
	}
	if work := r.runOf(id); work != nil {
		work.notice(s)
	}
	return s, nil
}

// runOf returns this process's run of a session, or nil.
func (r *Runner) runOf(id session.ID) *run {
	if rt := r.runtimes.find(id); rt != nil {
		return rt.currentRun()
	}
	return nil
}

// Done returns a channel that is closed when this process's work on a session
// ends, or nil if it has none.
func (r *Runner) Done(id session.ID) <-chan struct{} {
	if work := r.runOf(id); work != nil {
		return work.done
	}
	return nil
}

// Jobs returns how many jobs of a session this process is running.
func (r *Runner) Jobs(id session.ID) int {
	if rt := r.runtimes.find(id); rt != nil {
		return rt.jobs()
	}
	return 0
}

// View returns a session as it is now, and whether its checks' results are still current.
func (r *Runner) View(ctx context.Context, id session.ID) (view.Session, error) {
	s, owned, err := r.store.Observe(id)
	if err != nil {
		return view.Session{}, err
	}
	mode := r.modeOf(s, r.settings.StandardMode())
	live := view.Live{Owned: owned, Mode: mode, Sandboxed: confines(mode), ExamKept: r.files.ExamKept(s)}
	live.Folders = r.runtimes.authorityOf(id).addedFolders()
	live.Jobs = r.Jobs(id)
	if rt := r.runtimes.find(id); rt != nil && s.Run.Open {
		live.Failure = rt.lastFailure()
	}
	v := view.OfSession(s, live)
	v.Proof.Stale = r.files.Stale(ctx, s, v.Running)
	return v, nil
}

// Progress is what a session at work has that is in no log.
type Progress struct {
	Draft      Draft
	Output     string // the end of what its command is printing
	IsSubagent bool
}

// AtWork returns the sessions that this process is running.
func (r *Runner) AtWork() map[session.ID]Progress {
	all := map[session.ID]Progress{}
	for _, rt := range r.runtimes.all() {
		work := rt.currentRun()
		if work == nil {
			continue
		}
		progress := Progress{Draft: work.draft.current(), IsSubagent: work.agent.IsSubagent()}
		if output := rt.monitor.Output(); output != "" {
			progress.Output = work.agent.Secrets.RedactFresh(output)
		}
		all[rt.id] = progress
	}
	return all
}
