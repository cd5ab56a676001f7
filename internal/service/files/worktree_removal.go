package files

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"belay/internal/base/diag"
	"belay/internal/base/disk"
	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/question"
	"belay/internal/core/session"
	"belay/internal/host/replica"
	"belay/internal/host/snapshot"
	"belay/internal/service/runner"
	"belay/internal/service/view"
	"belay/internal/store"
)

// Removal is what removing a worktree would cost.
type Removal struct {
	Workspace   string         `json:"workspace" doc:"The worktree's folder, from which to fetch or copy."`
	Losses      []replica.Loss `json:"losses" doc:"What neither its last checkpoint nor the user's folder would have."`
	Fingerprint string         `json:"fingerprint" doc:"Of the losses."`

	last event.Snapshot // of its files; zero if none can be taken
}

// RemovalOrder is the input of Checkpoints.RemoveWorktree.
type RemovalOrder struct {
	Force    bool   `query:"force" doc:"Remove it even if something is lost."`
	Expected string `query:"expected" doc:"The preview's fingerprint. If the losses have changed, nothing is done."`
}

// PreviewRemoval lists what only a session's worktree has.
func (o Checkpoints) PreviewRemoval(ctx context.Context, id session.ID) (Removal, error) {
	s, err := o.inWorktree(id)
	if err != nil {
		return Removal{}, err
	}
	return o.planRemoval(ctx, s)
}

func (o Checkpoints) planRemoval(ctx context.Context, s session.State) (Removal, error) {
	plan := Removal{Workspace: s.Workspace}
	var kept []string
	// With no snapshot, as on a full disk, every changed file is listed.
	last, err := o.files.Look(ctx, s.Workspace, event.OnRequest)
	if err == nil {
		plan.last = last
		kept, err = o.files.Paths(snapshot.ID(last.ID))
		if err != nil {
			return Removal{}, err
		}
	}
	losses, err := replica.Losses(ctx, s.Worktree.Dir, s.Worktree.Source, s.Workspace, kept)
	plan.Losses = append([]replica.Loss{}, losses...)
	plan.Fingerprint = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", losses)))
	return plan, err
}

// allowedRemoval refuses a removal that would lose more than the order accepts.
func (o Checkpoints) allowedRemoval(ctx context.Context, s session.State, in RemovalOrder) (Removal, error) {
	plan, err := o.planRemoval(ctx, s)
	switch {
	case err != nil || len(plan.Losses) == 0:
		return plan, err
	case !in.Force:
		const text = "The worktree was not removed, since nothing else has these:\n%s" +
			"Fetch or copy what you want from %s. To lose them: belay worktree remove --force %s"
		return plan, fault.New(fault.Conflict, text, listLosses(plan.Losses), s.Workspace, s.ID)
	case in.Expected != "" && in.Expected != plan.Fingerprint:
		return plan, fault.New(fault.Stale, "The worktree has changed since the preview. Nothing was done; look again.")
	}
	return plan, nil
}

func listLosses(losses []replica.Loss) string {
	var list strings.Builder
	for _, loss := range losses {
		fmt.Fprintf(&list, "  %-10s %s", loss.Kind, loss.Name)
		if loss.Detail != "" {
			fmt.Fprintf(&list, " (%s)", loss.Detail)
		}
		list.WriteString("\n")
	}
	return list.String()
}

// RemoveWorktree deletes a session's worktree. Its last files are kept as a
// checkpoint, which can be forked. A refusal changes nothing.
func (o Checkpoints) RemoveWorktree(ctx context.Context, id session.ID, in RemovalOrder) (view.Session, error) {
	if err := o.settings.RequireUser(); err != nil {
		return view.Session{}, err
	}
	s, err := o.inWorktree(id)
	if err != nil {
		return view.Session{}, err
	}
	if err := o.store.RequireIdle(s.Workspace); err != nil {
		return view.Session{}, err
	}
	if err := o.removeIdle(ctx, s, in); err != nil {
		return view.Session{}, err
	}
	return o.runner.View(ctx, id)
}

// FreeShipped removes the worktree of a session whose work is on a branch, unless it has more
// than commits that would be lost.
func (o Checkpoints) FreeShipped(ctx context.Context, id session.ID) error {
	s, err := o.store.State(id)
	if err != nil || s.Worktree.Dir == "" {
		return err
	}
	if s.Worktree.Removed {
		return o.finishRemoval(s.Worktree.Dir)
	}
	plan, err := o.planRemoval(ctx, s)
	isOther := func(loss replica.Loss) bool {
		return loss.Kind != replica.LostBranch && loss.Kind != replica.LostCommits
	}
	if err != nil || slices.ContainsFunc(plan.Losses, isOther) {
		return err
	}
	return o.removeIdle(ctx, s, RemovalOrder{Force: true, Expected: plan.Fingerprint})
}

// PutAway removes a session's worktree, and then archives the session. Its last files can
// still be forked, applied and shipped.
func (o Checkpoints) PutAway(ctx context.Context, id session.ID, in RemovalOrder) error {
	s, err := o.store.State(id)
	if err == nil && s.Worktree.Dir != "" && !s.Worktree.Removed {
		_, err = o.RemoveWorktree(ctx, id, in)
	}
	if err != nil || s.Archived {
		return err
	}
	_, err = o.store.Update(id, func(s session.State) ([]event.Payload, error) {
		return append(s.ChangeQuestions(question.Question.Withdraw), event.Archive{Archived: true}), nil
	})
	return err
}

