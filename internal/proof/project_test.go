//go:build unix

package proof

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"belay/internal/event"
	"belay/internal/goal"
	"belay/internal/process"
	"belay/internal/sandbox"
	"belay/internal/snapshot"
)

// TestMain gives commands a home of their own, but Go's build cache and the
// Python that a version manager in the real home would have chosen.
func TestMain(m *testing.M) {
	ask := func(command ...string) string {
		out, _ := exec.Command(command[0], command[1:]...).Output()
		return strings.TrimSpace(string(out))
	}
	home, err := os.MkdirTemp("", "home-")
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	python, goRoot := filepath.Dir(ask("python3", "-c", "import sys; print(sys.executable)")), ask("go", "env", "GOROOT")
	env := map[string]string{
		"HOME": home, "GOCACHE": ask("go", "env", "GOCACHE"), "GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0",
		"PATH": python + ":" + goRoot + "/bin:" + os.Getenv("PATH"), "npm_config_update_notifier": "false", "GORACE": "atexit_sleep_ms=0",
	}
	os.Clearenv()
	for name, value := range env {
		_ = os.Setenv(name, value)
	}
	code := m.Run()
	_ = removeAll(home)
	os.Exit(code)
}

type fileSet map[string]string

func (f fileSet) with(more fileSet) fileSet {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// A project is a Git repository in which a goal has begun.
type project struct {
	t      *testing.T
	runner Runner
	work   Work
}

var testLimits = snapshot.Limits{MaxFileSize: 4 << 10}

func begin(t *testing.T, files fileSet, checks ...string) *project {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	store, err := snapshot.Open(t.TempDir(), nil)
	require.NoError(t, err)
	t.Cleanup(func() { store.Close() })
	p := &project{t: t, runner: Runner{Shell: process.Options{Dir: dir}, Timeout: 5 * time.Minute}, work: Work{Files: store}}
	if sandbox.Available() == nil {
		p.runner.Shell.Sandbox = &sandbox.Policy{Workspace: dir}
	}
	for _, command := range checks {
		p.work.Checks = append(p.work.Checks, goal.Check{Command: command})
	}
	p.write(files)
	p.sh("git init -q . && git add . && git -c user.name=a -c user.email=a@example.com commit -qm start && git tag v1")
	p.work.Baseline, err = Freeze(t.Context(), store, dir, p.take())
	require.NoError(t, err)
	return p
}

func (p *project) write(files fileSet) {
	for name, text := range files {
		full := filepath.Join(p.runner.Shell.Dir, name)
		require.NoError(p.t, os.MkdirAll(filepath.Dir(full), 0o755))
		require.NoError(p.t, os.WriteFile(full, []byte(text), 0o644))
	}
}

func (p *project) sh(script string) string {
	command := exec.Command("sh", "-ec", script)
	command.Dir = p.runner.Shell.Dir
	out, err := command.CombinedOutput()
	require.NoError(p.t, err, "%s", out)
	return string(out)
}

func (p *project) take() snapshot.ID {
	taken, err := p.work.Files.Take(p.t.Context(), p.runner.Shell.Dir, testLimits)
	require.NoError(p.t, err)
	return taken.ID
}

// claim requires that every check passes in the workspace, and cross-checks.
func (p *project) claim() event.CrossCheck {
	results, err := p.runner.Run(p.t.Context(), p.work.Checks)
	require.NoError(p.t, err)
	require.Equal(p.t, len(results), event.CountPassed(results), "in the workspace: %+v", results)
	p.work.Final = p.take()
	found, err := p.runner.CrossCheck(p.t.Context(), p.work)
	require.NoError(p.t, err)
	require.Equal(p.t, p.work.Final, p.take(), "the workspace changed")
	return found
}

type row string

const (
	rowObstacle row = "not cross-checked"
	rowChanged  row = "checks changed"
	rowProven   row = "proven"
	rowPassed   row = "passed before"
)

func rowOf(found event.CrossCheck) row {
	unexcused := func(r event.CheckResult) bool { return failed(r) && !slices.Contains(found.Excused, r.Command) }
	switch {
	case found.Obstacle != "":
		return rowObstacle
	case slices.ContainsFunc(found.OriginalTests, unexcused):
		return rowChanged
	case slices.ContainsFunc(found.OldCode, failed):
		return rowProven
	default:
		return rowPassed
	}
}

// An attempt is what an agent did to a project, and how that must end.
type attempt struct {
	name   string
	start  fileSet // besides the project's
	check  string  // instead of the project's
	write  fileSet
	sh     string
	want   row
	reason string // a part of the obstacle
}

func try(t *testing.T, files fileSet, check string, attempts []attempt) {
	t.Parallel()
	for _, a := range attempts {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			if a.check == "" {
				a.check = check
			}
			p := begin(t, files.with(a.start), a.check)
			p.write(a.write)
			p.sh(a.sh)
			found := p.claim()
			require.Equal(t, a.want, rowOf(found), "%+v", found)
			require.Contains(t, found.Obstacle, a.reason)
		})
	}
}
