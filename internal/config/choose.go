package config

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"belay/internal/fault"
)

// The variables that stand in for a provider while none is configured.
const (
	envBaseURL = "OPENAI_BASE_URL"
	envKey     = "OPENAI_API_KEY"
)

// Choice is a model and the server that has it.
type Choice struct {
	Name     string // what a session stores; Choose accepts it again
	ID       string // the server's own name for the model
	Provider string // empty for the environment's
	BaseURL  string
	KeyEnv   string // the variable that holds the key, if one does
}

// HasProvider reports whether a provider is configured or in the environment.
func (c Config) HasProvider() bool { return len(c.Providers) > 0 || environmentURL() != "" }

// KeyVariables returns the environment variables that may hold a provider's
// key, and so must be kept from child processes.
func (c Config) KeyVariables() []string {
	names := []string{envKey}
	for _, p := range c.Providers {
		names = append(names, cmp.Or(p.KeyEnv, envKey))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Choose resolves a model's name; an empty one means the default. PROVIDER:ID
// names the provider. Any other name is an id, colons and all, at the default
// model's provider or the only one.
func (c Config) Choose(model string) (Choice, error) {
	if !c.HasProvider() {
		return Choice{}, fault.New(fault.Invalid,
			"No model provider is set up. Run `belay provider add NAME`, choose one in Belay's window, or set %s or %s.", envKey, envBaseURL)
	}
	name, id := c.split(cmp.Or(strings.TrimSpace(model), c.Model))
	if id == "" {
		return Choice{}, fault.New(fault.Invalid,
			"No model is chosen. Pass --model MODEL, choose one in Belay's window, or set model in config.toml.")
	}
	if len(c.Providers) == 0 {
		if err := ValidateURL(environmentURL()); err != nil {
			return Choice{}, fault.New(fault.Invalid, "%s: %w", envBaseURL, err)
		}
		return Choice{Name: id, ID: id, BaseURL: environmentURL(), KeyEnv: envKey}, nil
	}
	if name = cmp.Or(name, c.defaultProvider()); name == "" {
		return Choice{}, fault.New(fault.Invalid,
			"The model %q names no provider. Write it as PROVIDER:MODEL, with one of: %s.", id, strings.Join(c.ProviderNames(), ", "))
	}
	p := c.Providers[name]
	return Choice{Name: name + ":" + id, ID: id, Provider: name, BaseURL: p.BaseURL, KeyEnv: p.KeyEnv}, nil
}

// split separates the name of a configured provider, if there is one, from an id.
func (c Config) split(model string) (provider, id string) {
	provider, id, found := strings.Cut(model, ":")
	if _, known := c.Providers[provider]; !found || !known {
		return "", model
	}
	return provider, id
}

func (c Config) defaultProvider() string {
	if len(c.Providers) == 1 {
		return c.ProviderNames()[0]
	}
	name, _ := c.split(c.Model)
	return name
}

func environmentURL() string {
	baseURL := strings.TrimSpace(os.Getenv(envBaseURL))
	if baseURL == "" && os.Getenv(envKey) != "" {
		return openAIURL
	}
	return baseURL
}
