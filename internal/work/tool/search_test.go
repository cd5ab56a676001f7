package tool

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"belay/internal/core/event"
	"belay/internal/host/workspace"
)

func TestSearchFindsLinesInTextFilesThatAreNotIgnored(t *testing.T) {
	b := newBench(t, files{
		".gitignore": "build\n", "build/out": "hit", "image": "hit\x00", ".git/config": "hit",
		"a.txt": "miss\r\nhit\r\n", "src/b.go": "HIT\n", "src/wide.txt": "\xff\xfeh\x00i\x00t\x00",
	})
	for want, a := range map[string]args{
		"a.txt:2:hit\nsrc/wide.txt:1:hit": {"pattern": "^hit$"},
		"src/b.go:1:HIT":                  {"pattern": "(?i)hit", "glob": "*.go"},
		"src/wide.txt:1:hit":              {"pattern": ".", "path": "src", "glob": "!*.go"},
		"a.txt:1:miss":                    {"pattern": "miss|none", "path": "a.txt"},
		"No matches.":                     {"pattern": "none"},
	} {
		assert.Equal(t, want, b.call("search", a).Output)
	}
}

func TestSearchIsBoundedAndInOrder(t *testing.T) {
	tree := files{"long": strings.Repeat("é", 5000) + "needle" + strings.Repeat("é", 5000)}
	var want strings.Builder
	for i := range 2 * maxMatches {
		tree[fmt.Sprintf("%03d", i)] = "hit"
		if i < maxMatches {
			fmt.Fprintf(&want, "%03d:1:hit\n", i)
		}
	}
	b := newBench(t, tree)
	assert.Equal(t, want.String()+"[These are the first 200 matches. Narrow the pattern, the path or the glob.]",
		b.call("search", args{"pattern": "hit"}).Output)
	assert.Regexp(t, `^long:1:…é{50}needleé{95}\[\d+ more bytes\]$`, b.call("search", args{"pattern": "needle"}).Output)
}

func TestSearchSaysWhatItCouldNotSearch(t *testing.T) {
	b := newBench(t, files{"huge": ""})
	require.NoError(t, os.Truncate(filepath.Join(b.dir, "huge"), workspace.MaxFileSize+1))
	assert.Contains(t, b.call("search", args{"pattern": "x"}).Output,
		"1 file could not be searched. The first: huge is 33 MiB")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	receipt, err := b.action("search", args{"pattern": "x"}).Run(ctx)
	require.NoError(t, err)
	assert.Equal(t, event.Interrupted, receipt.Outcome)
}

func TestNeedlesAndSievesNeverHideAMatch(t *testing.T) {
	part := rapid.SampledFrom([]string{
		"a", "B", "ab", "É", "|", ".", "a*", "b+", "(ab|c)", "(a|)", "c?", "(?i)", "(?i:Ab)", "[aA]", "a{0,2}", "^",
		"$", `\b`, "abc", "[^a]", "(?m:^)", "[a-c]{3}", `\pL`,
	})
	rapid.Check(t, func(t *rapid.T) {
		m, err := newMatcher(strings.Join(rapid.SliceOfN(part, 1, 4).Draw(t, "pattern"), ""))
		require.NoError(t, err)
		line := []byte(rapid.StringMatching(`[abcAB éÉ]{0,6}`).Draw(t, "line"))
		require.True(t, m.mayMatch(m.fold(line)) || !m.pattern.Match(line))
		require.True(t, m.mayMatch(m.fold(append([]byte("b a\n"), line...))) || !m.pattern.Match(line))
	})
}

func TestASieveRulesOutLinesForAPatternWithNoLiteral(t *testing.T) {
	m, err := newMatcher(`[A-Z]{2}[0-9]{2}`)
	require.NoError(t, err)
	assert.False(t, m.mayMatch([]byte("AB1 A12\nAB\n12")))
	assert.True(t, m.mayMatch([]byte("AB1 A12\nxAAB12")))

	m, err = newMatcher(`[ab]*a[ab]{12}[cd]`) // it has more states than a sieve holds
	require.NoError(t, err)
	assert.True(t, m.mayMatch([]byte("abbabaababbbabaaabbc")))
}

func TestSearchShowsContextOrOnlyFiles(t *testing.T) {
	b := newBench(t, files{"a": "hit\n2\nhit\n4\n5\n6\nhit\n", "b": "1\nhit\n3\n", "c": "none"})
	assert.Equal(t, "a:1:hit\na-2-2\na:3:hit\na-4-4\n--\na-6-6\na:7:hit\n--\nb-1-1\nb:2:hit\nb-3-3",
		b.call("search", args{"pattern": "hit", "context": 1}).Output)
	assert.Equal(t, "a\nb", b.call("search", args{"pattern": "hit", "files_only": true}).Output)
}
