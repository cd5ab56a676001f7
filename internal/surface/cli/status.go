package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/service/view"
)

// standing says where work stands. The action is last, since it can be long.
func standing(v view.Session, elapsed time.Duration) string {
	var parts []string
	if g := v.Goal; g != nil && g.Phase == goal.Active {
		parts = append(parts, fmt.Sprintf("round %d/%d", max(1, g.Budget.RoundsUsed), g.Budget.RoundsLimit))
	}
	if len(v.Checks) > 0 {
		passed := 0
		for _, row := range v.Checks {
			if result := cmp.Or(row.Latest, row.AtStart); result != nil && result.Outcome == event.CheckPassed {
				passed++
			}
		}
		parts = append(parts, fmt.Sprintf("%d/%d checks pass", passed, len(v.Checks)))
	}
	if len(v.Queue) > 0 {
		parts = append(parts, fmt.Sprintf("%d queued", len(v.Queue)))
	}
	if v.Cost != nil {
		parts = append(parts, fmt.Sprintf("$%.2f", *v.Cost))
	} else if v.Goal != nil {
		parts = append(parts, fmt.Sprintf("%d tokens", v.Goal.Budget.TokensUsed))
	}
	return strings.Join(append(parts, elapsed.Truncate(time.Second).String(), doing(v)), " · ")
}

func doing(v view.Session) string {
	switch {
	case v.Doing != nil:
		return strings.TrimSpace(v.Doing.Verb + " " + firstLine(v.Doing.Subject))
	case v.Status == listing.NeedsYou:
		return "waiting for your answer"
	case v.Wait != nil && !v.Wait.Until.IsZero():
		return "waiting until " + v.Wait.Until.Local().Format(time.TimeOnly)
	case v.Status == listing.Waiting:
		return "waiting for the model"
	default:
		return "working"
	}
}
