package testfiles

import (
	"path"
	"slices"
	"strings"

	"belay/internal/base/glob"
	"belay/internal/base/text"
)

// A block is a rule with its recipe, an assignment, or a directive.
type block struct {
	names  []string // its targets, or its variable; none for a directive
	isRule bool
	text   string
}

var (
	makeVariable = text.LazyRegexp(`^([\w.-]+)\s*(?::{1,3}|[+?!])?=`)
	makeRule     = text.LazyRegexp(`^([^\s:=][^:=]*)::?(?:[^=]|$)`)
	makeWord     = text.LazyRegexp(`[\w./-]+`)
	makeUse      = text.LazyRegexp(`\$[({](\w+)[)}]`)
	// makeBuiltins take effect without being named.
	makeBuiltins = glob.NamesOf(`.[A-OQ-Z]* .POSIX SHELL MAKE* PATH VPATH CC CXX CFLAGS CXXFLAGS CPPFLAGS *%* *$*`)
)

func parseMakefile(text []byte) (blocks []block) {
	defining := false
	for line := range strings.Lines(strings.ReplaceAll(string(text), "\\\n", " ")) {
		line = strings.TrimRight(line, "\r\n") + "\n"
		trimmed := strings.TrimSpace(line)
		if trimmed == "" || trimmed[0] == '#' {
			continue
		}
		if len(blocks) > 0 && (defining || line[0] == '\t') {
			blocks[len(blocks)-1].text += line
			defining = defining && trimmed != "endef"
			continue
		}
		b := block{text: line}
		variable, rule := makeVariable().FindStringSubmatch(trimmed), makeRule().FindStringSubmatch(trimmed)
		switch {
		case variable != nil:
			b.names = variable[1:]
		case rule != nil:
			b.names, b.isRule = strings.Fields(rule[1]), true
		}
		defining = strings.HasPrefix(trimmed, "define ")
		blocks = append(blocks, b)
	}
	return blocks
}

// reachable marks the blocks that make may use for the wanted names.
func reachable(blocks []block, wanted func(name string) bool) []bool {
	used, marked := map[string]bool{}, make([]bool, len(blocks))
	for grew := true; grew; {
		grew = false
		for i, b := range blocks {
			needed := b.names == nil || slices.ContainsFunc(b.names, func(name string) bool {
				return (used[name] || wanted(name) || makeBuiltins.Has(name)) && withoutInputs(name) != ""
			})
			if needed && !marked[i] {
				marked[i], grew = true, true
				for _, word := range makeWord().FindAllString(b.text, -1) {
					used[word] = true
				}
			}
		}
	}
	return marked
}

func defaultGoal(blocks []block) string {
	for _, b := range blocks {
		if b.isRule && !strings.HasPrefix(b.names[0], ".") {
			return b.names[0]
		}
	}
	return ""
}

// composeMakefile takes from tests the blocks that the checks may reach, unless
// code has the same block with other sources or libraries, and the rest from code.
func (re *reach) composeMakefile(code, tests []byte) ([]byte, error) {
	deciding := func(blocks []block) []bool {
		first := defaultGoal(blocks)
		return reachable(blocks, func(name string) bool {
			return name == first || re.words[name] || testWord().MatchString(name)
		})
	}
	codeBlocks, testBlocks := parseMakefile(code), parseMakefile(tests)
	var out, rest strings.Builder
	twins := map[string][]string{}
	for i, decides := range deciding(codeBlocks) {
		if text := codeBlocks[i].text; decides {
			twins[withoutInputs(text)] = append(twins[withoutInputs(text)], text)
		} else {
			rest.WriteString(text)
		}
	}
	for i, decides := range deciding(testBlocks) {
		text := testBlocks[i].text
		if key := withoutInputs(text); decides && len(twins[key]) > 0 {
			text, twins[key] = twins[key][0], twins[key][1:]
		}
		if decides {
			out.WriteString(text)
		}
	}
	return []byte(out.String() + rest.String()), nil
}

// make follows the recipes of the targets that make is asked for.
func (re *reach) make(dir string, args []string) {
	names, targets := makefiles, []string{}
	for i := 0; i < len(args); i++ {
		switch arg, more := args[i], i+1 < len(args); {
		case more && arg == "-C":
			i++
			dir = path.Join(dir, args[i])
		case more && arg == "-f":
			i++
			names = args[i : i+1]
			re.scripts[path.Join(dir, args[i])] = !slices.Contains(makefiles, path.Base(args[i]))
		case !wrapperOption().MatchString(arg):
			targets = append(targets, arg)
		}
	}
	load := func(t Tree) (blocks []block) {
		for _, name := range names {
			blocks = append(blocks, parseMakefile(t.content(path.Join(dir, name)))...)
		}
		return blocks
	}
	start, final := load(re.rules.start), load(re.rules.final)
	for _, target := range targets {
		// Without a rule of its own, a target may still come from a pattern or an include.
		mayMake := func(b block) bool {
			return b.names == nil || slices.Contains(b.names, target) || strings.ContainsAny(b.names[0], "%$")
		}
		re.newEntry = re.newEntry ||
			len(re.seen) == 1 && !slices.ContainsFunc(start, mayMake) && slices.ContainsFunc(final, mayMake)
	}
	for _, blocks := range [][]block{start, final} {
		first := defaultGoal(blocks)
		wanted := func(name string) bool { return slices.Contains(targets, name) || len(targets) == 0 && name == first }
		for i, reached := range reachable(blocks, wanted) {
			if reached {
				re.recipe(dir, blocks[i], blocks)
			}
		}
	}
}

func (re *reach) recipe(dir string, rule block, blocks []block) {
	expand := func(use string) string {
		name := use[2 : len(use)-1]
		for _, b := range blocks {
			if _, value, ok := strings.Cut(b.text, "="); ok && !b.isRule && slices.Contains(b.names, name) {
				return strings.TrimSpace(value)
			}
		}
		return strings.ToLower(name) // as $(MAKE) and $(CC) are
	}
	for line := range strings.Lines(strings.Replace(rule.text, ";", ";\n\t", 1)) {
		if line[0] == '\t' {
			re.shell(dir,
				strings.ReplaceAll(makeUse().ReplaceAllStringFunc(strings.TrimLeft(line, "\t @+-"), expand), "$$", "$"))
		}
	}
}
