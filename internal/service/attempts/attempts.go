// Package attempts owns running one goal several times apart, and choosing among the results.
package attempts

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"belay/internal/base/background"
	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/session"
	"belay/internal/host/snapshot"
	"belay/internal/host/workspace"
	"belay/internal/service/files"
	"belay/internal/service/goals"
	"belay/internal/service/recording"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/service/settings"
	"belay/internal/service/view"
	"belay/internal/store"
	"belay/internal/work/agent"
)

// Most is how many attempts a goal can have.
const Most = 8

// Services are what attempts use.
type Services struct {
	Store       *store.Store
	Runner      *runner.Runner
	Settings    settings.Settings
	Files       recording.Files
	Sessions    sessions.Sessions
	Checkpoints files.Checkpoints
	Tasks       *background.Tasks
}

// Attempts is the operations on attempts.
type Attempts struct {
	use    Services
	taking *sync.Mutex // so that one is not cleaned up just as it is taken
}

// New returns the operations.
func New(s Services) Attempts { return Attempts{s, &sync.Mutex{}} }

// NewAttempts is the input of Attempts.Start.
type NewAttempts struct {
	runner.Work
	goal.Terms
	Attempts int `json:"attempts" doc:"From 2 to 8. They share the limits on cost and tokens. A pool's members take turns."`
}

// AttemptSet is the attempts at one goal, side by side. Its own fields are those of the one that
// was taken or, with none, of the first.
type AttemptSet struct {
	view.Session
	Attempts []AttemptRow `json:"attempts"`
	Compared bool         `json:"compared"`
}

// AttemptRow is one attempt.
type AttemptRow struct {
	SessionID session.ID     `json:"session_id"`
	Number    int            `json:"number"`
	Model     string         `json:"model"`
	Status    listing.Status `json:"status" enum:"idle,running,waiting,needs_you,interrupted,paused,blocked,complete"`
	Detail    string         `json:"detail"`
	Verdict   *goal.Verdict  `json:"verdict" enum:"proven,unproven"`
	Summary   string         `json:"summary,omitempty" doc:"The model's account."`

	Fixed   int      `json:"fixed" doc:"How many tests fail on the old code and pass on its."`
	Passes  int      `json:"passes" doc:"How many of all attempts' new tests its code passes."`
	Tests   int      `json:"tests" doc:"How many there are; 0 until they are compared."`
	Changed int      `json:"changed" doc:"Files."`
	Added   int      `json:"added" doc:"Lines."`
	Removed int      `json:"removed"`
	Cost    *float64 `json:"cost,omitempty"`

	Recommended bool `json:"recommended"`
	Taken       bool `json:"taken"`
	Kept        bool `json:"kept" doc:"Another was taken, but its worktree holds what nothing else has."`
}

// Start begins every attempt in a worktree of its own. Once all have ended, they are compared, and the best is taken.
func (o Attempts) Start(ctx context.Context, in NewAttempts) (AttemptSet, error) {
	if in.Attempts < 2 || in.Attempts > Most {
		return AttemptSet{}, fault.New(fault.Invalid, "A goal can have from 2 to %d attempts.", Most)
	}
	create := goals.UserCommand(goal.Create, goals.IfRevision{}, in.Terms)
	created, err := create(session.State{})
	if err != nil {
		return AttemptSet{}, err
	}
	cfg, err := o.use.Settings.Load()
	if err != nil {
		return AttemptSet{}, err
	}
	limits := session.State{}.After(created...).Goal.Budget
	limits.Ceiling = goal.Ceiling(cfg.Ceiling)
	from, err := o.startingPoint(ctx, in.Workspace)
	if err != nil {
		return AttemptSet{}, err
	}
	var set event.Attempt
	for range in.Attempts {
		set.Sessions = append(set.Sessions, string(session.NewID()))
	}
	request := runner.Request{
		Work:        in.Work,
		CarriesGoal: true,
		InWorktree:  true,
		From:        from,
		Shared:      agent.NewSharedBudget("the attempts", limits),
		Change: func(s session.State) ([]event.Payload, error) {
			created, err := create(s)
			return append(created, set), err
		},
	}
	members := cfg.Pools[strings.TrimPrefix(cmp.Or(in.Model, cfg.Model), "pool:")].Models
	for i, id := range set.Sessions {
		if len(members) > 0 {
			request.Model = members[i%len(members)]
		}
		request.NewSession = session.ID(id)
		if _, err := o.use.Runner.Start(ctx, request); err != nil {
			for _, begun := range set.Sessions[:i] {
				_, stopErr := o.use.Runner.Stop(session.ID(begun), runner.Pause(0))
				err = errors.Join(
					err,
					stopErr,
					o.use.Checkpoints.PutAway(
						context.WithoutCancel(ctx),
						session.ID(begun),
						files.RemovalOrder{Force: true},
					),
				)
			}
			return AttemptSet{}, err
		}
	}
	first := session.ID(set.Sessions[0])
	o.use.Tasks.Go(func(ctx context.Context) {
		for _, id := range set.Sessions {
			o.use.Runner.Await(ctx, session.ID(id), runner.Closed)
		}
		if err := o.takeBest(ctx, first, CompareOrder{in.Permissions}); err != nil && ctx.Err() == nil {
			caution := event.Caution{Text: "The attempts could not be compared: " + err.Error()}
			_, err = o.use.Store.Update(first, store.Appending(caution))
			diag.Dropped("recording that attempts could not be compared", err)
		}
	})
	return o.Get(ctx, first)
}

