package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func read(t *testing.T, text string) ([]Hook, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "hooks.json")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return ReadFile(path)
}

func TestHooksReadTheSameHoweverTheyAreSaved(t *testing.T) {
	const clean = "{\"hooks\": {\n\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": " +
		"\"say é // done\", \"timeout\": 5}]}]\n}}\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(crlf)
	require.NoError(t, err)
	for _, text := range []string{
		clean, crlf, utf16, "\ufeff" + clean, "/* mine */" + clean + "// end",
		strings.Replace(clean, "5}]", "5,},]", 1), strings.Replace(clean, "{", `{"env": {"A": 1},`, 1),
	} {
		hooks, err := read(t, text)
		require.NoError(t, err, text)
		assert.Equal(t, []Hook{{Event: Stop, Command: "say é // done", Seconds: 5}}, hooks)
	}
}

func TestAMistakeIsNamed(t *testing.T) {
	for text, says := range map[string]string{
		"{\n\"hooks\": {\"Stop\": {}}}": "line 2: ",
		"{\n\n\"hooks\" 1}":             "line 3, column",
		`{"Stop": []}`:                  "events at its top level",
		"{\"caf\xe9\": 1}":              "Save it as UTF-8",
		strings.Repeat(" ", 2<<20):      "the limit is 1 MiB",
	} {
		_, err := read(t, text)
		assert.ErrorContains(t, err, says)
	}
	for entry, says := range map[string]string{
		`"Notification": [{"hooks": [{"command": "x"}]}]`:                   "no event named Notification",
		`"Stop": [{"hooks": [{"type": "prompt", "prompt": "x"}]}]`:          `not "prompt"`,
		`"Stop": [{"command": "x"}]`:                                        `no list of "hooks"`,
		`"PreToolUse": [{"matcher": "(?!a)", "hooks": [{"command": "x"}]}]`: "matcher cannot be used",
	} {
		hooks, err := read(t, `{"hooks": {`+entry+`}}`)
		require.NoError(t, err)
		assert.Contains(t, hooks[0].Problem, says)
	}
}

func TestTheToolThatDelegatesAnswersToBothOfItsNames(t *testing.T) {
	o := Occasion{Event: PreToolUse, Dialect: Dialect{Name: "Task"}}
	o.Call.Name, o.Call.Arguments = "delegate", "{}"
	for _, name := range []string{"Task", "Agent"} {
		h := Hook{Event: PreToolUse, Matcher: name}
		assert.True(t, o.Concerns(h))
		assert.Contains(t, string(o.input(h)), `"tool_name":"`+name+`"`)
	}
}
