package shipping

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"belay/internal/base/disk"
	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/host/commit"
	"belay/internal/host/forge"
	"belay/internal/host/git"
	"belay/internal/host/snapshot"
	"belay/internal/host/workspace"
	"belay/internal/service/recording"
	"belay/internal/service/view"
)

// ErrNothing is the cause when a session has no work that its base lacks.
var ErrNothing = errors.New("There is nothing to ship")

// A plan is one shipment, worked out.
type plan struct {
	Shipping
	order   ShipOrder
	session session.State
	project string
	work    recording.Work
	last    event.Shipment // to the same branch

	branch, tip      string // the tip is "" for a new branch
	base, baseCommit string
	baseFiles        snapshot.ID
	behind           bool // baseCommit is where the branch left the base, which has moved on

	parent  string          // the commit that the new ones go on
	sides   recording.Sides // Mine is the parent's files
	merged  snapshot.ID
	commits []git.Entry // the agent's, to be made again on the parent
	source  string      // the folder whose repository has those

	conflicts    []view.Conflict
	hooks        commit.Hooks
	changedHooks []string
}

func (o Shipping) plan(ctx context.Context, id session.ID, in ShipOrder) (_ *plan, err error) {
	p := &plan{Shipping: o, order: in}
	p.session, err = o.store.State(id)
	if err != nil {
		return nil, err
	}
	p.project = p.session.Project()
	for _, step := range []func(context.Context) error{p.findBase, p.findBranch, p.findWork, p.merge, p.findCommits} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	p.hooks = commit.HooksOf(ctx, p.project)
	p.changedHooks = p.findChangedHooks(ctx)
	return p, nil
}

// findBase falls back on the user's present branch if the work's own is gone.
func (p *plan) findBase(ctx context.Context) error {
	if p.session.Worktree.Dir != "" && !disk.Exists(p.project) {
		const text = "The folder %s is gone. If you have moved it, apply the work there first, and say where."
		return fault.New(fault.NotFound, text, p.project)
	}
	if _, err := workspace.Resolve(p.project); err != nil {
		return err
	}
	current, head := git.Head(ctx, p.project)
	if head == "" {
		return fault.New(fault.Invalid, "%s is not in a Git repository with a commit, so it can have no branch.",
			p.project)
	}
	began := p.session.Files.Start.Git
	p.base = cmp.Or(p.order.Base, p.session.Shipment.Base, began.Branch)
	p.baseCommit = git.Tip(ctx, p.project, p.base)
	switch {
	case p.baseCommit != "":
	case p.order.Base != "":
		return fault.New(fault.NotFound, "The repository has no branch %q.", p.base)
	case p.base == "" && git.IsHash(began.Head) && git.Commit(ctx, p.project, began.Head) != "":
		p.baseCommit = began.Head
	default:
		p.base, p.baseCommit = current, head
	}
	return nil
}

func (p *plan) findBranch(ctx context.Context) error {
	s := p.session
	p.branch = cmp.Or(p.order.Branch, s.Shipment.Branch, branchName(s))
	if !git.IsBranchName(ctx, p.project, p.branch) {
		return fault.New(fault.Invalid, "Git does not take %q as the name of a branch.", p.branch)
	}
	if p.branch == s.Shipment.Branch {
		p.last = s.Shipment
	}
	p.tip = git.Tip(ctx, p.project, p.branch)
	if p.tip == "" || p.tip == p.last.Commit {
		return nil
	}
	// A crash, or shipping to another name since, can leave a branch of its own that the log does not name.
	if commit.LastMark(ctx, p.project, p.branch) == p.mark() {
		p.last.Commit, p.last.Provisional = p.tip, true
	}
	if p.last.Commit == "" || p.branch == p.base {
		return fault.New(fault.Conflict, "There is a branch %s already. Choose another name.", p.branch)
	}
	return nil
}

func (p *plan) mark() string { return "belay: ship " + string(p.session.ID) }

const branchPrefix = "belay/"

// branchName is made of the title's first words, and enough of the id to be the session's own.
func branchName(s session.State) string {
	const most = 40
	isOther := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	name := branchPrefix
	for _, word := range strings.FieldsFunc(strings.ToLower(s.Title), isOther) {
		if len(name)+len(word) > most {
			break
		}
		name += word + "-"
	}
	return name + string(s.ID[:min(len(s.ID), 6)])
}

func (p *plan) findWork(ctx context.Context) (err error) {
	p.work, err = p.files.WorkOf(ctx, p.session)
	if err != nil {
		return err
	}
	same, err := p.files.Same(p.work.From, p.work.To)
	if err != nil {
		return err
	}
	if same && p.tip == "" {
		return fault.New(fault.Invalid, "%w: the session has changed no file.", ErrNothing)
	}
	p.baseFiles, err = p.files.AtCommit(ctx, p.project, p.baseCommit)
	return err
}

// addsToBranch reports whether the branch keeps its commits. If not, it is made anew on its base.
func (p *plan) addsToBranch(ctx context.Context) bool {
	switch {
	case p.tip == "" || git.IsAncestor(ctx, p.project, p.tip, p.baseCommit):
		return false
	case p.tip != p.last.Commit: // the user has committed to it
		return true
	case p.last.Provisional, p.last.Base != p.base:
		return false
	}
	onlyRewords := p.order.Message != "" && p.message() != p.last.Message && string(p.work.To) == p.last.Work
	return !onlyRewords && git.IsAncestor(ctx, p.project, p.baseCommit, p.tip)
}

