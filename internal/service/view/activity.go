package view

import (
	"fmt"
	"strings"
	"time"

	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/question"
	"belay/internal/core/session"
	"belay/internal/extend/reasonix"
)

// Activity is a stretch of a session's log as lines to show.
type Activity struct {
	Items []Item `json:"items"`
	First int    `json:"first" doc:"The first position covered. Earlier ones exist if it is above 1."`
	Last  int    `json:"last" doc:"The last position covered."`
	Head  int    `json:"head" doc:"The end of the log."`
}

// Kind is what an Item shows.
type Kind string

// The kinds.
const (
	UserItem      Kind = "user"
	AssistantItem Kind = "assistant"
	ToolItem      Kind = "tool"
	RoundItem     Kind = "round"
	NoticeItem    Kind = "notice"
	GoalItem      Kind = "goal"
	ChecksItem    Kind = "checks"
	DecisionItem  Kind = "decision"
	ProblemItem   Kind = "problem"
	ContextItem   Kind = "context"
	FilesItem     Kind = "files"
	RuntimeItem   Kind = "runtime"
	SubagentItem  Kind = "subagent"
	ResultItem    Kind = "result"
	HookItem      Kind = "hook"
	ReportItem    Kind = "report"
)

// Item is one line of activity. It depends on its own event alone and never
// changes, so a client only ever appends.
type Item struct {
	Seq       int                 `json:"seq"`
	Time      time.Time           `json:"time"`
	Kind      Kind                `json:"kind" enum:"user,assistant,tool,round,notice,goal,checks,decision,problem,context,files,runtime,hook,subagent,result,report" doc:"A notice is what Belay told the model. A report is its account of a round that left work to do."`
	Text      string              `json:"text" doc:"A message, or a sentence that says what happened. Empty for a tool."`
	Images    []string            `json:"images,omitempty" doc:"The hashes of the images that came with a message."`
	Reasoning string              `json:"reasoning,omitempty"`
	Summary   string              `json:"summary,omitempty" doc:"What a compaction put in the place of the earlier conversation."`
	Final     bool                `json:"final,omitempty" doc:"The model stopped after these words."`
	Tool      *event.ToolResult   `json:"tool,omitempty"`
	From      event.Sender        `json:"from,omitempty" enum:"schedule,agent" doc:"Of a message that is not the user's."`
	Child     session.ID          `json:"child,omitempty" doc:"The session that holds a subagent's transcript."`
	Level     event.Level         `json:"level,omitempty" enum:"quiet,report,attention" doc:"Of a result. A problem has attention if it is a caution, and not a failure."`
	Hook      *event.HookRun      `json:"hook,omitempty"`
	Action    goal.Action         `json:"action,omitempty" enum:"create,edit,pause,resume,complete,block,clear,accept,verify,unarchive"`
	Goal      *goal.Goal          `json:"goal,omitempty" doc:"As it is after the action; absent after clear."`
	Checks    []event.CheckResult `json:"checks,omitempty"`

	Decision question.Decision `json:"decision,omitempty" enum:"once,session,always,deny" doc:"Of an answer to a request for approval."`
	Subject  string            `json:"subject,omitempty" doc:"What that decision is about."`
}

// Items turns events into lines, leaving out those with nothing to show.
func Items(events []event.Event) []Item {
	items := []Item{}
	for _, e := range events {
		if item := itemOf(e.Data); item.Kind != "" {
			item.Seq, item.Time = e.Seq, e.Time
			items = append(items, item)
		}
	}
	return items
}

