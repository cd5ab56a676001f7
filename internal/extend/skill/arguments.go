package skill

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"belay/internal/base/text"
	"belay/internal/extend/plugin"
)

var placeholder = text.LazyRegexp(`\$(?:\$|ARGUMENTS\[\d+\]|\{\w+\}|\w+)`)

// expand fills in the body's placeholders, once: an argument is never expanded.
func (s Skill) expand(arguments string) string {
	words := Words(arguments)
	uses := 0
	for _, written := range placeholder().FindAllString(s.Body, -1) {
		if _, known := s.value(written[1:], arguments, words); known {
			uses++
		}
	}
	return placeholder().ReplaceAllStringFunc(s.Body, func(written string) string {
		switch value, known := s.value(written[1:], arguments, words); {
		case written == "${CLAUDE_SKILL_DIR}" && s.Dir != "":
			return s.Dir
		case written == "${"+plugin.RootVariable+"}" && s.PluginDir != "":
			return s.PluginDir
		case !known:
			return written
		case int64(uses)*int64(len(value)) > maxFile:
			return "(see the user's message)"
		default:
			return value
		}
	})
}

// value returns what a placeholder stands for. Claude Code counts arguments from
// 0 and Codex from 1. One that was not given stays, since it may be a script's.
func (s Skill) value(name, arguments string, words []string) (value string, known bool) {
	if name == "ARGUMENTS" {
		return arguments, true
	}
	index, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(name, "ARGUMENTS["), "]"))
	switch {
	case s.Kind == CodexPrompt && name == "$":
		return "$", true
	case s.Kind == CodexPrompt && err != nil:
		for _, word := range words {
			if value, found := strings.CutPrefix(word, name+"="); found {
				return value, true
			}
		}
		return "", false
	case s.Kind == CodexPrompt:
		index--
	case err != nil:
		index = slices.Index(s.Named, name)
	}
	if index < 0 || index >= len(words) {
		return "", false
	}
	return words[index], true
}

// Words splits arguments at white space, except within quotes. A quote opens
// only at the start of a word or after =, so that an apostrophe is a letter.
func Words(arguments string) (words []string) {
	var word strings.Builder
	var closing rune
	begun := false
	for _, r := range arguments {
		mayOpen := !begun || strings.HasSuffix(word.String(), "=")
		switch {
		case closing != 0 && r == closing:
			closing = 0
		case closing != 0:
			word.WriteRune(r)
		case mayOpen && (r == '"' || r == '\''):
			closing, begun = r, true
		case mayOpen && r == '“':
			closing, begun = '”', true
		case !unicode.IsSpace(r):
			word.WriteRune(r)
			begun = true
		case begun:
			words, begun = append(words, word.String()), false
			word.Reset()
		}
	}
	if begun {
		words = append(words, word.String())
	}
	return words
}
