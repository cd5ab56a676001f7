package view

import (
	"cmp"
	"fmt"
	"strings"

	"belay/internal/core/checkpoint"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/question"
	"belay/internal/core/session"
)

var decisionWords = map[question.Decision]string{
	question.Once: "Allowed once", question.Session: "Allowed for this session", question.Always: "Always allowed",
	question.Deny: "Denied",
}

var actionWords = map[goal.Action]string{
	goal.Create: "Goal set", goal.Edit: "Goal edited", goal.Pause: "Goal paused", goal.Resume: "Goal resumed",
	goal.Finish: "Goal complete", goal.Block: "Goal blocked", goal.Clear: "Goal cleared",
	goal.Accept: "Goal accepted", goal.Reverify: "Goal checked again, and proven",
	goal.Import: "Goal read from its archive",
}

func describeGoal(change event.GoalChange) string {
	words := actionWords[change.Action]
	if change.Action == goal.Create && change.By == goal.Model {
		words += " by the agent"
	}
	if change.Action == goal.Reverify && change.Goal.Reason != nil {
		return "Goal checked again, and not proven"
	}
	return words
}

// shownResults prefers the results that refute a claim.
func shownResults(run event.ChecksEnd) []event.CheckResult {
	if run.Stage == event.OnClaim && run.Cross != nil && len(run.Cross.Broken()) > 0 {
		return run.Cross.Broken()
	}
	return run.Results
}

var sentBackWords = map[goal.Code]string{
	goal.PassedBefore:  "no test fails on the old code. It is asked for one",
	goal.Suspect:       "the work has suspect lines. It is told of them",
	goal.FailsExaminer: "the work fails a test of the examiner's. It is given that test",
	goal.PartlyShown:   "no test shows part of the objective. It is asked for one",
	goal.Flaky:         "that may be chance. It is asked for a steady test",
}

func describeTrial(start event.ChecksStart) string {
	switch {
	case start.Trial == event.Examining:
		return "A model that had no part in the work is examining it"
	case start.Trial == event.ExamTests:
		return "Running the examiner's tests"
	case start.Again:
		return "Running the deciding tests again, with " + start.Trial.Describe()
	default:
		return "Running the checks in a copy, with " + start.Trial.Describe()
	}
}

func describeChecks(run event.ChecksEnd) string {
	all := len(run.Results)
	failed := all - event.CountPassed(run.Results)
	outcome := fmt.Sprintf("%d of %d checks failed", failed, all)
	switch {
	case all == 0:
		return "The agent said it was done; there were no checks to run"
	case failed == 0:
		outcome = "every check passed"
	case all == 1:
		outcome = "the check failed"
	}
	switch {
	case run.Stage == event.AtStart:
		return "Before any work, " + outcome
	case run.Stage == event.OnDemand:
		return "Belay ran the checks, and " + outcome
	case run.Cross != nil && run.Cross.DependsOnTestChanges() && len(run.Cross.ChangedTests) == 0:
		return "The agent said it was done, but tests that ran at the start no longer pass"
	case run.Cross != nil && run.Cross.DependsOnTestChanges():
		return "The agent said it was done, but the checks pass only with changed tests"
	case run.SentBack != "":
		return "The agent said it was done, and " + outcome + ", but " + sentBackWords[run.SentBack]
	case failed > 0:
		return "The agent said it was done, but " + outcome
	default:
		return "The agent said it was done, and " + outcome
	}
}

var causeWords = map[event.Cause]string{
	event.ModelChanged:        "The model changed, so the prompt starts afresh",
	event.InstructionsChanged: "The prompt starts afresh, with the new instructions",
	event.MemoryChanged:       "A memory was changed or withdrawn, so the prompt starts afresh",
}

func describeContext(payload event.Payload) string {
	switch data := payload.(type) {
	case event.Pin:
		if data.Revision > 1 {
			return fmt.Sprintf("You pinned revision %d of the instructions", data.Revision)
		}
	case event.Drift:
		if data.Kept {
			return "You kept the pinned instructions"
		}
		return "The instructions on disk have changed. The agent still follows the pinned ones"
	case event.PrefixStart:
		return causeWords[data.Cause]
	case event.ContextSent:
		if len(data.Scopes) == 0 {
			return "The agent was given new memory"
		}
		return "The agent was given the instructions for " + strings.Join(data.Scopes, ", ")
	}
	return ""
}

func filesItem(payload event.Payload) Item {
	item := Item{Kind: FilesItem}
	switch data := payload.(type) {
	case event.Checkpoint:
		item.Text = "Checkpoint saved: " + data.Title
	case event.Restore:
		item.Text = fmt.Sprintf("By %s, you changed %s", data.What, listPaths(data.Count, data.Paths))
	case event.Branch:
		item.Text = "Made from a checkpoint. It does not inherit " + strings.Join(checkpoint.NotInherited, ", ")
	case event.Worktree:
		item.Text = "Working in a private copy of " + data.Source
		if data.Removed {
			item.Text = "The worktree was removed"
		} else if data.Applied != "" { // the restore before it says so
			return Item{}
		}
	case event.Shipment:
		item.Text = describeShipment(data)
	case event.SetupEnd:
		if data.Result == nil {
			item.Text = "The project's setup command was not run, since you have not approved it (see Settings, or " +
				"`belay trust list`), or the session is read-only: " + data.Command
		} else {
			item = Item{
				Kind: ChecksItem, Text: "Belay ran the project's setup command",
				Checks: []event.CheckResult{*data.Result},
			}
		}
	}
	return item
}

const shortfallWords = "The server counted %d tokens of about %d that it was sent, so it may be dropping the start " +
	"of the prompt, pinned instructions included. " +
	"Raise its context length (OLLAMA_CONTEXT_LENGTH for Ollama), and give the model that window in Belay's settings."

func describeRetry(retry event.ModelRetry) string {
	if retry.Attempt == 0 {
		return "The model has just failed another request, so this one waits. " + retry.Error
	}
	return fmt.Sprintf("Attempt %d failed; Belay will try again. %s", retry.Attempt, retry.Error)
}

func describeRouting(routing event.Routing) string {
	if routing.Cheap {
		return "The cheap model takes this turn: " + routing.Reason
	}
	return "The main model takes this turn: " + routing.Reason
}

func describeCompaction(c event.Compaction) string {
	if c.Vetoed {
		return "A hook kept the conversation from being compacted"
	}
	if c.UpTo == 0 {
		return "The conversation is too short to compact"
	}
	text := fmt.Sprintf("The conversation was compacted from about %d tokens to %d", c.Before, c.After)
	if c.Fallback {
		text += ", without a model's summary"
	}
	return text
}

func describeHook(run event.HookRun) string {
	what := cmp.Or(run.Effect, "ran")
	if run.Failure != "" && run.Effect == "" {
		what = "failed, and decided nothing"
	}
	text := fmt.Sprintf("The %s hook `%s` %s", run.Event, session.TitleOf(run.Command), what)
	if said := cmp.Or(run.Message, run.Failure); said != "" {
		text += ": " + session.TitleOf(said)
	}
	return text
}
