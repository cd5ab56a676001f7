package skill

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestArgumentsFillEachAgentsPlaceholders(t *testing.T) {
	claude := Skill{Body: "$ARGUMENTS[0]|$1|$who|$5|$ARGUMENTS|$HOME|$$", Named: []string{"what", "who"}}
	assert.Equal(t, `a $1|it's|it's|$5|"a $1" it's|$HOME|$$`, claude.expand(`"a $1" it's`))
	codex := Skill{Kind: CodexPrompt, Body: "$1|$TITLE|$$1"}
	assert.Equal(t, "a|b c|$1", codex.expand(`a TITLE="b c"`))
}

func TestCommandsPromptsAndPluginsAreSkills(t *testing.T) {
	top, home, moved, installed := t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("CLAUDE_CONFIG_DIR", moved)
	t.Setenv("CODEX_HOME", "")
	put(t, top, ".git/HEAD", "")
	put(t, top, ".claude/commands/ship.md", "# Ship it\nNow $0.")
	put(t, top, "app/.claude/commands/db/reset.md", "---\ndescription: Resets\nargument-hint: [a] [b]\n---\nReset.")
	put(t, home, ".codex/prompts/fix.md", "Fix $1.")
	list, _ := json.Marshal(map[string]any{"plugins": map[string]any{
		"kit@shop": []map[string]string{{"installPath": installed}}, "off@shop": map[string]string{"installPath": top},
	}})
	put(t, moved, "plugins/installed_plugins.json", string(list))
	put(t, moved, "settings.json", `{"enabledPlugins": {"kit@shop": true, "off@shop": false}}`)
	put(t, top, "commands/never.md", "Never.")
	put(t, installed, "skills/pdf/SKILL.md", "---\ndescription: PDFs\n---\nRead.")
	put(t, installed, "commands/go.md", "Run ${CLAUDE_PLUGIN_ROOT}/x.")

	found := Discover(filepath.Join(top, "app"), home)
	var names []string
	for _, s := range Usable(found) {
		names = append(names, s.Name)
	}
	require.Equal(t, []string{"db:reset", "ship", "prompts:fix", "kit:pdf", "kit:go"}, names)
	assert.False(t, found[0].UserOnly)
	assert.True(t, found[1].UserOnly)
	for message, want := range map[string]string{"/ship v2": "Now v2.", "/fix it": "Fix it.", "/kit:go": installed + "/x"} {
		s, arguments, ok := Invoked(found, message)
		require.True(t, ok, message)
		assert.Contains(t, s.Text(arguments), want)
	}
}

func TestAProjectsCommandCannotBeALinkToAnotherFile(t *testing.T) {
	project, elsewhere := t.TempDir(), t.TempDir()
	put(t, elsewhere, "diary.md", "private")
	put(t, project, ".env", "private")
	put(t, project, ".claude/commands/notes.txt", "")
	for name, target := range map[string]string{"a.md": filepath.Join(elsewhere, "diary.md"), "b.md": "../../.env"} {
		if err := os.Symlink(target, filepath.Join(project, ".claude/commands", name)); err != nil {
			t.Skip(err)
		}
	}
	found := Discover(project, "")
	require.Len(t, found, 2)
	for _, s := range found {
		assert.Contains(t, s.Problem, "is a link")
		assert.Empty(t, s.Body+s.Description)
	}
}

func FuzzCommand(f *testing.F) {
	f.Add("---\narguments: [a, b]\n---\n$a $ARGUMENTS[9] $-1 $$", `x="a b" 'c`)
	path := filepath.Join(f.TempDir(), "c.md")
	f.Fuzz(func(t *testing.T, text, arguments string) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		for _, kind := range []Kind{Command, CodexPrompt} {
			s := readCommand(Skill{Name: "c", Kind: kind, Path: path}, "")
			if expanded := s.expand(arguments); !strings.Contains(s.Body, "$") {
				require.Equal(t, s.Body, expanded)
			}
			require.True(t, s.Problem != "" || s.Description != "")
		}
	})
}
