package instructions

import (
	"os"
	"path/filepath"

	"belay/internal/extend/agenthome"
)

// maxRuleDepth ends a circle of links.
const maxRuleDepth = 4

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
	claude.addRules(rulesName, maxRuleDepth)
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

// addRules follows links, by which people share rules between machines.
func (p *Personal) addRules(folder string, depth int) {
	entries, _ := os.ReadDir(filepath.Join(p.Folder, folder)) // then it has nothing to offer
	for _, entry := range entries {
		if name := filepath.Join(folder, entry.Name()); isRule(entry.Name()) {
			p.add(name)
		} else if depth > 0 && !entry.Type().IsRegular() && entry.Name() != ".git" {
			p.addRules(name, depth-1)
		}
	}
}

func (p *Personal) add(name string) {
	file := filepath.Join(p.Folder, name)
	if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		p.Files = append(p.Files, file)
	}
}
