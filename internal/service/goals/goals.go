// Package goals owns the operations on goals, proofs and reviews.
package goals

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"belay/internal/base/diag"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/host/workspace"
	"belay/internal/model/demo"
	"belay/internal/service/library"
	"belay/internal/service/recording"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/service/settings"
	"belay/internal/service/view"
	"belay/internal/store"
	"belay/internal/work/proof"
)

// Goals is the operations on a session's goal.
type Goals struct {
	store    *store.Store
	runner   *runner.Runner
	settings settings.Settings
	library  library.Library
	files    recording.Files
	sessions sessions.Sessions
}

// New returns the operations, with all that they use.
func New(
	db *store.Store, r *runner.Runner, s settings.Settings, l library.Library, f recording.Files,
	chats sessions.Sessions,
) Goals {
	return Goals{store: db, runner: r, settings: s, library: l, files: f, sessions: chats}
}

// IfRevision names the revision of the goal that the user was looking at.
type IfRevision struct {
	Revision int `json:"revision,omitempty" minimum:"0" doc:"If given, and the goal has changed since, nothing is done."`
}

// UserCommand is the decision to change a goal for the user.
func UserCommand(action goal.Action, seen IfRevision, terms goal.Terms) store.Decide {
	return func(s session.State) ([]event.Payload, error) {
		if terms.Protect != nil {
			if err := proof.ValidateProtect(*terms.Protect); err != nil {
				return nil, err
			}
		}
		return s.ChangeGoal(goal.Command{Action: action, By: goal.User, Revision: seen.Revision, Terms: terms})
	}
}

// NewGoal is the input of Goals.Start.
type NewGoal struct {
	runner.Work
	goal.Terms
	Attachments []sessions.Attachment `json:"attachments,omitempty" doc:"For the first round. Up to 10, of 20 MiB in all."`

	Worktree *bool `json:"worktree,omitempty" doc:"Work in a private copy of the workspace, apart from the user's files. Default, for a new session: if another is running in that folder."`
}

// Start sets a goal and begins work on it, in a new session if id is "".
func (o Goals) Start(ctx context.Context, id session.ID, in NewGoal) (view.Session, error) {
	apart := in.Worktree != nil && *in.Worktree
	if in.Worktree == nil {
		apart = o.wouldShareFolder(id, in.Workspace)
	}
	create := UserCommand(goal.Create, IfRevision{}, in.Terms)
	request := runner.Request{Work: in.Work, Session: id, CarriesGoal: true, InWorktree: apart, Change: create}
	if len(in.Attachments) == 0 {
		return o.runner.Start(ctx, request)
	}
	attached, err := o.sessions.Compose(id, sessions.Message{
		Work: in.Work, Text: "This goes with the goal.", Attachments: in.Attachments,
	})
	if err != nil {
		return view.Session{}, err
	}
	attached.WithGoal, request.HasImages = true, len(attached.Images) > 0
	request.Change = func(s session.State) ([]event.Payload, error) {
		created, err := create(s)
		return append(created, attached), err
	}
	return o.runner.Start(ctx, request)
}

// wouldShareFolder reports whether a session that has yet to begin would work beside
// a running one. Starting it reports whatever goes wrong here.
func (o Goals) wouldShareFolder(id session.ID, folder string) bool {
	if id != "" {
		s, err := o.store.State(id)
		if err != nil || !s.Blank() {
			return false
		}
		folder = s.Workspace
	}
	dir, err := workspace.Resolve(folder)
	if err != nil {
		return false
	}
	working, _ := o.store.WorkingIn(dir)
	return len(working) > 0
}

// Objective is the input of Goals.Classify.
type Objective struct {
	Objective string `json:"objective"`
}

// Size is the reply of Goals.Classify.
type Size struct {
	Class  goal.Class `json:"class" enum:"simple,write,research"`
	Rounds int        `json:"rounds"`
}

// Classify returns the class that an objective would get.
func (Goals) Classify(_ context.Context, in Objective) (Size, error) {
	class := goal.Classify(in.Objective)
	return Size{class, class.Rounds()}, nil
}

