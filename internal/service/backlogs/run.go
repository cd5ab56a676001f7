package backlogs

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"belay/internal/base/diag"
	"belay/internal/base/fault"
	"belay/internal/core/backlog"
	"belay/internal/core/goal"
	"belay/internal/core/session"
	"belay/internal/host/git"
	"belay/internal/host/workspace"
	"belay/internal/service/runner"
	"belay/internal/service/view"
	"belay/internal/store"
	"belay/internal/work/agent"
)

const (
	defaultParallel = 2
	// ceilingGoals is how many times a goal's own ceiling a run may spend, unless it is told.
	ceilingGoals = 5
	// maxFailures is how many goals in a row may fail to get an answer from a model. After
	// that the cause is not theirs, and the rest are better kept for later.
	maxFailures = 3
	// lookEvery is how often a run looks for what other processes have changed.
	lookEvery = 250 * time.Millisecond
)

// RunOrder is the input of Backlogs.Run.
type RunOrder struct {
	runner.Work
	Parallel int      `json:"parallel,omitempty" minimum:"0" doc:"How many goals work at once. Default: 2."`
	MaxCost  *float64 `json:"max_cost,omitempty" doc:"What all of them may spend, in US dollars; 0 is no limit. Default: five times the ceiling in the settings."`

	// Ended, if set, is told when the run has, and why if that was before the list did.
	Ended func(problem error) `json:"-"`
}

// Run works through a backlog until nothing is left that it can start. It returns once that has begun.
func (o Backlogs) Run(ctx context.Context, in RunOrder) (view.Backlog, error) {
	r, err := o.newRun(ctx, in)
	if err != nil {
		return view.Backlog{}, err
	}
	lock, err := o.use.Store.OwnBacklog(r.project)
	if err != nil {
		return view.Backlog{}, err
	}
	err = o.use.Store.ChangeBacklogRun(r.project, func(run *backlog.Run) {
		*run = backlog.Run{Began: time.Now().UTC(), Base: r.base, MaxCost: r.maxCost, Together: run.Together}
	})
	if err != nil {
		return view.Backlog{}, errors.Join(err, lock.Close())
	}
	began, err := o.show(ctx, r.project)
	if err != nil {
		return view.Backlog{}, errors.Join(err, lock.Close())
	}
	if state := git.StateOf(ctx, r.project); state != nil && state.Status != "" && state.Head != "" {
		began.Remark = "Its goals start from your last commit, without your uncommitted changes."
	}
	o.use.Tasks.Go(func(ctx context.Context) {
		defer lock.Close()
		problem := r.toEnd(ctx)
		if in.Ended != nil {
			in.Ended(problem)
		}
	})
	return began, nil
}

// Stop has a backlog's run, in any process, pause its goals and end. The next run goes on with them.
func (o Backlogs) Stop(ctx context.Context, in ProjectFolder) (view.Backlog, error) {
	dir, err := workspace.Resolve(in.Workspace)
	if err != nil {
		return view.Backlog{}, err
	}
	if err := o.use.Store.ChangeBacklogRun(dir, func(run *backlog.Run) { run.Stopping = true }); err != nil {
		return view.Backlog{}, err
	}
	const patience = 10 * time.Second // a suspended process stops when it goes on
	for deadline := time.Now().Add(patience); o.use.Store.BacklogOwned(dir) && time.Now().Before(deadline); {
		time.Sleep(lookEvery / 5)
	}
	return o.show(ctx, dir)
}

// A run is one pass through a backlog by this process. Only its own goroutine touches it, but
// for what carry reads, which never changes.
type run struct {
	Backlogs
	project string
	work    runner.Work
	base    string // the branch; "" if there is none
	most    int    // goals at once
	maxCost float64
	shared  *agent.SharedBudget

	items    backlog.List
	revision int
	cursor   store.Cursor
	atWork   map[backlog.ID]session.ID
	tried    map[backlog.ID]bool // in this run
	idle     map[session.ID]bool // known to need nothing, until their logs change
	failures int
}

func (o Backlogs) newRun(ctx context.Context, in RunOrder) (*run, error) {
	if err := o.use.Settings.RequireUser(); err != nil {
		return nil, err
	}
	dir, err := workspace.Resolve(in.Workspace)
	if err != nil {
		return nil, err
	}
	cfg, err := o.use.Settings.Load()
	if err != nil {
		return nil, err
	}
	r := &run{
		Backlogs: o, project: dir, work: in.Work, most: cmp.Or(in.Parallel, defaultParallel),
		maxCost: *cmp.Or(in.MaxCost, new(ceilingGoals*cfg.Ceiling.Cost)),
		atWork:  map[backlog.ID]session.ID{}, tried: map[backlog.ID]bool{}, idle: map[session.ID]bool{},
	}
	r.work.Workspace, r.work.Permissions = dir, cmp.Or(in.Permissions, cfg.Permissions.Mode)
	r.base, _ = git.Head(ctx, dir)
	r.shared = agent.NewSharedBudget("the backlog's goals", goal.Budget{CostLimit: r.maxCost})
	switch inRange := r.maxCost >= 0 && r.maxCost <= 100_000; { // nor is NaN
	case r.most < 1 || r.most > backlog.MaxParallel:
		return nil, fault.New(fault.Invalid, "From 1 to %d goals can work at once.", backlog.MaxParallel)
	case !inRange:
		return nil, fault.New(fault.Invalid, "The cost limit is %v; it must be from 0 to 100000.", r.maxCost)
	}
	return r, o.use.Runner.CheckWork(ctx, r.work, in.MaxCost != nil && r.maxCost > 0)
}

// toEnd does the run, and stores how it ended.
func (r *run) toEnd(ctx context.Context) (problem error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var watching sync.WaitGroup
	watching.Go(func() {
		defer diag.Recover(ctx)
		r.awaitStop(ctx)
		stop()
	})
	err := r.loop(ctx)
	if ctx.Err() == nil {
		r.checkTogether(ctx)
	}
	stop()
	watching.Wait()
	diag.Dropped("recording the end of a backlog's run", r.use.Store.ChangeBacklogRun(r.project, func(run *backlog.Run) {
		run.Ended, run.Stopping, run.Checking = time.Now().UTC(), false, false
		if err != nil {
			run.Problem = err.Error()
		}
	}))
	return err
}

func (r *run) awaitStop(ctx context.Context) {
	for {
		if stored, _, err := r.use.Store.BacklogRun(r.project); err == nil && stored.Stopping {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookEvery):
		}
	}
}
