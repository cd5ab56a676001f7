package cli

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/host/config"
)

const repository = "../../.."

// manual returns the text of each page, in both languages, by its path.
func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/*/*.md"} {
		paths, err := filepath.Glob(filepath.Join(repository, pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			pages[path] = string(data)
		}
	}
	return pages
}

var (
	codeSpan = regexp.MustCompile("`([^`\n]+)`|(?m)^    (\\S.*)$")
	quoted   = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	flagName = regexp.MustCompile(`(?:^|[ \[])--([a-z][a-z-]*)`)
	lowWord  = regexp.MustCompile(`^[a-z][a-z-]*$`)
)

func codeIn(page string) (spans []string) {
	for _, match := range codeSpan.FindAllStringSubmatch(page, -1) {
		spans = append(spans, match[1]+match[2])
	}
	return spans
}

func hasFlag(cmd *cobra.Command, name string, orBelow bool) bool {
	return name == "help" || cmd.Flag(name) != nil ||
		orBelow &&
			slices.ContainsFunc(cmd.Commands(), func(child *cobra.Command) bool { return hasFlag(child, name, true) })
}

// unknownIn returns a word or a flag that Belay lacks, if some code is one of its commands or flags.
func unknownIn(root *cobra.Command, code string) string {
	code = quoted.ReplaceAllString(code, "TEXT")
	rest, isCommand := strings.CutPrefix(code, "belay ")
	words, cmd := strings.Fields(rest), root
	for len(words) > 0 && lowWord.MatchString(words[0]) && cmd.HasSubCommands() {
		child, _, _ := cmd.Find(words[:1])
		if child == nil || child == cmd {
			if isCommand || cmd != root && !strings.Contains(cmd.Use, " ") {
				return words[0]
			}
			break
		}
		words, cmd = words[1:], child
	}
	if !isCommand && cmd == root && !strings.HasPrefix(code, "--") {
		return ""
	}
	for _, match := range flagName.FindAllStringSubmatch(code, -1) {
		if !hasFlag(cmd, match[1], cmd == root) {
			return match[1]
		}
	}
	return ""
}

func TestTheManualNamesOnlyCommandsAndFlagsThatExist(t *testing.T) {
	root := (&program{}).rootCommand()
	for _, wrong := range []string{"belay gaol", "goal begin", "belay ship --push", "--no-such-flag"} {
		require.NotEmpty(t, unknownIn(root, wrong), wrong)
	}
	ofOtherPrograms := []string{"--no-fail-fast", "--disable-sandbox", "--separate-git-dir"}
	for path, page := range manual(t) {
		for _, code := range codeIn(page) {
			if !slices.Contains(ofOtherPrograms, code) {
				assert.Empty(t, unknownIn(root, code), "%s: %s", path, code)
			}
		}
	}
}

func settingOf(table reflect.Type, name string) (reflect.Type, bool) {
	for _, field := range reflect.VisibleFields(table) {
		if field.Tag.Get("toml") == name {
			return field.Type, true
		}
	}
	return nil, false
}

func TestTheManualNamesOnlySettingsThatExist(t *testing.T) {
	dotted, example := regexp.MustCompile(
		`^([a-z]+)\.([a-z_]+)$`,
	), regexp.MustCompile(
		"(?s)```toml( project)?\n(.*?)```",
	)
	for path, page := range manual(t) {
		for _, code := range codeIn(page) {
			match := dotted.FindStringSubmatch(code)
			if match == nil || slices.Contains([]string{"md", "ignore", "go"}, match[2]) {
				continue
			}
			if table, ok := settingOf(
				reflect.TypeFor[config.Config](),
				match[1],
			); ok &&
				table.Kind() == reflect.Struct {
				_, ok = settingOf(table, match[2])
				assert.True(t, ok, "%s: %s", path, code)
			}
		}
		for _, match := range example.FindAllStringSubmatch(page, -1) {
			assert.NoError(t, readSettings(t, match[2], match[1] != ""), path)
		}
	}
}

func TestTheManualsLinksLeadSomewhereAndBothWaysBetweenLanguages(t *testing.T) {
	pages := manual(t)
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(#[^)]+)?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation := regexp.MustCompile(`[^\pL\pN -]`)
	linked := map[[2]string]bool{}
	for path, page := range pages {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			linked[[2]string{path, target}] = true
			assert.FileExists(t, target, path)
			anchors := []string{""}
			for _, title := range heading.FindAllStringSubmatch(pages[target], -1) {
				words := punctuation.ReplaceAllString(strings.ToLower(title[1]), "")
				anchors = append(anchors, "#"+strings.ReplaceAll(words, " ", "-"))
			}
			assert.Contains(t, anchors, match[2], "%s links to %s", path, target)
		}
	}
	for chinese := range pages {
		if filepath.Base(filepath.Dir(chinese)) != "zh" {
			continue
		}
		english := filepath.Join(repository, "docs", filepath.Base(chinese))
		if filepath.Base(chinese) == "README.md" {
			english = filepath.Join(repository, "README.md")
		}
		assert.True(t, linked[[2]string{chinese, english}] && linked[[2]string{english, chinese}], chinese)
	}
}

func readSettings(t *testing.T, text string, ofProject bool) error {
	if ofProject {
		_, notes, err := config.ParseProject("config.toml", text)
		assert.Empty(t, notes)
		return err
	}
	home := config.Home{Config: t.TempDir()}
	require.NoError(t, os.WriteFile(home.File(), []byte(text), 0o600))
	_, err := config.Load(home)
	return err
}
