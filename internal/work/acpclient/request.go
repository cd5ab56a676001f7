package acpclient

import (
	"context"
	"encoding/json"

	acp "github.com/coder/acp-go-sdk"

	"belay/internal/base/acpconn"
	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/core/question"
)

// An inquiry is a request that the user decides.
type inquiry struct {
	prepare  func(*turn) // on the queue, if set
	ask      func(context.Context, Listener) (question.Reply, error)
	answered func(*turn, question.Reply) // on the queue, before anything that follows the reply, if set
	// encode returns nil for a reply that the agent's options cannot express.
	encode    func(question.Reply) any
	cancelled any // the result when there is no reply
}

// requested runs on the reader, which fixes a request's place among the updates.
func (a *Agent) requested(method string, params json.RawMessage) acpconn.Job {
	var read func(json.RawMessage) (inquiry, error)
	switch method {
	case acp.ClientMethodSessionRequestPermission:
		read = permissionInquiry
	case acp.ClientMethodElicitationCreate:
		if !a.options.Forms {
			return acpconn.Answer(nil, invalid("this client shows no forms"))
		}
		read = formInquiry
	case cursorAskQuestion:
		read = cursorQuestionInquiry
	case cursorCreatePlan:
		read = cursorPlanInquiry
	case cursorUpdateTodos:
		return acpconn.Answer(a.updateTodos(params), nil)
	case "cursor/task", "cursor/generate_image": // notifications, though they may come with an id
		return acpconn.Answer(struct{}{}, nil)
	default:
		return acpconn.Answer(nil, acp.NewMethodNotFound(method))
	}
	q, err := read(params)
	switch {
	case err != nil:
		return acpconn.Answer(nil, invalid(err.Error()))
	case !a.options.Forms && method != acp.ClientMethodSessionRequestPermission:
		return acpconn.Answer(q.cancelled, nil)
	}
	return a.turn.Load().inquire(q)
}

func invalid(reason string) *acp.RequestError { return acp.NewInvalidParams(reason) }

func (t *turn) inquire(q inquiry) acpconn.Job {
	ready, admitted := t.enter(func() {
		if q.prepare != nil {
			q.prepare(t)
		}
	})
	if !admitted {
		return acpconn.Answer(q.cancelled, nil)
	}
	var sent func() // set only if the result carries the user's reply
	settled := make(chan struct{})
	run := func(request context.Context) (any, *acp.RequestError) {
		ctx, release := t.within(request)
		defer release()
		<-ready
		reply, err := q.ask(ctx, t.listener)
		switch {
		case t.prompt.Err() != nil:
			<-ctx.Done() // session/cancel goes first
			return q.cancelled, nil
		case request.Err() != nil:
			return nil, acp.NewRequestCancelled(nil)
		case ctx.Err() != nil:
			return q.cancelled, nil
		case fault.CodeOf(err) == fault.Invalid:
			return nil, invalid(err.Error())
		case err != nil:
			return q.cancelled, nil
		}
		result := q.encode(reply)
		if result == nil {
			return q.cancelled, nil
		}
		sent = reply.Sent
		t.post(func() { // what the agent does with the reply is heard after Sent
			if q.answered != nil {
				q.answered(t, reply)
			}
			select {
			case <-settled:
			case <-t.ctx.Done():
				t.awaitReplies(func() { <-settled })
			}
		})
		return result, nil
	}
	return acpconn.Job{Run: run, Done: func(written bool) {
		// Sent writes to the store, which the connection's other writes need not wait for.
		go func() {
			defer t.leave()
			defer close(settled)
			defer diag.Recover(t.prompt)
			if written && sent != nil {
				sent()
			}
		}()
	}}
}
