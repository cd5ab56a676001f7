package sandbox

import (
	"os"
	"path/filepath"
	"strings"

	"belay/internal/base/disk"
)

// NodeCaches lie in node_modules, but hold what tools made of the project's code.
var NodeCaches = []string{".cache", ".vite", ".vite-temp", ".vitest", ".tmp"}

// projectFolders lists the workspace and the folders above it, up to the top of its
// repository. It stops short of the user's home, which is no project.
func projectFolders(workspace, home string) []string {
	folders := []string{workspace}
	for dir := workspace; !disk.Exists(filepath.Join(dir, ".git")); {
		dir = filepath.Dir(dir)
		if dir == filepath.Dir(dir) || Contains(dir, resolved(home)) {
			break
		}
		folders = append(folders, dir)
	}
	return folders
}

// projectCaches lists where builds write above a workspace that is one package of
// a larger project, and creates those folders, since a confined tool could not.
func projectCaches(workspace, home string) []string {
	var wanted []string
	for _, dir := range projectFolders(workspace, home)[1:] {
		if isCargoWorkspace(dir) {
			wanted = append(wanted, filepath.Join(dir, "target"))
		}
		modules := filepath.Join(dir, "node_modules")
		if disk.IsFolder(modules) && disk.Exists(filepath.Join(dir, "package.json")) {
			wanted = append(wanted, beneath(modules, NodeCaches...)...)
		}
	}
	var folders []string
	for _, dir := range wanted {
		_ = os.Mkdir(dir, 0o777) // if this fails, the tool will say so itself
		// A link is the repository's word, and could lead anywhere.
		if disk.IsFolder(dir) {
			folders = append(folders, dir)
		}
	}
	return folders
}

func isCargoWorkspace(dir string) bool {
	manifest := filepath.Join(dir, "Cargo.toml")
	if info, err := os.Lstat(manifest); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, _ := os.ReadFile(manifest)
	return strings.Contains(string(text), "[workspace")
}
