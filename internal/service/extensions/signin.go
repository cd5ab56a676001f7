package extensions

import (
	"context"
	"slices"

	"belay/internal/base/fault"
	"belay/internal/extend/extension"
	"belay/internal/extend/mcp"
	"belay/internal/service/view"
	"belay/internal/work/agent"
)

// ServerQuery names one of a project's MCP servers.
type ServerQuery struct {
	ExtensionsQuery
	Name string `json:"name" minLength:"1"`
}

// SignInPage is the reply of Extensions.BeginSignIn.
type SignInPage struct {
	URL string `json:"url" doc:"For the user to open, in a browser on the machine that runs Belay."`
}

// serverOptions returns what a server's definition is expanded with.
func (o Extensions) serverOptions(ctx context.Context, s view.Survey) (mcp.Options, error) {
	cfg, err := o.settings.Load()
	if err != nil {
		return mcp.Options{}, err
	}
	return mcp.Options{Dir: s.Workspace, Secrets: o.settings.Secrets(ctx, cfg, agent.Models{})}, nil
}

// BeginSignIn starts an approved server's OAuth flow. It opens no browser itself.
func (o Extensions) BeginSignIn(ctx context.Context, q ServerQuery) (SignInPage, error) {
	if err := o.settings.RequireUser(); err != nil {
		return SignInPage{}, err
	}
	s, err := o.survey(ctx, q.ExtensionsQuery)
	if err != nil {
		return SignInPage{}, err
	}
	running := s.Running(s.Approvals)
	i := slices.IndexFunc(running, func(server extension.Server) bool { return server.Name == q.Name })
	if i < 0 {
		return SignInPage{}, fault.New(fault.NotFound,
			"No approved MCP server is named %s. See `belay mcp list`.", q.Name)
	}
	options, err := o.serverOptions(ctx, s)
	if err != nil {
		return SignInPage{}, err
	}
	page, err := o.servers.BeginSignIn(ctx, running[i].Definition, options)
	return SignInPage{page}, err
}

// AwaitSignIn returns once the user has come back from the browser.
func (o Extensions) AwaitSignIn(ctx context.Context, q ServerQuery) (view.Extensions, error) {
	if err := o.servers.AwaitSignIn(ctx, q.Name); err != nil {
		return view.Extensions{}, err
	}
	return o.List(ctx, q.ExtensionsQuery)
}

// SignOut forgets a server's tokens. One that is no longer defined is named by its URL.
func (o Extensions) SignOut(ctx context.Context, q ServerQuery) (view.Extensions, error) {
	if err := o.settings.RequireUser(); err != nil {
		return view.Extensions{}, err
	}
	s, err := o.survey(ctx, q.ExtensionsQuery)
	if err != nil {
		return view.Extensions{}, err
	}
	addresses := []string{q.Name}
	for _, server := range s.Servers {
		if server.Name == q.Name {
			addresses = append(addresses, mcp.Address(server.Definition, mcp.Options{Dir: s.Workspace}))
		}
	}
	if !slices.ContainsFunc(addresses, s.Logins.Has) {
		return view.Extensions{}, fault.New(fault.NotFound, "You are not signed in to %s.", q.Name)
	}
	for _, address := range addresses {
		if err := s.Logins.Forget(ctx, address); err != nil {
			return view.Extensions{}, err
		}
	}
	o.servers.Restart(q.Name)
	return o.show(s), nil
}
