package runner

import (
	"cmp"
	"slices"
	"sync"

	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/host/config"
	"belay/internal/host/sandbox"
)

// authority is what a session may do, beyond the settings. It is safe for concurrent use.
type authority struct {
	mu      sync.Mutex
	mode    permission.Mode // of its latest run; "" before that
	named   bool            // the user has named a mode for it
	grants  []string        // allow rules for the rest of the session
	folders []string        // that the user has added to it, resolved
}

func (a *authority) get() (permission.Mode, []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.mode, slices.Clip(a.grants)
}

func (a *authority) setMode(mode permission.Mode, named bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.mode, a.named = mode, a.named || named
}

func (a *authority) grant(rules []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.grants = append(a.grants, rules...)
}

func (a *authority) clear() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.mode, a.named, a.grants, a.folders = "", false, nil, nil
}

func (a *authority) isUsersChoice() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.named || len(a.grants) > 0 || len(a.folders) > 0
}

// modeOf returns the mode for work that names none. The log can only narrow it.
func (r *Runner) modeOf(s session.State, standard permission.Mode) permission.Mode {
	if s.Run.Mode == permission.ReadOnly {
		return permission.ReadOnly
	}
	mode, _ := r.runtimes.authorityOf(s.ID).get()
	return cmp.Or(mode, standard)
}

func confines(mode permission.Mode) bool { return mode.ConfinesShell() && sandbox.Available() == nil }

// permissions is a run's policy. Its rules follow the user's settings as they
// change, so that a new deny rule holds at once for work that is under way.
type permissions struct {
	settings  *config.Follower
	authority *authority
	policy    permission.Policy // without rules or grants
	denied    []string          // by other agents' settings when the run began, so that the agent cannot remove one
}

func (p *permissions) Policy() permission.Policy {
	policy, cfg := p.policy, p.settings.Current()
	policy.Offline = policy.Offline || !cfg.Sandbox.Network
	policy.Rules = cfg.RulesFor(policy.Project)
	policy.Rules.Deny = append(policy.Rules.Deny, p.denied...)
	_, policy.Grants = p.authority.get()
	policy.Folders = p.authority.addedFolders()
	return policy
}

func (p *permissions) Grant(rules []string) { p.authority.grant(rules) }
