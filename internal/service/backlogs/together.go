package backlogs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"belay/internal/base/diag"
	"belay/internal/core/backlog"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/host/git"
	"belay/internal/host/snapshot"
	"belay/internal/service/view"
	"belay/internal/work/proof"
)

// checkTogether finds out which proven branches can land together, unless that is known.
func (r *run) checkTogether(ctx context.Context) {
	v, err := r.show(ctx, r.project)
	if err != nil || v.Together != nil {
		diag.Dropped("reading a backlog", err)
		return
	}
	t := &trial{run: r, base: baseOf(ctx, r.project, r.base)}
	found := &backlog.Together{
		Base: t.base.Head, Commits: map[backlog.ID]string{}, Landing: []backlog.ID{}, Clashes: []backlog.Clash{},
	}
	for _, item := range v.Items {
		if item.CanLand() {
			found.Commits[item.ID] = item.Commit
		}
	}
	if len(found.Commits) == 0 {
		return
	}
	store := func(change func(*backlog.Run)) {
		diag.Dropped("recording which branches work together", r.use.Store.ChangeBacklogRun(r.project, change))
	}
	store(func(run *backlog.Run) { run.Checking = true })
	if err := t.find(ctx, v.Items, found); err != nil {
		found.Problem, found.Landing = err.Error(), []backlog.ID{}
	}
	if ctx.Err() == nil {
		store(func(run *backlog.Run) { run.Together = found })
	}
}

// A trial merges branches among snapshots, and runs their checks in scratch copies.
type trial struct {
	*run
	base      event.Git
	baseFiles snapshot.ID
	checker   proof.Runner
}

// A piece is one branch's own change.
type piece struct {
	id       backlog.ID
	needs    *piece // the branch that it is on top of, if that is among them
	from, to snapshot.ID
	goal     goal.Goal
}

func (t *trial) find(ctx context.Context, items []view.BacklogItem, found *backlog.Together) error {
	pieces, err := t.prepare(ctx, items)
	if err != nil {
		return err
	}
	pieces, err = t.thoseThatMerge(ctx, pieces, found)
	if err != nil {
		return err
	}
	// Each pass but the last sets aside the first branch with which the checks fail.
	for len(pieces) > 0 {
		why, err := t.fails(ctx, pieces)
		if err != nil || why == "" {
			for _, p := range pieces {
				found.Landing = append(found.Landing, p.id)
			}
			return err
		}
		count, why, err := t.shortestFailing(ctx, pieces, nil, why)
		if err != nil {
			return err
		}
		clash, err := t.blame(ctx, pieces[:count-1], pieces[count-1], why)
		if err != nil {
			return err
		}
		pieces = setAside(pieces, clash, found)
	}
	return nil
}

func (t *trial) prepare(ctx context.Context, items []view.BacklogItem) (pieces []*piece, err error) {
	t.baseFiles, err = t.use.Files.AtCommit(ctx, t.project, t.base.Head)
	if err != nil {
		return nil, err
	}
	t.checker, err = t.use.Runner.Checker(ctx, session.State{Workspace: t.project}, t.work.Permissions)
	if err != nil {
		return nil, err
	}
	byBranch := map[string]*piece{}
	for _, item := range inOrderOfNeed(items) {
		s := t.use.Store.Salvage(item.SessionID)
		p := &piece{id: item.ID, needs: byBranch[s.Shipment.Base], goal: s.Goal}
		start := s.Shipment.BaseCommit
		if p.needs == nil { // it brings along all that the base lacks
			start, err = git.Line(ctx, t.project, "merge-base", t.base.Head, item.Commit)
		}
		p.from = t.baseFiles
		if err == nil && start != t.base.Head {
			p.from, err = t.use.Files.AtCommit(ctx, t.project, start)
		}
		if err == nil {
			p.to, err = t.use.Files.AtCommit(ctx, t.project, item.Commit)
		}
		if err != nil {
			return nil, err
		}
		byBranch[item.Branch], pieces = p, append(pieces, p)
	}
	return pieces, nil
}

// inOrderOfNeed returns the items that can land, each after the one that it builds on.
func inOrderOfNeed(items []view.BacklogItem) (ordered []view.BacklogItem) {
	left := map[backlog.ID]view.BacklogItem{}
	for _, item := range items {
		if item.CanLand() {
			left[item.ID] = item
		}
	}
	var add func(backlog.ID)
	add = func(id backlog.ID) {
		if item, isLeft := left[id]; isLeft {
			delete(left, id)
			add(item.After)
			ordered = append(ordered, item)
		}
	}
	for _, item := range items {
		add(item.ID)
	}
	return ordered
}

