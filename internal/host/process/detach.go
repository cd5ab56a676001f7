package process

import (
	"os"
	"os/exec"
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
