// Package git owns what Belay knows of Git: running it safely, finding a repository,
// and reading its state. What snapshots need of it (Top, Dir, Tracked and the ignore
// rules) starts no process, and works with no Git installed.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/host/process"
)

// safeOptions turn off the programs that Git finds without a setting of their
// own, and the features that would start one.
var safeOptions = []string{
	"--no-pager", "--no-optional-locks",
	"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=",
	"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "submodule.recurse=false",
	"-c", "log.showSignature=false", "-c", "commit.gpgSign=false", "-c", "tag.gpgSign=false",
	"-c", "core.quotePath=false", "-c", "color.ui=false",
}

// programSettings matches the settings that name a program or insist on one.
const programSettings = `^(filter\..*|diff\.(external|.*\.(command|textconv))|merge\..*\.driver|gpg\..*(program|command)|hook\..*\.command|core\.alternaterefscommand)$`

// subcommandOptions do without those programs where Git would otherwise fail,
// and keep out of submodules, which have settings of their own.
var subcommandOptions = map[string][]string{
	"status": {"--ignore-submodules=dirty"},
	"diff":   {"--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", "--submodule=short"},
	"log":    {"--no-ext-diff", "--no-textconv", "--submodule=short"},
	"show":   {"--no-ext-diff", "--no-textconv", "--submodule=short"},
}

// Run runs one of Belay's own Git commands in dir and returns its standard
// output. The first argument is the subcommand. The agent can write the
// repository's settings and Git runs unconfined here, so no program that they
// name is run, and no remote is contacted.
func Run(ctx context.Context, dir string, args ...string) (string, error) {
	return RunWithInput(ctx, dir, "", args...)
}

// Line is Run without the last line end.
func Line(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := Run(ctx, dir, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// RunWithInput is Run for a command that reads its standard input.
func RunWithInput(ctx context.Context, dir, input string, args ...string) (string, error) {
	return runSafely(ctx, dir, input, nil, args)
}

// runOnIndexCopy is Run for `git diff`, which writes the index when files' times have changed.
func runOnIndexCopy(ctx context.Context, dir string, args ...string) (string, error) {
	temp, err := os.MkdirTemp("", "belay-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(temp)
	index, copied := filepath.Join(Dir(dir), "index"), filepath.Join(temp, "index")
	if info, err := os.Stat(index); err == nil && info.Mode().IsRegular() {
		// Git trusts the times of only those files that are older than the index.
		err := errors.Join(os.WriteFile(copied, []byte(disk.ReadStart(index, info.Size())), 0o600),
			os.Chtimes(copied, info.ModTime(), info.ModTime()))
		if err != nil {
			return "", err
		}
	}
	return runSafely(ctx, dir, "", []string{"GIT_INDEX_FILE=" + copied}, args)
}

func runSafely(ctx context.Context, dir, input string, env, args []string) (string, error) {
	if len(args) == 0 {
		return "", errors.New("git needs a subcommand")
	}
	blanks, err := blankPrograms(ctx, dir)
	if err != nil {
		return "", fmt.Errorf("git config: %w", err)
	}
	whole := slices.Concat(safeOptions, blanks, args[:1], subcommandOptions[args[0]], args[1:])
	out, err := run(ctx, dir, input, whole, env...)
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return out, nil
}

// blankPrograms returns options that empty each of the programSettings in
// force. Git has no switch for all filters, so their names must be asked for.
func blankPrograms(ctx context.Context, dir string) ([]string, error) {
	names, err := run(ctx, dir, "", []string{
		"--no-pager", "config", "--null", "--name-only", "--get-regexp", programSettings,
	})
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return nil, nil // there are none
	}
	if err != nil {
		return nil, err
	}
	var options []string
	for name := range strings.SplitSeq(strings.TrimSuffix(names, "\x00"), "\x00") {
		if strings.Contains(name, "=") {
			return nil, fmt.Errorf("the setting %q cannot be turned off", name)
		}
		options = append(options, "-c", name+"=")
	}
	return options, nil
}

func run(ctx context.Context, dir, input string, args []string, env ...string) (string, error) {
	program := process.Program{Argv: append([]string{"git"}, args...), Env: append(env, "GIT_ALLOW_PROTOCOL=none")}
	return process.Output(ctx, dir, program, input)
}
