package settings

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/base/secret"
	"belay/internal/host/config"
)

// Provider is a configured server.
type Provider struct {
	Name     string        `json:"name"`
	BaseURL  string        `json:"base_url"`
	Wire     llm.Wire      `json:"wire" enum:"chat,responses,anthropic"`
	Accounts []Account     `json:"accounts" doc:"In the order of use; there is always one."`
	Policy   config.Policy `json:"account_policy" enum:"ordered,fixed"`
	Headers  []string      `json:"headers,omitempty" doc:"The names of those that the user adds, never their values."`
	Body     []string      `json:"body,omitempty" doc:"Likewise of the fields."`
}

// Account says where one of a provider's keys comes from: the first of these
// that has one.
type Account struct {
	Name       string       `json:"name"`
	KeyEnv     string       `json:"key_env,omitempty"`
	KeyCommand bool         `json:"key_command,omitempty"`
	KeyPlace   secret.Place `json:"key_place,omitempty" enum:"keyring,file" doc:"Absent if Belay keeps no key for it."`
}

func (o Settings) providers(cfg config.Config) ([]Provider, error) {
	providers := []Provider{}
	for _, name := range cfg.ProviderNames() {
		p := cfg.Providers[name]
		shown := Provider{
			Name: name, BaseURL: p.BaseURL, Wire: cmp.Or(p.Wire, llm.Chat),
			Policy:  cmp.Or(p.AccountPolicy, config.Ordered),
			Headers: slices.Sorted(maps.Keys(p.Headers)), Body: slices.Sorted(maps.Keys(p.Body)),
		}
		for _, account := range p.AccountNames() {
			a := cfg.Account(name, account)
			place, err := o.keys.Where(a.Label)
			if err != nil {
				return nil, err
			}
			if place == "" && os.Getenv(a.UsualEnv) != "" {
				a.Key.Env = a.UsualEnv
			}
			shown.Accounts = append(shown.Accounts, Account{account, a.Key.Env, a.Key.Command != "", place})
		}
		providers = append(providers, shown)
	}
	return providers, nil
}

// Connection names a server and the key to use with it.
type Connection struct {
	Name    string   `json:"name,omitempty" doc:"Default: the provider of the default model, or the one in the environment. To list models, it can be acp:NAME."`
	Account string   `json:"account,omitempty" doc:"Default: the provider's first."`
	BaseURL string   `json:"base_url,omitempty" doc:"Default: the provider's saved address, or its preset's."`
	Wire    llm.Wire `json:"wire,omitempty" enum:"chat,responses,anthropic" doc:"Default: likewise, else chat."`
	Key     string   `json:"key,omitempty" doc:"Default: the saved key, which is only ever sent to the saved address."`
}

// resolve returns the endpoint that a connection asks for, and the saved account
// that it names.
func (c Connection) resolve(cfg config.Config) (llm.Endpoint, config.Account) {
	saved := cfg.Account(c.Name, cmp.Or(c.Account, cfg.Providers[c.Name].AccountNames()[0]))
	known := saved.Endpoint
	if preset := config.PresetNamed(c.Name); known.BaseURL == "" {
		known = llm.Endpoint{Wire: preset.Wire, BaseURL: preset.BaseURL}
	}
	address := strings.TrimRight(strings.TrimSpace(c.BaseURL), "/")
	if parsed, err := url.Parse(address); err == nil && parsed.Path == "" && config.IsAzure(address) {
		address = parsed.JoinPath("openai", "v1").String() // its portal shows only the host
	}
	if address == "" || address == strings.TrimRight(known.BaseURL, "/") { // the same one, as it is written
		address = known.BaseURL
	}
	moved := known.BaseURL != "" && address != known.BaseURL
	if moved && saved.Endpoint.BaseURL == "" && known.Wire == llm.Responses {
		known.Wire = llm.Chat // an imitation of OpenAI may speak no other
	}
	return llm.Endpoint{Wire: cmp.Or(c.Wire, known.Wire), BaseURL: address, Key: strings.TrimSpace(c.Key)}, saved
}

// NewProvider is the input of Settings.AddProvider.
type NewProvider struct {
	Connection
	Model    string `json:"model,omitempty" doc:"Becomes the default model."`
	Unlisted bool   `json:"unlisted,omitempty" doc:"Take that model even if the provider's list lacks it, which is otherwise not_found."`
}

