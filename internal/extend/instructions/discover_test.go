package instructions

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestSourcesComeInOrderFromTheRootDown(t *testing.T) {
	order := []string{
		"AGENTS.md", "CLAUDE.md", ".prayu/instructions.md", ".prayu/rules/z.md",
		".belay/instructions.md", ".belay/rules/AGENTS.md", ".belay/rules/a.md", ".belay/rules/a/z.md",
		".belay/rules/b.md",
		"a/AGENTS.md", "a/.belay/rules/x.md", "b/CLAUDE.md", "a/deep/AGENTS.md",
	}
	tree := files{
		"README.md": "no", ".belay/AGENTS.md": "no", ".git/AGENTS.md": "no", ".belay/rules/._a.md": "\x00",
		".belay/rules/c.txt": "no",
	}
	for _, name := range order {
		tree[name] = "Rules of " + name + "\n"
	}
	set := tree.discover(t)
	require.Equal(t, order, paths(set.Sources))
	assert.Equal(t, Source{
		Path: "a/.belay/rules/x.md", SHA256: digest(tree["a/.belay/rules/x.md"]), Scope: "a", Depth: 1, Precedence: 11,
		Trust: Trust, Text: tree["a/.belay/rules/x.md"],
	}, set.Sources[10])
	assert.Equal(t, []Note{{".belay/rules/c.txt", "Only files that end in .md are read as rules."}}, set.Notes)
}

func TestAWorkspaceWithNoInstructionsHasAFingerprintAndNoNulls(t *testing.T) {
	set := files{"main.go": "package main"}.discover(t)
	assert.Empty(t, set.Sources)
	assert.Len(t, set.Fingerprint, 64)
	stored, err := json.Marshal(set)
	require.NoError(t, err)
	assert.NotContains(t, string(stored), "null")
}

