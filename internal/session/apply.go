package session

import (
	"cmp"
	"slices"
	"strings"

	"belay/internal/event"
	"belay/internal/goal"
	"belay/internal/llm"
	"belay/internal/permission"
	"belay/internal/question"
)

const (
	keptQuestions = 16 // enough to recognise an answer that is sent twice
	maxTitle      = 80
)

// Apply returns the state after one more event.
func Apply(s State, e event.Event) State {
	switch e.Data.(type) {
	case event.ModelReply, event.ToolResult, event.ChecksEnd:
		s.Worked, s.Busy = s.Worked+max(0, e.Time.Sub(s.Busy)), e.Time
	case event.RunStart, event.QuestionChange:
		s.Busy = e.Time
	}
	s.Seq, s.Updated = e.Seq, e.Time
	s.applyContext(e.Data)
	s.applyFiles(e.Data)

	switch data := e.Data.(type) {
	case event.SessionStart:
		s.Created, s.Workspace, s.Facts = e.Time, data.Workspace, data.Facts
	case event.RunStart:
		s.startRun(data)
	case event.RunStop:
		s.Run.Stopping = true
	case event.RunEnd:
		s.Run = Run{RunStart: s.Run.RunStart, Reached: s.Run.Reached, Error: data.Error}
	case event.TurnStart:
		s.startTurn(data.Round)
	case event.TurnEnd:
		s.endTurn()
	case event.MessageQueued:
		s.Queue = append(slices.Clip(s.Queue), data.Text)
		s.Title = cmp.Or(s.Title, TitleOf(data.Text))
	case event.UserMessage:
		s.Queue = s.Queue[min(1, len(s.Queue)):]
	case event.Notice:
		s.tell(data.Topic)
	case event.ModelReply:
		s.reply(data.Reply)
	case event.ModelRetry:
		s.Run.Retry = &data
	case event.ToolResult:
		s.Pending = slices.DeleteFunc(slices.Clone(s.Pending), func(c llm.Call) bool { return c.ID == data.CallID })
	case event.Plan:
		s.Plan = data.Items
	case event.QuestionChange:
		s.keepQuestion(data.Question)
	case event.GoalChange:
		s.changeGoal(data)
	case event.Report:
		s.Progress.Report, s.Turn.Over = data, true
	case event.ChecksStart:
		s.Run.Checking = true
	case event.ChecksEnd:
		s.recordChecks(data)
	}
	return s
}

func (s *State) startRun(start event.RunStart) {
	if (start.Mode == permission.ReadOnly) != (s.Run.Mode == permission.ReadOnly) {
		s.Untold.Mode = true
	}
	s.Opened = cmp.Or(s.Opened, s.Seq)
	s.Run = Run{RunStart: start, Open: true, Reached: s.Run.Reached && s.Run.Model == start.Model}
}

func (s *State) startTurn(round int) {
	s.Turn, s.Text, s.Progress.Report = Turn{Open: true, Round: round}, "", event.Report{}
	s.Run.Checking = false // their results were dropped
	if round > 0 {
		s.Goal.Budget.RoundsUsed = round
		s.Progress.Rounds = append(slices.Clip(s.Progress.Rounds), Round{Number: round, From: MomentAt(s.ID, s.Seq), Outcome: Worked})
	}
}

func (s *State) endTurn() {
	s.Turn.Open = false
	s.updateRound(func(round *Round) { round.To = MomentAt(s.ID, s.Seq) })
	if s.Turn.Round > 0 && s.Turn.Steps > 0 && s.Turn.Calls == 0 {
		s.Progress.EmptyRounds++
	} else {
		s.Progress.EmptyRounds = 0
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

func (s *State) tell(topic event.Topic) {
	switch topic {
	case event.AboutRound:
		s.Untold.Goal, s.Untold.Checks = false, ""
	case event.AboutGoal:
		s.Untold.Goal = false
	case event.AboutMode:
		s.Untold.Mode = false
	case event.AboutFiles:
		s.Untold.Files = false
	}
}

func (s *State) reply(r llm.Reply) {
	s.Run.Reached, s.Run.Retry = true, nil
	s.Pending, s.LastReply = r.Calls, s.Seq
	s.Turn.Steps++
	s.Turn.Calls += len(r.Calls)
	s.Turn.Over = s.Turn.Over || len(r.Calls) == 0
	if r.Text != "" {
		s.Text = r.Text
	}
	s.Usage = llm.Usage{Input: s.Usage.Input + r.Usage.Input, Cached: s.Usage.Cached + r.Usage.Cached, Output: s.Usage.Output + r.Usage.Output}
	s.updateRound(func(round *Round) { round.Steps++ })
}

// updateRound changes the summary of the latest turn, if it was a round.
func (s *State) updateRound(change func(*Round)) {
	if n := len(s.Progress.Rounds); n > 0 && s.Turn.Round > 0 {
		s.Progress.Rounds = slices.Clone(s.Progress.Rounds)
		change(&s.Progress.Rounds[n-1])
	}
}

func (s *State) keepQuestion(q question.Question) {
	others := slices.DeleteFunc(slices.Clone(s.Questions), func(old question.Question) bool { return old.ID == q.ID })
	if q.Final() {
		q.Approval.Diff = ""
	}
	s.Questions = append(others[max(0, len(others)-keptQuestions):], q)
}

func (s *State) changeGoal(change event.GoalChange) {
	old := s.Goal
	s.Goal = change.Goal
	switch change.Action {
	case goal.Create, goal.Clear:
		// Whatever turn is open was about something else.
		s.Progress, s.Untold.Goal, s.Untold.Checks, s.Turn.Over = Progress{}, true, "", true
		s.Title = cmp.Or(s.Title, TitleOf(s.Goal.Objective))
	case goal.Edit:
		if !s.Goal.AsksSameAs(old) {
			s.Untold.Goal, s.Progress.Report = true, event.Report{}
		}
		if s.Goal.Budget.RoundsUsed == 0 && !slices.Equal(s.Goal.Checks, old.Checks) {
			s.Progress = Progress{} // no work is done yet, so the start can still be measured
		}
		if s.Title == TitleOf(old.Objective) {
			s.Title = TitleOf(s.Goal.Objective)
		}
	case goal.Resume:
		s.Progress.EmptyRounds = 0
	case goal.Finish:
		s.Progress.Summary, s.Progress.Report = cmp.Or(s.Progress.Report.Reason, s.Text), event.Report{}
		s.updateRound(func(round *Round) { round.Outcome = Completed })
	}
}

func (s *State) recordChecks(run event.ChecksEnd) {
	s.Run.Checking = false
	s.Progress.Latest, s.Progress.CheckedAt, s.Untold.Checks = run.Results, s.Updated, run.Stage
	if run.Stage == event.AtStart {
		s.Progress.AtStart = run.Results
	} else if event.CountPassed(run.Results) < len(run.Results) {
		s.Progress.Report = event.Report{}
		s.updateRound(func(round *Round) { round.Outcome = Refused })
	}
}
