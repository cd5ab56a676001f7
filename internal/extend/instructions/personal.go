package instructions

import (
	"io/fs"
	"os"
	"path/filepath"

	"belay/internal/extend/agenthome"
)

// Personal is the instructions that the user wrote for another agent, for all projects.
type Personal struct {
	Agent  string   `json:"agent" enum:"claude,codex"`
	Folder string   `json:"folder"`
	Files  []string `json:"files"`
}

// FindPersonal lists those of each agent that has any. It reads none of them.
func FindPersonal(home string) (found []Personal) {
	if home == "" {
		return nil
	}
	claude := Personal{Agent: "claude", Folder: agenthome.Folder(home, agenthome.Claude)}
	claude.add(claudeName)
	// A folder that cannot be listed has nothing to offer.
	_ = fs.WalkDir(os.DirFS(claude.Folder), rulesName, func(name string, _ fs.DirEntry, _ error) error {
		if isRule(filepath.Base(name)) {
			claude.add(name)
		}
		return nil
	})
	codex := Personal{Agent: "codex", Folder: agenthome.Folder(home, agenthome.Codex)}
	codex.add(overrideName)
	if codex.Files == nil {
		codex.add(agentsName)
	}
	for _, p := range []Personal{claude, codex} {
		if p.Files != nil {
			found = append(found, p)
		}
	}
	return found
}

func (p *Personal) add(name string) {
	file := filepath.Join(p.Folder, name)
	if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		p.Files = append(p.Files, file)
	}
}
