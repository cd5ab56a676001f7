package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/host/config"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/testkit/acptest"
)

// standIn makes a scripted agent the default under a name, with no word that it asks.
// Its own settings are in the world that is returned.
func (w *world) standIn(name string, script acptest.Script) (own *world, log func() []acptest.Received) {
	argv, log := acptest.Command(w.t, script)
	command, err := json.Marshal(argv)
	require.NoError(w.t, err)
	own = w.in(w.t.TempDir())
	w.settings(fmt.Sprintf("[agents.%s]\ncommand = %s\nenv = {CODEX_HOME = %q}\n", name, command, own.dir))
	w.configure(config.SetDefaultModel("acp:" + name))
	return own, log
}

func TestAnAgentThatCannotBeHeldToTheModeOrARuleIsNotStarted(t *testing.T) {
	t.Parallel()
	const denies = `{"permissions": {"deny": ["Bash(rm:*)"]}}`
	for name, c := range map[string]struct {
		agent            string
		mode             permission.Mode
		deny, file, text string
		ownRules, why    string
	}{
		"read-only":            {agent: "gemini", mode: permission.ReadOnly, why: "the read-only mode"},
		"ask":                  {agent: "mine", mode: permission.Ask, why: "the ask mode"},
		"auto":                 {agent: "goose", mode: permission.Auto, why: "the auto mode"},
		"a rule":               {agent: "cursor", deny: "write(a)", why: "write(a)"},
		"a project's rule":     {agent: "mine", file: ".claude/settings.json", text: denies, why: "Bash(rm:*)"},
		"Codex and a command":  {agent: "codex", deny: "shell(cat *)", why: "shell(cat *)"},
		"Codex and a read":     {agent: "codex", deny: "read_file", why: "read_file"},
		"opencode and a tool":  {agent: "opencode", deny: "mcp__github", why: "mcp__github"},
		"a project's settings": {agent: "codex", mode: permission.Auto, file: ".codex/config.toml", why: ".codex"},
		"a project's plug-in":  {agent: "opencode", mode: permission.Ask, file: ".opencode/plugin/a.js", why: "plugin"},
		"a listed plug-in": {
			agent: "opencode", mode: permission.Ask, file: "opencode.json", text: `{"plugin": ["a"]}`,
			why: "opencode.json",
		},
		"Codex's allow rules": {
			agent: "codex", mode: permission.ReadOnly, ownRules: `prefix_rule(pattern=["rm"], decision="allow")`,
			why: "default.rules",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			own, log := w.standIn(c.agent, acptest.Script{})
			own.put("rules/default.rules", c.ownRules)
			if c.deny != "" {
				w.configure(config.PlaceRules("", "deny", c.deny))
			}
			if c.file != "" {
				w.put(c.file, c.text)
			}
			if c.mode == "" {
				c.mode = permission.Full
			}
			work := runner.Work{Workspace: w.dir, Permissions: c.mode}
			_, err := w.Sessions.Send(t.Context(), "", sessions.Message{Work: work, Text: "Go"})
			assert.Equal(t, fault.Invalid, fault.CodeOf(err))
			assert.ErrorContains(t, err, c.why)
			assert.Empty(t, log())
		})
	}
}

func TestAnAgentThatRefusesItsModeGetsNoPrompt(t *testing.T) {
	w := newWorld(t)
	w.standIn("claude", acptest.Script{Modes: []string{"auto"}, Prompts: [][]acptest.Step{{{Run: "echo x > a"}}}})
	assert.Contains(t, w.settle(w.chat(permission.ReadOnly, "Go")).Failure.Message, `its mode "default"`)
	assert.Empty(t, w.file("a"))
}

func TestANewRuleStopsAnAgentThatCannotBeHeldToIt(t *testing.T) {
	w := newWorld(t)
	w.standIn("mine", acptest.Script{Prompts: [][]acptest.Step{{
		{Run: "echo x > began"}, {WaitFor: "ruled"}, {Run: "true"}, {Hang: true},
	}}})
	id := w.chat(permission.Full, "Go")
	w.until(func() bool { return w.file("began") != "" })
	w.configure(config.PlaceRules("", "deny", "shell(rm *)"))
	w.put("ruled", "")
	assert.Contains(t, w.settle(id).Failure.Message, "shell(rm *)")
}

func TestRulesOnOtherSpellingsOfACallHoldForAnOutsideAgent(t *testing.T) {
	w := newWorld(t)
	w.outside(acptest.Script{Prompts: [][]acptest.Step{{
		{Run: "printf x > a", Permission: true},
		{Tool: "create_goal", Arguments: json.RawMessage(`{"objective": "x"}`)},
	}}})
	w.configure(config.PlaceRules("", "deny", "outside(printf *)", "create_goal"))
	v := w.settle(w.chat(permission.Full, "Go"))
	assert.Nil(t, v.Failure)
	assert.Nil(t, v.Goal)
	assert.Empty(t, w.file("a"))
}

func TestAnOutsideExaminerIsStartedOnce(t *testing.T) {
	w := newWorld(t)
	sent := w.outside(acptest.Script{Prompts: [][]acptest.Step{{{Run: "echo fixed > a"}, claims}}})
	w.put("a", "broken\n")
	id := w.startGoal(permission.Auto, 5, "grep -q fixed a")
	assert.Equal(t, goal.Complete, w.settle(id).Goal.Phase)
	require.Len(t, logged[event.ChildStart](w, id), 1)
	starts := slices.DeleteFunc(sent("initialize"), func(m acptest.Received) bool { return m.Reply })
	assert.Equal(t, 2, len(starts))
}

func TestCodexsCallsOfTheGoalToolsAreNotTakenForCommands(t *testing.T) {
	w := newWorld(t)
	const call = `{"sessionUpdate": "tool_call", "toolCallId": "c", "kind": "execute", "title": "belay: get_goal",
		"rawInput": {"server": "belay", "tool": "get_goal"}, "_meta": {"is_mcp_tool_call": true}}`
	ask := acptest.Message{
		Method: "session/request_permission", Params: json.RawMessage(`{"toolCall": {"toolCallId": "c"}}`),
	}
	w.standIn("codex", acptest.Script{
		Modes:   []string{"read-only", "permission-profile:belay"},
		Prompts: [][]acptest.Step{{{Update: json.RawMessage(call)}, {Request: &ask}}},
	})
	id := w.chat(permission.ReadOnly, "Go")
	w.settle(id)
	verdicts := logged[event.OutsideVerdict](w, id)
	require.Len(t, verdicts, 1)
	assert.True(t, verdicts[0].Allowed)
}

func TestOpencodeIsToldOfAnAnswerThatItHasLost(t *testing.T) {
	w := newWorld(t)
	asksToRun := acptest.Step{Request: &acptest.Message{Method: "session/request_permission", Params: []byte(`{
		"toolCall": {"toolCallId": "c", "kind": "execute", "rawInput": {"command": "make"}},
		"options": [{"optionId": "y", "kind": "allow_once"}, {"optionId": "n", "kind": "reject_once"}]
	}`)}}
	prompts := []steps{{asksToRun, {Hang: true}}, {{Say: "I will do without."}}}
	_, log := w.standIn("opencode", acptest.Script{Modes: []string{"belay"}, Prompts: prompts})

	id := w.chat(permission.Ask, "Build it")
	w.decide(id, question.Deny)
	v := w.settle(id)
	assert.Nil(t, v.Failure)
	assert.Empty(t, v.Questions)
	assert.Equal(t, "I will do without.", v.Text)
	received := log()
	assert.Contains(t, received[len(received)-1].Text(), "This was refused, and was not run: make")
}
