package config_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/permission"
	"belay/internal/host/config"
)

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestSavingAProviderChangesOnlyItsOwnValues(t *testing.T) {
	h := homeWith(t, strings.Replace(sample, `8b"`, `8b" # fast`, 1))
	require.NoError(t,
		config.Save(h, config.SetProvider("work", " https://new.test/v1\n", llm.Chat),
			config.SetDefaultModel(`work:a"b`)))
	want := strings.NewReplacer(`"local:qwen3:8b"`, `"work:a\"b" # fast`, "example.test", "new.test").Replace(sample)
	assert.Equal(t, want, content(t, h.File()))
}

func TestTheFirstSaveCreatesTheFile(t *testing.T) {
	h := config.Home{Config: filepath.Join(t.TempDir(), "a", "b")}
	require.NoError(t, config.Save(h, config.SetDefaultModel("a:m"), config.SetProvider("a", "http://a/v1", "")))
	assert.Equal(t, "model = \"a:m\"\n\n[providers.a]\nbase_url = \"http://a/v1\"\n", content(t, h.File()))
}

func TestASettingIsSavedInTheFilesOwnStyle(t *testing.T) {
	for before, after := range map[string]string{
		"# note":                              "# note\n\n[permissions]\nmode = \"full\"\n",
		"# note\r\n":                          "# note\r\n\r\n[permissions]\r\nmode = \"full\"\r\n",
		"[permissions] # why\r\n[checks]\r\n": "[permissions] # why\r\nmode = \"full\"\r\n[checks]\r\n",
		"[ 'permissions' ]":                   "[ 'permissions' ]\nmode = \"full\"",
		"permissions.mode='''ask''' # why":    `permissions.mode="full" # why`,
		"permissions = { mode = 'ask' }":      `permissions = { mode = "full" }`,
		"permissions = { }":                   `permissions = { mode = "full" }`,
		"model = '''\n[permissions]\nmode'''\n": "model = '''\n[permissions]\nmode'''\n\n[permissions]\n" +
			"mode = \"full\"\n",
	} {
		h := homeWith(t, before)
		require.NoError(t, config.Save(h, config.SetPermissions(permission.Full)), before)
		assert.Equal(t, after, content(t, h.File()))
	}
}

func TestAProviderJoinsOthersHoweverTheyAreWritten(t *testing.T) {
	for _, text := range []string{
		"providers = { a = { base_url = 'http://a' } }",
		"providers.a.base_url = 'http://a'",
		"[providers]\na = { base_url = 'http://a' }",
		"[providers]\na.base_url = 'http://a'",
	} {
		h := homeWith(t, text)
		require.NoError(t, config.Save(h, config.SetProvider("b", "http://b", "")), text)
		c, err := config.Load(h)
		require.NoError(t, err)
		assert.Equal(t, map[string]config.Provider{"a": {BaseURL: "http://a"}, "b": {BaseURL: "http://b"}}, c.Providers)
	}
}

func TestARefusedSaveLeavesTheFileAlone(t *testing.T) {
	good, broken := homeWith(t, sample), homeWith(t, "modell = 1")
	for _, err := range []error{
		config.Save(good, config.SetProvider("a b", "http://a", "")),
		config.Save(good, config.SetProvider("a", "a", "")),
		config.Save(good, config.SetPermissions("yolo")),
		config.Save(broken, config.SetPermissions(permission.Auto)),
	} {
		assert.Equal(t, fault.Invalid, fault.CodeOf(err))
	}
	assert.Equal(t, sample, content(t, good.File()))
	assert.Equal(t, "modell = 1", content(t, broken.File()))
}

func TestSavesAtTheSameTimeAreAllKept(t *testing.T) {
	h := homeWith(t, "")
	var saves sync.WaitGroup
	for _, p := range config.Presets {
		saves.Go(func() { assert.NoError(t, config.Save(h, config.SetProvider(p.Name, p.BaseURL+p.Example, ""))) })
	}
	saves.Wait()
	c, err := config.Load(h)
	require.NoError(t, err)
	assert.Len(t, c.Providers, len(config.Presets))
}

func TestALinkedFileStaysLinked(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege on Windows")
	}
	target, h := homeWith(t, "").File(), config.Home{Config: t.TempDir()}
	require.NoError(t, os.Symlink(target, h.File()))
	require.NoError(t, config.Save(h, config.SetPermissions(permission.Auto)))
	assert.Contains(t, content(t, target), "auto")
}

func TestAFileThatCannotBeSavedIsNamed(t *testing.T) {
	h := config.Home{Config: homeWith(t, "").File()}
	err := config.Save(h, config.SetPermissions(permission.Auto))
	assert.ErrorContains(t, err, "Cannot save "+h.File())
	assert.Equal(t, fault.Storage, fault.CodeOf(err))
}

