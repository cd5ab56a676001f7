package session

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/question"
)

// Progress is the record of work on the current goal.
type Progress struct {
	Rounds     []Round
	Report     event.Report // from the latest turn; cleared when a claim is judged
	Unreported bool         // the last round ended without one
	Reminded   bool         // a claim has waited for the plan
	Awaiting   bool         // or waits for the user or a subagent
	SentBack   []goal.Code  // why claims went back to the model although every check passed
	Summary    string       // the model's words in its last claim
	PutOff     []PutOff
	Answers    []string // the user's latest to the agent's questions, in words

	Baseline  *event.Baseline
	AtStart   []event.CheckResult // before any work
	Latest    []event.CheckResult
	Cross     *event.CrossCheck // of Latest
	Dispute   *event.CrossCheck // the last, if it cast doubt on the tests
	Accepted  string            // the digest of the changes to the tests that the user accepted
	Exam      *event.Exam       // the latest
	CheckedOn string            // the snapshot that Latest belongs to
	CheckedAt time.Time
	Asked     bool // the user wants the checks run

	ObjectiveImported bool   // see goal.Import
	ImportedNotes     string // what an earlier agent wrote of the same task
}

// Round sums up one round for the timeline.
type Round struct {
	Number  int          `json:"number"`
	Steps   int          `json:"steps"`
	From    Moment       `json:"from" doc:"Its start."`
	To      Moment       `json:"to,omitempty" doc:"Its end; absent while it is open."`
	Outcome RoundOutcome `json:"outcome" enum:"worked,refused,completed" doc:"Refused: the model said that it was done, and Belay disagreed."`
}

// RoundOutcome is what came of a round.
type RoundOutcome string

// The outcomes of a round.
const (
	Worked    RoundOutcome = "worked"
	Refused   RoundOutcome = "refused"
	Completed RoundOutcome = "completed"
)

func (s *State) applyProgress(payload event.Payload) {
	p := &s.Progress
	switch data := payload.(type) {
	case event.GoalChange:
		s.changeGoal(data)
	case event.Report:
		p.Report, s.Turn.Over = data, true
		if data.Final {
			s.Text = data.Reason
		}
	case event.Evaluation:
		p.Unreported = false
		if data.Status == event.Complete {
			p.Report = event.Report{Status: event.Complete}
		}
	case event.Unready:
		p.Reminded, p.Awaiting, p.Report = p.Reminded || !data.Waits, data.Waits, event.Report{}
		if !s.Turn.Open {
			s.PendingNotices.Unready = data.Missing
		}
	case event.UserMessage:
		p.Awaiting = false
	case event.QuestionChange:
		q := data.Question
		if data.Answering && q.Form != nil && q.Origin.Kind != question.MCP && q.Answer.Decision == question.Accept {
			p.Answers = keepLast(p.Answers, q.Form.Tell(*q.Answer), keptMessages)
		}
	case event.Notice:
		p.Awaiting = p.Awaiting && data.Topic != event.AboutAnswer && data.Topic != event.AboutResult
	case event.Baseline:
		p.Baseline = &data
		s.PendingNotices.Others = keepAll(s.PendingNotices.Others, data.Lately)
	case event.ChecksAsked:
		p.Asked = true
	case event.ChecksStart:
		s.Run.Checking, s.Run.Trial = true, data.Trial
		p.Asked = p.Asked && data.Trial != ""
	case event.ChecksEnd:
		s.recordChecks(data)
	case event.Legacy:
		p.ObjectiveImported, p.ImportedNotes, s.Opened = data.Unarchived, data.Findings, cmp.Or(s.Opened, s.Seq)
		s.PendingNotices.ImportedNotes = data.Findings != ""
	}
}

// keepAll adds a few names to a few, without repeating any.
func keepAll(names, more []string) []string {
	const most = 20
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, more))))
	return all[:min(most, len(all))]
}

