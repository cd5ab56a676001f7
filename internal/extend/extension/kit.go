package extension

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"belay/internal/extend/hook"
	"belay/internal/extend/trust"
	"belay/internal/host/git"
	"belay/internal/host/process"
)

// patience is how long a session's first request waits for the tools of a server
// that has never run.
const patience = 3 * time.Second

// Kit is the extensions of one run. Its hooks are those that were defined when
// the run began, so that the agent cannot remove one; approvals are looked up at
// each use, so that a change of mind or of a script counts at once.
type Kit struct {
	Found
	Trust  trust.Store
	Shell  process.Options
	Shared *Servers
}

// WatchGit adds the built-in hooks, which report what a command leaves in the
// repository for Git to run later, outside the sandbox.
func (k *Kit) WatchGit() {
	top := cmp.Or(git.Top(k.Workspace), k.Workspace)
	known, repository := git.Programs(k.Workspace), git.Repository(top)
	look := func() string {
		now := git.Programs(k.Workspace)
		changed := slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(name string) bool {
			return now[name] == known[name]
		})
		// Pointing .git elsewhere would put the old one, which commands can still write, out of sight.
		found := git.Repository(top)
		if found != repository {
			changed = append(changed, "the repository, which was "+repository)
		}
		known, repository = now, found
		if len(changed) == 0 {
			return ""
		}
		return "This changed while the agent worked, and Git would run it outside the sandbox: " +
			strings.Join(changed, ", ") + ". Look at it before you use Git here."
	}
	k.Hooks = append([]Hook{
		{
			Hook:   hook.Hook{Event: hook.PostToolUse, Matcher: "shell|job", Builtin: look},
			Origin: Origin{Source: Builtin},
		},
		{Hook: hook.Hook{Event: hook.RunEnd, Builtin: look}, Origin: Origin{Source: Builtin}},
	}, k.Hooks...)
}

// Events lists those that have a hook other than Belay's own.
func (k *Kit) Events() (events []string) {
	for _, h := range k.Hooks {
		if h.Source != Builtin && h.Problem == "" && !slices.Contains(events, string(h.Event)) {
			events = append(events, string(h.Event))
		}
	}
	return events
}

// Concerned returns the hooks for an occasion, approved or not, given the skills
// that have been used.
func (k *Kit) Concerned(o hook.Occasion, skills []string) (hooks []Hook) {
	for _, h := range k.Hooks {
		if (h.Skill == "" || slices.Contains(skills, h.Skill)) && o.Concerns(h.Hook) {
			hooks = append(hooks, h)
		}
	}
	return hooks
}

// Approved reports whether something may be used now.
func (k *Kit) Approved(source Source, subject trust.Subject) bool {
	if !source.NeedsApproval() {
		return true
	}
	approvals, _ := k.Trust.Load() // with none, nothing is approved
	return k.Allows(approvals, source, subject)
}

// CountsOn reports whether the user has put anything in a file to use.
func (k *Kit) CountsOn(o Origin) bool {
	if !o.Source.NeedsApproval() {
		return true
	}
	approvals, _ := k.Trust.Load() // with none, nothing was approved
	return approvals.Covers(o.File)
}

// Lapsed reports whether a hook may have been approved, and has changed since.
func (k *Kit) Lapsed(h Hook) bool {
	approvals, _ := k.Trust.Load() // with none, nothing was approved
	return k.HasLapsed(approvals, h)
}

// Run runs a hook, unconfined, as the user's own command.
func (k *Kit) Run(ctx context.Context, h Hook, o hook.Occasion) hook.Outcome {
	launcher := process.NewLauncher(k.Shell)
	defer launcher.Close()
	return hook.Run(ctx, launcher, h.Hook, o)
}
