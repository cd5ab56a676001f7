// Package sandbox confines commands. A confined command writes only to the
// workspace, its repository, temporary folders and build caches. It can neither
// read nor write Belay's home or the user's credentials, nor connect to other
// programs' local sockets, and may be kept off the network.
//
// Belay makes a Plan from a Policy. On Linux a child process then confines
// itself to that plan, and on macOS each command is started under it.
// Everything that they start inherits the limits.
package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"belay/internal/base/diag"
)

const macOS = "darwin"

// Policy says what confined commands may touch.
type Policy struct {
	Workspace string   // an absolute path with its links resolved
	Hidden    []string // Belay's home folders, which need not exist yet
	Offline   bool
	// Writable holds further folders, absolute or starting with ~/. Naming a
	// credential folder opens it; naming one above it does not.
	Writable []string

	// A private copy of a project lies in a hidden folder, and has more to it than
	// the workspace. These parts are open all the same: Own to write, Readable to read.
	Own, Readable []string
}

// Available returns nil if this system can confine commands, or else says why
// it cannot.
func Available() error { return available() }

var available = sync.OnceValue(probe)

// Plan is a Policy worked out for this system.
type Plan struct {
	Writable []string
	Hidden   []string
	Readable []string // in hidden folders
	// Temp is a folder that commands are given as TMPDIR, because the usual
	// one holds a hidden folder or, on macOS, other programs' sockets. It is
	// empty when the usual one serves.
	Temp    string
	Offline bool

	// Env holds the variables that commands need in the sandbox, as NAME=VALUE.
	Env []string `json:"-"`

	Git []string // macOS: the Git folders that commands can write to

	kernelPlan
}

// devices are those that ordinary programs write to.
var devices = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
	"/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm", "/dev/mqueue",
}

// Plan works out the policy for commands that will run with the environment
// env. It creates the caches of installed build tools, since a confined tool
// could not. The caller closes the plan once the commands have ended.
func (p Policy) Plan(env []string) (Plan, error) {
	plan, err := p.planFor(runtime.GOOS, parseVariables(env))
	if err == nil {
		plan.fit(p.Offline)
	}
	return plan, err
}

func (p Policy) planFor(system string, vars variables) (Plan, error) {
	plan := Plan{Offline: p.Offline, Readable: p.Readable}
	for _, dir := range p.Hidden {
		hidden, err := RealPath(dir)
		if err != nil {
			return Plan{}, fmt.Errorf("cannot find Belay's home: %w", err)
		}
		plan.Hidden = append(plan.Hidden, hidden)
	}
	if hidden := plan.exposedBy(p.Workspace); hidden != "" {
		return Plan{}, fmt.Errorf(
			"the workspace %s holds Belay's home, %s, so commands cannot be kept out of it. "+
				"Choose a smaller workspace, or move the home with BELAY_HOME", p.Workspace, hidden)
	}
	further := slices.DeleteFunc(p.further(vars["HOME"]), plan.hides)
	present, absent := credentials(system, vars, p.Workspace, further)
	plan.Hidden = append(plan.Hidden, present...)

	usualTemp := vars.or("TMPDIR", "/tmp")
	for _, path := range slices.Concat(devices, []string{"/tmp", "/var/tmp", usualTemp, p.Workspace}, p.Own) {
		plan.allow(path)
	}
	for _, dir := range further {
		if !plan.covers(dir) { // a rule needs its folder, which a command could not make
			diag.Dropped("making a writable folder", os.MkdirAll(dir, 0o750))
		}
		plan.allowAround(dir)
	}
	repository := slices.DeleteFunc(gitFolders(p.Workspace, vars["HOME"]), func(dir string) bool {
		// A repository around Belay's home is not that of a copy inside it.
		return (plan.hides(dir) || plan.hides(p.Workspace)) && !plan.coversName(dir)
	})
	store, storeVariables := pnpmStore(system, vars, p.Workspace)
	for _, dir := range slices.Concat(
		repository, cacheFolders(system, vars, store), projectCaches(p.Workspace, vars["HOME"]),
	) {
		plan.allow(dir)
	}
	plan.Env = storeVariables
	if system != macOS { // headless Chromium makes its passing profile beside the user's own, which is closed
		plan.Env = append(
			plan.Env,
			"CHROME_CONFIG_HOME="+filepath.Join(usualTemp, "belay-chromium-"+strconv.Itoa(os.Getuid())),
		)
	}

	var err error
	if system == macOS {
		plan.Git, plan.Env = repository, append(plan.Env, seatbeltVariables(vars, p.Offline)...)
		err = plan.makeTemp("/tmp") // the usual one's path leaves no room for a socket's name
	} else if plan.exposedBy(usualTemp) != "" {
		err = plan.makeTemp(usualTemp)
	}
	// Credentials that do not exist yet are no reason to close a folder.
	plan.Hidden = append(plan.Hidden, slices.DeleteFunc(absent, plan.coversName)...)
	return plan, err
}

