package prompt

import (
	"strings"

	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/session"
)

const (
	readOnly = "The session is read-only. You can read and search; changes and commands will be refused."

	askMode  = "Mode: ask. The user is asked before each edit, command and fetch that no rule allows."
	fullMode = "Mode: full. Edits and commands run unasked, with no sandbox."
	autoMode = "Mode: auto. A call that needs approval is put off if the user may be away: go on without it. " +
		"ask_user with wait false lets you go on too."

	confined = " Commands run unasked in a sandbox: they write only to the workspace, temporary folders, caches " +
		"and folders that the user has opened, and cannot read credentials."
	unconfined = " There is no sandbox here, so commands need approval."
)

// access tells the model what it may do.
func access(a event.Access) string {
	var text string
	switch {
	case a.Mode == "":
		return ""
	case a.Mode == permission.ReadOnly:
		return readOnly + addedFolders(a, "")
	case a.Mode == permission.Ask:
		text = askMode
	case a.Mode == permission.Full:
		text = fullMode
	case a.Sandboxed:
		text = autoMode + confined
	default:
		text = autoMode + unconfined
	}
	if a.Offline {
		text += " Commands have no network, apart from their own loopback."
	} else {
		text += " Commands can use the network."
	}
	return text + "\nFile tools write only in the workspace." + addedFolders(a, ", for file tools and commands alike")
}

func addedFolders(a event.Access, use string) string {
	if len(a.Folders) == 0 {
		return ""
	}
	return "\nThe user has added these folders to it" + use + ":\n" + strings.Join(named(a.Folders, false), "\n")
}

// accessNow is the notice of a change in what the model may do.
func accessNow(s session.State) string {
	latest := s.Access.Latest
	switch {
	case s.Run.Mode == permission.ReadOnly:
		return readOnly + addedFolders(latest, "")
	case s.Run.Outside && len(latest.Folders) > 0:
		return "You may change files and run commands in the workspace." + addedFolders(latest, "")
	case s.Run.Outside:
		return "You may change files and run commands again, in the workspace alone."
	default:
		return "You may change files and run commands as follows, whatever you were told before.\n" + access(latest)
	}
}

// surroundings is the part of the system prompt that says where the work began, and what it might do there.
func surroundings(s session.State) string {
	var worktree string
	if s.Worktree.Dir != "" {
		worktree = "The folder is a worktree: a private copy of " + s.Worktree.Source +
			". Work only in the copy; the user applies its changes later."
	}
	return strings.TrimSpace(worktree + "\n" + access(s.Access.First))
}
