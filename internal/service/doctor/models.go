package doctor

import (
	"cmp"
	"fmt"
	"time"

	"belay/internal/base/llm"
	"belay/internal/host/config"
	"belay/internal/model/relay"
)

const (
	// oldCatalogue is the age at which many prices have changed.
	oldCatalogue = 90 * 24 * time.Hour
	// smallWindow is too little for a few files beside Belay's own prompt.
	smallWindow = 16_000
)

func checkCatalogue(date string) Finding {
	finding := Finding{"models", Fine, "The catalogue of windows and prices is from " + date + ".", ""}
	if day, err := time.Parse(time.DateOnly, date); err != nil || time.Since(day) > oldCatalogue {
		finding.Status, finding.Fix = Warning, "Refresh it in Settings, or run `belay model refresh`."
	}
	return finding
}

func checkHeaders(cfg config.Config) (findings []Finding) {
	for _, name := range cfg.ProviderNames() {
		for _, variable := range cfg.Providers[name].UnsetVariables() {
			findings = append(findings, Finding{
				"keys",
				Problem,
				fmt.Sprintf("A header of %s takes its value from %s, which is not set.", name, variable),
				"Set it, or change the header in config.toml.",
			})
		}
	}
	return findings
}

func checkMember(m *relay.Member, models []llm.Listing) Finding {
	listed, found := llm.FindListing(models, m.ID)
	warn := func(message, fix string) Finding { return Finding{"models", Warning, m.Name + " " + message, fix} }
	switch {
	case !found && len(models) > 0 && !config.IsAzure(m.Endpoint.BaseURL):
		return warn("is not in its provider's list.", "Check its name against `belay provider models`.")
	case listed.Deprecated:
		return warn("is deprecated. Its provider's date for shutting it down is "+cmp.Or(listed.Retires, "not set")+".",
			"Choose another from `belay provider models`.")
	case 0 < listed.Window && listed.Window < smallWindow:
		return warn(fmt.Sprintf("has a window of only %d tokens.", listed.Window),
			"Give it 32000 or more at its server: for Ollama, with OLLAMA_CONTEXT_LENGTH.")
	case 0 < listed.Window && listed.Window < m.Window:
		return warn(fmt.Sprintf("has a window of %d tokens, but is set to %d.", listed.Window, m.Window),
			fmt.Sprintf("Run `belay model set %s --window %d`.", m.Name, listed.Window))
	default:
		return Finding{"models", Fine, m.Name + ": " + describe(m), ""}
	}
}

func describe(m *relay.Member) string {
	text := fmt.Sprintf("a window of %d tokens", m.Window)
	if m.Facts.Relative != "" {
		text += " (it is new to the catalogue, and is taken to be like " + m.Facts.Relative + ")"
	}
	if m.Price == nil {
		return text + ". Its price is unknown, so its cost cannot be limited."
	}
	text += fmt.Sprintf(", at $%g in and $%g out for a million", m.Price.Input, m.Price.Output)
	for _, tier := range m.Price.Tiers {
		text += fmt.Sprintf("; $%g and $%g for a prompt above %d", tier.Input, tier.Output, tier.Above)
	}
	return text + "."
}
