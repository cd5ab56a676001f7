// Package tool owns what the model can do. Each tool lives in one file, with
// its Descriptor and the argument struct from which its schema is derived.
// A tool decides nothing about
// permissions: it states its effect, and the caller chooses whether to run it.
package tool

import (
	"context"

	"belay/internal/base/diff"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/host/process"
)

// Action is a call whose arguments are valid. Making one changes nothing.
type Action struct {
	permission.Request
	// Preview returns the diff that Run would make now, or the error that Run
	// would meet. It is nil unless the effect is Write.
	Preview func() (diff.Change, error)
	// Run does the work. An error becomes a failed receipt with its text.
	Run func(context.Context) (event.Receipt, error)
	// With returns a command as another launcher would run it. It is nil for any other call.
	With func(*process.Launcher) Action

	Confined bool   // it is a command that runs in the sandbox
	Parallel bool   // it can run beside reads, and others like it
	Warning  string // why it needs approval in every mode but full
	Server   string // the MCP server that has the tool, if any

	private func(context.Context) bool
}

// LookUp returns the request with what only the network can tell filled in. It
// comes before Run.
func (a Action) LookUp(ctx context.Context) permission.Request {
	if a.private != nil {
		a.Private = a.private(ctx)
	}
	return a.Request
}

// at gives a file tool's action the place that it is about.
func (a Action) at(p place) Action {
	a.Subject, a.Foreign = p.subject(), p.foreign
	return a
}
