package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/permission"
)

func TestAHookThatStopsTheWorkAtAMessageDropsItAndSaysWhy(t *testing.T) {
	w := newWorld(t)
	w.hooks("UserPromptSubmit", `grep -q hunter2 && echo '{"continue": false, "stopReason": "No passwords."}'; true`)
	id := w.chat(permission.Auto, "It is hunter2")
	v := w.settle(id)
	require.NotNil(t, v.Failure)
	assert.Regexp(t, "dropped.*No passwords", v.Failure.Message)
	assert.Empty(t, v.Queue)
	w.say(id, "Hello")
	assert.NotContains(t, w.sent(), "hunter2")
}