func TestAValueOfAnyKindIsReplacedOrRemovedHoweverItIsWritten(t *testing.T) {
	const provider = "providers.a.base_url = 'http://a'\n"
	want := config.Model{
		Window: 8000, Images: new(false), Price: &llm.Price{Input: 0.5, Cached: new(0.0), Output: 2},
		Channels: []string{"a:n"},
	}
	for _, text := range []string{
		"",
		"[models.'a:m'] # mine\nwindow = 9_000 # small\neffort = 'high'\nchannels = [\n  'a:x', # one\n  'a:y',\n]\n" +
			"[models.'a:m'.price]\ninput = 1\nwritten = 3\n",
		"models = { 'a:m' = { effort = 'low', images = true, price = { written = 1, input = 2 } } }\r\n",
		"[models]\n'a:m'.effort = 'low'\n'a:m'.price.output = 1e3",
	} {
		h := homeWith(t, provider+text)
		require.NoError(t, config.Save(h, config.SetModel("a:m", want)), text)
		assert.Equal(t, map[string]config.Model{"a:m": want}, load(t, content(t, h.File())).Models, text)
		require.NoError(t, config.Save(h, config.SetModel("a:m", config.Model{})), text)
		assert.Empty(t, load(t, content(t, h.File())).Models, text)
	}
}

func TestWhatIsStillUsedCannotBeRemoved(t *testing.T) {
	h := homeWith(t, sample)
	require.NoError(t,
		config.Save(h, config.SetPool("night", config.Pool{Models: []string{"work:big", "local:small"}}),
			config.SetDefaultModel("night")))
	assert.ErrorContains(t, config.Save(h, config.RemoveProvider("work")), "work is still used by the default")
	assert.ErrorContains(t, config.Save(h, config.RemovePool("night")), "is still the default")
	assert.ErrorContains(t, config.Save(h, config.SetRouter(config.Router{Judge: "local:a", Cheap: "pool:day"})),
		`no pool named "day"`)

	require.NoError(t,
		config.Save(h, config.SetDefaultModel("work:big"), config.RemovePool("night"), config.RemoveProvider("work")))
	c := load(t, content(t, h.File()))
	assert.Equal(t, []string{"local"}, c.ProviderNames())
	assert.Empty(t, c.Model)
	assert.Empty(t, c.Pools)
}

func TestCommentsInAListOutliveEveryChangeToIt(t *testing.T) {
	const before = `[permissions]
deny = [ # never
    # the remote
    'shell(git push *)', # asked for by Ann
    "read(a#b)", # private
    # more to come
] # end
`
	for _, lineEnd := range []string{"\n", "\r\n"} {
		h := homeWith(t, strings.ReplaceAll(before, "\n", lineEnd))
		require.NoError(t, config.Save(h, config.PlaceRules("", "deny", "shell(rm *)")))
		want := strings.Replace(before, "    # more", "    \"shell(rm *)\",\n    # more", 1)
		assert.Equal(t, strings.ReplaceAll(want, "\n", lineEnd), content(t, h.File()))

		require.NoError(t, config.Save(h, config.PlaceRules("", "", "shell(git push *)", "read(a#b)", "shell(rm *)")))
		want = "[permissions]\ndeny = [ # never\n    # the remote\n    # asked for by Ann\n    # private\n" +
			"    # more to come\n] # end\n"
		assert.Equal(t, strings.ReplaceAll(want, "\n", lineEnd), content(t, h.File()))
	}
}

func TestACommentMovesWithItsItem(t *testing.T) {
	const start = "providers.a.base_url = 'http://a'\npools.p.models = [\n"
	h := homeWith(t, start+"  'a:x', # cheap\n  'a:y' # good\n]\n")
	require.NoError(t, config.Save(h, config.SetPool("p", config.Pool{Models: []string{"a:y", "a:x"}})))
	assert.Equal(t, start+"  'a:y', # good\n  'a:x', # cheap\n]\n", content(t, h.File()))
}

func TestASaveChangesOnlyWhatItNames(t *testing.T) {
	const before = "[sandbox]\nnetwork = false\nwritable = ['~/a']\n[models.m]\nwindow = 200_000\neffort = 'low'\n"
	h := homeWith(t, before)
	require.NoError(t, config.Save(h,
		config.SetSandbox(config.SandboxChange{Add: "~/b"}),
		config.SetModel("m", config.Model{Window: 200_000, Effort: "high"})))
	want := strings.NewReplacer("['~/a']", `["~/a","~/b"]`, "'low'", `"high"`).Replace(before)
	assert.Equal(t, want, content(t, h.File()))

	require.NoError(t, config.Save(h, config.SetSandbox(config.SandboxChange{Network: new(true)})))
	assert.Equal(t, strings.Replace(want, "false", "true", 1), content(t, h.File()))
}
