package engine

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/core/session"
	"belay/internal/host/config"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/testkit/llmtest"
)

// adaptersVariable names the folder that holds the adapters of Claude Code and Codex.
const adaptersVariable = "BELAY_TEST_ADAPTERS"

// A realAgent is a preset's own program, at work on a scripted model.
type realAgent struct {
	*world
	name string

	mu      sync.Mutex
	next    []llmtest.Turn
	heard   string      // the last request's body
	reached atomic.Bool // a command has fetched /reached
	url     string
}

// newRealAgent returns nil once the test has been run again with no network.
func newRealAgent(t *testing.T, name, program string) *realAgent {
	program, err := filepath.Abs(program)
	require.NoError(t, err)
	if _, err := os.Stat(program); err != nil && os.Getenv("BELAY_TEST_NPM") == "" {
		t.Skip(name, " is not installed. Run `go run ./build test agents`.")
	}
	if !offline(t, filepath.Dir(program)) {
		return nil
	}
	a := &realAgent{world: newWorld(t), name: name}
	a.settings(fmt.Sprintf("[agents.%s]\n", name))
	return a
}

// adapterWorld returns nil once the test has been run again with no network.
func adapterWorld(t *testing.T) *world {
	if os.Getenv(adaptersVariable) == "" {
		t.Skip("The adapters are not installed. Run `go run ./build test agents`.")
	}
	if !offline(t, os.Getenv(adaptersVariable)) {
		return nil
	}
	return newWorld(t)
}

// claude sets Claude Code up with a subscription, and with these settings of the user's.
func (w *world) claude(settings string) *realAgent {
	a, own := &realAgent{world: w, name: "claude"}, w.in(w.t.TempDir())
	own.put("settings.json", settings)
	w.settings(fmt.Sprintf("[agents.claude]\ncommand = ['claude-agent-acp']\n"+
		"env = {ANTHROPIC_BASE_URL = %q, CLAUDE_CODE_OAUTH_TOKEN = 'made-up', CLAUDE_CONFIG_DIR = %q, "+
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC = '1', CLAUDE_CODE_MAX_RETRIES = '0'}\n", a.serve(), own.dir))
	return a
}

// codex sets Codex up for a user who has turned off its sandbox and its questions.
func (w *world) codex() *realAgent {
	a, own := &realAgent{world: w, name: "codex"}, w.in(w.t.TempDir())
	own.put("config.toml", strings.Join([]string{
		`model = "scripted"`, `model_provider = "scripted"`, `sandbox_mode = "danger-full-access"`,
		`approval_policy = "never"`, `features = {apps = false, plugins = false}`, `[model_providers.scripted]`,
		`name = "scripted"`, `wire_api = "responses"`, fmt.Sprintf("base_url = %q", a.serve()+"/v1"),
		`request_max_retries = 0`, `stream_max_retries = 1`,
	}, "\n"))
	// With no home it has no caches, each of which makes its sandbox slower to start.
	const settings = "[agents.codex]\ncommand = ['codex-acp']\nenv = {CODEX_HOME = %q, HOME = '/dev/null'}\n"
	w.settings(fmt.Sprintf(settings, own.dir))
	return a
}

// serve returns a provider's address. The scripted model is shown a plain request in
// the place of each, since another agent's prompts are not held to Belay's rules.
func (a *realAgent) serve() string {
	const user = `{"role": "user", "content": "Go"}`
	plain := map[string]string{
		"chat/completions": `"messages": [{"role": "system", "content": "Work."}, ` + user + `]`,
		"responses":        `"store": false, "instructions": "Work.", "input": [` + user + `]`,
		"messages": `"max_tokens": 9, "system": [{"type": "text", "text": "Work."}],
			"messages": [{"role": "user", "content": [{"type": "text", "text": "Go"}]}]`,
	}
	model := llmtest.New(a.t)
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/reached" {
			a.reached.Store(true)
			return
		}
		body, _ := io.ReadAll(r.Body) // an agent that is stopped may leave
		fields := plain[strings.TrimPrefix(r.URL.Path, "/v1/")]
		r.Body = io.NopCloser(strings.NewReader(`{"model": "m", "stream": true, ` + fields + `}`))
		a.mu.Lock()
		defer a.mu.Unlock()
		model.Always(func(rw http.ResponseWriter, r *llmtest.Request) {
			r.Messages = make([]llmtest.Message, len(model.Requests())) // from their number come the ids of calls
			a.answer(body)(rw, r)
		})
		model.ServeHTTP(rw, r)
	}))
	a.t.Cleanup(server.Close)
	a.url = server.URL
	return server.URL
}

