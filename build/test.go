package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// stages lists them in order. Lint comes late, to give its linter time to build.
func stages(linter func() (string, error)) []stage {
	var window []need
	if onLinux {
		window = windowNeeds
	}
	all := []stage{
		{"generated", nil, checkGenerated},
		{"vet", window, vet},
		{"frontend", nil, func(ctx context.Context) error {
			return errors.Join(npm(ctx, "typecheck"), npm(ctx, "test"))
		}},
		{"go", []need{needGit, needPython, needVenv, needCargo, needMake, needBus}, testGo},
		{"agents", agentNeeds(), testAgents},
		{"lint", slices.Concat(window, []need{needPython, needVenv}), func(ctx context.Context) error {
			path, err := linter()
			if err != nil {
				return err
			}
			return errors.Join(lintGo(ctx, path), lintWorkflows(ctx), npm(ctx, "lint"), lintHooks(ctx))
		}},
		{"build", window, build},
		{"package", window, testPackage},
		{"browser", []need{needGit, needBrowser}, testBrowser},
	}
	if onLinux {
		all = append(all, stage{"window", slices.Concat([]need{needGit}, window, windowTestNeeds), testWindow})
	}
	return all
}

const (
	scenarios = "belay/internal/service/engine"
	// racedScenarios are those in which several things go on at once.
	racedScenarios = "AtOnce|Subagent|Queue|Steer|Stop[^s]|Feed|Job|Summar|Backlogs|Attempt|Question|Server[^T]|Schedule"
	// agentScenarios have a stage of their own.
	agentScenarios = "^TestReal"
)

// raced are the packages whose tests share memory between goroutines. The race
// detector makes code several times slower, so it is kept to these and to racedScenarios.
var raced = []string{
	"belay/internal/service/runner", "belay/internal/store", "belay/internal/base/acpconn",
	"belay/internal/host/process", "belay/internal/extend/mcp", "belay/internal/model/transport",
	"belay/internal/work/agent", "belay/internal/work/acpclient", "belay/internal/surface/acpserver",
}

func testGo(ctx context.Context) error {
	if err := installPackages(ctx, "internal/extend/mcp/testdata", "the MCP servers that tests use"); err != nil {
		return err
	}
	if err := installPackages(ctx, "internal/surface/acpserver/testdata",
		"the ACP clients that tests use"); err != nil {
		return err
	}
	if err := installPackages(ctx, "internal/host/testrun/testdata/node",
		"the test runners that tests use"); err != nil {
		return err
	}
	if _, err := installPythonTools(ctx); err != nil {
		return err
	}
	all, err := cmd("go", "list", "./...").output(ctx)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(strings.Fields(string(all)), func(name string) bool {
		return name == scenarios || slices.Contains(raced, name)
	})
	// They run side by side, since tests often wait.
	passes := [][]string{
		append([]string{"-race"}, raced...),
		{"-race", scenarios, "-run", racedScenarios},
		{scenarios, "-skip", racedScenarios + "|" + agentScenarios},
		others,
	}
	failures := make([]error, len(passes))
	var running sync.WaitGroup
	for i, args := range passes {
		// The race detector would by default sleep a second as each child process exits.
		// Vet has a stage of its own. Results are not cached: the cache misses changes to the programs
		// that tests start, and Go would spend a minute looking at every file that they opened.
		test := cmd(append([]string{"go", "test", "-vet=off", "-count=1", "-timeout=20m"}, args...)...).
			with("BELAY_TEST_NPM=required", "GORACE=atexit_sleep_ms=0")
		running.Go(func() { failures[i] = test.run(ctx) })
	}
	running.Wait()
	return errors.Join(failures...)
}

// installPythonTools makes a virtual environment with pytest, uv and ruff, and returns the folder of its programs.
func installPythonTools(ctx context.Context) (string, error) {
	const dir = "internal/host/testrun/testdata/python"
	venv, err := filepath.Abs(filepath.Join(dir, ".venv"))
	if err != nil {
		return "", err
	}
	bin := filepath.Join(venv, "bin")
	if runtime.GOOS == "windows" {
		bin = filepath.Join(venv, "Scripts")
	}
	requirements := filepath.Join(filepath.Dir(venv), "requirements.txt")
	// The fingerprint has the absolute path, since an environment that has moved no longer works.
	return bin, whenChanged([]string{requirements}, filepath.Join(venv, ".belay-stamp"), func() error {
		say("Installing the Python tools that tests use with pip")
		if err := cmd("python3", "-m", "venv", "--clear", venv).run(ctx); err != nil {
			return err
		}
		python := executable(filepath.Join(bin, "python"))
		return cmd(python, "-m", "pip", "install", "-q", "--disable-pip-version-check", "-r", requirements).run(ctx)
	})
}

// lintHooks checks the Python and JavaScript that Belay loads into test runners.
func lintHooks(ctx context.Context) error {
	const dir = "internal/host/testrun/hooks"
	if err := installPackages(ctx, frontendDir, "the frontend's packages"); err != nil {
		return err
	}
	biome, err := filepath.Abs(filepath.Join(frontendDir, "node_modules", "@biomejs", "biome", "bin", "biome"))
	if err != nil {
		return err
	}
	bin, err := installPythonTools(ctx)
	if err != nil {
		return err
	}
	ruff := executable(filepath.Join(bin, "ruff"))
	return errors.Join(
		cmd("node", biome, "check", "--error-on-warnings").in(dir).run(ctx),
		cmd(ruff, "check", "--quiet", "--no-cache").in(dir).run(ctx),
		cmd(ruff, "format", "--check", "--quiet", "--no-cache").in(dir).run(ctx),
	)
}

func testBrowser(ctx context.Context) error {
	if err := buildBelay(ctx); err != nil {
		return err
	}
	return npm(ctx, "e2e", "BELAY_TEST_BROWSER="+browser())
}

func testWindow(ctx context.Context) error {
	if err := build(ctx); err != nil {
		return err
	}
	return cmd("go", "test", "-tags", "window", "-count=1", "./app/...").run(ctx)
}

// test runs the named stages, or all of them.
func test(ctx context.Context, names []string) error {
	var linter func() (string, error)
	chosen, err := choose(stages(func() (string, error) { return linter() }), names)
	if err != nil {
		return err
	}
	if err := errors.Join(
		// No test may reach the keyring of the person who runs it.
		os.Setenv("BELAY_KEYRING", "off"),
		// Stages and checkouts then share what Go has compiled.
		os.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -trimpath"),
		checkCompiler(ctx),
	); err != nil {
		return err
	}
	if len(names) == 0 || slices.Contains(names, "lint") {
		installing, cancel := context.WithCancel(ctx)
		linter = installLinter(installing, goLinter)
		defer func() {
			cancel()
			_, _ = linter() // so that it does not outlive the runner
		}()
	}
	return runStages(ctx, "test", chosen)
}
