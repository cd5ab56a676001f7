package userfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// ErrNoFrontMatter comes with the whole text, for a caller that needs none.
var ErrNoFrontMatter = errors.New("It must begin with front matter between two lines of ---.")

// Markdown decodes a file's YAML front matter, and returns the text after it.
func Markdown(path string, maxBytes int64, front any) (body string, err error) {
	text, err := Text(path, maxBytes)
	if err != nil {
		return "", err
	}
	lines := strings.Split(strings.TrimSpace(text), "\n")
	fence := func(line string) bool { return strings.TrimRightFunc(line, unicode.IsSpace) == "---" }
	end := 1 + slices.IndexFunc(lines[1:], fence)
	if !fence(lines[0]) || end == 0 {
		return strings.TrimSpace(text), ErrNoFrontMatter
	}
	for i, line := range lines[:end] {
		line = strings.ReplaceAll(line, "\u00a0", " ") // as in text copied from a web page
		lines[i] = line
		// Prose with a colon in it is not YAML, but other agents accept it here.
		if name, value, _ := strings.Cut(line,
			": "); slices.Contains([]string{"description", "when_to_use", "argument-hint"}, name) &&
			yaml.Unmarshal([]byte(line), new(map[string]string)) != nil &&
			!strings.ContainsAny(value[:min(1, len(value))], `"'`) {
			lines[i] = name + ": '" + strings.ReplaceAll(value, "'", "''") + "'"
		}
	}
	if err := yaml.Unmarshal([]byte(strings.Join(lines[:end], "\n")), front); err != nil {
		return "", fmt.Errorf("Its front matter cannot be read: %s.",
			strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " "))
	}
	return strings.TrimSpace(strings.Join(lines[end+1:], "\n")), nil
}
