package mcp

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/testkit/oauthtest"
)

func visit(t *testing.T, page string) (status int) {
	response, err := oauthClient().Get(page)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode
}

func TestProcessesShareOneSignInAndRenewItOnce(t *testing.T) {
	t.Setenv("BELAY_KEYRING", "off")
	server, dir := oauthtest.New(t), t.TempDir()
	d := Definition{Name: "r", Transport: HTTP, URL: server.URL}
	first, second := newHub(t, Options{Logins: OpenLogins(dir)}), newHub(t, Options{Logins: OpenLogins(dir)})
	first.Sync([]Definition{d})
	assert.Contains(t, settle(t, first, Failed).Error, "belay mcp login r")

	require.NoError(t, SignIn(t.Context(), d, first.options, func(page string) {
		address, _ := url.Parse(page)
		assert.Equal(t, http.StatusBadRequest, visit(t, address.Query().Get("redirect_uri")+"?code=x&state=other"))
		assert.Equal(t, http.StatusOK, visit(t, page))
	}))
	second.Sync([]Definition{d})
	for range 2 {
		for _, h := range []*Hub{first, second} {
			assert.Equal(t, "You hold [token]", call(t, h, "mcp__r__whoami", "").Text)
		}
		server.Expire()
	}
	approvals, renewals := server.Counts()
	assert.Equal(t, [2]int{1, 1}, [2]int{approvals, renewals})

	require.NoError(t, first.options.Logins.Forget(t.Context(), d.URL))
	_, err := second.Call(t.Context(), "mcp__r__whoami", nil)
	require.ErrorContains(t, err, "it refuses access")
	keys, _ := os.ReadFile(filepath.Join(dir, "keys.json"))
	assert.Equal(t, "{}", string(keys))
}

func TestARefusedOrUnsafeSignInKeepsNothing(t *testing.T) {
	d := Definition{Name: "r", Transport: HTTP, URL: oauthtest.New(t).URL}
	o := Options{Logins: OpenLogins(t.TempDir())}
	err := SignIn(t.Context(), d, o, func(page string) {
		address, _ := url.Parse(page)
		visit(t, address.Query().Get("redirect_uri")+"?error=access_denied&state="+address.Query().Get("state"))
	})
	require.ErrorContains(t, err, "it was refused (access_denied)")
	assert.False(t, o.Logins.Has(d.URL))
	assert.False(t, isSafeForTokens("http://tracker.example/mcp"))
	assert.False(t, isSafeForTokens("file:///bin/sh"))
}

func TestServersOfAPluginAndOfOneProjectAreRead(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, ".claude.json")
	const entry = `{"db": {"command": "${CLAUDE_PLUGIN_ROOT}/db"}}`
	for _, text := range []string{entry, `{"name": "kit", "mcpServers": ` + entry + `}`} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		found, err := ReadPluginFile(path, "kit", `C:\"kit"`)
		require.NoError(t, err)
		require.Len(t, found, 1)
		assert.Equal(t, [2]string{"plugin_kit_db", `C:\"kit"/db`}, [2]string{found[0].Name, found[0].Command})
	}
	require.NoError(t, os.WriteFile(path, []byte(`{"projects": {"/a": {"mcpServers": `+entry+`}}}`), 0o600))
	for project, count := range map[string]int{"/a": 1, "/b": 0} {
		found, err := ReadFile(path, project)
		require.NoError(t, err)
		assert.Len(t, found, count)
	}
}
