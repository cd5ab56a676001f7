package shipping

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/host/snapshot"
	"belay/internal/work/proof"
)

// holdsCheckedFiles reports whether the branch will have just the files that the goal's verdict is about.
func (p *plan) holdsCheckedFiles(ctx context.Context) bool {
	same, _ := p.files.Same(p.work.To, p.merged) // in doubt, the checks run
	return same && !p.files.Stale(ctx, p.session, false)
}

// wasJudged reports whether the last shipment's verdict is about these files and this goal.
func (p *plan) wasJudged() bool {
	last := p.session.Shipment
	if last.Files == "" || last.Revision != p.session.Goal.Revision || last.Verdict != goal.Proven {
		return false
	}
	same, _ := p.files.Same(snapshot.ID(last.Files), p.merged)
	return same
}

func (p *plan) needsChecks(ctx context.Context) bool {
	g := p.session.Goal
	return g.Phase == goal.Complete && len(g.Checks) > 0 && !p.holdsCheckedFiles(ctx) && !p.wasJudged()
}

// judge gives a shipment its verdict, which is never better than its goal's.
func (p *plan) judge(ctx context.Context, made *event.Shipment) error {
	g := p.session.Goal
	made.Verdict, made.Reason = goal.Unproven, g.Reason
	switch {
	case !g.Exists():
		made.Reason = &goal.Reason{Code: goal.NoChecks, Message: "It is a chat's work, with no goal and no checks."}
	case g.Phase != goal.Complete:
		reason := *cmp.Or(g.Reason, &goal.Reason{Code: goal.Failed})
		reason.Message = strings.TrimSpace(fmt.Sprintf("The goal is not complete. %s", reason.Message))
		made.Reason = &reason
	case p.needsChecks(ctx):
		p.progress("The branch's files are not those that were checked, so the checks run again")
		judgement, err := p.checkAgain(ctx)
		made.ProvedAgain, made.Verdict = true, judgement.Verdict
		if judgement.Verdict != goal.Proven {
			made.Verdict, made.Reason = goal.Unproven, &judgement.Reason
		}
		return err
	default:
		made.Verdict, made.ProvedAgain = *g.Verdict, !p.holdsCheckedFiles(ctx) && len(g.Checks) > 0
	}
	return nil
}

func (p *plan) checkAgain(ctx context.Context) (proof.Judgement, error) {
	s := p.session
	checker, err := p.runner.Checker(ctx, s, p.order.Permissions)
	if err != nil {
		return proof.Judgement{}, err
	}
	pinned, err := p.library.Pinned(s.Context.Pin().Pin)
	if err != nil {
		return proof.Judgement{}, err
	}
	baseline, err := proof.Freeze(ctx, p.files.Store, checker.Shell.Dir, p.baseFiles, nil)
	if err != nil {
		return proof.Judgement{}, err
	}
	baseline.Commit = ""
	results, cross, err := checker.Prove(ctx, proof.Work{
		Goal: s.Goal, Protect: pinned.Project.Protect, Files: p.files.Store, Baseline: baseline, Final: p.merged,
	})
	switch {
	case err != nil:
		return proof.Judgement{}, err
	case cross == nil:
		reason := proof.Failure(results.Summaries())
		reason.Message = "On top of " + cmp.Or(p.base, "its base") + ": " + reason.Message
		return proof.Judgement{Reason: reason}, nil
	case s.Goal.Reason != nil: // the examiner, say, has not seen these files
		return proof.Judgement{Reason: *s.Goal.Reason}, nil
	default:
		return proof.Judge(s.Goal, *cross, s.Progress.Accepted), nil
	}
}
