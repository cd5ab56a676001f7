package proof

import (
	"context"

	"belay/internal/core/goal"
	"belay/internal/host/snapshot"
	"belay/internal/host/testrun"
)

// RunOn runs a goal's checks in a scratch copy that has the files of a snapshot. It
// fails if no such copy can be made.
func (r Runner) RunOn(ctx context.Context, files *snapshot.Store, id snapshot.ID, g goal.Goal) (Results, error) {
	baseline, err := Freeze(ctx, files, r.Shell.Dir, id, nil)
	if err != nil {
		return nil, err
	}
	baseline.Commit = ""
	s, err := r.newChangeSet(ctx, Work{Goal: g, Files: files, Baseline: baseline, Final: id})
	t := &trials{scratch: &scratch{changeSet: s, workspace: r}}
	defer t.close()
	if err == nil {
		err = t.runFinal(ctx)
	}
	if err != nil && ctx.Err() == nil {
		err = obstacle(obstacleText(err))
	}
	return t.Results, err
}

// Passing returns the names of the tests that passed.
func (results Results) Passing() map[string]bool {
	passing := map[string]bool{}
	for _, result := range results {
		for _, test := range result.tests() {
			if test.Status == testrun.Passed {
				passing[test.Name] = true
			}
		}
	}
	return passing
}
