package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/zalando/go-keyring"
	"go.uber.org/goleak"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/host/config"
	"belay/internal/service/goals"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
	"belay/internal/work/proof"
)

func TestMain(m *testing.M) {
	keyring.MockInit()
	flag.Parse()
	if flag.Lookup("test.bench").Value.String() == "" {
		proof.CheapRepeats = 0 // or each claim would run its checks 14 times more
	}
	home, err := os.MkdirTemp("", "belay-test-")
	if err := errors.Join(err, os.Setenv("HOME", home), os.Unsetenv("OPENAI_API_KEY"), os.Unsetenv("OPENAI_BASE_URL"),
		os.Unsetenv("ANTHROPIC_API_KEY"), os.Unsetenv("ANTHROPIC_BASE_URL"), os.Unsetenv("CLAUDE_CONFIG_DIR"),
		os.Unsetenv("CODEX_HOME")); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		_ = os.RemoveAll(home)
		os.Exit(code)
	}))
}

type args = map[string]any

var (
	claim = llmtest.Call("update_goal", args{"status": "complete", "reason": "All done."})
	goOn  = llmtest.Call("update_goal", args{"status": "continue", "reason": "More to do."})
)

func shell(command string) llmtest.Turn { return llmtest.Call("shell", args{"command": command}) }

func write(path, content string) llmtest.Turn {
	return llmtest.Call("write_file", args{"path": path, "content": content})
}

// world is a home, a workspace, a scripted model, and one process's engine.
type world struct {
	*Engine
	t     *testing.T
	home  config.Home
	dir   string
	model *llmtest.Server
	clock *atomic.Pointer[time.Time] // for schedules; the system's until it is set
}

func newWorld(t *testing.T, turns ...llmtest.Turn) *world {
	t.Helper()
	t.Parallel()
	return newSerialWorld(t, turns...)
}

// newSerialWorld is for a test that sets a variable.
func newSerialWorld(t *testing.T, turns ...llmtest.Turn) *world {
	t.Helper()
	home := t.TempDir()
	w := &world{t: t, home: config.Home{Config: home, Data: home}, dir: t.TempDir(), model: llmtest.New(t, turns...)}
	require.NoError(t,
		config.Save(w.home, config.SetProvider("test", w.model.URL, llm.Chat),
			config.SetDefaultModel("test:"+llmtest.Model)))
	return w.process(true)
}

// process opens another engine on the same home, as a second process would.
func (w world) process(attended bool) *world {
	return w.open(Options{Attended: attended})
}

func (w world) open(o Options) *world {
	w.t.Helper()
	w.clock = &atomic.Pointer[time.Time]{}
	o.Home, o.Now = w.home, func() time.Time { return *cmp.Or(w.clock.Load(), new(time.Now())) }
	e, err := Open(o)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { e.Close() })
	w.Engine = e
	return &w
}

func (w *world) ok(v view.Session, err error) view.Session {
	w.t.Helper()
	require.NoError(w.t, err)
	return v
}

func (w *world) startGoal(mode permission.Mode, rounds int, checks ...string) session.ID {
	w.t.Helper()
	return w.ok(w.Goals.Start(w.t.Context(), "", goals.NewGoal{
		Work:  runner.Work{Workspace: w.dir, Permissions: mode},
		Terms: goal.Terms{Objective: new("Do A and B"), Checks: &checks, Rounds: &rounds},
	})).SessionID
}

func (w *world) chat(mode permission.Mode, text string) session.ID {
	w.t.Helper()
	return w.ok(w.Sessions.Send(w.t.Context(), "", sessions.Message{
		Work: runner.Work{Workspace: w.dir, Permissions: mode}, Text: text,
	})).SessionID
}

func (w *world) send(id session.ID, text string) {
	w.t.Helper()
	w.ok(w.Sessions.Send(w.t.Context(), id, sessions.Message{Text: text}))
}

func (w *world) resume(id session.ID, mode permission.Mode) {
	w.t.Helper()
	w.ok(w.Goals.Resume(w.t.Context(), id, goals.Resumption{Work: runner.Work{Permissions: mode}}))
}

func (w *world) until(condition func() bool) {
	w.t.Helper()
	require.Eventually(w.t, condition, time.Minute, 5*time.Millisecond)
}

func (w *world) requests(n int) []*llmtest.Request {
	w.t.Helper()
	w.until(func() bool { return len(w.model.Requests()) >= n })
	return w.model.Requests()
}

// settle waits for this process's work on a session to end.
func (w *world) settle(id session.ID) view.Session {
	w.t.Helper()
	w.until(func() bool { return w.Sessions.Done(id) == nil })
	return w.ok(w.Sessions.Get(w.t.Context(), id))
}

func (w *world) question(id session.ID) view.Question {
	w.t.Helper()
	w.until(func() bool { return w.ok(w.Sessions.Get(w.t.Context(), id)).Status == listing.NeedsYou })
	return w.ok(w.Sessions.Get(w.t.Context(), id)).Questions[0]
}

// told returns the newest message of each request.
func (w *world) told() (messages []string) {
	for _, r := range w.model.Requests() {
		messages = append(messages, r.Last().Content)
	}
	return messages
}

// file returns a workspace file's content, or "" if there is none.
func (w *world) file(name string) string {
	data, _ := os.ReadFile(filepath.Join(w.dir, name))
	return string(data)
}

func (w *world) put(name, content string) {
	w.t.Helper()
	require.NoError(w.t, os.MkdirAll(filepath.Dir(filepath.Join(w.dir, name)), 0o755))
	require.NoError(w.t, os.WriteFile(filepath.Join(w.dir, name), []byte(content), 0o644))
}

// logged returns the session's events of one type, read back from an export.
func logged[P event.Payload](w *world, id session.ID) (payloads []P) {
	w.t.Helper()
	var export bytes.Buffer
	require.NoError(w.t, w.Sessions.Export(id, &export))
	for line := range strings.Lines(export.String()) {
		var e struct {
			Type event.Type
			Data json.RawMessage
		}
		var payload P
		require.NoError(w.t, json.Unmarshal([]byte(line), &e))
		if e.Type == event.TypeOf(payload) {
			require.NoError(w.t, json.Unmarshal(e.Data, &payload))
			payloads = append(payloads, payload)
		}
	}
	return payloads
}

func reply(content any) sessions.Response {
	data, _ := json.Marshal(content)
	return sessions.Response{Content: data}
}
