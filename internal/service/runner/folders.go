package runner

import (
	"context"
	"slices"

	"belay/internal/base/fault"
	"belay/internal/core/session"
	"belay/internal/host/sandbox"
	"belay/internal/host/workspace"
	"belay/internal/service/view"
)

const maxFolders = 16

func (a *authority) addedFolders() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.folders)
}

func (a *authority) setFolders(folders []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.folders = folders
}

// ChangeFolders adds folders to those that a session may write to, and removes others.
// Like any grant, that lasts as long as this process. A run's next call obeys it.
func (r *Runner) ChangeFolders(id session.ID, add, remove []string) (view.Session, error) {
	rt := r.runtimes.use(id)
	defer r.runtimes.done(rt, true)
	rt.starting.Lock()
	defer rt.starting.Unlock()
	s, owned, err := r.store.Observe(id)
	switch running := s.Run.Open && owned; {
	case err != nil:
		return view.Session{}, err
	case s.IsChild():
		return view.Session{}, fault.New(
			fault.Invalid,
			"A subagent has the folders of its parent, %s.",
			s.Delegation.Parent,
		)
	case running && (rt.currentRun() == nil || s.Run.Outside):
		return view.Session{}, fault.New(fault.Conflict,
			"Another process or an outside agent is at work on this session. Stop it to change the folders.")
	}
	kept := rt.authority.addedFolders()
	for _, name := range remove {
		i := slices.Index(kept, name)
		if i < 0 {
			return view.Session{}, fault.New(fault.NotFound, "%s is not among the session's added folders.", name)
		}
		kept = slices.Delete(kept, i, i+1)
	}
	folders, err := r.withFolders(s, kept, add)
	if err != nil {
		return view.Session{}, err
	}
	rt.authority.setFolders(folders)
	return r.View(context.Background(), id)
}

// withFolders returns a session's added folders with some more.
func (r *Runner) withFolders(s session.State, folders, more []string) ([]string, error) {
	for _, name := range more {
		dir, err := workspace.Resolve(name)
		switch {
		case err != nil:
			return nil, err
		case sandbox.Contains(s.Workspace, dir):
			return nil, fault.New(fault.Invalid, "%s is in the workspace already.", name)
		case sandbox.Policy{Workspace: s.Workspace, Hidden: r.settings.Home().Folders()}.Sight().Hides(dir):
			return nil, fault.New(fault.Invalid,
				"%s holds credentials, Belay's own data or the system's, so it cannot be added.", name)
		case !slices.Contains(folders, dir):
			folders = append(slices.Clip(folders), dir)
		}
	}
	if len(folders) > maxFolders {
		return nil, fault.New(
			fault.Invalid,
			"A session can have %d added folders. Add one that holds several.",
			maxFolders,
		)
	}
	return folders, nil
}
