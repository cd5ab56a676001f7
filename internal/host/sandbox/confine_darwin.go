package sandbox

import (
	"fmt"
	"os"
	"os/exec"
)

// probe runs a command under a whole profile. That fails if Belay is itself in
// a sandbox, or if this version of macOS does not know one of the rules.
func probe() error {
	argv := Plan{Temp: os.TempDir()}.seatbeltCommand([]string{"/usr/bin/true"})
	if output, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("commands cannot be confined, because sandbox-exec fails: %w: %.200q", err, output)
	}
	return nil
}

type kernelPlan struct{}

func (*kernelPlan) fit(bool) {}

// Start starts the process that will call Confine.
func (Plan) Start(cmd *exec.Cmd) error { return cmd.Start() }

// Confine leaves the calling process as it is. Command does the confining.
func (Plan) Confine() error { return nil }

// Command returns the arguments that run argv confined.
func (p Plan) Command(argv []string) []string { return p.seatbeltCommand(argv) }

func describe() []string {
	return []string{
		"They cannot use the keychain, open apps, stop your other programs or connect to their local sockets, such " +
			"as ssh-agent or Docker. Sockets in a command's own temporary folder work.",
		"They cannot change the hooks or the settings of the workspace's Git repository, but can change those of its " +
			"submodules.",
		"With the network off, they still reach every server on this computer.",
	}
}
