package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"belay/internal/base/secret"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/work/prompt"
	"belay/internal/work/proof"
)

// These bound one examination. Tokens from the provider's cache do not count.
const (
	examSteps  = 30
	examTokens = 400_000
	examTime   = 20 * time.Minute
	mostAsked  = 20
)

// ExamSettings say how a run has its work examined.
type ExamSettings struct {
	ByDefault bool // for a goal that does not say
	// Trusted says that a command of its own may be run, since that is confined or anything may be.
	Trusted bool
}

// An examiner has a subagent write tests of its own for finished work.
type examiner struct {
	log         Log
	subagents   Subagents
	permissions Permissions
	secrets     *secret.Redactor
	settings    ExamSettings
	hasModel    bool
}

func (a *Agent) examiner() examiner {
	return examiner{a.Log, a.Subagents, a.Permissions, a.Secrets, a.Examiner, a.Models.Main != nil || a.Outside != nil}
}

// wanted reports whether the checks that are about to run may lead to a fresh examination.
func (e examiner) wanted(s session.State) bool {
	return e.hasModel && *cmp.Or(s.Goal.Examiner, &e.settings.ByDefault)
}

// examine has a model that knows nothing of this conversation look at the work.
func (e examiner) examine(ctx context.Context, paper proof.ExamInput) (proof.ExamReport, error) {
	s, err := e.log.State()
	if err != nil {
		return proof.ExamReport{}, err
	}
	brief, err := e.brief(s, paper)
	if err != nil {
		return proof.ExamReport{}, err
	}
	limited, cancel := context.WithTimeoutCause(ctx, examTime, fmt.Errorf("The examiner took more than %s.", examTime))
	defer cancel()
	id, ended, err := e.subagents.SpawnExaminer(limited, s, paper.Shell, prompt.Examine(brief))
	if err != nil {
		return proof.ExamReport{}, err
	}
	answer := proof.ExamReport{Child: string(id)}
	start := event.ChildStart{ID: answer.Child, Role: ExaminerRole, Task: "Is the objective met?"}
	startErr := record(e.log, start)
	child, failure := awaitChild(limited, ended, errors.New("The examiner was stopped."))
	if startErr != nil {
		return answer, startErr
	}
	if err := record(e.log, event.ChildEnd{ID: answer.Child}); err != nil {
		return answer, err
	}
	if limited.Err() != nil && errors.Is(failure, limited.Err()) {
		return answer, context.Cause(limited)
	}
	if failure != nil {
		return answer, failure
	}

	said := prompt.ReadExamAnswer(child.Text)
	for _, asked := range said.Asked[:min(len(said.Asked), mostAsked)] {
		answer.Asked = append(answer.Asked, proof.Requirement{
			What: session.TitleOf(asked.What), Tests: asked.Tests, Testable: *cmp.Or(asked.Testable, new(true)),
		})
	}
	if e.settings.Trusted {
		answer.Command = said.Command
	}
	return answer, nil
}

// ExaminerRole names the examiner among a session's subagents.
const ExaminerRole = "examiner"

func (e examiner) brief(s session.State, paper proof.ExamInput) (prompt.ExamBrief, error) {
	brief := prompt.ExamBrief{
		Objective: s.Goal.Objective, Checks: paper.Checks, Evidence: paper.Evidence, Earlier: paper.Earlier,
		Steps: examSteps, Room: 2 * s.Window().ResultBytes(),
	}
	policy := e.permissions.Policy()
	for _, change := range paper.Changes {
		if policy.Readable(change.Path) {
			brief.Diffs = append(brief.Diffs, "=== "+change.Path+"\n"+e.secrets.Redact(change.Diff))
		}
	}
	said, err := userMessages(e.log, s)
	for _, entry := range said {
		if message, ok := entry.Data.(event.UserMessage); ok && message.From != event.FromAgent {
			brief.Messages = append(brief.Messages, message.Text)
		}
	}
	brief.Messages = append(brief.Messages, s.Progress.Answers...)
	return brief, err
}

// checkExamLimits returns an error once an examiner has used up what it may.
func checkExamLimits(s session.State) error {
	switch {
	case !s.Delegation.Examines:
		return nil
	case s.Turn.Steps >= examSteps:
		return fmt.Errorf("The examiner used up its %d steps.", examSteps)
	case s.Usage.Input-s.Usage.Cached+s.Usage.Output >= examTokens:
		return fmt.Errorf("The examiner used up its %d tokens.", examTokens)
	default:
		return nil
	}
}

// examinerMayNotAsk is why a call that would need approval is refused.
const examinerMayNotAsk = "That would need the user's approval, and an examiner asks for none. Go on without it."
