package runner

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"belay/internal/base/diag"
	"belay/internal/base/secret"
	"belay/internal/core/session"
	"belay/internal/host/process"
	"belay/internal/host/sandbox"
	"belay/internal/host/workspace"
	"belay/internal/work/agent"
	"belay/internal/work/tool"
)

// asyncGrace is how long async hooks may hold up the end of a session.
const asyncGrace = 3 * time.Second

// A sessionRuntime is what this process has for one session. None of it is stored.
type sessionRuntime struct {
	id        session.ID
	authority *authority
	// starting lets one operation at a time start, join or stop a run.
	starting sync.Mutex
	line     agent.Connection
	monitor  process.Monitor
	async    agent.AsyncHooks

	users int // guarded by the mutex of runtimes

	mu            sync.Mutex
	env           *toolEnv
	run           *run         // nil at rest
	last          *agent.Agent // of the latest run that was told of the session's start
	endSuggestion context.CancelFunc
	failure       error // of the last run
}

// A toolEnv is a session's open folder and shell. It outlasts a run while it has
// background jobs, such as a server that the next message will ask about.
type toolEnv struct {
	sandbox     *sandbox.Policy
	folder      *workspace.Folder
	shell, free *process.Launcher
	confined    *process.Launcher // for what was approved under another mode; may be nil
	tools       *tool.Box
}

func (rt *sessionRuntime) currentRun() *run {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	return rt.run
}

func (rt *sessionRuntime) lastFailure() error {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	return rt.failure
}

// forTools adapts a shell to the model's own commands, whose long output is saved where they can read it.
func forTools(options process.Options, outputs workspace.Outputs) process.Options {
	options.LongOutput = true
	if options.Sandbox != nil {
		options.Sandbox = new(withOutputs(*options.Sandbox, outputs))
	}
	return options
}

func withOutputs(policy sandbox.Policy, outputs workspace.Outputs) sandbox.Policy {
	dir, _ := sandbox.RealPath(string(outputs)) // if it fails, the name will do
	policy.Readable = append(slices.Clip(policy.Readable), cmp.Or(dir, string(outputs)))
	return policy
}

// tools returns the session's tools, with a shell confined as options say, and file
// tools that read within bounds.
func (rt *sessionRuntime) tools(
	options process.Options, bounds sandbox.Policy, outputs workspace.Outputs, secrets *secret.Redactor,
) (*tool.Box, error) {
	options = forTools(options, outputs)
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if rt.env != nil && reflect.DeepEqual(rt.env.sandbox, options.Sandbox) {
		return rt.env.tools, nil
	}
	rt.closeEnv()
	diag.Dropped("making the folder for long outputs", outputs.Create()) // they are then only cut
	folder, err := workspace.Open(options.Dir, bounds.Hidden)
	if err != nil {
		return nil, err
	}
	env := &toolEnv{sandbox: options.Sandbox, folder: folder, shell: process.NewLauncher(options)}
	options.Sandbox = nil
	env.free = process.NewLauncher(options)
	env.tools = tool.NewBox(tool.Equipment{
		Files: folder, Shell: env.shell, Free: env.free, Secrets: secrets, Outputs: outputs,
		Bounds: withOutputs(bounds, outputs),
	})
	rt.env = env
	return env.tools, nil
}

// sandbox returns a launcher that ends with the session's tools, or nil if options
// confine nothing.
func (rt *sessionRuntime) sandbox(options process.Options) *process.Launcher {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if rt.env == nil || options.Sandbox == nil {
		return nil
	}
	if rt.env.confined == nil {
		rt.env.confined = process.NewLauncher(options)
	}
	return rt.env.confined
}

// endCommands does nothing while a run is using them.
func (rt *sessionRuntime) endCommands() {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if rt.run == nil {
		rt.closeEnv()
	}
}

// endRunsCommands spares jobs that the model may yet ask about, if keepJobs is set.
func (rt *sessionRuntime) endRunsCommands(keepJobs bool) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if !keepJobs || rt.env == nil || !rt.env.tools.HasUnreportedJobs() {
		rt.closeEnv()
	}
}

// closeEnv needs rt.mu.
func (rt *sessionRuntime) closeEnv() {
	if rt.env == nil {
		return
	}
	rt.env.shell.Close()
	rt.env.free.Close()
	if rt.env.confined != nil {
		rt.env.confined.Close()
	}
	_ = rt.env.folder.Close() // it was open only for reaching files
	rt.env = nil
}

// jobs counts those that are running.
func (rt *sessionRuntime) jobs() int {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if rt.env == nil {
		return 0
	}
	return rt.env.tools.Jobs()
}

// close ends the session's commands, and tells its hooks and any outside agent that
// this process has finished with it.
func (rt *sessionRuntime) close(why Ending) {
	rt.endCommands()
	rt.setSuggestion(nil)
	rt.mu.Lock()
	last := rt.last
	rt.last = nil
	rt.mu.Unlock()
	if last != nil {
		last.EndSession(string(why))
	}
	rt.async.End(asyncGrace)
	rt.line.Close()
}

// source says how a run begins, as SessionStart hooks call it, or "" if they have
// been told already.
func (rt *sessionRuntime) source(s session.State) string {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	switch {
	case rt.last != nil:
		return ""
	case s.Seq == 0, s.Blank():
		return "startup"
	default:
		return "resume"
	}
}

// setSuggestion ends any suggestion under way, and notes how to end the next.
func (rt *sessionRuntime) setSuggestion(cancel context.CancelFunc) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if rt.endSuggestion != nil {
		rt.endSuggestion()
	}
	rt.endSuggestion = cancel
}
