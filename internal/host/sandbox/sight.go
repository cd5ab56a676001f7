package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Sight is what a confined command may read, for reading that Belay does in its place.
// It is known on every system, also where no command can be confined.
type Sight struct {
	Hidden []string
	open   []string // in hidden folders
}

// Sight works out what the policy hides from commands that have Belay's environment.
func (p Policy) Sight() Sight {
	vars := parseVariables(os.Environ())
	if home, err := os.UserHomeDir(); err == nil {
		vars["HOME"] = home
	}
	// Through these, Belay's own process would read more than a command can.
	s := Sight{Hidden: []string{"/proc", "/sys", "/dev"}, open: []string{"/dev/shm"}}
	for _, dir := range p.Hidden {
		s.Hidden = append(s.Hidden, resolved(dir))
	}
	for _, dir := range slices.Concat(p.Own, p.Readable) {
		s.open = append(s.open, resolved(dir))
	}
	present, absent := credentials(runtime.GOOS, vars, p.Workspace, p.further(vars["HOME"]))
	s.Hidden = slices.Concat(s.Hidden, present, absent)
	if runtime.GOOS == "windows" { // where its programs keep their logins
		s.Hidden = append(s.Hidden, resolved(filepath.Join(vars["HOME"], "AppData")))
		s.open = append(s.open, resolved(os.TempDir()))
	}
	return s
}

// Hides reports whether a path, with its links resolved, may not be read. It ignores
// case, as the file system may. Any further folders are open even if they lie in a hidden one.
func (s Sight) Hides(path string, further ...string) bool {
	open := slices.Concat(s.open, further)
	for _, hidden := range s.Hidden {
		opens := func(dir string) bool { return Contains(hidden, dir) && Contains(dir, path) }
		if Contains(strings.ToLower(hidden), strings.ToLower(path)) && !slices.ContainsFunc(open, opens) {
			return true
		}
	}
	return false
}
