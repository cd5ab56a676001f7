// Package editor opens a file or a folder in the user's editor.
package editor

import (
	"slices"

	"belay/internal/base/fault"
	"belay/internal/host/process"
)

// usual are the editors that have a window of their own, and open what their last argument names.
var usual = []string{"code", "cursor", "zed", "codium", "windsurf", "subl", "idea", "kate", "gnome-text-editor"}

// Open starts the given editor or, with none, the first of the usual ones that is installed. The system's
// own way to open a file is not used, since it may run it.
func Open(command []string, path string) error {
	launcher := process.NewLauncher(process.Options{AsUser: true})
	defer launcher.Close()
	if len(command) == 0 {
		at := slices.IndexFunc(usual, launcher.Has)
		if at < 0 {
			return fault.New(fault.Invalid, `No editor was found. Name yours in config.toml, as in editor = ["code"].`)
		}
		command = usual[at : at+1]
	}
	if err := launcher.Release(append(slices.Clone(command), path)); err != nil {
		return fault.New(fault.Invalid, "The editor cannot be started: %w.", err)
	}
	return nil
}
