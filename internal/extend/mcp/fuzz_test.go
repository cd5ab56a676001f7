package mcp

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func FuzzFile(f *testing.F) {
	f.Add(
		`{"mcpServers":{"a":{"command":"${A:-b}","args":[1,true],"env":{"a":null},"timeout":1e99},"b":{"type":"http","url":"http://a"}}}`,
	)
	f.Add("[mcp_servers.a]\nurl = 'http://a'\nbearer_token_env_var = 'A'\ntool_timeout_sec = nan")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"mcp.json", "config.toml"} {
			path := filepath.Join(dir, name)
			require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
			definitions, err := ReadFile(path, "")
			if err != nil {
				require.ErrorContains(t, err, path)
			}
			for _, d := range definitions {
				require.NotEmpty(t, d.Problem+d.Command+d.URL)
				require.GreaterOrEqual(t, expand(d, Options{}).Timeout, time.Duration(0))
				require.Regexp(t, `^[\w-]{1,64}$`, markedName(d.Name, text))
			}
		}
	})
}

func FuzzSchema(f *testing.F) {
	f.Add(
		`{"$defs":{"a":{"type":["array","null"],"items":{"$ref":"#/$defs/a"}}},"properties":{"a":{"$ref":"#/$defs/a"},"b c":true},"required":["a","z"]}`,
	)
	f.Add(
		`{"oneOf":[{"properties":{"a":{"const":"b"}}},{"allOf":[{"$ref":"#"},{"properties":{"a":{"enum":[1],"minimum":0}}}]}]}`,
	)
	f.Fuzz(func(t *testing.T, text string) {
		var input any
		if json.Unmarshal([]byte(text), &input) != nil {
			t.Skip()
		}
		if data, err := portable(input); err == nil {
			var s schema
			require.NoError(t, json.Unmarshal(data, &s))
			require.Equal(t, "object", s.Type)
			require.Empty(t, s.AnyOf)
			require.Subset(t, slices.Collect(maps.Keys(s.Properties)), s.Required)
			require.LessOrEqual(t, len(data), maxSchema)
		}
	})
}

func FuzzAMessageSurvivesWhatPrecedesIt(f *testing.F) {
	f.Add("Listening...")
	f.Add(`Started with {a: 1} {"jsonrpc"`)
	f.Fuzz(func(t *testing.T, before string) {
		require.NotNil(t, decodeLine([]byte(before+`{"jsonrpc":"2.0","id":1,"result":{}}`)))
	})
}
