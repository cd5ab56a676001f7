package acpclient_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/question"
	"belay/internal/host/process"
	"belay/internal/testkit/acptest"
	"belay/internal/work/acpclient"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	raw   = json.RawMessage
	steps = []acptest.Step
)

// A rig is a scripted agent in a workspace, and the Listener that records it.
type rig struct {
	t       *testing.T
	options acpclient.Options
	log     func() []acptest.Received
	agent   *acpclient.Agent

	decide  func(context.Context) (question.Reply, error)
	onDelta func()

	mu       sync.Mutex
	heard    []string
	asked    []question.Request
	started  []acpclient.Call
	finished []acpclient.Call
	spent    []llm.Usage
	await    func(context.Context, acpclient.Background)
}

func newRig(t *testing.T, script acptest.Script) *rig {
	argv, log := acptest.Command(t, script)
	return &rig{t: t, log: log, onDelta: func() {}, options: acpclient.Options{
		Name: "scripted", Program: process.Program{Argv: argv}, Shell: process.Options{Dir: t.TempDir()}, Forms: true,
		Folder: t.TempDir(),
	}}
}

func playing(t *testing.T, prompts ...steps) *rig { return newRig(t, acptest.Script{Prompts: prompts}) }

func (r *rig) connect() *acpclient.Agent {
	agent, err := acpclient.Connect(r.t.Context(), r.options)
	require.NoError(r.t, err)
	r.t.Cleanup(agent.Close)
	r.agent = agent
	return agent
}

func (r *rig) try(ctx context.Context) (acpclient.End, error) {
	if r.agent == nil {
		r.connect()
	}
	return r.agent.Prompt(ctx, "go", r)
}

func (r *rig) prompt() acpclient.End {
	end, err := r.try(r.t.Context())
	require.NoError(r.t, err)
	return end
}

func (r *rig) Spent(usage llm.Usage, _ bool) { r.spent = append(r.spent, usage) }

func (r *rig) Await(ctx context.Context, b acpclient.Background) {
	if r.await != nil {
		r.await(ctx, b)
	}
}

// signal ends a step that waits for "signal".
func (r *rig) signal() {
	if err := os.WriteFile(filepath.Join(r.options.Shell.Dir, "signal"), nil, 0o600); err != nil {
		r.t.Error(err)
	}
}

func (r *rig) answer(decision question.Decision, content string) {
	r.decide = func(context.Context) (question.Reply, error) {
		return question.Reply{Decision: decision, Content: raw(content), Sent: func() { r.hear("sent") }}, nil
	}
}

// dither never answers. It calls then once asked, and notes why it may stop.
func (r *rig) dither(then func()) {
	r.decide = func(ctx context.Context) (question.Reply, error) {
		then()
		<-ctx.Done()
		r.hear("ended: %v", context.Cause(ctx))
		return question.Reply{}, ctx.Err()
	}
}

func (r *rig) received(method string) []acptest.Received {
	return slices.DeleteFunc(r.log(), func(m acptest.Received) bool { return m.Method != method })
}

func (r *rig) only(method string) acptest.Received {
	all := r.received(method)
	require.Len(r.t, all, 1, method)
	return all[0]
}

func (r *rig) hear(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.heard = append(r.heard, fmt.Sprintf(format, args...))
}

func (r *rig) Delta(d llm.Delta) {
	if d.Text == "" {
		r.hear("think %s", d.Reasoning)
	} else {
		r.hear("say %s", d.Text)
	}
	r.onDelta()
}

func (r *rig) Started(c acpclient.Call) {
	r.started = append(r.started, c)
	r.hear("start %s", c.ID)
}

func (r *rig) Finished(c acpclient.Call) {
	r.finished = append(r.finished, c)
	r.hear("finish %s failed=%v", c.ID, c.Failed)
}

func (r *rig) Plan(todos []event.Todo) { r.hear("plan %v", todos) }

func (r *rig) Ask(ctx context.Context, q question.Request) (question.Reply, error) {
	r.asked = append(r.asked, q)
	r.hear("ask")
	return r.decide(ctx)
}

func (r *rig) Permit(ctx context.Context, c acpclient.Call) (question.Reply, error) {
	r.hear("permit %s", c.Command)
	return r.decide(ctx)
}

func (r *rig) exists(file string) bool {
	_, err := os.Stat(filepath.Join(r.options.Shell.Dir, file))
	return err == nil
}
