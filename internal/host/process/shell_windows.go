package process

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/windows"
)

// probeTimeout allows for PowerShell's first start after a boot.
const probeTimeout = 20 * time.Second

// findShell prefers Git's bash, which models know best, and then PowerShell.
func findShell() shell {
	for _, s := range slices.Concat(gitBashes(), powerShells()) {
		if s.works() {
			return s
		}
	}
	return shell{"cmd", []string{cmdPath()}}
}

// cmdPath is a full path, or a cmd.exe in the workspace would be run.
func cmdPath() string {
	system, _ := windows.GetSystemDirectory()
	return filepath.Join(cmp.Or(system, `C:\Windows\System32`), "cmd.exe")
}

// gitBashes looks only beside Git: the bash on PATH may be the WSL launcher,
// which would run commands on another system.
func gitBashes() (found []shell) {
	var installs []string
	if git, err := exec.LookPath("git"); err == nil {
		installs = append(installs, filepath.Join(git, `..\..`), filepath.Join(git, `..\..\..`))
	}
	installs = append(installs, os.ExpandEnv(`${ProgramFiles}\Git`), os.ExpandEnv(`${LocalAppData}\Programs\Git`))
	for _, dir := range installs {
		if path, err := exec.LookPath(filepath.Join(dir, `bin\bash.exe`)); err == nil {
			found = append(found, shell{"bash", []string{path, "-c"}})
		}
	}
	return found
}

func powerShells() (found []shell) {
	const useUTF8 = "[Console]::OutputEncoding = [Text.UTF8Encoding]::new();"
	names := map[string]string{
		"pwsh":       "PowerShell (pwsh)",
		"powershell": "Windows PowerShell 5.1, which has no && or ||",
	}
	for _, program := range []string{"pwsh", "powershell"} {
		if path, err := exec.LookPath(program); err == nil {
			// The default policy refuses every script, and npm is one.
			found = append(found, shell{
				names[program],
				[]string{
					path, "-NoLogo", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", useUTF8,
				},
			})
		}
	}
	return found
}

// works reports whether the shell runs a command and gives its exit code. One
// may be blocked by policy, or be a stub that would pass every check.
func (s shell) works() bool {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, s.argv[0], slices.Concat(s.argv[1:], []string{"exit 7"})...)
	cmd.Env, cmd.SysProcAttr = bareEnvironment(), detached()
	_ = cmd.Run() // the exit code says it all
	return cmd.ProcessState.ExitCode() == 7
}

// deliver makes sure that a command for this shell arrives as it was written.
// Only PowerShell follows Windows' usual rules of quoting.
func (s shell) deliver(cmd *exec.Cmd) {
	last := len(cmd.Args) - 1
	if !slices.Equal(cmd.Args[:last], s.argv) {
		return
	}
	switch command := cmd.Args[last]; s.name {
	case "cmd":
		cmd.SysProcAttr.CmdLine = fmt.Sprintf(`"%s" /d /s /c "%s"`, cmd.Path, command)
	case "bash": // which would halve the backslashes in an argument
		cmd.Args = slices.Concat(s.argv, []string{`eval "unset BELAY_COMMAND; $BELAY_COMMAND"`})
		cmd.Env = override(cmd.Env, "BELAY_COMMAND="+command)
	}
}
