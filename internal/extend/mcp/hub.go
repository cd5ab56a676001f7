package mcp

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"belay/internal/base/diag"
)

// Options say where a hub's servers run.
type Options struct {
	Dir      string   // the workspace, which servers are offered as their root
	Secrets  []string // values that reach no server, inherited or by ${VAR}
	CacheDir string   // keeps lists of tools between starts; "" keeps none
	Logins   *Logins
	// OnChange tells that Status or Tools may differ. Its calls come one at a
	// time on a goroutine of their own, and the last may overlap Close.
	OnChange func()
}

// State is where a server is in its life.
type State string

// The states.
const (
	Starting State = "starting" // or restarting
	Ready    State = "ready"
	Failed   State = "failed"
)

// Status is a server as the user sees it.
type Status struct {
	Name    string
	State   State
	Error   string // the last failure, until it is ready again
	Notes   []string
	Tools   []string // as models know them
	Prompts []Prompt
}

// Hub runs the servers of one workspace. It is safe for concurrent use.
type Hub struct {
	options    Options
	startLimit time.Duration
	backoff    time.Duration // before the first restart; it doubles
	running    sync.WaitGroup

	mu        sync.Mutex
	servers   map[string]*server
	tools     []listed      // nil when it must be worked out again
	changed   chan struct{} // closed and replaced at each change
	notifying bool
	closed    bool
}

// NewHub returns a hub, which starts nothing until Sync.
func NewHub(options Options) *Hub {
	return &Hub{
		options: options, startLimit: 2 * time.Minute, backoff: 250 * time.Millisecond,
		servers: map[string]*server{}, changed: make(chan struct{}),
	}
}

// Sync starts the servers that are new or changed and stops those that are not
// listed, without waiting for any. Of two with one name, the first counts.
func (h *Hub) Sync(definitions []Definition) {
	h.mu.Lock()
	defer h.mu.Unlock()
	wanted := map[string]bool{}
	for _, d := range definitions {
		if old := h.servers[d.Name]; !wanted[d.Name] && (old == nil || old.hash != d.hash()) {
			h.start(d)
		}
		wanted[d.Name] = true
	}
	for name, s := range h.servers {
		if !wanted[name] {
			s.stop()
			delete(h.servers, name)
			h.announce()
		}
	}
}

// Restart stops a server, if it runs, and starts it again.
func (h *Hub) Restart(name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s := h.servers[name]; s != nil {
		h.start(s.definition)
	}
}

// start replaces any server of the same name. The caller holds the lock.
func (h *Hub) start(d Definition) {
	if h.closed {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	s := &server{
		hub: h, definition: d, hash: d.hash(), expanded: expand(d, h.options), cache: cacheFor(d, h.options),
		began: time.Now(), stop: stop, done: make(chan struct{}), state: Starting,
	}
	old := h.servers[d.Name]
	switch {
	case d.Problem != "":
		s.state, s.failure = Failed, d.Problem
	case old != nil && old.hash == s.hash:
		s.began, s.offers, s.awaited = old.began, old.offers, old.awaited
	default:
		var found bool
		s.offers, found = s.cache.load()
		s.awaited = !found
	}
	h.servers[d.Name] = s
	h.announce()
	h.running.Go(func() {
		defer close(s.done)
		if old != nil { // it may hold a port or a lock that the new one needs
			old.stop()
			<-old.done
		}
		if d.Problem != "" {
			return
		}
		err := diag.Guard(func() error {
			s.run(ctx)
			return nil
		})
		if err != nil {
			s.abandon(err)
		}
	})
}

// Tools returns the tools of all servers, sorted by name. One that is not ready
// contributes its last list, so that a prompt stays the same across a restart
// and a call can revive it. Tools waits only for a server that has no such list,
// until its first start ends or patience has passed since that began.
func (h *Hub) Tools(ctx context.Context, patience time.Duration) []Tool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for ctx.Err() == nil {
		var left time.Duration
		for _, s := range h.servers {
			if s.awaited {
				left = max(left, patience-time.Since(s.began))
			}
		}
		if left == 0 {
			break
		}
		waiting, cancel := context.WithTimeout(ctx, left)
		h.await(waiting)
		cancel()
	}
	var tools []Tool
	for _, t := range h.listed() {
		tools = append(tools, t.Tool)
	}
	return tools
}

// Status describes every server, sorted by name.
func (h *Hub) Status() []Status {
	h.mu.Lock()
	defer h.mu.Unlock()
	var all []Status
	for _, name := range slices.Sorted(maps.Keys(h.servers)) {
		s := h.servers[name]
		status := Status{
			Name: name, State: s.state, Error: s.failure, Notes: slices.Concat(s.expanded.notes, s.offers.Notes),
			Prompts: s.offers.Prompts,
		}
		for _, t := range h.listed() {
			if t.Server == name {
				status.Tools = append(status.Tools, t.Name)
			}
		}
		all = append(all, status)
	}
	return all
}

// Close ends every server and all that it started, and waits until they are gone.
func (h *Hub) Close() {
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	h.Sync(nil)
	h.running.Wait()
}

func (h *Hub) update(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
	h.announce()
}

// listed needs the lock.
func (h *Hub) listed() []listed {
	if h.tools == nil {
		h.tools = catalog(h.servers)
	}
	return h.tools
}

// await gives up the lock until something changes or ctx ends.
func (h *Hub) await(ctx context.Context) {
	changed := h.changed
	h.mu.Unlock()
	defer h.mu.Lock()
	select {
	case <-changed:
	case <-ctx.Done():
	}
}

// announce needs the lock.
func (h *Hub) announce() {
	h.tools = nil
	close(h.changed)
	h.changed = make(chan struct{})
	if h.options.OnChange != nil && !h.notifying {
		h.notifying = true
		go h.notify()
	}
}

func (h *Hub) notify() {
	h.mu.Lock()
	defer h.mu.Unlock()
	var told chan struct{}
	for told != h.changed && !h.closed {
		told = h.changed
		h.mu.Unlock()
		h.callOnChange()
		h.mu.Lock()
	}
	h.notifying = false
}

func (h *Hub) callOnChange() {
	defer diag.Recover(context.Background())
	h.options.OnChange()
}
