//go:build window

package app

import (
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/testkit/llmtest"
)

type args = map[string]string

func project(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "my dätes")
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"package.json": {Data: []byte(`{"scripts": {"test": "node test.js"}}`)},
		"date.js":      {Data: []byte("exports.month = (date) => date.getMonth();\n")},
		"test.js":      {Data: []byte(`require("assert").equal(require("./date").month(new Date(2024, 0, 5)), 1);`)},
	}))
	return dir
}

// startGoal goes from the first launch to a running goal.
func startGoal(t *testing.T, dir string, turns ...llmtest.Turn) *desktop {
	d := openDesktop(t, "npm_config_update_notifier=false")
	d.see("Welcome to Belay")
	d.screenshot("welcome")
	d.click("Other")
	d.fill("Base URL", llmtest.New(t, turns...).URL)
	d.fill("Model", llmtest.Model)
	d.click("Save")
	d.click("Continue")

	d.see("Objective")
	d.drop(dir)
	d.see("npm test")
	d.fill("Objective", "Fix the failing date parser")
	d.screenshot("new-goal")
	d.click("Start goal")
	return d
}

func TestANewUserProvesAGoalForksItAndDeletesAMemory(t *testing.T) {
	dir := project(t)
	claim := llmtest.Call("update_goal", args{"status": "complete", "reason": "Months now count from 1."})
	d := startGoal(t, dir, claim,
		llmtest.Call("edit_file", args{"path": "date.js", "old": "getMonth()", "new": "getMonth() + 1"}), claim)

	d.see("getMonth() + 1")
	d.screenshot("approval")
	d.click("Allow once")
	d.see("fails, as it should")
	d.screenshot("complete")
	d.click("Activity")
	d.see("The agent said it was done, but")
	d.screenshot("activity")
	source, err := os.ReadFile(filepath.Join(dir, "date.js"))
	require.NoError(t, err)
	assert.Contains(t, string(source), "+ 1")

	d.click("Context")
	d.click("Save now")
	d.fill("Title", "Months are right")
	d.click("Save checkpoint")
	d.click("Fork: Months are right")
	d.see("A new objective")
	d.screenshot("fork")
	d.click("Fork")
	d.see("Forked from “Months are right”")

	memories := func() string { return d.run(built(t, "belay"), "context", "memory", "list", "--workspace", dir) }
	d.click("Context")
	d.click("Add")
	d.fill("Title", "Dates")
	d.fill("Content", "Months count from 1.")
	d.click("Save")
	d.click("Delete Dates")
	d.see("Delete memory")
	d.screenshot("delete-memory")
	assert.Contains(t, memories(), "Dates")
	d.click("Delete memory")
	d.see("Nothing yet.")
	assert.NotContains(t, memories(), "Dates")
}

func TestClosingAsksFirstAndTheNextLaunchFindsAllAsItWas(t *testing.T) {
	dir := project(t)
	d := startGoal(t, dir, llmtest.Call("shell", args{"command": "echo $$ > pid; exec sleep 600"}))
	d.click("Allow once")
	var pid int
	d.until("the command", func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid != 0
	})

	d.fill("Message", "An unsent thought")
	window := d.window("Belay")
	d.run("xdotool", "windowsize", "--sync", window, "1000", "700", "windowmove", "--sync", window, "120", "90")
	place := func(window string) string {
		_, geometry, _ := strings.Cut(d.run("xdotool", "getwindowgeometry", window), "\n")
		return geometry
	}
	quit := func(key string) {
		d.run("xdotool", "windowactivate", "--sync", window, "key", "alt+F4")
		d.run("xdotool", "windowactivate", "--sync", d.window("Keep working"))
		d.screenshot("quit")
		d.run("xdotool", "key", key)
		d.until("the dialog to go", func() bool { return d.findWindow("Keep working") == "" })
	}
	quit("Escape")
	require.NoError(t, syscall.Kill(pid, 0))
	quit("alt+y")
	d.until("the window to go", func() bool { return d.findWindow("Belay") == "" })
	require.NoError(t, syscall.Kill(pid, 0), "the command goes on")
	d.run(built(t, "belay-desktop")) // which returns, having brought the same window back
	require.Equal(t, window, d.window("Belay"))
	before := place(window)
	require.Contains(t, before, "1000x700")
	quit("alt+n")
	d.until("the command to end", func() bool { return syscall.Kill(pid, 0) != nil })
	d.until("the pause", func() bool {
		return strings.Contains(d.run(built(t, "belay"), "session", "list", "--json"), `"status":"paused"`)
	})

	d.connect()
	d.act("//nav//a[contains(., 'Fix the failing')]", "click", map[string]string{})
	d.until("the draft", func() bool {
		_, found := d.find("//*[@data-text='An unsent thought']")
		return found
	})
	assert.Equal(t, before, place(d.window("Belay")))

	other := filepath.Join(t.TempDir(), "second project")
	require.NoError(t, os.Mkdir(other, 0o700))
	d.run(built(t, "belay-desktop"), other) // which returns, having opened no window
	d.see("second project")
}

func TestAQuestionThatIsOpenAtQuittingIsAnsweredAfterTheNextLaunch(t *testing.T) {
	dir := project(t)
	told := make(chan string, 1)
	d := startGoal(t, dir, llmtest.Call("ask_user", `{"questions": [{"question": "Which month is first?"}]}`),
		func(w http.ResponseWriter, r *llmtest.Request) {
			told <- string(r.Raw)
			llmtest.Call("update_goal", args{"status": "blocked", "reason": "Thanks for the month."})(w, r)
		})
	d.see("Which month is first?")
	d.run("xdotool", "windowactivate", "--sync", d.window(`\(1\) Belay`), "key", "alt+F4")
	d.run("xdotool", "windowactivate", "--sync", d.window("Keep working"), "key", "alt+n")
	d.until("the window to go", func() bool { return d.findWindow(".*Belay") == "" })

	d.connect()
	d.act("//nav//a[contains(., 'Fix the failing')]", "click", map[string]string{})
	d.fill("Which month is first?", "January")
	d.screenshot("question-again")
	d.click("Send answer")
	d.see("Thanks for the month.")
	assert.Contains(t, <-told, "January")
}
