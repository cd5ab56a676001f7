package process

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The sandbox's tests do this on the systems that have one.
func TestRealToolchainsRunThroughTheShellAndAsPrograms(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a project")
	require.NoError(t, os.Mkdir(dir, 0o700))
	for name, text := range map[string]string{
		"package.json": `{"scripts": {"test": "node main.js"}}`,
		"main.js":      `console.log("given", JSON.stringify(process.argv.slice(2)))`,
		"main.py":      `print("\u2713")`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	l := NewLauncher(Options{Dir: dir, Env: []string{"npm_config_update_notifier=false"}})
	defer l.Close()
	for program, c := range map[string]struct{ command, want string }{
		"git":    {"git init", "Git repository"},
		"go":     {"go env GOOS", runtime.GOOS},
		"npm":    {"npm test", "given []"},
		"python": {"python main.py", "✓"},
	} {
		t.Run(program, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(err)
			}
			result, err := l.Run(t.Context(), c.command, time.Minute)
			require.NoError(t, err)
			assert.Contains(t, result.Output, c.want)
			if program == "npm" {
				output, _, err := l.Ask(
					t.Context(),
					Program{Argv: []string{"npm", "test", "--", "a b"}},
					nil,
					time.Minute,
				)
				require.NoError(t, err)
				assert.Contains(t, output, `given ["a b"]`)
			}
		})
	}
}
