package config_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"belay/internal/base/fault"
	"belay/internal/core/permission"
	"belay/internal/host/config"
)

const sample = `# Mine.
model = "local:qwen3:8b"

[permissions]
mode = "auto"

[checks]
timeout = "90s"

[providers.local]
base_url = "http://localhost:11434/v1"

[providers.work]
base_url = "https://example.test/v1"
key_env = "WORK_KEY"
`

func homeWith(t *testing.T, text string) config.Home {
	t.Helper()
	h := config.Home{Config: t.TempDir()}
	require.NoError(t, os.WriteFile(h.File(), []byte(text), 0o600))
	return h
}

func load(t *testing.T, text string) config.Config {
	t.Helper()
	c, err := config.Load(homeWith(t, text))
	require.NoError(t, err)
	return c
}

func TestAMissingFileGivesTheDefaults(t *testing.T) {
	c, err := config.Load(config.Home{Config: filepath.Join(t.TempDir(), "none")})
	require.NoError(t, err)
	assert.Equal(t, permission.Ask, c.Permissions.Mode)
	assert.Equal(t, 10*time.Minute, c.Checks.Timeout.Duration)
}

func TestTheFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	want := load(t, sample)
	assert.Equal(t, permission.Auto, want.Permissions.Mode)
	assert.Equal(t, 90*time.Second, want.Checks.Timeout.Duration)

	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	require.NoError(t, err)
	for _, text := range []string{crlf, "\ufeff" + sample, utf16} {
		assert.Equal(t, want, load(t, text))
	}
}

func TestAMistakeIsNamedWithItsLineAndWhatIsAllowed(t *testing.T) {
	const provider = "[providers.a]\nbase_url = 'http://a'\n"
	for text, says := range map[string]string{
		"modell = 'x'": "line 1, modell: There is no such setting. Allowed here: model, " +
			"suggestions, editor, away, permissions, projects, sandbox, checks, max_steps, ceiling, examiner, providers, " +
			"models, pools, agents, router, instructions, snapshots.",
		"\n[Checks]": "line 2, Checks: There is no such setting.",
		provider + "api_key = 'sk-1'": "line 3, providers.a.api_key: There is no such setting. " +
			"Allowed here: base_url, wire, key_env,",
		"checks = { timeot = '1m' }": "line 1, checks.timeot: There is no such setting. Allowed here: " +
			"timeout.",
		"[permissions]\nmode = 'yolo'": `line 2, permissions.mode: "yolo" is not a permission mode. Use read-only, ask, auto or full.`,
		"permissions = 'auto'": "line 1, permissions: " +
			"This must be a table, headed [permissions], that sets mode, allow, ask, deny.",
		"[[providers]]": "line 1, providers: " +
			"This must be tables, each headed [providers.NAME].",
		"model = 4":                           "line 1, model: This must be text in quotes.",
		"model.name = 'x'":                    "line 1, model: This is a value, not a table.",
		"[checks]\ntimeout = 600":             "line 2, checks.timeout: This must be a length of time in quotes.",
		"[checks]\ntimeout = 'ten'":           `line 2, checks.timeout: "ten" is not a length of time. Write one above zero, such as "90s"`,
		"[checks]\ntimeout = '0s'":            `line 2, checks.timeout: "0s" is not a length of time.`,
		"\n[providers.a]":                     "line 2, providers.a.base_url: The base URL is missing.",
		"[providers.a]\nbase_url = 'a:80/v1'": "line 2, providers.a.base_url: The base URL is not a web address.",
		"[providers.'a:b']":                   `line 1, providers.a:b: "a:b" cannot be used as a name.`,
		provider + "key_env = 'sk-1'": "line 3, providers.a.key_env: " +
			"This must be the name of an environment variable",
		"\n\nmodel = gpt": "line 3: This is not valid TOML (",
		"model = 'a'\nmodel = 'b'": "line 2, model: " +
			"This is not valid TOML (key model is already defined)",
		"[providers.a]\nbase_url = 'http://u@a'": "holds a user name or password",
	} {
		h := homeWith(t, text)
		_, err := config.Load(h)
		require.ErrorContains(t, err, says)
		assert.ErrorContains(t, err, h.File())
		assert.NotContains(t, err.Error(), "sk-1")
		assert.Equal(t, fault.Invalid, fault.CodeOf(err))
	}
}

func TestBelayHomeHoldsEverythingAndIsNotCreated(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("BELAY_HOME", "home")
	want, err := filepath.Abs("home")
	require.NoError(t, err)
	h, err := config.FindHome()
	require.NoError(t, err)
	assert.Equal(t, []string{want}, h.Folders())
	assert.NoDirExists(t, want)

	require.NoError(t, os.WriteFile("home", nil, 0o600))
	_, err = config.FindHome()
	assert.ErrorContains(t, err, "which is a file")
}

func TestADataFolderBesideTheExecutableBeatsTheUsualFolders(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the usual folders here are Linux's")
	}
	for name, value := range map[string]string{
		"BELAY_HOME": "", "HOME": "/h", "XDG_CONFIG_HOME": "", "XDG_DATA_HOME": "",
	} {
		t.Setenv(name, value)
	}
	h, err := config.FindHome()
	require.NoError(t, err)
	assert.Equal(t, []string{"/h/.config/belay", "/h/.local/share/belay"}, h.Folders())

	executable, err := os.Executable()
	require.NoError(t, err)
	data := filepath.Join(filepath.Dir(executable), "data")
	require.NoError(t, os.Mkdir(data, 0o700))
	defer os.Remove(data)
	h, err = config.FindHome()
	require.NoError(t, err)
	assert.Equal(t, []string{data}, h.Folders())
}

func TestAFilePastTheLimitIsRefused(t *testing.T) {
	h := homeWith(t, strings.Repeat("#", 1<<20+1))
	_, err := config.Load(h)
	assert.ErrorContains(t, err, "1.1 MiB; the limit is 1 MiB")

	require.NoError(t, os.Truncate(h.File(), 65<<20))
	_, err = config.Load(h)
	assert.ErrorContains(t, err, "larger than 64 MiB")
}
