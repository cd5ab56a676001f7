package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/testscript"

	"belay/internal/testkit/llmtest"
	"belay/internal/testkit/runnertest"
	"belay/internal/work/proof"
)

func TestMain(m *testing.M) {
	proof.CheapRepeats = 0 // or each claim would fill seconds with repeats of its checks
	testscript.Main(m, map[string]func(){"belay": func() { os.Exit(Main(os.Args[1:], Host{Assets: fstest.MapFS{}})) }})
}

// quickExit drops the second that the race detector waits at every exit.
const quickExit = "GORACE=atexit_sleep_ms=0"

// The scripts have these commands besides testscript's own:
//
//	model FILE        the scripted model gives the answers in FILE next
//	exits N ARGS...   belay, run with ARGS, exits with N
//	field PATH VALUE  the last output is one JSON object, with VALUE at PATH
//	keep NAME PATH    sets a variable to the value at PATH
//	told TEXT         the model's last request holds TEXT
func TestScripts(t *testing.T) { runScripts(t, "testdata") }

// These scripts use real test runners, which $PYTHON, $SITE_PACKAGES and $NODE_MODULES lead to.
func TestProjects(t *testing.T) {
	runScripts(t, "testdata/projects",
		"PYTHON="+filepath.Join(runnertest.VenvBin(t), "python"),
		"SITE_PACKAGES="+runnertest.SitePackages(t),
		"NODE_MODULES="+runnertest.NodeModules(t))
}

func runScripts(t *testing.T, dir string, variables ...string) {
	testscript.Run(t, testscript.Params{
		Dir: dir, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			model := llmtest.NewHandler(func(violation string) { t.Error(violation) })
			server := httptest.NewServer(model)
			env.Defer(server.Close)
			env.Values["model"] = model
			home, closed := t.TempDir(), httptest.NewServer(nil)
			closed.Close()
			env.Setenv("NOBODY", closed.URL)
			env.Vars = append(env.Vars, variables...)
			env.Vars = append(env.Vars, quickExit, "HOME="+home, "TMPDIR="+t.TempDir(),
				"BELAY_HOME="+filepath.Join(home, "belay"), "ORIGIN="+server.URL, "OPENAI_BASE_URL="+server.URL+"/v1")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"model": func(ts *testscript.TestScript, _ bool, args []string) {
				turns, err := llmtest.ParseTurns([]byte(ts.ReadFile(args[0])))
				ts.Check(err)
				ts.Value("model").(*llmtest.Server).Add(turns...)
			},
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code := 0
				if exit, failed := errors.AsType[*exec.ExitError](ts.Exec("belay", args[1:]...)); failed {
					code = exit.ExitCode()
				}
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit code %d, want %s", code, args[0])
				}
			},
			"field": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := field(ts, args[0]); got != args[1] {
					ts.Fatalf("%s is %q, want %q", args[0], got, args[1])
				}
			},
			"keep": func(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv(args[0], field(ts, args[1])) },
			"told": func(ts *testscript.TestScript, not bool, args []string) {
				requests := ts.Value("model").(*llmtest.Server).Requests()
				if strings.Contains(string(requests[len(requests)-1].Raw), args[0]) == not {
					ts.Fatalf("the last request was:\n%s", requests[len(requests)-1].Raw)
				}
			},
		},
	})
}

func field(ts *testscript.TestScript, path string) string {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(path, ".") {
		if index, err := strconv.Atoi(key); err == nil {
			value = value.([]any)[index]
			continue
		}
		var present bool
		value, present = value.(map[string]any)[key]
		if !present {
			ts.Fatalf("there is no %s in %s", key, path)
		}
	}
	return fmt.Sprint(value)
}
