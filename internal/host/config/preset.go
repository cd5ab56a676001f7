package config

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"

	"belay/internal/base/llm"
)

// Preset is a well-known provider, offered when the user adds one.
type Preset struct {
	Name     string   `json:"name"`
	Label    string   `json:"label"`
	BaseURL  string   `json:"base_url" doc:"Empty if each user has their own."`
	Example  string   `json:"example,omitempty" doc:"What such an address looks like."`
	Wire     llm.Wire `json:"wire" enum:"chat,responses,anthropic"`
	NeedsKey bool     `json:"needs_key"`
	KeyEnv   string   `json:"key_env,omitempty" doc:"The usual variable for its key, which serves if there is no other."`
}

const (
	openAIURL    = "https://api.openai.com/v1"
	anthropicURL = "https://api.anthropic.com/v1"
)

// Presets lists the well-known providers, hosted ones first.
var Presets = []Preset{
	hosted("openai", "OpenAI", openAIURL, llm.Responses),
	hosted("anthropic", "Anthropic", anthropicURL, llm.Anthropic),
	hosted("gemini", "Google Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", llm.Chat),
	hosted("openrouter", "OpenRouter", "https://openrouter.ai/api/v1", llm.Chat),
	hosted("deepseek", "DeepSeek", "https://api.deepseek.com/v1", llm.Chat),
	hosted("xai", "xAI", "https://api.x.ai/v1", llm.Responses),
	hosted("mistral", "Mistral", "https://api.mistral.ai/v1", llm.Chat),
	hosted("groq", "Groq", "https://api.groq.com/openai/v1", llm.Chat),
	hosted("moonshot", "Moonshot", "https://api.moonshot.ai/v1", llm.Chat),
	hosted("zai", "Z.ai", "https://api.z.ai/api/paas/v4", llm.Chat),
	{
		Name: "azure", Label: "Azure", Example: "https://RESOURCE.openai.azure.com/openai/v1", Wire: llm.Responses,
		NeedsKey: true,
	},
	{Name: "ollama", Label: "Ollama", BaseURL: "http://localhost:11434/v1", Wire: llm.Chat},
	{Name: "lmstudio", Label: "LM Studio", BaseURL: "http://localhost:1234/v1", Wire: llm.Chat},
	{Name: "llamacpp", Label: "llama.cpp", BaseURL: "http://localhost:8080/v1", Wire: llm.Chat},
}

func hosted(name, label, baseURL string, wire llm.Wire) Preset {
	return Preset{
		Name:     name,
		Label:    label,
		BaseURL:  baseURL,
		Wire:     wire,
		NeedsKey: true,
		KeyEnv:   strings.ToUpper(name) + "_API_KEY",
	}
}

// PresetNamed returns a preset, or an empty one.
func PresetNamed(name string) Preset {
	if i := slices.IndexFunc(Presets, func(p Preset) bool { return p.Name == name }); i >= 0 {
		return Presets[i]
	}
	return Preset{}
}

// fromEnvironment returns the preset as the environment has it, and whether that
// names an address for it.
func (p Preset) fromEnvironment() (found Provider, moved bool) {
	address := strings.TrimSpace(os.Getenv(strings.ToUpper(p.Name) + "_BASE_URL"))
	found = Provider{BaseURL: cmp.Or(address, p.BaseURL), Wire: p.Wire, KeyEnv: p.KeyEnv}
	if address != "" && p.Wire == llm.Responses {
		found.Wire = llm.Chat // the one that every imitator speaks
	}
	const gatewayToken = "ANTHROPIC_AUTH_TOKEN"
	if address != "" && p.Wire == llm.Anthropic && os.Getenv(p.KeyEnv) == "" && os.Getenv(gatewayToken) != "" {
		found.KeyEnv = gatewayToken
	}
	return found, address != ""
}

// UsualKeyEnv returns the variable that holds the key for an address by convention,
// or "". A key that the environment pairs with a gateway is for that gateway alone.
func UsualKeyEnv(baseURL string) string {
	root := func(address string) string { return strings.TrimSuffix(strings.TrimRight(address, "/"), "/v1") }
	for _, preset := range Presets {
		if p, _ := preset.fromEnvironment(); p.KeyEnv != "" && root(p.BaseURL) == root(baseURL) {
			return p.KeyEnv
		}
	}
	return ""
}

// IsAzure reports whether an address is at Azure, where a model is named by its
// deployment, and the list of models does not have those.
func IsAzure(baseURL string) bool {
	address, err := url.Parse(baseURL)
	return err == nil && strings.HasSuffix(strings.ToLower(address.Hostname()), ".azure.com")
}