func itemOf(payload event.Payload) Item {
	switch data := payload.(type) {
	case event.UserMessage:
		item := Item{Kind: UserItem, Text: data.Text, From: data.From}
		for _, image := range data.Images {
			item.Images = append(item.Images, image.Hash)
		}
		return item
	case event.ChildStart:
		return Item{
			Kind: SubagentItem, Text: fmt.Sprintf("The %s subagent began: %s", data.Role, data.Task),
			Child: session.ID(data.ID),
		}
	case event.Result:
		return Item{Kind: ResultItem, Text: data.Title, Level: data.Level}
	case event.ModelReply:
		if data.Text != "" || data.Reasoning.Text != "" {
			return Item{
				Kind: AssistantItem, Text: reasonix.HideEvidence(data.Text), Reasoning: data.Reasoning.Text,
				Final: len(data.Calls) == 0 && !data.More,
			}
		}
	case event.ToolResult:
		return Item{Kind: ToolItem, Tool: &data}
	case event.TurnStart:
		if data.Round > 0 {
			return Item{Kind: RoundItem, Text: fmt.Sprintf("Round %d", data.Round)}
		}
	case event.Report:
		if data.Status == event.Continue {
			return Item{Kind: ReportItem, Text: data.Reason}
		}
	case event.Notice:
		return Item{Kind: NoticeItem, Text: data.Text}
	case event.GoalChange:
		return Item{Kind: GoalItem, Text: describeGoal(data), Action: data.Action, Goal: goalOrNil(data.Goal)}
	case event.ChecksStart:
		if data.Trial != "" {
			return Item{Kind: RuntimeItem, Text: describeTrial(data)}
		}
	case event.ChecksEnd:
		if len(data.Results) > 0 {
			return Item{Kind: ChecksItem, Text: describeChecks(data), Checks: shownResults(data)}
		}
	case event.QuestionChange:
		if data.Answering {
			return answerItem(data.Question)
		}
	case event.Pin, event.Drift, event.PrefixStart, event.ContextSent:
		if text := describeContext(data); text != "" {
			return Item{Kind: ContextItem, Text: text}
		}
	case event.Checkpoint, event.Restore, event.Branch, event.Worktree, event.SetupEnd, event.Shipment:
		return filesItem(data)
	case event.Baseline:
		if len(data.Lately) > 0 {
			files := listPaths(len(data.Lately), data.Lately[:min(len(data.Lately), 5)])
			return Item{Kind: FilesItem, Text: "Someone else changed " + files + ". The goal gets no credit for that"}
		}
	case event.Snapshot:
		if len(data.Lost) > 0 {
			lost := listPaths(len(data.Lost), data.Lost[:min(len(data.Lost), 5)])
			return Item{
				Kind: ProblemItem, Text: "Deleted, and too large for Belay to have kept: " + lost,
				Level: event.Attention,
			}
		}
	case event.SnapshotFailed:
		return Item{
			Kind: ProblemItem,
			Text: "Files are not being recorded, so changes to them cannot be undone. " + data.Message,
		}
	case event.Wait:
		return Item{
			Kind: RuntimeItem,
			Text: strings.TrimSpace(
				"No requests for now: " + listing.WaitingFor(data, time.Time{}) + ". " + data.Cause,
			),
		}
	case event.Unready:
		if data.Waits {
			return Item{
				Kind: RuntimeItem, Text: "The agent said it was done, but it has yet to hear from you or a subagent",
			}
		}
		return Item{Kind: RuntimeItem, Text: "The agent said it was done, but its plan had open items"}
	case event.Evaluation:
		if data.Status != event.Continue {
			return Item{
				Kind: RuntimeItem,
				Text: fmt.Sprintf("The round ended with no report. A second look took it as %s", data.Status),
			}
		}
	case event.ModelRetry:
		return Item{Kind: ProblemItem, Text: describeRetry(data), Level: event.Attention}
	case event.ModelSwitch:
		return Item{Kind: RuntimeItem, Text: fmt.Sprintf("%s took over from %s", data.To, data.From)}
	case event.Routing:
		return Item{Kind: RuntimeItem, Text: describeRouting(data)}
	case event.Compaction:
		return Item{Kind: ContextItem, Text: describeCompaction(data), Summary: data.Text}
	case event.HookRun:
		return Item{Kind: HookItem, Text: describeHook(data), Hook: &data}
	case event.Caution:
		return Item{Kind: ProblemItem, Text: data.Text, Level: event.Attention}
	case event.ToolsChange:
		return Item{Kind: ContextItem, Text: fmt.Sprintf("Tools from MCP servers: %d", data.Count)}
	case event.OutsideVerdict:
		if !data.Allowed {
			return Item{
				Kind: RuntimeItem, Text: fmt.Sprintf("Refused: %s. %s", session.TitleOf(data.Subject), data.Reason),
			}
		}
	case event.Shortfall:
		return Item{
			Kind: ProblemItem, Text: fmt.Sprintf(shortfallWords, data.Counted, data.Sent), Level: event.Attention,
		}
	case event.RunEnd:
		if data.Error != nil {
			return Item{Kind: ProblemItem, Text: data.Error.Message}
		}
	}
	return Item{}
}
