package engine

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"belay/internal/checkpoint"
	"belay/internal/config"
	"belay/internal/event"
	"belay/internal/llm"
	"belay/internal/session"
)

// BenchmarkFork forks a session of 100,000 events and one of 100, with their
// whole history, each time from a freshly opened engine.
func BenchmarkFork(b *testing.B) {
	dir := b.TempDir()
	options := Options{Home: config.Home{Config: dir, Data: dir}}
	short, long := checkpointAfter(b, options, 100), checkpointAfter(b, options, 100_000)
	spent := map[session.Moment]time.Duration{}
	for b.Loop() {
		for _, at := range []session.Moment{short, long} {
			e, err := Open(options)
			require.NoError(b, err)
			began := time.Now()
			_, err = e.Checkpoints.Fork(b.Context(), at, checkpoint.Request{History: checkpoint.Full})
			spent[at] += time.Since(began)
			require.NoError(b, err)
			require.NoError(b, e.Close())
		}
	}
	b.ReportMetric(float64(spent[long])/float64(spent[short]), "long/short")
}

func checkpointAfter(b *testing.B, options Options, events int) session.Moment {
	e, err := Open(options)
	require.NoError(b, err)
	defer e.Close()
	id, dir := session.NewID(), b.TempDir()
	live, err := e.runs.library.discover(b.Context(), dir)
	require.NoError(b, err)
	pin, err := pinOf(live, 1)
	require.NoError(b, err)
	step := []event.Payload{
		event.ModelReply{Reply: llm.Reply{Text: "Reading on.", Calls: []llm.Call{{ID: "call", Name: "get_goal"}}}},
		event.ToolResult{CallID: "call"},
	}
	_, err = e.runs.store.Create(id, []event.Payload{event.SessionStart{Workspace: dir}, pin}, appending(slices.Repeat(step, events/2)...))
	require.NoError(b, err)
	c, err := e.Checkpoints.Save(b.Context(), id, NewCheckpoint{})
	require.NoError(b, err)
	return c.ID
}
