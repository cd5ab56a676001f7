package skill

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/base/secret"
	"belay/internal/base/userfile"
	"belay/internal/extend/agenthome"
	"belay/internal/extend/plugin"
	"belay/internal/host/git"
)

// maxFirstLine bounds the description of a command that gives none.
const maxFirstLine = 100

// roots are the folders that hold a skills folder, the earlier winning a name.
var roots = []string{".belay", ".agents", agenthome.Claude, agenthome.Codex}

// Discover lists the skills and commands of a project, of its repository, of the
// user's home and of plugins, those that cannot be used included.
func Discover(project, home string) []Skill {
	var found []Skill
	if project != "" && project != home {
		found = inProject(project)
		if top := git.Top(project); top != "" && top != project && top != home {
			found = append(found, inProject(top)...)
		}
	}
	found = append(found, inHome(home)...)
	for _, p := range plugin.Discover(project, home) {
		found = append(found, inPlugin(p)...)
	}
	return settleNames(found)
}

// settleNames gives each name to the first skill that has it.
func settleNames(found []Skill) (skills []Skill) {
	winners := map[string]Skill{}
	for _, s := range found {
		if slices.ContainsFunc(skills, func(other Skill) bool { return other.File() == s.File() }) {
			continue // it is linked into two places
		}
		switch winner, taken := winners[strings.ToLower(s.Name)]; {
		case s.Problem != "":
		case taken:
			s.Problem = "It is shadowed by " + winner.File() + "."
		case len(winners) == maxSkills:
			s.Problem = fmt.Sprintf("There are more than %d skills. This one and those after it are left out.",
				maxSkills)
			return append(skills, s)
		default:
			winners[strings.ToLower(s.Name)] = s
		}
		skills = append(skills, s)
	}
	return skills
}

func inProject(dir string) (found []Skill) {
	for _, root := range roots {
		found = append(found, skillsIn(filepath.Join(dir, root, "skills"))...)
	}
	found = append(found, commandsIn(filepath.Join(dir, agenthome.Claude, "commands"), Command, dir)...)
	for i := range found {
		found[i].Project = true
	}
	return found
}

func inHome(home string) (found []Skill) {
	for _, root := range roots {
		for _, dir := range agenthome.Folders(home, root) {
			found = append(found, skillsIn(filepath.Join(dir, "skills"))...)
		}
	}
	for _, dir := range agenthome.Folders(home, agenthome.Claude) {
		found = append(found, commandsIn(filepath.Join(dir, "commands"), Command, "")...)
	}
	for _, dir := range agenthome.Folders(home, agenthome.Codex) {
		for _, s := range commandsIn(filepath.Join(dir, "prompts"), CodexPrompt, "") {
			s.Name, s.UserOnly = "prompts:"+s.Name, true
			found = append(found, s)
		}
	}
	return found
}

func inPlugin(p plugin.Plugin) (found []Skill) {
	for _, dir := range p.Skills {
		if s, exists := readLinked(dir); exists {
			found = append(found, s)
		} else {
			found = append(found, skillsIn(dir)...)
		}
	}
	for _, path := range p.Commands {
		for _, s := range commandsIn(path, Command, p.Dir) {
			s.Dir, _ = filepath.EvalSymlinks(p.Dir) // with none, its other files cannot be read
			found = append(found, s)
		}
	}
	for i, s := range found {
		found[i].Name, found[i].PluginDir = p.Name+":"+strings.TrimPrefix(s.Name, p.Name+":"), p.Dir
	}
	return found
}

func skillsIn(dir string) (found []Skill) {
	entries, _ := os.ReadDir(dir) // most are not there
	for _, entry := range entries {
		if s, exists := readLinked(filepath.Join(dir, entry.Name())); exists {
			found = append(found, s)
		}
	}
	return found
}

func readLinked(dir string) (s Skill, exists bool) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return s, false
	}
	return read(dir)
}

// commandsIn reads a Markdown file, or those under a folder. Any text is a command,
// so no link may lead out of confine, if that is given.
func commandsIn(top string, kind Kind, confine string) (found []Skill) {
	base := filepath.Base(top)
	// What cannot be listed has no commands.
	_ = fs.WalkDir(os.DirFS(filepath.Dir(top)), base, func(name string, entry fs.DirEntry, _ error) error {
		if len(found) > maxSkills {
			return fs.SkipAll
		}
		s := Skill{Kind: kind, Path: filepath.Join(filepath.Dir(top), name)}
		s.Name = strings.ReplaceAll(
			strings.TrimPrefix(strings.TrimSuffix(name, filepath.Ext(name)), base+"/"),
			"/",
			":",
		)
		switch {
		case entry == nil || entry.IsDir() || strings.HasPrefix(entry.Name(), "."):
		case isMarkdown(name):
			found = append(found, readCommand(s, confine))
		case entry.Type() == fs.ModeSymlink:
			s.Problem = "A link among commands is followed only to a Markdown file. Link each, or copy them."
			found = append(found, s)
		}
		return nil
	})
	return found
}

func isMarkdown(name string) bool { return strings.EqualFold(filepath.Ext(name), ".md") }

func readCommand(s Skill, confine string) Skill {
	if confine != "" && !isMarkdownIn(confine, s.Path) {
		s.Problem = "It is a link, and not to a Markdown file in " + confine + ". Put a copy in its place."
		return s
	}
	var front frontMatter
	body, err := userfile.Markdown(s.Path, maxFile, &front)
	if errors.Is(err, userfile.ErrNoFrontMatter) {
		err = nil
	}
	if err == nil && body == "" {
		err = errors.New("It has no text.")
	}
	if strings.TrimSpace(front.Description) == "" { // then it was not written for a model to choose
		first, _, _ := strings.Cut(body, "\n")
		front.Description, front.UserOnly = secret.Clip(strings.TrimLeft(first, "# ")+" ", maxFirstLine), true
		if strings.TrimSpace(front.Description) == "" {
			front.Description = s.Name
		}
	}
	s.fill(front, body, err)
	return s
}

func isMarkdownIn(dir, file string) bool {
	realDir, dirErr := filepath.EvalSymlinks(dir)
	realFile, fileErr := filepath.EvalSymlinks(file)
	_, inside := disk.Rel(realDir, realFile)
	return dirErr == nil && fileErr == nil && inside && isMarkdown(realFile)
}
