package view

import (
	"belay/internal/base/diff"
	"belay/internal/core/event"
	"belay/internal/core/session"
	"belay/internal/extend/instructions"
	"belay/internal/host/replica"
	"belay/internal/host/snapshot"
)

// Checkpoint is a checkpoint with its name.
type Checkpoint struct {
	ID        session.Moment `json:"id"`
	SessionID session.ID     `json:"session_id"`
	event.Record
}

// OfCheckpoint presents the checkpoint of a moment.
func OfCheckpoint(at session.Moment, c event.Checkpoint) Checkpoint {
	id, _, _ := at.Split()
	return Checkpoint{at, id, c.Record}
}

// Comparison is two moments side by side.
type Comparison struct {
	From         Checkpoint            `json:"from"`
	To           Checkpoint            `json:"to"`
	Instructions []instructions.Change `json:"instructions"`
	Files        *Changes              `json:"files,omitempty" doc:"Absent if the files of either are not kept."`
}

// Changes is how the files of two moments differ.
type Changes struct {
	From    snapshot.ID           `json:"from_snapshot"`
	To      snapshot.ID           `json:"to_snapshot"`
	Files   []snapshot.FileChange `json:"files"`
	Added   int                   `json:"added"`
	Removed int                   `json:"removed"`
	Skipped []snapshot.Skipped    `json:"skipped" doc:"What the later snapshot leaves out, up to 1,000 entries."`
	Others  []string              `json:"others,omitempty" doc:"The files that someone other than the agent has changed. Only from a session's start to now."`
}

const maxSkipped = 1000

// OfChanges sums up a list of changes.
func OfChanges(from, to snapshot.ID, files []snapshot.FileChange, skipped []snapshot.Skipped) Changes {
	c := Changes{From: from, To: to, Files: orEmpty(files), Skipped: orEmpty(skipped[:min(len(skipped), maxSkipped)])}
	for _, file := range files {
		c.Added, c.Removed = c.Added+file.Added, c.Removed+file.Removed
	}
	return c
}

// FileDiff is how one file differs between two snapshots.
type FileDiff struct {
	Path    string      `json:"path"`
	Binary  bool        `json:"binary"`
	OldMode string      `json:"old_mode,omitempty" doc:"Such as -rwxr-xr-x; absent if there was no file."`
	NewMode string      `json:"new_mode,omitempty"`
	Hunks   []diff.Hunk `json:"hunks"`
}

// OfFile compares two versions of a file.
func OfFile(path string, before, after snapshot.File) FileDiff {
	mode := func(f snapshot.File) string {
		if !f.Exists {
			return ""
		}
		return f.Mode.String()
	}
	d := FileDiff{Path: path, OldMode: mode(before), NewMode: mode(after), Hunks: []diff.Hunk{}}
	d.Binary = snapshot.IsBinary(before.Data) || snapshot.IsBinary(after.Data)
	if !d.Binary {
		d.Hunks = orEmpty(diff.Hunks(string(before.Data), string(after.Data)))
	}
	return d
}

// Restoration is a change to a folder's files, previewed or made.
type Restoration struct {
	Workspace   string          `json:"workspace"`
	Current     snapshot.ID     `json:"current_snapshot" doc:"The files that this was worked out from."`
	Target      snapshot.ID     `json:"target_snapshot"`
	Steps       []RestoreStep   `json:"steps"`
	Spared      []RestoreStep   `json:"spared" doc:"The steps that are left out, since someone other than the agent has changed those files."`
	GitProblems []string        `json:"git_problems,omitempty" doc:"Why a repository stays as it is."`
	Left        []snapshot.Left `json:"left" doc:"What is not touched, since it could not be undone."`
	NotCarried  []replica.Loss  `json:"not_carried,omitempty" doc:"In applying a worktree: what stays only there, such as commits and ignored files."`
	Conflicts   []Conflict      `json:"conflicts" doc:"In applying a worktree: files that stay as the user has them."`
	Done        bool            `json:"done" doc:"False for a preview."`
	Undo        session.Moment  `json:"undo,omitempty" doc:"The checkpoint whose restoring undoes this."`
}

// RestoreStep is what happens to one file.
type RestoreStep struct {
	snapshot.Step
	ChangedByOthers bool     `json:"changed_by_others" doc:"Someone other than the agent has changed it since the checkpoint."`
	AsOthersLeftIt  bool     `json:"as_others_left_it,omitempty" doc:"It goes back to how someone else last left it, and not to the checkpoint."`
	Git             []string `json:"git,omitempty" doc:"For the one step whose path is .git: what happens to Git's state."`
}

// Branch is a session that was just made from a checkpoint.
type Branch struct {
	SessionID    session.ID   `json:"session_id"`
	Workspace    string       `json:"workspace"`
	Inherited    []string     `json:"inherited"`
	NotInherited []string     `json:"not_inherited"`
	Restore      *Restoration `json:"restore,omitempty" doc:"After resume, if the files differ from the checkpoint's: a preview of restoring them."`
}
