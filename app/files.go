//go:build production || dev || bindings

package app

import (
	"os"
	"path/filepath"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"belay/internal/base/atomicfile"
	"belay/internal/service/sessions"
)

// PickFolder shows the system's dialog. It returns "" if that is cancelled.
func (b *Bridge) PickFolder() (string, error) {
	<-b.attached
	return runtime.OpenDirectoryDialog(b.window, runtime.OpenDialogOptions{Title: "Choose a workspace"})
}

// StartFolder returns the folder named on the command line, or "".
func (b *Bridge) StartFolder() string { return b.folder }

// IsFolder tells what the user has dropped.
func (b *Bridge) IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// ReadDropped returns a file that the user has dropped, which the page cannot read.
func (b *Bridge) ReadDropped(path string) (sessions.Attachment, error) {
	return sessions.ReadAttachment(path)
}

// SaveFile shows the system's dialog and writes the file. It returns false if
// that is cancelled.
func (b *Bridge) SaveFile(name, content string) (bool, error) {
	<-b.attached
	path, err := runtime.SaveFileDialog(
		b.window,
		runtime.SaveDialogOptions{Title: "Save " + name, DefaultFilename: name},
	)
	if path == "" || err != nil {
		return false, err
	}
	return true, os.WriteFile(path, []byte(content), 0o600)
}

// Kept returns what Keep was last given. The web view's own storage would lie
// outside the data folder, and be left behind when that is moved.
func (b *Bridge) Kept() (string, error) {
	data, err := atomicfile.Read(filepath.Join(b.dir, "kept.json"))
	return string(data), err
}

// Keep stores the page's unsent text and the like.
func (b *Bridge) Keep(content string) error {
	return atomicfile.Update(filepath.Join(b.dir, "kept.json"), func([]byte) ([]byte, error) {
		return []byte(content), nil
	})
}
