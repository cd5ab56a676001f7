package testfiles

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"belay/internal/base/glob"
	"belay/internal/base/text"

	"github.com/pelletier/go-toml/v2"
)

// The keys of each kind of manifest that decide the tests.
var (
	packageTests = glob.NamesOf(
		`jest mocha ava tap nyc c8 vitest eslintConfig eslintIgnore config wireit autoload-dev`)
	pyprojectTests = glob.NamesOf(
		`tool.pytest tool.tox tool.coverage tool.mypy tool.ruff tool.pylint tool.pyright tool.poe
		tool.taskipy tool.hatch.envs tool.pdm.scripts project.entry-points.pytest11`)
	cargoTests = glob.NamesOf(
		`test bench autotests lib.test lib.doctest lib.harness profile.test workspace.default-members
		workspace.exclude features.default lints dev-dependencies`)
	iniTests = text.LazyRegexp(
		`^\[(tool:pytest|pytest|aliases|nosetests|tox:|testenv|coverage:|flake8|mypy|options\.entry_points)`)
)

func scriptsOf(manifest []byte) map[string]string {
	var parsed struct{ Scripts map[string]string }
	_ = json.Unmarshal(manifest, &parsed) // a script that is not a string leads nowhere
	return parsed.Scripts
}

// packageScripts follows the scripts that a package manager is asked to run.
func (re *reach) packageScripts(dir string, args []string) {
	for i, arg := range args {
		if i+1 < len(args) && (arg == "--prefix" || arg == "-C" || arg == "--cwd" || arg == "--dir") {
			dir = path.Join(dir, args[i+1])
		}
	}
	file := path.Join(dir, "package.json")
	start, final := scriptsOf(re.rules.start.content(file)), scriptsOf(re.rules.final.content(file))
	for _, name := range args {
		isNew := start[name] == "" || strings.Contains(start[name], "no test specified") // as npm init leaves it
		re.newEntry = re.newEntry || isNew && final[name] != "" && len(re.seen) == 1 && name == scriptName(args)
		for _, name := range []string{"pre" + name, name, "post" + name} {
			re.words[name] = true
			for _, text := range []string{start[name], final[name]} {
				if text != "" {
					re.shell(dir, text)
				}
			}
		}
	}
}

// scriptName returns the script that a package manager's arguments ask for.
func scriptName(args []string) string {
	for _, arg := range args {
		if arg != "run" && arg != "run-script" && !strings.HasPrefix(arg, "-") {
			return arg
		}
	}
	return ""
}

// object keeps the values' own order, on which a package's exports depend.
type object map[string]json.RawMessage

func parseObject(text []byte) (object, error) {
	var o object
	var err error
	if text != nil {
		err = json.Unmarshal(text, &o)
	}
	if o == nil {
		o = object{}
	}
	return o, err
}

// adopt replaces the chosen keys with those of another object.
func (o object) adopt(other object, chosen func(string) bool) {
	maps.DeleteFunc(o, func(key string, _ json.RawMessage) bool { return chosen(key) })
	for key, value := range other {
		if chosen(key) {
			o[key] = value
		}
	}
}

func (re *reach) composePackage(code, tests []byte) ([]byte, error) {
	into, errInto := parseObject(code)
	from, errFrom := parseObject(tests)
	scripts, errScripts := parseObject(into["scripts"])
	testScripts, errTestScripts := parseObject(from["scripts"])
	if err := errors.Join(errInto, errFrom, errScripts, errTestScripts); err != nil {
		return nil, err
	}
	into.adopt(from, packageTests.Has)
	scripts.adopt(testScripts, func(name string) bool { return re.words[name] || testWord().MatchString(name) })
	var err error
	into["scripts"], err = json.Marshal(scripts)
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(into, "", "  ")
}

// table is a TOML document, whose shape is its author's.
type table = map[string]any

func composeTOML(testKeys glob.Names) composer {
	return func(code, tests []byte) ([]byte, error) {
		into, from := table{}, table{}
		if err := errors.Join(toml.Unmarshal(code, &into), toml.Unmarshal(tests, &from)); err != nil {
			return nil, err
		}
		// The original tests may need what was dropped, and the final ones what was added.
		added, _ := into["dev-dependencies"].(table)
		for _, key := range testKeys {
			graft(into, from, strings.Split(key, "."))
		}
		if kept, _ := into["dev-dependencies"].(table); kept != nil {
			maps.Copy(kept, added)
		} else if added != nil {
			into["dev-dependencies"] = added
		}
		return toml.Marshal(into)
	}
}

func graft(into, from table, key []string) {
	name := key[0]
	value, found := from[name]
	if len(key) > 1 {
		inner, _ := into[name].(table)
		if inner == nil {
			inner = table{}
		}
		source, _ := value.(table)
		graft(inner, source, key[1:])
		value, found = inner, len(inner) > 0
	}
	delete(into, name)
	if found {
		into[name] = value
	}
}

func composeINI(code, tests []byte) ([]byte, error) {
	return slices.Concat(sections(code, false), sections(tests, true)), nil
}

// sections returns those of an INI file that decide the tests, or the others.
func sections(text []byte, ofTests bool) (kept []byte) {
	inTests := false
	for line := range bytes.Lines(text) {
		if line[0] == '[' {
			inTests = iniTests().Match(line)
		}
		line = bytes.TrimRight(line, " \t\r\n")
		if inTests == ofTests && len(line) > 0 {
			kept = append(append(kept, line...), '\n')
		}
	}
	return kept
}
