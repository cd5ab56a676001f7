package session

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"belay/internal/core/event"
	"belay/internal/core/permission"
)

// Files is what is known of the workspace's files.
type Files struct {
	Start   event.Snapshot // the session's first
	Latest  event.Snapshot
	Moment  int      // the last position that is not a checkpoint's, which may show earlier files
	Agent   string   // the last snapshot that work in this session left
	Problem string   // why the last attempt at a snapshot failed
	Lost    []string // what was too large to keep, and has gone in the agent's work
}

// maxLost is how many of the lost files a session names.
const maxLost = 20

// Moment names a position in a session's log. A checkpoint is named by the
// moment of the event that holds it.
type Moment string

// MomentAt returns the name of a position.
func MomentAt(id ID, seq int) Moment { return Moment(fmt.Sprintf("%s-%d", id, seq)) }

// Root is the moment at which a session began.
func Root(id ID) Moment { return MomentAt(id, 1) }

// Now stands for a session's present, files included.
func Now(id ID) Moment { return Moment(id + "-now") }

// Split returns a moment's session and position. The position is 0 for Now.
func (m Moment) Split() (id ID, seq int, ok bool) {
	prefix, position, _ := strings.Cut(string(m), "-")
	seq, err := strconv.Atoi(position)
	return ID(prefix), seq, position == "now" || (err == nil && seq > 0)
}

// Project returns the user's own folder, which a worktree only stands in for.
func (s State) Project() string { return cmp.Or(s.Delegation.Project, s.Worktree.Source, s.Workspace) }

// InWorktree reports whether a path from the log lies in the session's worktree,
// wherever Belay's home was then, and returns its part below that.
func (s State) InWorktree(path string) (below string, inside bool) {
	const separator = string(filepath.Separator)
	if s.Worktree.Dir == "" {
		return "", false
	}
	_, below, inside = strings.Cut(path+separator, separator+filepath.Base(s.Worktree.Dir)+separator)
	return below, inside
}

// Config returns the configuration of the latest run, or the inherited one.
func (s State) Config() event.Configuration {
	return event.Configuration{
		Model: s.Run.Model, ReadOnly: s.Run.Mode == permission.ReadOnly, CheckTimeout: s.Run.CheckTimeout,
	}
}

func (s *State) applyFiles(payload event.Payload) {
	if _, saved := payload.(event.Checkpoint); !saved {
		s.Files.Moment = s.Seq
	}
	switch data := payload.(type) {
	case event.Snapshot:
		if s.Files.Start.ID == "" {
			s.Files.Start, s.Files.Agent = data, cmp.Or(s.Files.Agent, data.ID)
		}
		if data.Occasion != event.OnRequest {
			s.Files.Agent = data.ID
		}
		if data.Changed > 0 && (data.Occasion == event.AfterStep || data.Occasion == event.AfterTurn) {
			s.Turn.ChangedFiles, s.ChangedSinceShipment = true, true
		}
		s.Files.Latest, s.Files.Problem = data, ""
		s.Stall.observeFiles(data)
		for _, path := range data.Lost {
			s.Files.Lost = keepLast(s.Files.Lost, path, maxLost)
		}
	case event.SnapshotFailed:
		s.Files.Problem = data.Message
	case event.Restore:
		if data.Workspace == s.Workspace {
			s.PendingNotices.addRestored(data)
		}
	case event.Worktree:
		s.Workspace, data.Workspace = cmp.Or(data.Workspace, s.Workspace), ""
		s.Worktree = data
	case event.Shipment:
		s.Shipment, s.ChangedSinceShipment = data, false
	case event.Attempt:
		s.Attempt = data
	case event.SetupEnd:
		s.Worktree.Setup = ""
	case event.Branch:
		s.branch(data)
	}
}

// MaxRestored is how many of the files of a restore the model is told of by name.
const MaxRestored = 100

func (p *PendingNotices) addRestored(r event.Restore) {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Restored, r.Paths))))
	p.Restored = all[:min(len(all), MaxRestored)]
	p.RestoredMore = p.RestoredMore || r.Count > len(r.Paths) || len(all) > MaxRestored
}

func (s *State) branch(b event.Branch) {
	s.Title, s.Opened, s.Progress.AtStart, s.Progress.Baseline = b.Title, s.Seq, b.AtStart, b.Baseline
	s.Run.Model, s.Run.CheckTimeout = b.Config.Model, b.Config.CheckTimeout
	if b.Config.ReadOnly {
		s.Run.Mode, s.PendingNotices.Mode = permission.ReadOnly, true
	}
	s.Files.Agent = cmp.Or(s.Files.Agent, b.AgentFiles)
	b.AtStart, b.Baseline = nil, nil
	s.Origin = b
}
