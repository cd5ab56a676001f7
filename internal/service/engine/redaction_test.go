package engine

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/secret"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/core/session"
	"belay/internal/service/goals"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/service/settings"
	"belay/internal/testkit/acptest"
	"belay/internal/testkit/llmtest"
)

// madeUpSecret has no shape that gives it away.
func madeUpSecret() string {
	var text string
	for _, r := range rand.Text()[:10] {
		text += "x" + string(r) + "7"
	}
	return text
}

func madeUpToken() string { return "ghp_" + madeUpSecret() + "a1B2c3" }

// keptSecret looks for any 12 bytes of each value in all that the provider received,
// in the databases' files, and in the export.
func (w *world) keptSecret(id session.ID, values ...string) {
	w.t.Helper()
	var export, sent bytes.Buffer
	require.NoError(w.t, w.Sessions.Export(id, &export))
	for _, r := range slices.Concat(w.model.Requests(), w.model.Examinations()) {
		sent.Write(r.Raw)
	}
	places := map[string][]byte{"the export": export.Bytes(), "a request": sent.Bytes()}
	// Closing a file of the database here would drop this process's locks on it.
	stored, err := exec.Command("sh", "-c", `cat "$0"/belay.db*`, w.home.Data).Output()
	require.NoError(w.t, err)
	require.True(w.t, bytes.Contains(stored, []byte("[redacted:")))
	places["the database"] = stored
	for place, content := range places {
		for _, value := range values {
			for i := 0; i+12 <= len(value); i++ {
				if at := bytes.Index(content, []byte(value[i:i+12])); at >= 0 {
					w.t.Fatalf("%s has %q", place, content[max(0, at-100):at+12])
				}
			}
		}
	}
}

func TestNoToolShowsASecretOfTheEnvironmentTheProjectOrTheHomeFolder(t *testing.T) {
	inEnv, inDotenv, inURL, inHome := madeUpSecret(), madeUpSecret(), madeUpSecret(), madeUpSecret()
	shaped := madeUpToken()
	require.NoError(t, os.Setenv("BELAY_TEST_DEPLOY_TOKEN", inEnv)) // t.Setenv rules out a parallel test
	t.Cleanup(func() { _ = os.Unsetenv("BELAY_TEST_DEPLOY_TOKEN") })
	npmrc := filepath.Join(settings.UserHome(), ".npmrc")
	require.NoError(t, os.WriteFile(npmrc, []byte("//registry.test/:_authToken="+inHome+"\n"), 0o600))
	t.Cleanup(func() { _ = os.Remove(npmrc) })
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "Debug page: ", inDotenv)
	}))
	t.Cleanup(page.Close)
	w := newWorld(t,
		shell("env | grep BELAY_TEST_DEPLOY; echo $BELAY_TEST_DEPLOY_TOKEN | fold -w 15"),
		shell("grep --color=always -rn KEY .; cut -d= -f2 .env ~/.npmrc"),
		llmtest.Call("read_file", args{"path": ".env"}),
		llmtest.Call("search", args{"pattern": "remote"}),
		llmtest.Call("web_fetch", args{"url": page.URL}),
		llmtest.Say("Done."))
	dotenv := "PORT=3000\nNODE_ENV=development\nAPI_KEY=" + inDotenv + "\nDB=postgres://app:" + inURL + "@db.test/app\n"
	w.put(".env", dotenv)
	w.put("notes", "remote "+shaped+" "+inURL)
	id := w.ok(w.Sessions.Send(t.Context(), "", sessions.Message{
		Work: runner.Work{Workspace: w.dir, Permissions: permission.Full}, Text: "Look",
		Attachments: []sessions.Attachment{{Name: "crash.log", Data: []byte("Refused: " + inDotenv)}},
	})).SessionID
	w.settle(id)

	w.keptSecret(id, inEnv, inDotenv, inURL, inHome, shaped)
	for _, told := range w.told() {
		assert.Contains(t, told, "[redacted:")
	}
	assert.Regexp(t, `PORT=3000\n.*NODE_ENV=development\n.*\n.*postgres://app:\[redacted:\w+\]@db.test/app`,
		w.told()[3])
	assert.Contains(t, w.told()[3], "write its placeholder as it is")
}

