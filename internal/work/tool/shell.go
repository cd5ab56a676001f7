package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"belay/internal/base/secret"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/extend/hook"
	"belay/internal/host/process"
)

var shellTool = define[shell](Descriptor{
	Name: "shell", Doing: "running", Kind: ExecuteKind, Effect: permission.Execute, maxOutput: maxCommandBytes,
	Description: "Run a command. Each starts afresh in the workspace, with no terminal and no input, and whatever " +
		"it started ends with it. Long output is cut, and saved whole in a file.",
	Hook: hook.Dialect{
		Name:   "Bash",
		Fields: map[string]string{"background": "run_in_background", "unsandboxed": "dangerouslyDisableSandbox"},
	},
})

const (
	defaultTimeoutSeconds = 120
	maxTimeoutSeconds     = 1800
)

type shell struct {
	Command        string  `json:"command"`
	TimeoutSeconds float64 `json:"timeout_seconds,omitempty" jsonschema:"Default 120, at most 1800"`
	Background     bool    `json:"background,omitempty" jsonschema:"Keep it running as a job, such as a server, with no timeout"`
	Unsandboxed    bool    `json:"unsandboxed,omitempty" jsonschema:"Ask the user to run it outside the sandbox, after that has stopped it"`
}

func (s shell) subject() string { return s.Command }

// paths takes each word of the command as one.
func (s shell) paths() []string {
	return strings.FieldsFunc(s.Command, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(`"';&|<>()=`, r)
	})
}

func (s shell) prepare(b *Box, _ Session) (Action, error) {
	if err := notBlank("command", s.Command); err != nil {
		return Action{}, err
	}
	if s.TimeoutSeconds < 0 {
		return Action{}, errors.New("timeout_seconds must not be negative")
	}
	if err := refusePlaceholder(s.Command); err != nil {
		return Action{}, err
	}
	launcher := b.shell
	if s.Unsandboxed {
		launcher = b.free
	}
	action := s.with(b, launcher)
	action.Unsandboxed = s.Unsandboxed && b.shell.Confined()
	action.Confined, action.With = launcher.Confined(), func(other *process.Launcher) Action { return s.with(b, other) }
	return action, nil
}

// refusePlaceholder is for calls that Belay cannot follow. They might write the
// placeholder over the secret or, if it were turned back, send the secret anywhere.
func refusePlaceholder(text string) error {
	placeholder := secret.FirstPlaceholder(text)
	if placeholder == "" {
		return nil
	}
	return fmt.Errorf("this was not run: %s only stands for a secret, and would be used as it is. To change the file "+
		"that holds it, use edit_file or write_file, which keep the value. To use the secret, have the command "+
		"read its variable or file", placeholder)
}

func (s shell) with(b *Box, launcher *process.Launcher) Action {
	if s.Background {
		return act(func(context.Context) (event.Receipt, error) { return s.start(b, launcher) })
	}
	return act(func(ctx context.Context) (event.Receipt, error) { return s.run(ctx, launcher) })
}

func (s shell) start(b *Box, launcher *process.Launcher) (event.Receipt, error) {
	id, err := b.jobs.start(launcher, s.Command)
	if err != nil {
		return event.Receipt{}, err
	}
	started := fmt.Sprintf("Started %s. Use the job tool to read its output or stop it.", id)
	return event.Receipt{Outcome: event.OK, Output: started, Job: string(id)}, nil
}

func (s shell) run(ctx context.Context, launcher *process.Launcher) (event.Receipt, error) {
	seconds := min(cmp.Or(s.TimeoutSeconds, defaultTimeoutSeconds), maxTimeoutSeconds)
	timeout := max(time.Duration(seconds*float64(time.Second)), time.Millisecond)
	result, err := launcher.Run(ctx, s.Command, timeout)
	if err != nil {
		return event.Receipt{}, err
	}
	var receipt event.Receipt
	var ending string
	switch {
	case result.Cancelled:
		receipt.Outcome, ending = event.Interrupted, "[Interrupted. It may have done part of its work.]"
	case result.TimedOut:
		receipt.Outcome = event.Failed
		ending = fmt.Sprintf(
			"[Timed out after %g s and was killed. If it needs longer, raise timeout_seconds or set background.]",
			seconds)
	case result.ExitCode != 0:
		receipt.Outcome = event.Failed
		receipt.ExitCode = &result.ExitCode
		ending = fmt.Sprintf("[Exit code %d.]", result.ExitCode)
	default:
		receipt.Outcome, receipt.ExitCode = event.OK, &result.ExitCode
	}
	failed := receipt.Outcome == event.Failed
	receipt.Output = cmp.Or(commandReport(launcher, result.Output, ending, failed), "[No output. Exit code 0.]")
	return receipt, nil
}

// commandReport puts Belay's own lines after a command's output.
func commandReport(launcher *process.Launcher, output, ending string, failed bool) string {
	lines := []string{strings.TrimRight(output, "\n"), ending}
	if failed {
		// The cause is at an end of a long output, which would be slow to search.
		const half = maxCommandBytes / 2
		ends := output[:min(len(output), half)] + output[max(min(len(output), half), len(output)-half):]
		if why := launcher.Explain(ends); why != "" {
			lines = append(lines,
				"["+why+" If the command cannot do without, run it again with unsandboxed, which asks the user.]")
		}
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}
