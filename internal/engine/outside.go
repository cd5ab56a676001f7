package engine

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"belay/internal/acp/client"
	"belay/internal/agent"
	"belay/internal/config"
	"belay/internal/llm"
	"belay/internal/process"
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

func outsideOptions(o *config.Outside, shell process.Options, forms bool) client.Options {
	return client.Options{Name: o.Name, Program: process.Program{Argv: o.Argv, Env: o.Env}, Shell: shell, Forms: forms}
}

// outsideModels starts an agent in an empty folder, to see what it offers.
func outsideModels(ctx context.Context, cfg config.Config, keys *commandKeys, name string) (ModelList, error) {
	choice, err := cfg.Choose(name)
	if err != nil {
		return ModelList{}, err
	}
	dir, err := os.MkdirTemp("", "belay-")
	if err != nil {
		return ModelList{}, err
	}
	defer os.RemoveAll(dir)
	live, err := client.Connect(ctx, outsideOptions(choice.Outside, process.Options{Dir: dir, Secrets: keys.secrets(ctx, cfg, agent.Models{})}, false))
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
