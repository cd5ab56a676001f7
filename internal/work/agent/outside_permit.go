package agent

import (
	"cmp"
	"context"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/extend/hook"
	"belay/internal/work/acpclient"
)

func (t *outsideTurn) Permit(ctx context.Context, call acpclient.Call) (question.Reply, error) {
	reply, err := t.permit(ctx, call)
	t.refused.Store(reply.Decision == question.Deny)
	return reply, err
}

func (t *outsideTurn) permit(ctx context.Context, call acpclient.Call) (question.Reply, error) {
	r, verdict := t.request(call), t.judge(ctx, call)
	reply := question.Reply{Decision: question.Deny, Sent: func() {}}
	if verdict.Decision == permission.AskUser {
		ruled, err := t.hooks().fire(ctx, t.start, hook.Occasion{
			Event: hook.PermissionRequest, Call: llm.Call{ID: call.ID, Name: r.Tool, Arguments: string(call.Input)},
			Request: r,
		})
		if err != nil || ruled.decision == hook.Block {
			return reply, err
		}
		if ruled.decision == hook.Allow {
			verdict = permission.Verdict{Decision: permission.Allow, Reason: "A hook approved this."}
		}
	}
	if verdict.Decision == permission.AskUser && t.start.Delegation.Examines {
		verdict = permission.Verdict{Decision: permission.Refuse, Reason: examinerMayNotAsk}
	}
	if verdict.Decision != permission.AskUser {
		if verdict.Decision == permission.Allow {
			reply.Decision = question.Once
		}
		return reply, record(t.Log, event.OutsideVerdict{
			Subject: cmp.Or(r.Subject, call.Title), Allowed: verdict.Decision == permission.Allow,
			Reason: verdict.Reason,
		})
	}
	approval := &question.Approval{
		Tool: r.Tool, Effect: r.Effect, Subject: r.Subject, Diff: changeOf(call).Diff, Reason: verdict.Reason,
		Remember: verdict.Remember, Outside: r.Unsandboxed,
	}
	if r.Effect == permission.Call || len(call.Paths) > 1 {
		approval.Arguments = string(call.Input)
	}
	q := question.Question{Origin: t.origin, Approval: approval}
	q.Origin.CallID = call.ID
	answer, sent, err := t.put(ctx, q)
	reply.Sent = sent
	if err == nil && answer.Decision != question.Deny {
		reply.Decision = question.Once
	}
	if answer.Decision == question.Session {
		t.Permissions.Grant(verdict.Remember)
	}
	return reply, err
}
