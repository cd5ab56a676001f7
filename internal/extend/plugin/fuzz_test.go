package plugin

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"belay/internal/base/disk"
)

func FuzzAManifestNamesNothingOutsideItsPlugin(f *testing.F) {
	f.Add(`{"skills": "../", "commands": ["./", "/etc"], "mcpServers": {"a": {}}, "hooks": null}`)
	dir := f.TempDir()
	require.NoError(f, os.Mkdir(filepath.Join(dir, ".claude-plugin"), 0o700))
	f.Fuzz(func(t *testing.T, manifest string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, ".claude-plugin", "plugin.json"), []byte(manifest), 0o600))
		p := Plugin{Dir: dir}
		p.findParts()
		for _, path := range slices.Concat(p.Skills, p.Commands, p.Servers, p.Others) {
			_, inside := disk.Rel(dir, path)
			require.True(t, inside, path)
		}
	})
}
