// Package process starts every child of Belay. A command gets the environment of
// the user's terminal, but no provider keys, no terminal and no input. Its output
// is capped, and all that it started ends when it does, or when Belay does, even
// after kill -9.
//
// On Unix a command runs under a supervisor, which is a second copy of Belay's
// executable; on Windows it runs in a Job Object.
package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"belay/internal/host/sandbox"
)

// Options say where and how a Launcher's commands run.
type Options struct {
	Dir     string
	Secrets []string        // any variable that holds one of these values is dropped
	Sandbox *sandbox.Policy // nil leaves commands unconfined
	// Offline, if set, is asked before each confined command whether to take the network away.
	Offline func() bool
	// Folders, if set, is asked likewise for further folders that it may write to.
	Folders func() []string
	// LongOutput keeps megabytes of output, for a caller that shortens it itself.
	LongOutput bool

	// AsUser leaves the user's pager, editor and the like as they are, for a
	// command that must behave as it does in their terminal.
	AsUser bool
	Env    []string  // NAME=VALUE, set on top of all else; the last of a name wins
	Tee    io.Writer // if set, gets every byte that a command prints
}

// Launcher runs shell commands. It is safe for concurrent use.
type Launcher struct {
	options Options

	mu      sync.Mutex
	sites   map[string]*site // by what varies in their policy; each is made for its first command
	running map[*Process]bool
	closed  bool
}

// NewLauncher returns a launcher, which starts nothing until it is used.
func NewLauncher(options Options) *Launcher {
	return &Launcher{options: options, sites: map[string]*site{}, running: map[*Process]bool{}}
}

// Confined reports whether commands run in the sandbox.
func (l *Launcher) Confined() bool { return l.options.Sandbox != nil }

// Explain says what the sandbox forbids, if a command's output looks like its doing.
func (l *Launcher) Explain(output string) string {
	if !l.Confined() {
		return ""
	}
	return l.options.Policy().Explain(output)
}

// Policy returns what confines a command that starts now, or nil.
func (o Options) Policy() *sandbox.Policy {
	if o.Sandbox == nil {
		return nil
	}
	policy := *o.Sandbox
	policy.Offline = policy.Offline || o.Offline != nil && o.Offline()
	if o.Folders != nil {
		policy.Writable = slices.Concat(policy.Writable, o.Folders())
	}
	return &policy
}

// ShellName names the shell that runs commands: bash, sh, cmd, or PowerShell with its version.
func ShellName() string { return systemShell().name }

// A shell runs the command that is put after its argv.
type shell struct {
	name string
	argv []string
}

var systemShell = sync.OnceValue(findShell)

// Start runs a command through the shell and returns without waiting for it.
func (l *Launcher) Start(command string) (*Process, error) {
	return l.start(order{Argv: Shell(command)})
}

// Shell returns the arguments that run a command through the shell.
func Shell(command string) []string { return slices.Concat(systemShell().argv, []string{command}) }

func (l *Launcher) start(o order) (*Process, error) {
	o.Dir, o.tee, o.long = l.options.Dir, l.options.Tee, l.options.LongOutput
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errors.New("cannot start the command: the session has stopped")
	}
	if _, err := os.Stat(l.options.Dir); err != nil {
		return nil, fmt.Errorf("cannot start the command without its folder: %w", err)
	}
	policy, key := l.options.Policy(), ""
	if policy != nil {
		key = fmt.Sprintf("%t %q", policy.Offline, policy.Writable)
	}
	if l.sites[key] == nil {
		s, err := newSite(l.options.Environment(), policy)
		if err != nil {
			return nil, fmt.Errorf("cannot start the command: %w", err)
		}
		l.sites[key] = s
	}
	p, err := start(l.sites[key], o)
	if err != nil {
		return nil, fmt.Errorf("cannot start the command: %w", err)
	}
	maps.DeleteFunc(l.running, func(p *Process, _ bool) bool { return !p.Running() })
	l.running[p] = true
	return p, nil
}

// Result is how a command ended.
type Result struct {
	ExitCode int // 128 plus the signal's number, if one ended it
	// Output is standard output and error as they came, in valid UTF-8 and
	// without terminal codes. Long output loses its middle, and says so.
	Output              string
	TimedOut, Cancelled bool
	Duration            time.Duration
}

// Run runs a command to its end. When ctx ends or a timeout above zero passes,
// it kills the command and returns the output so far. The error is nil unless
// the command could not be started.
func (l *Launcher) Run(ctx context.Context, command string, timeout time.Duration) (Result, error) {
	select {
	case <-ctx.Done():
		return Result{ExitCode: exitKilled, Cancelled: true}, nil
	default:
	}
	p, err := l.Start(command)
	if err != nil {
		return Result{}, err
	}
	if m, watched := ctx.Value(monitorKey{}).(*Monitor); watched {
		m.latest.Store(p)
		defer m.latest.CompareAndSwap(p, nil)
	}
	return p.await(ctx, timeout), nil
}

// Close ends every command and waits until they are gone.
func (l *Launcher) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	for p := range l.running {
		p.Stop()
	}
	for _, s := range l.sites {
		s.close()
	}
	clear(l.sites)
}

// TrySandbox runs a command that does nothing, confined, to see that it can be.
func TrySandbox(ctx context.Context, hidden []string) error {
	dir, err := os.MkdirTemp("", "belay-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	l := NewLauncher(Options{Dir: dir, Sandbox: &sandbox.Policy{Workspace: dir, Hidden: hidden}})
	defer l.Close()
	result, err := l.Run(ctx, "exit 0", time.Minute)
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("the shell does not start in the sandbox: %s", result.Output)
	}
	return err
}
