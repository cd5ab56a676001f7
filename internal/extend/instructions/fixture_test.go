package instructions

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/text/encoding/unicode"

	"belay/internal/base/fault"
	"belay/internal/host/config"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var defaults = config.Defaults().Instructions

// files maps paths to their content, or to "-> TARGET" for a link.
type files map[string]string

func (f files) in(t testing.TB, dir string) string {
	t.Helper()
	for name, content := range f {
		full := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(full), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); !isLink {
			require.NoError(t, os.WriteFile(full, []byte(content), 0o644))
		} else if err := os.Symlink(filepath.FromSlash(target), full); err != nil {
			t.Skipf("links cannot be made here: %v", err)
		}
	}
	return dir
}

// write makes a workspace, which has room beside it for files named ../x.
func (f files) write(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "workspace")
	require.NoError(t, os.Mkdir(dir, 0o755))
	return f.in(t, dir)
}

func (f files) discover(t *testing.T) Set {
	t.Helper()
	return discover(t, f.write(t))
}

func discover(t testing.TB, dir string, hidden ...string) Set {
	t.Helper()
	set, err := Discover(t.Context(), dir, hidden, defaults, Reach{})
	require.NoError(t, err)
	return set
}

// refused asserts that discovery fails, and that ignoring the file that it
// blames, if any, gets round that.
func refused(t *testing.T, dir string, limits config.InstructionLimits, blamed, says string) {
	t.Helper()
	set, err := Discover(t.Context(), dir, nil, limits, Reach{})
	require.ErrorContains(t, err, says)
	assert.Zero(t, set)
	assert.Equal(t, fault.Invalid, fault.CodeOf(err))
	require.Equal(t, blamed, fault.ReplyFor(err).Error.File)
	if blamed != "" {
		require.NoError(t, Ignore(dir, blamed))
		_, err = Discover(t.Context(), dir, nil, limits, Reach{})
		assert.NoError(t, err)
	}
}

// paths lists sources, as "copy=original" where the text is another's.
func paths(sources []Source) []string {
	var list []string
	for _, source := range sources {
		list = append(list, strings.TrimSuffix(source.Path+"="+source.SameAs, "="))
	}
	return list
}

func noteOn(set Set, path string) string {
	var messages []string
	for _, note := range set.Notes {
		if note.Path == path {
			messages = append(messages, note.Message)
		}
	}
	return strings.Join(messages, "\n")
}

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func runGit(t testing.TB, dir string, args ...string) {
	t.Helper()
	cmd := exec.Command("git",
		append([]string{
			"-C", dir, "-c", "user.name=Test", "-c", "user.email=test@example.test", "-c", "gc.auto=0", "-c",
			"maintenance.auto=false",
		}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
}
