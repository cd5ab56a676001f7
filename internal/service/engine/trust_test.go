package engine

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/service/runner"
	"belay/internal/service/settings"
	"belay/internal/testkit/llmtest"
)

func TestAnApprovalCoversAScriptHoweverItsCommandNamesIt(t *testing.T) {
	w := newWorld(t)
	fromHome, err := filepath.Rel(settings.UserHome(), w.dir)
	require.NoError(t, err)
	commands := []string{
		"sh " + w.dir + "/tools/x.sh", "sh ~/" + fromHome + "/tools/x.sh", `sh "$HOME"/` + fromHome + "/tools/x.sh",
		"cd tools && ./x.sh", `cd "$CLAUDE_PROJECT_DIR/tools"; cd 'my dir'; sh y.sh`,
		"cd " + w.dir + " && cd tools && sh x.sh", `sh tools/my\ dir/y.sh`,
	}
	var pairs []string
	for _, command := range commands {
		pairs = append(pairs, "Stop", command)
	}
	w.put(".belay/hooks.json", hooksJSON(pairs...))
	w.put(
		".mcp.json",
		`{"mcpServers": {"a": {"command": "false", "args": ["x.sh"], "cwd": "tools"}, "b": {"command": "false", "args": ["`+w.dir+`/tools/my dir/y.sh"]}}}`,
	)
	w.put("tools/x.sh", "true")
	w.put("tools/my dir/y.sh", "true")
	w.approveAll()
	require.Zero(t, w.extensions().Waiting)

	w.put("tools/x.sh", "false")
	w.put("tools/my dir/y.sh", "false")
	for _, row := range w.extensions().Hooks {
		assert.False(t, row.Approved, row.Command)
	}
	for _, row := range w.extensions().Servers {
		assert.False(t, row.Approved, row.Runs)
	}
}

func TestWhileAnEditedGuardAwaitsApprovalItsCallsAsk(t *testing.T) {
	w := newWorld(t, write("guard.sh", "exit 0"), shell("echo x > ran"), llmtest.Say("Done."))
	w.put("guard.sh", "exit 2")
	w.put(".belay/hooks.json", hooksJSON("PreToolUse Bash", "sh guard.sh", "PreToolUse Write", "echo never approved"))
	w.hooks("PermissionRequest", specific(`"decision": {"behavior": "allow"}`))
	require.NoError(t, w.setTrust(true, w.extensions().Hooks[1].ID))
	w = w.process(false)
	id := w.chat(permission.Full, "Go")
	require.Equal(t, listing.NeedsYou, w.settle(id).Status)
	assert.Regexp(t, "changed since you approved it.*sh guard.sh", w.decide(id, question.Deny).Reason)
	w.ok(w.Sessions.Continue(t.Context(), id, runner.Work{}))
	w.settle(id)
	assert.Empty(t, w.file("ran"))

	require.NoError(t, w.setTrust(false, w.extensions().Hooks[1].ID))
	w.model.Add(shell("echo x > ran"))
	w.say(id, "I have switched it off")
	assert.Equal(t, "x\n", w.file("ran"))
}

func TestAnUnusableHookOfTheUsersIsReported(t *testing.T) {
	w := newWorld(t, llmtest.Say("Hi."))
	w.hooks("PreToolUse Bash(", "./guard.sh")
	id := w.chat(permission.Auto, "Hello")
	w.settle(id)
	const want = "PreToolUse hook in .*hooks.json never runs. Its matcher cannot be used"
	assert.Regexp(t, want, fmt.Sprint(logged[event.Caution](w, id)))
	assert.Regexp(t, want, fmt.Sprint(Doctor(t.Context(), w.home, "").Findings))
}
