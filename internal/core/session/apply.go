package session

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/permission"
)

const maxTitle = 80

// Apply returns the state after one more event. Each applyX folds the event into
// the part of the state that its file is about.
func Apply(s State, e event.Event) State {
	s.countWorkTime(e)
	s.Seq, s.Updated = e.Seq, e.Time
	s.applyContext(e.Data)
	s.applyContextUsage(e.Data)
	s.applyRouter(e.Data)
	s.applyHooks(e.Data)
	s.applyOutside(e.Data)
	s.applyQueue(e.Data)
	s.applyFiles(e.Data)
	s.applyProgress(e.Data)
	s.applyJobs(e.Data)

	switch data := e.Data.(type) {
	case event.SessionStart:
		s.Created, s.Workspace, s.Facts = e.Time, data.Workspace, data.Facts
	case event.RunStart:
		s.startRun(data)
		s.applyCeiling()
	case event.Access:
		s.applyAccess(data)
	case event.GoalChange:
		s.applyCeiling()
	case event.UserMessage:
		if data.From != event.FromAgent {
			s.Turn.StepsSinceUser, s.Turn.CutText = 0, ""
		}
	case event.RunStop:
		s.Run.Stopping, s.Run.KeepsQuestions = true, data.KeepQuestions
	case event.RunEnd:
		s.Run = Run{
			RunStart: s.Run.RunStart, Member: s.Run.Member, CheapMember: s.Run.CheapMember, Error: data.Error,
			KeepsQuestions: s.Run.KeepsQuestions,
		}
	case event.TurnStart:
		s.startTurn(data.Round)
	case event.TurnEnd:
		s.endTurn()
	case event.Notice:
		s.clearNotice(data.Topic)
	case event.ModelReply:
		s.applyReply(data)
		s.spend(data.Usage, data.Cost)
	case event.SideRequest:
		s.spend(data.Usage, data.Cost)
	case event.ModelRetry:
		s.Run.Retry = &data
	case event.ToolResult:
		s.closeCall(data)
	case event.Plan:
		s.Plan = data.Items
	case event.QuestionChange:
		s.keepQuestion(data.Question)
	case event.Wait:
		s.Wait, s.Run.Retry = data, nil
	case event.ReviewAsked:
		s.Review = data
	case event.ReviewPlan:
		s.Run.ReviewDue = false
	case event.WaitEnd:
		s.Wait, s.PendingNotices.Wake = event.Wait{}, data.News
	}
	return s
}

// countWorkTime counts the time that a step or a run of the checks took.
func (s *State) countWorkTime(e event.Event) {
	switch data := e.Data.(type) {
	case event.ModelReply, event.ToolResult, event.ChecksEnd, event.Evaluation, event.Compaction:
		spent := max(0, e.Time.Sub(s.Busy))
		s.Worked, s.Busy = s.Worked+spent, e.Time
		if s.Goal.Phase == goal.Active {
			s.Goal.Budget.SecondsUsed += spent.Seconds()
		}
	case event.RunStart, event.QuestionChange, event.WaitEnd:
		s.Busy = e.Time
	case event.RunGap:
		s.Busy = s.Busy.Add(time.Duration(data.Seconds * float64(time.Second)))
		if s.Busy.After(e.Time) { // it fell in a wait, which was not counted anyway
			s.Busy = e.Time
		}
	case event.ModelRetry:
		s.Busy = data.Until
	}
}

func (s *State) closeCall(result event.ToolResult) {
	if i := slices.IndexFunc(s.Pending, func(c llm.Call) bool { return c.ID == result.CallID }); i >= 0 {
		var wait time.Duration
		if !s.Wait.Until.IsZero() && s.Wait.Job == "" {
			wait = max(s.Wait.Until.Sub(s.Updated), 1) // a short one may be over already
		}
		s.Stall.observeCall(s.Pending[i], result, wait, len(s.Pending) == 1)
		s.Turn.ResultBytes += len(result.Output)
		s.Pending = slices.Delete(slices.Clone(s.Pending), i, i+1)
	}
}

func (s *State) startRun(start event.RunStart) {
	if (start.Mode == permission.ReadOnly) != (s.Run.Mode == permission.ReadOnly) {
		s.PendingNotices.Mode = true
	}
	s.Opened, s.Turn.StepsSinceUser = cmp.Or(s.Opened, s.Seq), 0
	s.Turn.Cuts = 0
	if s.Stall.Level() == Stuck { // the user asks for another try
		s.Stall = Stall{}
	}
	if s.Wait.Cause != "" { // it was for a provider's outage, which the next request looks at afresh
		s.Wait = event.Wait{}
	}
	last := s.Run
	s.Run = Run{RunStart: start, Open: true, ReviewDue: start.Kind() == event.ReviewRun}
	if last.Model == start.Model {
		s.Run.Member, s.Run.CheapMember = last.Member, last.CheapMember
	}
}

