package goal

import (
	"cmp"
	"slices"

	"belay/internal/base/fault"
)

// Action is a kind of change.
type Action string

// The actions.
const (
	Create Action = "create"
	Edit   Action = "edit"
	Pause  Action = "pause"
	Resume Action = "resume"
	Finish Action = "complete"
	Block  Action = "block"
	Clear  Action = "clear"

	Accept   Action = "accept"    // complete it on the user's word
	Reverify Action = "verify"    // give a complete goal a new verdict
	Import   Action = "unarchive" // replace the objective by the one in the file that it names
)

// Actor is who asks for a change.
type Actor string

// The actors.
const (
	User  Actor = "user"
	Model Actor = "model"
	Belay Actor = "belay"
)

// Only Belay proves a goal, by running its checks. The model can claim that it
// is done, but a claim is not a change.
var allowed = map[Action][]Actor{
	Create: {User, Model},
	Edit:   {User},
	Pause:  {User, Belay},
	Resume: {User},
	Finish: {Belay},
	Block:  {Model, Belay},
	Clear:  {User},

	Accept:   {User},
	Reverify: {Belay},
	Import:   {Belay},
}

// Command asks for one change.
type Command struct {
	Action   Action
	By       Actor
	Revision int     // the revision that the actor saw; 0 means the current one
	Terms    Terms   // for Create and Edit; for Resume, further known failures
	Reason   Reason  // for whatever ends the work
	Verdict  Verdict // for Finish and Reverify, and for accepting changed tests
	Prompted bool    // the model acts in a turn that the user's message began
}

// Decide returns the goal as it is after the command.
func Decide(g Goal, c Command) (Goal, error) {
	switch {
	case !slices.Contains(allowed[c.Action], c.By):
		return g, fault.New(fault.Forbidden, "The %s may not %s a goal.", c.By, c.Action)
	case c.Revision != 0 && c.Revision != g.Revision:
		return g, fault.New(fault.Stale, "The goal has changed: it is at revision %d, not %d. Look at it again.",
			g.Revision, c.Revision)
	case c.Action != Create && !g.Exists():
		return g, fault.New(fault.Invalid, "This session has no goal.")
	}
	next, err := transition(g, c)
	if err != nil {
		return g, err
	}
	next.Revision = g.Revision + 1
	return next, nil
}

func transition(g Goal, c Command) (Goal, error) {
	switch c.Action {
	case Create:
		return create(g, c)
	case Edit, Import:
		return edit(g, c.Terms)
	case Resume:
		return resume(g, c.Terms)
	case Pause:
		return end(g, Paused, c.Reason)
	case Block:
		if g.Phase == Blocked && c.By == Belay { // the checks were run again
			g.Phase = Active
		}
		return end(g, Blocked, c.Reason)
	case Finish:
		return complete(g, c.Verdict, c.Reason, Active, Blocked)
	case Accept:
		if g.HasTestsToJudge() || g.HasExaminerFindings() {
			return complete(g, c.Verdict, c.Reason, Blocked, Complete)
		}
		return complete(g, Unproven, c.Reason, Paused, Blocked)
	case Reverify:
		return complete(g, c.Verdict, c.Reason, Complete)
	default:
		return Goal{}, nil
	}
}

func create(old Goal, c Command) (Goal, error) {
	switch {
	case c.By == Model && !c.Prompted:
		return old, fault.New(fault.Forbidden, "A goal can be created only in answer to a message from the user.")
	case old.Exists() && old.Phase != Complete && c.By == User:
		return old, fault.New(fault.Conflict, "This session already has a goal. Edit it, or clear it first.")
	case old.Exists() && old.Phase != Complete:
		return old, fault.New(fault.Conflict, "This session already has a goal. The user can edit or clear it.")
	}
	var proposed []Check
	if c.By == Model && c.Terms.Checks != nil {
		var err error
		proposed, err = parseChecks(*c.Terms.Checks)
		if err != nil {
			return old, err
		}
		c.Terms.Checks = nil
	}
	if old.Exists() {
		c.Terms = c.Terms.inheriting(old)
	}
	c.Terms.Objective = cmp.Or(c.Terms.Objective, new(""))
	c.Terms.Class = cmp.Or(c.Terms.Class, Classify(*c.Terms.Objective))
	g, err := c.Terms.applyTo(Goal{Phase: Active, Checks: []Check{}, Proposed: []Check{}})
	for _, check := range proposed {
		if !slices.Contains(g.Checks, check) {
			g.Proposed = append(g.Proposed, check)
		}
	}
	return g, err
}

func edit(old Goal, terms Terms) (Goal, error) {
	if terms == (Terms{}) {
		return old, fault.New(fault.Invalid, "The edit changes nothing. Give an objective, checks or a limit.")
	}
	g, err := terms.applyTo(old)
	if old.Phase == Complete && !g.AsksSameAs(old) {
		// The verdict was on other terms.
		g.Phase, g.Verdict = Paused, nil
		g.Reason = &Reason{ByUser, "You changed the goal after it was complete."}
	}
	if old.pausedForBudget() && g.Budget != old.Budget {
		// The new limits are all that the user wants spent.
		g.Reason = &Reason{ByUser, "You changed its limits. Resuming adds nothing to them."}
	}
	return g, err
}

// AsksSameAs reports whether two goals have the same objective, checks,
// protected files and known failures.
func (g Goal) AsksSameAs(other Goal) bool {
	return g.Objective == other.Objective && slices.Equal(g.Checks, other.Checks) &&
		slices.Equal(g.Protect, other.Protect) && slices.Equal(g.KnownFailures, other.KnownFailures)
}

func resume(g Goal, terms Terms) (Goal, error) {
	if g.Phase == Complete && !g.HasExaminerFindings() {
		return g, fault.New(fault.Conflict, "The goal is already complete.")
	}
	g.Verdict = nil
	if terms.KnownFailures != nil {
		known, err := parseKnownFailures(slices.Concat(g.KnownFailures, *terms.KnownFailures))
		if err != nil {
			return g, err
		}
		g.KnownFailures = known
	}
	if g.pausedForBudget() {
		g.Budget = g.Budget.extend().Budget
	}
	g.Phase, g.Reason = Active, nil
	return g, nil
}

func complete(g Goal, verdict Verdict, reason Reason, from ...Phase) (Goal, error) {
	if !slices.Contains(from, g.Phase) {
		return g, fault.New(fault.Conflict, "That cannot be done while the goal is %s.", g.Phase)
	}
	verdict = cmp.Or(verdict, Unproven)
	g.Phase, g.Verdict, g.Reason = Complete, &verdict, &reason
	if verdict == Proven {
		g.Reason = nil
	}
	return g, nil
}

func end(g Goal, phase Phase, reason Reason) (Goal, error) {
	if g.Phase != Active {
		return g, fault.New(fault.Conflict, "The goal is %s, not active.", g.Phase)
	}
	g.Phase, g.Reason = phase, &reason
	return g, nil
}
