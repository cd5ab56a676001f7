package acpserver

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	acp "github.com/coder/acp-go-sdk"

	"belay/internal/base/fault"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/extend/mcp"
	"belay/internal/host/workspace"
	"belay/internal/service/runner"
	"belay/internal/service/view"
)

// openParams are those of session/new and session/load.
type openParams struct {
	SessionID  session.ID
	Cwd        string
	MCPServers []struct {
		Type               mcp.Transport
		Name, Command, URL string
		Args               []string
		Env, Headers       pairs
	}
}

type pairs []struct{ Name, Value string }

func (p pairs) byName() map[string]string {
	values := map[string]string{}
	for _, pair := range p {
		values[pair.Name] = pair.Value
	}
	return values
}

// servers keeps one that cannot be used, so that the session says why.
func (p openParams) servers() (all []mcp.Definition) {
	for _, s := range p.MCPServers {
		d := mcp.Definition{
			Name: s.Name, Transport: cmp.Or(s.Type, mcp.Stdio), Command: s.Command, Args: s.Args, Env: s.Env.byName(),
			URL: s.URL, Headers: s.Headers.byName(),
		}
		if d.Transport != mcp.Stdio && d.Transport != mcp.HTTP {
			d.Problem = fmt.Sprintf("The MCP server %s is not used: Belay connects by stdio or http, not by %s.",
				d.Name, d.Transport)
		}
		all = append(all, d)
	}
	return all
}

type opened struct {
	SessionID     session.ID                `json:"sessionId,omitempty"`
	Modes         acp.SessionModeState      `json:"modes"`
	ConfigOptions []acp.SessionConfigOption `json:"configOptions"`
}

func (s *server) newSession(p openParams) (job, error) {
	p.SessionID = ""
	return s.open(p, func(ctx context.Context) (view.Session, error) {
		if err := s.requireProvider(); err != nil {
			return view.Session{}, err
		}
		return s.engine.Sessions.Create(ctx, p.Cwd)
	})
}

func (s *server) loadSession(p openParams) (job, error) {
	return s.open(p, func(ctx context.Context) (view.Session, error) {
		v, err := s.engine.Sessions.Get(ctx, p.SessionID)
		if err != nil {
			return v, err
		}
		dir, err := workspace.Resolve(p.Cwd)
		if err == nil && dir != v.Workspace.Path && dir != v.Project {
			err = fault.New(fault.Invalid, "Session %s works in %s, not in %s.", v.SessionID, v.Workspace.Path, dir)
		}
		return v, err
	})
}

func (s *server) open(p openParams, find func(context.Context) (view.Session, error)) (job, error) {
	if !filepath.IsAbs(p.Cwd) {
		return job{}, fault.New(fault.Invalid, "The session's folder must be an absolute path, and %q is not.", p.Cwd)
	}
	var ready *thread
	return job{
		run: func(ctx context.Context) (any, error) {
			v, err := find(ctx)
			if err != nil {
				return nil, err
			}
			s.models.await(ctx)
			t := s.adopt(ctx, v)
			t.mu.Lock()
			defer t.mu.Unlock()
			if err := t.replay(); err != nil {
				return nil, err
			}
			ready, t.servers, t.offered = t, p.servers(), t.options()
			reply := opened{Modes: modeState(t.mode), ConfigOptions: t.offered}
			if p.SessionID == "" {
				reply.SessionID = t.id
			}
			return reply, nil
		},
		done: func() {
			if ready != nil {
				s.spawn(ready.greet)
			}
		},
	}, nil
}

// adopt returns a session's thread, which a second load shares with the first.
// The defaults replace neither a session's own model nor its being read-only.
func (s *server) adopt(ctx context.Context, v view.Session) *thread {
	setup, _ := s.engine.Settings.Get(ctx) // the first prompt reports broken settings
	chosen := runner.Work{Model: s.Model, Permissions: s.Permissions}
	if v.Model != "" {
		chosen.Model = ""
		if v.Permissions == permission.ReadOnly {
			chosen.Permissions = ""
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.threads[v.SessionID] == nil {
		s.threads[v.SessionID] = &thread{
			server: s, id: v.SessionID, transcript: transcript{dir: v.Workspace.Path}, questions: map[string]*inquiry{},
			changed: make(chan struct{}),
			choice: choice{
				pending: chosen, model: cmp.Or(chosen.Model, v.Model, setup.Model),
				mode: cmp.Or(chosen.Permissions, v.Permissions),
			},
		}
	}
	return s.threads[v.SessionID]
}

// greet sends what must wait until the client has its reply and knows the session.
func (t *thread) greet() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.transcript.add(t.commands())
	for _, server := range t.servers {
		t.transcript.note(server.Problem)
	}
	if !t.greeted {
		t.holdDoubtful()
	}
	t.greeted = true
	t.offer()
	t.catchUp(nil)
}
