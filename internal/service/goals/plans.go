package goals

import (
	"cmp"
	"context"
	"strings"

	"belay/internal/base/fault"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
	"belay/internal/core/session"
	"belay/internal/service/runner"
	"belay/internal/service/sessions"
	"belay/internal/service/view"
)

// Plan is an answer that could become a goal.
type Plan struct {
	Asked     string `json:"asked" doc:"The start of the message that it answers."`
	Objective string `json:"objective" doc:"All that the user had asked by then, and the answer."`
	length    int
}

// PlanList is the reply of Goals.Plans.
type PlanList struct {
	Plans  []Plan `json:"plans" doc:"Oldest first."`
	Likely int    `json:"likely" doc:"The index of the one that is most like a plan: late, long, and no reply to a question."`
}

// Plans lists the answers that a session has given since it last had a goal.
func (o Goals) Plans(_ context.Context, id session.ID) (PlanList, error) {
	s, err := o.store.State(id)
	if err != nil {
		return PlanList{}, err
	}
	list := PlanList{Plans: []Plan{}}
	var asked []string
	var answer string
	var isCut bool // the next reply goes on from it
	err = o.store.Events(id, 0, s.Seq, func(e event.Event) {
		switch data := e.Data.(type) {
		case event.GoalChange:
			list.Plans, asked = []Plan{}, nil
		case event.UserMessage:
			asked, answer = append(asked, sessions.WithoutAttachments(data.Text)), ""
		case event.ModelReply:
			if !isCut {
				answer = cmp.Or(data.Text, answer)
			} else {
				answer += data.Text
			}
			isCut = data.Unfinished()
		case event.TurnEnd:
			if asked != nil && answer != "" {
				objective := strings.Join(asked, "\n\n") + "\n\nCarry out this plan:\n\n" + answer
				list.Plans = append(list.Plans, Plan{session.TitleOf(asked[len(asked)-1]), objective, len(answer)})
			}
			answer = ""
		}
	})
	longest := 0
	for i, plan := range list.Plans {
		longest = max(longest, plan.length)
		isQuestion := strings.HasSuffix(plan.Asked, "?") || strings.HasSuffix(plan.Asked, "？")
		if plan.length >= 2*list.Plans[list.Likely].length || 2*plan.length >= longest && !isQuestion {
			list.Likely = i
		}
	}
	return list, err
}

// AdoptPlanInput is the input of Goals.FromPlan.
type AdoptPlanInput struct {
	Model       string          `json:"model,omitempty"`
	Permissions permission.Mode `json:"permissions,omitempty" enum:"ask,auto,full" doc:"Default: the one in the settings or, if that is read-only, ask."`
	Allow       []string        `json:"allow,omitempty" doc:"Allow rules for this session, until this process ends."`
	Folders     []string        `json:"folders,omitempty" doc:"Further folders that it may write to, likewise."`
	goal.Terms
}

// FromPlan makes a goal of the answer that a read-only session has just given,
// and begins work on it.
func (o Goals) FromPlan(ctx context.Context, id session.ID, in AdoptPlanInput) (view.Session, error) {
	mode := cmp.Or(in.Permissions, o.settings.StandardMode())
	if mode == permission.ReadOnly {
		mode = permission.Ask
	}
	offered, err := o.Plans(ctx, id)
	if err != nil {
		return view.Session{}, err
	}
	return o.runner.Start(ctx, runner.Request{
		Work:    runner.Work{Model: in.Model, Permissions: mode, Allow: in.Allow, Folders: in.Folders},
		Session: id, CarriesGoal: true,
		Change: func(s session.State) ([]event.Payload, error) {
			if !s.Planned() || len(offered.Plans) == 0 {
				return nil, fault.New(fault.Invalid,
					"Session %s has no plan. Ask for one with --permissions read-only first.", id)
			}
			terms := in.Terms
			terms.Objective = cmp.Or(terms.Objective, &offered.Plans[len(offered.Plans)-1].Objective)
			return UserCommand(goal.Create, IfRevision{}, terms)(s)
		},
	})
}
