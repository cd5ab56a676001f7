package engine

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/core/session"
	"belay/internal/host/config"
	"belay/internal/service/goals"
	"belay/internal/service/runner"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

func (w *world) putOff(id session.ID) view.Question {
	w.t.Helper()
	w.until(func() bool { return len(w.ok(w.Sessions.Get(w.t.Context(), id)).Questions) > 0 })
	return w.ok(w.Sessions.Get(w.t.Context(), id)).Questions[0]
}

func (w *world) answerWith(q view.Question, decision question.Decision) view.Question {
	w.t.Helper()
	answered, err := w.Questions.Answer(w.t.Context(), q.ID, reply(args{"decision": decision}))
	require.NoError(w.t, err)
	return answered
}

var (
	readEnv = llmtest.Call("read_file", args{"path": ".env"})
	blocked = llmtest.Call("update_goal", args{"status": "blocked", "reason": "I need the file."})
)

func TestInAutoAGoalGoesOnWithoutACallThatNeedsApprovalAndReportsIt(t *testing.T) {
	w := newWorld(t, readEnv, readEnv, write(".husky/pre-commit", "true"), write("a", "A"), claim).process(false)
	w.put(".env", "PLACE=Zermatt\n")
	v := w.settle(w.startGoal(permission.Auto, 2))

	assert.Equal(t, listing.Complete, v.Status)
	assert.Contains(t, w.told()[1], "Put off. .env may hold secrets")
	assert.NotContains(t, strings.Join(w.told(), ""), "Zermatt")
	assert.Empty(t, w.file(".husky/pre-commit"))
	assert.Empty(t, v.Questions, "nothing needs them now")
	assert.Len(t, v.PutOff, 2, "the same call is asked about once")
	report, err := w.Goals.Report(t.Context(), v.SessionID)
	require.NoError(t, err)
	assert.Contains(t, report.Markdown, "- `.env`: not answered, so not run.")
}

func TestALateApprovalReachesTheModelAndServesOnce(t *testing.T) {
	w := newWorld(t, readEnv, llmtest.Call("wait", args{"seconds": 600}), readEnv, readEnv, claim)
	w.put(".env", "PLACE=Zermatt\n")
	id := w.startGoal(permission.Auto, 2)
	w.until(func() bool { return w.ok(w.Sessions.Get(t.Context(), id)).Status == listing.Waiting })
	q := w.putOff(id)
	assert.True(t, q.PutOff)
	assert.False(t, w.answerWith(q, question.Once).Continues)

	v := w.settle(id)
	assert.Contains(t, string(w.model.Requests()[2].Raw), "The user has allowed this")
	assert.Contains(t, w.told()[3], "PLACE=")
	assert.Contains(t, w.told()[4], "Put off.")
	assert.Equal(t, question.Once, v.PutOff[0].Decision)
}

func TestALateDenialIsNotAskedAgain(t *testing.T) {
	w := newWorld(t, readEnv, llmtest.Call("wait", args{"seconds": 600}), readEnv, readEnv, claim)
	w.put(".env", "PLACE=Zermatt\n")
	id := w.startGoal(permission.Auto, 2)
	w.until(func() bool { return w.ok(w.Sessions.Get(t.Context(), id)).Status == listing.Waiting })
	w.answerWith(w.putOff(id), question.Deny)
	assert.Len(t, w.settle(id).PutOff, 1)
	assert.Contains(t, w.told()[4], "The user denied this call.")
}

func TestAnAnswerGoesOnWithAGoalThatBlockedForItInWhateverMode(t *testing.T) {
	w := newWorld(t, readEnv, blocked, readEnv, claim)
	w.put(".env", "PLACE=Zermatt\n")
	id := w.startGoal(permission.Auto, 3)
	v := w.settle(id)
	require.Equal(t, listing.Blocked, v.Status)

	later := w.process(true)
	require.True(t, later.answerWith(v.Questions[0], question.Once).Continues)
	later.ok(later.Sessions.Continue(t.Context(), id, runner.Work{Permissions: permission.Ask}))
	assert.Equal(t, listing.Complete, later.settle(id).Status)
	assert.Contains(t, w.told()[3], "PLACE=")
}

func TestAnAnswerDoesNotResumeAGoalThatTheUserPaused(t *testing.T) {
	w := newWorld(t, readEnv, llmtest.Hang(""))
	w.put(".env", "PLACE=Zermatt\n")
	id := w.startGoal(permission.Auto, 3)
	w.requests(2)
	v := w.ok(w.Goals.Pause(t.Context(), id, goals.IfRevision{}))
	assert.Equal(t, listing.Paused, v.Status)
	require.Len(t, v.Questions, 1, "the model was told to expect an answer")
	assert.False(t, w.answerWith(v.Questions[0], question.Once).Continues)
}

func TestAnAnswerAfterAnOrdinaryRestartGoesOnWithTheGoal(t *testing.T) {
	w := newWorld(t, shell("echo ran >> log"), claim)
	id := w.startGoal(permission.Ask, 3)
	q := w.question(id)
	require.NoError(t, w.Close())

	later := w.process(true)
	assert.Equal(t, "Belay was closed.", later.ok(later.Sessions.Get(t.Context(), id)).Goal.Reason.Message)
	require.True(t, later.answerWith(q, question.Once).Continues)
	later.ok(later.Sessions.Continue(t.Context(), id, runner.Work{}))
	assert.Equal(t, listing.Complete, later.settle(id).Status)
	assert.Equal(t, "ran\n", w.file("log"))
}