// Resumption is the input of Goals.Resume.
type Resumption struct {
	runner.Work
	IfRevision
	KnownFailures []string `json:"known_failures,omitempty" doc:"Further tests to leave out."`
}

// Resume goes on with a goal that is paused, blocked or interrupted. One that
// is complete is returned as it is, unless the examiner's findings are to go back to the agent.
func (o Goals) Resume(ctx context.Context, id session.ID, in Resumption) (view.Session, error) {
	s, err := o.store.State(id)
	if err != nil {
		return view.Session{}, err
	}
	if s.Goal.Phase == goal.Complete && !s.Goal.HasExaminerFindings() {
		return o.runner.View(ctx, id)
	}
	resume := UserCommand(goal.Resume, in.IfRevision, goal.Terms{KnownFailures: &in.KnownFailures})
	return o.runner.Start(ctx, runner.Request{Work: in.Work, Session: id, CarriesGoal: true, Change: resume})
}

// GoalEdit is the input of Goals.Edit.
type GoalEdit struct {
	IfRevision
	goal.Terms
}

// Edit changes a goal's terms. A running agent is told before its next step.
func (o Goals) Edit(_ context.Context, id session.ID, in GoalEdit) (view.Session, error) {
	cfg, _ := o.settings.Load() // resuming reports broken settings
	if err := o.settings.RequireUser(); err != nil {
		return view.Session{}, err
	}
	return o.runner.Steer(id, func(s session.State) ([]event.Payload, error) {
		changed, err := UserCommand(goal.Edit, in.IfRevision, in.Terms)(s)
		if err == nil && in.MaxCost != nil && s.Run.Model != "" {
			models, _ := o.settings.Relays(cfg, s.Run.Model, id) // or a model that is gone
			err = settings.CheckCostLimit(s.After(changed...), models)
		}
		return changed, err
	})
}

// Pause ends the session's stream and commands, and pauses its goal if that is
// active.
func (o Goals) Pause(_ context.Context, id session.ID, seen IfRevision) (view.Session, error) {
	return o.runner.Stop(id, runner.Pause(seen.Revision))
}

// Clear stops the work and removes the goal. The conversation stays.
func (o Goals) Clear(_ context.Context, id session.ID, seen IfRevision) (view.Session, error) {
	if err := o.settings.RequireUser(); err != nil {
		return view.Session{}, err
	}
	return o.runner.Stop(id, UserCommand(goal.Clear, seen, goal.Terms{}))
}

// Demo starts a goal on a sample project, with a scripted model.
func (o Goals) Demo(ctx context.Context) (view.Session, error) {
	sample, err := demo.Create()
	if err != nil {
		return view.Session{}, err
	}
	v, err := o.Start(ctx, "", NewGoal{
		Work:  runner.Work{Workspace: sample.Dir, Model: demo.ModelName, Permissions: permission.Auto},
		Terms: goal.Terms{Objective: &sample.Objective, Checks: &[]string{sample.Check}},
	})
	if err != nil {
		return v, errors.Join(err, os.RemoveAll(filepath.Dir(sample.Dir)))
	}
	return v, nil
}

// ResumeInterrupted goes on with the goals that a crash cut off, if the settings say
// so. Each gets the mode in the settings, never the one that its log names. One that
// cannot be resumed stays in sight as interrupted, and says why when the user tries.
func (o Goals) ResumeInterrupted(ctx context.Context) {
	if cfg, err := o.settings.Load(); err != nil || !cfg.Away.ResumeGoals {
		return
	}
	states, err := o.store.StatesWhere(func(e store.Entry) bool {
		return e.Listed && e.HasGoal && e.Status == listing.Interrupted
	})
	diag.Dropped("listing interrupted goals", err)
	for _, s := range states {
		if ctx.Err() == nil && s.Run.Model != "" { // else no model has ever worked on it
			_, err := o.Resume(ctx, s.ID, Resumption{IfRevision: IfRevision{s.Goal.Revision}})
			diag.Dropped("resuming an interrupted goal", err)
		}
	}
}
