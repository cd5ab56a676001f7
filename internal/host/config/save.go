package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"belay/internal/base/atomicfile"
	"belay/internal/base/fault"
	"belay/internal/base/llm"
)

// Edit is a change to config.toml, which it is given as text and as read.
type Edit func(document, Config) (document, error)

// Save makes edits to config.toml, all or none. They may not break the file, nor
// any choice of model that worked before.
func Save(h Home, edits ...Edit) error {
	return SaveAfter(h, func() error { return nil }, edits...)
}

// SaveAfter is Save, but calls first once the edits are known to be good, before
// anyone can read them.
func SaveAfter(h Home, first func() error, edits ...Edit) error {
	return atomicfile.Update(h.File(), func(old []byte) ([]byte, error) {
		doc, before, err := parse(h.File(), old)
		after := before
		for i := 0; err == nil && i < len(edits); i++ {
			doc, err = edits[i](doc, after)
			if err == nil {
				doc, after, err = parse(h.File(), []byte(doc))
			}
		}
		if err != nil {
			return nil, err
		}
		for _, use := range after.Uses() {
			if use.Err != nil &&
				!slices.ContainsFunc(before.Uses(), func(old Use) bool {
					return old.Err != nil && old.Model == use.Model
				}) {
				return nil, fault.New(fault.Invalid, "That would leave %s with no model. %w", use.By, use.Err)
			}
		}
		return []byte(doc), first()
	})
}

// Use is a place in the settings that names a model or a pool.
type Use struct {
	By     string
	Model  string
	Choice Choice
	Err    error
}

// Uses resolves every name of a model that the settings hold.
func (c Config) Uses() []Use {
	uses := []Use{
		{By: "the default", Model: c.Model}, {By: "the router's judge", Model: c.Router.Judge},
		{By: "the router's cheap model", Model: c.Router.Cheap},
	}
	for _, name := range slices.Sorted(maps.Keys(c.Pools)) {
		uses = append(uses, Use{By: "the pool " + name, Model: poolPrefix + ":" + name})
	}
	for _, name := range slices.Sorted(maps.Keys(c.Models)) {
		if len(c.Models[name].Channels) > 0 {
			uses = append(uses, Use{By: "a channel", Model: name})
		}
	}
	uses = slices.DeleteFunc(uses, func(use Use) bool { return use.Model == "" })
	for i := range uses {
		uses[i].Choice, uses[i].Err = c.Choose(uses[i].Model)
	}
	return uses
}

// SetProvider adds a provider, or changes its address and its wire. Its headers
// may hold secrets, so they do not follow it to a new address.
func SetProvider(name, baseURL string, wire llm.Wire) Edit {
	return func(d document, c Config) (document, error) {
		baseURL = strings.TrimSpace(baseURL)
		if baseURL != c.Providers[name].BaseURL {
			d = d.remove("providers", name, "headers")
		}
		if wire == llm.Chat {
			wire = ""
		}
		setting, err := Provider{BaseURL: baseURL, Wire: wire}.check(name)
		return d.set(baseURL, "providers", name, "base_url").put(wire, "providers", name, "wire"), about(setting, err)
	}
}

// SetAccounts orders a provider's accounts. Those left out are removed.
func SetAccounts(provider string, accounts []string, policy Policy) Edit {
	return func(d document, c Config) (document, error) {
		p, known := c.Providers[provider]
		if !known {
			return d, noSuch("provider", provider)
		}
		for account := range p.Keys {
			if !slices.Contains(accounts, account) {
				d = d.remove("providers", provider, "keys", account)
			}
		}
		setting, err := Provider{BaseURL: p.BaseURL, Accounts: accounts, AccountPolicy: policy}.check(provider)
		return d.put(accounts, "providers", provider, "accounts").put(policy, "providers", provider,
			"account_policy"), about(setting, err)
	}
}

// RemoveProvider removes a provider and what is set for its models.
func RemoveProvider(name string) Edit {
	return func(d document, c Config) (document, error) {
		if _, known := c.Providers[name]; !known {
			return d, noSuch("provider", name)
		}
		for model := range c.Models {
			if strings.HasPrefix(model, name+":") {
				d = d.remove("models", model)
			}
		}
		if provider, _, _ := c.split(c.Model); provider == name {
			d = d.remove("model")
		}
		d = d.remove("providers", name)
		_, after, err := parse("", []byte(d))
		for _, use := range after.Uses() {
			// Such a name would otherwise be taken for an id at the provider that is left.
			if was, _ := c.Choose(use.Model); slices.ContainsFunc(was.Members, func(m Member) bool {
				return strings.HasPrefix(m.Label+"/", name+"/")
			}) {
				return d, fault.New(fault.Invalid, "%s is still used by %s. Change that first.", name, use.By)
			}
		}
		return d, err
	}
}

