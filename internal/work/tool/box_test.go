package tool

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/llm"
	"belay/internal/base/secret"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/extend/skill"
	"belay/internal/host/process"
	"belay/internal/host/sandbox"
	"belay/internal/host/workspace"
)

// A bench is a box in a real folder, and the session that it reports to.
type bench struct {
	Session // for what no test here calls
	*Box
	t         *testing.T
	dir, home string
	equipment Equipment
	added     []string // folders

	plan   []event.Todo
	waits  []event.Wait
	checks []string
	report event.Report
}

type (
	files map[string]string
	args  map[string]any
)

func newBench(t *testing.T, tree files) *bench {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	b := &bench{t: t, dir: t.TempDir()}
	for name, content := range tree {
		b.put(name, content)
	}
	folder, err := workspace.Open(b.dir, nil)
	require.NoError(t, err)
	launcher := process.NewLauncher(process.Options{Dir: b.dir, LongOutput: true})
	b.home, err = filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	outputs := workspace.OutputsOf(b.home, "session")
	require.NoError(t, outputs.Create())
	b.equipment = Equipment{
		Files:   folder,
		Shell:   launcher,
		Free:    launcher,
		Secrets: secret.NewRedactor(secret.Places{Folders: []string{b.dir}}),
		Outputs: outputs,
		Bounds:  sandbox.Policy{Workspace: b.dir, Hidden: []string{b.home}, Readable: []string{string(outputs)}},
	}
	b.Box = NewBox(b.equipment)
	t.Cleanup(func() {
		b.shell.Close()
		assert.NoError(t, folder.Close())
	})
	return b
}

func (b *bench) SetPlan(items []event.Todo) error { b.plan = items; return nil }
func (b *bench) Wait(w event.Wait) error          { b.waits = append(b.waits, w); return nil }
func (b *bench) HasChild(string) bool             { return false }
func (b *bench) Skills() []skill.Skill            { return nil }
func (b *bench) Policy() permission.Policy {
	return permission.Policy{Mode: permission.Full, Folders: b.added}
}
func (b *bench) GetGoal() string { return "the goal" }

func (b *bench) CreateGoal(objective string, checks []string) (string, error) {
	if b.checks != nil {
		return "", errors.New("there is a goal already")
	}
	b.checks = checks
	return "created " + objective, nil
}

func (b *bench) UpdateGoal(report event.Report) (string, error) {
	b.report = report
	return "noted", nil
}

