package engine

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/secret"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/extend/instructions"
	"belay/internal/extend/trust"
	"belay/internal/host/config"
	"belay/internal/service/extensions"
	"belay/internal/service/library"
	"belay/internal/testkit/llmtest"
	"belay/internal/testkit/oauthtest"
)

// claudeFolder gives Claude Code a folder of this test's own.
func claudeFolder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	t.Setenv("CLAUDE_CONFIG_DIR", dir)
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func TestInstructionsForAnotherAgentAreSentOnlyAfterAYes(t *testing.T) {
	claudeFolder(t, map[string]string{"CLAUDE.md": "Call me Ishmael."})
	w := newSerialWorld(t, llmtest.Call("read_file", args{"path": "a.ts"}), llmtest.Say("Read."))
	require.NoError(t, os.WriteFile(filepath.Join(w.home.Config, "AGENTS.md"), []byte("Be brief."), 0o600))
	w.put("a.ts", "")
	w.put(".claude/rules/ts.md", "---\npaths: '*.ts'\n---\nNo any.")
	w.put(".claude/commands/ship.md", "Ship version $0.")
	id := w.chat(permission.Auto, "/ship 2.1")
	w.settle(id)
	assert.Regexp(t, "(?s)Be brief.*Ship version 2.1", string(w.model.Requests()[0].Raw))
	assert.NotContains(t, string(w.model.Requests()[0].Raw), "No any.")
	assert.Contains(t, w.sent(), "No any.")
	assert.Contains(t, fmt.Sprint(Doctor(t.Context(), w.home, w.dir).Findings), "CLAUDE.md: It was written for another")

	_, err := w.Extensions.ChoosePersonal(t.Context(), extensions.PersonalChoice{Agents: []string{"claude"}, Use: true})
	require.NoError(t, err)
	w.say(id, "Go on")
	assert.NotContains(t, w.sent(), "Ishmael")
	_, err = w.Instructions.Refresh(t.Context(), id, reviewOf(w.instructions(id)))
	require.NoError(t, err)
	w.model.ExpectNewPrefix()
	w.say(id, "Again")
	assert.Contains(t, w.sent(), "Ishmael")
}

func TestASessionWithANarrowPinStaysFresh(t *testing.T) {
	w := newWorld(t, llmtest.Say("Hello."))
	w.put("AGENTS.md", "Old.")
	w.put("AGENTS.override.md", "New.")
	id := w.chat(permission.Auto, "Hi")
	w.settle(id)
	narrow, err := instructions.Discover(t.Context(), w.dir, nil, config.Defaults().Instructions,
		instructions.Reach{Narrow: true})
	require.NoError(t, err)
	_, err = w.store.Update(id, func(session.State) ([]event.Payload, error) {
		pin, err := library.PinOf(narrow, 2)
		return []event.Payload{pin}, err
	})
	require.NoError(t, err)
	w.model.ExpectNewPrefix()
	w.say(id, "Again")
	assert.Contains(t, w.sent(), "Old.")
	v := w.instructions(id)
	assert.False(t, v.Stale)
	assert.Contains(t, fmt.Sprint(v.Pinned.Notes), "AGENTS.override.md This session began before")
}

func tokenName(t *testing.T, home config.Home) string {
	records, err := os.ReadFile(secret.Open(home.Config).Path())
	require.NoError(t, err)
	return regexp.MustCompile(`mcp:\w+`).FindString(string(records))
}

func TestAPluginsServerWorksOnceApprovedAndSignedInTo(t *testing.T) {
	server := oauthtest.New(t)
	kit := t.TempDir()
	claudeFolder(t, map[string]string{
		"plugins/installed_plugins.json": fmt.Sprintf(`{"plugins": {"kit@shop": [{"installPath": %q}]}}`, kit),
		"settings.json":                  `{"enabledPlugins": {"kit@shop": true}}`,
	})
	definition := fmt.Sprintf(`{"bugs": {"type": "http", "url": %q}}`, server.URL)
	require.NoError(t, os.WriteFile(filepath.Join(kit, ".mcp.json"), []byte(definition), 0o600))
	const read = "mcp__plugin_kit_bugs__read_resource"
	w := newSerialWorld(t, llmtest.Call(read, args{}), llmtest.Call(read, args{"uri": "bug://7"}), llmtest.Say("Done."))
	q := extensions.ServerQuery{ExtensionsQuery: extensions.ExtensionsQuery{Workspace: w.dir}, Name: "plugin_kit_bugs"}
	_, err := w.Extensions.BeginSignIn(t.Context(), q)
	require.ErrorContains(t, err, "No approved MCP server")
	found, err := w.Extensions.List(t.Context(), q.ExtensionsQuery)
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(found.Unused), "plugin_kit_bugs is not approved")
	_, err = w.Extensions.Trust(
		t.Context(),
		extensions.TrustChange{
			ExtensionsQuery: q.ExtensionsQuery,
			IDs:             []trust.ID{found.Servers[0].ID},
			Approved:        true,
		},
	)
	require.NoError(t, err)

	page, err := w.Extensions.BeginSignIn(t.Context(), q)
	require.NoError(t, err)
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get(page.URL)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	found, err = w.Extensions.AwaitSignIn(t.Context(), q)
	require.NoError(t, err)
	assert.True(t, found.Servers[0].SignedIn)
	_, err = w.Extensions.StartServers(t.Context(), q.ExtensionsQuery)
	require.NoError(t, err)

	id := w.chat(permission.Full, "/mcp__plugin_kit_bugs__triage the parser")
	w.settle(id)
	assert.Regexp(t, "(?s)Ask whoami first.*Triage the bugs in the parser.*Bug 7.*The rope frays", w.sent())
	invocables, err := w.Sessions.Invocables(t.Context(), id)
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(invocables), "mcp__plugin_kit_bugs__triage")
	w.say(id, "/mcp__plugin_kit_bugs__triage")
	assert.Contains(t, w.sent(), "needs a value for area")

	stored, _, err := secret.Open(w.home.Config).Get(tokenName(t, w.home))
	require.NoError(t, err)
	w.put("copy.txt", regexp.MustCompile(`access[A-Z2-7]{26}`).FindString(stored))
	w.model.Add(llmtest.Call("read_file", args{"path": "copy.txt"}))
	w.say(id, "Read the copy")
	assert.Contains(t, w.sent(), "[redacted:")
	assert.NotContains(t, w.sent(), w.file("copy.txt"))

	found, err = w.Extensions.SignOut(t.Context(), q)
	require.NoError(t, err)
	assert.False(t, found.Servers[0].SignedIn)
}
