package engine

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"belay/internal/config"
	"belay/internal/demo"
	"belay/internal/fault"
	"belay/internal/llm"
	"belay/internal/llm/provider"
	"belay/internal/permission"
	"belay/internal/sandbox"
	"belay/internal/secret"
)

// Settings is the operations on the user's own settings. The file is read on
// every use, so an edit by hand takes effect with the next piece of work.
type Settings struct {
	home    config.Home
	keys    secret.Keys
	byAgent bool
}

// Setup is the user's settings as screens show them. It never holds a key.
type Setup struct {
	HasProvider bool            `json:"has_provider" doc:"One is configured, or set in the environment."`
	Model       string          `json:"model" doc:"The default model; empty if there is none."`
	Permissions permission.Mode `json:"permissions" enum:"read-only,ask,auto,full"`
	Providers   []Provider      `json:"providers"`
	Presets     []config.Preset `json:"presets"`
	NoSandbox   string          `json:"no_sandbox,omitempty" doc:"Why this system cannot confine commands, if it cannot."`
	ConfigFile  string          `json:"config_file"`
	KeyFile     string          `json:"key_file" doc:"Where keys go when there is no keyring."`
}

// Provider is a configured server.
type Provider struct {
	Name     string       `json:"name"`
	BaseURL  string       `json:"base_url"`
	KeyPlace secret.Place `json:"key_place,omitempty" enum:"keyring,file" doc:"Absent if Belay keeps no key for it."`
}

// Get returns the settings.
func (o Settings) Get(context.Context) (Setup, error) {
	cfg, err := o.load()
	if err != nil {
		return Setup{}, err
	}
	setup := Setup{
		HasProvider: cfg.HasProvider(), Model: cfg.Model, Permissions: cfg.Permissions.Mode,
		Providers: []Provider{}, Presets: config.Presets, ConfigFile: o.home.File(), KeyFile: o.keys.Path(),
	}
	if err := sandbox.Available(); err != nil {
		setup.NoSandbox = err.Error()
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Providers)) {
		place, err := o.keys.Where(name)
		if err != nil {
			return Setup{}, err
		}
		setup.Providers = append(setup.Providers, Provider{name, cfg.Providers[name].BaseURL, place})
	}
	return setup, nil
}

// Connection names a server and the key to use with it.
type Connection struct {
	Name    string `json:"name,omitempty" doc:"Default: the provider of the default model, or the one in the environment."`
	BaseURL string `json:"base_url,omitempty" doc:"Default: the provider's saved address, or its preset's."`
	Key     string `json:"key,omitempty" doc:"Default: the saved key, which is only ever sent to the saved address."`
}

// ModelList is the reply of Settings.Models.
type ModelList struct {
	Models []string `json:"models"`
}

// Models tests a connection by asking it for its models. It saves nothing.
func (o Settings) Models(ctx context.Context, c Connection) (ModelList, error) {
	endpoint, err := o.endpoint(c)
	if err != nil {
		return ModelList{}, err
	}
	models, err := provider.Models(ctx, endpoint)
	ids := make([]string, len(models))
	for i, model := range models {
		ids[i] = model.ID
	}
	return ModelList{ids}, err
}

// NewProvider is the input of Settings.AddProvider.
type NewProvider struct {
	Connection
	Model string `json:"model,omitempty" doc:"Becomes the default model."`
}

// AddProvider saves a provider, replacing any of the same name. Its saved key
// stays only if its address does.
func (o Settings) AddProvider(ctx context.Context, p NewProvider) (Setup, error) {
	cfg, err := o.load()
	if err := cmp.Or(o.byUser(), err); err != nil {
		return Setup{}, err
	}
	address, old := addressOf(cfg, p.Connection), cfg.Providers[p.Name].BaseURL
	if p.Key != "" {
		if _, err := secret.Clean(p.Key); err != nil {
			return Setup{}, err
		}
	}
	if err := config.SaveProvider(o.home, p.Name, address, p.Model); err != nil {
		return Setup{}, err
	}
	if p.Key != "" {
		_, err = o.keys.Set(p.Name, p.Key)
	} else if address != old {
		err = o.keys.Forget(p.Name)
	}
	if err != nil {
		return Setup{}, err
	}
	return o.Get(ctx)
}

