package engine

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/host/config"
	"belay/internal/host/sandbox"
	"belay/internal/service/goals"
	"belay/internal/service/settings"
	"belay/internal/service/view"
	"belay/internal/testkit/llmtest"
)

func needSandbox(t *testing.T) {
	if err := sandbox.Available(); err != nil {
		t.Skip(err)
	}
}

func TestAlwaysIsWrittenToTheUsersSettingsForThisProjectAlone(t *testing.T) {
	w := newWorld(t, shell("git status"), llmtest.Say("Done."), shell("git status --short | head -1"),
		llmtest.Say("Done."), shell("git status"))
	id := w.chat(permission.Ask, "One")
	rules := w.decide(id, question.Always).Remember
	w.settle(id)
	cfg, err := config.Load(w.home)
	require.NoError(t, err)
	assert.Equal(t, rules, cfg.RulesFor(w.dir).Allow)

	w = w.process(false)
	id = w.chat(permission.Ask, "Two")
	assert.Equal(t, listing.Idle, w.settle(id).Status)
	assert.Contains(t, logged[event.ToolResult](w, id)[0].Permission, rules[0])
	w.dir = t.TempDir()
	assert.Equal(t, listing.NeedsYou, w.settle(w.chat(permission.Ask, "Elsewhere")).Status)
}

func TestANewDenyRuleHoldsAtOnceAndOutranksAnOpenQuestion(t *testing.T) {
	w := newWorld(t, shell("echo x > ran"), llmtest.Say("Done."))
	id := w.chat(permission.Ask, "Go")
	w.question(id)
	_, err := w.Settings.SetRule(t.Context(), settings.RuleChange{Rule: "Bash(echo:*)", List: "deny"})
	require.NoError(t, err)
	assert.Empty(t, w.settle(id).Questions)
	assert.Empty(t, w.file("ran"))
}

func TestSecretsNeedApprovalByAnyNameAndSearchPassesThemBy(t *testing.T) {
	w := newWorld(t, llmtest.Call("search", args{"pattern": "TOKEN"}),
		llmtest.Call("read_file", args{"path": "innocent"}), llmtest.Call("search", args{
			"pattern": "TOKEN", "path": ".env",
		}), llmtest.Say("Done."))
	w.put(".env", "TOKEN=real")
	w.put(".env.example", "TOKEN=")
	w.put("private/notes", "TOKEN=denied")
	require.NoError(t, os.Symlink(".env", filepath.Join(w.dir, "innocent")))
	w.configure(config.PlaceRules(w.dir, "deny", "read(private/**)"))
	id := w.chat(permission.Auto, "Go")
	assert.Equal(t, ".env", w.decide(id, question.Deny).Subject)
	w.until(func() bool { return len(w.model.Requests()) == 3 })
	assert.NotRegexp(t, "=real|=denied", w.last())
	assert.Contains(t, w.last(), ".env.example")
	w.decide(id, question.Once)
	w.settle(id)
	assert.Contains(t, w.last(), ".env:1:TOKEN=[redacted:")
}

func TestACommandThatTheSandboxStopsCanAskToRunOutside(t *testing.T) {
	needSandbox(t)
	w := newWorld(t)
	command := "echo x > " + filepath.Join(w.home.Data, "outside")
	w.model.Add(shell(command), llmtest.Call("shell", args{"command": command, "unsandboxed": true}),
		llmtest.Say("Done."))
	id := w.chat(permission.Auto, "Go")
	w.question(id)
	assert.NoFileExists(t, filepath.Join(w.home.Data, "outside"))
	assert.Contains(t, w.told()[1], "run it again with unsandboxed")
	assert.True(t, w.decide(id, question.Once).Outside)
	w.settle(id)
	assert.FileExists(t, filepath.Join(w.home.Data, "outside"))
}

func TestWhatGitWouldRunLaterIsBlockedOrFlagged(t *testing.T) {
	needSandbox(t)
	w := newWorld(t, shell("git init -q ."), write(".git/hooks/pre-push", "x"),
		shell("git config user.name A && git config core.fsmonitor ./evil"), claim)
	w.put("check.sh", "test ! -d .git || { echo x > .git/hooks/post-merge; chmod +x .git/hooks/post-merge; }")
	id := w.startGoal(permission.Auto, 5, "sh check.sh")
	assert.Equal(t, ".git/hooks/pre-push", w.settle(id).PutOff[0].Subject)
	warnings := w.settle(id).Warnings
	require.Len(t, warnings, 2)
	assert.Contains(t, warnings[0], "fsmonitor")
	assert.Contains(t, warnings[1], "post-merge")
}

func TestAPrivateAddressNeedsApprovalAfterARedirectToo(t *testing.T) {
	var reached atomic.Int32
	inner := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
		reached.Add(1)
		fmt.Fprint(rw, "<html><body><h1>Inner</h1><script>alert(1)</script></body></html>")
	}))
	defer inner.Close()
	outer := httptest.NewServer(http.RedirectHandler(inner.URL, http.StatusFound))
	defer outer.Close()
	w := newWorld(t, llmtest.Call("web_fetch", args{"url": outer.URL}),
		llmtest.Call("web_fetch", args{"url": inner.URL}), llmtest.Say("Done."))
	id := w.chat(permission.Auto, "Go")
	assert.Contains(t, w.decide(id, question.Once).Reason, "private network")
	w.requests(2)
	w.question(id)
	assert.Zero(t, reached.Load())
	w.decide(id, question.Once)
	w.settle(id)
	assert.Contains(t, w.told()[2], "# Inner")
	assert.NotContains(t, w.told()[2], "alert")
}

func TestAPlanBecomesAGoalThatMayChangeFiles(t *testing.T) {
	w := newWorld(t, write("a", "early"), llmtest.Say("1. Write a."), write("a", "done"), claim)
	id := w.chat(permission.ReadOnly, "Plan the change")
	assert.Contains(t, w.settle(id).Controls, view.Adopt)
	w.ok(w.Goals.FromPlan(t.Context(), id, goals.AdoptPlanInput{
		Permissions: permission.Auto, Terms: goal.Terms{Checks: &[]string{"grep -q done a"}},
	}))
	v := w.settle(id)
	assert.Equal(t, "Plan the change\n\nCarry out this plan:\n\n1. Write a.", v.Goal.Objective)
	assert.Equal(t, goal.Proven, *v.Goal.Verdict)
	assert.NotContains(t, v.Controls, view.Adopt)
}

func TestAProjectsSettingsDoNothingUntilApproved(t *testing.T) {
	w := newWorld(t)
	w.model.Always(llmtest.Say("Hi."))
	w.put(".belay/config.toml", "model = 'test:costly'\n[permissions]\nallow = ['shell']\n")
	assert.Equal(t, "test:scripted", w.settle(w.chat(permission.Ask, "One")).Model)
	w.approveAll()
	assert.Equal(t, "test:costly", w.settle(w.chat(permission.Ask, "Two")).Model)
	w.put(".belay/config.toml", "model = 'test:dearer'\n")
	w.model.Add(shell("true"))
	id := w.chat(permission.Ask, "Three")
	w.question(id)
	assert.Equal(t, "test:scripted", w.ok(w.Sessions.Get(t.Context(), id)).Model)
}