// thoseThatMerge sets aside each branch whose lines conflict with those before it.
func (t *trial) thoseThatMerge(ctx context.Context, pieces []*piece, found *backlog.Together) ([]*piece, error) {
	files := t.baseFiles
	for at := 0; at < len(pieces); {
		p := pieces[at]
		merged, conflicts, err := t.use.Files.Merge(ctx, p.from, files, p.to)
		if err != nil {
			return nil, err
		}
		if len(conflicts) == 0 {
			files, at = merged, at+1
			continue
		}
		clash := backlog.Clash{Item: p.id, Why: "Their changes to " + conflicts[0].Path + " conflict."}
		clash.With, err = t.conflictsWith(ctx, pieces[:at], p)
		if err != nil {
			return nil, err
		}
		pieces = setAside(pieces, clash, found)
	}
	return pieces, nil
}

// conflictsWith returns the branch with which another stops merging, or "" if that is the base.
func (t *trial) conflictsWith(ctx context.Context, before []*piece, p *piece) (backlog.ID, error) {
	var failure error
	count := sort.Search(len(before), func(count int) bool {
		_, clean, err := t.merge(ctx, withNeeds(before[:count], p))
		failure = errors.Join(failure, err)
		return !clean
	})
	if count == 0 {
		return "", failure
	}
	return before[count-1].id, failure
}

// withNeeds returns some pieces, and after them one more with all that it needs.
func withNeeds(pieces []*piece, last *piece) []*piece {
	if last == nil || slices.Contains(pieces, last) {
		return slices.Clip(pieces)
	}
	return append(withNeeds(pieces, last.needs), last)
}

// setAside notes a clash, and returns the pieces without its branch or any that is on top of it.
func setAside(pieces []*piece, clash backlog.Clash, found *backlog.Together) []*piece {
	found.Clashes = append(found.Clashes, clash)
	gone := map[backlog.ID]bool{clash.Item: true}
	return slices.DeleteFunc(slices.Clone(pieces), func(p *piece) bool {
		if p.needs != nil && gone[p.needs.id] {
			gone[p.id] = true
			found.Clashes = append(found.Clashes, backlog.Clash{
				Item: p.id, With: clash.With, Why: "It builds on a branch that cannot land.",
			})
		}
		return gone[p.id]
	})
}

func (t *trial) merge(ctx context.Context, pieces []*piece) (_ snapshot.ID, clean bool, _ error) {
	files := t.baseFiles
	for _, p := range pieces {
		merged, conflicts, err := t.use.Files.Merge(ctx, p.from, files, p.to)
		if err != nil || len(conflicts) > 0 {
			return "", false, err
		}
		files = merged
	}
	return files, true, nil
}

// fails runs all the checks of some branches on their merge, and says what failed, or "".
func (t *trial) fails(ctx context.Context, pieces []*piece) (why string, _ error) {
	files, clean, err := t.merge(ctx, pieces)
	if err != nil || !clean {
		return "Their changes conflict.", err
	}
	var all goal.Goal
	for _, p := range pieces {
		all.KnownFailures = append(all.KnownFailures, p.goal.KnownFailures...)
		for _, check := range p.goal.Checks {
			if !slices.Contains(all.Checks, check) {
				all.Checks = append(all.Checks, check)
			}
		}
	}
	results, err := t.checker.RunOn(ctx, t.use.Files.Store, files, all)
	for _, result := range results.Summaries() {
		if result.Outcome == event.CheckPassed {
			continue
		}
		why = fmt.Sprintf("`%s` %s", result.Command, result.Describe())
		if failures := event.Failures([]event.CheckResult{result}); failures != nil {
			why += ": " + strings.Join(failures[:min(len(failures), 3)], ", ")
		}
		return why + ".", err
	}
	return "", err
}

// shortestFailing halves its way to the fewest of the pieces with which the checks fail, given why
// they do with all. If last is not nil it is always there, and the answer may be none.
func (t *trial) shortestFailing(
	ctx context.Context, pieces []*piece, last *piece, why string,
) (count int, _ string, failure error) {
	count = sort.Search(len(pieces), func(count int) bool {
		chosen := withNeeds(pieces[:count], last)
		if len(chosen) == 0 || failure != nil {
			return false
		}
		var found string
		found, failure = t.fails(ctx, chosen)
		why = cmp.Or(found, why)
		return found != ""
	})
	return count, why, failure
}

// blame finds the branch, of those before it, with which one fails.
func (t *trial) blame(ctx context.Context, before []*piece, p *piece, why string) (backlog.Clash, error) {
	count, why, err := t.shortestFailing(ctx, before, p, why)
	clash := backlog.Clash{Item: p.id, Why: why}
	if count > 0 {
		clash.With = before[count-1].id
	}
	return clash, err
}
