package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"belay/internal/base/diag"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/extend/role"
	"belay/internal/host/process"
	"belay/internal/model/relay"
	"belay/internal/work/tool"
)

// maxChildren is how many subagents of one session work at once.
const maxChildren = 4

// Subagents is the other sessions, as far as a run may touch them.
type Subagents interface {
	// Spawn starts a subagent, whose work ends with ctx. wait returns it as it ended.
	Spawn(
		ctx context.Context, parent session.State, r role.Role, task string,
	) (id session.ID, wait func() (session.State, error), err error)
	// SpawnExaminer is Spawn for an examiner, whose commands run in a private copy.
	SpawnExaminer(
		ctx context.Context, parent session.State, shell process.Options, task string,
	) (id session.ID, wait func() (session.State, error), err error)
	Manage(ctx context.Context, own session.State, m tool.Management) (string, error)
	Events(id session.ID, after int, visit func(event.Event)) error
}

// A subagentPool bounds a run's subagents.
type subagentPool struct {
	slots   chan struct{}
	once    sync.Once
	working sync.WaitGroup
}

func (p *subagentPool) take(ctx context.Context, mayWait bool) error {
	p.once.Do(func() { p.slots = make(chan struct{}, maxChildren) })
	if !mayWait && len(p.slots) == maxChildren {
		return fmt.Errorf("%d subagents are at work, which is the limit. Wait for one.", maxChildren)
	}
	select {
	case p.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// A delegator starts subagents, and records their start and end.
type delegator struct {
	log       Log
	subagents Subagents
	pool      *subagentPool
	baseline  baseline
}

func (a *Agent) delegator() delegator { return delegator{a.Log, a.Subagents, &a.pool, a.baseline()} }

// onChildEnd returns the events to store together with a subagent's end.
type onChildEnd func(child session.State, failure error) []event.Payload

// start starts a subagent. wait must be called.
func (d delegator) start(
	ctx context.Context, r role.Role, task string, background bool,
) (id session.ID, wait func(onChildEnd) error, err error) {
	s, err := d.baseline.freeze(ctx)
	if err != nil {
		return "", nil, err
	}
	if ctx.Err() != nil {
		return "", nil, ctx.Err()
	}
	if err := d.pool.take(ctx, !background); err != nil {
		return "", nil, err
	}
	id, ended, err := d.subagents.Spawn(ctx, s, r, task)
	if err != nil {
		<-d.pool.slots
		return "", nil, err
	}
	startErr := record(d.log, event.ChildStart{
		ID: string(id), Role: r.Name, Task: session.TitleOf(task), Background: background,
	})
	return id, func(onEnd onChildEnd) error {
		child, failure := awaitChild(ctx, ended, "The user stopped it.")
		<-d.pool.slots
		if startErr != nil {
			return startErr
		}
		return record(d.log, append([]event.Payload{event.ChildEnd{ID: string(id)}}, onEnd(child, failure)...)...)
	}, nil
}

// awaitChild returns a subagent as it ended, with an error unless it finished its task.
func awaitChild(ctx context.Context, ended func() (session.State, error), stopped string) (session.State, error) {
	child, err := ended()
	switch {
	case err != nil || child.Turn.Over:
		return child, err
	case ctx.Err() != nil:
		return child, ctx.Err()
	default:
		return child, errors.New(stopped)
	}
}

func (t sessionTools) Delegate(
	ctx context.Context, task, name string, background bool,
) (child, report string, failure error) {
	r, known := role.Find(t.conversation.history.Roles, name)
	if !known {
		return "", "", fmt.Errorf("There is no subagent named %q.", name)
	}
	id, wait, err := t.delegator().start(ctx, r, task, background)
	if err != nil {
		return "", "", err
	}
	if !background {
		err = wait(func(child session.State, err error) []event.Payload {
			report, failure = cmp.Or(child.Text, "[It made no report.]"), err
			return nil
		})
		if err != nil {
			failure = err
		}
		return string(id), report, failure
	}
	t.pool.working.Go(func() {
		defer diag.Recover(ctx)
		diag.Dropped("recording a subagent's end", wait(func(child session.State, err error) []event.Payload {
			return []event.Payload{resultOf(id, r, child, err)}
		}))
	})
	return string(id), fmt.Sprintf(
		"Started %s. Its report will reach you; to do nothing until then, give wait that id as its job.", id), nil
}

func resultOf(id session.ID, r role.Role, child session.State, err error) event.Result {
	result := event.Result{
		Of: string(id), Level: event.Noted, Title: "The " + r.Name + " has finished",
		Text: fmt.Sprintf("The subagent %s reports:\n%s", id, child.Text),
	}
	switch {
	case errors.Is(err, context.Canceled):
		result.Level = event.Quiet
		result.Title = "The " + r.Name + " was stopped"
		result.Text = fmt.Sprintf("The subagent %s was stopped before it finished.", id)
	case err != nil:
		result.Level = event.Attention
		result.Title = "The " + r.Name + " failed: " + session.TitleOf(err.Error())
		result.Text = fmt.Sprintf("The subagent %s failed: %s", id, err)
	case strings.TrimSpace(child.Text) == "":
		result.Level, result.Text = event.Quiet, fmt.Sprintf("The subagent %s has finished, and made no report.", id)
	}
	return result
}

// lostChildren returns the events for the subagents of an owner that died.
func lostChildren(s session.State) (payloads []event.Payload) {
	for _, child := range s.Children {
		payloads = append(payloads, event.ChildEnd{ID: child.ID})
		if child.Background {
			payloads = append(payloads,
				resultOf(session.ID(child.ID), role.Role{Name: child.Role}, session.State{},
					errors.New("Belay stopped while it worked. It may have done part of its task.")))
		}
	}
	return payloads
}

func (t sessionTools) HasChild(id string) bool {
	s, _ := t.Log.State() // if it fails, so does the call
	return s.HasChild(id)
}

func (t sessionTools) Manage(ctx context.Context, m tool.Management) (string, error) {
	s, err := t.Log.State()
	if err != nil {
		return "", err
	}
	return t.Subagents.Manage(ctx, s, m)
}

// parentBudget counts a subagent's spending as its parent's. Any other agent has
// the zero value, which does nothing.
type parentBudget struct {
	log    Log
	shared *SharedBudget
}

func (a *Agent) parentBudget() parentBudget {
	if !a.IsSubagent() {
		return parentBudget{}
	}
	return parentBudget{a.Parent.Log, a.Parent.Shared}
}

// check refuses a request once the budget is spent.
func (b parentBudget) check() error {
	if b.log == nil {
		return nil
	}
	s, err := b.log.State()
	if err == nil && s.Goal.Budget.Overspent() && s.Goal.Phase == goal.Active {
		return errors.New("The goal's budget is spent. " + s.Goal.Budget.Spent())
	}
	if err != nil {
		return err
	}
	b.shared.count(s)
	if why := b.shared.Spent(); why != "" {
		return errors.New(why)
	}
	return nil
}

func (b parentBudget) charge(answer relay.Answer) error {
	if b.log == nil {
		return nil
	}
	return record(b.log, event.SideRequest{
		Purpose: event.ToDelegate, Model: answer.Member, Usage: answer.Usage, Cost: answer.Cost,
	})
}

// mayCall refuses a call that a subagent's role does not allow.
func mayCall(d event.Delegation, r permission.Request) error {
	covers := func(name string) bool { return name == r.Tool || strings.HasPrefix(r.Tool, name+"__") }
	switch {
	case d.Parent == "":
		return nil
	case tool.Describe(r.Tool).NotForSubagents:
		return fmt.Errorf("A subagent cannot call %s. Do your task, and end with your report.", r.Tool)
	case r.Tool == "ask_user" && d.Examines:
		return errors.New("Nobody answers an examiner's questions. Decide from the objective.")
	case d.Tools != nil && r.Effect != permission.Note && !slices.ContainsFunc(d.Tools, covers):
		return fmt.Errorf("This subagent has only these tools: %s.", strings.Join(d.Tools, ", "))
	default:
		return nil
	}
}