func TestASecretThatACommandHasJustMadeIsHidden(t *testing.T) {
	w := newWorld(t,
		shell(`mkdir -p a/b; echo "JWT_SECRET=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')" > a/b/.env
			cut -d= -f2 a/b/.env`),
		shell("mv a/b/.env kept; cut -d= -f2 kept"), llmtest.Say("Done."))
	id := w.chat(permission.Full, "Go")
	w.settle(id)
	w.keptSecret(id, strings.TrimSpace(strings.TrimPrefix(w.file("kept"), "JWT_SECRET=")))
}

func TestOutputThatLosesItsMiddleShowsNoHalfOfASecret(t *testing.T) {
	w := newWorld(t, shell("cat long"), llmtest.Say("Done."))
	first, second := madeUpToken(), madeUpToken()
	gap := func(n int) string { return strings.Repeat(" ", n) }
	w.put("long", strings.Repeat(first+gap(1)+second+gap(1), 2000))
	id := w.chat(permission.Full, "Go")
	w.settle(id)
	assert.Contains(t, w.told()[1], "bytes are left out here")
	w.keptSecret(id, first, second)
}

func TestASecretThatArrivesInTwoPartsIsHiddenInAJobAndInLiveOutput(t *testing.T) {
	const inParts = "printf 'key: '; head -c 20 token; touch half; " +
		"until [ -e go ]; do sleep 0.01; done; tail -c +21 token; echo"
	w := newWorld(t, llmtest.Call("shell", args{"command": inParts, "background": true}),
		shell("until [ -e half ]; do sleep 0.01; done"), llmtest.Say("Started."))
	token := madeUpToken()
	w.put("token", token)
	id := w.chat(permission.Full, "Go")
	w.settle(id)
	job := regexp.MustCompile(`job-\w+`).FindString(w.told()[1])
	w.model.Add(llmtest.Call("job", args{"id": job, "action": "output"}),
		shell(inParts+"; until [ -e end ]; do sleep 0.01; done"), llmtest.Say("Done."), llmtest.Say("Seen."))
	w.send(id, "Read it")
	live := func() string { return w.runner.AtWork()[id].Output }
	w.until(func() bool { return live() != "" })
	assert.Equal(t, "key: ", live())
	w.put("go", "")
	w.until(func() bool { return strings.HasSuffix(live(), "\n") })
	assert.Regexp(t, `^key: \[redacted:\w+\]\n$`, live())
	w.until(func() bool { return w.ok(w.Sessions.Get(t.Context(), id)).Jobs == 0 })
	w.put("end", "")
	w.settle(id)
	assert.Contains(t, logged[event.Result](w, id)[0].Text, "[redacted:")
	w.keptSecret(id, token)
}

func TestChecksAndHooksShowNoSecret(t *testing.T) {
	value := madeUpSecret()
	w := newWorld(t, claim, shell("echo \"FIXED = '$(cut -d= -f2 .env)'\" > app.py"), claim)
	w.put(".env", "SERVICE_KEY="+value+"\n")
	w.put(".gitignore", ".env\n__pycache__\n")
	w.put("app.py", "FIXED = ''\n")
	w.put("test_app.py", `import unittest, app
KEY = open('.env').read().split('=')[1].strip()
class T(unittest.TestCase):
    pass
setattr(T, 'test_' + KEY, lambda self: self.assertTrue(app.FIXED, 'the key is ' + KEY))
`)
	w.hooks("SessionStart", "cut -d= -f2 .env", "PostToolUse Bash", "cut -d= -f2 .env >&2; exit 2")
	id := w.startGoal(permission.Full, 2, "python3 -B -m unittest")
	w.settle(id)

	w.keptSecret(id, value)
	assert.Contains(t, logged[event.ChecksEnd](w, id)[0].Results[0].Tests.Failures[0].Message, "the key is [redacted:")
	for _, run := range logged[event.HookRun](w, id) {
		assert.Contains(t, run.Tell, "[redacted:")
	}
	report, err := w.Goals.Report(t.Context(), id)
	require.NoError(t, err)
	assert.Equal(t, 1, logged[event.ChecksEnd](w, id)[2].Cross.Evidence.FixedCount)
	assert.NotContains(t, fmt.Sprint(report), value)
}

