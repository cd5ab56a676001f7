package instructions

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// pathsOf returns the globs under "paths" in a rule's front matter. It does not
// use a YAML parser, since people leave out the quotes that **/*.ts needs there.
func pathsOf(text string) (globs []string) {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	front, _, closed := strings.Cut("\n"+rest, "\n---")
	if strings.TrimSpace(first) != "---" || !closed {
		return nil
	}
	inPaths := false
	for line := range strings.Lines(strings.ReplaceAll(front, "\u00a0", " ")) {
		line, _, _ = strings.Cut(line, " #")
		value := strings.TrimSpace(line)
		if value == "" || value[0] == '#' {
			continue
		}
		if !strings.ContainsAny(line[:1], " \t-]") {
			var key string
			key, value, _ = strings.Cut(value, ":")
			inPaths = strings.EqualFold(strings.TrimSpace(key), "paths")
		}
		if inPaths {
			globs = append(globs, splitGlobs(strings.TrimPrefix(strings.TrimSpace(value), "- "))...)
		}
	}
	return globs
}

// splitGlobs reads one line of a list. A comma inside braces is part of a glob.
func splitGlobs(line string) (globs []string) {
	if strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]") {
		line = line[1 : len(line)-1]
	} else if unclosed := strings.Count(line, "[") - strings.Count(line, "]"); unclosed > 0 {
		line = strings.TrimPrefix(line, "[")
	} else if unclosed < 0 {
		line = strings.TrimSuffix(line, "]")
	}
	depth, start := 0, 0
	for i, r := range line + "," {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth--
		case r == ',' && (depth <= 0 || i == len(line)):
			if glob := strings.Trim(line[start:i], " \t\"'“”‘’"); glob != "" {
				globs = append(globs, glob)
			}
			start = i + 1
		}
	}
	return globs
}

// globIn turns a glob that is relative to a folder into one from the root.
func globIn(folder, glob string) string {
	return path.Join(strings.NewReplacer("[", `\[`, "{", `\{`, "*", `\*`, "?", `\?`).Replace(folder), glob)
}

// governs reports whether a source applies to a file or folder of the workspace.
func (s Source) governs(target string) bool {
	if len(s.Paths) == 0 {
		return governs(s.Scope, target)
	}
	if target == s.Scope {
		return true
	}
	if leaves(target) {
		return false
	}
	for name := path.Join(s.Below, target); name != "."; name = path.Dir(name) {
		for _, glob := range s.Paths {
			if doublestar.MatchUnvalidated(foldCase(glob), foldCase(name)) {
				return true
			}
		}
	}
	return false
}

func (s Source) reach() string {
	if len(s.Paths) > 0 {
		return strings.Join(s.Paths, ", ")
	}
	return describe(s.Scope)
}
