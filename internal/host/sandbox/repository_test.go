//go:build unix

package sandbox_test

import (
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/host/git"
	"belay/internal/host/sandbox"
)

const repositories = `git config --global user.name n; git config --global user.email e@example.com
	for name in main library; do
		git init -q $name; mkdir $name/app; touch $name/top $name/app/a; git -C $name add .; git -C $name commit -qm first
	done
	git -C main worktree add -q ../linked
	git -C main -c protocol.file.allow=always submodule add -q ../library; git -C main commit -qm second`

func TestGitWorksWhereverItKeepsTheRepository(t *testing.T) {
	for _, folder := range []string{"main/app", "linked", "linked/app", "main/library"} {
		t.Run(folder, func(t *testing.T) {
			w := newWorld(t)
			w.outside(t, repositories)
			top := w.workspace + "/main/top"
			w.workspace += "/" + folder
			l := w.launcher(t)
			assert.Empty(t, allowed(t, l, `set -e; echo 1 >b; git add b; git commit -qm b; git mv b c
				git stash -q; git stash pop -q; git commit -qam c; git checkout -qb topic; git status --short`))
			refused(t, l, "echo x >"+top)

			const plant = `echo x >"$(git rev-parse --git-common-dir)/hooks/pre-commit"`
			if runtime.GOOS == "darwin" {
				refused(t, l, plant)
				return
			}
			allowed(t, l, plant)
			assert.Len(t, git.Programs(w.workspace), 1, "the hook must be flagged")
		})
	}
}

func TestADotGitOpensNoRepositoryThatDoesNotNameIt(t *testing.T) {
	w := newWorld(t)
	w.outside(t, repositories+`
		mkdir -p mine/worktrees/forged; echo ../../../main/.git >mine/worktrees/forged/commondir
		echo "$PWD/mine/.git" >mine/worktrees/forged/gitdir`)
	main := w.workspace + "/main"
	w.workspace += "/mine"
	for _, target := range []string{
		main + "/.git", main + "/.git/worktrees/linked", main + "/.git/modules/library", "worktrees/forged",
	} {
		require.NoError(t, os.WriteFile(w.workspace+"/.git", []byte("gitdir: "+target), 0o600))
		plan, err := sandbox.Policy{Workspace: w.workspace, Hidden: []string{w.hidden}}.Plan(os.Environ())
		require.NoError(t, err)
		for _, dir := range plan.Writable {
			assert.False(t, sandbox.Contains(main, dir), "%s opens %s", target, dir)
		}
		require.NoError(t, plan.Close())
	}
}

func TestACopyInBelaysHomeOpensNoRepositoryAroundThat(t *testing.T) {
	w := newWorld(t)
	w.outside(t, "git init -q; mkdir -p data/copy")
	settings := w.workspace + "/.git/description"
	w.hidden, w.workspace = w.workspace+"/data", w.workspace+"/data/copy"
	refused(t, w.launcher(t), "echo x >"+settings)
}
