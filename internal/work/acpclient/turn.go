package acpclient

import (
	"context"
	"sync"
	"time"

	"belay/internal/base/diag"
	"belay/internal/base/llm"
	"belay/internal/core/question"
)

const (
	// maxQueued is how far the Listener may fall behind before the agent has to wait.
	maxQueued = 4096
	// replyTime is how long the last replies of a turn may take to be written.
	replyTime = 10 * time.Second
)

// A turn is one prompt's queue of events, and the requests and tools that it waits for.
type turn struct {
	agent    *Agent
	listener Listener
	silence  silence

	// These belong to the queue.
	calls    calls
	trouble  codexTrouble
	requests map[string]claudeTokens // under way, by subagent
	counted  llm.Usage               // what the Listener has been told of

	prompt context.Context // the caller's
	ctx    context.Context // ends with interrupt
	cancel context.CancelCauseFunc

	mu      sync.Mutex
	over    bool
	queue   chan func()
	drained chan struct{}
	open    sync.WaitGroup
}

func newTurn(ctx context.Context, a *Agent, l Listener) *turn {
	t := &turn{
		agent: a, listener: l, calls: calls{listener: l, byID: map[string]*toolCall{}},
		requests: map[string]claudeTokens{}, silence: silence{answers: map[string]LostAnswer{}},
		prompt: ctx, queue: make(chan func(), maxQueued), drained: make(chan struct{}),
	}
	// The caller's cause is kept from questions, which read theirs as the agent's.
	t.ctx, t.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	go func() {
		defer close(t.drained)
		for deliver := range t.queue {
			func() {
				defer diag.Recover(ctx) // the queue must still be drained, or its senders would wait for ever
				deliver()
			}()
		}
	}()
	return t
}

// post queues an event, unless there is no turn or it is over.
func (t *turn) post(deliver func()) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.over {
		t.queue <- deliver
	}
}

// enter admits a request or a tool, which must call leave. The channel is
// closed once all earlier events, and then prepare, have had their go.
func (t *turn) enter(prepare func()) (ready <-chan struct{}, admitted bool) {
	if t == nil {
		return nil, false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.over {
		return nil, false
	}
	t.open.Add(1)
	t.silence.wait(1)
	reached := make(chan struct{})
	t.queue <- func() {
		defer close(reached)
		prepare()
		t.calls.announce(nil)
	}
	return reached, true
}

func (t *turn) leave() {
	t.silence.wait(-1)
	t.open.Done()
}

// cause is why a question of this turn ends now.
func (t *turn) cause() error {
	if t.prompt.Err() == nil && t.agent.conn.Broken() {
		return question.ErrGone
	}
	return context.Canceled
}

func (t *turn) interrupt() { t.cancel(t.cause()) }

// within returns a context that ends with the turn or with request.
func (t *turn) within(request context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(t.ctx)
	disarm := context.AfterFunc(request, func() { cancel(t.cause()) })
	return ctx, func() {
		disarm()
		cancel(nil)
	}
}

// finish returns once nothing of the turn is left running.
func (t *turn) finish() {
	t.mu.Lock()
	t.over = true
	close(t.queue)
	t.mu.Unlock()
	t.interrupt()
	<-t.drained
	t.awaitReplies(t.open.Wait)
	t.calls.abandon(t.prompt.Err() != nil || t.agent.conn.Broken())
}

// awaitReplies kills the agent if wait takes too long: a reply that it never
// reads would be waited for without end.
func (t *turn) awaitReplies(wait func()) {
	defer time.AfterFunc(replyTime, t.agent.kill).Stop()
	wait()
}
