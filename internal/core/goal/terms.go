package goal

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"belay/internal/base/fault"
)

// Limits on a goal's terms.
const (
	MaxObjective = 64 << 10
	MaxChecks    = 32
	MaxCommand   = 4 << 10
	MaxRounds    = 10_000
	MaxProtect   = 128
	MaxKnown     = 500
)

// Terms are the parts of a goal that the user sets. In an edit, what is absent
// stays as it is.
type Terms struct {
	Objective *string   `json:"objective,omitempty"`
	Checks    *[]string `json:"checks,omitempty" doc:"Replaces the checks, and drops any that the model proposed."`
	Class     Class     `json:"class,omitempty" enum:"simple,write,research" doc:"Sets the round limit to 10, 20 or 40. Default: judged from the objective."`
	Rounds    *int      `json:"rounds,omitempty" doc:"The round limit. It overrides the class."`

	Protect        *[]string `json:"protect,omitempty"`
	KnownFailures  *[]string `json:"known_failures,omitempty" doc:"Each is a test's whole name or its end. It covers the test's cases too."`
	TestsMayChange *bool     `json:"tests_may_change,omitempty"`
	Examiner       *bool     `json:"examiner,omitempty"`
	MaxCost        *float64  `json:"max_cost,omitempty" doc:"In US dollars. For this and the next two, 0 is no limit."`
	MaxTokens      *int      `json:"max_tokens,omitempty"`
	MaxSeconds     *float64  `json:"max_seconds,omitempty" doc:"Of working time."`
	NoCeiling      *bool     `json:"no_ceiling,omitempty" doc:"Lifts the ceiling on a goal with no cost or token limit."`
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
	if t.Protect != nil {
		g.Protect = *t.Protect
		if len(g.Protect) > MaxProtect {
			return g, fault.New(fault.Invalid, "There are %d protected globs; the limit is %d.", len(g.Protect),
				MaxProtect)
		}
	}
	if t.KnownFailures != nil {
		known, err := parseKnownFailures(*t.KnownFailures)
		if err != nil {
			return g, err
		}
		g.KnownFailures = known
	}
	g.TestsMayChange = *cmp.Or(t.TestsMayChange, &g.TestsMayChange)
	g.Examiner = cmp.Or(t.Examiner, g.Examiner)
	var err error
	g.Budget, err = t.limit(g.Budget)
	return g, err
}

func (t Terms) limit(b Budget) (Budget, error) {
	if t.Class != "" {
		if t.Class.Rounds() == 0 {
			return b, fault.New(fault.Invalid, "%q is not a class. Use simple, write or research.", string(t.Class))
		}
		b.Class, t.Rounds = t.Class, cmp.Or(t.Rounds, new(t.Class.Rounds()))
	}
	b.NoCeiling = *cmp.Or(t.NoCeiling, &b.NoCeiling)
	if err := set("round", t.Rounds, 1, MaxRounds, &b.RoundsLimit, &b.Allotment.Rounds); err != nil {
		return b, err
	}
	if err := set("token", t.MaxTokens, 0, math.MaxInt32, &b.TokensLimit, &b.Allotment.Tokens); err != nil {
		return b, err
	}
	if err := set("cost", t.MaxCost, 0, 100_000, &b.CostLimit, &b.Allotment.Cost); err != nil {
		return b, err
	}
	err := set("time", t.MaxSeconds, 0, 365*24*60*60, &b.SecondsLimit, &b.Allotment.Seconds)
	return b, err
}

func set[T int | float64](name string, given *T, least, most T, limit, allotment *T) error {
	if given == nil {
		return nil
	}
	if inRange := *given >= least && *given <= most; !inRange { // nor is NaN
		return fault.New(fault.Invalid, "The %s limit is %v; it must be from %d to %d.", name, *given, int(least),
			int(most))
	}
	*limit, *allotment = *given, *given
	return nil
}

func parseChecks(commands []string) ([]Check, error) {
	if len(commands) > MaxChecks {
		return nil, fault.New(fault.Invalid, "There are %d checks; the limit is %d. Join some in a script.",
			len(commands), MaxChecks)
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

func parseKnownFailures(names []string) (known []string, _ error) {
	for _, name := range names {
		if err := fault.CheckText("A known failure's name", name, MaxCommand); err != nil {
			return nil, err
		}
		name = strings.TrimSpace(name)
		if !slices.Contains(known, name) {
			known = append(known, name)
		}
		if len(known) > MaxKnown {
			return nil, fault.New(fault.Invalid, "There are more than %d known failures. Narrow the check instead.",
				MaxKnown)
		}
	}
	return known, nil
}

// inheriting fills in what the terms of a later goal leave open from the goal
// before it. Rounds that only came from that goal's class are not passed on.
func (t Terms) inheriting(old Goal) Terms {
	t.Checks = cmp.Or(t.Checks, new(Commands(old.Checks)))
	t.Protect = cmp.Or(t.Protect, &old.Protect)
	t.KnownFailures = cmp.Or(t.KnownFailures, &old.KnownFailures)
	t.Examiner = cmp.Or(t.Examiner, old.Examiner)
	given := old.Budget.Allotment
	t.MaxCost = cmp.Or(t.MaxCost, &given.Cost)
	t.MaxTokens = cmp.Or(t.MaxTokens, &given.Tokens)
	t.MaxSeconds = cmp.Or(t.MaxSeconds, &given.Seconds)
	t.NoCeiling = cmp.Or(t.NoCeiling, &old.Budget.NoCeiling)
	if t.Class == "" && given.Rounds != old.Budget.Class.Rounds() {
		t.Rounds = cmp.Or(t.Rounds, &given.Rounds)
	}
	return t
}

// Commands returns the command of each check.
func Commands(checks []Check) []string {
	commands := make([]string, len(checks))
	for i, check := range checks {
		commands[i] = check.Command
	}
	return commands
}

// Over returns the terms with those of another in the place of what they leave open.
func (t Terms) Over(old Terms) Terms {
	if t.Class == "" {
		t.Class, t.Rounds = old.Class, cmp.Or(t.Rounds, old.Rounds)
	}
	t.Objective, t.Checks = cmp.Or(t.Objective, old.Objective), cmp.Or(t.Checks, old.Checks)
	t.Protect, t.KnownFailures = cmp.Or(t.Protect, old.Protect), cmp.Or(t.KnownFailures, old.KnownFailures)
	t.TestsMayChange, t.Examiner = cmp.Or(t.TestsMayChange, old.TestsMayChange), cmp.Or(t.Examiner, old.Examiner)
	t.MaxCost, t.MaxTokens = cmp.Or(t.MaxCost, old.MaxCost), cmp.Or(t.MaxTokens, old.MaxTokens)
	t.MaxSeconds, t.NoCeiling = cmp.Or(t.MaxSeconds, old.MaxSeconds), cmp.Or(t.NoCeiling, old.NoCeiling)
	return t
}

// TermsOf returns, but for an objective, the terms for a goal that carries on another's work.
func TermsOf(g Goal) Terms {
	if !g.Exists() {
		return Terms{}
	}
	return Terms{TestsMayChange: &g.TestsMayChange, Class: g.Budget.Class, Rounds: &g.Budget.Allotment.Rounds}.inheriting(g)
}
