package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"belay/internal/base/fault"
	"belay/internal/core/permission"
	"belay/internal/host/process"
	"belay/internal/work/acpclient"
)

const (
	// longestSilence leaves time for a long command that prints nothing.
	longestSilence = time.Hour
	// opencode passes an answer to its own server over HTTP, and drops it if that connection has just timed out.
	opencodeAnswerTime = 20 * time.Second
)

// Restrain returns the options under which the agent is held to a policy, or
// refuses if there are none. Belay can rule only on what an agent asks about, and
// the protocol has no way to make one ask, so each preset needs its own way.
func (o *OutsideAgent) Restrain(policy permission.Policy) (acpclient.Options, error) {
	options := o.Options
	options.Program.Env = slices.Clone(options.Program.Env)
	options.Patience = longestSilence
	switch {
	case options.Name == "claude":
		return o.restrainClaude(options, policy)
	case options.Name == "codex":
		return o.restrainCodex(options, policy)
	case options.Name == "opencode":
		return o.restrainOpencode(options, policy)
	case o.Asks: // the protocol does not say which server's tool a call is of
		return options, o.refuseLimits(policy, permission.Servers)
	}
	advice := fmt.Sprintf("If it asks before every call, set asks = true in [agents.%s] of config.toml.", options.Name)
	if policy.Mode != permission.Full {
		const text = "Belay cannot hold the agent %s to the %s mode. %s Otherwise it can work only in the full mode."
		return options, fault.New(fault.Invalid, text, options.Name, policy.Mode, advice)
	}
	if limits := policy.Rules.Limits(); len(limits) > 0 {
		const text = "Belay cannot hold the agent %s to the rule %s. %s"
		return options, fault.New(fault.Invalid, text, options.Name, limits[0].Rule, advice)
	}
	return options, nil
}

// refuseLimits refuses a policy with a deny or ask rule on any of the topics.
func (o *OutsideAgent) refuseLimits(policy permission.Policy, topics ...permission.Topic) error {
	for _, limit := range policy.Rules.Limits() {
		if slices.Contains(topics, limit.Topic) {
			const text = "Belay cannot hold the agent %s to the rule %s. Choose another agent, or a model."
			return fault.New(fault.Invalid, text, o.Options.Name, limit.Rule)
		}
	}
	return nil
}

// codexWithoutGoals takes away Codex's own update_goal, which its model would call in the place of Belay's.
const codexWithoutGoals = "features.goals=false"

// restrainCodex relies on Codex's own sandbox. Codex asks only to leave that, so
// no rule can hold on what it may do inside.
func (o *OutsideAgent) restrainCodex(options acpclient.Options, policy permission.Policy) (acpclient.Options, error) {
	err := o.refuseLimits(policy, permission.Commands, permission.Reads, permission.Pages, permission.Servers)
	if err != nil {
		return options, err
	}
	limited := len(policy.Rules.Limits()) > 0
	options.CodexSettings = []string{codexWithoutGoals}
	writes := policy.Mode == permission.Auto && !limited
	switch {
	case policy.Mode == permission.Full && !limited:
		options.Mode = "agent-full-access"
		return options, nil
	case o.Bounds != nil:
		options = o.codexProfile(options, writes, policy.Mode == permission.Auto && !policy.Offline)
	case writes:
		options.Mode = "workspace-write"
	default:
		options.Mode = "read-only"
	}
	// The adapter marks every project as trusted, and has no option not to.
	files := projectFiles(policy, ".codex/config.toml", ".codex/hooks.json", ".codex/rules")
	if len(files) > 0 {
		return options, o.refuseProjectFile(files[0])
	}
	if !limited && policy.Mode != permission.ReadOnly {
		return options, nil // what the user has allowed Codex counts as their allow rules do
	}
	home := cmp.Or(variableOf(options, "CODEX_HOME"), filepath.Join(policy.Home, ".codex"))
	if file := codexAllowRules(home); file != "" {
		const text = "%s lets Codex run commands outside its sandbox without asking, so neither read-only nor a rule " +
			"would hold. Remove its allow rules, or choose another agent or a model."
		return options, fault.New(fault.Invalid, text, file)
	}
	return options, nil
}

