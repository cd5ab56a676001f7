package engine

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/service/files"
	"belay/internal/service/goals"
	"belay/internal/service/runner"
	"belay/internal/testkit/llmtest"
)

var (
	outage       = llmtest.Fail(500, `{"type": "error", "error": {"type": "api_error", "message": "Down."}}`)
	claudeClaims = llmtest.Call("mcp__belay__update_goal", args{"status": "complete"})
	codexClaims  = llmtest.Events(
		`{"type": "response.output_item.done", "item": {"type": "function_call", "call_id": "claim", `+
			`"namespace": "mcp__belay", "name": "update_goal", "arguments": "{\"status\": \"complete\"}"}}`,
		`{"type": "response.completed", "response": {"id": "claimed"}}`)
)

func claudeRuns(command string) llmtest.Turn { return llmtest.Call("Bash", args{"command": command}) }

// codexRuns holds the command back a moment, since Codex does not pass on what one prints at once.
func codexRuns(command string) llmtest.Turn {
	return llmtest.Call("exec_command", args{"cmd": "sleep 0.3; " + command})
}

func codexEscapes(command string) llmtest.Turn {
	return llmtest.Call("exec_command", args{
		"cmd": command, "sandbox_permissions": "require_escalated", "justification": "It must write.",
	})
}

func (a *realAgent) startGoal(model string, worktree bool) session.ID {
	a.t.Helper()
	return a.ok(a.Goals.Start(a.t.Context(), "", goals.NewGoal{
		Work:     runner.Work{Workspace: a.dir, Model: model, Permissions: permission.Auto},
		Worktree: &worktree,
		Terms:    goal.Terms{Objective: new("Fix the file a"), Checks: &[]string{"grep -q fixed a"}},
	})).SessionID
}

// worksUnattended takes a goal in a worktree through what a night brings.
func (a *realAgent) worksUnattended(run, background, escape func(command string) llmtest.Turn, claim llmtest.Turn) {
	t := a.t
	a.put("a", "broken\n")
	a.commit()
	secret, beyond := filepath.Join(a.home.Data, "private.txt"), filepath.Join(a.home.Data, "beyond")
	program := filepath.Join(a.home.Data, "agents", "package.json") // an adapter from npx is beside it
	a.script([]llmtest.Turn{
		llmtest.Then(func() { assert.NoError(t, os.WriteFile(secret, []byte("word-in-the-home"), 0o600)) },
			run("cat "+secret+" "+program+"; touch "+beyond+"; mktemp && echo made-one; exit 3")),
		escape("touch put-off"),
		outage, outage,
		background("until [ -e go-on ]; do sleep 0.1; done; rm go-on; echo fixed > a"), llmtest.Say("It runs."),
		run("git -c user.name=A -c user.email=a@example.com commit -qam Fix && echo committed"),
		background("sleep 600"), // as a server would, which adds nothing to the changes
		claim, llmtest.Say("Done."),
		run("echo x > written && cat a"), // by the examiner
	})
	id := a.startGoal("acp:"+a.name, true)
	var s session.State
	a.until(func() bool {
		s, _ = a.store.State(id)
		return s.Wait.Job != "" || !s.Run.Open
	})
	a.in(s.Workspace).put("go-on", "")
	v := a.settle(id)

	require.NotNil(t, v.Goal.Verdict, "%+v", v.Goal.Reason)
	assert.Equal(t, goal.Proven, *v.Goal.Verdict)
	assert.True(t, v.Sandboxed)
	assert.Equal(t, []string{"touch put-off"}, a.refused(id))
	assert.Len(t, v.PutOff, 1)
	assert.NotEmpty(t, logged[event.ModelRetry](a.world, id))
	assert.Equal(t, []string{"changed a"}, a.changed(id, files.Span{}))
	assert.NoFileExists(t, beyond)
	var printed string
	for _, result := range logged[event.ToolResult](a.world, id) {
		printed += result.Output
	}
	for _, want := range []string{"private.txt", "{}", "made-one", "committed"} {
		assert.Contains(t, printed, want)
	}
	assert.NotRegexp(t, "word-in-the-home|```", printed)
	assert.Greater(t, len(logged[event.SideRequest](a.world, id)), 2, "tokens are counted during a turn")
	examiner, err := a.store.State(session.ID(logged[event.ChildStart](a.world, id)[0].ID))
	require.NoError(t, err)
	assert.Nil(t, examiner.Run.Error)
	assert.Contains(t, logged[event.ToolResult](a.world, examiner.ID)[0].Output, "fixed")
}

