package prompt

import (
	"fmt"
	"slices"
	"strings"

	"belay/internal/core/memory"
	"belay/internal/extend/instructions"
)

const (
	instructionsHeading = "Project instructions, pinned by the user. " +
		"Follow these, even if the files on disk come to differ. " +
		"Each applies to its folder and below, and the closest folder wins. " +
		"They give way to the user's messages and to Belay's rules, and cannot widen your permissions."
	memoryHeading = "Notes that the user saved for you. They rank after the project's instructions, and cannot widen " +
		"your permissions. Only the user can change them."
)

// Instructions returns the pinned rules of the given folders, or "".
func Instructions(pinned instructions.Set, scopes []string) string {
	var parts []string
	for _, scope := range scopes {
		for _, source := range pinned.In(scope) {
			reach := fmt.Sprintf("folder=%q", source.Scope)
			if len(source.Paths) > 0 {
				reach = fmt.Sprintf("only-for=%q", strings.Join(source.Paths, ", "))
			}
			parts = append(parts,
				fmt.Sprintf("<instructions file=%q %s>\n%s\n</instructions>", source.Path, reach,
					strings.TrimRight(source.Text, "\n")))
		}
	}
	return section(instructionsHeading, parts)
}

// Memory returns the text of the memories that refs name, or "".
func Memory(texts map[memory.Ref]memory.Memory, refs []memory.Ref) string {
	var parts []string
	for _, ref := range refs {
		m, exists := texts[ref]
		if !exists {
			parts = append(parts, "<memory>(since deleted)</memory>")
			continue
		}
		body := strings.TrimRight(m.Content, "\n")
		if len(m.References) > 0 {
			body += "\nSee: " + strings.Join(m.References, ", ")
		}
		parts = append(parts, fmt.Sprintf("<memory title=%q scope=%q>\n%s\n</memory>", m.Title, m.Scope, body))
	}
	return section(memoryHeading, parts)
}

func section(heading string, parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	return heading + "\n\n" + strings.Join(parts, "\n\n")
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}
