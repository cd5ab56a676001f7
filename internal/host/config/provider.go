package config

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/base/text"
)

// Provider is a server with models, and the user's accounts there.
type Provider struct {
	BaseURL    string   `toml:"base_url"`
	Wire       llm.Wire `toml:"wire"`        // default: chat
	KeyEnv     string   `toml:"key_env"`     // the variable that holds the default account's key
	KeyCommand string   `toml:"key_command"` // or a command that prints it

	// in the order to use them; default: DefaultAccount alone
	Accounts      []string             `toml:"accounts"`
	AccountPolicy Policy               `toml:"account_policy"` // default: ordered
	Keys          map[string]KeySource `toml:"keys"`           // by account

	StallTimeout Duration `toml:"stall_timeout"`

	// Added to each request. ${NAME} in a header is that variable's value.
	Headers map[string]string `toml:"headers"`
	Body    map[string]any    `toml:"body"`
}

// DefaultAccount is the account that a provider has without naming any.
const DefaultAccount = "default"

// KeySource is where to look for a key before those that Belay keeps.
type KeySource struct {
	Env     string `toml:"env"`
	Command string `toml:"command"`
}

// Policy is how to pick from a list of accounts or of models.
type Policy string

// The policies.
const (
	Fixed    Policy = "fixed"    // the first, and never another
	Ordered  Policy = "ordered"  // the first that is ready
	Balanced Policy = "balanced" // each in turn, session by session
)

// AccountNames returns the provider's accounts in order.
func (p Provider) AccountNames() []string {
	if len(p.Accounts) == 0 {
		return []string{DefaultAccount}
	}
	return p.Accounts
}

func (p Provider) check(name string) (string, error) {
	if name == poolPrefix || name == agentPrefix {
		return "", fault.New(fault.Invalid,
			"%q has a meaning of its own before a model's name. Give the provider another.", name)
	}
	for _, account := range slices.Sorted(maps.Keys(p.Keys)) {
		if err := oneOf(account, p.AccountNames()...); err != nil {
			return "keys " + account, err
		}
		if err := validateKeyEnv(p.Keys[account].Env); err != nil {
			return "keys " + account, err
		}
	}
	for i, account := range p.Accounts {
		if err := ValidateName(account); err != nil {
			return "accounts", err
		}
		if slices.Contains(p.Accounts[:i], account) {
			return "accounts", listedTwice(account)
		}
	}
	if setting, err := p.checkExtras(); err != nil {
		return setting, err
	}
	return firstWrong([]string{"", "base_url", "wire", "key_env", "account_policy"},
		ValidateName(name), ValidateURL(p.BaseURL), oneOf(p.Wire, llm.Chat, llm.Responses, llm.Anthropic),
		validateKeyEnv(p.KeyEnv), oneOf(p.AccountPolicy, Ordered, Fixed))
}

func firstWrong(settings []string, errs ...error) (string, error) {
	for i, err := range errs {
		if err != nil {
			return settings[i], err
		}
	}
	return "", nil
}

func listedTwice(name string) error {
	return fault.New(fault.Invalid, "%q is listed twice.", name)
}

var (
	plainName    = text.LazyRegexp(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)
	variableName = text.LazyRegexp(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

// ValidateName refuses a name that a provider, an account or a pool cannot have.
func ValidateName(name string) error {
	if !plainName().MatchString(name) {
		return fault.New(fault.Invalid,
			"%q cannot be used as a name. Use letters, digits, - and _, starting with a letter or digit.", name)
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
		return fault.New(fault.Invalid,
			"The base URL is not a web address. Give one that starts with http:// or https://, %s.", example)
	case u.User != nil:
		return fault.New(fault.Invalid,
			"The base URL holds a user name or password. Remove it, and give the key separately.")
	default:
		for _, route := range []string{"/chat/completions", "/responses", "/messages"} {
			if strings.HasSuffix(strings.TrimRight(u.Path, "/"), route) {
				return fault.New(fault.Invalid, "The base URL ends in %s, which Belay adds itself. Remove that part.",
					route)
			}
		}
		return nil
	}
}

func validateKeyEnv(name string) error {
	if name != "" && !variableName().MatchString(name) {
		return fault.New(fault.Invalid,
			"This must be the name of an environment variable, such as OPENAI_API_KEY, and not the key itself.")
	}
	return nil
}
