//go:build unix

package process

import (
	"fmt"
	"os/exec"
	"sync"
	"syscall"

	"belay/internal/host/sandbox"
)

func findShell() shell {
	if path, err := exec.LookPath("bash"); err == nil {
		return shell{"bash", []string{path, "-c"}}
	}
	return shell{"sh", []string{"/bin/sh", "-c"}}
}

// detached gives a child its own session, and so no terminal.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// A site is where commands run: an environment and perhaps a sandbox.
//
// A supervisor runs one command at a time, so each orphan that it adopts is
// known to be that command's. One is kept between commands, which spares the
// usual command the cost of starting and confining it.
type site struct {
	env  []string
	plan *sandbox.Plan

	mu   sync.Mutex
	idle *supervisor
}

func newSite(env []string, policy *sandbox.Policy) (*site, error) {
	s := &site{env: env}
	if policy == nil {
		return s, nil
	}
	plan, err := policy.Plan(env)
	if err != nil {
		return nil, err
	}
	s.plan, s.env = &plan, override(env, plan.Env...)
	return s, nil
}

func (s *site) spawn(o order) (*tree, error) {
	program := o.Argv[0]
	if s.plan != nil {
		o.Argv = s.plan.Command(o.Argv)
	}
	sup, err := s.submit(o)
	if err != nil {
		return nil, err
	}
	// Silence is no proof that the command did not start: it may have killed
	// its supervisor already. The tree's wait deals with that.
	if started, err := sup.promptReport(); err == nil && started.Error != "" {
		s.release(sup)
		return nil, fmt.Errorf("%s: %s", program, started.Error)
	}
	return &tree{site: s, supervisor: sup}, nil
}

// submit hands the order to the idle supervisor or, if there is none or it
// has died, to a new one.
func (s *site) submit(o order) (*supervisor, error) {
	if sup := s.swapIdle(nil); sup != nil {
		if sup.channel.sendOrder(o) == nil {
			return sup, nil
		}
		sup.dismiss()
	}
	sup, err := startSupervisor(s.env, s.plan)
	if err != nil {
		return nil, err
	}
	if err := sup.channel.sendOrder(o); err != nil {
		sup.dismiss()
		return nil, err
	}
	return sup, nil
}

func (s *site) swapIdle(sup *supervisor) *supervisor {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle, sup = sup, s.idle
	return sup
}

// release makes sup the idle supervisor.
func (s *site) release(sup *supervisor) {
	if spare := s.swapIdle(sup); spare != nil {
		spare.dismiss()
	}
}

// close frees the site, once its commands have ended.
func (s *site) close() {
	s.release(nil)
	if s.plan != nil {
		_ = s.plan.Close() // what is left is in the system's temporary folder
	}
}

// A tree is a running command with its descendants.
type tree struct {
	site       *site
	supervisor *supervisor
	// claim goes to whichever of kill and wait comes first, so that a late kill
	// cannot hit a supervisor that has moved on to another command.
	claim sync.Once
}

func (t *tree) kill() { t.claim.Do(t.supervisor.hangUp) }

// wait returns the exit code once the whole tree is gone.
func (t *tree) wait() int {
	ended, err := t.supervisor.channel.receiveReport()
	reusable := false
	t.claim.Do(func() { reusable = true })
	switch {
	case err != nil:
		t.supervisor.killAbandoned()
		t.supervisor.dismiss()
		return exitKilled
	case reusable:
		t.site.release(t.supervisor)
	default:
		t.supervisor.dismiss()
	}
	return ended.ExitCode
}
