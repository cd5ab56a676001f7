package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"belay/internal/base/diag"
	"belay/internal/base/llm"
	"belay/internal/base/secret"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/question"
	"belay/internal/core/session"
	"belay/internal/extend/hook"
	"belay/internal/extend/mcp"
	"belay/internal/work/tool"
)

const parallelReads = 8

// A callRunner runs the calls of the model's last reply, and records a result for each.
type callRunner struct {
	log          Log
	conversation *conversation
	tools        *tool.Box
	session      tool.Session
	files        Files
	secrets      *secret.Redactor
	permissions  Permissions
	hooks        hookRunner
	baseline     baseline
	approver     approver
	broker       func(question.Origin) *questionBroker // for an MCP server's questions
}

func (a *Agent) callRunner() *callRunner {
	c := &callRunner{
		log: a.Log, conversation: a.conversation, tools: a.Tools, session: sessionTools{a}, files: a.Files,
		secrets: a.Secrets, permissions: a.Permissions, hooks: a.hooks(), baseline: a.baseline(),
		broker: cmp.Or(a.Parent, a).broker,
	}
	c.approver = approver{
		log: a.Log, permissions: a.Permissions, secrets: a.Secrets, sandbox: a.Sandbox, hooks: c.hooks,
		attended: a.Attended, putsOff: a.putsOff(), usersLog: cmp.Or(a.Parent, a).Log,
		prepare: c.prepare, askParent: a.askParent,
	}
	return c
}

// run gives the next pending call its result. Reads that come together run side by side.
func (c *callRunner) run(ctx context.Context, s session.State) error {
	if c.conversation.history == nil { // a new run, after a question: recall what was read before it
		if err := c.conversation.catchUp(s); err != nil {
			return err
		}
	}
	q, asking := s.BlockingQuestion()
	if asking && q.Form != nil {
		return c.collectAnswer(ctx, s, q)
	}
	oneHasRun := len(s.Pending) < s.Turn.LastStepCalls
	if s.HasSteeringMessage() && oneHasRun && !asking {
		const why = "Not run: the user has sent a message, which follows. Repeat the call if it still makes sense."
		return record(c.log, closeAll(s.Pending, event.Refused, why)...)
	}
	if reads := c.plainReads(s); len(reads) > 0 {
		return c.runReads(ctx, s, reads)
	}
	return c.runOne(ctx, s, s.Pending[0])
}

// runOne takes a call through its steps: prepare, permit, perform, record, tell the hooks.
func (c *callRunner) runOne(ctx context.Context, s session.State, call llm.Call) error {
	action, err := c.prepare(call)
	if err != nil {
		return record(c.log, append(withdrawQuestion(s), closed(call, event.Refused, err.Error()))...)
	}
	if action.Effect == permission.Write && len(c.unsentFolderInstructions(s, call)) > 0 && withdrawQuestion(s) == nil {
		const why = "Not changed yet: this folder has instructions of its own, which follow. " +
			"Read them, then repeat the call if it agrees with them."
		return record(c.log, c.withScopes(s, call, closed(call, event.Refused, why)))
	}
	// The baseline is frozen before an approval is used up, so that a stop while
	// waiting for it leaves the approval unused. A hook may change files, whatever the call.
	harmless := action.Effect == permission.Note || action.Effect == permission.Read ||
		action.Effect == permission.Fetch
	mayChangeFiles := !harmless || c.hooked(s, call, action)
	if mayChangeFiles {
		if _, err := c.baseline.freeze(ctx); err != nil {
			return err
		}
	}
	p, err := c.approver.permit(ctx, s, preparedCall{Call: call, Action: action})
	if err != nil || p == nil {
		return err
	}
	if mayChangeFiles {
		defer c.files.Begin(ctx)()
	}
	broker := c.broker(question.Origin{Kind: question.MCP, Name: p.Server, CallID: p.ID})
	result, failure := c.perform(mcp.WithBroker(ctx, broker), *p)
	if errors.Is(failure, tool.ErrAsked) { // the user's answer will be its result
		return nil
	}
	result = c.fit(s, result)[0]
	if err := record(c.log, c.withScopes(s, p.Call, result)); err != nil {
		diag.Dropped("closing a server's questions", broker.close(false))
		return err
	}
	ranToItsEnd := result.Outcome == event.OK || result.ExitCode != nil
	if err := broker.close(failure == nil); err != nil || !ranToItsEnd {
		return err
	}
	_, err = c.hooks.fire(ctx, s, hook.Occasion{
		Event: hook.PostToolUse, Call: p.Call, Request: p.Request, Result: result.Receipt,
	})
	return err
}

