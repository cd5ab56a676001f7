// Package session owns what a log means: State is the result of applying its events
// in order, and Next says what its owner does now. It is pure.
package session

import (
	"crypto/rand"
	"strings"
	"time"

	"belay/internal/base/fault"
	"belay/internal/base/llm"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/question"
)

// ID names a session.
type ID string

// NewID returns 60 random bits, short enough to type.
func NewID() ID { return ID(strings.ToLower(rand.Text()[:12])) }

// Version changes whenever State or Apply does, so that cached states are redone.
const Version = 8

// State is everything that follows from a log, in bounded size. It is a value:
// Apply never writes to memory that an earlier State can reach.
type State struct {
	ID        ID
	Seq       int
	Created   time.Time
	Updated   time.Time
	Workspace string
	Facts     event.Facts
	Title     string
	Archived  bool
	Opened    int            // the Seq of the last event that it was created with
	Origin    event.Branch   // zero unless it came from a checkpoint
	Worktree  event.Worktree // zero unless it works in one
	Files     Files
	Attempt   event.Attempt  // zero unless it is one of several
	Shipment  event.Shipment // the latest

	ChangedSinceShipment bool

	Run       Run
	Turn      Turn
	Pending   []llm.Call // calls of the last reply that have no result
	Queue     []Queued
	Results   []event.Result      // that the model has yet to be told
	Children  []event.ChildStart  // the subagents at work
	Questions []question.Question // the latest ones, oldest first
	Plan      []event.Todo
	Jobs      []Job
	Access    Access

	Context        Context
	ContextUsage   ContextUsage
	RouterContext  RouterContext
	Hooks          Hooks
	Goal           goal.Goal
	Progress       Progress
	Stall          Stall
	Wait           event.Wait // zero unless the work is waiting
	PendingNotices PendingNotices
	Delegation     event.Delegation // zero unless it is a subagent's
	Outside        OutsideProgress
	Review         event.ReviewAsked // the latest
	Cautions       []event.Caution   // the latest

	Text        string    // the model's last words in the latest turn
	Usage       llm.Usage // summed over the session
	Cost        float64   // likewise, of the requests that had a price
	CostUnknown bool
	LastReply   int // its position in the log
	Worked      time.Duration
	Busy        time.Time // the start of the time not yet added to Worked
}

// Run is the latest period of work by one process.
type Run struct {
	event.RunStart
	Open           bool // no run/end yet: it is going on, or it crashed
	Stopping       bool
	KeepsQuestions bool // it stops, or stopped, only because the user has gone
	Checking       bool
	Trial          event.Trial // of the checks, if they are running in a scratch copy
	ReviewDue      bool
	Retry          *event.ModelRetry
	Error          *fault.Detail

	// The model and account that last answered, whose prompt cache is warm.
	Member, CheapMember string
}

// IsSingleTask reports whether the run does one thing, and takes no turn.
func (r Run) IsSingleTask() bool { return r.Kind() != event.WorkRun }

// Turn is the latest turn. A round stays open across a pause or a crash, so
// neither costs one.
type Turn struct {
	Open           bool
	Round          int // 0 when the user's message began it
	Steps          int
	StepsSinceUser int // of those, the ones since the user last wrote or began a run
	Calls          int
	Failed         int  // of those
	LastStepCalls  int  // the calls of its last step, which share the room for results
	ResultBytes    int  // what those have used of it
	Over           bool // nothing is left to ask the model

	Cuts    int    // its last replies, in a row and in this run, that ended at the output limit with no call
	CutText string // what such replies said, which the next one goes on from
	CutDue  bool   // the model has yet to be told of the last

	Asked         string // the title of the user's last message in it
	Routed, Cheap bool
	HasInput      bool // the model has been given something to answer
	Began         int  // its position in the log
	Stopped       bool // the Stop hooks have let it end
	ChangedFiles  bool
}

// PendingNotices are what has changed since the model was last told.
type PendingNotices struct {
	Goal          bool
	Skill         bool // the objective is the user's, and may invoke one
	Mode          bool
	ImportedNotes bool
	SentBack      bool // the user did not accept changed tests
	Upheld        bool // the user agrees with the examiner
	Verdict       bool
	Unready       string
	Wake          string
	Hooks         []string
	Restored      []string    // the first of the files that the user has had Belay change
	RestoredMore  bool        // there are others
	Others        []string    // files that someone else changed
	Checks        event.Stage // the stage of Progress.Latest, or ""
}

// After returns the state that payloads would leave if they were appended now.
// A change of the goal carries the whole of it, so one that follows events which
// spend budget must be decided on this.
func (s State) After(payloads ...event.Payload) State {
	for _, payload := range payloads {
		s = Apply(s, event.Event{Seq: s.Seq + 1, Time: s.Updated, Data: payload})
	}
	return s
}

// ChangeGoal decides a command and returns its event.
func (s State) ChangeGoal(c goal.Command) ([]event.Payload, error) {
	next, err := goal.Decide(s.Goal, c)
	if err != nil {
		return nil, err
	}
	change := event.GoalChange{Action: c.Action, By: c.By, Goal: next}
	if c.Action == goal.Finish || c.Action == goal.Accept || c.Action == goal.Clear {
		return append(s.withdrawPutOff(), change), nil
	}
	return []event.Payload{change}, nil
}

// Blank reports whether the session was only made: its log has only its start and its instructions.
func (s State) Blank() bool { return s.Seq == 2 && s.Title == "" }

// Listed reports whether the session is one of the user's own to show.
func (s State) Listed() bool { return !s.Blank() && !s.IsChild() }

// Answered reports whether a turn of the user's has just ended by itself, with
// nothing else to come.
func (s State) Answered() bool {
	return s.Turn.Over && !s.Turn.Open && s.Turn.Round == 0 && s.Text != "" && !s.HasPendingInput() && !s.IsChild() &&
		s.Run.Error == nil && s.Goal.Phase != goal.Active
}
