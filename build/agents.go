package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// agentNeeds are what Claude Code's sandbox is made with, and what the tests run in it.
func agentNeeds() []need {
	if !onLinux {
		return nil
	}
	return []need{
		needGit, needPython,
		{present: program("bwrap"), apt: "bubblewrap", dnf: "bubblewrap", pacman: "bubblewrap"},
		{present: program("socat"), apt: "socat", dnf: "socat", pacman: "socat"},
	}
}

// testAgents drives the real Claude Code, Codex and opencode, on a scripted model.
func testAgents(ctx context.Context) error {
	if !onLinux {
		say("Skipped: these tests need Linux's network namespaces.")
		return nil
	}
	if err := installPackages(ctx, "internal/service/engine/testdata/opencode", "opencode"); err != nil {
		return err
	}
	modules, err := installAgents(ctx)
	if err != nil {
		return err
	}
	node := filepath.Join(modules, "node-linux-"+map[string]string{"amd64": "x64", "arm64": "arm64"}[runtime.GOARCH])
	path := filepath.Join(node, "bin") + string(filepath.ListSeparator) + os.Getenv("PATH")
	return cmd("go", "test", "-vet=off", "-count=1", scenarios, "-run", agentScenarios).
		with("BELAY_TEST_NPM=required", "BELAY_TEST_ADAPTERS="+filepath.Join(modules, ".bin"), "PATH="+path).run(ctx)
}

// installAgents returns the node_modules that holds the adapters and their Node.js.
// It takes a gigabyte, so all checkouts share it.
func installAgents(ctx context.Context) (string, error) {
	const source = "internal/service/engine/testdata/adapters"
	lock, err := os.ReadFile(filepath.Join(source, "package-lock.json"))
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "belay-build", fmt.Sprintf("agents-%.6x", sha256.Sum256(lock)))
	manifest, err := os.ReadFile(filepath.Join(source, "package.json"))
	if err != nil {
		return "", err
	}
	for name, content := range map[string][]byte{"package.json": manifest, "package-lock.json": lock} {
		if err := writeFile(filepath.Join(dir, name), content); err != nil {
			return "", err
		}
	}
	return filepath.Join(dir, "node_modules"), installPackages(ctx, dir, "Claude Code, Codex and their adapters")
}