// prepare checks a call, and changes nothing. Its error is written for the model.
func (c *callRunner) prepare(call llm.Call) (action tool.Action, err error) {
	history := c.conversation.history
	if i := slices.IndexFunc(history.Remote, func(t mcp.Tool) bool { return t.Name == call.Name }); i >= 0 {
		action, err = tool.Remote(c.hooks.kit.Shared.Hub, history.Remote[i], call)
	} else {
		action, err = c.tools.Prepare(call, c.session)
	}
	if err != nil {
		return action, err
	}
	return action, mayCall(history.Delegation(), action.Request)
}

// collectAnswer makes the answer to the model's question the result of its call.
func (c *callRunner) collectAnswer(ctx context.Context, s session.State, q question.Question) error {
	if q.State == question.Open {
		return awaitAnswer(ctx, c.log, c.approver.attended)
	}
	return record(c.log, event.QuestionChange{Question: q.Consume()},
		closed(s.Pending[0], event.OK, q.Form.Tell(*q.Answer)))
}

// hooked reports whether any hook runs before or after a call.
func (c *callRunner) hooked(s session.State, call llm.Call, action tool.Action) bool {
	return slices.ContainsFunc([]hook.Event{hook.PreToolUse, hook.PostToolUse}, func(e hook.Event) bool {
		return len(c.hooks.kit.Concerned(
			c.hooks.occasion(s, hook.Occasion{Event: e, Call: call, Request: action.Request}), s.Hooks.Skills)) > 0
	})
}

// plainReads returns the first pending calls, as far as they are reads or the like
// that are allowed and that no hook is concerned with.
func (c *callRunner) plainReads(s session.State) (reads []preparedCall) {
	for _, call := range s.Pending {
		action, err := c.prepare(call)
		if err != nil || (action.Effect != permission.Read && !action.Parallel) || withdrawQuestion(s) != nil ||
			c.hooked(s, call, action) {
			break
		}
		verdict := c.permissions.Policy().Decide(action.Request)
		if verdict.Decision != permission.Allow {
			break
		}
		reads = append(reads, preparedCall{call, action, verdict.Reason})
	}
	return reads
}

func (c *callRunner) runReads(ctx context.Context, s session.State, reads []preparedCall) error {
	var group errgroup.Group
	group.SetLimit(parallelReads)
	results := make([]event.ToolResult, len(reads))
	for i, read := range reads {
		group.Go(func() error {
			return diag.Guard(func() error {
				result, _ := c.perform(ctx, read) // the error is in the result
				results[i] = c.withScopes(s, read.Call, c.skipReread(s, result))
				return nil
			})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var payloads []event.Payload
	for _, result := range c.fit(s, results...) {
		payloads = append(payloads, result)
	}
	return record(c.log, payloads...)
}

// perform runs a call. Any error is in the result too.
func (c *callRunner) perform(ctx context.Context, p preparedCall) (event.ToolResult, error) {
	c.secrets.Refresh(p.Subject) // the call may print a file and remove it
	receipt, err := p.Run(ctx)
	switch {
	case errors.Is(err, context.Canceled):
		receipt = event.Receipt{Outcome: event.Interrupted, Output: "Interrupted: the user stopped the work."}
	case err != nil:
		receipt = event.Receipt{Outcome: event.Failed, Output: err.Error()}
	}
	done := result(p.Call, c.redacted(p, receipt))
	done.Permission = p.grounds
	return done, err
}

// withdrawQuestion returns the event that closes the question about the next call, if
// there is one.
func withdrawQuestion(s session.State) []event.Payload {
	if q, asked := s.BlockingQuestion(); asked {
		return []event.Payload{event.QuestionChange{Question: q.Withdraw()}}
	}
	return nil
}

func result(call llm.Call, receipt event.Receipt) event.ToolResult {
	return event.ToolResult{CallID: call.ID, Tool: call.Name, Subject: tool.Subject(call), Receipt: receipt}
}

// closed is the result of a call that has only a text to show for itself.
func closed(call llm.Call, outcome event.Outcome, text string) event.ToolResult {
	return result(call, event.Receipt{Outcome: outcome, Output: text})
}
