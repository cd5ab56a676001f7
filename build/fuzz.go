package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const schemathesis = "schemathesis==4.32.5"

// fuzz runs every fuzz target in turn, since Go fuzzes only one at a time. An
// input that fails is left in its package's testdata/fuzz, where it is a test.
func fuzz(ctx context.Context, args []string) error {
	each, err := fuzzTime(args, 15*time.Second)
	if err != nil {
		return err
	}
	files, err := cmd("git", "ls-files", "--cached", "--others", "--exclude-standard", "*_test.go").output(ctx)
	if err != nil {
		return err
	}
	target := regexp.MustCompile(`(?m)^func (Fuzz\w+)\(`)
	var failures error
	for file := range strings.FieldsSeq(string(files)) {
		source, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		for _, match := range target.FindAllSubmatch(source, -1) {
			say("Fuzzing %s in %s", match[1], filepath.Dir(file))
			err := fuzzOne(ctx, filepath.Dir(file), string(match[1]), each)
			failures = errors.Join(failures, err)
			if ctx.Err() != nil {
				return failures
			}
		}
	}
	return failures
}

// timeIsUp is how Go's fuzzer sometimes reports its own end, through a race
// between two of its contexts. A real failure names an input there instead.
var timeIsUp = regexp.MustCompile(`(?m)^--- FAIL: .*\n +context deadline exceeded\nFAIL$`)

func fuzzOne(ctx context.Context, dir, target string, length time.Duration) error {
	// Unbounded, the shrinking of each new input would take up a short run.
	out, err := cmd("go", "test", "-run=^$", "-fuzz=^"+target+"$", "-fuzztime="+length.String(),
		"-fuzzminimizetime=100x").in(dir).output(ctx)
	if err == nil || timeIsUp.Match(out) {
		return nil
	}
	return fmt.Errorf("%w\n%s", err, out)
}

// fuzzAPI runs schemathesis against a real server. Routes take paths, addresses
// and commands, so all of it runs where there is only loopback, the system's
// programs and a scratch folder.
func fuzzAPI(ctx context.Context, args []string) error {
	limit, err := fuzzTime(args, 10*time.Minute)
	if err != nil {
		return err
	}
	if find("bwrap") == "" {
		return errors.New("This needs Linux with bubblewrap (bwrap), and Python with venv.")
	}
	kit, err := filepath.Abs(filepath.Join(cacheDir, "fuzz-api"))
	if err != nil {
		return err
	}
	python := filepath.Join(kit, "bin", "python")
	for _, step := range []command{
		cmd("/usr/bin/python3", "-m", "venv", kit),
		cmd(python, "-m", "pip", "install", "--quiet", schemathesis),
		cmd("go", "build", "-o", filepath.Join(kit, "bin"), ".", "./internal/testkit/llmtest/serve"),
		cmd("bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--clearenv",
			"--ro-bind", "/usr", "/usr", "--ro-bind-try", "/bin", "/bin", "--ro-bind-try", "/lib", "/lib",
			"--ro-bind-try", "/lib64", "/lib64",
			"--ro-bind", kit, kit, "--ro-bind", "build/fuzz_api.py", "/fuzz_api.py", "--ro-bind", "docs/openapi.json",
			"/openapi.json",
			"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/scratch", "--chdir", "/scratch",
			"--setenv", "HOME", "/scratch", "--setenv", "TMPDIR", "/scratch", "--setenv", "PATH", filepath.Dir(python)+
				":/usr/bin",
			python, "/fuzz_api.py", fmt.Sprintf("--max-time=%.0f", limit.Seconds())),
	} {
		if err := step.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

func fuzzTime(args []string, usual time.Duration) (time.Duration, error) {
	if len(args) == 0 {
		return usual, nil
	}
	given, err := time.ParseDuration(args[0])
	if err != nil || given < time.Second || len(args) > 1 {
		return 0, fmt.Errorf("%w: give one length of time, such as 30s or 5m", errUsage)
	}
	return given, nil
}
