package agent

import (
	"context"
	"fmt"
	"strings"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/base/secret"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/core/session"
	"belay/internal/extend/hook"
	"belay/internal/host/process"
	"belay/internal/work/tool"
)

// Permissions are what this process may allow a session.
type Permissions interface {
	Policy() permission.Policy
	// Grant adds allow rules for the rest of the session.
	Grant(rules []string)
}

// A preparedCall is a call whose arguments are valid.
type preparedCall struct {
	llm.Call
	tool.Action
	grounds string // why it may run, once that is decided
}

// An approver decides whether a call may run, from the policy, the hooks and the user's answer.
type approver struct {
	log         Log
	permissions Permissions
	secrets     *secret.Redactor
	sandbox     *process.Launcher
	hooks       hookRunner
	attended    bool
	putsOff     bool
	usersLog    Log // where the user is asked: a subagent's parent's
	prepare     func(llm.Call) (tool.Action, error)
	askParent   func(context.Context, question.Question) (question.Question, error)
}

// permit returns the next call if it may run now. If not, it has been closed, or
// a question about it has been stored.
func (a approver) permit(ctx context.Context, s session.State, p preparedCall) (*preparedCall, error) {
	if p.Preview != nil {
		a.secrets.Refresh(p.Subject) // the diff that the user is shown is stored
	}
	if q, asked := s.BlockingQuestion(); asked {
		return a.applyAnswer(ctx, q, p)
	}
	r, err := a.hooks.fire(ctx, s, hook.Occasion{Event: hook.PreToolUse, Call: p.Call, Request: p.Request})
	switch {
	case err != nil:
		return nil, err
	case r.decision == hook.Block:
		return nil, a.refuse(p, "A hook of the user's blocked this call: "+r.because())
	}
	if valid, err := a.rewrite(&p, r); !valid {
		return nil, err
	}
	verdict := a.judge(ctx, &p, r)
	if verdict.Decision == permission.AskUser && !r.unguarded {
		answer, err := a.hooks.fire(ctx, s, hook.Occasion{
			Event: hook.PermissionRequest, Call: p.Call, Request: p.Request,
		})
		switch {
		case err != nil:
			return nil, err
		case answer.decision == hook.Block:
			return nil, a.refuse(p, "A hook of the user's denied this call: "+answer.because())
		}
		if valid, err := a.rewrite(&p, answer); !valid {
			return nil, err
		}
		verdict = a.judge(ctx, &p, r)
		if verdict.Decision == permission.AskUser && answer.decision == hook.Allow {
			verdict = permission.Verdict{Decision: permission.Allow, Reason: "A hook approved this."}
			p.Request = p.LookUp(ctx)
		}
	}
	p.grounds = verdict.Reason
	switch verdict.Decision {
	case permission.AskUser:
		return a.ask(ctx, s, p, verdict)
	case permission.Refuse:
		return nil, a.refuse(p, verdict.Reason)
	default:
		return &p, nil
	}
}

// rewrite gives a call any arguments that hooks chose, or closes it if they are not valid.
func (a approver) rewrite(p *preparedCall, r hookResult) (valid bool, err error) {
	if r.arguments == "" {
		return true, nil
	}
	p.Arguments = r.arguments
	p.Action, err = a.prepare(p.Call)
	if err != nil {
		return false, a.refuse(*p, "A hook of the user's rewrote this call, and "+err.Error())
	}
	err = record(a.log, event.CallRewrite{Arguments: r.arguments})
	return err == nil, err
}

// judge weighs the policy against what PreToolUse hooks have said. They can make
// a call ask, and spare it the mode's asking, but overrule no rule. What only the
// network can tell is looked up last, so that a call which is refused or asked
// about sends nothing.
func (a approver) judge(ctx context.Context, p *preparedCall, hooks hookResult) permission.Verdict {
	policy := a.permissions.Policy()
	decide := func() permission.Verdict {
		switch verdict := policy.Decide(p.Request); {
		case verdict.Decision != permission.Refuse && hooks.decision == hook.Ask:
			return permission.Verdict{
				Decision: permission.AskUser, ByHook: true, Firm: true,
				Reason: "A hook asks for approval. " + hooks.reason,
			}
		case verdict.Decision != permission.Refuse && p.Warning != "" && policy.Mode != permission.Full:
			return permission.Verdict{Decision: permission.AskUser, Firm: true, Reason: p.Warning}
		case verdict.Decision == permission.AskUser && hooks.decision == hook.Allow && !verdict.Firm:
			return permission.Verdict{Decision: permission.Allow, Reason: "A hook allowed this."}
		default:
			return verdict
		}
	}
	verdict := decide()
	if verdict.Decision != permission.Allow {
		return verdict
	}
	if examined := p.LookUp(ctx); examined != p.Request {
		p.Request = examined
		return decide()
	}
	return verdict
}

