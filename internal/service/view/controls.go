package view

import (
	"belay/internal/core/goal"
	"belay/internal/core/session"
)

// Control is an operation that a screen offers as a button.
type Control string

// The controls.
const (
	Pause    Control = "pause"
	Resume   Control = "resume"
	Stop     Control = "stop"
	Continue Control = "continue"
	Accept   Control = "accept"
	Verify   Control = "verify"
	Adopt    Control = "plan" // make the last answer a goal
	Ship     Control = "ship"
)

func controlsOf(s session.State, running bool, jobs int) []Control {
	controls := []Control{}
	switch {
	case running && s.Goal.Phase == goal.Active:
		controls = append(controls, Pause)
	case running, jobs > 0:
		controls = append(controls, Stop)
	}
	switch {
	case s.IsChild():
		return controls
	case running, s.Worktree.Removed:
	case s.Goal.Exists() && s.Goal.Phase != goal.Complete, s.Goal.HasExaminerFindings():
		controls = append(controls, Resume)
	case unfinished(s):
		controls = append(controls, Continue)
	}
	if !running &&
		(s.Goal.Phase == goal.Paused || s.Goal.Phase == goal.Blocked || s.Goal.HasTestsToJudge() ||
			s.Goal.HasExaminerFindings()) {
		controls = append(controls, Accept)
	}
	hasFiles := !s.Worktree.Removed || s.Worktree.Final != ""
	if !running && hasFiles && s.Files.Start.Git.Head != "" && s.Files.Latest.SinceStart > 0 {
		controls = append(controls, Ship)
	}
	if !running && s.Planned() {
		controls = append(controls, Adopt)
	}
	if checking := running && (s.Run.Checking || s.Progress.Asked); len(s.Goal.Checks) > 0 && !s.Worktree.Removed &&
		!checking {
		controls = append(controls, Verify)
	}
	return controls
}
