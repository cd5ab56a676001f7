package workspace

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/disk"
)

// SuggestChecks proposes commands that would show the project in dir to be
// sound, judging by its build files. It runs nothing and never returns nil.
func SuggestChecks(dir string) []string {
	p := project(dir)
	checks := []string{}
	if p.has("go.mod") {
		checks = append(checks, "go test ./...", "go vet ./...")
	}
	checks = append(checks, p.nodeChecks()...)
	if p.has("Cargo.toml") {
		checks = append(checks, "cargo test")
	}
	checks = append(checks, p.pythonChecks()...)
	return append(checks, p.makeChecks()...)
}

// project is the path of a folder with build files.
type project string

func (p project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(string(p), name))
		return err == nil
	})
}

func (p project) read(name string) string { return disk.ReadSettings(filepath.Join(string(p), name)) }

func (p project) nodeChecks() []string {
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	if json.Unmarshal([]byte(p.read("package.json")), &manifest) != nil {
		return nil
	}
	runner := p.nodeRunner()
	var checks []string
	for _, name := range []string{"test", "typecheck", "lint", "build"} {
		switch script := manifest.Scripts[name]; {
		case script == "", strings.Contains(script, "no test specified"): // what npm init writes
		case name == "test" && runner != "bun": // bun test ignores the script
			checks = append(checks, runner+" test")
		default:
			checks = append(checks, runner+" run "+name)
		}
	}
	return checks
}

func (p project) nodeRunner() string {
	switch {
	case p.has("pnpm-lock.yaml"):
		return "pnpm"
	case p.has("yarn.lock"):
		return "yarn"
	case p.has("bun.lock", "bun.lockb"):
		return "bun"
	default:
		return "npm"
	}
}

// pythonRunner returns what goes before a command to run it in the project's environment.
func (p project) pythonRunner() string {
	switch {
	case p.has("uv.lock"):
		return "uv run "
	case p.has("poetry.lock"):
		return "poetry run "
	default:
		return ""
	}
}

func (p project) pythonChecks() []string {
	if !p.has("pyproject.toml") {
		return nil
	}
	runner := p.pythonRunner()
	checks := []string{runner + "pytest"}
	if strings.Contains(p.read("pyproject.toml"), "[tool.ruff") {
		checks = append(checks, runner+"ruff check")
	}
	return checks
}

func (p project) makeChecks() []string {
	var targets []string
	for line := range strings.Lines(p.read("Makefile")) {
		names, rest, isRule := strings.Cut(line, ":")
		isAssignment := strings.HasPrefix(strings.TrimLeft(rest, ":"), "=")
		if isRule && !isAssignment && !strings.ContainsAny(names, "\t#=") {
			targets = append(targets, strings.Fields(names)...)
		}
	}
	var checks []string
	for _, name := range []string{"test", "check", "lint"} {
		if slices.Contains(targets, name) {
			checks = append(checks, "make "+name)
		}
	}
	return checks
}
