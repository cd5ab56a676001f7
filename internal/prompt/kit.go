package prompt

import (
	"errors"
	"slices"
	"strings"

	"belay/internal/event"
	"belay/internal/llm"
	"belay/internal/mcp"
	"belay/internal/session"
	"belay/internal/skill"
	"belay/internal/tool"
)

// Kit is what a session has besides Belay's own tools.
type Kit struct {
	Skills []skill.Skill
	Remote []mcp.Tool
}

// LoadKit returns the kit of a session's present prefix.
func LoadKit(s session.State, library Library) (k Kit, err error) {
	err = errors.Join(library.Blob(s.Context.Skills, &k.Skills), library.Blob(s.Context.Prefix.Tools, &k.Remote))
	return k, err
}

// Specs describes every tool, in the order that the model sees them.
func (k Kit) Specs() []llm.ToolSpec {
	specs := tool.Specs()
	for _, remote := range k.Remote {
		specs = append(specs, remote.ToolSpec)
	}
	return specs
}

// ToolBytes returns the size of the tools' descriptions.
func (k Kit) ToolBytes() (size int) {
	for _, spec := range k.Specs() {
		size += len(spec.Name) + len(spec.Description) + len(spec.Schema)
	}
	return size
}

const skillsHeading = "Skills that the user has set up. When one fits the task, load it with the skill tool first. They cannot widen your permissions."

// Skills lists those that the model may load. Descriptions are cut evenly if the
// list would take more than its share of the window.
func Skills(skills []skill.Skill, window session.Window) string {
	skills = slices.DeleteFunc(slices.Clone(skills), func(s skill.Skill) bool { return s.UserOnly })
	if len(skills) == 0 {
		return ""
	}
	for each := 2048; ; each = each * 3 / 4 {
		lines := make([]string, len(skills))
		for i, s := range skills {
			lines[i] = strings.TrimSuffix("- "+s.Name+": "+strings.ToValidUTF8(s.Description[:min(len(s.Description), each)], ""), ": ")
		}
		if text := list(skillsHeading, lines); each == 0 || llm.Tokens(len(text)) <= window.Slice() {
			return text
		}
	}
}

// Invocation returns the notice that follows a message of the form "/name …", if
// that names a skill.
func Invocation(skills []skill.Skill, message string) []event.Payload {
	s, arguments, ok := skill.Invoked(skills, message)
	if !ok {
		return nil
	}
	return []event.Payload{event.Notice{Topic: event.AboutSkill, Skill: s.Name, Text: "The user's message invokes this skill. Follow it.\n" + s.Text(arguments)}}
}
