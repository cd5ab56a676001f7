package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"belay/internal/event"
	"belay/internal/permission"
)

const shellDescription = "Run a command. Each starts afresh in the workspace, with no terminal and no input, and whatever it started ends with it. Long output loses its middle."

const (
	defaultTimeoutSeconds = 120
	maxTimeoutSeconds     = 1800
)

type shell struct {
	Command        string  `json:"command"`
	TimeoutSeconds float64 `json:"timeout_seconds,omitempty" jsonschema:"Default 120, at most 1800"`
	Background     bool    `json:"background,omitempty" jsonschema:"Keep it running as a job, such as a server, with no timeout"`
}

func (s shell) subject() string { return s.Command }

func (s shell) prepare(b *Box, _ Session) (Action, error) {
	if err := notBlank("command", s.Command); err != nil {
		return Action{}, err
	}
	if s.TimeoutSeconds < 0 {
		return Action{}, errors.New("timeout_seconds must not be negative")
	}
	if s.Background {
		return answer(permission.Execute, func(context.Context) (string, error) { return s.start(b) }), nil
	}
	return act(permission.Execute, func(ctx context.Context) (event.Receipt, error) { return s.run(ctx, b) }), nil
}

func (s shell) start(b *Box) (string, error) {
	id, err := b.jobs.start(b.shell, s.Command)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Started %s. Use the job tool to read its output or stop it.", id), nil
}

func (s shell) run(ctx context.Context, b *Box) (event.Receipt, error) {
	seconds := min(cmp.Or(s.TimeoutSeconds, defaultTimeoutSeconds), maxTimeoutSeconds)
	timeout := max(time.Duration(seconds*float64(time.Second)), time.Millisecond)
	result, err := b.shell.Run(ctx, s.Command, timeout)
	if err != nil {
		return event.Receipt{}, err
	}
	var receipt event.Receipt
	var ending string
	switch {
	case result.Cancelled:
		receipt.Outcome, ending = event.Interrupted, "[Interrupted. It may have done part of its work.]"
	case result.TimedOut:
		receipt.Outcome, ending = event.Failed, fmt.Sprintf("[Timed out after %g s and was killed. If it needs longer, raise timeout_seconds or set background.]", seconds)
	case result.ExitCode != 0:
		receipt.Outcome, receipt.ExitCode, ending = event.Failed, &result.ExitCode, fmt.Sprintf("[Exit code %d.]", result.ExitCode)
	default:
		receipt.Outcome, receipt.ExitCode = event.OK, &result.ExitCode
	}
	receipt.Output = cmp.Or(b.commandReport(result.Output, ending), "[No output. Exit code 0.]")
	return receipt, nil
}

// refusals are how programs report what the sandbox stops, in lower case.
var refusals = []string{"permission denied", "operation not permitted", "eacces"}

// commandReport puts Belay's own lines after a command's output.
func (b *Box) commandReport(output, ending string) string {
	lines := []string{strings.TrimRight(output, "\n"), ending}
	lower := strings.ToLower(output)
	if b.shell.Confined() && slices.ContainsFunc(refusals, func(r string) bool { return strings.Contains(lower, r) }) {
		lines = append(lines, "[The sandbox may be the reason: a command can write only to the workspace, $TMPDIR and build caches, and signal only its own processes.]")
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}
