package config

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
)

const poolPrefix = "pool"

// Choice is all the ways to answer a request for one model or pool.
type Choice struct {
	Name     string // what a session stores; Choose accepts it again
	Balanced bool
	Members  []Member  // in order: by model, then channel, then account
	Outside  []Outside // in their place, or among them
}

// Member is one model at one provider, through one account.
type Member struct {
	Name   string // PROVIDER:ID or PROVIDER/ACCOUNT:ID
	Serves string // the model that was asked for, which a channel stands in for
	ID     string // the server's own name for the model
	Account
	Model
}

// Account is a server and the way to its key.
type Account struct {
	Endpoint llm.Endpoint // with no key
	Key      KeySource
	UsualEnv string // the variable to fall back on if it has no key
	Label    string // PROVIDER or PROVIDER/ACCOUNT, under which Belay may keep a key
	Kept     bool   // false for a provider from the environment
}

// HasProvider reports whether a provider is configured or in the environment.
func (c Config) HasProvider() bool { return len(c.providers()) > 0 }

// UsesAgents reports whether a name is that of an outside agent, or of a pool that has one.
func (c Config) UsesAgents(name string) bool {
	pool := c.Pools[strings.TrimPrefix(name, poolPrefix+":")]
	return IsOutside(name) || slices.ContainsFunc(pool.Models, IsOutside)
}

// providers returns those configured or, with none, the environment's.
func (c Config) providers() map[string]Provider {
	if len(c.Providers) > 0 {
		return c.Providers
	}
	found := map[string]Provider{}
	for _, preset := range Presets[:2] {
		if p, moved := preset.fromEnvironment(); moved || os.Getenv(p.KeyEnv) != "" {
			found[preset.Name] = p
		}
	}
	return found
}

// Accounts returns every account of every provider, in order.
func (c Config) Accounts() []Account {
	var accounts []Account
	for _, name := range slices.Sorted(maps.Keys(c.providers())) {
		for _, account := range c.providers()[name].AccountNames() {
			accounts = append(accounts, c.Account(name, account))
		}
	}
	return accounts
}

// Account returns one account of a provider.
func (c Config) Account(provider, name string) Account {
	p := c.providers()[provider]
	a := Account{
		Endpoint: p.endpoint(),
		Key:      p.Keys[name], Label: AccountLabel(provider, name), Kept: len(c.Providers) > 0,
	}
	if name == DefaultAccount {
		a.Key = cmp.Or(a.Key, KeySource{p.KeyEnv, p.KeyCommand})
	}
	if name == DefaultAccount && a.Key == (KeySource{}) {
		a.UsualEnv = UsualKeyEnv(p.BaseURL)
	}
	return a
}

// AccountLabel names an account among all providers' accounts.
func AccountLabel(provider, account string) string {
	return strings.TrimSuffix(provider+"/"+cmp.Or(account, DefaultAccount), "/"+DefaultAccount)
}

// Choose resolves a name; an empty one means the default. It is acp:NAME, pool:NAME or a
// pool's name alone, PROVIDER:ID, PROVIDER/ACCOUNT:ID, or else an id, such as
// qwen3:8b, at the default model's provider or the only one.
func (c Config) Choose(name string) (Choice, error) {
	name = cmp.Or(strings.TrimSpace(name), c.Model)
	if IsOutside(name) {
		agent, err := c.chooseAgent(name)
		return Choice{Name: agent.Member, Outside: []Outside{agent}}, err
	}
	poolName, asked := strings.CutPrefix(name, poolPrefix+":")
	pool, isPool := c.Pools[poolName]
	if asked && !isPool {
		return Choice{}, fault.New(fault.Invalid,
			"There is no pool named %q. `belay provider list` shows the ones there are.", poolName)
	}
	if !isPool {
		pool.Models = []string{name}
	}
	choice := Choice{Name: poolPrefix + ":" + poolName, Balanced: pool.Strategy == Balanced}
	for _, model := range pool.Models {
		if IsOutside(model) {
			agent, err := c.chooseAgent(model)
			if err != nil {
				return Choice{}, err
			}
			agent.After = len(choice.Members)
			choice.Outside = append(choice.Outside, agent)
			continue
		}
		members, err := c.withChannels(model)
		if err != nil {
			return Choice{}, err
		}
		for _, member := range members {
			if !slices.ContainsFunc(choice.Members, func(m Member) bool { return m.Name == member.Name }) {
				choice.Members = append(choice.Members, member)
			}
		}
	}
	if !isPool {
		choice.Name = choice.Members[0].Serves
	}
	return choice, nil
}

