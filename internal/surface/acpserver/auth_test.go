package acpserver_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnEditorWithATerminalIsOfferedALoginUntilThereIsAProvider(t *testing.T) {
	w := newWorld(t)
	w.env = slices.DeleteFunc(w.env, func(v string) bool { return strings.HasPrefix(v, "OPENAI_") })
	e := w.editor(obj{"auth": obj{"terminal": true}})
	assert.Contains(t, e.log(), `"args":["--login"]`)
	refused := e.reply(e.call("session/new", obj{"cwd": w.dir, "mcpServers": []obj{}}))
	require.NotNil(t, refused.Error)
	assert.Equal(t, -32000, refused.Error.Code)

	require.NoError(t, w.command("provider", "add", "local", "--url", w.model.URL, "--model", "scripted").Run())
	assert.NotEmpty(t, e.open())
}
