package settings

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/failover"
	"belay/internal/host/config"
	"belay/internal/host/process"
	"belay/internal/model/catalogue"
	"belay/internal/model/relay"
	"belay/internal/work/acpclient"
	"belay/internal/work/agent"
)

// OutsideAgent is one that can do the work in place of a model.
type OutsideAgent struct {
	Name       string `json:"name" doc:"As acp:NAME."`
	Command    string `json:"command"`
	Configured bool   `json:"configured" doc:"It is in the user's settings, and not only a preset."`
}

func outsideAgents(cfg config.Config) (agents []OutsideAgent) {
	all := cfg.AllAgents()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		_, configured := cfg.Agents[name]
		agents = append(agents, OutsideAgent{"acp:" + name, strings.Join(all[name].Command, " "), configured})
	}
	return agents
}

// planOf puts a choice's outside agents in their places among its models.
func planOf(choice config.Choice) failover.Plan {
	plan := relay.Choose(choice, catalogue.Catalogue{}, "").Plan
	for i, outside := range choice.Outside {
		name, identity := outside.Member, sha256.Sum256(fmt.Append(nil, outside.Member, outside.Argv, outside.Env))
		member := failover.Member{Name: name, Serves: name, Account: name, Key: fmt.Sprintf("%x", identity[:8])}
		plan.Members = slices.Insert(plan.Members, outside.After+i, member)
	}
	return plan
}

// OutsidePool returns a choice's outside agents, to work where shell says. Its
// sandbox, if it has one, is what their own are to follow.
func (o Settings) OutsidePool(
	choice config.Choice, project string, shell process.Options, line *agent.Connection,
) (*agent.OutsidePool, error) {
	policy := shell.Policy()
	// An agent must reach its login and its provider. And options that hold a function
	// never compare equal, so it would be started again and again.
	shell.Sandbox, shell.Offline, shell.Folders = nil, nil, nil
	pool := &agent.OutsidePool{Plan: planOf(choice), Health: o.store}
	for _, outside := range choice.Outside {
		member := &agent.OutsideAgent{
			Member: outside.Member, Options: o.outsideOptions(outside, shell), Model: outside.Model,
			Asks: outside.Asks, Connection: line,
		}
		member.Options.Project = project
		if policy != nil && hasSandbox(outside, shell) {
			bounds, err := o.boundsOf(*policy, member.Options)
			if err != nil {
				return nil, fault.New(fault.Invalid, "The commands of %s cannot be confined: %w.", outside.Name, err)
			}
			member.Bounds, member.Options.Program.Env = &bounds, slices.Concat(bounds.Env, outside.Env)
		}
		pool.Agents = append(pool.Agents, member)
	}
	return pool, nil
}

// outsideOptions says how to start an outside agent.
func (o Settings) outsideOptions(outside config.Outside, shell process.Options) acpclient.Options {
	folder := filepath.Join(o.home.Data, "agents")
	argv := outside.Argv
	if argv[0] == "npx" { // confined commands can write to npm's usual cache, where npx keeps what it runs
		argv = slices.Insert(slices.Clone(argv), 1, "--cache="+filepath.Join(folder, "npm"))
	}
	program := process.Program{Argv: argv, Env: outside.Env}
	return acpclient.Options{Name: outside.Name, Program: program, Shell: shell, Folder: folder, Mode: outside.Mode}
}

// outsideModels starts an agent in an empty folder, to see what it offers.
func (o Settings) outsideModels(ctx context.Context, cfg config.Config, name string) (ModelList, error) {
	choice, err := cfg.Choose(name)
	if err != nil {
		return ModelList{}, err
	}
	dir, err := os.MkdirTemp("", "belay-")
	if err != nil {
		return ModelList{}, err
	}
	defer os.RemoveAll(dir)
	shell := process.Options{Dir: dir, Secrets: o.Secrets(ctx, cfg, agent.Models{})}
	live, err := acpclient.Connect(ctx, o.outsideOptions(choice.Outside[0], shell))
	if err != nil {
		return ModelList{}, err
	}
	defer live.Close()
	choices, current := live.Models()
	list := ModelList{Models: []llm.Listing{}, Default: current}
	for _, c := range choices {
		list.Models = append(list.Models, llm.Listing{ID: c.Value, Name: cmp.Or(c.Name, c.Value)})
	}
	return list, nil
}