func TestWhatASubagentMayNotDoIsPutOffInItsParent(t *testing.T) {
	w := newWorld(t, llmtest.Call("delegate", args{"task": "Look."}), readEnv, llmtest.Say("Could not."), claim)
	w.put(".env", "PLACE=Zermatt\n")
	v := w.settle(w.startGoal(permission.Auto, 2))
	assert.Equal(t, listing.Complete, v.Status)
	require.Len(t, v.PutOff, 1)
	assert.Equal(t, ".env", v.PutOff[0].Subject)
}

func TestFilesThatOnlyHaveASecretsNameNeedNoApproval(t *testing.T) {
	if !HasSandbox() {
		t.Skip("every command asks")
	}
	w := newWorld(t, shell("cat .npmrc; cp .env.example .env; git check-ignore .env"), readEnv,
		shell("cat .env.test testdata/cert.pem"), llmtest.Call("search", args{"pattern": "PUBLIC"}),
		shell("cat .env.local"), shell("cat .env*"), shell("cat $(pwd)/link.pem"), shell("cat link.pem"), claim)
	w.put(".env.example", "PORT=1\n")
	w.put(".env.test", "PORT=2\n")
	w.put("testdata/cert.pem", "PUBLIC\n")
	w.put(".gitignore", ".env\n.env.local\n")
	require.NoError(t, os.Symlink(".env.local", filepath.Join(w.dir, "link.pem")))
	w.git("init", "-q")
	w.git("add", "-A")
	w.put(".env.local", "PLACE=Zermatt\n")

	v := w.settle(w.startGoal(permission.Auto, 2))
	var putOff []string
	for _, call := range v.PutOff {
		putOff = append(putOff, call.Subject)
	}
	assert.Equal(t, []string{"cat .env.local", "cat .env*", "cat $(pwd)/link.pem", "cat link.pem"}, putOff)
	assert.Contains(t, w.told()[2], "PORT=1")
	assert.Contains(t, w.told()[4], "testdata/cert.pem")
}

func TestTheAgentFetchesFromItsOwnServerUnaskedButNotFromAnother(t *testing.T) {
	if !HasSandbox() {
		t.Skip("every command asks")
	}
	var visits atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	defer other.Close()
	const serve = `python3 -c "import http.server as h
s = h.HTTPServer(('127.0.0.1', 0), h.SimpleHTTPRequestHandler)
print(s.server_port, end='', file=open('port', 'w'), flush=True)
s.serve_forever()"`
	var w *world
	fetchOwn := func(out http.ResponseWriter, r *llmtest.Request) {
		llmtest.Call("web_fetch", args{"url": "http://localhost:" + w.file("port") + "/page.txt"})(out, r)
	}
	w = newWorld(t, llmtest.Call("shell", args{"command": serve, "background": true}),
		shell("until test -s port; do sleep 0.05; done"), fetchOwn,
		llmtest.Call("web_fetch", args{"url": other.URL}), claim)
	w.put("page.txt", "Served.")

	v := w.settle(w.startGoal(permission.Auto, 2))
	assert.Contains(t, w.told()[3], "Served.")
	require.Len(t, v.PutOff, 1)
	assert.Contains(t, v.PutOff[0].Subject, other.URL)
	assert.Zero(t, visits.Load())
}

func TestTheAwayCommandIsToldOfAQuestionAndOfTheEnd(t *testing.T) {
	w := newWorld(t, readEnv, llmtest.Call("wait", args{"seconds": 600}), claim)
	w.put(".env", "PLACE=Zermatt\n")
	require.NoError(t, config.Save(w.home, config.SetAwayCommand("cat >> told")))
	lines := func() []string {
		data, _ := os.ReadFile(filepath.Join(w.home.Config, "told"))
		return slices.Collect(strings.Lines(string(data)))
	}
	id := w.startGoal(permission.Auto, 2)
	w.until(func() bool {
		return len(lines()) == 1 && w.ok(w.Sessions.Get(t.Context(), id)).Status == listing.Waiting
	})
	q := w.putOff(id)
	assert.Contains(t, lines()[0], `"questions":["`+q.ID+`"]`)
	w.answerWith(q, question.Deny)
	w.settle(id)
	require.NoError(t, w.Close())
	require.Len(t, lines(), 2)
	assert.Contains(t, lines()[1], `"status":"complete","verdict":"unproven"`)
}

func TestAnAwayCommandThatFailsIsShown(t *testing.T) {
	w := newWorld(t, claim)
	require.NoError(t, config.Save(w.home, config.SetAwayCommand("echo no route >&2; exit 7")))
	id := w.startGoal(permission.Auto, 2)
	w.settle(id)
	w.until(func() bool { return len(logged[event.Caution](w, id)) > 0 })
	assert.Contains(t, logged[event.Caution](w, id)[0].Text, "exit code 7. no route")
}
