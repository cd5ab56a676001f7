package tool

import (
	"cmp"
	"context"
	"sync"

	"belay/internal/base/llm"
	"belay/internal/base/secret"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/extend/skill"
	"belay/internal/host/process"
	"belay/internal/host/sandbox"
	"belay/internal/host/workspace"
)

// Session is what the tools need of the session that they run in. The text
// that its methods return goes to the model.
type Session interface {
	SetPlan(items []event.Todo) error
	CreateGoal(objective string, checks []string) (string, error)
	Wait(event.Wait) error
	GetGoal() string
	UpdateGoal(report event.Report) (string, error)
	Ask(ctx context.Context, form *question.Form, wait bool) (string, error)
	Delegate(ctx context.Context, task, role string, background bool) (child, report string, err error)
	HasChild(id string) bool
	Manage(context.Context, Management) (string, error)
	Skills() []skill.Skill
	Policy() permission.Policy
}

// Box holds what one session's tools share. It is safe for concurrent use.
type Box struct {
	files *workspace.Folder
	shell *process.Launcher
	free  *process.Launcher // outside the sandbox, if there is one
	jobs  jobs

	secrets *secret.Redactor
	outputs workspace.Outputs
	sight   func() sandbox.Sight // of what lies outside the workspace

	mu   sync.Mutex
	seen map[workspace.Path]string // the hash of each file as the model last knew it
}

// Equipment is what a Box works with. Its maker closes the folder and the launchers;
// closing those ends the background jobs.
type Equipment struct {
	Files   *workspace.Folder
	Shell   *process.Launcher
	Free    *process.Launcher // for a command that may leave the sandbox
	Secrets *secret.Redactor
	Outputs workspace.Outputs
	Bounds  sandbox.Policy // file tools read what a command under it may
}

// NewBox returns a session's tools.
func NewBox(e Equipment) *Box {
	return &Box{
		files: e.Files, shell: e.Shell, free: e.Free, secrets: e.Secrets, outputs: e.Outputs,
		sight: sync.OnceValue(e.Bounds.Sight), seen: map[workspace.Path]string{},
	}
}

// Prepare checks a call, and changes nothing. Its error is written for the model.
func (b *Box) Prepare(call llm.Call, session Session) (Action, error) {
	args, err := parse(call)
	if err != nil {
		return Action{}, err
	}
	action, err := args.prepare(b, session)
	if err != nil {
		return Action{}, err
	}
	action.Tool = call.Name
	action.Effect = cmp.Or(action.Effect, Describe(call.Name).Effect)
	action.Subject = cmp.Or(action.Subject, args.subject())
	return action, nil
}

// Remember notes that the model has seen the file that r names, if it has a
// hash. The tools do this as they run; after a restart, the caller replays the
// stored receipts in order.
func (b *Box) Remember(r event.Receipt) {
	if r.Path == "" || r.Hash == "" {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.seen[workspace.Path(r.Path)] = r.Hash
}

// changedUnseen reports whether the model knows the file with other content.
func (b *Box) changedUnseen(path workspace.Path, content []byte) bool {
	b.mu.Lock()
	known := b.seen[path]
	b.mu.Unlock()
	return known != "" && known != hash(content)
}

// Jobs counts the background jobs that are still running.
func (b *Box) Jobs() int { return b.jobs.running() }

// Touches returns the places in the workspace that a call names, which need not exist.
func (b *Box) Touches(call llm.Call) (paths []workspace.Path) {
	const most = 200
	args, _ := parse(call) // a call that cannot be understood touches nothing
	namer, ok := args.(pathNamer)
	if !ok {
		return nil
	}
	names := namer.paths()
	for _, name := range names[:min(len(names), most)] {
		if path, err := b.files.Locate(name); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}