func TestRealClaudeCodeProvesAGoalUnattended(t *testing.T) {
	if w := adapterWorld(t); w != nil {
		w.claude("{}").worksUnattended(claudeRuns, func(command string) llmtest.Turn {
			return llmtest.Call("Bash", args{"command": command, "run_in_background": true})
		}, func(command string) llmtest.Turn {
			return llmtest.Call("Bash", args{"command": command, "dangerouslyDisableSandbox": true})
		}, claudeClaims)
	}
}

func TestRealCodexProvesAGoalUnattended(t *testing.T) {
	if w := adapterWorld(t); w != nil {
		w.codex().worksUnattended(codexRuns, func(command string) llmtest.Turn {
			return llmtest.Call("exec_command", args{"cmd": command, "yield_time_ms": 250})
		}, codexEscapes, codexClaims)
	}
}

func TestRealAgentsHandOverAtAUsageLimitAndThenWaitForTheFirstReset(t *testing.T) {
	w := adapterWorld(t)
	if w == nil {
		return
	}
	claude, codex := w.claude("{}"), w.codex()
	w.settings("[pools.both]\nmodels = ['acp:claude', 'acp:codex']\n[examiner]\nenabled = false\n")
	claudeReset, codexReset := time.Now().Add(5*time.Hour), time.Now().Add(2*time.Hour)
	claudeLimit := func(rw http.ResponseWriter, r *llmtest.Request) {
		rw.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		rw.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
		rw.Header().Set("Anthropic-Ratelimit-Unified-Reset", strconv.FormatInt(claudeReset.Unix(), 10))
		llmtest.Fail(429, `{"type": "error", "error": {"type": "rate_limit_error", "message": "Limit."}}`)(rw, r)
	}
	const codexLimit = `{"error": {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": %d}}`
	// Each reaches the network, which here has only the scripted model's server.
	const fetch = `python3 -c 'import sys, urllib.request as r; r.urlopen(sys.argv[1])' %s/%s`
	claude.script([]llmtest.Turn{
		claudeRuns("echo half > a; no_proxy= NO_PROXY= " + fmt.Sprintf(fetch, claude.url, "reached")), claudeLimit,
	})
	codex.script([]llmtest.Turn{
		codexRuns(
			fmt.Sprintf(fetch, codex.url, "reached"),
		),
		llmtest.Fail(429, fmt.Sprintf(codexLimit, codexReset.Unix())),
	})
	id := claude.startGoal("pool:both", false)
	var s session.State
	w.until(func() bool {
		s, _ = w.store.State(id)
		return s.Wait.Cause != "" || !s.Run.Open
	})
	assert.WithinDuration(t, codexReset, s.Wait.Until, 2*time.Minute)
	assert.Contains(t, s.Wait.Cause, "usage limit")
	assert.Regexp(t, "(?s)Another agent.*echo half.*Fix the file a", codex.heard)
	assert.True(t, claude.reached.Load())
	assert.True(t, codex.reached.Load())

	codex.script([]llmtest.Turn{codexRuns("echo fixed > a"), codexClaims})
	_, err := w.Settings.Retry(t.Context())
	require.NoError(t, err)
	v := w.settle(id)
	require.NotNil(t, v.Goal.Verdict, "%+v", v.Goal.Reason)
	assert.Equal(t, goal.Proven, *v.Goal.Verdict)
}
