// Package sandbox confines commands. A confined command writes only to the
// workspace, temporary folders and build caches, and can neither read nor
// write the files in Belay's home. The network is left alone.
//
// Belay makes a Plan from a Policy; a child process then confines itself to
// that plan, and everything that it starts inherits the limits.
package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// Policy says what confined commands may touch.
type Policy struct {
	Workspace string   // an absolute path with its links resolved
	Hidden    []string // Belay's home folders, which need not exist yet
}

// Available returns nil if this system can confine commands, or else says why
// it cannot.
func Available() error { return available() }

var available = sync.OnceValue(probe)

// Plan is a Policy worked out for this system.
type Plan struct {
	Writable []string
	Hidden   []string
	// Temp is a folder that commands must be given as TMPDIR, because the usual
	// one holds a hidden folder. It is empty when the usual one serves.
	Temp string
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
	var plan Plan
	for _, dir := range p.Hidden {
		hidden, err := RealPath(dir)
		if err != nil {
			return Plan{}, fmt.Errorf("cannot find Belay's home: %w", err)
		}
		plan.Hidden = append(plan.Hidden, hidden)
	}
	if hidden := plan.exposedBy(p.Workspace); hidden != "" {
		return Plan{}, fmt.Errorf("the workspace %s holds Belay's home, %s, so commands cannot be kept out of it. Choose a smaller workspace, or move the home with BELAY_HOME", p.Workspace, hidden)
	}

	vars := parseVariables(env)
	usualTemp := vars.or("TMPDIR", "/tmp")
	for _, path := range slices.Concat(devices, []string{"/tmp", "/var/tmp", usualTemp, p.Workspace}) {
		plan.allow(path)
	}
	for _, dir := range cacheFolders(vars) {
		plan.allow(dir)
	}

	if plan.exposedBy(usualTemp) != "" {
		temp, err := os.MkdirTemp(usualTemp, "belay-")
		if err != nil {
			return Plan{}, fmt.Errorf("cannot make a temporary folder for commands: %w", err)
		}
		plan.Temp = temp
		plan.allow(temp)
	}
	return plan, nil
}

// Close removes the plan's own temporary folder.
func (p Plan) Close() error { return os.RemoveAll(p.Temp) }

// allow makes path writable if it exists and that exposes nothing hidden:
// Landlock cannot carve a folder out of an allowed one.
//
// A path inside a writable folder gets no rule of its own. An earlier command
// may have put a link in its place, and the rule would follow that link.
func (p *Plan) allow(path string) {
	covered := slices.ContainsFunc(p.Writable, func(dir string) bool { return Contains(dir, path) })
	if covered || !filepath.IsAbs(path) || p.exposedBy(path) != "" {
		return
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		p.Writable = append(p.Writable, target)
	}
}

// exposedBy returns a hidden folder that lies in dir, or "".
func (p Plan) exposedBy(dir string) string {
	if target, err := RealPath(dir); err == nil {
		dir = target
	}
	for _, hidden := range p.Hidden {
		if Contains(dir, hidden) {
			return hidden
		}
	}
	return ""
}
