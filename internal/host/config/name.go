package config

import (
	"strings"

	"belay/internal/base/fault"
	"belay/internal/base/text"
)

// split separates a known provider and its account, if a name has them, from an id.
func (c Config) split(model string) (provider, account, id string) {
	label, id, found := strings.Cut(model, ":")
	provider, account, _ = strings.Cut(label, "/")
	if _, known := c.providers()[provider]; !found || !known {
		return "", "", model
	}
	return provider, account, id
}

// ProviderIn returns the provider that a model's name begins with, or "".
func (c Config) ProviderIn(model string) string {
	provider, _, _ := c.split(model)
	return provider
}

// CheckProvider refuses a name that was chosen at a provider which is now gone.
// It could otherwise pass for an id at another.
func (c Config) CheckProvider(model, provider string) error {
	if provider == "" || c.ProviderIn(model) == provider {
		return nil
	}
	return fault.New(fault.Invalid,
		"%s was at the provider %s, which is no longer set up. Add it again, or choose another model.", model, provider)
}

// tag matches what follows the colon in the ids of Ollama, OpenRouter and their
// like: a size, a version, a quantisation or a variant.
var tag = text.LazyRegexp(`(?i)^(?:\d|[vqe]\d|iq\d|(?:f|fp|bf)\d|(?:latest|instruct|chat|text|code|cloud|` +
	`free|nitro|floor|online|thinking|extended|exacto|beta)$)`)

// checkID refuses an id that reads as PROVIDER:ID with a provider that there is
// not. In doubt it refuses, since a wrong guess sends the conversation elsewhere.
func (c Config) checkID(id string) error {
	label, rest, found := strings.Cut(id, ":")
	provider, _, _ := strings.Cut(label, "/")
	fineTuned := label == "ft" // OpenAI's
	if !found || fineTuned || !plainName().MatchString(provider) || tag().MatchString(rest) {
		return nil
	}
	return fault.New(fault.Invalid,
		"There is no provider named %q. If %q is a model's id, write it as PROVIDER:%s, with one of: %s.",
		provider, id, id, strings.Join(c.ProviderNames(), ", "))
}
