package tool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"belay/internal/core/event"
	"belay/internal/core/permission"
)

var updateGoalTool = define[updateGoal](Descriptor{
	Name: "update_goal", Effect: permission.Note, NotForSubagents: true, ForOutsideAgents: true,
	Description: "Report on the goal. Ends your turn. continue: work remains. complete: a claim that Belay " +
		"verifies by running the checks. blocked: only the user can clear the way.",
	enum: enumOf(reportStatuses...),
})

var reportStatuses = []event.ReportStatus{event.Continue, event.Complete, event.Blocked}

type updateGoal struct {
	Status     event.ReportStatus `json:"status"`
	Reason     string             `json:"reason,omitempty" jsonschema:"Required unless complete"`
	Summary    string             `json:"summary,omitempty" jsonschema:"With complete: your final answer to the user. What you changed and verified, and what is left"`
	NextAction string             `json:"next_action,omitempty"`
}

func (u updateGoal) subject() string { return string(u.Status) }

func (u updateGoal) prepare(_ *Box, session Session) (Action, error) {
	if !slices.Contains(reportStatuses, u.Status) {
		return Action{}, fmt.Errorf("status must be continue, complete or blocked, not %q", u.Status)
	}
	summary, reason := strings.TrimSpace(u.Summary), strings.TrimSpace(u.Reason)
	report := event.Report{Status: u.Status, Reason: cmp.Or(reason, summary), NextAction: u.NextAction}
	if u.Status == event.Complete {
		report.Reason = cmp.Or(summary, reason)
		report.Final = summary != ""
	} else if report.Reason == "" {
		return Action{}, fmt.Errorf("the status %s needs a reason", u.Status)
	}
	return answer(func(context.Context) (string, error) {
		return session.UpdateGoal(report)
	}), nil
}
