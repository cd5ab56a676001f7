package config

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"belay/internal/base/fault"
)

const agentPrefix = "acp"

// Agent is an outside agent that speaks the Agent Client Protocol.
type Agent struct {
	Command []string          `toml:"command"`
	Env     map[string]string `toml:"env"` // in which ${NAME} is Belay's own variable
	// Asks is the user's word that the agent asks before every call, in Mode if that is set.
	Asks bool   `toml:"asks"`
	Mode string `toml:"mode"`
}

// agentPresets are those that need no setting. The adapters are pinned, since
// how they are held to a mode and to rules is tested against these versions.
var agentPresets = map[string][]string{
	"claude":   {"npx", "-y", "@agentclientprotocol/claude-agent-acp@0.117.1"},
	"codex":    {"npx", "-y", "@agentclientprotocol/codex-acp@2.13.0"},
	"gemini":   {"gemini", "--acp"},
	"cursor":   {"cursor-agent", "acp"},
	"goose":    {"goose", "acp"},
	"opencode": {"opencode", "acp"},
}

func (a Agent) check(name string) (string, error) {
	if (len(a.Command) == 0 && agentPresets[name] == nil) ||
		(len(a.Command) > 0 && strings.TrimSpace(a.Command[0]) == "") {
		return "command", errors.New(`An agent needs a command, as in command = ["program", "argument"].`)
	}
	for _, variable := range slices.Sorted(maps.Keys(a.Env)) {
		if !variableName().MatchString(variable) {
			return "env " + variable, errors.New("This is not the name of a variable.")
		}
	}
	return "", ValidateName(name)
}

// AllAgents returns the configured agents and the presets.
func (c Config) AllAgents() map[string]Agent {
	all := map[string]Agent{}
	maps.Copy(all, c.Agents)
	for name, command := range agentPresets {
		if agent := all[name]; len(agent.Command) == 0 {
			agent.Command = command
			all[name] = agent
		}
	}
	return all
}

// Outside is an outside agent, chosen to do the work.
type Outside struct {
	Member string // acp:NAME or acp:NAME:MODEL
	After  int    // how many of its pool's Members come before it
	Name   string
	Model  string // its own value for one; "" leaves that to it
	Argv   []string
	Env    []string
	Asks   bool
	Mode   string
}

// IsOutside reports whether a model's name is that of an outside agent.
func IsOutside(model string) bool { return strings.HasPrefix(model, agentPrefix+":") }

// chooseAgent resolves acp:NAME or acp:NAME:MODEL.
func (c Config) chooseAgent(model string) (Outside, error) {
	name, own, _ := strings.Cut(strings.TrimPrefix(model, agentPrefix+":"), ":")
	agent, known := c.AllAgents()[name]
	if !known {
		return Outside{}, fault.New(fault.Invalid,
			"There is no outside agent named %q. Add [agents.NAME] to config.toml, or use one of: %s.", name,
			strings.Join(slices.Sorted(maps.Keys(c.AllAgents())), ", "))
	}
	outside := Outside{
		Member: strings.TrimSuffix(model, ":"), Name: name, Model: own, Argv: agent.Command, Asks: agent.Asks,
		Mode: agent.Mode,
	}
	for _, variable := range slices.Sorted(maps.Keys(agent.Env)) {
		outside.Env = append(outside.Env, variable+"="+os.ExpandEnv(agent.Env[variable]))
	}
	return outside, nil
}
