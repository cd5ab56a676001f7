package acpclient

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"belay/internal/host/process"
)

const (
	codexSettingsVariable = "BELAY_CODEX_SETTINGS"
	codexVariable         = "BELAY_CODEX"
)

// Codex's adapter offers a permission profile only if Codex was started with it, and
// has no way to pass one on. So it is given this executable as Codex, which adds the
// settings and starts the real one. See bridge.go for why that is done here.
func init() {
	if settings := os.Getenv(codexSettingsVariable); settings != "" && len(os.Args) > 1 && os.Args[1] == "app-server" {
		err := runCodex(settings)
		if exit, exited := errors.AsType[*exec.ExitError](err); exited {
			os.Exit(exit.ExitCode())
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "Belay cannot start Codex. Put it on PATH, or name it in CODEX_PATH:", err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

func runCodex(encoded string) error {
	var settings []string
	if err := json.Unmarshal([]byte(encoded), &settings); err != nil {
		return err
	}
	args := os.Args[1:]
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	if err := errors.Join(os.Unsetenv(codexSettingsVariable), os.Unsetenv("CODEX_PATH")); err != nil {
		return err
	}
	codex := exec.Command(os.Getenv(codexVariable), args...)
	codex.Stdin, codex.Stdout, codex.Stderr = os.Stdin, os.Stdout, os.Stderr
	return codex.Run()
}

// codexVariables make the adapter in a file start Codex with the settings.
func codexVariables(settings []string, adapter string, env process.Environment) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("Belay cannot find its own executable: %w", err)
	}
	encoded, err := json.Marshal(settings)
	// An installed adapter has its own Codex beside it, and npx puts that first on PATH.
	target, _ := filepath.EvalSymlinks(adapter)
	beside := []string{filepath.Join(target, "../../node_modules/.bin"), filepath.Join(target, "../../../../.bin")}
	codex := cmp.Or(env.Get("CODEX_PATH"), findIn(beside, "codex"), "codex")
	return []string{
		"CODEX_PATH=" + self,
		codexVariable + "=" + codex,
		codexSettingsVariable + "=" + string(encoded),
	}, err
}
