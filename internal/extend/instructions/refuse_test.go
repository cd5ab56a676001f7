package instructions

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"belay/internal/host/config"
)

func TestAFileThatCannotBeUsedFailsTheWholeSet(t *testing.T) {
	for name, c := range map[string]struct {
		tree         files
		blamed, says string
	}{
		"NUL": {files{"a/AGENTS.md": "a\x00"}, "a/AGENTS.md", "a/AGENTS.md holds a NUL byte"},
		"GBK": {
			files{"AGENTS.md": "a\n\xb9\xe6\xd4\xf2"}, "AGENTS.md",
			"AGENTS.md is not valid UTF-8 or UTF-16 text (line 2). Save it as UTF-8, or ignore it.",
		},
		"bad after a BOM": {files{"AGENTS.md": "\ufeffcaf\xe9"}, "AGENTS.md", "is not valid UTF-8"},
		"cut UTF-16":      {files{"AGENTS.md": "\xff\xfea\x00b"}, "AGENTS.md", "is not valid UTF-8"},
		"link out": {
			files{"AGENTS.md": "-> ../x.md", "../x.md": "x"}, "AGENTS.md",
			"AGENTS.md is a link that leaves the workspace",
		},
		"dangling link out": {files{"AGENTS.md": "-> ../x.md"}, "AGENTS.md", "leaves the workspace"},
		"link to .env": {
			files{"AGENTS.md": "-> .env", ".env": "A=1"}, "AGENTS.md",
			"is a link to .env, which is not a Markdown file",
		},
		"link to itself":    {files{"AGENTS.md": "-> AGENTS.md"}, "AGENTS.md", "cannot be followed"},
		"link to a folder":  {files{"AGENTS.md": "-> d.md", "d.md/a": ""}, "AGENTS.md", "is not a regular file"},
		"stubs in a circle": {files{"AGENTS.md": "a.md", "a.md": "AGENTS.md"}, "AGENTS.md", "in a circle"},
		"stub of a link out": {
			files{"AGENTS.md": "a.md", "a.md": "-> ../x.md", "../x.md": "x"}, "AGENTS.md", "leaves the workspace",
		},
		"import through link": {
			files{"AGENTS.md": "@out/x.md", "out": "-> ..", "../x.md": "x"}, "out/x.md", "leaves the workspace",
		},
		"linked rules": {
			files{".belay/rules": "-> ../d", "d/a.md": "a"}, ".belay/rules",
			".belay/rules is a link or junction to a folder",
		},
		"link among rules": {files{".prayu/rules/d": "-> ../../d", "d/a.md": "a"}, ".prayu/rules/d", "to a folder"},
		"linked .belay": {
			files{".belay": "-> ../d", "../d/instructions.md": "a"}, "", ".belay is a link or junction to a folder",
		},
		"linked settings": {
			files{ProjectFile: "-> ../../c.toml", "../c.toml": ""}, ProjectFile, "is not a regular file",
		},
		"mistaken settings": {
			files{ProjectFile: "\ncheck = []"}, ProjectFile,
			".belay/config.toml, line 2, check: There is no such setting.",
		},
		"too large": {
			files{"AGENTS.md": strings.Repeat("a", 91<<10)}, "AGENTS.md",
			"AGENTS.md is 91 KiB; the limit is 64 KiB. Shorten it, ignore it, or raise instructions.max_file_size.",
		},
		"far too large": {
			files{"AGENTS.md": strings.Repeat("a", 1<<20)}, "AGENTS.md", "AGENTS.md is 1 MiB; the limit is 64 KiB.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.tree["CLAUDE.md"] = "Fine."
			refused(t, c.tree.write(t), defaults, c.blamed, c.says)
		})
	}
}

