package client

import (
	"context"
	"errors"
)

// Agent is a running outside agent with its session.
type Agent struct{}

// Connect starts an agent and opens its session.
func Connect(context.Context, Options) (*Agent, error) { return nil, errors.ErrUnsupported }

// Session returns the id by which the session can be resumed.
func (a *Agent) Session() string { return "" }

// Models returns the models on offer and the value of the one in use.
func (a *Agent) Models() (choices []Choice, current string) { return nil, "" }

// SetModel picks a model by its value.
func (a *Agent) SetModel(context.Context, string) error { return errors.ErrUnsupported }

// Prompt runs one turn.
func (a *Agent) Prompt(context.Context, string, Listener) (End, error) {
	return End{}, errors.ErrUnsupported
}

// Alive reports whether the agent can take a prompt.
func (a *Agent) Alive() bool { return false }

// Close ends the agent and all that it started.
func (a *Agent) Close() {}