// AddProvider saves a provider, or another account at one. Its saved keys stay
// only if its address does.
func (o Settings) AddProvider(ctx context.Context, p NewProvider) (Setup, error) {
	if err := o.RequireUser(); err != nil {
		return Setup{}, err
	}
	cfg, err := o.Load()
	if err != nil {
		return Setup{}, err
	}
	if _, err := secret.Clean(p.Key); p.Key != "" && err != nil {
		return Setup{}, err
	}
	endpoint, account := p.resolve(cfg)
	if example := config.PresetNamed(p.Name).Example; endpoint.BaseURL == "" && example != "" {
		return Setup{}, fault.New(fault.Invalid, "The base URL is missing. Give your own, such as %s.", example)
	}
	if err := o.checkListed(ctx, p, endpoint, account); err != nil {
		return Setup{}, err
	}
	old := cfg.Providers[p.Name]
	var edits []config.Edit
	if current, err := cfg.Choose(""); err == nil && len(cfg.Providers) == 1 && current.Name != cfg.Model {
		edits = append(edits, config.SetDefaultModel(current.Name)) // its provider will no longer go without saying
	}
	edits = append(edits, config.SetProvider(p.Name, endpoint.BaseURL, endpoint.Wire))
	if accounts := old.AccountNames(); p.Account != "" && !slices.Contains(accounts, p.Account) {
		if old.BaseURL == "" {
			accounts = nil
		}
		edits = append(edits, config.SetAccounts(p.Name, append(accounts, p.Account), old.AccountPolicy))
	}
	if model := strings.TrimSpace(p.Model); model != "" {
		edits = append(edits, config.SetDefaultModel(p.Name+":"+model))
	}
	// Running work follows the file, so the old keys go before the address changes,
	// and the new one comes after.
	err = config.SaveAfter(o.home, func() error {
		if endpoint.BaseURL == old.BaseURL {
			return nil
		}
		return o.forgetKeys(p.Name, old.AccountNames())
	}, edits...)
	if err == nil && p.Key != "" {
		_, err = o.keys.Set(account.Label, p.Key)
	}
	if err == nil {
		err = o.store.ClearHealth(account.Label)
	}
	if err != nil {
		return Setup{}, err
	}
	return o.Get(ctx)
}

// AccountOrder is the input of Settings.SetAccounts.
type AccountOrder struct {
	Accounts []string      `json:"accounts,omitempty" doc:"In the order of use. One left out is removed, with its key."`
	Policy   config.Policy `json:"account_policy,omitempty" enum:"ordered,fixed" doc:"Fixed never falls back. Default: as it is."`
}

// SetAccounts orders a provider's accounts, or removes some.
func (o Settings) SetAccounts(ctx context.Context, name string, order AccountOrder) (Setup, error) {
	cfg, err := o.Load()
	if err != nil {
		return Setup{}, err
	}
	old, known := cfg.Providers[name]
	if order.Accounts == nil && order.Policy != "" { // only the policy changes
		order.Accounts = old.AccountNames()
	}
	if known &&
		(len(order.Accounts) == 0 ||
			slices.ContainsFunc(order.Accounts, func(a string) bool {
				return !slices.Contains(old.AccountNames(), a)
			})) {
		return Setup{}, fault.New(fault.Invalid, "List one or more of the accounts that %s has: %s.", name,
			strings.Join(old.AccountNames(), ", "))
	}
	if _, err := o.save(ctx,
		config.SetAccounts(name, order.Accounts, cmp.Or(order.Policy, old.AccountPolicy))); err != nil {
		return Setup{}, err
	}
	if err := o.forgetKeys(name,
		slices.DeleteFunc(old.AccountNames(), func(a string) bool {
			return slices.Contains(order.Accounts, a)
		})); err != nil {
		return Setup{}, err
	}
	return o.Get(ctx)
}

// RemoveProvider removes a provider and its keys.
func (o Settings) RemoveProvider(ctx context.Context, name string) (Setup, error) {
	cfg, _ := o.Load() // saving reports a broken file
	setup, err := o.save(ctx, config.RemoveProvider(name))
	if err != nil {
		return setup, err
	}
	return setup, o.forgetKeys(name, cfg.Providers[name].AccountNames())
}

func (o Settings) forgetKeys(provider string, accounts []string) (err error) {
	for _, account := range accounts {
		err = errors.Join(err, o.keys.Forget(config.AccountLabel(provider, account)))
	}
	return err
}