func (p *Plan) makeTemp(parent string) error {
	temp, err := os.MkdirTemp(parent, "belay-")
	if err != nil {
		return fmt.Errorf("cannot make a temporary folder for commands: %w", err)
	}
	p.Temp = resolved(temp)
	p.allow(p.Temp)
	p.Env = append(p.Env, "TMPDIR="+p.Temp, "TMP="+p.Temp, "TEMP="+p.Temp)
	return nil
}

// seatbeltVariables steer tools round what macOS' sandbox refuses.
func seatbeltVariables(vars variables, offline bool) []string {
	// Cargo's own Git checks certificates through the keychain's service.
	env := []string{"CARGO_NET_GIT_FETCH_WITH_CLI=" + vars.or("CARGO_NET_GIT_FETCH_WITH_CLI", "true")}
	if offline { // Java's usual sockets give 127.0.0.1 in a form that is not taken for localhost
		env = append(
			env,
			strings.TrimSpace("JAVA_TOOL_OPTIONS=-Djava.net.preferIPv4Stack=true "+vars["JAVA_TOOL_OPTIONS"]),
		)
	}
	return env
}

// further lists the user's writable folders, each before those beneath it.
func (p Policy) further(home string) []string {
	var dirs []string
	for _, dir := range p.Writable {
		if dir == "~" || strings.HasPrefix(dir, "~/") {
			dir = home + dir[1:]
		}
		if filepath.IsAbs(dir) {
			dirs = append(dirs, filepath.Clean(dir))
		}
	}
	slices.Sort(dirs)
	return dirs
}

// Close removes the plan's own temporary folder.
func (p Plan) Close() error { return os.RemoveAll(p.Temp) }

// allow makes path writable if it exists and that exposes nothing hidden:
// Landlock cannot carve a folder out of an allowed one.
//
// A path inside a writable folder gets no rule of its own. An earlier command
// may have put a link in its place, and the rule would follow that link.
func (p *Plan) allow(path string) {
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) || p.covers(path) {
		return
	}
	if target, err := filepath.EvalSymlinks(path); err == nil && p.exposedBy(target) == "" {
		p.Writable = append(p.Writable, target)
	}
}

// allowAround makes dir writable or, if it holds something hidden, the folders
// in it that do not.
func (p *Plan) allowAround(dir string) {
	if p.exposedBy(dir) == "" {
		p.allow(dir)
		return
	}
	if p.covers(dir) || slices.Contains(p.Hidden, resolved(dir)) {
		return
	}
	entries, _ := os.ReadDir(dir) // what cannot be listed stays closed
	for _, entry := range entries {
		if entry.IsDir() {
			p.allowAround(filepath.Join(dir, entry.Name()))
		}
	}
}

// covers reports whether path is writable, by its name or by where its parent
// really lies.
func (p *Plan) covers(path string) bool {
	return p.coversName(path) || p.coversName(filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path)))
}

func (p *Plan) coversName(path string) bool {
	return slices.ContainsFunc(p.Writable, func(dir string) bool { return Contains(dir, path) })
}

// hides reports whether path is hidden or lies in a hidden folder.
func (p Plan) hides(path string) bool {
	path = resolved(path)
	return slices.ContainsFunc(p.Hidden, func(hidden string) bool { return Contains(hidden, path) })
}

// exposedBy returns a hidden folder that lies in dir, or "".
func (p Plan) exposedBy(dir string) string {
	dir = resolved(dir)
	for _, hidden := range p.Hidden {
		if Contains(dir, hidden) {
			return hidden
		}
	}
	return ""
}