// codexAllowRules returns a file of the user's that may allow a command, or "".
func codexAllowRules(home string) string {
	entries, _ := os.ReadDir(filepath.Join(home, "rules")) // most users have none
	for _, entry := range entries {
		file := filepath.Join(home, "rules", entry.Name())
		data, _ := os.ReadFile(file) // Codex could not read it either
		text := string(data)
		// A rule that names no decision allows.
		closed := strings.Count(text, `"forbidden"`) + strings.Count(text, `"prompt"`)
		if filepath.Ext(file) == ".rules" && strings.Count(text, "prefix_rule(") > closed {
			return file
		}
	}
	return ""
}

// opencodeAgent is an agent in opencode's sense, whose permissions outrank all of
// its other settings. Its subagents and its plan mode would have their own.
const opencodeAgent = `{"mode": "primary", "permission": {
	"*": "ask", "todowrite": "allow", "external_directory": "allow",
	"task": "deny", "question": "deny", "plan_enter": "deny", "plan_exit": "deny"
}}`

func (o *OutsideAgent) restrainOpencode(
	options acpclient.Options, policy permission.Policy,
) (acpclient.Options, error) {
	const variable = "OPENCODE_CONFIG_CONTENT"
	var settings, agents map[string]json.RawMessage
	err := json.Unmarshal([]byte(cmp.Or(variableOf(options, variable), "{}")), &settings)
	if err == nil && settings["agent"] != nil {
		err = json.Unmarshal(settings["agent"], &agents)
	}
	if err != nil || settings == nil {
		return options, fault.New(fault.Invalid, "Belay must add to %s, which is not a plain JSON object.", variable)
	}
	if agents == nil {
		agents = map[string]json.RawMessage{}
	}
	options.Mode, options.AnswerPatience = "belay", opencodeAnswerTime
	agents[options.Mode] = json.RawMessage(opencodeAgent)
	settings["agent"], err = json.Marshal(agents)
	if err != nil {
		return options, err
	}
	content, err := json.Marshal(settings)
	if err != nil {
		return options, err
	}
	// A project's MCP servers would start unapproved.
	options.Program.Env = append(options.Program.Env, variable+"="+string(content), "OPENCODE_DISABLE_PROJECT_CONFIG=1")
	unlimited := policy.Mode == permission.Full && len(policy.Rules.Limits()) == 0
	if plugins := opencodePlugins(policy); len(plugins) > 0 && !unlimited {
		return options, o.refuseProjectFile(plugins[0])
	}
	return options, o.refuseLimits(policy, permission.Servers)
}

// opencodePlugins lists what may bring in a project's plug-ins, which opencode loads
// even when it is told to leave out the project's settings.
func opencodePlugins(policy permission.Policy) []string {
	found := projectFiles(policy, ".opencode/plugin", ".opencode/plugins")
	names := []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"}
	for _, file := range projectFiles(policy, names...) {
		data, _ := os.ReadFile(file) // opencode could not read it either
		text := string(data)
		if strings.Contains(text, "plugin") || strings.Contains(text, `\u00`) { // an escape can spell the word
			found = append(found, file)
		}
	}
	return found
}

// projectFiles returns those of the names that are in the workspace, or above it in
// its repository. What is in the user's home is their own.
func projectFiles(policy permission.Policy, names ...string) []string {
	var found []string
	for dir := policy.Workspace; dir != policy.Home; dir = filepath.Dir(dir) {
		for _, name := range names {
			file := filepath.Join(dir, name)
			if info, err := os.Stat(file); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
				found = append(found, file)
			}
		}
		_, err := os.Lstat(filepath.Join(dir, ".git"))
		if err == nil || dir == filepath.Dir(dir) {
			break
		}
	}
	return found
}

func (o *OutsideAgent) refuseProjectFile(file string) error {
	const text = "The agent %s would load %s, which can run programs unconfined and unasked. " +
		"Move that away, or use the full mode with no deny or ask rules."
	return fault.New(fault.Invalid, text, o.Options.Name, file)
}

// variableOf returns a variable as the agent would see it.
func variableOf(options acpclient.Options, name string) string {
	shell := process.Options{Env: slices.Concat(options.Shell.Env, options.Program.Env)}
	return shell.Environment().Get(name)
}
