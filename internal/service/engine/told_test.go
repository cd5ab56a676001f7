package engine

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/host/sandbox"
	"belay/internal/host/workspace"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/testkit/llmtest"
)

// heard returns all the messages of the latest request, the system prompt included.
func (w *world) heard() string {
	requests := w.model.Requests()
	var all []string
	for _, m := range requests[len(requests)-1].Messages {
		all = append(all, m.Content)
	}
	return strings.Join(all, "\n")
}

func TestTheFirstRequestOfAGoalIsWithin11kB(t *testing.T) {
	w := newWorld(t, llmtest.Hang(""))
	w.startGoal(permission.Auto, 1, "false")
	size := len(w.requests(1)[0].Raw) - len(w.dir)
	assert.Less(t, size, 10_900, "which leaves 100 bytes for the folder's name")
}

func TestRoomThatSmallResultsLeaveGoesToTheLargeOnes(t *testing.T) {
	var calls []llmtest.ToolCall
	for _, name := range []string{"large", "small", "small", "small", "small", "small", "huge", "huge"} {
		calls = append(calls, llmtest.ToolCall{Name: "read_file", Args: args{"path": name}})
	}
	w := newWorld(t, llmtest.Calls(calls...), llmtest.Say("Done."))
	line := strings.Repeat("x", 29) + "\n"
	w.put("large", strings.Repeat(line, 600))
	w.put("small", line)
	w.put("huge", strings.Repeat(line, 1900))
	id := w.chat(permission.ReadOnly, "Read")
	w.settle(id)

	results, size := logged[event.ToolResult](w, id), 0
	for _, result := range results {
		size += len(result.Output)
	}
	assert.Equal(t, 600, results[0].Lines.Last)
	assert.Regexp(t, `x\n\[Cut after line \d+, .* offset \d+\.\]$`, results[7].Output)
	s, err := w.store.State(id)
	require.NoError(t, err)
	assert.InDelta(t, s.Window().ResultBytes()-100, size, 100)
}

func TestASavedOutputIsRedactedReadableAndGoesWithItsSession(t *testing.T) {
	if err := sandbox.Available(); err != nil {
		t.Skip(err)
	}
	const password = "kq83Hd0sLw71Zp"
	w := newWorld(t, shell("seq 20000; cat settings; seq 20000"), llmtest.Say("Long."))
	w.put(".env", "DB_PASSWORD="+password+"\n")
	w.put("settings", "uses "+password+"\n")
	id := w.chat(permission.Auto, "Run")
	w.settle(id)
	assert.LessOrEqual(t, len(w.told()[1]), 30_000)
	file := regexp.MustCompile(`search them in (.*)\]`).FindStringSubmatch(w.told()[1])[1]
	saved, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.False(t, strings.Contains(string(saved), password))

	w.model.Add(shell("grep -n uses "+file+"; echo x >>"+file),
		llmtest.Call("read_file", args{"path": file, "offset": 20001, "limit": 1}), llmtest.Say("Seen."))
	w.send(id, "Look")
	w.settle(id)
	assert.Regexp(t, `(?s)^20001:uses \[redacted:.*Exit code 1`, w.told()[3])
	assert.Contains(t, w.told()[4], "20001\tuses [redacted:")

	_, err = w.Sessions.Delete(t.Context(), id)
	require.NoError(t, err)
	assert.NoDirExists(t, filepath.Dir(file))
}

func TestAnAddedFolderIsAGrantOfThisProcess(t *testing.T) {
	if err := sandbox.Available(); err != nil {
		t.Skip(err)
	}
	w := newWorld(t)
	// The temporary folder holds Belay's home here, so commands cannot write to it as a whole.
	other, err := workspace.Resolve(t.TempDir())
	require.NoError(t, err)
	ready, added := make(chan struct{}), make(chan struct{})
	w.model.Add(write(other+"/early", ""),
		llmtest.Then(func() { close(ready); <-added }, write(other+"/a", "")), shell("touch "+other+"/b"),
		llmtest.Say("Done."))
	id := w.chat(permission.Auto, "Write")
	<-ready
	_, err = w.process(true).Sessions.ChangeFolders(t.Context(), id, sessions.FoldersChange{Add: []string{other}})
	assert.Equal(t, fault.Conflict, fault.CodeOf(err))
	v, err := w.Sessions.ChangeFolders(t.Context(), id, sessions.FoldersChange{Add: []string{other}})
	close(added)
	assert.Equal(t, []string{other}, w.ok(v, err).Folders)
	w.settle(id)
	assert.Contains(t, w.heard(), "added these folders")
	for _, refused := range []string{w.home.Data, w.dir, other + "/missing"} {
		_, err = w.Sessions.ChangeFolders(t.Context(), id, sessions.FoldersChange{Add: []string{refused}})
		assert.Equal(t, fault.Invalid, fault.CodeOf(err), refused)
	}

	later := w.process(true)
	for _, work := range []runner.Work{{}, {Folders: []string{other}}} {
		name := other + "/" + strings.Repeat("c", 1+len(work.Folders))
		w.model.Add(write(name, ""), shell("touch "+name+"-shell"), llmtest.Say("Done."))
		work.Permissions = permission.Auto
		later.ok(later.Sessions.Send(t.Context(), id, sessions.Message{Work: work, Text: "Again"}))
		later.settle(id)
	}
	written, err := filepath.Glob(other + "/*")
	require.NoError(t, err)
	assert.Equal(t, []string{other + "/a", other + "/b", other + "/cc", other + "/cc-shell"}, written)
}

func TestTheModelIsToldItsModeAndOfAJobThatDiedWithTheWork(t *testing.T) {
	w := newWorld(t, llmtest.Call("shell", args{"command": "sleep 600", "background": true}), llmtest.Say("Started."),
		llmtest.Say("I see."), llmtest.Say("Yes."))
	id := w.chat(permission.Full, "Serve")
	w.settle(id)
	assert.Contains(t, w.heard(), "Mode: full.")
	w.ok(w.Sessions.Stop(t.Context(), id))

	later := w.process(true)
	later.ok(
		later.Sessions.Send(
			t.Context(),
			id,
			sessions.Message{Work: runner.Work{Permissions: permission.Auto}, Text: "On"},
		),
	)
	later.settle(id)
	later.send(id, "And on")
	later.settle(id)
	for _, words := range []string{"Mode: auto.", "is put off", "wait false", "`sleep 600`, is not running"} {
		assert.Equal(t, 1, strings.Count(w.heard(), words), words)
	}
}

func TestTheSummaryOfAClaimIsTheFinalAnswer(t *testing.T) {
	w := newWorld(t, llmtest.Answer("Now to report.", llmtest.ToolCall{
		Name: "update_goal", Args: args{"status": "complete", "reason": "Done.", "summary": "A and B work."},
	}))
	v := w.settle(w.startGoal(permission.Full, 1))
	assert.Equal(t, "A and B work.", v.Summary)
	assert.Equal(t, "A and B work.", v.Text)
}