func TestTheStoredFormAndTheFingerprintNeverChange(t *testing.T) {
	set := files{"AGENTS.md": "a\n", ProjectFile: "model = 'm'\n"}.discover(t)
	stored, err := json.Marshal(set)
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"fingerprint": "25af77f1230fd3ecc74285340b37604aec4b37100a83b99ff969e5e4b5c4c75e", "wide": true,
		"sources": [{
			"path": "AGENTS.md", "sha256": "87428fc522803d31065e7bce3cf03fe475096631e5e07bbd7a0fde60c4cf25c7",
			"scope": ".", "depth": 0, "precedence": 1, "trust": "from the repository; can grant nothing", "redacted": false, "text": "a\n"
		}],
		"notes": [],
		"project": {"model": "m", "checks": [], "protect": [], "worktree": {"setup": ""}},
		"project_text": "model = 'm'\n",
		"project_sha256": "33c95f9b6a84566382fe4c335d3bd6c5a5463200681405c4c3d38ef3771f672e"
	}`, string(stored))
}

func TestFilesReadTheSameHoweverTheyWereSaved(t *testing.T) {
	plain := files{
		"AGENTS.md":     "@docs/style.md\nCafé 规则\n",
		"docs/style.md": "Use tabs.\n",
		"old/AGENTS.md": "Ignored.\n",
		IgnoreFile:      "old/\n# done\n",
		ProjectFile:     "checks = ['make']\n[worktree]\nsetup = '''\na\nb'''\n",
	}
	want := plain.discover(t)
	require.Equal(t, []string{"AGENTS.md", "docs/style.md"}, paths(want.Sources))
	require.Equal(t, "a\nb", want.Project.Worktree.Setup)
	for how, save := range map[string]func(string) string{
		"CRLF":     crlf,
		"CR":       func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"BOM":      func(s string) string { return "\ufeff" + s },
		"two BOMs": func(s string) string { return "\ufeff\ufeff" + s },
		"UTF-16LE": func(s string) string { return utf16(unicode.LittleEndian, crlf(s)) },
		"UTF-16BE": func(s string) string { return utf16(unicode.BigEndian, s) },
	} {
		saved := files{}
		for name, text := range plain {
			saved[name] = save(text)
		}
		assert.Equal(t, want, saved.discover(t), how)
	}
}

func TestWhatWasTypedIsSentVerbatim(t *testing.T) {
	for _, text := range []string{
		"No final newline", "A hard break  \nfollows.\n \n\n", "Don’t\u00a0skip 👩\u200d🔧 \ufffd\n",
	} {
		assert.Equal(t, text, files{"AGENTS.md": text}.discover(t).Sources[0].Text)
	}
}

func TestAWorkspaceReachedThroughALinkIsTheSame(t *testing.T) {
	dir := files{"AGENTS.md": "a", "../link": "-> workspace"}.write(t)
	files{"CLAUDE.md": "-> " + filepath.Join(dir, "..", "link", "AGENTS.md")}.in(t, dir)
	set := discover(t, filepath.Join(dir, "..", "link"))
	assert.Equal(t, []string{"AGENTS.md", "CLAUDE.md=AGENTS.md"}, paths(set.Sources))
	assert.Equal(t, discover(t, dir), set)
}

func TestNamesMatchInAnyCase(t *testing.T) {
	set := files{
		"agents.md": "1", "Claude.MD": "2", ".Belay/INSTRUCTIONS.md": "3", ".Belay/Rules/A.MD": "4",
		".Belay/Config.toml": "model = 'm'",
	}.discover(t)
	assert.Equal(t, []string{
		"agents.md", "Claude.MD", ".Belay/INSTRUCTIONS.md", ".Belay/Rules/A.MD",
	}, paths(set.Sources))
	assert.Equal(t, "m", set.Project.Model)
}

func TestTheExactSpellingIsPreferredUnlessItIsBlank(t *testing.T) {
	dir := files{
		"AGENTS.MD": "1", "AGENTS.md": "2", "a/AGENTS.md": " \n", "a/agents.md": "3", "b/AGENTS.md": "Read @agents.md",
		"b/agents.md": "4",
	}.write(t)
	if entries, _ := os.ReadDir(filepath.Join(dir, "a")); len(entries) < 2 {
		t.Skip("this file system ignores case")
	}
	set := discover(t, dir)
	assert.Equal(t, []string{"AGENTS.md", "a/agents.md", "b/AGENTS.md", "b/agents.md"}, paths(set.Sources))
	assert.Contains(t, noteOn(set, "AGENTS.MD"), "here that is AGENTS.md")
	assert.Empty(t, noteOn(set, "b/agents.md"))
}

func TestWhatHoldsNoRulesIsSkippedWithANote(t *testing.T) {
	set := files{
		"AGENTS.md": "\ufeff\r\n", "CLAUDE.md": "a", "a/AGENTS.md": "-> gone.md", "b/AGENTS.md/x": "",
		"c/.belay": "a file",
	}.discover(t)
	assert.Equal(t, []string{"CLAUDE.md"}, paths(set.Sources))
	assert.Contains(t, noteOn(set, "AGENTS.md"), "empty")
	assert.Contains(t, noteOn(set, "a/AGENTS.md"), "a/gone.md, which does not exist")
	assert.Contains(t, noteOn(set, "b/AGENTS.md"), "is a folder")
}

func TestNotesAreBounded(t *testing.T) {
	tree := files{}
	for i := range maxNotes + 5 {
		tree[fmt.Sprintf(".belay/rules/%d.txt", i)] = ""
	}
	notes := tree.discover(t).Notes
	assert.Equal(t, []Note{{".", "Further notes are left out: 5."}}, notes[maxNotes:])
}

func TestALinkACopyAndALinkStubAreSentOnceAndShareAFingerprint(t *testing.T) {
	fingerprints := map[string]bool{}
	for _, claude := range []string{"-> AGENTS.md", "Use tabs.\r\n", "AGENTS.md", "./AGENTS.md\r\n"} {
		set := files{"AGENTS.md": "Use tabs.\n", "CLAUDE.md": claude, "pkg/AGENTS.md": "Nested."}.discover(t)
		assert.Equal(t, []string{"AGENTS.md", "CLAUDE.md=AGENTS.md", "pkg/AGENTS.md"}, paths(set.Sources))
		assert.Empty(t, set.Sources[1].Text)
		fingerprints[set.Fingerprint] = true
	}
	assert.Len(t, fingerprints, 1)
}

func TestALinkToAnotherMarkdownFileCarriesItsTextAndImports(t *testing.T) {
	for _, link := range []string{"-> docs/rules.md", "docs/rules.md"} {
		set := files{"AGENTS.md": link, "docs/rules.md": "See @more.md", "docs/more.md": "More."}.discover(t)
		require.Equal(t, []string{"AGENTS.md", "docs/more.md"}, paths(set.Sources))
		assert.Equal(t, "See @more.md", set.Sources[0].Text)
		assert.Equal(t, "docs/rules.md", set.Sources[0].LinksTo)
	}
}

func TestSendingOnceNeverLosesARule(t *testing.T) {
	set := files{
		"AGENTS.md": "Tabs. @local.md", "copy/AGENTS.md": "Tabs. @local.md", "copy/local.md": "Local.",
		"a/AGENTS.md": "Spaces.", "b/AGENTS.md": "Spaces.", "b/back/AGENTS.md": "Tabs. @local.md",
	}.discover(t)
	assert.Equal(t, []string{
		"AGENTS.md", "a/AGENTS.md", "b/AGENTS.md", "copy/AGENTS.md=AGENTS.md", "copy/local.md", "b/back/AGENTS.md",
	}, paths(set.Sources))
}

func TestGitHidesFoldersButNotInstructionFiles(t *testing.T) {
	dir := files{
		"../.git/info/exclude": "scratch/", "../.gitignore": "dist",
		".gitignore": "node_modules/\nCLAUDE.md\n.belay/\nrules",
		"CLAUDE.md":  "1", ".belay/rules/a.md": "2", "pkg/.gitignore": "/out", "out/AGENTS.md": "3",
		"node_modules/x/AGENTS.md": "\x00", "pkg/out/AGENTS.md": "no", "dist/AGENTS.md": "no",
		"scratch/AGENTS.md": "no",
	}.write(t)
	assert.Equal(t, []string{"CLAUDE.md", ".belay/rules/a.md", "out/AGENTS.md"}, paths(discover(t, dir).Sources))
}

func TestALinkToAnOrdinaryFolderIsNotFollowed(t *testing.T) {
	set := files{"../other/AGENTS.md": "no", "outside": "-> ../other", "loop": "-> ."}.discover(t)
	assert.Empty(t, set.Sources)
}

func TestBelaysHomeIsNeverRead(t *testing.T) {
	dir := files{
		"AGENTS.md": "See @data/a.md", "data/AGENTS.md": "no", "data/a.md": "no", ProjectFile: "no",
		".belay/rules/a.md": "no",
	}.write(t)
	hidden := []string{filepath.Join(dir, "data"), filepath.Join(dir, ".belay")}
	assert.Equal(t, []string{"AGENTS.md"}, paths(discover(t, dir, hidden...).Sources))

	files{"CLAUDE.md": "-> data/a.md"}.in(t, dir)
	_, err := Discover(t.Context(), dir, hidden, defaults, Reach{})
	assert.ErrorContains(t, err, "CLAUDE.md is a link into Belay's own data")
	_, err = Discover(t.Context(), hidden[0], hidden, defaults, Reach{})
	assert.ErrorContains(t, err, "is Belay's own home")
}

func TestSecretsAreNotStored(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B", 12)
	set := files{
		"AGENTS.md": "Push with " + token, ProjectFile: "# " + token + "\n[permissions]\nmode = 'full'",
	}.discover(t)
	assert.Equal(t, "Push with [redacted]", set.Sources[0].Text)
	assert.True(t, set.Sources[0].Redacted)
	assert.NotContains(t, fmt.Sprint(set), token)
	assert.Contains(t, noteOn(set, ProjectFile), "[permissions] is ignored")
}

func TestDiscoveryEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Discover(ctx, t.TempDir(), nil, defaults, Reach{})
	assert.ErrorIs(t, err, context.Canceled)
}
