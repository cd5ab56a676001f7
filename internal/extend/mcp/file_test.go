package mcp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func read(t *testing.T, name, content string) ([]Definition, error) {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return ReadFile(path, "")
}

func TestAFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	want := []Definition{
		{
			Name: "a", Transport: Stdio, Command: "npx", Args: []string{"é", "${X}"},
			Env: map[string]string{"PORT": "80"}, Timeout: 90 * time.Second,
		},
		{
			Name: "b", Transport: HTTP, URL: "https://example.com//mcp",
			Headers: map[string]string{"Authorization": "Bearer ${T}"},
		},
	}
	for name, text := range map[string]string{
		".mcp.json": `{"mcpServers": { // mine
			"b": {"type": "streamable-http", "url": "https://example.com//mcp", "headers": {"Authorization": "Bearer ${T}"}},
			"off": {"command": "x", "disabled": true}, /* for now */
			"a": {"command": "npx", "args": ["é", "${X}",], "env": {"PORT": 80}, "timeout": 90000},
		}} // the end`,
		"config.toml": `model = "x"
			[mcp_servers.b]
			url = "https://example.com//mcp"
			bearer_token_env_var = "T"
			[mcp_servers.off]
			enabled = false
			[mcp_servers.a]
			command = "npx"
			args = ["é", "${X}"]
			tool_timeout_sec = 90
			env = { PORT = "80" }`,
	} {
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, saved := range []string{text, "\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), little, big} {
			got, err := read(t, name, saved)
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	}
}

func TestABadEntryLeavesTheOthersUsable(t *testing.T) {
	got, err := read(t, ".claude.json",
		`{"history": "`+strings.Repeat("x", 3<<20)+`", "projects": {"p": {"mcpServers": {"z": {}}}}, "mcpServers": {
		"a": {"url": "https://example.com"}, "b": {"type": "sse"}, "c": {"command": "x", "args": "y"}, "d": 1, "e": {}, "f": {"command": "x"}}}`)
	require.NoError(t, err)
	require.Len(t, got, 6)
	for i, want := range []string{
		`no "type"`, `"sse" is not supported`, `"args" has a value of the wrong kind. Write a list`, "set of settings",
		`no "command"`,
	} {
		require.Contains(t, got[i].Problem, want)
	}
	require.Empty(t, got[5].Problem)
}

func TestABadFileIsNamedWithItsLine(t *testing.T) {
	for name, content := range map[string]string{
		"comma.json": "{\n\"a\": 1\n\"b\": 2}", "shape.json": "{\n\n\"mcpServers\": []}", "bad.toml": "\n\na = b",
		"deep.json": "\n\n" + strings.Repeat("[", 500_000),
	} {
		_, err := read(t, name, content)
		require.ErrorContains(t, err, name+", line 3")
	}
	_, err := ReadFile(t.TempDir(), "")
	require.ErrorContains(t, err, "not a regular file")
	got, err := ReadFile(filepath.Join(t.TempDir(), "missing"), "")
	require.NoError(t, err)
	require.Empty(t, got)
}

func TestOnlyClaudesOwnFileMayBeLarge(t *testing.T) {
	text := `{"mcpServers":{"a":{"command":"x"}},"history":"` + strings.Repeat("a", maxFile) + `"}`
	_, err := read(t, ".mcp.json", text)
	require.ErrorContains(t, err, "the limit is 1 MiB")
	servers, err := read(t, ".claude.json", text)
	require.NoError(t, err)
	require.Len(t, servers, 1)
}

func TestDescribeHidesNothingInACommandLine(t *testing.T) {
	d := Definition{Transport: Stdio, Command: "sh", Args: []string{"-c", "a b\n\u202e", ""}}
	require.Equal(t, `sh -c "a b\n\u202e" ""`, d.Describe())
}
