// Package skill finds and reads SKILL.md files, and other agents' slash commands. It runs nothing in them.
package skill

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"belay/internal/base/userfile"
	"belay/internal/extend/hook"
)

const (
	maxFile        = 256 << 10
	maxSkills      = 256
	maxName        = 64
	maxDescription = 1536
)

// Skill is one SKILL.md, or one command. Sessions store it as JSON for every later release to read.
type Skill struct {
	Name        string      `json:"name"`
	Description string      `json:"description"`
	Dir         string      `json:"dir" doc:"Its folder, with links resolved. A command has none, unless it is a plugin's."`
	Project     bool        `json:"project" doc:"It came with the repository, and is not from the user's home."`
	UserOnly    bool        `json:"user_only,omitempty" doc:"The model is not told of it; /name invokes it."`
	ModelOnly   bool        `json:"model_only,omitempty"`
	Problem     string      `json:"problem,omitempty" doc:"Why it is not used: it is invalid, or shadowed."`
	Body        string      `json:"body,omitempty"`
	Hooks       []hook.Hook `json:"hooks,omitempty"`

	Kind      Kind     `json:"kind,omitempty" enum:"command,prompt,server" doc:"A command of Claude Code, a prompt of Codex, or one of an MCP server."`
	Path      string   `json:"file,omitempty" doc:"A command's or a prompt's."`
	PluginDir string   `json:"plugin_dir,omitempty" doc:"The folder of the plugin that it came with."`
	Named     []string `json:"named,omitempty" doc:"The names of its arguments, in order."`
}

// Kind is what a skill was written as, if not as a SKILL.md.
type Kind string

// The kinds.
const (
	Command      Kind = "command" // of Claude Code
	CodexPrompt  Kind = "prompt"
	ServerPrompt Kind = "server" // of an MCP server, which has its text
)

// File returns the path of the file that defines the skill.
func (s Skill) File() string { return cmp.Or(s.Path, filepath.Join(s.Dir, "SKILL.md")) }

// Usable leaves out the skills that have a problem.
func Usable(skills []Skill) []Skill {
	return slices.DeleteFunc(slices.Clone(skills), func(s Skill) bool { return s.Problem != "" })
}

type frontMatter struct {
	Name, Description string
	WhenToUse         string `yaml:"when_to_use"`
	UserOnly          bool   `yaml:"disable-model-invocation"`
	UserInvocable     *bool  `yaml:"user-invocable"`
	Hooks             hook.Table
	Arguments         yaml.Node // a list, or words
}

func read(dir string) (s Skill, exists bool) {
	entries, _ := os.ReadDir(dir) // then it is no skill
	i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), "SKILL.md") })
	if i < 0 {
		return s, false
	}
	s = Skill{Name: filepath.Base(dir), Dir: dir}
	var front frontMatter
	body, err := userfile.Markdown(filepath.Join(dir, entries[i].Name()), maxFile, &front)
	s.Name = cmp.Or(strings.TrimSpace(front.Name), s.Name)
	s.fill(front, body, err)
	return s, true
}

// fill completes a skill that has its name, from what was read of its file.
func (s *Skill) fill(front frontMatter, body string, err error) {
	s.Body = body
	s.UserOnly = front.UserOnly
	s.ModelOnly = front.UserInvocable != nil && !*front.UserInvocable
	description := []rune(strings.Join(strings.Fields(front.Description+" "+front.WhenToUse), " "))
	s.Description, s.Hooks = string(description[:min(len(description), maxDescription)]), front.Hooks.Hooks()
	s.Name = strings.Join(strings.Fields(s.Name), "-")
	s.Named = strings.Fields(strings.ReplaceAll(front.Arguments.Value, ",", " "))
	for _, name := range front.Arguments.Content {
		s.Named = append(s.Named, name.Value)
	}
	if len(s.Named) == 0 {
		s.Named = nil
	}
	switch {
	case err != nil:
		s.Problem = err.Error()
	case s.Description == "":
		s.Problem = "Its front matter has no description, so a model could not tell when to use it."
	case len(s.Name) > maxName || strings.ContainsFunc(s.Name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.:", r)
	}):
		s.Problem = fmt.Sprintf("Its name must be letters, digits and hyphens, %d at most.", maxName)
	}
}

// Text returns what a model is given when it, or the user, invokes the skill.
func (s Skill) Text(arguments string) string {
	body := s.expand(arguments)
	if strings.Contains(s.Body, "!`") {
		body += "\n\n(Belay has not run the commands written as !`…`. Run those whose output you need.)"
	}
	if s.Dir == "" {
		return fmt.Sprintf("<skill name=%q>\n%s\n</skill>", s.Name, body)
	}
	return fmt.Sprintf(
		"<skill name=%q folder=%q>\n%s\n</skill>\n"+
			"Paths in it are relative to its folder, which the file tools can read.", s.Name, s.Dir, body)
}

// Find returns the skill with a name, in any letter case.
func Find(skills []Skill, name string) (Skill, bool) {
	i := slices.IndexFunc(skills, func(s Skill) bool { return strings.EqualFold(s.Name, name) })
	if i < 0 {
		return Skill{}, false
	}
	return skills[i], true
}

// Invoked returns the skill that a message of the form "/name arguments" asks for.
// A prefix, as in /plugin:name, can be left out where only one skill has that name.
func Invoked(skills []Skill, message string) (s Skill, arguments string, ok bool) {
	command, slash := strings.CutPrefix(strings.TrimSpace(message), "/")
	end := strings.IndexFunc(command+" ", unicode.IsSpace)
	s, ok = Find(skills, command[:end])
	if !ok {
		prefixed := slices.DeleteFunc(slices.Clone(skills), func(s Skill) bool {
			return !strings.HasSuffix(strings.ToLower(s.Name), ":"+strings.ToLower(command[:end]))
		})
		if len(prefixed) == 1 {
			s, ok = prefixed[0], true
		}
	}
	return s, strings.TrimSpace(command[end:]), ok && slash && !s.ModelOnly
}
