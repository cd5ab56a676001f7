package files

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/host/gitstate"
	"belay/internal/host/snapshot"
	"belay/internal/service/recording"
	"belay/internal/service/view"
)

// RestoreOrder is the input of Checkpoints.Restore.
type RestoreOrder struct {
	Consent
	Paths   []string   `json:"paths,omitempty" doc:"Only these files and folders, relative to the workspace. .git stands for Git's state. A file that is named is restored whoever changed it."`
	All     bool       `json:"all,omitempty" doc:"Also restore the files that someone other than the agent has changed."`
	Session session.ID `json:"session,omitempty" doc:"The session to record it in, which must work in the same folder. Default: the checkpoint's own."`
}

// gitStep is the path of the one step that stands for all changes to Git's state.
const gitStep = ".git"

// Restore undoes what the agent has done to files and to Git since a checkpoint, or
// previews that.
func (o Checkpoints) Restore(ctx context.Context, at session.Moment, in RestoreOrder) (view.Restoration, error) {
	c, owner, err := o.mustResolve(ctx, at)
	if err != nil {
		return view.Restoration{}, err
	}
	if err := recording.RequireFiles(c); err != nil {
		return view.Restoration{}, err
	}
	s := owner
	if in.Session != "" && in.Session != s.ID {
		s, err = o.store.State(in.Session)
		if err != nil {
			return view.Restoration{}, err
		}
		if s.Workspace != c.Workspace {
			return view.Restoration{}, fault.New(fault.Invalid,
				"Session %s does not work in %s, the checkpoint's folder.", s.ID, c.Workspace)
		}
	}
	r := restoring{files: o.files, from: c, all: in.All}
	for _, name := range in.Paths {
		r.only = append(r.only, path.Clean(filepath.ToSlash(name)))
	}
	v, err := o.rewrite(ctx, rewriting{
		Consent: in.Consent, session: s, dir: c.Workspace, what: fmt.Sprintf("restoring %q", c.Title),
		plan: func(current event.Snapshot) (rewritePlan, error) {
			t, err := r.files.TrailFrom(c, owner, s, current)
			if err != nil {
				return rewritePlan{}, err
			}
			return r.plan(ctx, t)
		},
	})
	if err == nil && v.Done && c.Workspace == owner.Worktree.Source {
		err = o.recordUnapplied(context.WithoutCancel(ctx), owner, c)
	}
	return v, err
}

// restoring works out a restore.
type restoring struct {
	files recording.Files
	from  event.Checkpoint
	only  []string
	all   bool
}

func (r restoring) plan(ctx context.Context, t recording.Trail) (p rewritePlan, err error) {
	p.target = snapshot.ID(r.from.Snapshot)
	onlyFiles := slices.DeleteFunc(slices.Clone(r.only), func(name string) bool { return name == gitStep })
	if len(r.only) == 0 || len(onlyFiles) > 0 {
		p, err = r.planFiles(ctx, t, onlyFiles)
		if err != nil {
			return p, err
		}
	}
	wantsGit := len(r.only) == 0 || slices.Contains(r.only, gitStep) || slices.Contains(r.only, ".")
	if !wantsGit || t[0].Reserve.Git == "" {
		return p, nil
	}
	p.git, err = gitstate.PlanRestore(ctx, r.files.Store, gitstate.Request{
		Workspace: r.from.Workspace, ByOthers: r.files.OthersGit(t), IsNew: r.lacks,
		Current: snapshot.ID(t[len(t)-1].Reserve.Git), Target: snapshot.ID(t[0].Reserve.Git),
	})
	p.emptied = r.foldersOf(p.git.Removed())
	return p, err
}

func (r restoring) planFiles(ctx context.Context, t recording.Trail, only []string) (p rewritePlan, err error) {
	p.target = snapshot.ID(r.from.Snapshot)
	p.theirs, err = r.files.OthersFiles(ctx, t)
	if err != nil {
		return p, err
	}
	exact, err := r.planWith(ctx, t, only, nil)
	if err != nil || r.all || len(p.theirs) == 0 {
		p.files = exact
		return p, err
	}
	p.kept = maps.Clone(p.theirs)
	p.files, err = r.planWith(ctx, t, only, p.kept)
	if err != nil {
		return p, err
	}
	planned := map[string]bool{}
	for _, step := range p.files.Steps {
		planned[step.Path] = true
	}
	for _, step := range exact.Steps {
		switch {
		case p.theirs[step.Path] == "" || planned[step.Path]:
		case slices.Contains(only, step.Path):
			delete(p.kept, step.Path)
		default:
			p.spared = append(p.spared, step)
		}
	}
	if len(p.kept) < len(p.theirs) {
		p.files, err = r.planWith(ctx, t, only, p.kept)
	}
	return p, err
}

// planWith plans for the checkpoint's files, but with each of kept as its snapshot has it.
func (r restoring) planWith(
	ctx context.Context, t recording.Trail, only []string, kept map[string]snapshot.ID,
) (_ snapshot.Plan, err error) {
	paths := map[snapshot.ID][]string{}
	for name, id := range kept {
		paths[id] = append(paths[id], name)
	}
	target := snapshot.ID(t[0].Whole())
	for _, id := range slices.Sorted(maps.Keys(paths)) {
		target, err = r.files.Sparing(ctx, target, id, paths[id])
		if err != nil {
			return snapshot.Plan{}, err
		}
	}
	return r.files.PlanRestore(snapshot.ID(t[len(t)-1].Whole()), target, only)
}

// lacks reports whether the checkpoint surely had nothing at a path.
func (r restoring) lacks(path string) bool {
	lacks, err := r.files.Lacks(snapshot.ID(r.from.Files().Whole()), path)
	return lacks && err == nil
}

// foldersOf returns, innermost first, the folders above some paths that the
// checkpoint lacks.
func (r restoring) foldersOf(paths []string) []string {
	var folders []string
	for _, name := range paths {
		for folder := path.Dir(name); folder != "." && r.lacks(folder); folder = path.Dir(folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}