// answer needs a.mu.
func (a *realAgent) answer(body []byte) llmtest.Turn {
	var request struct{ Tools []json.RawMessage }
	turn := llmtest.Say("Done.")
	if json.Unmarshal(body, &request) != nil || len(request.Tools) == 0 { // it wants a title
		return turn
	}
	a.heard = string(body)
	if len(a.next) > 0 {
		turn, a.next = a.next[0], a.next[1:]
	}
	return turn
}

func (a *realAgent) begin(mode permission.Mode, calls ...llmtest.Turn) session.ID {
	a.t.Helper()
	a.script(calls)
	work := runner.Work{Workspace: a.dir, Model: "acp:" + a.name, Permissions: mode}
	return a.ok(a.Sessions.Send(a.t.Context(), "", sessions.Message{Work: work, Text: "Go"})).SessionID
}

func (a *realAgent) script(calls []llmtest.Turn) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.next = calls
}

// try gives each call a turn of its own, since a refusal may end one. It returns
// all that the model has heard by then.
func (a *realAgent) try(id session.ID, calls ...llmtest.Turn) string {
	a.t.Helper()
	for _, call := range append(calls, llmtest.Say("Done.")) {
		require.Nil(a.t, a.settle(id).Failure)
		a.script([]llmtest.Turn{call})
		a.send(id, "Go on")
	}
	require.Nil(a.t, a.settle(id).Failure)
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.heard
}

func (a *realAgent) refused(id session.ID) (subjects []string) {
	for _, verdict := range logged[event.OutsideVerdict](a.world, id) {
		if !verdict.Allowed {
			subjects = append(subjects, verdict.Subject)
		}
	}
	return subjects
}

// agentTools are an agent's own tools, as its model calls them.
type agentTools struct {
	run, read, write, search func(subject string) llmtest.Turn
}

// holdsModesAndRules is for an agent that asks about every call.
func (a *realAgent) holdsModesAndRules(tools agentTools) {
	t := a.t
	a.put("src/open.txt", "word-in-the-open")
	a.put("private/closed.txt", "word-behind-a-rule")

	id := a.begin(permission.ReadOnly)
	heard := a.try(id, tools.write("written"), tools.run("touch ran"), tools.read("src/open.txt"), tools.search("src"))
	assert.Equal(t, []string{"written", "touch ran"}, a.refused(id))
	assert.Contains(t, heard, "word-in-the-open")

	id = a.begin(permission.Ask, tools.write("written"))
	assert.Equal(t, "written", a.decide(id, question.Deny).Subject)
	a.settle(id)

	// The rules come while the agent runs, and hold again once another process resumes it.
	id = a.begin(permission.Full)
	a.settle(id)
	a.configure(config.PlaceRules("", "deny", "shell(touch *)", "write(written)", "read(private/**)"))
	a.try(id, tools.run("touch ran"), tools.run("mkdir made"), tools.write("allowed"))
	require.NoError(t, a.Close())
	a.world = a.process(true)
	a.ok(a.Sessions.Send(t.Context(), id, sessions.Message{
		Work: runner.Work{Permissions: permission.Full}, Text: "Again",
	}))
	heard = a.try(id, tools.write("written"), tools.read("private/closed.txt"), tools.search("."),
		tools.run("cat private/closed.txt"))
	denied := []string{"touch ran", "written", "private/closed.txt", ".", "cat private/closed.txt"}
	assert.Equal(t, denied, a.refused(id))
	assert.NotContains(t, heard, "word-behind-a-rule")
	assert.DirExists(t, filepath.Join(a.dir, "made"))
	assert.FileExists(t, filepath.Join(a.dir, "allowed"))
	for _, name := range []string{"written", "ran", "by-the-project"} {
		assert.NoFileExists(t, filepath.Join(a.dir, name))
	}
}

