// Package agenthome says where other agents keep the user's own files.
package agenthome

import (
	"os"
	"path/filepath"
)

// The usual names of the folders, in the user's home and in a project.
const (
	Claude = ".claude"
	Codex  = ".codex"
)

// Moved returns the folder that the agent's variable names, or "".
func Moved(agent string) string {
	var dir string
	switch agent {
	case Claude:
		dir = os.Getenv("CLAUDE_CONFIG_DIR")
	case Codex:
		dir = os.Getenv("CODEX_HOME")
	}
	if !filepath.IsAbs(dir) { // it would lie in whichever project Belay was started in
		return ""
	}
	return filepath.Clean(dir)
}

// Folder returns the one that the agent itself uses, or "" if there is no home.
func Folder(home, agent string) string {
	if folders := Folders(home, agent); len(folders) > 0 {
		return folders[0]
	}
	return ""
}

// Folders returns the agent's folder and, if that was moved, the usual one too,
// so that a variable in one shell takes no guard or deny rule away.
func Folders(home, agent string) []string {
	if home == "" {
		return nil
	}
	usual := filepath.Join(home, agent)
	if moved := Moved(agent); moved != "" && moved != usual {
		return []string{moved, usual}
	}
	return []string{usual}
}