func (b *bench) put(name, content string) {
	b.t.Helper()
	path := filepath.Join(b.dir, name)
	require.NoError(b.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(b.t, os.WriteFile(path, []byte(content), 0o600))
}

func (b *bench) get(name string) string {
	b.t.Helper()
	content, err := os.ReadFile(filepath.Join(b.dir, name))
	require.NoError(b.t, err)
	return string(content)
}

func (b *bench) action(name string, a args) Action {
	b.t.Helper()
	encoded, err := json.Marshal(a)
	require.NoError(b.t, err)
	action, err := b.Prepare(llm.Call{Name: name, Arguments: string(encoded)}, b)
	require.NoError(b.t, err)
	return action
}

func (b *bench) call(name string, a args) event.Receipt {
	b.t.Helper()
	receipt, err := b.action(name, a).Run(b.t.Context())
	require.NoError(b.t, err)
	return receipt
}

// failure returns the error of a call that must fail when it runs.
func (b *bench) failure(name string, a args) string {
	b.t.Helper()
	_, err := b.action(name, a).Run(b.t.Context())
	require.Error(b.t, err)
	return err.Error()
}

func TestSpecsAreSmallPlainAndInOrder(t *testing.T) {
	var names []string
	size := 0
	for _, spec := range Specs() {
		names = append(names, spec.Name)
		size += len(spec.Name) + len(spec.Description) + len(spec.Schema)
		assert.Contains(t, string(spec.Schema), `"properties":{`)
		assert.NotContains(t, string(spec.Schema), `"null"`)
	}
	assert.Equal(t, []string{
		"read_file", "write_file", "edit_file", "search", "list_files", "shell", "job", "wait", "todo", "ask_user",
		"create_goal", "get_goal", "update_goal", "web_fetch", "skill", "delegate", "session",
	}, names)
	assert.Less(t, size, 6500)
}

func TestEachCallStatesItsEffectAndSubject(t *testing.T) {
	for _, c := range []struct {
		name, arguments string
		effect          permission.Effect
		subject         string
	}{
		{"read_file", `{"path": "a", "offset": null}`, permission.Read, "a"},
		{"write_file", `{"path": "a", "content": ""}`, permission.Write, "a"},
		{"edit_file", `{"path": "a", "old": "x", "new": ""}`, permission.Write, "a"},
		{"search", `{"pattern": "x", "glob": "*.go"}`, permission.Read, "x"},
		{"list_files", ``, permission.Read, "."},
		{"shell", `{"command": "ls"}`, permission.Execute, "ls"},
		{"shell", `{"command": "ls", "background": true}`, permission.Execute, "ls"},
		{"job", `{"id": "job-1", "action": "stop"}`, permission.Note, "stop job-1"},
		{"todo", `{"items": []}`, permission.Note, ""},
		{"create_goal", `{"objective": "Fix it"}`, permission.Note, "Fix it"},
		{"get_goal", `null`, permission.Note, ""},
		{"update_goal", `{"status": "complete"}`, permission.Note, "complete"},
	} {
		call := llm.Call{Name: c.name, Arguments: c.arguments}
		b := newBench(t, nil)
		action, err := b.Prepare(call, b)
		require.NoError(t, err, c.name)
		want := permission.Request{Tool: c.name, Effect: c.effect, Subject: c.subject}
		if c.name == "search" {
			want.Subject = "."
		}
		assert.Equal(t, want, action.Request)
		assert.Equal(t, c.effect == permission.Write, action.Preview != nil)
		assert.Equal(t, c.subject, Subject(call))
	}
}

func TestABrokenCallIsToldWhatToMend(t *testing.T) {
	for _, c := range [][3]string{
		{"grep", `{}`, `no tool named "grep". The tools are read_file, write_file`},
		{"write_file", `{"path": "a", "content": "par`, "cut off"},
		{"shell", `ls -l`, "not valid JSON"},
		{"shell", `{"command": "a"}{"command": "b"}`, "not valid JSON"},
		{"shell", `"ls"`, "must be a JSON object"},
		{"shell", `{"cmd": "ls"}`, `no argument "cmd". It takes command, timeout_seconds, background`},
		{"shell", `{"command": " "}`, "must not be empty"},
		{"shell", `{"command": "ls", "timeout_seconds": -1}`, "negative"},
		{"write_file", `{"path": "a", "content": null}`, `"content" is missing`},
		{"write_file", `{"path": "a/", "content": ""}`, "names a folder"},
		{"read_file", `{"path": "a", "limit": "5"}`, `"limit" has a JSON string where a whole number belongs`},
		{"list_files", `{"path": 5}`, `"path" has a JSON number where a string belongs`},
		{"edit_file", `{"path": "a", "old": "", "new": "x"}`, "old must not be empty"},
		{"edit_file", `{"path": "a", "old": "x", "new": "x"}`, "the same"},
		{"edit_file", `{"path": "a", "old": "x"}`, `"new" is missing`},
		{"edit_file", `{"path": "a", "edits": [{"old": "x", "new": ""}, {"old": "y"}]}`, `edit 2 of 2: the argument "new"`},
		{"edit_file", `{"path": "a", "old": "x", "edits": [{"old": "x", "new": ""}]}`, "either"},
		{"search", `{"pattern": "f", "context": -1}`, "from 0 to 50"},
		{"search", `{"pattern": "f("}`, "missing closing )"},
		{"list_files", `{"glob": "[a"}`, "not valid"},
		{"job", `{"id": "a", "action": "kill"}`, "output or stop"},
		{"todo", `{"items": [{"content": "a", "status": "done"}]}`, "item 1 needs a text"},
		{"wait", `{}`, "exactly one"},
		{"wait", `{"seconds": 5, "job": "job-1"}`, "exactly one"},
		{"create_goal", `{"objective": ""}`, "must not be empty"},
		{"update_goal", `{"status": "done"}`, "continue, complete or blocked"},
		{"update_goal", `{"status": "blocked"}`, "needs a reason"},
	} {
		b := newBench(t, nil)
		_, err := b.Prepare(llm.Call{Name: c[0], Arguments: c[1]}, b)
		assert.ErrorContains(t, err, c[2])
	}
}

func TestPlansAndGoalsReachTheSession(t *testing.T) {
	b := newBench(t, nil)
	b.call("todo", args{"items": []args{{"text": "a", "status": "completed"}, {"text": "b", "status": "In-Progress"}}})
	assert.Equal(t, []event.Todo{{Text: "a", Status: event.Done}, {Text: "b", Status: event.InProgress}}, b.plan)

	goal := args{"objective": "it", "checks": []string{"true"}}
	assert.Equal(t, "created it", b.call("create_goal", goal).Output)
	assert.Equal(t, []string{"true"}, b.checks)
	assert.Equal(t, "there is a goal already", b.failure("create_goal", goal))
	assert.Equal(t, "the goal", b.call("get_goal", nil).Output)

	b.call("update_goal", args{"status": "continue", "reason": "half", "next_action": "rest"})
	assert.Equal(t, event.Report{Status: event.Continue, Reason: "half", NextAction: "rest"}, b.report)
}

func TestFileToolsWriteOnlyInTheWorkspace(t *testing.T) {
	b := newBench(t, nil)
	for name, a := range map[string]args{
		"write_file": {"content": ""}, "edit_file": {"old": "a", "new": "b"},
	} {
		a["path"] = "../elsewhere"
		assert.Contains(t, b.failure(name, a), "outside the workspace")
	}
}
