package goal

import (
	"slices"
	"strings"

	"belay/internal/fault"
)

// Limits on a goal's terms.
const (
	MaxObjective = 64 << 10
	MaxChecks    = 32
	MaxCommand   = 4 << 10
	MaxRounds    = 10_000
)

// Terms are the parts of a goal that the user sets. In an edit, what is absent
// stays as it is.
type Terms struct {
	Objective *string   `json:"objective,omitempty"`
	Checks    *[]string `json:"checks,omitempty" doc:"Replaces the checks, and drops any that the model proposed."`
	Class     Class     `json:"class,omitempty" enum:"simple,write,research" doc:"Sets the round limit to 10, 20 or 40."`
	Rounds    *int      `json:"rounds,omitempty" doc:"The round limit. It overrides the class."`
}

func (t Terms) applyTo(g Goal) (Goal, error) {
	if t.Objective != nil {
		if err := fault.CheckText("The objective", *t.Objective, MaxObjective); err != nil {
			return g, err
		}
		g.Objective = *t.Objective
	}
	if t.Checks != nil {
		checks, err := parseChecks(*t.Checks)
		if err != nil {
			return g, err
		}
		g.Checks, g.Proposed = checks, []Check{}
	}
	if t.Class != "" {
		rounds, known := classRounds[t.Class]
		if !known {
			return g, fault.New(fault.Invalid, "%q is not a class. Use simple, write or research.", string(t.Class))
		}
		g.Budget.Class, g.Budget.RoundsLimit, g.Budget.Allotment = t.Class, rounds, rounds
	}
	if t.Rounds != nil {
		if *t.Rounds < 1 || *t.Rounds > MaxRounds {
			return g, fault.New(fault.Invalid, "The round limit is %d; it must be from 1 to %d.", *t.Rounds, MaxRounds)
		}
		g.Budget.RoundsLimit, g.Budget.Allotment = *t.Rounds, *t.Rounds
	}
	return g, nil
}

func parseChecks(commands []string) ([]Check, error) {
	if len(commands) > MaxChecks {
		return nil, fault.New(fault.Invalid, "There are %d checks; the limit is %d. Join some in a script.", len(commands), MaxChecks)
	}
	checks := []Check{}
	for _, command := range commands {
		if err := fault.CheckText("A check's command", command, MaxCommand); err != nil {
			return nil, err
		}
		if check := (Check{strings.TrimSpace(command)}); !slices.Contains(checks, check) {
			checks = append(checks, check)
		}
	}
	return checks, nil
}

// Commands returns the command of each check.
func Commands(checks []Check) []string {
	commands := make([]string, len(checks))
	for i, check := range checks {
		commands[i] = check.Command
	}
	return commands
}
