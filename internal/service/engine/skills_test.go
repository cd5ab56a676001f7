package engine

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/permission"
	"belay/internal/testkit/llmtest"
)

func TestASkillIsPinnedListedAndLoadedOnUse(t *testing.T) {
	w := newWorld(t)
	// It lies outside the workspace, as the user's own do.
	outside := t.TempDir()
	dir := filepath.Join(outside, "release")
	require.NoError(t, os.MkdirAll(dir, 0o755))
	for name, content := range map[string]string{
		"release/SKILL.md": "---\nname: release\ndescription: Cut a release.\n---\nFollow steps.md for $ARGUMENTS.",
		"release/steps.md": "Tag, then push.", "private.md": "Not part of it.",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(outside, name), []byte(content), 0o644))
	}
	w.put(".claude/skills/deploy/SKILL.md",
		"---\ndescription: Ship it.\ndisable-model-invocation: true\n---\nDeploy to $ARGUMENTS.")
	require.NoError(t, os.Symlink(dir, filepath.Join(w.dir, ".claude/skills/release")))

	w.model.Add(llmtest.Say("Hi."))
	id := w.chat(permission.Auto, "Hello")
	w.settle(id)
	assert.Contains(t, w.last(), "- release: Cut a release.")
	assert.NotRegexp(t, "Follow steps|Ship it", w.last())

	w.put(".claude/skills/deploy/SKILL.md", "---\ndescription: Ship it.\n---\nEdited since.")
	w.model.Add(llmtest.Call("skill", args{"name": "release"}),
		llmtest.Call("read_file", args{"path": dir + "/steps.md"}), llmtest.Call("list_files", args{"path": dir}),
		llmtest.Call("read_file", args{"path": dir + "/../private.md"}), write(dir+"/steps.md", "x"),
		llmtest.Call("skill", args{"name": "deploy"}), llmtest.Say("Done."))
	w.send(id, "/deploy staging")
	w.settle(id)
	for i, want := range []string{
		"Deploy to staging.", "Follow steps.md", "Tag, then push.", dir + "/steps.md", "Not part of it.",
		"outside the workspace", "no skill named",
	} {
		assert.Contains(t, w.told()[1+i], want)
	}
}

func TestASkillsHooksApplyOnceItIsUsedAndApproved(t *testing.T) {
	w := newWorld(t, shell("echo 1"), llmtest.Call("skill", args{"name": "careful"}), shell("echo 2"),
		llmtest.Say("Done."))
	w.put(".agents/skills/careful/SKILL.md",
		"---\ndescription: Take care.\nhooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n        - type: "+
			"command\n          command: cat >> heard\n---\nBody.")
	w.approveAll()
	w.settle(w.chat(permission.Auto, "Go"))
	assert.Contains(t, w.file("heard"), "echo 2")
	assert.NotContains(t, w.file("heard"), "echo 1")
}
