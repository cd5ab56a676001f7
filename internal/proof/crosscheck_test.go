//go:build unix

package proof

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/fault"
	"belay/internal/goal"
)

var (
	brokenText = fileSet{"a.txt": "broken\n", ".gitignore": ".env\nlocal/\nnode_modules\nout\n"}
	fixedText  = fileSet{"a.txt": "fixed\n"}
)

const isFixed = "grep -q fixed a.txt"

func TestACopyIsLikeTheWorkspaceAndOnlyRealFailuresCount(t *testing.T) {
	try(t, brokenText, isFixed, []attempt{
		{name: "fixed data", write: fixedText, want: rowProven},
		{name: "a new folder", check: "test -d b", write: fileSet{"b/c": ""}, want: rowProven},
		{name: "a file that became a folder", check: "test -f a.txt/b", sh: "rm a.txt; mkdir a.txt; touch a.txt/b", want: rowProven},
		{name: "an unrelated change", start: fixedText, write: fileSet{"b": ""}, want: rowPassed},
		{name: "Git's metadata", check: "git describe --tags && " + isFixed, write: fixedText, want: rowProven},
		{name: "no repository", write: fixedText, sh: "rm -rf .git", want: rowProven},
		{
			name: "ignored and oversized files", check: "cat .env local/seed big >/dev/null && " + isFixed, want: rowProven,
			start: fileSet{".env": "", "local/seed": "", "big": strings.Repeat("x", 5<<10)}, write: fixedText.with(fileSet{".env": "A=1"}),
		},
		{name: "a file that is no longer ignored", start: fileSet{".env": ""}, check: "test -f .env", write: fileSet{".gitignore": ""}, want: rowPassed},
		{
			name: "stale build output", check: "make -s out && grep -q fixed out", want: rowProven,
			start: fileSet{"Makefile": "out: a.txt\n\tcp a.txt out\n", "out": "broken"}, write: fixedText,
		},
		{name: "a program whose output is examined", start: fileSet{"app.sh": "echo no"}, check: "sh app.sh | grep -q yes", write: fileSet{"app.sh": "echo yes"}, want: rowProven},
		{name: "an edited script", start: fileSet{"ci.sh": isFixed}, check: "sh ci.sh", write: fileSet{"ci.sh": "test -f b", "b": ""}, want: rowChanged},
		{name: "a committed change, under a check for a clean tree", check: "git diff --quiet", write: fixedText, want: rowObstacle, reason: "asks Git",
			sh: "git -c user.name=a -c user.email=a@example.com commit -qam fix"},
		{name: "a program that the old code lacks", check: "./tool | cat && ./tool", start: fileSet{"tool": "#!/bin/sh\n"}, sh: "chmod +x tool; touch b", want: rowObstacle, reason: "could not be run"},
		{name: "a link to the workspace", check: "grep -q fixed link", write: fixedText, sh: `ln -s "$PWD/a.txt" link`, want: rowObstacle, reason: "the link link"},
	})
}

func TestWithNoChangeToTheCodeThereIsNoRunToFlake(t *testing.T) {
	t.Parallel()
	p := begin(t, fixedText, "echo $$")
	p.write(fileSet{"tests/new.sh": ""})
	found := p.claim()
	assert.Equal(t, []string{"tests/new.sh"}, found.ChangedTests)
	assert.Equal(t, found.Control, found.OldCode)
}

func TestACheckThatNamesTheWorkspaceIsAnObstacleAndTestsAreStillListed(t *testing.T) {
	t.Parallel()
	p := begin(t, brokenText)
	p.work.Checks, p.work.Protect = []goal.Check{{Command: "cd '" + p.runner.Shell.Dir + "' && " + isFixed}}, []string{"*.txt"}
	p.write(fixedText)
	found := p.claim()
	assert.Contains(t, found.Obstacle, "by its full path")
	assert.Equal(t, []string{"a.txt"}, found.ChangedTests)
}

func TestAVariableThatPointsIntoTheWorkspaceIsAnObstacle(t *testing.T) {
	p := begin(t, fixedText, isFixed)
	t.Setenv("PYTHONPATH", "/nowhere:"+p.runner.Shell.Dir+"/src")
	assert.Contains(t, p.claim().Obstacle, "PYTHONPATH")
}

func TestAConfinedCopyCannotReadTheWorkspace(t *testing.T) {
	t.Parallel()
	p := begin(t, brokenText, `grep -q fixed "$(cat where)/a.txt"`)
	if p.runner.Shell.Sandbox == nil {
		t.Skip("this system has no sandbox")
	}
	p.write(fixedText.with(fileSet{"where": p.runner.Shell.Dir}))
	assert.Contains(t, p.claim().Obstacle, "in a copy of it")
}

func TestWhatARunDoesToDependenciesReachesNeitherTheWorkspaceNorTheNextRun(t *testing.T) {
	t.Parallel()
	p := begin(t, brokenText.with(fileSet{"node_modules/runs": ""}), "echo run >> node_modules/runs; cat node_modules/runs")
	p.write(fixedText)
	found := p.claim()
	require.Len(t, found.OldCode, 1)
	assert.Equal(t, 2, strings.Count(found.OldCode[0].Output, "run"))
	assert.Equal(t, "run\n", p.sh("cat node_modules/runs"))
}

func TestCargoBuildsInsideTheCopy(t *testing.T) {
	t.Parallel()
	const check = `echo "${CARGO_TARGET_DIR#$PWD}"`
	found := begin(t, fileSet{"Cargo.toml": ""}, check).claim()
	require.Len(t, found.Control, 1)
	assert.Equal(t, check, found.Control[0].Command)
	assert.Equal(t, "/target", strings.TrimSpace(found.Control[0].Output))
}

func TestScratchFoldersAreRemovedWithThoseThatACrashLeft(t *testing.T) {
	p := begin(t, fixedText, "mkdir -p out/locked/in; test -e .git/belay-worktree && chmod 500 out/locked; true")
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	crashed := filepath.Join(temp, scratchPrefix+"crashed")
	require.NoError(t, os.MkdirAll(filepath.Join(crashed, "shelf"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(crashed, lockName), nil, 0o600))
	live, err := newScratch(&survey{dir: p.runner.Shell.Dir})
	require.NoError(t, err)
	defer live.remove()

	assert.Empty(t, p.claim().Obstacle)
	left, err := filepath.Glob(filepath.Join(temp, "*"))
	require.NoError(t, err)
	assert.Equal(t, []string{live.home}, left)
}

func TestCancellationIsTheOnlyError(t *testing.T) {
	t.Parallel()
	p := begin(t, fixedText, isFixed)
	p.work.Final = p.take()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := p.runner.CrossCheck(ctx, p.work)
	require.ErrorIs(t, err, context.Canceled)

	p.work.Baseline.Snapshot = ""
	assert.Contains(t, p.claim().Obstacle, "no snapshot")
}

func TestAGlobThatProtectsNothingIsRefused(t *testing.T) {
	assert.NoError(t, ValidateProtect([]string{"tests/**", "*.golden", "a/{b,c}/"}))
	for _, glob := range []string{"", "a[", "/etc/*", "../b"} {
		err := ValidateProtect([]string{"fine", glob})
		assert.Equal(t, fault.Invalid, fault.CodeOf(err), glob)
		assert.ErrorContains(t, err, `"`+glob+`"`)
	}
}
