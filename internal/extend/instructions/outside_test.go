package instructions

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func reaching(t *testing.T, dir string, reach Reach) Set {
	t.Helper()
	set, err := Discover(t.Context(), dir, nil, defaults, reach)
	require.NoError(t, err)
	return set
}

func TestOtherAgentsFilesAreReadInOrderAndANarrowPinSeesNoneOfThem(t *testing.T) {
	dir := files{"AGENTS.md": "a", "CLAUDE.md": "b", ".claude/CLAUDE.md": "c"}.write(t)
	before := reaching(t, dir, Reach{Narrow: true})
	assert.Equal(t, digest(".\x00AGENTS.md\x00"+digest("a")+"\n.\x00CLAUDE.md\x00"+digest("b")+
		"\n.claude\x00.claude/CLAUDE.md\x00"+digest("c")+"\n"), before.Fingerprint)
	files{
		"AGENTS.override.md": "d", "CLAUDE.local.md": "e", ".claude/rules/go/style.md": "f",
		"../AGENTS.md": "not in a repository",
	}.in(t, dir)
	set := discover(t, dir)
	assert.Equal(t, []string{
		"AGENTS.override.md", "CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/go/style.md", "CLAUDE.local.md",
	}, paths(set.In(".")))
	assert.Len(t, set.Sources, 5)
	assert.Equal(t, "AGENTS.override.md is read in its place.", noteOn(set, "AGENTS.md"))
	assert.Equal(t, before.Fingerprint, reaching(t, dir, Reach{Narrow: true}).Fingerprint)

	files{".gitignore": "*.local.md\n.claude/"}.in(t, dir)
	copied := files{"AGENTS.md": "a", "AGENTS.override.md": "d"}.write(t)
	require.NoError(t, set.CopyIgnored(dir, copied))
	assert.FileExists(t, filepath.Join(copied, "CLAUDE.local.md"))
	assert.FileExists(t, filepath.Join(copied, ".claude/rules/go/style.md"))
	assert.NoFileExists(t, filepath.Join(copied, "CLAUDE.md"), "it was not Git that left it out")
}

func TestARulesPathsReadTheSameHoweverTheyAreWritten(t *testing.T) {
	for _, front := range []string{
		"paths:\n  - \"**/*.{ts,tsx}\"\n  - 'docs/'", "paths:\n- **/*.{ts,tsx} # code\n\n- docs/\ntags:\n- x",
		`paths: ["**/*.{ts,tsx}", "docs/"]`, "name: x\npaths: **/*.{ts,tsx}, docs/", `paths: "**/*.{ts,tsx},docs/"`,
		"paths: [\n  \"**/*.{ts,tsx}\",\n  \"docs/\"\n]",
	} {
		assert.Equal(t, []string{"**/*.{ts,tsx}", "docs/"}, pathsOf("---\n"+front+"\n---\nText"), front)
	}
	assert.Empty(t, pathsOf("Text\n---\npaths: a\n---"))
}

func TestARuleWithPathsIsSentOnlyForThem(t *testing.T) {
	const rule = "[app]/.claude/rules/ts.md"
	set := files{rule: "---\npaths: src/**/*.ts, docs\n---\nTypes."}.discover(t)
	assert.Empty(t, set.In("[app]"))
	assert.Equal(t, []string{rule}, set.ScopesOver("[app]/src/a/b.ts"))
	assert.Equal(t, []string{rule}, set.ScopesOver("[app]/docs/x.md"))
	assert.Empty(t, set.ScopesOver("[app]/src/b.go"))
	assert.Empty(t, set.ScopesOver("src/b.ts"))
	assert.Equal(t, []string{rule}, paths(set.In(rule)))
}

func TestASubfolderGetsItsRepositorysRulesButNeverAPrivateFolders(t *testing.T) {
	top := files{
		".git/HEAD": "", "AGENTS.md": "top @docs/more.md", "docs/more.md": "more", "web/CLAUDE.md": "web",
		"web/app/AGENTS.md": "app", "other/AGENTS.md": "other", "CLAUDE.md": strings.Repeat("x", 70_000),
		".claude/CLAUDE.md": "mine", ".claude/rules/ts.md": "---\npaths: web/**/*.ts\n---\nTypes.",
		".codex/AGENTS.md": "mine too",
	}.write(t)
	top, _ = filepath.EvalSymlinks(top)
	dir := filepath.Join(top, "web", "app")
	set := discover(t, dir)
	assert.Equal(t, []string{
		"../../AGENTS.md", "../../docs/more.md", "../../.claude/CLAUDE.md", "../CLAUDE.md", "AGENTS.md",
	}, paths(set.In(".")))
	assert.Equal(t, []string{"../../.claude/rules/ts.md"}, set.ScopesOver("a.ts"))
	assert.Contains(t, noteOn(set, "../../CLAUDE.md"), "the limit is 64 KiB")
	assert.Equal(t, set.Fingerprint, reaching(t, files{"AGENTS.md": "app"}.write(t), Reach{Project: dir}).Fingerprint)

	private := Reach{Private: []string{filepath.Join(top, ".claude"), filepath.Join(top, ".codex")}}
	files{"CLAUDE.md": "short"}.in(t, top)
	for _, workspace := range []string{top, dir} {
		for _, source := range reaching(t, workspace, private).Sources {
			assert.NotRegexp(t, "mine|Types", source.Text)
		}
	}
}

func TestTheUsersOwnFilesComeFirstAndMayBeLinks(t *testing.T) {
	home := files{
		"dots/claude.md":    "mine @extra.md",
		"dots/extra.md":     "extra",
		".claude/CLAUDE.md": "-> ../dots/claude.md",
	}.
		write(
			t,
		)
	dir := files{
		"AGENTS.md":               "project",
		".claude/rules/shared.md": "-> " + filepath.Join(home, "dots/extra.md"),
	}.write(
		t,
	)
	set := reaching(t, dir, Reach{Home: home, Personal: []string{filepath.Join(home, ".claude/CLAUDE.md"), "/none.md"}})
	assert.Equal(t, []string{"~/.claude/CLAUDE.md", "~/.claude/extra.md", "AGENTS.md"}, paths(set.Sources))
	assert.Contains(t, noteOn(set, ".claude/rules/shared.md"), "leaves the workspace")
}

func FuzzRulePaths(f *testing.F) {
	f.Add("---\npaths: [\"a/{b,c}\", '**/*.ts']\n- x\n---\n", "a/b")
	f.Add("---\npaths: [\n]\n---", "..")
	f.Fuzz(func(t *testing.T, text, target string) {
		var l loader
		c := l.chainForRule(&chain{scope: "."}, ".", &document{path: "rule.md", text: text})
		require.NotContains(t, pathsOf(text), "")
		if (Source{Scope: c.scope, Paths: c.paths}).governs(clean(target)) {
			require.False(t, leaves(clean(target)))
		}
	})
}
