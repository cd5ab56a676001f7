package extension

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"belay/internal/base/diag"
	"belay/internal/extend/mcp"
	"belay/internal/extend/trust"
)

// maxIdleServers is how many workspaces keep their MCP servers while nothing uses them.
const maxIdleServers = 4

// Pool has the MCP servers of the workspaces in use, and of the last few that were.
type Pool struct {
	Trust    trust.Store
	CacheDir string
	OnChange func()
	Logins   *mcp.Logins

	closing sync.WaitGroup
	mu      sync.Mutex
	all     []*pooled          // the least recently wanted first
	signIns map[string]*signIn // the latest at each server
}

type pooled struct {
	*Servers
	dir   string
	added string // the servers that an editor has added, which make it another set
	users int
}

// Acquire returns a workspace's servers, which stay until Release.
func (p *Pool) Acquire(dir string, secrets []string, added []mcp.Definition) *Servers {
	p.mu.Lock()
	defer p.mu.Unlock()
	set := &pooled{dir: dir}
	if len(added) > 0 {
		set.added = fmt.Sprint(added)
	}
	i := slices.IndexFunc(p.all, func(other *pooled) bool { return other.dir == dir && other.added == set.added })
	if i >= 0 {
		set = p.all[i]
		p.all = slices.Delete(p.all, i, i+1)
	} else {
		options := mcp.Options{
			Dir: dir, Secrets: slices.Clone(secrets), CacheDir: p.CacheDir, OnChange: p.OnChange, Logins: p.Logins,
		}
		set.Servers = &Servers{Hub: mcp.NewHub(options), Trust: p.Trust}
	}
	set.users++
	p.all = append(p.all, set)
	return set.Servers
}

// Release gives back what Acquire returned. It passes over any other servers.
func (p *Pool) Release(servers *Servers) {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := 0
	for _, set := range p.all {
		if set.Servers == servers {
			set.users--
		}
		if set.users == 0 {
			idle++
		}
	}
	p.closeWhere(func(set *pooled) bool {
		isSurplus := set.users == 0 && idle > maxIdleServers
		if isSurplus {
			idle--
		}
		return isSurplus
	})
}

// CloseIn ends a workspace's servers, unless they are in use.
func (p *Pool) CloseIn(dir string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closeWhere(func(set *pooled) bool { return set.dir == dir && set.users == 0 })
}

// Close ends all servers, and waits for that.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closeWhere(func(*pooled) bool { return true })
	for _, attempt := range p.signIns {
		attempt.cancel()
	}
	p.mu.Unlock()
	p.closing.Wait()
}

// closeWhere needs p.mu.
func (p *Pool) closeWhere(unwanted func(*pooled) bool) {
	var kept []*pooled
	for _, set := range p.all {
		if unwanted(set) {
			p.closing.Go(func() {
				defer diag.Recover(context.Background())
				set.Close()
			})
		} else {
			kept = append(kept, set)
		}
	}
	p.all = kept
}

func (p *Pool) sets() []*pooled {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.all)
}

// Status says how a workspace's servers stand, if they have been started.
func (p *Pool) Status(dir string) []mcp.Status {
	for _, set := range p.sets() {
		if set.dir == dir && set.added == "" {
			return set.Status()
		}
	}
	return nil
}

// Review starts and stops servers after approvals have changed, given the
// definitions that one workspace has now.
func (p *Pool) Review(found Found) {
	for _, set := range p.sets() {
		if set.dir == found.Workspace && set.added == "" {
			set.Define(found)
		} else {
			set.Review()
		}
	}
}
