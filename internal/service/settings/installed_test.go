//go:build linux

package settings

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/host/config"
)

func TestAnInstalledAgentIsOfferedWithWhatItLacks(t *testing.T) {
	programs := t.TempDir()
	for _, name := range []string{"node", "npx", "bwrap"} {
		require.NoError(t, os.WriteFile(filepath.Join(programs, name), []byte("#!/bin/sh\necho v20.1.0\n"), 0o755))
	}
	cfg := config.Defaults()
	cfg.Agents = map[string]config.Agent{"claude": {Env: map[string]string{"PATH": programs}}}
	assert.Contains(t, FindAgents(t.Context(), cfg).Agents, InstalledAgent{
		Name:    "acp:claude",
		Title:   "Claude Code",
		Problem: "Claude Code needs Node.js 22 or later, with npx, and v20.1.0 is on PATH. Install a newer one.",
		Warning: "Install socat for Claude Code's sandbox. Until then, in the auto mode its commands need your approval.",
	})
}
