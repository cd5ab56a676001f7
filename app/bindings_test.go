//go:build window

package app

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestWailsGetsItsBindingsWithoutADisplay(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	program := filepath.Join(dir, "bindings")
	out, err := exec.Command("go", "build", "-tags=bindings", "-ldflags=-s -w", "-o", program, "..").CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "wails.json"), []byte("{}"), 0o600))

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	run := exec.CommandContext(ctx, program)
	run.Dir, run.Env = dir, []string{"HOME=" + dir, "BELAY_KEYRING=off"}
	out, err = run.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.FileExists(t, filepath.Join(dir, "frontend", "wailsjs", "go", "app", "Bridge.js"))
}
