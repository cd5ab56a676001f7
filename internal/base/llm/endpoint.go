package llm

import (
	"encoding/json"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Endpoint is a server and the key for it, which may be empty.
type Endpoint struct {
	Wire    Wire
	BaseURL string // such as https://api.openai.com/v1
	Key     string
	// Patience is how long the server may be silent. 0 picks a limit that suits
	// its address.
	Patience time.Duration
	// Headers and Body are what the user adds to each request. A header's value
	// is as secret as the key.
	Headers, Body Fields
}

// IsLocal reports whether the server is on this machine or its own network.
func (e Endpoint) IsLocal() bool {
	address, err := url.Parse(e.BaseURL)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(address.Hostname()) // a name gives the zero address
	return ip.IsLoopback() || ip.IsPrivate() || address.Hostname() == "localhost"
}

// Secrets returns the values of the headers, and the token in one such as "Bearer
// TOKEN". Short ones, such as "true", are no secret, and would match other text.
func (e Endpoint) Secrets() []string {
	const shortest = 12
	var secrets []string
	for _, value := range DecodeFields[string](e.Headers) {
		if token := value[strings.LastIndex(value, " ")+1:]; len(token) >= shortest {
			secrets = append(secrets, token)
		} else if len(value) >= shortest {
			secrets = append(secrets, value)
		}
	}
	slices.Sort(secrets)
	return secrets
}

// Fields is a JSON object, or "" for none. It is text so that endpoints can be compared.
type Fields string

// EncodeFields returns values as Fields.
func EncodeFields[T any](values map[string]T) (Fields, error) {
	if len(values) == 0 {
		return "", nil
	}
	text, err := json.Marshal(values)
	return Fields(text), err
}

// DecodeFields returns the values that EncodeFields was given.
func DecodeFields[T any](f Fields) (values map[string]T) {
	_ = json.Unmarshal([]byte(f), &values) // "" leaves it empty
	return values
}
