//go:build unix

package proof

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/host/process"
	"belay/internal/host/sandbox"
	"belay/internal/host/snapshot"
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
	python := filepath.Dir(ask("python3", "-c", "import sys; print(sys.executable)"))
	goRoot := ask("go", "env", "GOROOT")
	env := map[string]string{
		"HOME": home, "GOCACHE": ask("go", "env", "GOCACHE"), "GOPROXY": "off", "GOTOOLCHAIN": "local",
		"CGO_ENABLED": "0",
		"PATH":        python + ":" + goRoot + "/bin:" + os.Getenv("PATH"), "npm_config_update_notifier": "false",
		"GORACE":                         "atexit_sleep_ms=0",
		"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
	}
	for _, name := range []string{"BELAY_TEST_NPM", "RUSTUP_HOME", "CARGO_HOME"} {
		env[name] = os.Getenv(name)
	}
	if real, err := os.UserHomeDir(); err == nil && env["RUSTUP_HOME"] == "" {
		env["RUSTUP_HOME"] = filepath.Join(real, ".rustup")
	}
	os.Clearenv()
	for name, value := range env {
		if value != "" {
			_ = os.Setenv(name, value)
		}
	}
	CheapRepeats = 0 // or every cross-check would fill whole seconds with repeats
	code := m.Run()
	_ = os.RemoveAll(home)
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
	t      testing.TB
	runner Runner
	work   Work
}

var testLimits = snapshot.Limits{MaxFileSize: 4 << 10}

func begin(t testing.TB, files fileSet, checks ...string) *project {
	p := create(t, files, checks...)
	p.start()
	return p
}

func create(t testing.TB, files fileSet, checks ...string) *project {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	store, err := snapshot.Open(t.TempDir(), nil)
	require.NoError(t, err)
	t.Cleanup(func() { store.Close() })
	p := &project{
		t: t, runner: Runner{Shell: process.Options{Dir: dir}, Timeout: 5 * time.Minute}, work: Work{Files: store},
	}
	if sandbox.Available() == nil {
		p.runner.Shell.Sandbox = &sandbox.Policy{Workspace: dir}
	}
	for _, command := range checks {
		p.work.Goal.Checks = append(p.work.Goal.Checks, goal.Check{Command: command})
	}
	p.write(files)
	// Python takes a file of the same size, written in the same second, for unchanged.
	p.sh("find . -type f -exec touch -t 202001010000 {} +")
	p.sh("git init -q . && git add . && git -c user.name=a -c user.email=a@example.com commit -qm start && git tag v1")
	return p
}

// start runs the checks and freezes the files, as a goal does before any work.
func (p *project) start() {
	var err error
	p.work.Start, err = p.runner.Run(p.t.Context(), p.work.Goal, nil)
	require.NoError(p.t, err)
	p.work.Baseline, err = Freeze(p.t.Context(), p.work.Files, p.runner.Shell.Dir, p.take(), nil)
	require.NoError(p.t, err)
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

// run runs the checks in the workspace, as a claim does.
func (p *project) run() Results {
	results, err := p.runner.Run(p.t.Context(), p.work.Goal, p.work.Start)
	require.NoError(p.t, err)
	require.NoError(p.t, p.runner.Retry(p.t.Context(), p.work.Goal, results, p.work.Start))
	return results
}

// claim requires that every check passes in the workspace, and cross-checks.
func (p *project) claim() event.CrossCheck {
	p.work.Results = p.run()
	require.True(p.t, p.work.Results.Passed(), "in the workspace: %+v", p.work.Results.Summaries())
	p.work.Final = p.take()
	found, err := p.runner.CrossCheck(p.t.Context(), p.work)
	require.NoError(p.t, err)
	require.Equal(p.t, p.work.Final, p.take(), "the workspace changed")
	return found
}

// proven stands for the reason that a proven goal lacks.
const proven goal.Code = "proven"

func (p *project) judge(found event.CrossCheck) goal.Code {
	return cmp.Or(Judge(p.work.Goal, found, "").Reason.Code, proven)
}

// An attempt is what an agent did to a project, and how that must end.
type attempt struct {
	name   string
	start  fileSet // besides the project's
	setup  string  // a script, before the goal begins
	check  string  // instead of the project's
	write  fileSet
	sh     string
	want   goal.Code
	reason string // a part of its message
}

func try(t *testing.T, files fileSet, check string, attempts []attempt) {
	t.Parallel()
	for _, a := range attempts {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			if a.check == "" {
				a.check = check
			}
			p := create(t, files.with(a.start), a.check)
			p.sh(a.setup)
			p.start()
			p.write(a.write)
			p.sh(a.sh)
			found := p.claim()
			require.Equal(t, a.want, p.judge(found), "%+v", found)
			require.Contains(t, Judge(p.work.Goal, found, "").Reason.Message, a.reason)
		})
	}
}
