package acptest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A turn plays the steps of one prompt.
type turn struct {
	*agent
	number  int
	calls   int
	pending *request // the latest one sent with NoWait
}

func (t *turn) play(ctx context.Context, steps []Step) (any, *Error) {
	if slices.ContainsFunc(steps, func(s Step) bool { return s.Freeze }) {
		ctx = context.WithoutCancel(ctx)
	}
	for _, step := range steps {
		switch {
		case step.End != nil:
			return step.End, nil
		case step.Fail != "":
			return nil, &Error{Code: -32603, Message: step.Fail, Data: step.FailData}
		}
		for range max(step.Repeat, 1) {
			t.do(ctx, step)
			if ctx.Err() != nil {
				return object{"stopReason": "cancelled"}, nil
			}
		}
	}
	return object{"stopReason": "end_turn"}, nil
}

func (t *turn) do(ctx context.Context, s Step) {
	switch {
	case s.Say != "":
		t.chunk("agent_message_chunk", s.Say)
	case s.Think != "":
		t.chunk("agent_thought_chunk", s.Think)
	case s.Plan != nil:
		t.plan(s.Plan)
	case s.Update != nil:
		t.update(s.Update)
	case s.Run != "":
		t.run(ctx, s)
	case s.Tool != "":
		t.useTool(s)
	case s.Elicit != nil:
		t.request(s, "elicitation/create", t.elicitation(s.Elicit))
	case s.CursorAsk != nil:
		t.request(s, "cursor/ask_question", s.CursorAsk)
	case s.CursorPlan != nil:
		t.request(s, "cursor/create_plan", s.CursorPlan)
	case s.Request != nil:
		t.request(s, s.Request.Method, s.Request.Params)
	case s.Withdraw:
		t.client.notify("$/cancel_request", object{"requestId": t.pending.id})
		<-t.pending.reply
	case s.Await:
		<-t.pending.reply
	case s.Notify != nil:
		t.client.notify(s.Notify.Method, s.Notify.Params)
	case s.Stdout != "":
		fmt.Fprint(os.Stdout, s.Stdout)
	case s.Stderr != "":
		fmt.Fprint(os.Stderr, s.Stderr)
	case s.WaitFor != "":
		t.waitFor(ctx, s.WaitFor)
	case s.Hang:
		<-ctx.Done()
	case s.Freeze:
		time.Sleep(24 * time.Hour)
	case s.Exit != 0:
		os.Exit(s.Exit)
	}
}

func (t *turn) plan(plan []Entry) {
	entries := []object{}
	for _, e := range plan {
		entries = append(entries, object{"content": e.Content, "status": e.Status, "priority": "medium"})
	}
	t.update(object{"sessionUpdate": "plan", "entries": entries})
}

func (t *turn) elicitation(f *Form) object {
	params := object{"mode": "form", "sessionId": t.session, "message": f.Message, "requestedSchema": f.Schema}
	if f.CallID != "" {
		params["toolCallId"] = f.CallID
	}
	if f.Meta != nil {
		params["_meta"] = f.Meta
	}
	return params
}

func (t *turn) request(s Step, method string, params any) {
	r := t.client.ask(method, params)
	if s.NoWait {
		t.pending = r
		return
	}
	<-r.reply
}

func (t *turn) waitFor(ctx context.Context, file string) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(t.dir, file)
	}
	for ctx.Err() == nil {
		if _, err := os.Stat(file); err == nil {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}
