package backlogs

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"belay/internal/core/event"
	"belay/internal/core/listing"
	"belay/internal/host/git"
	"belay/internal/host/workspace"
	"belay/internal/service/view"
)

// Get returns a project's backlog, with where each goal stands.
func (o Backlogs) Get(ctx context.Context, in ProjectFolder) (view.Backlog, error) {
	dir, err := workspace.Resolve(in.Workspace)
	if err != nil {
		return view.Backlog{}, err
	}
	return o.show(ctx, dir)
}

func (o Backlogs) show(ctx context.Context, project string) (view.Backlog, error) {
	facts := view.BacklogFacts{Project: project, Running: o.use.Store.BacklogOwned(project)}
	var err error
	facts.Run, _, err = o.use.Store.BacklogRun(project)
	if err != nil {
		return view.Backlog{}, err
	}
	items, err := o.use.Store.Backlog(project)
	if err != nil {
		return view.Backlog{}, err
	}
	for _, item := range items {
		known := view.ItemFacts{Item: item}
		known.Session, known.Running, known.Found = o.sessionOf(item)
		if !known.Found && item.Earlier != "" {
			known.Shipment = o.use.Store.Salvage(item.Earlier).Shipment
		} else {
			known.Shipment = known.Session.Shipment
		}
		facts.Items = append(facts.Items, known)
	}
	if base := baseOf(ctx, project, facts.Run.Base); base.Head != "" {
		facts.Base = base
		facts.Branches, err = git.Branches(ctx, project, "")
		if err != nil {
			return view.Backlog{}, err
		}
		facts.Merged, err = git.Branches(ctx, project, base.Head)
	}
	return view.OfBacklog(facts), err
}

// baseOf returns a branch with its commit or, if it is gone, those that the user has checked out.
func baseOf(ctx context.Context, project, branch string) event.Git {
	current, head := git.Head(ctx, project)
	if head == "" || branch == current {
		return event.Git{Branch: current, Head: head}
	}
	if tip := git.Tip(ctx, project, branch); tip != "" {
		return event.Git{Branch: branch, Head: tip}
	}
	return event.Git{Branch: current, Head: head}
}

// BacklogList is the reply of Backlogs.List.
type BacklogList struct {
	Backlogs []BacklogSummary `json:"backlogs"`
}

// BacklogSummary is a backlog as one line of a list.
type BacklogSummary struct {
	Workspace listing.Workspace `json:"workspace"`
	Goals     int               `json:"goals"`
	Begun     int               `json:"begun"`
	Running   bool              `json:"running"`
	LastRun   time.Time         `json:"last_run,omitzero" doc:"When its latest run ended or, if that has not, began."`
}

// List returns the projects that have a backlog.
func (o Backlogs) List(context.Context) (BacklogList, error) {
	list := BacklogList{Backlogs: []BacklogSummary{}}
	projects, err := o.use.Store.BacklogProjects()
	if err != nil {
		return list, err
	}
	for _, project := range projects {
		items, err := o.use.Store.Backlog(project)
		if err != nil {
			return list, err
		}
		run, _, err := o.use.Store.BacklogRun(project)
		if err != nil {
			return list, err
		}
		line := BacklogSummary{
			Workspace: listing.Workspace{Path: project, Name: filepath.Base(project)}, Goals: len(items),
			Running: o.use.Store.BacklogOwned(project), LastRun: cmp.Or(run.Ended, run.Began),
		}
		for _, item := range items {
			if item.Begun() {
				line.Begun++
			}
		}
		list.Backlogs = append(list.Backlogs, line)
	}
	return list, nil
}
