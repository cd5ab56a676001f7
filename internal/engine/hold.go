package engine

import (
	"sync"

	"belay/internal/permission"
	"belay/internal/process"
	"belay/internal/tool"
	"belay/internal/workspace"
)

// hold is what this process has for one session. None of it is stored, so all
// of it ends with the process.
type hold struct {
	// starting lets one operation at a time start, join or stop a run.
	starting sync.Mutex
	draft    draft

	mu      sync.Mutex
	mode    permission.Mode // the last that the user gave; "" before that
	grants  []string
	bench   *bench
	run     *run  // nil at rest
	failure error // of the last run
}

// bench is a session's open folder and shell. It outlasts a run while it has
// background jobs, such as a server that the next message will ask about.
type bench struct {
	confined bool
	folder   *workspace.Folder
	shell    *process.Launcher
	tools    *tool.Box
}

func (h *hold) current() *run {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.run
}

// tools returns the session's tools, with a shell confined as options say.
func (h *hold) tools(options process.Options, hidden []string) (*tool.Box, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	confined := options.Sandbox != nil
	if h.bench != nil && h.bench.confined == confined {
		return h.bench.tools, nil
	}
	h.closeBench()
	folder, err := workspace.Open(options.Dir, hidden)
	if err != nil {
		return nil, err
	}
	shell := process.NewLauncher(options)
	h.bench = &bench{confined: confined, folder: folder, shell: shell, tools: tool.NewBox(folder, shell)}
	return h.bench.tools, nil
}

// release ends the session's commands, unless a run is using them.
func (h *hold) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.run == nil {
		h.closeBench()
	}
}

// closeBench needs h.mu.
func (h *hold) closeBench() {
	if h.bench != nil {
		h.bench.shell.Close()
		_ = h.bench.folder.Close() // it was open only for reaching files
		h.bench = nil
	}
}

// jobs needs h.mu.
func (h *hold) jobs() int {
	if h.bench == nil {
		return 0
	}
	return h.bench.tools.Jobs()
}
