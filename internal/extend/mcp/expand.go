package mcp

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"belay/internal/base/text"
)

const (
	// projectVariable is what servers written for Claude Code call the workspace.
	projectVariable = "CLAUDE_PROJECT_DIR"
	// shortestKey is the length below which a value may match by accident.
	shortestKey = 8
)

var reference = text.LazyRegexp(`\$\{([A-Za-z_]\w*)(:-[^}]*)?\}`)

// expansion is a definition with its variables filled in.
type expansion struct {
	Definition
	notes  []string
	hidden []string // pairs of a value that may be a key, and what to show for it
}

func expand(d Definition, o Options) expansion {
	var e expansion
	text := func(s string) string {
		return reference().ReplaceAllStringFunc(s, func(written string) string { return e.value(written, o) })
	}
	table := func(written map[string]string) map[string]string {
		filled := map[string]string{}
		for key, value := range written {
			filled[key] = text(value)
		}
		return filled
	}
	d.Command, d.Dir, d.URL = text(d.Command), text(d.Dir), text(d.URL)
	d.OAuth.ClientID, d.OAuth.ClientSecret = text(d.OAuth.ClientID), text(d.OAuth.ClientSecret)
	d.Env, d.Headers, d.Args = table(d.Env), table(d.Headers), slices.Clone(d.Args)
	for i, arg := range d.Args {
		d.Args[i] = text(arg)
	}
	if u, err := url.Parse(d.URL); err == nil && u.Host != "" {
		e.hidden = slices.Insert(e.hidden, 0, u.String(), u.Host)
	}
	slices.Sort(e.notes)
	e.Definition, e.notes = d, slices.Compact(e.notes)
	return e
}

func (e *expansion) value(written string, o Options) string {
	parts := reference().FindStringSubmatch(written)
	name := parts[1]
	fallback, hasFallback := strings.CutPrefix(parts[2], ":-")
	if name == projectVariable {
		return o.Dir
	}
	value, set := os.LookupEnv(name)
	withheld := isSecret(name, value, o.Secrets)
	if withheld {
		e.notes = append(e.notes, fmt.Sprintf("%s holds one of Belay's own keys, which servers do not get.", name))
	}
	switch {
	case hasFallback && (withheld || value == ""):
		return fallback
	case withheld:
		return written
	case !set:
		e.notes = append(e.notes, fmt.Sprintf("%s is not set, so %s stays as it is written.", name, written))
		return written
	case len(value) >= shortestKey:
		e.hidden = append(e.hidden, value, "${"+name+"}")
	}
	return value
}

func isSecret(name, value string, secrets []string) bool {
	namesKey := slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET"}, func(word string) bool {
		return strings.Contains(strings.ToUpper(name), word)
	})
	return slices.ContainsFunc(secrets, func(secret string) bool {
		if len(secret) >= shortestKey {
			return strings.Contains(value, secret)
		}
		return secret != "" && value == secret && namesKey
	})
}

// redact takes the variables' values, and all of the URL but its host, out of
// an error's text, which a model may read.
func (e expansion) redact(text string) string {
	return strings.NewReplacer(e.hidden...).Replace(text)
}