// applyCeiling gives a goal the ceiling of the first run that meets it, whoever made the goal.
func (s *State) applyCeiling() {
	budget := &s.Goal.Budget
	if s.Run.Open && s.Goal.Exists() && budget.Ceiling == (goal.Ceiling{}) {
		budget.Ceiling, budget.Allotment.Ceiling = s.Run.Ceiling, s.Run.Ceiling
	}
}

func (s *State) startTurn(round int) {
	s.Turn, s.Text, s.Progress.Report = Turn{Open: true, Round: round, Began: s.Seq}, "", event.Report{}
	s.Progress.Unreported = false
	s.Run.Checking = false // if checks were running, their results have been dropped
	if round > 0 {
		s.Goal.Budget.RoundsUsed = round
		s.Progress.Rounds = append(slices.Clip(s.Progress.Rounds), Round{
			Number: round, From: MomentAt(s.ID, s.Seq), Outcome: Worked,
		})
	}
}

func (s *State) endTurn() {
	s.Turn.Open, s.Wait = false, event.Wait{}
	s.updateRound(func(round *Round) { round.To = MomentAt(s.ID, s.Seq) })
	if s.Turn.Round == 0 || s.Turn.Steps == 0 || len(s.Progress.Rounds) == 0 {
		return
	}
	s.Progress.Unreported = s.Progress.Report.Status == "" && s.Goal.Phase == goal.Active
	if s.Turn.Calls == 0 {
		s.Stall.EmptyRounds++
	}
}

// TitleOf makes a title from the first line of a message or an objective.
func TitleOf(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	title := []rune(strings.Join(strings.Fields(line), " "))
	if len(title) > maxTitle {
		title = append(title[:maxTitle-1], '…')
	}
	return string(title)
}

// clearNotice notes that the model has now been told of a topic.
func (s *State) clearNotice(topic event.Topic) {
	switch topic {
	case event.AboutRound:
		p := &s.PendingNotices // the notice that opens a round covers all but these
		*p = PendingNotices{
			Mode: p.Mode, Restored: p.Restored, RestoredMore: p.RestoredMore, Wake: p.Wake, Hooks: p.Hooks,
			Others: p.Others,
		}
		s.Stall.Told = s.Stall.Level()
	case event.AboutStall:
		s.Stall.Told = s.Stall.Level()
	case event.AboutCut:
		s.Turn.CutDue = false
	case event.AboutWait:
		s.PendingNotices.Wake = ""
	case event.AboutHooks:
		s.PendingNotices.Hooks = s.PendingNotices.Hooks[min(1, len(s.PendingNotices.Hooks)):]
	case event.AboutGoal:
		s.PendingNotices.Goal, s.PendingNotices.Skill = false, s.PendingNotices.Skill && s.Goal.Phase != goal.Active
	case event.AboutMode:
		s.PendingNotices.Mode = false
	case event.AboutVerdict:
		s.PendingNotices.Verdict = false
	case event.AboutFiles:
		s.PendingNotices.Restored, s.PendingNotices.RestoredMore, s.PendingNotices.Others = nil, false, nil
	}
}

func (s *State) applyReply(r event.ModelReply) {
	s.Text = cmp.Or(s.Turn.CutText+r.Text, s.Text)
	if r.More {
		return
	}
	s.Run.Retry = nil
	s.Pending, s.LastReply, s.Stall.WroteCall = r.Calls, s.Seq, r.EndsInWrittenCall()
	s.Turn.Steps, s.Turn.LastStepCalls = s.Turn.Steps+1, len(r.Calls)
	s.Turn.StepsSinceUser++
	s.Turn.ResultBytes = 0
	s.Turn.Calls += len(r.Calls)
	if s.Turn.Calls > 0 {
		s.Stall.EmptyRounds = 0
	}
	if r.Unfinished() {
		s.Turn.Cuts, s.Turn.CutText, s.Turn.CutDue = s.Turn.Cuts+1, s.Turn.CutText+r.Text, true
	} else {
		s.Turn.Cuts, s.Turn.CutText = 0, ""
		s.Turn.Over = s.Turn.Over || len(r.Calls) == 0
	}
	s.updateRound(func(round *Round) { round.Steps++ })
}