func (a approver) refuse(p preparedCall, why string) error {
	return record(a.log, refusal(p.Call, why))
}

func refusal(call llm.Call, why string) event.ToolResult {
	result := closed(call, event.Refused, "Refused. "+why)
	result.Permission = why
	return result
}

func (a approver) ask(
	ctx context.Context, s session.State, p preparedCall, verdict permission.Verdict,
) (*preparedCall, error) {
	approval := question.Approval{
		Tool: p.Name, Effect: p.Effect, Subject: p.Subject, Outside: p.Unsandboxed, Confined: p.Confined,
		Reason: strings.TrimSpace(verdict.Reason), Remember: verdict.Remember, ByHook: verdict.ByHook,
	}
	if p.Effect == permission.Call || p.Effect == permission.Note {
		approval.Subject, approval.Arguments = p.Name, p.Arguments
	}
	if p.Preview != nil {
		change, err := p.Preview()
		if err != nil { // nobody need be asked about an edit that cannot be made
			return nil, record(a.log, closed(p.Call, event.Failed, err.Error()))
		}
		approval.Diff = change.Diff
	}
	if s.Delegation.Examines {
		return nil, a.refuse(p, examinerMayNotAsk)
	}
	switch late, answered, err := takeLateAnswer(a.usersLog, &approval); {
	case err != nil:
		return nil, err
	case answered:
		return a.applyLateAnswer(ctx, late, p)
	case a.putsOff:
		return nil, a.putOff(p, &approval)
	case s.IsChild():
		return a.askForChild(ctx, p, &approval)
	}
	_, err := a.log.Update(func(s session.State) ([]event.Payload, error) {
		return s.Ask(question.Question{
			State: question.Open, Origin: question.Origin{Kind: question.Belay, CallID: p.ID}, Approval: &approval,
		})
	})
	if fault.CodeOf(err) == fault.Invalid {
		return nil, a.refuse(p, err.Error())
	}
	return nil, err
}

// putOff closes a call unrun, and leaves the question for whenever the user comes.
func (a approver) putOff(p preparedCall, approval *question.Approval) error {
	err := putOff(a.usersLog, question.Origin{CallID: p.ID}, approval)
	if fault.CodeOf(err) == fault.Invalid {
		return a.refuse(p, approval.Reason+" "+err.Error())
	}
	if err != nil {
		return err
	}
	result := closed(p.Call, event.Refused, "Put off. "+approval.Reason+" "+putOffNote)
	result.Permission = "Put off. " + approval.Reason
	return record(a.log, result)
}

// applyLateAnswer decides a call by the answer that the user gave after it was put off.
func (a approver) applyLateAnswer(ctx context.Context, q question.Question, p preparedCall) (*preparedCall, error) {
	verdict := a.verdictOfAnswer(q, p)
	if verdict.Decision == permission.Refuse {
		return nil, a.refuse(p, verdict.Reason)
	}
	if q.Approval.Confined && !p.Confined { // the mode has changed since the user was asked
		if a.sandbox == nil {
			return nil, a.refuse(p, sandboxGone)
		}
		p.Run = p.With(a.sandbox).Run
	}
	p.grounds, p.Request = verdict.Reason, p.LookUp(ctx)
	return &p, nil
}

const sandboxGone = "The user was asked about running this in the sandbox, and there is none now."

