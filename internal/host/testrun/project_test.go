package testrun

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/testkit/runnertest"
)

type (
	files    = map[string]string
	statuses = map[string]Status
)

// A sample is a small project, and the environment in which its commands run.
type sample struct {
	t   *testing.T
	dir string
	env map[string]string
}

// An outcome is what one watched command did.
type outcome struct {
	Report
	passed bool
	output string
}

func newSample(t *testing.T, content files) *sample {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("The commands are for a POSIX shell.")
	}
	t.Parallel()
	s := &sample{t: t, dir: filepath.Join(t.TempDir(), "a project"), env: map[string]string{
		"PATH": os.Getenv("PATH"), "HOME": t.TempDir(), "TMPDIR": t.TempDir(), "npm_config_update_notifier": "false",
	}}
	s.write(content)
	return s
}

func pythonSample(t *testing.T, content files) *sample {
	t.Helper()
	s := newSample(t, content)
	s.env["PATH"] = runnertest.VenvBin(t) + ":" + s.env["PATH"]
	return s
}

// nodeSample links each package, so that the runners' caches stay out of the shared folder.
func nodeSample(t *testing.T, content files) *sample {
	t.Helper()
	s := newSample(t, content)
	modules := filepath.Join(s.dir, "node_modules")
	require.NoError(t, os.MkdirAll(modules, 0o755))
	for _, name := range []string{"vitest", "jest", "mocha"} {
		require.NoError(t, os.Symlink(filepath.Join(runnertest.NodeModules(t), name), filepath.Join(modules, name)))
	}
	s.env["PATH"] = runnertest.NodeBin(t) + ":" + s.env["PATH"]
	return s
}

// goSample shares Go's cache and flags, so that the standard library is not compiled again.
func goSample(t *testing.T, content files) *sample {
	t.Helper()
	s := newSample(t, content)
	s.useGo()
	return s
}

func (s *sample) useGo() {
	s.write(files{"go.mod": "module example.com/m\n\ngo 1.22\n"})
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	require.NoError(s.t, err)
	s.env["GOCACHE"] = strings.TrimSpace(string(cache))
	s.env["GOENV"] = filepath.Join(s.t.TempDir(), "env")
	s.env["GOPROXY"] = "off"
	require.NoError(s.t, os.WriteFile(s.env["GOENV"], []byte("GOFLAGS=-trimpath -vet=off\n"), 0o600))
	// Go's telemetry would still be writing in the home folder when the test removes it.
	s.env["HOME"], s.env["XDG_CONFIG_HOME"] = os.DevNull, os.DevNull
}

func (s *sample) write(content files) {
	for name, text := range content {
		path := filepath.Join(s.dir, name)
		require.NoError(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(s.t, os.WriteFile(path, []byte(text), 0o755))
	}
}

// run watches a command, and checks what every report promises.
func (s *sample) run(command string, only ...Test) outcome {
	s.t.Helper()
	w, err := Watch(Options{Dir: s.dir, Command: command, Only: only, Getenv: func(name string) string {
		return s.env[name]
	}})
	require.NoError(s.t, err)
	defer w.Close()
	var output bytes.Buffer
	passed := s.execute(command, w.Env(), io.MultiWriter(w, &output))
	report := w.Report()
	s.t.Logf("$ %s\n%s", command, &output)
	checkReport(s.t, report, s.dir)
	return outcome{report, passed, output.String()}
}

func (s *sample) execute(command string, added []string, output io.Writer) bool {
	shell := exec.CommandContext(s.t.Context(), "sh", "-c", command)
	shell.Dir, shell.Stdout, shell.Stderr = s.dir, output, output
	for name, value := range maps.All(s.env) {
		shell.Env = append(shell.Env, name+"="+value)
	}
	shell.Env = append(shell.Env, added...)
	err := shell.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(s.t, err)
	}
	return err == nil
}

func checkReport(t *testing.T, report Report, dir string) {
	t.Helper()
	seen := map[string]bool{}
	for _, test := range report.Tests {
		assert.False(t, seen[test.Name], "%q is listed twice", test.Name)
		seen[test.Name] = true
		assert.NotEmpty(t, test.Name)
		assert.Contains(t, []Status{Passed, Failed, Skipped}, test.Status)
		assert.LessOrEqual(t, len(test.Message), 4096)
		text := strings.Join([]string{test.Name, test.Title, test.Case, test.Suite, test.File, test.Message}, "\n")
		assert.NotContains(t, text, "\x1b")
		assert.NotContains(t, text, dir)
		assert.Equal(t, strings.ToValidUTF8(text, ""), text)
	}
	if len(report.Tests) > 0 {
		assert.NotEmpty(t, report.Runners)
	}
}

func (o outcome) statuses() statuses {
	all := statuses{}
	for _, test := range o.Tests {
		all[test.Name] = test.Status
	}
	return all
}

// test returns the zero Test if there is none of that name.
func (o outcome) test(name string) Test {
	for _, test := range o.Tests {
		if test.Name == name {
			return test
		}
	}
	return Test{}
}

const everything = "the test run (outside any test)"
