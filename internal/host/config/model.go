package config

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"belay/internal/base/llm"
)

// MinWindow is the smallest context window that can be set, in tokens.
const MinWindow = 4000

// Efforts are the levels of reasoning, from the least.
var Efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// Model is what the user says of one model. It outranks the catalogue.
type Model struct {
	Window    int        `toml:"window" json:"window,omitempty" doc:"In tokens."`
	MaxOutput int        `toml:"max_output" json:"max_output,omitempty" doc:"In tokens."`
	Effort    string     `toml:"effort" json:"effort,omitempty" enum:"none,minimal,low,medium,high,xhigh,max"`
	Images    *bool      `toml:"images" json:"images,omitempty" doc:"Whether it can see them."`
	Price     *llm.Price `toml:"price" json:"price,omitempty" doc:"In US dollars for a million tokens."`
	Channels  []string   `toml:"channels" json:"channels,omitempty" doc:"The same model at other providers, to fall back on in this order."`
}

func (m Model) check(string) (string, error) {
	switch p := m.Price; {
	case p != nil &&
		!(min(p.Input, p.Output, *cmp.Or(p.Cached, &p.Input), *cmp.Or(p.Written, &p.Input)) >= 0 &&
			p.Input+p.Output < math.Inf(1)):
		return "price", errors.New("A price must be a number of US dollars for a million tokens, zero or more.")
	case m.Window != 0 && m.Window < MinWindow:
		return "window", errors.New("A window is counted in tokens, and Belay needs 4000 or more.")
	case m.MaxOutput < 0:
		return "max_output", errors.New("This must be above zero.")
	default:
		return firstWrong([]string{"effort", "channels"}, oneOf(m.Effort, Efforts...), checkChannels(m.Channels))
	}
}

// Pool is a list of models or outside agents that stand in for one another.
type Pool struct {
	Models   []string `toml:"models" json:"models"`
	Strategy Policy   `toml:"strategy" json:"strategy,omitempty" enum:"ordered,balanced" doc:"Default: ordered."`
}

func (p Pool) check(name string) (string, error) {
	if len(p.Models) == 0 {
		return "models", errors.New(`A pool needs a model or more, as in models = ["openai:gpt-6.2-sol"].`)
	}
	return firstWrong([]string{"", "models", "strategy"}, ValidateName(name), checkModels(p.Models),
		oneOf(p.Strategy, Ordered, Balanced))
}

func checkChannels(names []string) error {
	if slices.ContainsFunc(names, IsOutside) {
		return errors.New("This list takes models, not outside agents.")
	}
	return checkModels(names)
}

func checkModels(names []string) error {
	for i, name := range names {
		switch {
		case strings.TrimSpace(name) == "":
			return errors.New("An item in this list is empty. Fill it in or remove it.")
		case strings.HasPrefix(name, poolPrefix+":"):
			return errors.New("This list takes models, not pools.")
		case slices.Contains(names[:i], name):
			return listedTwice(name)
		}
	}
	return nil
}

// Router lets a small model give simple turns to a cheap one. It is off until
// both are named.
type Router struct {
	Judge string `toml:"judge" json:"judge" doc:"The small model that decides."`
	Cheap string `toml:"cheap" json:"cheap" doc:"The model for simple turns."`
}

func (r Router) check(doc document) *mistake {
	if IsOutside(r.Judge) || IsOutside(r.Cheap) {
		return doc.blame(errors.New("The router takes models, not outside agents."), "router")
	}
	if (r.Judge == "") != (r.Cheap == "") {
		return doc.blame(errors.New("The router needs both a judge and a cheap model. Set both, or neither."), "router")
	}
	return nil
}
