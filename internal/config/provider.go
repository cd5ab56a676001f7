package config

import (
	"net/url"
	"regexp"
	"strings"

	"belay/internal/fault"
)

// Provider is a server that speaks Chat Completions.
type Provider struct {
	BaseURL string `toml:"base_url"`
	KeyEnv  string `toml:"key_env"` // the variable that holds its key, if one does
}

// Preset is a well-known provider, offered when the user adds one.
type Preset struct {
	Name     string `json:"name"`
	Label    string `json:"label"`
	BaseURL  string `json:"base_url"`
	NeedsKey bool   `json:"needs_key"`
}

const openAIURL = "https://api.openai.com/v1"

// Presets lists the well-known providers, hosted ones first.
var Presets = []Preset{
	{"openai", "OpenAI", openAIURL, true},
	{"deepseek", "DeepSeek", "https://api.deepseek.com/v1", true},
	{"gemini", "Google Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", true},
	{"openrouter", "OpenRouter", "https://openrouter.ai/api/v1", true},
	{"ollama", "Ollama", "http://localhost:11434/v1", false},
	{"lmstudio", "LM Studio", "http://localhost:1234/v1", false},
	{"llamacpp", "llama.cpp", "http://localhost:8080/v1", false},
}

var (
	providerName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

// ValidateName refuses a name that a provider cannot have.
func ValidateName(name string) error {
	if !providerName.MatchString(name) {
		return fault.New(fault.Invalid, "%q cannot name a provider. Use letters, digits, - and _, starting with a letter or digit.", name)
	}
	return nil
}

// ValidateURL refuses what cannot be a provider's base URL. Its messages do not
// repeat the value, which may be a key pasted into the wrong field.
func ValidateURL(baseURL string) error {
	const example = "such as " + openAIURL + " or http://localhost:11434/v1"
	switch u, err := url.Parse(baseURL); {
	case baseURL == "":
		return fault.New(fault.Invalid, "The base URL is missing. Give one, %s.", example)
	case err != nil, u.Scheme != "http" && u.Scheme != "https", u.Hostname() == "", strings.Contains(baseURL, " "):
		return fault.New(fault.Invalid, "The base URL is not a web address. Give one that starts with http:// or https://, %s.", example)
	case u.User != nil:
		return fault.New(fault.Invalid, "The base URL holds a user name or password. Remove it, and give the key separately.")
	case strings.HasSuffix(strings.TrimRight(u.Path, "/"), "/chat/completions"):
		return fault.New(fault.Invalid, "The base URL ends in /chat/completions, which Belay adds itself. Remove that part.")
	default:
		return nil
	}
}

func validateKeyEnv(name string) error {
	if name != "" && !variableName.MatchString(name) {
		return fault.New(fault.Invalid, "This must be the name of an environment variable, such as OPENAI_API_KEY, and not the key itself.")
	}
	return nil
}
