package process

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"belay/internal/base/diag"
)

// loginTimeout allows for a profile with several version managers, just after a boot.
const loginTimeout = 15 * time.Second

// fromDesktop is settled before AdoptLogin changes what it looks at.
var fromDesktop = runtime.GOOS != "windows" && lacksSetup(os.Environ())

// AdoptLogin gives this process the login shell's environment, unless a terminal, a script
// or CI has set one up. It must be called before anything reads a variable.
func AdoptLogin() {
	if !fromDesktop {
		return
	}
	env, _ := login() // LoginFailure tells of it
	inherited := os.Getenv("PATH")
	for _, variable := range env {
		if name, value, _ := strings.Cut(variable, "="); !slices.Contains(homeVariables, name) {
			diag.Dropped("setting a variable of the login shell's", os.Setenv(name, value))
		}
	}
	diag.Dropped("setting PATH", os.Setenv("PATH", extendPath(extendPath("", env.Get("PATH")), inherited)))
}

// homeVariables say where Belay's data lies, which must not depend on whether a shell
// answers in time. Only commands get the login shell's.
var homeVariables = []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME"}

// withLogin adds to a command's environment what AdoptLogin has not given to Belay.
func withLogin(env Environment) Environment {
	shell, _ := login()
	for _, name := range homeVariables {
		if value := shell.Get(name); fromDesktop && value != "" {
			env = override(env, name+"="+value)
		}
	}
	return override(env, "PATH="+searchPath())
}

// searchPath has the login shell's folders after Belay's own, so that an activated
// virtual environment still wins.
func searchPath() string {
	shell, _ := login()
	return extendPath(os.Getenv("PATH"), shell.Get("PATH"))
}

func extendPath(first, second string) string {
	dirs := filepath.SplitList(first)
	for _, dir := range filepath.SplitList(second) {
		if filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

// LoginFailure says why Belay lacks the user's environment, if it needed the login shell's.
func LoginFailure() error {
	if !fromDesktop {
		return nil
	}
	if _, err := login(); err != nil {
		return fmt.Errorf("Commands may lack your PATH and variables, because %w. "+
			"Mend its profile and restart Belay, or start Belay from a terminal.", err)
	}
	return nil
}

// Warm starts to read the login shell's environment, so that the first command need
// not wait for it.
func Warm() {
	go func() {
		defer diag.Recover(context.Background())
		_, _ = login()
	}()
}

// defaultFolders are those that systems put on PATH without the user's doing.
var defaultFolders = []string{
	"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin", "/usr/games", "/usr/local/games",
	"/snap/bin", "/var/lib/snapd/snap/bin", "/var/lib/flatpak/exports/bin",
	"/usr/bin/site_perl", "/usr/bin/vendor_perl", "/usr/bin/core_perl",
}

// lacksSetup reports whether env is what the Dock, a launcher or a service manager gives.
func lacksSetup(env Environment) bool {
	// The mark also keeps a Belay that the profile runs from starting the shell again.
	if env.Get(agentMarker) != "" || env.Get("CI") != "" {
		return false
	}
	if env.Get("GIO_LAUNCHED_DESKTOP_FILE_PID") == strconv.Itoa(os.Getpid()) {
		return true // GNOME and its kin have read .profile, but not .bashrc or .zshrc
	}
	home := env.Get("HOME")
	defaults := slices.Concat(defaultFolders, []string{filepath.Join(home, ".local/bin"), filepath.Join(home, "bin")})
	hasOwnFolder := slices.ContainsFunc(filepath.SplitList(env.Get("PATH")), func(dir string) bool {
		return !slices.Contains(defaults, filepath.Clean(dir))
	})
	inTerminal := env.Get("TERM") != "" && env.Get("TERM") != "dumb"
	return !hasOwnFolder && !inTerminal
}

// login returns the variables that the user's login shell sets or changes.
var login = sync.OnceValues(func() (Environment, error) {
	if runtime.GOOS == "windows" {
		return nil, nil
	}
	env := bareEnvironment()
	if fromDesktop { // a profile decides by what it finds, such as whether to start an ssh-agent
		env = override(os.Environ(), agentMarker+"=1", "TERM=dumb")
	}
	return readLogin(cmp.Or(os.Getenv("SHELL"), "/bin/sh"), env, loginTimeout)
})

func readLogin(shell string, given []string, timeout time.Duration) (Environment, error) {
	s, err := newSite(given, nil)
	if err != nil {
		return nil, err
	}
	defer s.close()
	// A Result's output would be cleaned and cut.
	reader, writer := io.Pipe()
	printed := make(chan []byte, 1)
	go func() {
		defer diag.Recover(context.Background())
		kept, _ := io.ReadAll(io.LimitReader(reader, maxAnswer))
		printed <- kept
		_, _ = io.Copy(io.Discard, reader)
	}()
	defer writer.Close()
	// The shell is interactive because version managers hook into .bashrc and
	// .zshrc. The markers set the answer apart from whatever those print, and
	// the inner sh makes the command mean the same in fish.
	const marker = "belay-login-environment:"
	const command = `/bin/sh -c 'printf ` + marker + `; /usr/bin/env -0 && printf ` + marker + `'`
	p, err := start(s, order{Dir: "/", Argv: []string{shell, "-i", "-l", "-c", command}, tee: writer})
	if err != nil {
		return nil, fmt.Errorf("your login shell cannot be started: %w", err)
	}
	result := p.await(context.Background(), timeout)
	_ = writer.Close()
	_, answer, _ := strings.Cut(string(<-printed), marker)
	answer, _, complete := strings.Cut(answer, "\x00"+marker)
	switch {
	case complete:
		return setByProfile(strings.Split(answer, "\x00"), given), nil
	case result.TimedOut:
		return nil, fmt.Errorf("your login shell, %s, did not start within %s", shell, timeout)
	}
	return nil, fmt.Errorf("your login shell, %s, exited with code %d before it ran a command", shell, result.ExitCode)
}

// setByProfile leaves out what the shell was given, and what holds only for that shell.
func setByProfile(env Environment, given []string) Environment {
	passing := []string{"_", "PWD", "OLDPWD", "SHLVL", "TERM", "HOME", "GPG_TTY"}
	// An agent that the profile started has ended with the shell.
	if pid, err := strconv.Atoi(env.Get("SSH_AGENT_PID")); err == nil && !isRunning(pid) {
		passing = append(passing, "SSH_AGENT_PID", "SSH_AUTH_SOCK")
	}
	return slices.DeleteFunc(env, func(variable string) bool {
		name := nameOf(variable)
		return slices.Contains(given, variable) || slices.Contains(passing, name) ||
			name == "BELAY_HOME" || strings.HasPrefix(name, treeMarker)
	})
}

func isRunning(pid int) bool {
	p, err := os.FindProcess(pid)
	return err == nil && p.Signal(syscall.Signal(0)) == nil
}
