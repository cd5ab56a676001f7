package extension

import (
	"context"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/extend/mcp"
)

// signIn is one that has begun.
type signIn struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error // once done
}

// BeginSignIn returns the page at which the user signs in to a server. It ends
// any earlier attempt at a server of that name.
func (p *Pool) BeginSignIn(ctx context.Context, d mcp.Definition, o mcp.Options) (page string, err error) {
	o.Logins = p.Logins
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	attempt := &signIn{cancel: cancel, done: make(chan struct{})}
	p.mu.Lock()
	earlier := p.signIns[d.Name]
	if p.signIns == nil {
		p.signIns = map[string]*signIn{}
	}
	p.signIns[d.Name] = attempt
	p.mu.Unlock()

	pages := make(chan string, 1)
	p.closing.Go(func() {
		defer close(attempt.done)
		defer cancel()
		if earlier != nil { // it may hold the port
			earlier.cancel()
			<-earlier.done
		}
		attempt.err = diag.Guard(func() error {
			return mcp.SignIn(life, d, o, func(page string) { pages <- page })
		})
		if attempt.err == nil {
			p.Restart(d.Name)
		}
	})
	select {
	case page := <-pages:
		return page, nil
	case <-attempt.done:
		return "", attempt.err
	case <-ctx.Done():
		cancel()
		return "", ctx.Err()
	}
}

// AwaitSignIn waits for the end of what BeginSignIn began.
func (p *Pool) AwaitSignIn(ctx context.Context, name string) error {
	p.mu.Lock()
	attempt := p.signIns[name]
	p.mu.Unlock()
	if attempt == nil {
		return fault.New(fault.NotFound, "No sign-in to %s has begun.", name)
	}
	select {
	case <-attempt.done:
		return attempt.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Restart starts the remote server of a name again, in each workspace that has one.
func (p *Pool) Restart(name string) {
	for _, set := range p.sets() {
		set.Restart(name)
	}
}
