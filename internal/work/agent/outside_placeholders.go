package agent

import (
	"os"
	"path/filepath"
	"slices"
)

// placeholders lists what may have been put in a workspace by an agent's sandbox, each
// before its folder. On Linux that keeps a command from making certain files by mounting
// over empty ones, which stay for as long as the command runs, or for good if it is killed.
func placeholders(workspace string) []string {
	var found []string
	for _, dir := range []string{filepath.Join(workspace, ".claude"), workspace} {
		entries, _ := os.ReadDir(dir) // most have no .claude
		for _, entry := range entries {
			info, err := entry.Info()
			file := err == nil && info.Mode() == 0o444 && info.Size() == 0
			folder := entry.IsDir() && slices.Contains([]string{".cc-writes", ".claude", ".codex"}, entry.Name())
			if file || folder {
				found = append(found, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return found
}

// removePlaceholders removes all but those that were there before.
func removePlaceholders(workspace string, before []string) {
	for _, name := range placeholders(workspace) {
		if !slices.Contains(before, name) {
			_ = os.Remove(name) // a folder with anything in it stays
		}
	}
}
