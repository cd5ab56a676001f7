package acpclient

import (
	"context"
	"errors"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"belay/internal/base/acpconn"
	"belay/internal/base/diag"
	"belay/internal/base/fault"
)

// cancelGrace is how long an agent has to stop before it is killed.
const cancelGrace = 2 * time.Second

type promptResult struct {
	StopReason string
	Usage      tokens
}

// Prompt runs one turn. Once it returns, neither l, a Reply's Sent nor a Tool is
// running or will be called. When ctx ends the turn is cancelled, by killing
// the agent if need be, and the error is ctx's. So it is when the agent goes silent,
// with a LostAnswer or a Setback. Even with an error, the End has what was reported as spent.
func (a *Agent) Prompt(ctx context.Context, text string, l Listener) (End, error) {
	if err := ctx.Err(); err != nil {
		return End{}, err
	}
	prompt, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	t := newTurn(prompt, a, l)
	if !a.turn.CompareAndSwap(nil, t) {
		t.finish()
		return End{}, fault.New(fault.Busy, "The agent %s is still working on a prompt.", a.options.Name)
	}
	defer a.turn.Store(nil)

	go t.watchSilence(giveUp)
	result, err := a.exchange(prompt, t, text)
	gaveUp := context.Cause(prompt)
	t.interrupt() // before explain, which may wait for a running tool
	err = a.explain(err)
	t.finish()
	if err == nil {
		err = t.trouble.err()
	}

	end := End{Reason: result.StopReason, Usage: rest(result.Usage.usage(), t.counted), Cost: a.costMeter.take()}
	switch {
	case ctx.Err() != nil:
		return end, ctx.Err()
	case errors.As(gaveUp, &LostAnswer{}):
		return end, gaveUp
	case gaveUp != nil:
		a.Close()
		return end, a.fail("failed", gaveUp)
	case needsLogin(err):
		return end, a.fail("failed", adviseLogin(err, a.logins))
	case err != nil:
		return end, a.fail("failed", classify(err, *a.reset.Load(), time.Now()))
	case end.Reason == "":
		return end, a.fail("failed", errors.New("it ended its turn without a stop reason"))
	}
	return end, nil
}

// exchange sends the prompt and waits for its result, cancelling it if ctx ends.
func (a *Agent) exchange(ctx context.Context, t *turn, text string) (promptResult, error) {
	session := acp.SessionId(a.Session())
	answered, watched := make(chan struct{}), make(chan struct{})
	disarm := context.AfterFunc(ctx, func() {
		defer close(watched)
		defer diag.Recover(ctx)
		defer time.AfterFunc(cancelGrace, a.kill).Stop()
		// If this fails, so does the prompt.
		_ = a.conn.Notify(acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: session})
		t.interrupt()
		<-answered
	})
	before, _ := a.activity.get()
	request := acp.PromptRequest{SessionId: session, Prompt: []acp.ContentBlock{acp.TextBlock(text)}}
	result, err := acpconn.Call[promptResult](context.WithoutCancel(ctx), a.conn, acp.AgentMethodSessionPrompt, request)
	if err == nil && result.StopReason == "end_turn" {
		t.outlast(before)
	}
	close(answered)
	if !disarm() {
		<-watched // a late session/cancel would hit the next prompt
	}
	return result, err
}
