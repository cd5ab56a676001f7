package settings

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"belay/internal/base/disk"
	"belay/internal/host/config"
	"belay/internal/host/process"
)

const probeTime = 10 * time.Second

// products are the presets as users know them. Claude Code and Codex may also be there
// as an editor's extension, which leaves only a folder in the user's home.
var products = map[string]struct {
	title, program, folder string
	node                   int // the oldest that its adapter runs on
}{
	"claude": {"Claude Code", "claude", ".claude", 22}, "codex": {"Codex", "codex", ".codex", 20},
	"gemini": {title: "Gemini CLI"}, "cursor": {title: "Cursor"},
}

// InstalledAgents is the reply of Settings.Agents.
type InstalledAgents struct {
	Agents []InstalledAgent `json:"agents"`
}

// InstalledAgent is an outside agent that was found on this computer.
type InstalledAgent struct {
	Name    string `json:"name" doc:"As acp:NAME."`
	Title   string `json:"title"`
	Problem string `json:"problem,omitempty" doc:"What it lacks to start."`
	Warning string `json:"warning,omitempty" doc:"What it lacks to work unattended."`
}

// Agents returns the outside agents that are installed.
func (o Settings) Agents(ctx context.Context) (InstalledAgents, error) {
	cfg, err := o.Load()
	if err != nil {
		return InstalledAgents{}, err
	}
	return FindAgents(ctx, cfg), nil
}

// FindAgents looks for each agent's program, and starts none.
func FindAgents(ctx context.Context, cfg config.Config) InstalledAgents {
	found := InstalledAgents{Agents: []InstalledAgent{}}
	for _, name := range slices.Sorted(maps.Keys(cfg.AllAgents())) {
		choice, err := cfg.Choose("acp:" + name)
		if err != nil {
			continue
		}
		outside, product := choice.Outside[0], products[name]
		shell := process.Options{Dir: UserHome(), Env: outside.Env}
		_, configured := cfg.Agents[name]
		hasFolder := product.folder != "" && disk.Exists(filepath.Join(UserHome(), product.folder))
		if !configured && !hasFolder && programPath(shell, cmp.Or(product.program, outside.Argv[0])) == "" {
			continue
		}
		agent := InstalledAgent{Name: outside.Member, Title: cmp.Or(product.title, name)}
		agent.Problem = startLacks(ctx, agent.Title, outside.Argv[0], product.node, shell)
		agent.Warning = SandboxLacks(outside, shell)
		if product.program == "" && name != "opencode" && !outside.Asks {
			agent.Warning = agent.Title + " works only in the full mode, since Belay cannot make it ask."
		}
		found.Agents = append(found.Agents, agent)
	}
	return found
}

func startLacks(ctx context.Context, title, program string, oldestNode int, shell process.Options) string {
	if program != "npx" || oldestNode == 0 {
		if programPath(shell, program) == "" {
			return fmt.Sprintf("%s cannot start, since there is no program named %s.", title, program)
		}
		return ""
	}
	need := fmt.Sprintf("%s needs Node.js %d or later, with npx", title, oldestNode)
	version, ran := probe(ctx, shell, "node", "--version")
	var major int
	_, _ = fmt.Sscanf(version, "v%d", &major) // what cannot be read is too old
	switch {
	case !ran || programPath(shell, program) == "":
		return need + ". Install it."
	case major < oldestNode:
		return fmt.Sprintf("%s, and %s is on PATH. Install a newer one.", need, version)
	}
	return ""
}

// hasSandbox reports whether Belay can have an agent confine its own commands.
func hasSandbox(outside config.Outside, shell process.Options) bool {
	return outside.Name == "codex" || outside.Name == "claude" && SandboxLacks(outside, shell) == ""
}

// SandboxLacks says why Claude Code's sandbox cannot be used here. For any other
// agent it returns "": Codex brings what it needs.
func SandboxLacks(outside config.Outside, shell process.Options) string {
	const result = "in the auto mode its commands need your approval."
	shell.Env = slices.Concat(shell.Env, outside.Env)
	switch {
	case outside.Name != "claude", runtime.GOOS == "darwin":
		return ""
	case runtime.GOOS != "linux":
		return "Claude Code has no sandbox on this system, so " + result
	}
	var missing []string
	if programPath(shell, "bwrap") == "" {
		missing = append(missing, "bubblewrap")
	}
	if programPath(shell, "socat") == "" {
		missing = append(missing, "socat")
	}
	if missing != nil {
		return "Install " + strings.Join(missing, " and ") + " for Claude Code's sandbox. Until then, " + result
	}
	if bubblewrapFails() {
		return "This system does not let bubblewrap make Claude Code's sandbox, so " + result
	}
	return ""
}

// bubblewrapFails tries only the system's own, since one on PATH may be a project's.
var bubblewrapFails = sync.OnceValue(func() bool {
	const program = "/usr/bin/bwrap"
	_, ran := probe(context.Background(), process.Options{Dir: "/"}, program, "--unshare-all", "--ro-bind", "/", "/",
		"true")
	return !ran && disk.Exists(program)
})

// probe runs a program on the user's PATH, and returns what it printed and whether it succeeded.
func probe(ctx context.Context, shell process.Options, name string, args ...string) (string, bool) {
	launcher := process.NewLauncher(shell)
	defer launcher.Close()
	program := process.Program{Argv: append([]string{programPath(shell, name)}, args...)}
	printed, result, err := launcher.Ask(ctx, program, nil, probeTime)
	return strings.TrimSpace(printed), err == nil && result.ExitCode == 0 && !result.TimedOut
}

func programPath(shell process.Options, name string) string {
	dirs := filepath.SplitList(shell.Environment().Get("PATH"))
	if filepath.IsAbs(name) {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		if file, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(file) {
			return file
		}
	}
	return ""
}
