package process

import (
	"os"
	"os/exec"
	"slices"
)

// Detached returns Belay itself as a command that will outlive this process and its terminal.
func Detached(args ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, args...)
	cmd.SysProcAttr = detached()
	return cmd, nil
}

// Has reports whether a program is installed.
func (l *Launcher) Has(program string) bool {
	_, err := l.find(program)
	return err == nil
}

// Release starts a program of the user's own, such as their editor, and lets it outlive Belay.
func (l *Launcher) Release(argv []string) error {
	path, err := l.find(argv[0])
	if err != nil {
		return err
	}
	cmd := exec.Command(path, argv[1:]...)
	cmd.SysProcAttr = detached()
	// Or a terminal inside the editor could not act for the user.
	cmd.Env = slices.DeleteFunc(l.options.Environment(), func(variable string) bool {
		return nameOf(variable) == agentMarker || nameOf(variable) == "PWD"
	})
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // only so that it leaves no zombie
	return nil
}