// askForChild waits for the answer, since a subagent does not outlive its run.
func (a approver) askForChild(ctx context.Context, p preparedCall, approval *question.Approval) (*preparedCall, error) {
	q, err := a.askParent(ctx, question.Question{Approval: approval})
	if err != nil {
		return nil, err
	}
	p.Action, err = a.prepare(p.Call)
	if err != nil { // its path may lead elsewhere by now
		return nil, a.refuse(p, err.Error())
	}
	verdict := a.permissions.Policy().Decide(p.Request)
	if verdict.Decision != permission.Refuse {
		verdict = a.verdictOfAnswer(q, p)
	}
	p.grounds = verdict.Reason
	if verdict.Decision == permission.Refuse {
		return nil, a.refuse(p, verdict.Reason)
	}
	if p.differsFrom(approval) {
		if q.Answer.Decision == question.Once {
			return nil, nil // the next move asks again
		}
		return nil, a.refuse(p, changedMeanwhile)
	}
	p.Request = p.LookUp(ctx)
	return &p, nil
}

// applyAnswer finishes the question about a call: it uses up the answer or, if the
// mode or the rules have changed so that none is needed, withdraws the question.
func (a approver) applyAnswer(
	ctx context.Context, q question.Question, p preparedCall,
) (allowed *preparedCall, err error) {
	var hooks hookResult
	if q.Approval.ByHook {
		hooks.decision = hook.Ask
	}
	verdict := a.judge(ctx, &p, hooks)
	if q.State == question.Open && verdict.Decision == permission.AskUser {
		return nil, awaitAnswer(ctx, a.log, a.attended)
	}
	if q.State == question.Answered && q.Answer.Decision != question.Deny {
		p.Request = p.LookUp(ctx)
	}
	outdated := p.differsFrom(q.Approval)
	if q.Approval.Confined && !p.Confined { // the mode has changed since the user was asked
		if a.sandbox == nil {
			verdict = permission.Verdict{Decision: permission.Refuse, Reason: sandboxGone}
		} else if q.State == question.Answered {
			p.Run = p.With(a.sandbox).Run
		}
	}
	_, err = a.log.Update(func(s session.State) ([]event.Payload, error) {
		q, _ := s.BlockingQuestion()
		settled := q.Withdraw()
		if q.State == question.Answered {
			settled = q.Consume()
			if outdated && q.Answer.Decision == question.Once && verdict.Decision == permission.AskUser {
				return []event.Payload{event.QuestionChange{Question: settled}}, nil // the next move asks again
			}
			if verdict.Decision != permission.Refuse {
				verdict = a.verdictOfAnswer(q, p)
			}
			if outdated && verdict.Decision != permission.Refuse {
				verdict = permission.Verdict{Decision: permission.Refuse, Reason: changedMeanwhile}
			}
		}
		p.grounds = verdict.Reason
		if verdict.Decision == permission.Refuse {
			return []event.Payload{event.QuestionChange{Question: settled}, refusal(p.Call, verdict.Reason)}, nil
		}
		allowed = &p
		return []event.Payload{event.QuestionChange{Question: settled}}, nil
	})
	if err != nil {
		return nil, err
	}
	return allowed, nil
}

const changedMeanwhile = "The file changed while the user was being asked. " +
	"Read it again, and make your change to what it is now."

// differsFrom reports whether an edit would no longer be the one that the user was shown.
func (p preparedCall) differsFrom(approval *question.Approval) bool {
	if p.Preview == nil {
		return false
	}
	change, err := p.Preview()
	return err == nil && change.Diff != approval.Diff // one that cannot be made fails by itself
}

// verdictOfAnswer turns the user's answer into a verdict.
func (a approver) verdictOfAnswer(q question.Question, p preparedCall) permission.Verdict {
	switch answer := q.Answer; {
	case answer.Decision == question.Deny && answer.Reason != "":
		return permission.Verdict{Reason: fmt.Sprintf("The user denied this call, and said: %s", answer.Reason)}
	case answer.Decision == question.Deny:
		return permission.Verdict{Reason: "The user denied this call."}
	case (p.Effect == permission.Read || p.Effect == permission.Write) && p.Subject != q.Approval.Subject:
		return permission.Verdict{Reason: "Its path leads to another file than the one that the user approved."}
	case answer.Decision == question.Session:
		a.permissions.Grant(q.Approval.Remember)
	}
	return permission.Verdict{Decision: permission.Allow, Reason: "You approved this."}
}
