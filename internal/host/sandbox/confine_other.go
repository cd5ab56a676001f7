//go:build !linux && !darwin

package sandbox

import (
	"errors"
	"os/exec"
)

func probe() error {
	return errors.New("commands can be confined only on Linux and macOS")
}

type kernelPlan struct{}

func (*kernelPlan) fit(bool) {}

// Start starts the process that will call Confine.
func (Plan) Start(cmd *exec.Cmd) error { return cmd.Start() }

// Confine fails: this system has no sandbox.
func (Plan) Confine() error { return Available() }

// Command returns argv as it is.
func (Plan) Command(argv []string) []string { return argv }

func describe() []string { return nil }
