package agent

import (
	"cmp"
	"context"
	"fmt"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/extend/hook"
	"belay/internal/work/acpclient"
)

// Permit decides a call by the rules, then by the hooks, and then by the user.
func (t *outsideTurn) Permit(ctx context.Context, call acpclient.Call) (question.Reply, error) {
	r := t.request(call)
	verdict, err := t.consultHooks(ctx, call, r, t.judge(ctx, call))
	approval := &question.Approval{
		Tool: r.Tool, Effect: r.Effect, Subject: r.Subject, Diff: changeOf(call).Diff, Reason: verdict.Reason,
		Remember: verdict.Remember, Outside: r.Unsandboxed,
	}
	if r.Effect == permission.Call || len(call.Paths) > 1 {
		approval.Arguments = string(call.Input)
	}
	if err == nil && verdict.Decision == permission.AskUser {
		verdict, err = t.decideWithoutWaiting(call, approval)
	}
	reply := question.Reply{Decision: question.Deny, Sent: func() {}}
	subject := cmp.Or(r.Subject, call.Title)
	switch {
	case err != nil:
		return reply, err
	case verdict.Decision == permission.AskUser:
		return t.askUser(ctx, call, approval)
	case verdict.Decision == permission.Allow:
		reply.Decision = question.Once
	default:
		t.refusal.Store(new(fmt.Sprintf("This was not run: %s\n%s", subject, verdict.Reason)))
	}
	return reply, record(t.Log, event.OutsideVerdict{
		Subject: subject, Allowed: verdict.Decision == permission.Allow, Reason: verdict.Reason,
	})
}

func (t *outsideTurn) consultHooks(
	ctx context.Context, call acpclient.Call, r permission.Request, verdict permission.Verdict,
) (permission.Verdict, error) {
	if verdict.Decision != permission.AskUser {
		return verdict, nil
	}
	ruled, err := t.hooks().fire(ctx, t.start, hook.Occasion{
		Event: hook.PermissionRequest, Call: llm.Call{ID: call.ID, Name: r.Tool, Arguments: string(call.Input)},
		Request: r,
	})
	switch ruled.decision {
	case hook.Block:
		return permission.Verdict{Decision: permission.Refuse, Reason: "A hook refused this."}, err
	case hook.Allow:
		return permission.Verdict{Decision: permission.Allow, Reason: "A hook approved this."}, err
	default:
		return verdict, err
	}
}

// decideWithoutWaiting settles a call that needs approval, unless the user is to be waited for.
func (t *outsideTurn) decideWithoutWaiting(
	call acpclient.Call, approval *question.Approval,
) (permission.Verdict, error) {
	refuse := func(reason string) permission.Verdict {
		return permission.Verdict{Decision: permission.Refuse, Reason: reason}
	}
	if t.start.Delegation.Examines {
		return refuse(examinerMayNotAsk), nil
	}
	// The stored question is compared with this one, and has passed the log's redaction.
	stored := *approval
	for _, text := range []*string{&stored.Subject, &stored.Diff, &stored.Arguments} {
		*text = t.Secrets.Redact(*text)
	}
	switch late, answered, err := takeLateAnswer(t.Log, &stored); {
	case err != nil:
		return refuse(""), err
	case answered && late.Answer.Decision == question.Deny:
		return refuse("The user denied this call."), nil
	case answered:
		if late.Answer.Decision == question.Session {
			t.Permissions.Grant(late.Approval.Remember)
		}
		return permission.Verdict{Decision: permission.Allow, Reason: "You approved this."}, nil
	case !t.putsOff():
		return permission.Verdict{Decision: permission.AskUser}, nil
	}
	err := putOff(t.Log, question.Origin{CallID: call.ID}, &stored)
	if fault.CodeOf(err) == fault.Invalid {
		return refuse(approval.Reason + " " + err.Error()), nil
	}
	return refuse("Put off. " + approval.Reason), err
}

func (t *outsideTurn) askUser(
	ctx context.Context, call acpclient.Call, approval *question.Approval,
) (question.Reply, error) {
	q := question.Question{Origin: t.origin, Approval: approval}
	q.Origin.CallID = call.ID
	answer, sent, err := t.put(ctx, q)
	reply := question.Reply{Decision: question.Deny, Sent: sent}
	if err == nil && answer.Decision != question.Deny {
		reply.Decision = question.Once
	}
	if answer.Decision == question.Session {
		t.Permissions.Grant(approval.Remember)
	}
	return reply, err
}

const notStopped = "\nNobody has stopped you. Go on with the work."

// tellOf gives the agent the answer that it has lost.
func (t *outsideTurn) tellOf(lost acpclient.LostAnswer) string {
	subject := cmp.Or(t.request(lost.Call).Subject, lost.Call.Title)
	if !lost.Allowed {
		return "This was refused, and was not run: " + subject + notStopped
	}
	return "This was allowed, but hung and may not have run: " + subject +
		"\nLook at the present state before you repeat it." + notStopped
}