func TestTheExaminerIsShownNoSecretAndKeepsNone(t *testing.T) {
	w, value := doubling(t, shell("cp solution double.sh"), claim), madeUpSecret()
	w.put("solution", "echo $(($1 * 2)) # "+value+"\n")
	w.put(".env", "SERVICE_KEY="+value+"\n")
	w.model.Examiner(triesFive, shell(`echo "expect 7 14 # $(cut -d'#' -f2 double.sh)" | tee tests/seven.sh`), allShown)
	v := w.startDoubling(goal.Terms{})
	assert.Contains(t, string(w.model.Examinations()[0].Raw), "+echo $(($1 * 2)) # [redacted:")
	assert.Contains(t, w.model.Examinations()[2].Last().Content, "[redacted:")
	assert.Equal(t, []event.ExamFile{{Path: "tests/five.sh", Content: "expect 5 10\n"}}, v.Proof.Exam.Files)
	w.keptSecret(v.SessionID, value)
}

func TestWhatAnOutsideAgentSawIsNotStored(t *testing.T) {
	w, value := newWorld(t), madeUpSecret()
	w.put(".env", "SERVICE_KEY="+value+"\n")
	w.outside(acptest.Script{Prompts: [][]acptest.Step{{
		{Run: "cut -d= -f2 .env"}, {Run: "echo " + value}, {Say: "It is " + value},
	}}})
	id := w.chat(permission.Full, "Go")
	w.settle(id)
	w.keptSecret(id, value)
	assert.True(t, json.Valid([]byte(logged[event.ModelReply](w, id)[1].Calls[0].Arguments)))
}

func TestAnApprovedRewriteKeepsASecretInAnotherProcess(t *testing.T) {
	w, token := newWorld(t, llmtest.Call("read_file", args{"path": "ci.yml"}), llmtest.Say("Read.")), madeUpToken()
	w.put("ci.yml", "use: "+token+"\n")
	id := w.chat(permission.Ask, "Read it")
	w.settle(id)
	placeholder := secret.FirstPlaceholder(w.told()[1])

	w = w.process(true)
	w.model.Add(write("ci.yml", "name: ci\nuse: "+placeholder+"\n"), llmtest.Say("Done."))
	w.ok(w.Sessions.Send(t.Context(), id, sessions.Message{
		Work: runner.Work{Permissions: permission.Ask}, Text: "Name it",
	}))
	assert.Contains(t, w.decide(id, question.Once).Diff, "+name: ci\n use: "+placeholder)
	w.settle(id)
	assert.Equal(t, "name: ci\nuse: "+token+"\n", w.file("ci.yml"))
	w.keptSecret(id, token)
}

func TestAMadeUpKeyInACommittedTestIsLeftAlone(t *testing.T) {
	w := newWorld(t, shell("cp deploy.sh tests/copy; cat tests/test_auth.py tests/copy"), llmtest.Say("Done."))
	fixture, committed, known := madeUpToken(), madeUpToken(), madeUpToken()
	w.put("tests/test_auth.py", fmt.Sprintf("GOOD = %q\nSLIP = %q\n", fixture, known))
	w.put("deploy.sh", "login "+committed)
	w.commitAll()
	w.put(".env", "GITHUB_TOKEN="+known)
	id := w.chat(permission.Full, "Go")
	w.settle(id)
	assert.Contains(t, w.told()[1], fixture)
	w.keptSecret(id, committed, known)
}

func TestWhatTheUserTypesIsSentAsItIs(t *testing.T) {
	w, token := newWorld(t, claim), madeUpToken()
	terms := goal.Terms{Objective: new("Put " + token + " in .env"), Rounds: new(1)}
	w.settle(w.ok(
		w.Goals.Start(t.Context(), "", goals.NewGoal{Work: runner.Work{Workspace: w.dir}, Terms: terms})).SessionID)
	assert.Contains(t, string(w.model.Requests()[0].Raw), token)
}
