// Package extensions owns the operations on hooks, skills, MCP servers and their approvals.
package extensions

import (
	"cmp"
	"context"
	"slices"
	"time"

	"belay/internal/base/fault"
	"belay/internal/extend/extension"
	"belay/internal/extend/instructions"
	"belay/internal/extend/mcp"
	"belay/internal/extend/role"
	"belay/internal/extend/skill"
	"belay/internal/extend/trust"
	"belay/internal/host/workspace"
	"belay/internal/service/library"
	"belay/internal/service/settings"
	"belay/internal/service/view"
	"belay/internal/work/tool"
)

// startPatience is how long a test of the servers waits for them.
const startPatience = 30 * time.Second

// Extensions is the operations on hooks, skills, MCP servers and their approvals.
type Extensions struct {
	settings settings.Settings
	library  library.Library
	servers  *extension.Pool
}

// New returns the operations, with all that they use.
func New(s settings.Settings, l library.Library, servers *extension.Pool) Extensions {
	return Extensions{settings: s, library: l, servers: servers}
}

// ExtensionsQuery names the project to look at.
type ExtensionsQuery struct {
	Workspace string `query:"workspace" json:"workspace,omitempty" doc:"Default: none, which leaves what is in the user's home."`
}

func (o Extensions) survey(ctx context.Context, q ExtensionsQuery) (s view.Survey, err error) {
	if q.Workspace != "" {
		q.Workspace, err = workspace.Resolve(q.Workspace)
		if err != nil {
			return s, err
		}
		live, err := o.library.Discover(ctx, q.Workspace)
		s.Notes = live.Notes
		if err != nil {
			problem := fault.ReplyFor(err).Error
			s.Notes = []instructions.Note{{Path: problem.File, Message: problem.Message}}
		}
		s.Settings = []extension.Setting{
			{Name: extension.ModelSetting, Value: live.Project.Model},
			{Name: extension.SetupSetting, Value: live.Project.Worktree.Setup},
		}
		s.Settings = slices.DeleteFunc(s.Settings, func(setting extension.Setting) bool { return setting.Value == "" })
	}
	places := o.settings.Places(q.Workspace, cmp.Or(q.Workspace, settings.UserHome()))
	s.Skills = skill.Discover(places.Project, places.Home)
	s.Roles = role.Discover(places.Project, places.Home, tool.FromHookName)
	s.Found = extension.Find(places, skill.Usable(s.Skills), func(extension.Origin) bool { return true })
	s.Logins, s.Personal, s.Unsupported = o.servers.Logins, o.Personal(), places.Unsupported()
	s.Approvals, err = o.settings.Trust().Load()
	return s, err
}

func (o Extensions) show(s view.Survey) view.Extensions {
	return view.OfExtensions(s, o.servers.Status(s.Workspace))
}

// List returns all that bears on a project, as it is on disk. It runs nothing.
func (o Extensions) List(ctx context.Context, q ExtensionsQuery) (view.Extensions, error) {
	s, err := o.survey(ctx, q)
	return o.show(s), err
}

// TrustChange is the input of Extensions.Trust.
type TrustChange struct {
	ExtensionsQuery
	IDs      []trust.ID `json:"ids" minItems:"1"`
	Approved bool       `json:"approved"`
}

// Trust approves exactly the definitions that the user saw, or takes that back.
// To approve what is in another agent's settings is to import it.
func (o Extensions) Trust(ctx context.Context, c TrustChange) (view.Extensions, error) {
	if err := o.settings.RequireUser(); err != nil {
		return view.Extensions{}, err
	}
	s, err := o.survey(ctx, c.ExtensionsQuery)
	if err != nil {
		return view.Extensions{}, err
	}
	current := view.OfExtensions(s, nil).Files()
	for _, id := range c.IDs {
		if current[id] == "" && (c.Approved || s.Approvals[id] == "") {
			return view.Extensions{}, fault.New(fault.Stale,
				"Nothing here has the id %s. It may have changed since you saw it: look again with `belay trust list`.",
				id)
		}
	}
	if err := o.settings.Trust().Change(func(approvals trust.Approvals) {
		for _, id := range c.IDs {
			approvals[id] = current[id]
			if !c.Approved {
				approvals.Revoke(id)
			}
		}
		for _, h := range s.Hooks { // to decide on a changed guard settles what it was before
			id, _ := h.Subject().ID(s.Folders())
			if h.Guards() && slices.Contains(c.IDs, id) {
				for _, gone := range s.Gone(approvals, h.File) {
					approvals.Revoke(gone)
				}
			}
		}
		s.Approvals = approvals
	}); err != nil {
		return view.Extensions{}, err
	}
	o.servers.Review(s.Found)
	return o.show(s), nil
}

// StartServers starts the MCP servers that may run, those that have failed too,
// and waits to see how that goes.
func (o Extensions) StartServers(ctx context.Context, q ExtensionsQuery) (view.Extensions, error) {
	s, err := o.survey(ctx, q)
	if err != nil {
		return view.Extensions{}, err
	}
	options, err := o.serverOptions(ctx, s)
	if err != nil {
		return view.Extensions{}, err
	}
	servers := o.servers.Acquire(s.Workspace, options.Secrets, nil)
	defer o.servers.Release(servers)
	servers.Define(s.Found)
	for _, status := range servers.Status() {
		if status.State == mcp.Failed {
			servers.Restart(status.Name)
		}
	}
	starting := func(status mcp.Status) bool { return status.State == mcp.Starting }
	for deadline := time.Now().Add(startPatience); ctx.Err() == nil && time.Now().Before(deadline) &&
		slices.ContainsFunc(servers.Status(), starting); {
		time.Sleep(50 * time.Millisecond)
	}
	return o.show(s), nil
}