func (c Config) withChannels(model string) ([]Member, error) {
	if !c.HasProvider() {
		return nil, fault.New(fault.Invalid,
			"No model provider is set up. Choose one in Belay's window, or set "+
				"OPENAI_API_KEY, OPENAI_BASE_URL or ANTHROPIC_API_KEY. In a terminal: `belay provider add NAME`, or "+
				"--model acp:claude or acp:codex for Claude Code or Codex with its own login.")
	}
	members, err := c.members(model)
	if err != nil {
		return nil, err
	}
	main := members[0]
	for _, channel := range main.Channels {
		more, err := c.members(channel)
		if err != nil {
			return nil, fault.New(fault.Invalid, "A channel of %s: %w", main.Serves, err)
		}
		for _, member := range more {
			member.Serves, member.Effort = main.Serves, cmp.Or(member.Effort, main.Effort)
			members = append(members, member)
		}
	}
	return members, nil
}

// members returns a model's accounts at its own provider.
func (c Config) members(model string) ([]Member, error) {
	provider, account, id := c.split(strings.TrimSpace(model))
	if id == "" {
		return nil, fault.New(fault.Invalid,
			"No model is chosen. Pass --model MODEL, choose one in Belay's window, or set model in config.toml.")
	}
	if provider == "" && len(c.Providers) > 0 {
		if err := c.checkID(id); err != nil {
			return nil, err
		}
	}
	named := provider != "" || len(c.Providers) > 0
	provider = cmp.Or(provider, c.DefaultProvider(id))
	if provider == "" {
		return nil, fault.New(fault.Invalid,
			"The model %q names no provider. Write it as PROVIDER:MODEL, with one of: %s.", id,
			strings.Join(c.ProviderNames(), ", "))
	}
	p := c.providers()[provider]
	if err := ValidateURL(p.BaseURL); err != nil { // only the environment's can be wrong
		return nil, fault.New(fault.Invalid, "%s_BASE_URL: %w", strings.ToUpper(provider), err)
	}
	accounts, serves := p.AccountNames(), provider+":"+id
	switch err := oneOf(account, accounts...); {
	case err != nil:
		return nil, fault.New(fault.Invalid, "%s has no such account: %w", provider, err)
	case account != "":
		accounts, serves = []string{account}, provider+"/"+account+":"+id
	case p.AccountPolicy == Fixed:
		accounts = accounts[:1]
	}
	settings, set := c.Models[provider+":"+id]
	if !set {
		settings = c.Models[id]
	}
	members := make([]Member, len(accounts))
	for i, account := range accounts {
		members[i] = Member{
			Name: AccountLabel(provider, account) + ":" + id, Serves: serves, ID: id,
			Account: c.Account(provider, account), Model: settings,
		}
		if !named {
			members[i].Name, members[i].Serves = id, id
		}
	}
	return members, nil
}

// DefaultProvider returns the provider of an id that names none, or "".
func (c Config) DefaultProvider(id string) string {
	all := c.providers()
	switch {
	case len(all) == 1:
		return slices.Collect(maps.Keys(all))[0]
	case len(c.Providers) > 0, len(all) == 0:
		name, _, _ := c.split(c.Model)
		return name
	case strings.HasPrefix(id, "claude"),
		all["openai"].BaseURL == openAIURL && all["anthropic"].BaseURL != anthropicURL:
		return "anthropic"
	default:
		return "openai"
	}
}
