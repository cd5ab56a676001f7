package agent

import (
	"errors"
	"fmt"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/extend/skill"
	"belay/internal/work/prompt"
)

// sessionTools is the session as the model's tools may touch it.
type sessionTools struct{ *Agent }

func (t sessionTools) SetPlan(items []event.Todo) error {
	return record(t.Log, event.Plan{Items: items})
}

func (t sessionTools) Wait(wait event.Wait) error { return record(t.Log, wait) }

func (t sessionTools) GetGoal() string {
	s, err := t.Log.State()
	if err != nil {
		return err.Error()
	}
	return prompt.Goal(s.SharedGoal())
}

func (t sessionTools) CreateGoal(objective string, checks []string) (string, error) {
	s, err := t.Log.Update(func(s session.State) ([]event.Payload, error) {
		return s.ChangeGoal(goal.Command{
			Action: goal.Create, By: goal.Model, Prompted: s.Turn.Round == 0,
			Terms: goal.Terms{Objective: &objective, Checks: &checks},
		})
	})
	if err != nil {
		return "", err
	}
	t.CarriesGoal.Store(true)
	return prompt.Goal(s.Goal), nil
}

var reportReplies = map[event.ReportStatus]string{
	event.Continue: "Noted. The next round follows.",
	event.Complete: "Your claim is noted. Belay now runs the checks.",
	event.Blocked:  "The goal is blocked until the user resumes it.",
}

func (t sessionTools) UpdateGoal(report event.Report) (string, error) {
	var missing string
	_, err := t.Log.Update(func(s session.State) ([]event.Payload, error) {
		switch unready, waits := s.Unready(); {
		case !s.Goal.Exists():
			return nil, errors.New("There is no goal. Answer the user directly.")
		case s.Goal.Phase != goal.Active:
			return nil, fmt.Errorf("The goal is %s. Only the user can resume it.", s.Goal.Phase)
		case s.PendingNotices.Goal:
			return nil, errors.New(
				"The goal changed after you last saw it. Read the new one, which follows, before you report on it.")
		case report.Status == event.Complete && waits:
			missing = unready.Missing
			return []event.Payload{unready}, nil
		case report.Status == event.Blocked && s.Undelivered() != nil:
			return nil, errors.New("The user has just answered a question. Read that answer, which follows, first.")
		case report.Status != event.Blocked:
			return []event.Payload{report}, nil
		}
		blocked, err := s.ChangeGoal(goal.Command{
			Action: goal.Block, By: goal.Model, Reason: goal.Reason{Code: goal.ModelReported, Message: report.Reason},
		})
		return append([]event.Payload{report}, blocked...), err
	})
	if err == nil && missing != "" {
		err = errors.New("Not yet. " + missing)
	}
	return reportReplies[report.Status], err
}

func (t sessionTools) Skills() []skill.Skill { return t.conversation.history.Skills }

func (t sessionTools) Policy() permission.Policy { return t.Permissions.Policy() }
