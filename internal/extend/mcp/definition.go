// Package mcp owns the user's MCP servers: how they are defined, their life
// from start to end, and the tools that they offer. No server, however slow or
// broken, holds up a caller beyond the time that it allows, and nothing that a
// server sends reaches a model unchecked or unbounded.
//
// Whether a definition may run at all is for the caller to decide.
package mcp

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Transport is how Belay talks to a server.
type Transport string

// The transports.
const (
	Stdio Transport = "stdio"
	HTTP  Transport = "http" // streamable HTTP
)

// Definition is a server as the user wrote it, with variables not yet expanded.
type Definition struct {
	Name      string            `json:"name"`
	Transport Transport         `json:"transport"`
	Command   string            `json:"command,omitempty"`
	Args      []string          `json:"args,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	Dir       string            `json:"dir,omitempty"` // absolute, or from the workspace
	URL       string            `json:"url,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
	Timeout   time.Duration     `json:"timeout,omitempty"` // of one call; 0 is the default
	// Only, unless nil, and Except choose among the tools by the server's names.
	Only   []string `json:"only,omitzero"`
	Except []string `json:"except,omitempty"`
	OAuth  OAuth    `json:"oauth,omitzero"`
	// Problem says why the server cannot be used.
	Problem string `json:"problem,omitempty"`
}

// OAuth is for a server at which Belay cannot register itself.
type OAuth struct {
	ClientID     string `json:"clientId,omitempty"`
	ClientSecret string `json:"clientSecret,omitempty"`
	CallbackPort uint16 `json:"callbackPort,omitempty"`
}

// Given returns by name what an authorization server would be told.
func (o OAuth) Given() map[string]string {
	given := map[string]string{"oauth.clientId": o.ClientID, "oauth.clientSecret": o.ClientSecret}
	maps.DeleteFunc(given, func(_, value string) bool { return value == "" })
	return given
}

// Describe returns the command line or the URL, on one line and with nothing
// invisible in it. It leaves out Env and Headers, which often hold keys.
func (d Definition) Describe() string {
	if d.Transport != Stdio && d.URL != "" {
		return quoted(d.URL)
	}
	words := []string{quoted(d.Command)}
	for _, arg := range d.Args {
		words = append(words, quoted(arg))
	}
	if d.Dir != "" {
		words = append([]string{"cd", quoted(d.Dir), "&&"}, words...)
	}
	return strings.Join(words, " ")
}

func quoted(word string) string {
	unclear := func(r rune) bool { return r == ' ' || r == '"' || !unicode.IsPrint(r) }
	if word == "" || strings.ContainsFunc(word, unclear) {
		return strconv.Quote(word)
	}
	return word
}

func (d Definition) hash() string {
	data, _ := json.Marshal(d) // strings and numbers always encode
	return digest(string(data))
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}
