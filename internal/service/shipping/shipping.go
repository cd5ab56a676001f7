// Package shipping owns putting a session's work on a branch of the user's repository. It never
// changes their checkout, their index or another branch, and pushes only when they ask.
package shipping

import (
	"context"
	"reflect"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/host/forge"
	"belay/internal/host/git"
	"belay/internal/service/goals"
	"belay/internal/service/library"
	"belay/internal/service/recording"
	"belay/internal/service/runner"
	"belay/internal/service/settings"
	"belay/internal/service/view"
	"belay/internal/store"
)

// Shipping is the operations that hand work over.
type Shipping struct {
	store    *store.Store
	runner   *runner.Runner
	settings settings.Settings
	library  library.Library
	files    recording.Files
	goals    goals.Goals
}

// New returns the operations, with all that they use.
func New(
	db *store.Store, r *runner.Runner, s settings.Settings, l library.Library, f recording.Files, g goals.Goals,
) Shipping {
	return Shipping{store: db, runner: r, settings: s, library: l, files: f, goals: g}
}

// ShipTarget says where work is to go.
type ShipTarget struct {
	Branch string `json:"branch,omitempty" query:"branch" doc:"Default: the one that it was last shipped to, else one named after its title."`
	Base   string `json:"base,omitempty" query:"base" doc:"The branch to put it on top of. Default: the one that the work began on."`
}

// HookChoice is what the user says of Git's hooks.
type HookChoice string

// The choices. With neither, hooks run unless the agent has changed one, and then nothing is shipped.
const (
	RunHooks  HookChoice = "run"
	SkipHooks HookChoice = "skip"
)

// ShipOrder is the input of Shipping.Ship.
type ShipOrder struct {
	ShipTarget
	Message     string          `json:"message,omitempty" doc:"For the commit of what the agent left uncommitted. Default: the preview's."`
	PullRequest bool            `json:"pr,omitempty" doc:"Also push the branch, and open a pull request."`
	Hooks       HookChoice      `json:"hooks,omitempty" enum:"run,skip" doc:"Needed if the preview has changed_hooks."`
	Permissions permission.Mode `json:"permissions,omitempty" enum:"read-only,ask,auto,full" doc:"Checks are sandboxed in every mode but full."`

	// Unattended is for a backlog. Nobody is there to watch a hook, or to type a passphrase.
	Unattended bool              `json:"-"`
	Progress   func(step string) `json:"-"`
}

// ShipPreview is what shipping would do.
type ShipPreview struct {
	Branch       string          `json:"branch"`
	Base         string          `json:"base"`
	Behind       bool            `json:"behind" doc:"As in a shipment."`
	Updates      bool            `json:"updates" doc:"The branch is there already."`
	Message      string          `json:"message"`
	Commits      []string        `json:"commits" doc:"The subjects of the agent's own commits, which are kept."`
	Changes      view.Changes    `json:"changes"`
	Conflicts    []view.Conflict `json:"conflicts" doc:"With any, nothing can be shipped. Mine is the base's side."`
	ChangedHooks []string        `json:"changed_hooks" doc:"What the agent has changed, and Git would run."`
	Checks       bool            `json:"runs_checks" doc:"The branch's files are not those that were checked, so that is done again."`
	Remote       string          `json:"remote,omitempty" doc:"Where a pull request's branch would be pushed."`
	Tool         string          `json:"tool,omitempty" enum:"gh,glab" doc:"With none, the branch is only pushed."`
}

// Shipped is the reply of Shipping.Ship.
type Shipped struct {
	SessionID session.ID `json:"session_id"`
	event.Shipment
}

// Preview changes nothing.
func (o Shipping) Preview(ctx context.Context, id session.ID, target ShipTarget) (ShipPreview, error) {
	p, err := o.plan(ctx, id, ShipOrder{ShipTarget: target})
	if err != nil {
		return ShipPreview{}, err
	}
	if same, _ := o.files.Same(p.sides.Mine, p.merged); p.tip != "" && (p.parent != p.tip || !same) {
		if err := p.requireNotCheckedOut(ctx); err != nil {
			return ShipPreview{}, err
		}
	}
	preview := ShipPreview{
		Branch:       p.branch,
		Base:         p.base,
		Behind:       p.behind,
		Updates:      p.tip != "",
		Message:      p.message(),
		Commits:      []string{},
		Conflicts:    p.conflicts,
		ChangedHooks: append([]string{}, p.changedHooks...),
		Checks:       p.needsChecks(ctx),
	}
	for _, entry := range p.commits {
		preview.Commits = append(preview.Commits, session.TitleOf(entry.Message))
	}
	if remote, err := forge.RemoteFor(ctx, p.project, p.base); err == nil {
		user := git.AsUser(p.project)
		defer user.Close()
		preview.Remote, preview.Tool = remote.Address, string(forge.ToolFor(user, remote))
	}
	preview.Changes, err = o.files.Between(ctx, string(p.baseFiles), string(p.merged))
	return preview, err
}

// Ship puts a session's work on a branch, or brings that branch up to date. If the branch's
// files are not those that were proven, it proves them again.
func (o Shipping) Ship(ctx context.Context, id session.ID, in ShipOrder) (Shipped, error) {
	if err := o.settings.RequireUser(); err != nil {
		return Shipped{}, err
	}
	if _, err := o.store.State(id); err != nil {
		return Shipped{}, err
	}
	lock, err := o.store.Own(id) // so that no work starts meanwhile
	if err != nil {
		return Shipped{}, err
	}
	defer lock.Close()
	p, err := o.plan(ctx, id, in)
	if err != nil {
		return Shipped{}, err
	}
	if err := p.refusal(ctx); err != nil {
		return Shipped{}, err
	}
	made, err := p.write(ctx)
	if err == nil && in.PullRequest {
		made, err = p.publish(ctx, made)
	}
	return Shipped{id, made}, err
}

func (o Shipping) record(id session.ID, made event.Shipment) error {
	_, err := o.store.Update(id, func(s session.State) ([]event.Payload, error) {
		if reflect.DeepEqual(s.Shipment, made) {
			return nil, nil
		}
		return []event.Payload{made}, nil
	})
	return err
}

// DeleteBranch deletes the branch that a session was shipped to. It refuses if that has commits of anyone else's.
func (o Shipping) DeleteBranch(ctx context.Context, s session.State) error {
	if err := o.settings.RequireUser(); err != nil {
		return err
	}
	p := &plan{project: s.Project(), branch: s.Shipment.Branch}
	tip := git.Tip(ctx, p.project, p.branch)
	if tip == "" {
		return nil
	}
	if tip != s.Shipment.Commit {
		return fault.New(fault.Conflict, "The branch %s has changed since it was made. Delete it yourself.", p.branch)
	}
	if err := p.requireNotCheckedOut(ctx); err != nil {
		return err
	}
	_, err := git.Run(context.WithoutCancel(ctx), p.project, "update-ref", "-d", "refs/heads/"+p.branch, tip)
	return err
}