// SetDefaultModel names the model or pool for work that names none.
func SetDefaultModel(name string) Edit {
	return func(d document, _ Config) (document, error) { return d.put(strings.TrimSpace(name), "model"), nil }
}

// SetSuggestions turns the guessing of the user's next message on or off.
func SetSuggestions(on bool) Edit {
	return func(d document, _ Config) (document, error) { return d.put(on, "suggestions"), nil }
}

// SetExaminer turns the examiner on or off.
func SetExaminer(on bool) Edit {
	return func(d document, _ Config) (document, error) { return d.set(on, "examiner", "enabled"), nil }
}

// SetExaminerModel gives the examiner a model of its own or, with "", the goal's.
func SetExaminerModel(name string) Edit {
	return func(d document, c Config) (document, error) {
		if name == "" {
			return d.put(name, "examiner", "model"), nil
		}
		choice, err := c.Choose(name)
		return d.put(choice.Name, "examiner", "model"), err
	}
}

// SetAway sets one of the switches of Away.
func SetAway(name string, on bool) Edit {
	return func(d document, _ Config) (document, error) { return d.set(on, "away", name), nil }
}

// SetAwayCommand sets the command that tells the user or, with "", removes it.
func SetAwayCommand(command string) Edit {
	return func(d document, _ Config) (document, error) {
		return d.put(strings.TrimSpace(command), "away", "command"), nil
	}
}

// SetModel replaces what is set for a model.
func SetModel(name string, m Model) Edit {
	return func(d document, _ Config) (document, error) {
		setting, err := m.check(name)
		if m.Price == nil && m.Images == nil && m.Window+m.MaxOutput+len(m.Effort)+len(m.Channels) == 0 {
			return d.remove("models", name), about(setting, err)
		}
		values := map[string]any{
			"window": m.Window, "max_output": m.MaxOutput, "effort": m.Effort, "images": m.Images,
			"channels": m.Channels,
		}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			d = d.put(values[key], "models", name, key)
		}
		if p := m.Price; p != nil {
			d = d.set(p.Input, "models", name, "price", "input").set(p.Output, "models", name, "price", "output")
			return d.put(p.Cached, "models", name, "price", "cached").put(p.Written, "models", name, "price",
				"written"), about(setting, err)
		}
		return d.remove("models", name, "price"), about(setting, err)
	}
}

// SetPool adds or replaces a pool.
func SetPool(name string, p Pool) Edit {
	return func(d document, _ Config) (document, error) {
		setting, err := p.check(name)
		return d.put(p.Strategy, "pools", name, "strategy").put(p.Models, "pools", name, "models"), about(setting, err)
	}
}

// RemovePool removes a pool that nothing uses.
func RemovePool(name string) Edit {
	return func(d document, c Config) (document, error) {
		if _, known := c.Pools[name]; !known {
			return d, noSuch("pool", name)
		}
		for _, use := range c.Uses() {
			if use.Choice.Name == poolPrefix+":"+name && use.By != "the pool "+name {
				return d, fault.New(fault.Invalid, "The pool %s is still %s. Change that first.", name, use.By)
			}
		}
		return d.remove("pools", name), nil
	}
}

// SetRouter turns the router on or, with no models, off.
func SetRouter(r Router) Edit {
	return func(d document, _ Config) (document, error) {
		if m := r.check(d); m != nil {
			return d, fault.New(fault.Invalid, "%s", m.problem)
		}
		if r.Judge == "" {
			return d.remove("router"), nil
		}
		return d.set(r.Cheap, "router", "cheap").set(r.Judge, "router", "judge"), nil
	}
}

// about blames a value that was offered, and so is not on any line of the file.
func about(setting string, err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Invalid, "%s: %w", cmp.Or(setting, "name"), err)
}

func noSuch(what, name string) error {
	return fault.New(fault.NotFound, "There is no %s named %q. `belay provider list` shows the ones there are.", what,
		name)
}
