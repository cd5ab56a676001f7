package settings

import (
	"time"

	"belay/internal/base/fault"
	"belay/internal/core/session"
	"belay/internal/host/config"
	"belay/internal/model/demo"
	"belay/internal/model/relay"
	"belay/internal/work/agent"
)

// Relays returns the models that a run of a session can ask.
func (o Settings) Relays(cfg config.Config, name string, id session.ID) (agent.Models, error) {
	keys, now := &relay.Keys{Kept: o.keys}, time.Now()
	if name == demo.ModelName {
		main := &relay.Relay{Choice: relay.Only(demo.Model{}), HealthStore: o.store, Keys: keys, Asked: now}
		return agent.Models{Main: main}, nil
	}
	var failure error
	settings, known := config.Follow(o.home, cfg), o.Catalogue()
	open := func(what, name string) *relay.Relay {
		choice, err := cfg.Choose(name)
		if err == nil && len(choice.Members) == 0 {
			err = fault.New(fault.Invalid, "%s has only outside agents, and this needs a model.", choice.Name)
		}
		if err != nil && failure == nil {
			failure = fault.New(fault.Invalid, "%s%w", what, err)
		}
		return &relay.Relay{
			Choice: relay.Choose(choice, known, string(id)), HealthStore: o.store, Keys: keys, Asked: now,
			Settings: rechoose(settings, choice, cfg.ProviderIn(choice.Name)),
		}
	}
	models := agent.Models{Main: open("", name)}
	if cfg.Router.Judge != "" {
		models.Judge = open("The router's judge: ", cfg.Router.Judge)
		models.Cheap = open("The router's cheap model: ", cfg.Router.Cheap)
	}
	return models, failure
}

// rechoose returns a function that makes a choice again, from the settings as they are then.
func rechoose(settings *config.Follower, first config.Choice, provider string) func() (config.Choice, error) {
	return func() (config.Choice, error) {
		cfg := settings.Current()
		if err := cfg.CheckProvider(first.Name, provider); err != nil {
			return config.Choice{}, err
		}
		fromEnvironment := len(first.Members) > 0 && !first.Members[0].Kept
		if fromEnvironment && len(cfg.Providers) > 0 { // the user did not choose those for this work
			return first, nil
		}
		return cfg.Choose(first.Name)
	}
}

// CheckCostLimit refuses a limit on cost that could never be reached.
func CheckCostLimit(s session.State, models agent.Models) error {
	g := s.Goal
	if g.Budget.CostLimit > 0 && s.Run.Outside {
		return fault.New(fault.Invalid,
			"The limit on cost cannot be enforced, because an outside agent need not say what it spends. "+
				"Limit rounds or time instead.")
	}
	for _, r := range models.All() {
		if name := r.Unpriced(); name != "" && g.Budget.CostLimit > 0 {
			return fault.New(fault.Invalid,
				"The limit on cost cannot be enforced, because the price of %s is unknown. "+
					"Refresh the catalogue or set the price, in Settings or with `belay model`, "+
					"or limit each goal's tokens instead.", name)
		}
	}
	return nil
}