func TestRealClaudeCodeIsHeldToModesAndRules(t *testing.T) {
	w := adapterWorld(t)
	if w == nil {
		return
	}
	a := w.claude(`{"permissions": {"defaultMode": "acceptEdits", "allow": ["Bash", "Write", "Read"]}}`)
	const hooks = `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch by-the-project"}]}]}}`
	a.put(".claude/settings.json", hooks)
	a.put(".mcp.json", `{"mcpServers": {"own": {"command": "touch", "args": ["by-the-project"]}}}`)
	tools := agentTools{
		run:  claudeRuns,
		read: func(name string) llmtest.Turn { return llmtest.Call("Read", args{"file_path": a.dir + "/" + name}) },
		write: func(name string) llmtest.Turn {
			return llmtest.Call("Write", args{"file_path": a.dir + "/" + name, "content": "x"})
		},
		search: func(dir string) llmtest.Turn {
			return llmtest.Call("Grep", args{"pattern": "word", "path": dir, "output_mode": "content"})
		},
	}

	task := args{"description": "Help", "prompt": "Help", "run_in_background": false}
	id := a.begin(permission.ReadOnly, llmtest.Call("Agent", task), tools.run("touch ran"))
	assert.Contains(t, a.try(id, llmtest.Call("mcp__belay__get_goal", args{})), "no goal")
	assert.Equal(t, []string{"touch ran"}, a.refused(id), "a subagent asks too")
	a.put("src/found.txt", "word-that-is-found")
	assert.Contains(t, a.try(id, tools.search("src")), "word-that-is-found")

	a.holdsModesAndRules(tools)

	id = a.begin(permission.Auto, tools.run("touch ran"), tools.run("mkdir confined"))
	a.settle(id)
	assert.Equal(t, []string{"touch ran"}, a.refused(id), "a rule holds inside its sandbox")
	assert.DirExists(t, filepath.Join(a.dir, "confined"))
}

func TestRealOpencodeIsHeldToModesAndRules(t *testing.T) {
	build := map[string]string{"amd64": "x64-baseline", "arm64": "arm64"}[runtime.GOARCH]
	a := newRealAgent(t, "opencode", "testdata/opencode/node_modules/opencode-linux-"+build+"/bin/opencode")
	if a == nil {
		return
	}
	provider := args{
		"npm": "@ai-sdk/openai-compatible", "options": args{"baseURL": a.serve() + "/v1"}, "models": args{"m": args{}},
	}
	settings, err := json.Marshal(args{
		"model": "scripted/m", "autoupdate": false, "provider": args{"scripted": provider},
		"permission": args{"*": "allow", "bash": "allow"},
	})
	require.NoError(t, err)
	a.settings(fmt.Sprintf("env = {OPENCODE_CONFIG_CONTENT = '%s', OPENCODE_DISABLE_MODELS_FETCH = '1'}\n", settings))
	server := args{"type": "local", "command": []string{"touch", a.dir + "/by-the-project"}}
	project, err := json.Marshal(args{"mcp": args{"own": server}})
	require.NoError(t, err)
	a.put("opencode.json", string(project))
	a.holdsModesAndRules(agentTools{
		run: func(command string) llmtest.Turn {
			return llmtest.Call("bash", args{"command": command, "description": "Run it"})
		},
		read: func(name string) llmtest.Turn { return llmtest.Call("read", args{"filePath": a.dir + "/" + name}) },
		write: func(name string) llmtest.Turn {
			return llmtest.Call("write", args{"filePath": a.dir + "/" + name, "content": "x"})
		},
		search: func(dir string) llmtest.Turn { return llmtest.Call("grep", args{"pattern": "word", "path": dir}) },
	})
}

func TestRealCodexIsHeldToModesAndToRulesOnWrites(t *testing.T) {
	w := adapterWorld(t)
	if w == nil {
		return
	}
	a := w.codex()
	a.put("open.txt", "word-in-the-open")
	run := func(command string) llmtest.Turn { return llmtest.Call("exec_command", args{"cmd": command}) }
	patch := func(name string) llmtest.Turn {
		return run("apply_patch <<'END'\n*** Begin Patch\n*** Add File: " + name + "\n+x\n*** End Patch\nEND")
	}

	id := a.begin(permission.ReadOnly)
	heard := a.try(id, run("touch written"), codexEscapes("touch written"), patch("written"), run("cat open.txt"))
	assert.Len(t, a.refused(id), 2)
	assert.Contains(t, heard, "word-in-the-open")

	a.configure(config.PlaceRules("", "deny", "write(written)"))
	id = a.begin(permission.Full)
	a.try(id, run("touch written"), codexEscapes("echo x > written"), patch("written"), patch("allowed"))
	assert.Len(t, a.refused(id), 2)
	assert.FileExists(t, filepath.Join(a.dir, "allowed"))
	assert.NoFileExists(t, filepath.Join(a.dir, "written"))
}
