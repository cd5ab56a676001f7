package settings

import (
	"os"
	"path/filepath"

	"belay/internal/extend/agenthome"
	"belay/internal/extend/extension"
	"belay/internal/extend/instructions"
)

// UserHome returns the user's home folder. With none, nothing is looked for there.
func UserHome() string {
	home, _ := os.UserHomeDir()
	return home
}

// Places returns where hooks, skills and servers are looked for.
func (o Settings) Places(project, workspace string) extension.Places {
	return extension.Places{Belay: o.home.Config, Home: UserHome(), Project: project, Workspace: workspace}
}

// Reach returns what a new session in a project reads besides the project's own files.
func (o Settings) Reach(project string) instructions.Reach {
	reach := instructions.Reach{
		Project: project, Home: UserHome(), Personal: []string{filepath.Join(o.home.Config, "AGENTS.md")},
	}
	for _, agent := range []string{agenthome.Claude, agenthome.Codex} {
		for _, folder := range agenthome.Folders(reach.Home, agent) {
			if resolved, err := filepath.EvalSymlinks(folder); err == nil {
				reach.Private = append(reach.Private, resolved)
			}
		}
	}
	if answers := o.trust.Answers(); len(answers) > 0 {
		var agreed []string
		for _, personal := range instructions.FindPersonal(reach.Home) {
			if answers[personal.Folder] {
				agreed = append(agreed, personal.Files...)
			}
		}
		reach.Personal = append(agreed, reach.Personal...)
	}
	return reach
}

// PreferredModel returns the model that a project names, if the user has approved that.
func (o Settings) PreferredModel(project string, live instructions.Set) string {
	setting := extension.Setting{Name: extension.ModelSetting, Value: live.Project.Model}
	kit := extension.Kit{Found: extension.Found{Places: o.Places(project, project)}, Trust: o.trust}
	if setting.Value == "" || !kit.Approved(extension.Project, setting.Subject(project)) {
		return ""
	}
	return setting.Value
}
