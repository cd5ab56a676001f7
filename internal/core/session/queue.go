package session

import (
	"cmp"
	"slices"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/goal"
)

// MaxQueue is how many messages can wait for the model.
const MaxQueue = 20

// Queued is a message that the model has yet to be given.
type Queued struct {
	ID     int          `json:"id"`
	Text   string       `json:"text"`
	Wait   bool         `json:"wait" doc:"It waits for a turn of its own. If not, it steers the running turn after the current tool call."`
	From   event.Sender `json:"from,omitempty" enum:"schedule,agent" doc:"Absent for the user."`
	Passed bool         `json:"passed,omitempty" doc:"The hooks have let it through."`
	Images []llm.Image  `json:"images,omitempty"`

	WithGoal bool `json:"with_goal,omitempty" doc:"It holds the goal's attachments, for its first round."`
}

// Enqueue returns the event for a message, if the queue has room.
func (s State) Enqueue(m event.MessageQueued) ([]event.Payload, error) {
	if len(s.Queue) >= MaxQueue {
		return nil, fault.New(fault.Conflict, "%d messages are already waiting for the agent. Let it take those first.",
			MaxQueue)
	}
	return []event.Payload{m}, nil
}

// ChangeQueue returns the event for a change, if its message is still waiting.
func (s State) ChangeQueue(c event.QueueChange) ([]event.Payload, error) {
	if s.queued(c.ID) < 0 {
		return nil, fault.New(fault.Conflict, "That message is not in the queue. The agent may have taken it.")
	}
	return []event.Payload{c}, nil
}

func (s State) queued(id int) int {
	return slices.IndexFunc(s.Queue, func(m Queued) bool { return m.ID == id })
}

// Deliverable returns the queued messages that the model is now to be given: those
// that steer and, in a turn that is just opening, the first.
func (s State) Deliverable() (due []Queued) {
	opening := s.Turn.Round == 0 && s.Turn.Steps == 0 && s.Turn.Asked == ""
	for i, m := range s.Queue {
		if (!m.Wait || (opening && i == 0)) && (m.Passed || !s.hasHooks(OnPrompt)) {
			due = append(due, m)
		}
	}
	return due
}

// NextForHooks returns the first queued message that the hooks have yet to see.
func (s State) NextForHooks() (Queued, bool) {
	if i := slices.IndexFunc(s.Queue, func(m Queued) bool { return !m.Passed }); i >= 0 {
		return s.Queue[i], true
	}
	return Queued{}, false
}

// HasSteeringMessage reports whether a message is waiting to change the course of this turn.
func (s State) HasSteeringMessage() bool {
	return slices.ContainsFunc(s.Queue, func(m Queued) bool { return !m.Wait })
}

// HasPendingInput reports whether there is something to start a turn for.
func (s State) HasPendingInput() bool {
	hasMessage := slices.ContainsFunc(s.Queue, func(m Queued) bool { return !m.WithGoal })
	return hasMessage || s.Undelivered() != nil || (s.hasResults() && s.Goal.Phase != goal.Active)
}

// HasWakeReason reports whether something has come that is worth ending a wait for.
func (s State) HasWakeReason() bool {
	return s.HasSteeringMessage() || s.Undelivered() != nil || s.hasResults()
}

func (s State) hasResults() bool {
	return slices.ContainsFunc(s.Results, func(r event.Result) bool { return r.Level != event.Quiet })
}

func (s *State) applyQueue(payload event.Payload) {
	switch data := payload.(type) {
	case event.MessageQueued:
		at := slices.IndexFunc(s.Queue, func(m Queued) bool { return m.From != "" })
		if at < 0 || data.From != "" {
			at = len(s.Queue)
		}
		m := Queued{ID: s.Seq, Text: data.Text, Wait: data.Wait, From: data.From, WithGoal: data.WithGoal}
		for _, image := range data.Images { // without the bytes, as when the log is read
			m.Images = append(m.Images, llm.Image{MediaType: image.MediaType, Hash: image.Hash})
		}
		s.Queue = slices.Insert(slices.Clone(s.Queue), at, m)
		s.Title = cmp.Or(s.Title, TitleOf(data.Text))
	case event.QueueChange:
		s.changeQueued(data)
	case event.UserMessage:
		s.changeQueued(event.QueueChange{ID: data.ID, Cancel: true})
		s.Stall, s.Turn.HasInput = Stall{}, true
	case event.Result:
		s.Results = append(slices.Clip(s.Results), data)
	case event.Notice:
		s.Turn.HasInput = s.Turn.HasInput || data.Topic == event.AboutAnswer || data.Topic == event.AboutResult
		if data.Topic == event.AboutResult {
			s.Results = s.Results[min(1, len(s.Results)):]
		}
	case event.Title:
		s.Title = data.Text
	case event.Archive:
		s.Archived = data.Archived
	case event.Delegation:
		s.Delegation = data
	case event.ChildStart:
		s.Children = append(slices.Clip(s.Children), data)
	case event.ChildEnd:
		s.Children = slices.DeleteFunc(slices.Clone(s.Children), func(c event.ChildStart) bool {
			return c.ID == data.ID
		})
	}
}

func (s *State) changeQueued(c event.QueueChange) {
	at := s.queued(c.ID)
	if at < 0 {
		return
	}
	m := s.Queue[at]
	s.Queue = slices.Delete(slices.Clone(s.Queue), at, at+1)
	if c.Cancel {
		return
	}
	m.Text, m.Wait, m.Passed = *cmp.Or(c.Text, &m.Text), *cmp.Or(c.Wait, &m.Wait), m.Passed && c.Text == nil
	s.Queue = slices.Insert(s.Queue, min(max(0, *cmp.Or(c.Position, &at)), len(s.Queue)), m)
}

// IsChild reports whether the session is a subagent's.
func (s State) IsChild() bool { return s.Delegation.Parent != "" }

// HasChild reports whether a subagent of the session's is at work.
func (s State) HasChild(id string) bool {
	return slices.ContainsFunc(s.Children, func(c event.ChildStart) bool { return c.ID == id })
}
