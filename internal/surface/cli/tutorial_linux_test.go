package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/testkit/llmtest"
)

const tutorialProject = `mkdir my-project && cd my-project && git init -q
git config user.name Tester && git config user.email tester@example.com
echo '{"scripts": {"test": "node --test"}}' > package.json
echo 'exports.slugify = (text) => text.replace(/\W+/g, "-");' > slugify.js
git add . && git commit -qm Begin && cd ..
`

// The first step unpacks the package, which the build's package stage makes and uses.
func TestTheTutorialLeadsToAProvenBranch(t *testing.T) {
	t.Parallel()
	type args = map[string]string
	model := llmtest.New(t,
		llmtest.Call("edit_file", args{"path": "slugify.js", "old": `"-")`, "new": `"-").replace(/-$/, "")`}),
		llmtest.Call("write_file", args{"path": "slugify.test.js", "content": `require("node:test")("drops it", () =>
  require("node:assert").equal(require("./slugify").slugify("a b!"), "a-b"));`}),
		llmtest.Call("update_goal", args{"status": "complete", "summary": "It drops them."}))
	commandsOf := func(page string) string {
		_, steps, _ := strings.Cut(manual(t)[filepath.Join(repository, page)], "## 2.")
		return strings.Join(regexp.MustCompile(`(?m)^    \S.*$`).FindAllString(steps, -1), "\n")
	}
	commands := commandsOf("docs/tutorial.md")
	assert.Equal(
		t,
		quoted.ReplaceAllString(commands, ""),
		quoted.ReplaceAllString(commandsOf("docs/zh/tutorial.md"), ""),
	)
	asTyped := strings.NewReplacer(
		"provider add openai", "provider add openai --wire chat --model m --url "+model.URL,
		"SESSION", `"$(belay session list --json | grep -m1 -o '"id": *"[a-z0-9]\{6\}' | head -1 | tail -c 7)"`)

	home := t.TempDir()
	shell := exec.CommandContext(t.Context(), "sh", "-ec", tutorialProject+asTyped.Replace(commands))
	shell.Dir = t.TempDir()
	shell.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "BELAY_HOME=" + filepath.Join(home, "belay"),
		"TMPDIR=" + t.TempDir(), "BELAY_KEYRING=off", "npm_config_update_notifier=false", quickExit,
	}
	output, err := shell.CombinedOutput()
	require.NoError(t, err, string(output))
	assert.NotContains(t, string(output), "unproven")
	assert.Regexp(t, `(?s)Verdict: proven.*slugify.*Verdict: proven`, string(output), "the demo and the goal")
	assert.Regexp(t, `(?s)Author: Tester.*slugify\.test\.js.*2 files changed`, string(output))
	assert.Contains(t, string(output), "Switched to branch")
}
