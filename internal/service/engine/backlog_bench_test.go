package engine

import (
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"belay/internal/base/llm"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/host/config"
	"belay/internal/service/backlogs"
	"belay/internal/service/runner"
	"belay/internal/testkit/llmtest"
)

// BenchmarkBacklog runs 200 goals and 20, so ten times the cost is level. Each goal writes
// a file, is proven and becomes a branch, and then all are checked together.
func BenchmarkBacklog(b *testing.B) {
	defer slog.SetLogLoggerLevel(slog.SetLogLoggerLevel(slog.LevelWarn)) // or each run would print two lines
	var short, long time.Duration
	var worktrees int
	for b.Loop() {
		took, _ := timeBacklog(b, 20)
		short += took
		took, worktrees = timeBacklog(b, 200)
		long += took
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(short.Seconds()/float64(b.N), "20-goals-s")
	b.ReportMetric(float64(long)/float64(short), "200/20")
	b.ReportMetric(float64(worktrees), "most-worktrees")
}

// timeBacklog also returns the most worktrees that there were when the model was asked.
func timeBacklog(b *testing.B, goals int) (took time.Duration, mostWorktrees int) {
	home, dir, model := b.TempDir(), b.TempDir(), llmtest.New(b)
	options := Options{Home: config.Home{Config: home, Data: home}}
	require.NoError(b, config.Save(options.Home, config.SetProvider("test", model.URL, llm.Chat),
		config.SetDefaultModel("test:"+llmtest.Model), config.SetExaminer(false)))
	require.NoError(b, os.WriteFile(filepath.Join(dir, "README"), []byte("A project.\n"), 0o644))
	for _, command := range []string{
		"init -q", "config user.name test", "config user.email test@example.invalid", "add .", "commit -qm First",
	} {
		out, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(command)...)...).CombinedOutput()
		require.NoError(b, err, "%s", out)
	}
	e, err := Open(options)
	require.NoError(b, err)
	defer e.Close()
	worktrees := func() []string {
		found, _ := filepath.Glob(filepath.Join(e.store.Worktrees(), "[^.]*"))
		return found
	}
	var counting sync.Mutex
	model.Always(func(w http.ResponseWriter, r *llmtest.Request) {
		counting.Lock()
		mostWorktrees = max(mostWorktrees, len(worktrees()))
		counting.Unlock()
		obedient(w, r)
	})

	began, project := time.Now(), backlogs.ProjectFolder{Workspace: dir}
	for i := range goals {
		_, err := e.Backlogs.Add(b.Context(), backlogs.NewItems{ProjectFolder: project, Terms: goal.Terms{
			Objective: new(
				fmt.Sprintf("Run `echo %d > made%[1]d`", i),
			),
			Checks: &[]string{fmt.Sprint("test -f made", i)},
		}})
		require.NoError(b, err)
	}
	_, err = e.Backlogs.Run(
		b.Context(),
		backlogs.RunOrder{Work: runner.Work{Workspace: dir, Permissions: permission.Full}},
	)
	require.NoError(b, err)
	e.AwaitRest(b.Context())
	v, err := e.Backlogs.Get(b.Context(), project)
	took = time.Since(began)
	require.NoError(b, err)
	require.NotNil(b, v.Together)
	require.Len(b, v.Together.Landing, goals, v.Together.Problem)
	require.Empty(b, worktrees())
	return took, mostWorktrees
}
