package shipping

import (
	"cmp"
	"context"

	"belay/internal/base/fault"
	"belay/internal/base/markdown"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/host/forge"
	"belay/internal/host/git"
	"belay/internal/service/view"
)

// publish pushes the branch and opens its pull request. Each step is on record before the next.
func (p *plan) publish(ctx context.Context, made event.Shipment) (event.Shipment, error) {
	if p.distrusts() {
		return made, fault.New(fault.Conflict, "The branch %s is there, but was not pushed: Git would use settings "+
			"that the agent has changed. Look at %s.", p.branch, gitSettings)
	}
	remote, err := forge.RemoteFor(ctx, p.project, p.base)
	if err != nil {
		return made, err
	}
	user := git.AsUser(p.project)
	defer user.Close()
	p.progress("Pushing to " + remote.Address)
	push := forge.Push{Remote: remote, Branch: p.branch, Base: p.base, NoHooks: !p.runsHooks()}
	if made.Pushed != "" && !git.IsAncestor(ctx, p.project, made.Pushed, made.Commit) {
		push.Last = made.Pushed
	}
	address, err := push.Run(ctx, user)
	if err != nil {
		return made, err
	}
	made.Pushed = made.Commit
	if !made.PullRequest {
		made.URL = address
	}
	tool := forge.ToolFor(user, remote)
	if err := p.record(p.session.ID, made); err != nil || tool == "" {
		return made, err
	}

	request := forge.Request{Branch: p.branch, Base: p.base, Title: p.session.Title, Draft: made.Verdict != goal.Proven}
	if made.PullRequest {
		request.URL = made.URL
	}
	request.Body, err = p.body(ctx, made)
	if err != nil {
		return made, err
	}
	opened, err := tool.Open(ctx, user, request)
	if err != nil {
		return made, err
	}
	made.URL, made.PullRequest = cmp.Or(opened, address), opened != ""
	return made, p.record(p.session.ID, made)
}

func (p *plan) body(ctx context.Context, made event.Shipment) (string, error) {
	if !p.session.Goal.Exists() {
		return view.ShipmentPreface(made) + markdown.Block("text", p.session.Text) + "\n", nil
	}
	report, err := p.goals.Report(ctx, p.session.ID)
	return view.ShipmentPreface(made) + report.Markdown, err
}