// Defaults is the input of Settings.SetDefaults.
type Defaults struct {
	Permissions permission.Mode `json:"permissions" enum:"read-only,ask,auto,full"`
}

// SetDefaults saves the mode that work gets when it names none.
func (o Settings) SetDefaults(ctx context.Context, d Defaults) (Setup, error) {
	if err := o.byUser(); err != nil {
		return Setup{}, err
	}
	if err := config.SavePermissions(o.home, d.Permissions); err != nil {
		return Setup{}, err
	}
	return o.Get(ctx)
}

// byUser refuses a decision that is the user's alone, if an agent is asking.
func (o Settings) byUser() error {
	if o.byAgent {
		return fault.New(fault.Forbidden, "Only the user can do this, and this command was started by an agent (BELAY_AGENT is set).")
	}
	return nil
}

func (o Settings) load() (config.Config, error) { return config.Load(o.home) }

// standardMode is for display, which a broken settings file must not prevent.
func (o Settings) standardMode() permission.Mode {
	cfg, _ := o.load()
	return cmp.Or(cfg.Permissions.Mode, permission.Ask)
}

// endpoint fills in what a connection leaves out.
func (o Settings) endpoint(c Connection) (llm.Endpoint, error) {
	cfg, err := o.load()
	if err != nil {
		return llm.Endpoint{}, err
	}
	saved := config.Choice{Provider: c.Name, BaseURL: cfg.Providers[c.Name].BaseURL, KeyEnv: cfg.Providers[c.Name].KeyEnv}
	if c.Name == "" && c.BaseURL == "" {
		if saved, err = cfg.Choose(cmp.Or(cfg.Model, "any")); err != nil {
			return llm.Endpoint{}, err
		}
	}
	endpoint := llm.Endpoint{BaseURL: cmp.Or(addressOf(cfg, c), saved.BaseURL), Key: strings.TrimSpace(c.Key)}
	if err := config.ValidateURL(endpoint.BaseURL); err != nil {
		return endpoint, err
	}
	if endpoint.Key == "" && endpoint.BaseURL == saved.BaseURL {
		endpoint.Key, err = o.key(saved)
	}
	return endpoint, err
}

// addressOf returns the address given, else the saved one, else the preset's.
func addressOf(cfg config.Config, c Connection) string {
	address := cmp.Or(strings.TrimRight(strings.TrimSpace(c.BaseURL), "/"), cfg.Providers[c.Name].BaseURL)
	for _, preset := range config.Presets {
		if preset.Name == c.Name {
			return cmp.Or(address, preset.BaseURL)
		}
	}
	return address
}

func (o Settings) key(choice config.Choice) (string, error) {
	if key := strings.TrimSpace(os.Getenv(choice.KeyEnv)); key != "" || choice.Provider == "" {
		return key, nil
	}
	key, _, err := o.keys.Get(choice.Provider)
	return key, err
}

func isDemo(model string) bool { return model == demo.ModelName }

// model returns the named model and the key that it uses.
func (o Settings) model(cfg config.Config, name string) (llm.Model, string, error) {
	if isDemo(name) {
		return demo.Model{}, "", nil
	}
	choice, err := cfg.Choose(name)
	if err != nil {
		return nil, "", err
	}
	key, err := o.key(choice)
	return provider.New(llm.Endpoint{BaseURL: choice.BaseURL, Key: key}, llm.Profile{Name: choice.Name, ID: choice.ID}), key, err
}

// secrets lists the keys that may be in Belay's environment.
func secrets(cfg config.Config, inUse string) []string {
	keys := []string{inUse}
	for _, provider := range cfg.Providers {
		keys = append(keys, os.Getenv(provider.KeyEnv))
	}
	return slices.DeleteFunc(keys, func(key string) bool { return key == "" })
}