// startingPoint is the folder as it is now, so that all begin alike.
func (o Attempts) startingPoint(ctx context.Context, folder string) (*runner.StartingPoint, error) {
	dir, err := workspace.Resolve(folder)
	if err != nil {
		return nil, err
	}
	now, err := o.use.Files.Look(ctx, dir, event.AtRunStart)
	id := snapshot.ID(now.ID)
	return &runner.StartingPoint{Base: id, BaseGit: now.Git, Files: id, Head: now.Git.Head}, err
}

// siblings returns the attempts that a session is one of, but for any that was deleted.
func (o Attempts) siblings(id session.ID) (all []session.State, _ error) {
	s, err := o.use.Store.State(id)
	if err != nil {
		return nil, err
	}
	if s.Attempt.Sessions == nil {
		return nil, fault.New(fault.Invalid, "Session %s is not one of several attempts.", id)
	}
	for _, sibling := range s.Attempt.Sessions {
		if other := o.use.Store.Salvage(session.ID(sibling)); other.Seq > 0 {
			all = append(all, other)
		}
	}
	return all, nil
}

// Get returns the attempts that a session is one of.
func (o Attempts) Get(ctx context.Context, id session.ID) (set AttemptSet, _ error) {
	all, err := o.siblings(id)
	if err != nil {
		return set, err
	}
	shown := all[0].ID
	for _, s := range all {
		row := o.row(ctx, s)
		if row.Taken {
			shown = s.ID
		}
		set.Attempts, set.Compared = append(set.Attempts, row), set.Compared || s.Attempt.Compared
	}
	set.Session, err = o.use.Sessions.Get(ctx, shown)
	return set, err
}

func (o Attempts) row(ctx context.Context, s session.State) AttemptRow {
	line, a := listing.Summarise(s, o.use.Store.Owned(s.ID)), s.Attempt
	row := AttemptRow{
		SessionID: s.ID, Number: slices.Index(a.Sessions, string(s.ID)) + 1, Model: s.Run.Model,
		Status: line.Status, Detail: line.Detail, Verdict: s.Goal.Verdict, Summary: s.Progress.Summary,
		Fixed: s.Progress.CrossCheck().Evidence.FixedCount, Passes: a.Passes, Tests: a.Tests,
		Recommended: a.Recommended == string(s.ID), Taken: a.Taken == string(s.ID),
	}
	row.Kept = a.Taken != "" && !row.Taken && !s.Worktree.Removed
	changes, _ := o.use.Files.Between(ctx, s.Files.Start.ID, s.Files.Latest.ID) // with no record, none are shown
	row.Changed, row.Added, row.Removed = len(changes.Files), changes.Added, changes.Removed
	if !s.CostUnknown {
		row.Cost = &s.Cost
	}
	return row
}