func (p *plan) merge(ctx context.Context) (err error) {
	p.parent, p.sides = p.baseCommit, recording.Sides{Base: p.work.From, Mine: p.baseFiles, Theirs: p.work.To}
	if err := p.followUsersChanges(ctx); err != nil {
		return err
	}
	switch {
	case p.addsToBranch(ctx):
		p.parent, p.sides.Base = p.tip, snapshot.ID(p.last.Work)
		p.sides.Mine, err = p.files.AtCommit(ctx, p.project, p.tip)
		if err == nil && !git.IsAncestor(ctx, p.project, p.baseCommit, p.tip) {
			err = p.stayBehind(ctx)
		}
	case p.hasLanded(ctx):
		p.sides.Base = snapshot.ID(p.last.Work)
	}
	if err != nil {
		return err
	}
	p.merged, p.conflicts, err = p.files.Conflicts(ctx, p.sides)
	return err
}

// followUsersChanges adds to the files last shipped from what the user has changed in their folder
// since, which would otherwise be taken for new work.
func (p *plan) followUsersChanges(ctx context.Context) error {
	if p.last.Without == "" || p.last.Without == string(p.work.From) {
		return nil
	}
	sides := recording.Sides{Base: snapshot.ID(p.last.Without), Mine: snapshot.ID(p.last.Work), Theirs: p.work.From}
	followed, _, err := p.files.MergeWith(ctx, sides, func(string) recording.Choice { return recording.Mine })
	p.last.Work = string(followed)
	return err
}

// stayBehind measures the work from where the branch left its base. A branch with the user's
// commits is theirs to rebase.
func (p *plan) stayBehind(ctx context.Context) (err error) {
	p.behind = true
	p.baseCommit, err = git.Line(ctx, p.project, "merge-base", p.baseCommit, p.tip)
	if err != nil {
		return err
	}
	p.baseFiles, err = p.files.AtCommit(ctx, p.project, p.baseCommit)
	return err
}

// hasLanded reports whether the base has all that was shipped before, however it was merged.
func (p *plan) hasLanded(ctx context.Context) bool {
	if p.last.Work == "" {
		return false
	}
	if git.IsAncestor(ctx, p.project, p.last.Commit, p.baseCommit) {
		return true
	}
	merged, conflicts, err := p.files.Merge(ctx, p.work.From, p.baseFiles, snapshot.ID(p.last.Work))
	same, _ := p.files.Same(merged, p.baseFiles)
	return err == nil && len(conflicts) == 0 && same
}

func (p *plan) findCommits(ctx context.Context) (err error) {
	s := p.session
	head, others := p.work.Head, []string{s.Files.Start.Git.Head, p.parent}
	if p.sides.Base != p.work.From {
		others = append(others, p.last.AgentHead, p.last.Commit)
	}
	p.source = s.Workspace
	if s.Worktree.Removed { // its commits are only on the branch that was made of them
		p.source, head = p.project, s.Shipment.Commit
		others = append(others, s.Shipment.BaseCommit)
	}
	if head == "" {
		return nil
	}
	p.commits, err = git.Log(ctx, p.source, head, others...)
	if n := len(p.commits); s.Worktree.Removed && s.Shipment.Message != "" && n > 0 { // the last is Belay's own
		p.commits = p.commits[:n-1]
	}
	return err
}

// message returns that of the commit for what the agent left uncommitted.
func (p *plan) message() string {
	s := p.session
	if given := strings.TrimSpace(p.order.Message); given != "" {
		return given + "\n"
	}
	if p.parent != p.baseCommit && p.parent != "" && string(p.work.To) != p.last.Work {
		return cmp.Or(s.Turn.Asked, s.Title) + "\n" // it adds to a commit that has the title
	}
	if s.Shipment.Message != "" && s.Shipment.Revision == s.Goal.Revision {
		return s.Shipment.Message
	}
	return strings.TrimSpace(s.Title+"\n\n"+strings.TrimSpace(s.Progress.Summary)) + "\n"
}

// refusal says what keeps the plan from being carried out.
func (p *plan) refusal(ctx context.Context) error {
	if len(p.conflicts) > 0 {
		return fault.New(
			fault.Conflict,
			"The work conflicts with %s in %s. Either that branch has moved, or the work builds on changes of yours that "+
				"are not committed. Commit those, or let the agent resolve it.",
			cmp.Or(p.base, "its base"),
			view.ListConflicts(p.conflicts),
		)
	}
	if len(p.changedHooks) > 0 && p.order.Hooks == "" && !p.order.Unattended {
		return fault.New(fault.Conflict,
			"The agent has changed what Git would run with your rights: %s. Look at that, and then say whether to run "+
				"or skip the hooks.", strings.Join(p.changedHooks, ", "))
	}
	if !slices.Contains([]HookChoice{"", RunHooks, SkipHooks}, p.order.Hooks) {
		return fault.New(fault.Invalid, "Hooks can be run or skip, not %q.", string(p.order.Hooks))
	}
	if p.order.PullRequest {
		remote, err := forge.RemoteFor(ctx, p.project, p.base)
		if err != nil {
			return err
		}
		if strings.HasPrefix(p.base, branchPrefix) && git.Commit(ctx, p.project, remote.Name+"/"+p.base) == "" {
			return fault.New(
				fault.Conflict,
				"It builds on %s, which has not been pushed. Open that pull request first, or choose another base.",
				p.base,
			)
		}
	}
	return fault.CheckText("The commit's message", p.message(), maxMessage)
}

const maxMessage = 128 << 10
