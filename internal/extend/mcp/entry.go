package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"time"

	"belay/internal/base/secret"
)

// entry is a server in a file, in Claude Code's words or in Codex's.
type entry struct {
	Type     string            `json:"type"`
	Command  string            `json:"command"`
	Args     []scalar          `json:"args"`
	Env      map[string]scalar `json:"env"`
	URL      string            `json:"url"`
	Headers  map[string]scalar `json:"headers"`
	Millis   float64           `json:"timeout"`
	Disabled bool              `json:"disabled"`
	OAuth    json.RawMessage   `json:"oauth"`

	Enabled       *bool             `json:"enabled"`
	Dir           string            `json:"cwd"`
	Seconds       float64           `json:"tool_timeout_sec"`
	TokenVariable string            `json:"bearer_token_env_var"`
	FixedHeaders  map[string]scalar `json:"http_headers"`
	EnvHeaders    map[string]string `json:"env_http_headers"`
	Only          []string          `json:"enabled_tools"`
	Except        []string          `json:"disabled_tools"`
}

// scalar is a string that may be written as a number or a boolean.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.ContainsRune(`"{[n`, rune(data[0])) {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

func define(name string, data json.RawMessage, codex bool) (d Definition, enabled bool) {
	var e entry
	err := json.Unmarshal(data, &e)
	d = Definition{
		Name: name, Command: e.Command, Env: texts(e.Env), Dir: e.Dir, URL: e.URL, Headers: e.headers(),
		Timeout: e.timeout(), Only: e.Only, Except: e.Except,
	}
	_ = json.Unmarshal(e.OAuth, &d.OAuth) // other agents write other things there
	for _, arg := range e.Args {
		d.Args = append(d.Args, string(arg))
	}
	if codex && e.URL != "" {
		e.Type = cmp.Or(e.Type, string(HTTP))
	}
	d.Transport, d.Problem = e.transport()
	if err != nil {
		d.Problem = shapeProblem(err)
	}
	return d, !e.Disabled && (e.Enabled == nil || *e.Enabled)
}

func (e entry) transport() (_ Transport, problem string) {
	switch strings.ToLower(e.Type) {
	case "", "stdio":
		if e.Type == "" && e.URL != "" {
			return HTTP, `It has a "url" but no "type". Add "type": "http".`
		}
		if e.Command == "" {
			return Stdio, `It has no "command". Add the program to run.`
		}
		return Stdio, ""
	case "http", "streamable-http", "streamable_http", "streamablehttp":
		if e.URL == "" {
			return HTTP, `It has no "url". Add the server's address.`
		}
		return HTTP, ""
	}
	return "", fmt.Sprintf(`The transport %q is not supported. Use "stdio" or "http", which most servers offer too.`,
		secret.Clip(e.Type, 40))
}

// timeout ignores less than a second, which is seconds taken for milliseconds.
func (e entry) timeout() time.Duration {
	seconds := cmp.Or(e.Seconds, e.Millis/1000)
	if seconds < 1 {
		return 0
	}
	return time.Duration(min(seconds, 24*60*60) * float64(time.Second))
}

func (e entry) headers() map[string]string {
	all := map[string]scalar{}
	maps.Copy(all, e.Headers)
	maps.Copy(all, e.FixedHeaders)
	for header, variable := range e.EnvHeaders {
		all[header] = scalar("${" + variable + ":-}")
	}
	if e.TokenVariable != "" {
		all["Authorization"] = scalar("Bearer ${" + e.TokenVariable + "}")
	}
	return texts(all)
}

func texts(values map[string]scalar) map[string]string {
	if len(values) == 0 {
		return nil
	}
	converted := map[string]string{}
	for key, value := range values {
		converted[key] = string(value)
	}
	return converted
}

func shapeProblem(err error) string {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok || mismatch.Field == "" {
		return `It must be a set of settings, such as "command" and "args".`
	}
	wanted := map[reflect.Kind]string{
		reflect.Slice: "a list", reflect.Map: "a set of names and values", reflect.Float64: "a number",
		reflect.Bool: "true or false",
	}
	return fmt.Sprintf("%q has a value of the wrong kind. Write %s there.", mismatch.Field,
		cmp.Or(wanted[mismatch.Type.Kind()], "text in quotes"))
}
