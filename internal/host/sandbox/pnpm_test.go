//go:build unix

package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPnpmIsToldItsStoreUnlessSomeoneHasChosen(t *testing.T) {
	const usual, modules = "home/.local/share/pnpm/store", "disk/app/node_modules/.modules.yaml"
	for _, c := range []struct {
		file, text, store string
		told              bool
	}{
		{"home/.npmrc", "; store-dir=/old", usual, true},
		{"home/.npmrc", "fund=false\r\nstore-dir = ~/mine\r\n", "home/mine", false},
		{"home/.config/pnpm/config.yaml", "storeDir: 'ROOT/mine' # a faster disk", "mine", false},
		{"home/.npmrc", "\ufeffstore-dir=${HOME}/mine", "home/mine", false},
		{"disk/app/.npmrc", "store-dir=ROOT/home/.config", usual, false},
		{modules, "storeDir: ROOT/disk/.pnpm-store/v3", "disk/.pnpm-store", true},
		{modules, "{\n  \"storeDir\": \"ROOT/disk/.pnpm-store/v10\",\n}", "disk/.pnpm-store", true},
		{modules, "storeDir: ROOT/home/.config/v3", usual, true},
	} {
		root := resolved(t.TempDir())
		for name, text := range map[string]string{
			"disk/app/pnpm-lock.yaml": "", "disk/.pnpm-store/a": "", c.file: strings.ReplaceAll(c.text, "ROOT", root),
		} {
			require.NoError(t, os.MkdirAll(filepath.Dir(root+"/"+name), 0o700))
			require.NoError(t, os.WriteFile(root+"/"+name, []byte(text), 0o600))
		}
		store, env := pnpmStore("linux", variables{"HOME": root + "/home"}, root+"/disk/app")
		assert.Equal(t, root+"/"+c.store, store.folders[0], c.text)
		assert.Equal(t, c.told, len(env) > 0, c.text)
	}
}
