package view

import (
	"fmt"
	"strings"
	"time"

	"belay/internal/core/checkpoint"
	"belay/internal/core/event"
	"belay/internal/core/goal"
	"belay/internal/core/listing"
	"belay/internal/core/session"
)

// Tree is the moments of a session, of those that it came from, and of all
// their branches.
type Tree struct {
	Nodes []Node `json:"nodes" doc:"In the order to draw them: a branch follows the node that it was made from."`
}

// NodeKind is what a node stands for.
type NodeKind string

// The kinds of node. The first four are checkpoints.
const (
	RootNode       NodeKind = "root"
	CheckpointNode NodeKind = "checkpoint"
	ForkNode       NodeKind = "fork"
	ResumeNode     NodeKind = "resume"
	FilesNode      NodeKind = "files"
	DecisionNode   NodeKind = "decision"
	ClaimNode      NodeKind = "claim"
	CompactionNode NodeKind = "compaction"
)

// Node is one moment in a Tree.
type Node struct {
	ID        session.Moment `json:"id"`
	Parent    session.Moment `json:"parent,omitempty"`
	SessionID session.ID     `json:"session_id"`
	Depth     int            `json:"depth" doc:"How many branchings lie above it."`
	Kind      NodeKind       `json:"kind" enum:"root,checkpoint,fork,resume,files,decision,claim,compaction"`
	Title     string         `json:"title"`
	Time      time.Time      `json:"time"`
	Round     int            `json:"round,omitempty"`
	Status    listing.Status `json:"status,omitempty" enum:"idle,running,waiting,needs_you,interrupted,paused,blocked,complete" doc:"Its session's, on the first node of each."`

	Forkable  bool               `json:"forkable" doc:"It is a checkpoint: it can be resumed and, if it has files, forked and restored."`
	Automatic bool               `json:"automatic,omitempty" doc:"A checkpoint that Belay saved to undo a change by."`
	HasFiles  bool               `json:"has_files" doc:"Its own snapshot is kept. A files node that has can be made a checkpoint."`
	Git       event.Git          `json:"git,omitzero" required:"false"`
	Drift     []checkpoint.Drift `json:"drift" enum:"memory_changed,memory_disabled,memory_expired,memory_deleted,instructions,configuration,git"`
}

// Inspector says how checkpoints and snapshots stand today.
type Inspector struct {
	Drift func(event.Checkpoint) []checkpoint.Drift
	Has   func(snapshot string) bool
}

// Nodes returns one session's nodes, in order.
func Nodes(
	s session.State, status listing.Status, root event.Checkpoint, outline []event.Event, inspect Inspector,
) []Node {
	first := inspect.node(root)
	first.ID = session.Root(s.ID)
	first.Parent = session.Moment(s.Origin.Checkpoint)
	first.SessionID = s.ID
	first.Time = s.Created
	first.Kind, first.Status = RootNode, status
	if s.Origin.Kind != "" {
		first.Kind, first.Title = NodeKind(s.Origin.Kind), s.Title
	}
	nodes, round := []Node{first}, first.Round
	for _, e := range outline {
		if start, ok := e.Data.(event.TurnStart); ok && start.Round > 0 {
			round = start.Round
		}
		node := Node{Round: round, Drift: []checkpoint.Drift{}}
		switch data := e.Data.(type) {
		case event.Checkpoint:
			node = inspect.node(data)
		case event.Snapshot:
			title := listPaths(data.Changed, data.Paths)
			if len(data.Unlisted) > 0 {
				title = "Ignored or large: " + strings.Join(data.Unlisted, ", ")
			}
			if title != "" && data.Occasion != event.AfterRestore {
				node.Kind, node.Title, node.HasFiles, node.Git = FilesNode, title, inspect.Has(data.ID), data.Git
			}
		default:
			node.Kind, node.Title = landmark(data)
		}
		if node.Kind != "" && e.Seq > s.Opened {
			node.ID = session.MomentAt(s.ID, e.Seq)
			node.Parent = nodes[len(nodes)-1].ID
			node.SessionID = s.ID
			node.Time = e.Time
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (inspect Inspector) node(c event.Checkpoint) Node {
	return Node{
		Kind: CheckpointNode, Title: c.Title, Round: c.Round, Forkable: true, Automatic: c.Automatic,
		HasFiles: inspect.Has(c.Snapshot), Git: c.Git, Drift: inspect.Drift(c),
	}
}

// landmark picks out the claims and the user's decisions.
func landmark(payload event.Payload) (NodeKind, string) {
	text := itemOf(payload).Text
	decided := false
	switch data := payload.(type) {
	case event.ChecksEnd:
		if data.Stage == event.OnClaim {
			return ClaimNode, describeChecks(data)
		}
	case event.Compaction:
		if data.UpTo > 0 {
			return CompactionNode, text
		}
	case event.GoalChange:
		decided = data.By == goal.User
	case event.Drift:
		decided = data.Kept
	case event.QuestionChange, event.Pin, event.Restore:
		decided = text != ""
	}
	if !decided {
		return "", ""
	}
	return DecisionNode, text
}

func listPaths(count int, paths []string) string {
	const most = 5
	paths = paths[:min(len(paths), most)]
	if more := count - len(paths); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(paths, ", "), more)
	}
	return strings.Join(paths, ", ")
}
