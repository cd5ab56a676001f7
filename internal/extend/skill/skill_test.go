package skill

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func put(t *testing.T, base, name, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(base, name)), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(base, name), []byte(content), 0o644))
}

func TestASkillReadsTheSameHoweverItIsSaved(t *testing.T) {
	const clean = "---\nname: pdf\ndescription: 'Use when: it''s a PDF'\n---\nFirst.\n\n---\nSecond.\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	require.NoError(t, err)
	for _, text := range []string{
		clean, crlf, utf16, "\ufeff" + clean, "\n\n" + strings.TrimSpace(clean),
		strings.Replace(clean, "---\n", "--- \n", 2),
		strings.Replace(clean, "'Use when: it''s a PDF'", "Use when: it's a PDF", 1),
		strings.Replace(clean, "'Use when: it''s a PDF'",
			">\n  Use when:\n  it's a PDF\nargument-hint: [file] [page]\nlicense: MIT", 1),
		strings.Replace(clean, "name: pdf\n", "", 1),
	} {
		dir := t.TempDir()
		put(t, dir, ".claude/skills/pdf/SKILL.md", text)
		found := Discover(dir, "")
		require.Len(t, found, 1)
		assert.Equal(t, Skill{
			Name: "pdf", Description: "Use when: it's a PDF", Dir: found[0].Dir, Project: true,
			Body: "First.\n\n---\nSecond.",
		}, found[0], text)
	}
}

func TestWhatIsShadowedOrInvalidSaysWhy(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("CODEX_HOME", "")
	project, home := t.TempDir(), t.TempDir()
	const valid = "---\ndescription: Does it.\n---\n"
	put(t, project, ".agents/skills/a/skill.md", valid)
	put(t, project, ".codex/skills/a/SKILL.md", valid)
	put(t, project, ".codex/skills/b/SKILL.md", "# No front matter")
	put(t, project, ".codex/skills/c/SKILL.md", "---\nname: c\n---\n")
	put(t, project, ".codex/skills/d/SKILL.md", "---\nname: [d\n---\n")
	put(t, project, ".codex/skills/e/SKILL.md", valid+"\xff\xfe\x00")
	put(t, project, ".codex/skills/f/SKILL.md", valid+strings.Repeat("x", maxFile))
	put(t, project, ".codex/skills/notes/README.md", "Not a skill.")
	put(t, home, ".belay/skills/A/SKILL.md", valid)
	put(t, home, ".belay/skills/b/SKILL.md", valid)

	found := Discover(project, home)
	require.Len(t, found, 9)
	for i, want := range []string{
		"^$", "shadowed by .*agents", "must begin with front matter", "no description", "cannot be read: line",
		"Save it as UTF-8", "the limit is 256 KiB", "shadowed", "^$",
	} {
		assert.Regexp(t, want, found[i].Problem)
	}
	assert.Len(t, Usable(found), 2)
	assert.Len(t, Discover(home, home), 2)
}

func TestArgumentsAreNotMultipliedPastTheLimit(t *testing.T) {
	s := Skill{Body: strings.Repeat("$ARGUMENTS ", 1000)}
	assert.Equal(t, 1000, strings.Count(s.Text("rope"), "rope"))
	assert.Equal(t, 1000, strings.Count(s.Text(strings.Repeat("rope", 1000)), "(see the user's message)"))
}
