package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// say prints one line of the runner's own.
func say(format string, args ...any) { fmt.Fprintf(os.Stderr, "==> "+format+"\n", args...) }

// command is a program to run.
type command struct {
	args []string
	dir  string
	env  []string // added to the runner's own
}

func cmd(args ...string) command { return command{args: args} }

func (c command) in(dir string) command {
	c.dir = dir
	return c
}

func (c command) with(env ...string) command {
	c.env = append(c.env[:len(c.env):len(c.env)], env...)
	return c
}

func (c command) String() string { return strings.Join(c.args, " ") }

// prepare returns the process, not yet started. When ctx ends it is interrupted
// first, so that it can end its own children.
func (c command) prepare(ctx context.Context) *exec.Cmd {
	process := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	process.Dir = c.dir
	process.Env = append(process.Environ(), c.env...)
	process.Stderr = os.Stderr
	process.WaitDelay = 10 * time.Second
	if runtime.GOOS != "windows" {
		process.Cancel = func() error { return process.Process.Signal(os.Interrupt) }
	}
	return process
}

func (c command) run(ctx context.Context) error {
	process := c.prepare(ctx)
	process.Stdout = os.Stderr
	return c.explain(process.Run())
}

// output runs the command and returns its standard output, even if it fails.
func (c command) output(ctx context.Context) ([]byte, error) {
	out, err := c.prepare(ctx).Output()
	return out, c.explain(err)
}

func (c command) explain(err error) error {
	if err != nil {
		return fmt.Errorf("`%s` failed: %w", c, err)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// find returns the path of the first of these programs that is installed, or "".
func find(programs ...string) string {
	for _, program := range programs {
		if path, err := exec.LookPath(program); err == nil {
			return path
		}
	}
	return ""
}

// executable adds the system's suffix to a program's path.
func executable(path string) string {
	if runtime.GOOS == "windows" {
		return path + ".exe"
	}
	return path
}
