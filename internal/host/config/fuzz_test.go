package config

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/bytesize"
	"belay/internal/base/llm"
)

func FuzzSaveChangesOnlyWhatItNames(f *testing.F) {
	f.Add("# mine\r\n[away] # b\r\nkeep_awake = false\r\n[models.'a:b']\r\nprice = { input = 1, output = 2 }", "a:b")
	f.Add("models = { a = { window = 9000, channels = [] }, b.images = true }\naway.notifications = true\n"+
		"[snapshots]\nmax_total = '1.5 GiB'\n", "a")
	f.Add("providers.a.base_url = 'http://a'\n[permissions]\ndeny = [\n'shell', # c\n]\n[checks]\ntimeout = '1m'",
		"\x7f\"")
	f.Add("models = {\n a = {window = 9000} # c\n , b = {window = 9000},\n}\naway = { # d\n}", "a")
	f.Fuzz(func(t *testing.T, text, name string) {
		_, _, _ = ParseProject("config.toml", text)
		doc, want, err := parse("config.toml", []byte(text))
		if err != nil {
			require.ErrorContains(t, err, "config.toml")
			return
		}
		edited := func(e Edit) Config {
			next, err := e(doc, want)
			if err != nil || !utf8.ValidString(name) {
				t.Skip()
			}
			var got Config
			doc, got, err = parse("config.toml", []byte(next))
			require.NoError(t, err, next)
			return got
		}
		want.Away.ResumeGoals = true
		require.Equal(t, want, edited(SetAway("resume_goals", true)))
		if utf8.ValidString(text) {
			require.Equal(t, strings.Count(text, "#"), strings.Count(string(doc), "#"))
		}

		require.NotContains(t, edited(SetModel(name, Model{})).Models, name)
		model := Model{Window: 64_000, Price: &llm.Price{Input: 1.5}}
		got := edited(SetModel(name, model))
		require.Equal(t, model, got.Models[name])
		for other, m := range want.Models {
			require.True(t, other == name || assert.ObjectsAreEqual(m, got.Models[other]), other)
		}
		got.Models = want.Models
		require.Equal(t, want, got)
	})
}

func FuzzProject(f *testing.F) {
	f.Add("checks = ['go test']\nprotect = ['a/**']\n[permissions]\nmode = 'full'\n")
	f.Add("checks = [' ']\n[[sandbox.a]]\nb = { c = 1 }")
	f.Fuzz(func(t *testing.T, text string) {
		p, _, err := ParseProject("project.toml", text)
		if err != nil {
			require.ErrorContains(t, err, "project.toml")
			return
		}
		for _, item := range append(p.Checks, p.Protect...) {
			require.NotEmpty(t, strings.TrimSpace(item))
		}
	})
}

func FuzzSize(f *testing.F) {
	f.Add("1.5 GiB")
	f.Add("nan kB")
	f.Fuzz(func(t *testing.T, text string) {
		var size bytesize.Size
		if size.UnmarshalText([]byte(text)) == nil {
			require.GreaterOrEqual(t, size, bytesize.Size(0))
		}
	})
}

func FuzzAListKeepsItsCommentsWhenARuleIsAdded(f *testing.F) {
	f.Add("[ # a\n  # b\n  'shell(ls #)', # c\r\n  \"web_fetch\"\n  # d\n] # e")
	f.Fuzz(func(t *testing.T, list string) {
		const rule = "shell(added *)"
		text := "[permissions]\ndeny = " + list
		doc, before, err := parse("config.toml", []byte(text))
		if err != nil || !utf8.ValidString(text) || strings.Contains(text, "added") {
			return
		}
		edited, err := PlaceRules("", "deny", rule)(doc, before)
		require.NoError(t, err)
		_, after, err := parse("config.toml", []byte(edited))
		require.NoError(t, err, edited)
		require.Equal(t, append(before.Permissions.Deny, rule), after.Permissions.Deny)
		require.GreaterOrEqual(t, strings.Count(string(edited), "#"), strings.Count(text, "#"), edited)
	})
}
