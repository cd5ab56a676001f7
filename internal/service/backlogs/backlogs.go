// Package backlogs owns the operations on projects' backlogs, and runs them. A run only starts
// goals, and makes branches of those that complete: when a goal is done is for the goal to say.
package backlogs

import (
	"belay/internal/base/background"
	"belay/internal/base/fault"
	"belay/internal/core/backlog"
	"belay/internal/core/session"
	"belay/internal/service/contexts"
	"belay/internal/service/files"
	"belay/internal/service/recording"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/service/settings"
	"belay/internal/service/shipping"
	"belay/internal/store"
)

// Services are what backlogs use.
type Services struct {
	Store        *store.Store
	Runner       *runner.Runner
	Settings     settings.Settings
	Files        recording.Files
	Sessions     sessions.Sessions
	Checkpoints  files.Checkpoints
	Instructions contexts.Instructions
	Shipping     shipping.Shipping
	Tasks        *background.Tasks
}

// Backlogs is the operations on backlogs. Only Run starts work.
type Backlogs struct{ use Services }

// New returns the operations.
func New(s Services) Backlogs { return Backlogs{s} }

// ProjectFolder names a backlog by its folder.
type ProjectFolder struct {
	Workspace string `json:"workspace" query:"workspace" required:"true"`
}

// change makes a change that is the user's alone.
func (o Backlogs) change(project string, change func(backlog.List) (backlog.List, error)) error {
	if err := o.use.Settings.RequireUser(); err != nil {
		return err
	}
	return o.use.Store.ChangeBacklog(project, change)
}

func (o Backlogs) item(id backlog.ID) (project string, item backlog.Item, err error) {
	project, err = o.use.Store.ProjectOfItem(id)
	if err != nil {
		return "", item, err
	}
	items, err := o.use.Store.Backlog(project)
	if err != nil {
		return "", item, err
	}
	at, err := items.Find(id)
	if err != nil {
		return "", item, err
	}
	return project, items[at], nil
}

// sessionOf returns an item's session, if it has one that exists.
func (o Backlogs) sessionOf(item backlog.Item) (s session.State, running, found bool) {
	if item.Session == "" {
		return s, false, false
	}
	s, owned, err := o.use.Store.Observe(item.Session)
	if fault.CodeOf(err) == fault.NotFound {
		return s, false, false
	}
	if err != nil { // a damaged log still shows that work was begun
		s = o.use.Store.Salvage(item.Session)
	}
	return s, owned && s.Run.Open, true
}