func TestALimitMayBeMetButNotPassed(t *testing.T) {
	tree := files{
		"AGENTS.md": "0123 @a.md", "CLAUDE.md": "0123 @a.md", "a.md": "12345",
		"x/AGENTS.md": "xxxxx", "y/z/AGENTS.md": "yyyyyy", "very/deep/but/plain/main.go": "",
	}
	exact := config.InstructionLimits{MaxFileSize: 10, MaxChainFiles: 3, MaxChainSize: 21, MaxDepth: 2, MaxFiles: 5}
	_, err := Discover(t.Context(), tree.write(t), nil, exact, Reach{})
	require.NoError(t, err)

	for says, lower := range map[string]func(*config.InstructionLimits){
		"makes 21 bytes of instructions for y/z/; the limit is 20 bytes. Shorten it, ignore it, or raise " +
			"instructions.max_chain_size.": func(l *config.InstructionLimits) { l.MaxChainSize-- },
		"is 2 folders deep; the limit is 1. Move it up, ignore it, or raise instructions.max_depth.": func(
			l *config.InstructionLimits,
		) {
			l.MaxDepth--
		},
		"makes 5 instruction files in the workspace; the limit is 4. Remove it, ignore it, or raise " +
			"instructions.max_files.": func(l *config.InstructionLimits) { l.MaxFiles-- },
	} {
		limits := exact
		lower(&limits)
		refused(t, tree.write(t), limits, "y/z/AGENTS.md", "y/z/AGENTS.md "+says)
	}
	exact.MaxChainFiles = 1
	refused(t, files{"AGENTS.md": "@a.md", "a.md": "a"}.write(t), exact, "a.md",
		"a.md makes 2 instruction files for the whole workspace; the limit is 1.")
}

func TestTheSizeLimitIsOnTheTextNotItsEncoding(t *testing.T) {
	text := "a" + strings.Repeat("\n", 64<<10-1)
	assert.Equal(t, text, files{"AGENTS.md": utf16(unicode.LittleEndian, crlf(text))}.discover(t).Sources[0].Text)
	refused(t, files{"AGENTS.md": text + "a"}.write(t), defaults, "AGENTS.md", "is 64.1 KiB; the limit is 64 KiB")
}

func TestStrictRefusesLinksAndEmptyFiles(t *testing.T) {
	strict := defaults
	strict.Strict = true
	refused(t, files{"AGENTS.md": "@a.md", "a.md": "a", "CLAUDE.md": "-> AGENTS.md"}.write(t), strict, "CLAUDE.md",
		"is a link, which instructions.strict refuses")
	refused(t, files{"AGENTS.md": "\n"}.write(t), strict, "AGENTS.md", "is empty, which instructions.strict refuses")
}

func TestOfSeveralFaultsTheSameOneIsAlwaysReported(t *testing.T) {
	tree := files{"a/b/AGENTS.md": "\x00"}
	for i := range 30 {
		tree[fmt.Sprintf("p%02d/AGENTS.md", i)] = "\x00"
	}
	dir := tree.write(t)
	for range 20 {
		_, err := Discover(t.Context(), dir, nil, defaults, Reach{})
		require.ErrorContains(t, err, "p00/AGENTS.md")
	}
}

func TestAFileReplacedWhileBeingReadIsRefused(t *testing.T) {
	for how, replace := range map[string]func(dir string) error{
		"renamed over": func(dir string) error {
			return os.Rename(filepath.Join(dir, "new"), filepath.Join(dir, "AGENTS.md"))
		},
		"rewritten": func(dir string) error {
			return os.WriteFile(filepath.Join(dir, "AGENTS.md"), []byte("longer"), 0o644)
		},
		"removed": func(dir string) error { return os.Remove(filepath.Join(dir, "AGENTS.md")) },
	} {
		dir := files{"AGENTS.md": "old", "new": "new"}.write(t)
		tree, err := openTree(dir, nil)
		require.NoError(t, err)
		judged, err := tree.root.Lstat("AGENTS.md")
		require.NoError(t, err)
		require.NoError(t, replace(dir))
		_, err = tree.readUnchanged("AGENTS.md", judged)
		assert.ErrorIs(t, err, errReplaced, how)
		require.NoError(t, tree.Close())
	}
}