// updateRound changes the summary of the latest turn, if it was a round.
func (s *State) updateRound(change func(*Round)) {
	if n := len(s.Progress.Rounds); n > 0 && s.Turn.Round > 0 {
		s.Progress.Rounds = slices.Clone(s.Progress.Rounds)
		change(&s.Progress.Rounds[n-1])
	}
}

// spend counts a request, against the budget too if the goal is active. cost is
// nil if the model has no price.
func (s *State) spend(usage llm.Usage, cost *float64) {
	s.Usage = llm.Usage{
		Input: s.Usage.Input + usage.Input, Cached: s.Usage.Cached + usage.Cached,
		Written: s.Usage.Written + usage.Written, Output: s.Usage.Output + usage.Output,
	}
	s.CostUnknown = s.CostUnknown || cost == nil
	if cost != nil {
		s.Cost += *cost
	}
	if s.Goal.Phase != goal.Active {
		return
	}
	budget := &s.Goal.Budget
	tokens := max(0, usage.Input-usage.Cached) + usage.Output
	budget.TokensUsed += tokens
	budget.TokensCached += usage.Cached
	if cost != nil {
		budget.CostUsed += *cost
	} else {
		budget.CostUnknown = true
		budget.TokensUnpriced += tokens
	}
}

func (s *State) changeGoal(change event.GoalChange) {
	old, p := s.Goal, &s.Progress
	s.Goal = change.Goal
	if change.Action != goal.Create && change.Action != goal.Clear {
		// The time that the last events took is known only once they are stored.
		s.Goal.Budget.SecondsUsed = old.Budget.SecondsUsed
	}
	if s.Goal.Exists() && (s.Title == "" || s.Title == TitleOf(old.Objective)) { // any other title was chosen
		s.Title = TitleOf(s.Goal.Objective)
	}
	if s.Goal.Objective != old.Objective || change.Action == goal.Create {
		s.PendingNotices.Skill = change.By == goal.User && strings.HasPrefix(s.Goal.Objective, "/")
	}
	switch change.Action {
	case goal.Create, goal.Clear:
		// Whatever turn is open, and whatever was planned, was about something else.
		*p, s.Plan, s.Stall, s.Wait = Progress{}, nil, Stall{}, event.Wait{}
		s.PendingNotices.Goal, s.PendingNotices.Checks, s.PendingNotices.Verdict, s.Turn.Over = true, "", false, true
		s.supersede(change.By)
	case goal.Edit, goal.Import:
		if !s.Goal.AsksSameAs(old) {
			s.PendingNotices.Goal, p.Report, p.Unreported = true, event.Report{}, false
			if s.Goal.Objective != old.Objective {
				p.Exam, p.Answers = nil, nil
				s.supersede(change.By)
			}
			s.ContextUsage.outdate(s.Seq)
		}
		if len(p.Rounds) == 0 && s.Origin.Kind == "" && !slices.Equal(s.Goal.Checks, old.Checks) {
			p.AtStart, p.Latest = nil, nil // no work is done yet, so the start can still be measured
		}
	case goal.Resume:
		s.Stall = Stall{}
		s.PendingNotices.SentBack, s.PendingNotices.Upheld = old.HasTestsToJudge(), old.HasExaminerFindings()
		s.PendingNotices.Goal = s.PendingNotices.Goal || !s.Goal.AsksSameAs(old)
	case goal.Reverify:
		s.PendingNotices.Verdict = s.PendingNotices.Verdict || reasonCode(s.Goal) != reasonCode(old)
	case goal.Finish, goal.Accept:
		if change.Action == goal.Accept && old.HasTestsToJudge() && p.Dispute != nil {
			p.Accepted = p.Dispute.Digest
		}
		if change.Action == goal.Accept && old.HasExaminerFindings() && p.Exam != nil && p.Cross != nil {
			cross := p.Cross.WithoutExaminer()
			p.Cross, p.Exam = &cross, cross.Exam
		}
		s.PendingNotices.Verdict, s.PendingNotices.Checks = true, ""
		p.Summary, p.Report = cmp.Or(p.Report.Reason, p.Summary, s.Text), event.Report{}
		s.updateRound(func(round *Round) { round.Outcome = Completed })
	}
}

