package shipping

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/text"
	"belay/internal/host/git"
	"belay/internal/host/snapshot"
	"belay/internal/service/view"
)

// gitSettings stands for the repository's settings among the changed hooks.
const gitSettings = ".git/config"

// findChangedHooks lists what the agent has changed, and making or pushing a commit would run.
func (p *plan) findChangedHooks(ctx context.Context) (changed []string) {
	inWork := p.files.ChangedPaths(ctx, string(p.work.From), string(p.work.To))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(inWork, p.work.Touched)))) {
		isPackage := path.Base(name) == "package.json" && p.hooks.ReadPackage()
		if p.hooks.Uses(filepath.Join(p.project, name)) ||
			isPackage && p.packageCommands(p.work.From, name) != p.packageCommands(p.work.To, name) {
			changed = append(changed, name)
		}
	}
	// A warning is all that tells of a .git which lies above the session's folder.
	flagged := p.session.Worktree.Dir == "" && len(view.Warnings(p.session)) > 0
	programs := slices.Sorted(maps.Keys(git.Programs(p.project)))
	namesProgram := slices.ContainsFunc(programs, func(what string) bool { return strings.HasPrefix(what, "setting") })
	if namesProgram && (flagged || slices.Contains(p.work.Touched, gitSettings)) {
		changed = append(changed, gitSettings)
	}
	if flagged && changed == nil && (p.hooks.OnCommit || p.hooks.OnPush) {
		changed = append(changed, p.hooks.Dir)
	}
	return changed
}

// packageCommands returns the parts of a package.json that hooks run.
func (p *plan) packageCommands(in snapshot.ID, name string) string {
	file, _ := p.files.Read(in, name) // one that cannot be read has none
	var parts map[string]json.RawMessage
	_ = json.Unmarshal([]byte(text.Decode(file.Data)), &parts)
	var commands strings.Builder
	for _, key := range []string{"scripts", "lint-staged", "nano-staged", "simple-git-hooks", "husky"} {
		commands.Write(parts[key])
	}
	return commands.String()
}

func (p *plan) runsHooks() bool { return p.order.Hooks != SkipHooks && !p.order.Unattended }

// distrusts reports whether Git must run no program that its settings name.
func (p *plan) distrusts() bool {
	return !p.runsHooks() && slices.Contains(p.changedHooks, gitSettings)
}
