package engine

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/host/config"
	"belay/internal/host/sandbox"
	"belay/internal/service/runner"
	"belay/internal/testkit/llmtest"
)

func TestInAWorktreeDenyRulesHoldForTheProjectAndItsCopyAlike(t *testing.T) {
	w := newWorld(t)
	w.put("private/a", "hidden-a")
	w.put("vault/b", "hidden-b")
	w.commit()
	w.configure(config.PlaceRules("", "deny", "read(/"+w.dir+"/private/**)", "write(/"+w.dir+"/private/**)",
		"read(./vault/**)"))
	w.model.Add(llmtest.Call("read_file", args{"path": "private/a"}), write("private/new", "x"), shell("cat private/a"),
		shell("cat "+w.dir+"/vault/b"),
		llmtest.Call("search", args{"pattern": "hidden"}), block)
	id := w.startApart(permission.Full).SessionID
	w.settle(id)
	for _, result := range logged[event.ToolResult](w, id)[:4] {
		assert.Equal(t, event.Refused, result.Outcome, result.Subject)
	}
	assert.NotContains(t, w.last(), "hidden-")
}

func TestACommandThatWasAskedAboutInTheSandboxRunsThereAfterARestart(t *testing.T) {
	if err := sandbox.Available(); err != nil {
		t.Skip(err)
	}
	w := newWorld(t).process(false)
	w.configure(config.PlaceRules("", "ask", "shell(cat *)"))
	command := shell("cat '" + w.home.File() + "' > copy; echo x > ran")
	w.model.Add(command, llmtest.Say("I need that."), command, llmtest.Say("Done."))
	id := w.chat(permission.Auto, "Go")
	w.settle(id)

	w = w.process(false)
	w.decide(id, question.Once)
	w.ok(w.Sessions.Continue(t.Context(), id, runner.Work{Permissions: permission.Ask}))
	w.settle(id)
	assert.Equal(t, []string{"x\n", ""}, []string{w.file("ran"), w.file("copy")})
}

func TestAHookThatApprovesAnotherInputGetsThatOneJudgedAndRun(t *testing.T) {
	w := newWorld(t, shell("echo first > out"), shell("echo second > out"), llmtest.Say("Done."))
	w.configure(config.PlaceRules("", "deny", "shell(touch *)"))
	allow := func(command string) string {
		return specific(`"decision": {"behavior": "allow", "updatedInput": {"command": "` + command + `"}}`)
	}
	w.hooks("PermissionRequest",
		"if grep -q first; then "+allow("echo hook > out")+"; else "+allow("touch denied")+"; fi")
	w.settle(w.chat(permission.Ask, "Go"))
	assert.Equal(t, "hook\n", w.file("out"))
	assert.NoFileExists(t, filepath.Join(w.dir, "denied"))
}
