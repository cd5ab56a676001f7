package event

import "cmp"

// Snapshot says what the workspace's files were at this point of the log.
type Snapshot struct {
	payload
	ID       string   `json:"id"`
	Occasion Occasion `json:"occasion"`
	Git      Git      `json:"git,omitzero"`
	// Changed counts the files that differ from the snapshot before, and Paths
	// names the first few. SinceStart counts against the session's first.
	Changed    int      `json:"changed,omitempty"`
	Paths      []string `json:"paths,omitempty"`
	SinceStart int      `json:"since_start,omitempty"`

	Reserve Reserve `json:"reserve,omitzero"`
	// By says whose the changes since the snapshot before are, where the occasion
	// does not. Among the agent's, the files in Others are someone else's, and
	// those of Git's own in OthersInGit were last written by someone else.
	By          Author   `json:"by,omitempty"`
	Others      []string `json:"others,omitempty"`
	OthersInGit []string `json:"others_in_git,omitempty"`
	// DuringChecks says that Others changed while the checks ran, which may have been their doing.
	DuringChecks bool `json:"during_checks,omitempty"`
	// Unlisted names the first few ignored or large files that differ, if no others do.
	Unlisted []string `json:"unlisted,omitempty"`
	// Lost names what was too large to keep, and has gone in the agent's work.
	Lost []string `json:"lost,omitempty"`
}

// Reserve names the snapshots that are kept only to restore from, and never shown.
type Reserve struct {
	Whole string `json:"whole,omitempty"` // the files, with ignored and large ones
	Git   string `json:"git,omitempty"`
}

// Author is who changed files.
type Author string

// The authors. Belay's own restores count as the agent's.
const (
	ByAgent  Author = "agent"
	ByOthers Author = "others"
)

// Whole returns the snapshot that holds the most of the files.
func (s Snapshot) Whole() string { return cmp.Or(s.Reserve.Whole, s.ID) }

// IsOthers reports whether all that changed since the snapshot before is others' doing.
func (s Snapshot) IsOthers() bool {
	if s.By != "" {
		return s.By == ByOthers
	}
	return s.Occasion == AtRunStart || s.Occasion == BeforeStep || s.Occasion == OnRequest
}

// Occasion is why a snapshot was taken.
type Occasion string

// The occasions.
const (
	AtRunStart   Occasion = "run"
	BeforeStep   Occasion = "before"
	AfterStep    Occasion = "step"
	AfterTurn    Occasion = "turn"
	OnRequest    Occasion = "request" // for a checkpoint, or before a restore
	AfterRestore Occasion = "restore"
)

// Git is where a repository stands. Both fields are empty outside one.
type Git struct {
	Branch string `json:"branch,omitempty"`
	Head   string `json:"head,omitempty"`
}

// SnapshotFailed says that the files are not being recorded, and why.
type SnapshotFailed struct {
	payload
	Message string `json:"message"`
}

// Restore says that the user had Belay change files.
type Restore struct {
	payload
	What      string   `json:"what"` // such as: restoring "Schema migrated"
	Workspace string   `json:"workspace"`
	Count     int      `json:"count"`
	Paths     []string `json:"paths"` // the first few
	Undo      string   `json:"undo"`  // the checkpoint saved just before
	// After is the result, for a folder that is not the session's own.
	After *Snapshot `json:"after,omitempty"`
}

// Worktree carries the whole state of a session's private copy of a folder.
type Worktree struct {
	payload
	Dir    string `json:"dir"`
	Source string `json:"source"` // the user's folder
	Base   string `json:"base"`   // the snapshot at which its work began
	// Applied is the snapshot of its work that the user's folder was last given.
	Applied string `json:"applied,omitempty"`
	// Final is its last snapshot, with the user's paths, once it has been removed.
	Final   string `json:"final,omitempty"`
	Setup   string `json:"setup,omitempty"` // a command that has yet to be run in it
	Removed bool   `json:"removed,omitempty"`
	// Workspace is set if the session was made first, and only now moves there.
	Workspace string `json:"workspace,omitempty"`
}

// SetupEnd says how a worktree's setup command ended. Result is nil if the
// permission mode did not allow running it unasked.
type SetupEnd struct {
	payload
	Command string       `json:"command"`
	Result  *CheckResult `json:"result,omitempty"`
}
