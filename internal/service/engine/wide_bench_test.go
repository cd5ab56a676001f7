package engine

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"belay/internal/base/llm"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/host/config"
	"belay/internal/service/files"
	"belay/internal/service/goals"
	"belay/internal/service/runner"
	"belay/internal/testkit/llmtest"
)

// BenchmarkManyChanges changes every file in a folder of 500 and in one of 5,000, by turns.
func BenchmarkManyChanges(b *testing.B) {
	defer slog.SetLogLoggerLevel(slog.SetLogLoggerLevel(slog.LevelWarn)) // or each run would print two lines
	const few, many = 500, 5000
	goalTime, diffTime := map[int]time.Duration{}, map[int]time.Duration{}
	for b.Loop() {
		for _, count := range []int{few, many} {
			forGoal, forDiff := changeEveryFile(b, count)
			goalTime[count] += forGoal
			diffTime[count] += forDiff
		}
	}
	for name, spent := range map[string]map[int]time.Duration{"goal": goalTime, "diff": diffTime} {
		b.ReportMetric(spent[few].Seconds()*1000/float64(b.N), name+"-500-ms")
		b.ReportMetric(float64(spent[many])/float64(spent[few]), name+"-5000/500")
	}
}

// changeEveryFile times a goal from its start to its verdict, and then the work of `belay session diff`.
func changeEveryFile(b *testing.B, count int) (forGoal, forDiff time.Duration) {
	home, dir := b.TempDir(), b.TempDir()
	model := llmtest.New(b, shell(`for f in pages/*; do echo new >> "$f"; done`), claim, llmtest.Say("Done."))
	model.AlwaysAside(llmtest.Say("The pages are changed."))
	options := Options{Home: config.Home{Config: home, Data: home}}
	provider := config.SetProvider("test", model.URL, llm.Chat)
	require.NoError(b, config.Save(options.Home, provider, config.SetDefaultModel("test:"+llmtest.Model)))
	require.NoError(b, os.Mkdir(filepath.Join(dir, "pages"), 0o700))
	for i := range count {
		name := filepath.Join(dir, "pages", fmt.Sprintf("page%d.py", i))
		require.NoError(b, os.WriteFile(name, fmt.Appendf(nil, "number = %d\n", i), 0o600))
	}

	began := time.Now()
	e, err := Open(options)
	require.NoError(b, err)
	v, err := e.Goals.Start(b.Context(), "", goals.NewGoal{
		Work:  runner.Work{Workspace: dir, Permissions: permission.Full},
		Terms: goal.Terms{Objective: new("Change every page"), Checks: &[]string{"grep -q new pages/page0.py"}},
	})
	require.NoError(b, err)
	if done := e.Sessions.Done(v.SessionID); done != nil {
		<-done
	}
	forGoal = time.Since(began)
	v, err = e.Sessions.Get(b.Context(), v.SessionID)
	require.NoError(b, err)
	require.Equal(b, listing.Complete, v.Status)
	require.NoError(b, e.Close())

	began = time.Now()
	e, err = Open(options)
	require.NoError(b, err)
	defer e.Close()
	changes, err := e.Checkpoints.Changes(b.Context(), v.SessionID, files.Span{})
	require.NoError(b, err)
	require.Len(b, changes.Files, count)
	for _, file := range changes.Files {
		_, err := e.Checkpoints.FileDiff(
			b.Context(),
			files.FileSpan{From: changes.From, To: changes.To, Path: file.Path},
		)
		require.NoError(b, err)
	}
	return forGoal, time.Since(began)
}
