package tool

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"belay/internal/base/llm"
	"belay/internal/base/secret"
	"belay/internal/host/process"
	"belay/internal/host/workspace"
)

// BenchmarkSearch takes turns with ripgrep in Go's own source. Each pattern has
// too few matches for either to stop early, and both must find as many.
func BenchmarkSearch(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(b, err)
	dir := filepath.Join(strings.TrimSpace(string(root)), "src")
	folder, err := workspace.Open(dir, nil)
	require.NoError(b, err)
	defer folder.Close()
	launcher := process.NewLauncher(process.Options{Dir: dir})
	box := NewBox(Equipment{Files: folder, Shell: launcher, Secrets: secret.NewRedactor(secret.Places{})})

	for _, c := range []struct{ name, pattern string }{
		{"word", "ErrDeadlineExceeded"},
		{"any-case", "(?i)errdeadlineexceeded"},
		{"alternatives", "ErrBadPattern|NewTeeReader|SetKeepAlivePeriod"},
		{"expression", `func \(\w+ \*Server\) \w+\(ctx`},
		{"no-literal", `[A-Z]{6}[0-9]{5}[a-z]{6}`},
	} {
		b.Run(c.name, func(b *testing.B) {
			arguments, err := json.Marshal(args{"pattern": c.pattern})
			require.NoError(b, err)
			var own, ripgrep time.Duration
			for b.Loop() {
				began := time.Now()
				action, err := box.Prepare(llm.Call{Name: "search", Arguments: string(arguments)}, &bench{})
				require.NoError(b, err)
				receipt, err := action.Run(b.Context())
				require.NoError(b, err)
				own += time.Since(began)

				began = time.Now()
				// It fails on no match.
				out, _ := exec.Command("rg", "--no-config", "--hidden", "--line-number", c.pattern, dir).Output()
				ripgrep += time.Since(began)
				require.Equal(b, max(1, strings.Count(string(out), "\n")), strings.Count(receipt.Output, "\n")+1)
			}
			b.ReportMetric(float64(own)/float64(ripgrep), "search/ripgrep")
		})
	}
}
