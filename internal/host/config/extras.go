package config

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"belay/internal/base/llm"
	"belay/internal/base/text"
)

var (
	headerName = text.LazyRegexp("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")
	variable   = text.LazyRegexp(`\$\{(\w+)\}`)

	// Belay could not make a request, or read its reply, with another's value in these.
	ownHeaders = []string{"host", "content-length", "content-type", "transfer-encoding", "accept-encoding"}
	ownFields  = []string{"model", "stream", "messages", "input", "system", "instructions", "tools"}
)

// checkExtras never repeats a header's value, which may be a secret.
func (p Provider) checkExtras() (setting string, err error) {
	for _, name := range slices.Sorted(maps.Keys(p.Headers)) {
		switch {
		case !headerName().MatchString(name):
			return "headers", errors.New("A header's name has only letters, digits and -, with no colon or space.")
		case slices.Contains(ownHeaders, strings.ToLower(name)):
			return "headers " + name, errors.New("Belay sets this header itself. Remove it.")
		case strings.ContainsFunc(p.Headers[name], unicode.IsControl):
			return "headers " + name, errors.New("This has a line break or an invisible character in it. Remove that.")
		}
	}
	for _, name := range ownFields {
		if _, given := p.Body[name]; given {
			return "body " + name, errors.New("Belay sets this field itself. Remove it.")
		}
	}
	if _, err := llm.EncodeFields(p.Body); err != nil {
		return "body", errors.New("This has a value that JSON cannot hold, such as nan or inf.")
	}
	return "", nil
}

// endpoint returns the provider's server, with no key.
func (p Provider) endpoint() llm.Endpoint {
	headers := map[string]string{}
	for name, value := range p.Headers {
		headers[name] = variable().ReplaceAllStringFunc(value, func(reference string) string {
			return strings.TrimSpace(os.Getenv(strings.Trim(reference, "${}")))
		})
	}
	e := llm.Endpoint{Wire: cmp.Or(p.Wire, llm.Chat), BaseURL: p.BaseURL, Patience: p.StallTimeout.Duration}
	e.Headers, _ = llm.EncodeFields(headers) // checkExtras has passed both
	e.Body, _ = llm.EncodeFields(p.Body)
	return e
}

// UnsetVariables returns those that the headers name, and that are empty.
func (p Provider) UnsetVariables() (unset []string) {
	for _, name := range slices.Sorted(maps.Keys(p.Headers)) {
		for _, reference := range variable().FindAllStringSubmatch(p.Headers[name], -1) {
			if os.Getenv(reference[1]) == "" {
				unset = append(unset, reference[1])
			}
		}
	}
	return unset
}