func reasonCode(g goal.Goal) goal.Code {
	if g.Reason == nil {
		return ""
	}
	return g.Reason.Code
}

// OnlyProving reports whether the goal's work was there before it, and no agent
// has taken it up. Its checks then never run in the workspace itself.
func (s State) OnlyProving() bool {
	baseline := s.Progress.Baseline
	return baseline != nil && baseline.Base != "" && s.LastReply == 0
}

// Claimed reports whether the work has been declared done, so that a run of the
// checks on the user's request decides the verdict.
func (s State) Claimed() bool {
	return s.Goal.Phase == goal.Complete || s.Goal.HasTestsToJudge() || s.OnlyProving() && s.Goal.Phase != goal.Paused
}

// ChecksAreStale reports whether the files may have changed since the checks last ran.
func (s State) ChecksAreStale() bool {
	if s.Progress.CheckedOn == "" || s.Files.Problem != "" { // the files are not on record
		return s.Turn.Calls > 0
	}
	return s.Files.Latest.ID != s.Progress.CheckedOn
}

// VerdictIsOutdated reports whether the open turn has changed the files of a complete goal.
func (s State) VerdictIsOutdated() bool {
	return s.Goal.Phase == goal.Complete && len(s.Goal.Checks) > 0 && s.Turn.ChangedFiles &&
		s.Files.Latest.ID != s.Progress.CheckedOn
}

// supersede drops any summary that was prepared under the goal's earlier terms. If
// the user changed them, their earlier messages are no longer repeated after a compaction.
func (s *State) supersede(by goal.Actor) {
	s.ContextUsage.outdate(s.Seq)
	if by == goal.User {
		s.ContextUsage.UserMessages = nil
	}
}

func (s *State) recordChecks(run event.ChecksEnd) {
	p := &s.Progress
	s.Run.Checking, s.Run.Trial = false, ""
	p.Latest, p.Cross, p.CheckedOn, p.CheckedAt = withoutLists(run.Results), run.Cross, run.Snapshot, s.Updated
	switch {
	case run.Cross != nil && run.Cross.DependsOnTestChanges():
		p.Dispute = run.Cross
	case run.Cross != nil, run.Stage == event.OnClaim:
		p.Dispute = nil
	}
	if run.Cross != nil {
		p.Exam = cmp.Or(run.Cross.Exam, p.Exam)
	}
	switch run.Stage {
	case event.AtStart:
		p.AtStart, s.PendingNotices.Checks = p.Latest, run.Stage
	case event.OnClaim:
		// If the claim holds, the goal's change follows in the same transaction.
		p.Summary, p.Report, s.PendingNotices.Checks = cmp.Or(p.Report.Reason, s.Text), event.Report{}, run.Stage
		if run.SentBack != "" {
			p.SentBack = append(slices.Clip(p.SentBack), run.SentBack)
		}
		s.updateRound(func(round *Round) { round.Outcome = Refused })
	case event.OnDemand:
	}
}

// withoutLists returns results as they are when the log is read: naming their
// lists of tests, but not holding them.
func withoutLists(results []event.CheckResult) []event.CheckResult {
	results = slices.Clone(results)
	for i, result := range results {
		if result.Tests != nil {
			tests := *result.Tests
			tests.List.Content = nil
			results[i].Tests = &tests
		}
	}
	return results
}

// CrossCheck returns the one that stands, else the one in dispute, else an empty one.
func (p Progress) CrossCheck() *event.CrossCheck {
	return cmp.Or(p.Cross, p.Dispute, &event.CrossCheck{})
}
