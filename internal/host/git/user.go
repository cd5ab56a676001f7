package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"belay/internal/host/process"
)

// userTimeout leaves room for a hook that runs a whole suite, and for a slow push.
const userTimeout = 30 * time.Minute

// User runs programs as the user would in a terminal: with their environment, and so with their
// identity, keys and logins. Only what the user has asked for goes through it.
type User struct{ launcher *process.Launcher }

// AsUser returns a User that works in dir. The caller closes it.
func AsUser(dir string) User {
	options := process.Options{Dir: dir, AsUser: true, Env: []string{"GIT_TERMINAL_PROMPT=0", "GH_PROMPT_DISABLED=1"}}
	return User{process.NewLauncher(options)}
}

// Close ends whatever is still running.
func (u User) Close() { u.launcher.Close() }

// Has reports whether a program is installed.
func (u User) Has(program string) bool { return u.launcher.Has(program) }

// Command is one run of a program.
type Command struct {
	Argv  []string
	Env   []string
	Input string
}

// Run returns a program's standard output, and what it printed as errors. If it fails, the
// error ends with the last of both.
func (u User) Run(ctx context.Context, c Command) (output, remarks string, err error) {
	output, result, err := u.launcher.Ask(ctx, process.Program{Argv: c.Argv, Env: c.Env}, []byte(c.Input), userTimeout)
	switch {
	case err != nil:
		return "", "", err
	case ctx.Err() != nil:
		return "", "", ctx.Err()
	case result.TimedOut:
		return "", "", fmt.Errorf("%s was stopped after %s", c.Argv[0], userTimeout)
	case result.ExitCode != 0:
		lines := strings.Split(strings.TrimSpace(output+result.Output), "\n")
		return "", "", fmt.Errorf("%s exited with %d:\n%s", c.Argv[0], result.ExitCode,
			strings.Join(lines[max(0, len(lines)-30):], "\n"))
	}
	return strings.TrimSpace(output), result.Output, nil
}

// WithoutPrograms returns the options with which Git runs no hook, nor any program that the
// settings of the repository around dir name.
func WithoutPrograms(ctx context.Context, dir string) ([]string, error) {
	blanks, err := blankPrograms(ctx, dir)
	return slices.Concat(safeOptions, blanks), err
}
