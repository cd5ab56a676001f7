package acpserver

import (
	"cmp"
	"errors"

	acp "github.com/coder/acp-go-sdk"
)

const authRequired = -32000

var errNoProvider = errors.New("Belay has no provider yet. Set one up, or run `belay provider add NAME`.")

// authMethods offers `belay acp --login` to a client that can run it in a terminal.
func (s *server) authMethods() []acp.AuthMethod {
	if !s.terminal.Load() {
		return []acp.AuthMethod{}
	}
	return []acp.AuthMethod{{Terminal: &acp.AuthMethodTerminalInline{
		Id: "provider", Type: "terminal", Name: "Set up a provider", Args: []string{"--login"},
		Description: new("Choose a provider and a model, and enter your API key"),
	}}}
}

// requireProvider makes such a client offer that. Any other is told at its first prompt.
func (s *server) requireProvider() error {
	if !s.terminal.Load() {
		return nil
	}
	cfg, err := s.engine.Settings.Load()
	if err == nil && !cfg.HasProvider() && !cfg.UsesAgents(cmp.Or(s.Model, cfg.Model)) {
		return errNoProvider
	}
	return err
}