// BringBack makes a session's worktree again with its last files, if it has been removed.
func (o Checkpoints) BringBack(ctx context.Context, id session.ID) error {
	s, err := o.store.State(id)
	if err != nil || !s.Worktree.Removed {
		return err
	}
	lock, err := o.store.Own(id)
	if err != nil {
		return err
	}
	defer lock.Close()
	last, err := o.files.Outgoing(ctx, s)
	if err != nil {
		return err
	}
	pinned, err := o.library.Pinned(s.Context.Pin().Pin)
	if err != nil {
		return err
	}
	if err := o.finishRemoval(s.Worktree.Dir); err != nil {
		return err
	}
	plan := replica.Plan{Commands: goal.Commands(s.Goal.Checks)}
	plan.Shell.Dir = s.Project()
	files := event.Snapshot{ID: string(last), Occasion: event.OnRequest, Git: s.Files.Latest.Git}
	made, err := o.files.MakeWorktree(ctx, id, plan, files)
	if err != nil {
		return err
	}
	diag.Dropped("copying instructions", pinned.CopyIgnored(s.Project(), made.Workspace))
	tree := made.Event
	tree.Base, tree.Applied = s.Worktree.Base, s.Worktree.Applied
	tree.Setup, tree.Workspace = pinned.Project.Worktree.Setup, made.Workspace
	if _, err := o.store.Update(id, store.Appending(tree)); err != nil {
		return err
	}
	return o.files.Record(ctx, id, made.Files)
}

func (o Checkpoints) removeIdle(ctx context.Context, s session.State, in RemovalOrder) error {
	users, err := o.usersOf(s.Worktree.Dir)
	if err != nil {
		return err
	}
	for _, user := range users { // so that no process starts work between the look and the removal
		lock, err := o.store.Own(user.ID)
		if err != nil {
			return err
		}
		defer lock.Close()
	}
	if _, err := o.allowedRemoval(ctx, s, in); err != nil {
		return err
	}
	for _, user := range users {
		o.runner.Release(user.ID, runner.Finished)
	}
	o.servers.CloseIn(s.Workspace)
	// A background job may have written more before it ended.
	plan, err := o.allowedRemoval(ctx, s, in)
	if err != nil {
		return err
	}
	if plan.last.ID != "" {
		removing := rewriting{session: s, dir: s.Workspace, what: "removing the worktree"}
		if _, err := o.saveUndo(ctx, removing, plan.last); err != nil {
			return err
		}
	}
	final, _ := o.files.Outgoing(ctx, s) // without it, the work can only be forked
	// The logs come first. After a crash the other way round, they would name neither a folder nor its last files.
	for _, user := range users {
		user.Worktree.Removed, user.Worktree.Final = true, string(final)
		if _, err := o.store.Update(user.ID, store.Appending(user.Worktree)); err != nil {
			return err
		}
	}
	err = replica.Remove(s.Worktree.Dir)
	if err != nil && disk.Exists(s.Worktree.Dir) { // it is whole, and still theirs
		for _, user := range users {
			_, undone := o.store.Update(user.ID, store.Appending(user.Worktree))
			err = errors.Join(err, undone)
		}
	}
	return err
}

func (o Checkpoints) usersOf(worktree string) ([]session.State, error) {
	return o.store.StatesWhere(func(e store.Entry) bool { return e.Worktree == worktree })
}

// finishRemoval removes a worktree that a crash has left, if the log of each session in it has it removed.
func (o Checkpoints) finishRemoval(dir string) error {
	users, err := o.usersOf(dir)
	inUse := slices.ContainsFunc(users, func(s session.State) bool { return !s.Worktree.Removed })
	if err != nil || len(users) == 0 || inUse {
		return err
	}
	return replica.Remove(dir)
}

// orphanAge is how long a worktree may wait for its session to be stored.
const orphanAge = time.Hour

// cleanWorktrees removes the worktrees that no session has. It returns those that it
// leaves since they hold work, as they can once a log is damaged or lost.
func (o Checkpoints) cleanWorktrees(ctx context.Context) (left []string, err error) {
	parent := o.store.Worktrees()
	entries, err := os.ReadDir(parent)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	all, err := o.store.Entries()
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		if !isOrphan(entry, all) {
			if err := o.finishRemoval(dir); err != nil {
				return nil, err
			}
			continue
		}
		losses, err := replica.Losses(ctx, dir, "", "", nil)
		if err != nil {
			return nil, err
		}
		if len(losses) > 0 {
			left = append(left, dir)
		} else if err := replica.Remove(dir); err != nil {
			return nil, err
		}
	}
	return left, replica.Clean(parent)
}

func isOrphan(entry os.DirEntry, all []store.Entry) bool {
	// By name, since the home may have been moved.
	used := slices.ContainsFunc(all, func(s store.Entry) bool {
		return string(s.ID) == entry.Name() || filepath.Base(s.Worktree) == entry.Name()
	})
	if used || !entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
		return false
	}
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > orphanAge
}
