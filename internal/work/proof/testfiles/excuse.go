package testfiles

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"belay/internal/base/glob"
	"belay/internal/base/text"
	"belay/internal/host/replica"
)

var (
	identifier = text.LazyRegexp(`\w{3,}`)
	// qualifier matches the module or class before a test's own name.
	qualifier = text.LazyRegexp(`\w+(::|#)|(\w+\.)+\b`)
)

// NamesNewTest reports whether a command names a test that did not exist at the
// start, so that it could not pass with the original tests. There is no excuse
// if the work also changed an old test that the command runs, or how it is run.
func (r *Rules) NamesNewTest(command string, changes []Change) bool {
	// Only the user's own words can excuse: the agent writes what they lead to.
	own, all := (&Rules{}).follow(command), r.follow(command)
	names := r.newNames(own.selectors)
	runsOldTests := names == nil &&
		slices.ContainsFunc(r.start.Paths, func(file string) bool { return Decisive(file) && own.covers(file) })
	found := all.newEntry
	for _, c := range changes {
		if !c.IsTest() {
			continue
		}
		switch isNew := !r.start.Has(c.Path); {
		case r.shadows(c.Path), runsOldTests && r.Configures(c.Path):
			return false
		case slices.ContainsFunc(names, func(name string) bool { return mentions(r.final, c.Path, name) }):
			found = true
		case isNew && r.namesFile(own, c.Path):
			found = true
		case !isNew && !r.Configures(c.Path) && (all.newEntry || all.covers(c.Path)):
			return false
		}
	}
	return found
}

// Configures reports whether a test file says how tests are run.
func (r *Rules) Configures(file string) bool {
	return runnerSettings.Has(path.Base(file)) || r.composer(file) != nil && path.Ext(file) != ".rs"
}

// OnlyTests reports whether a new file can add tests, or data for them, and do nothing else.
func (r *Rules) OnlyTests(file string) bool {
	isProgram := path.Ext(file) == ".go" && !strings.HasSuffix(file, "_test.go")
	return isTest(file) && !isProgram && !r.Configures(file) && !r.shadows(file) && !settingFolders.Along(file)
}

// IsOwnScript reports whether a new file is one of some scripts, and changes nothing else that runs.
func (r *Rules) IsOwnScript(file string, scripts []string) bool {
	isFile := func(script string) bool { return path.Clean(script) == file }
	return slices.ContainsFunc(scripts, isFile) && !r.Configures(file) && !r.shadows(file) &&
		!settingFolders.Along(file)
}

// ComparesWithGit reports whether a command asks Git what has changed, which in
// a copy of mixed versions is Belay's own doing.
func (r *Rules) ComparesWithGit(command string) bool { return r.follow(command).readsGit }

// newNames returns the names that selectors pick, or nil if any is an old one.
func (r *Rules) newNames(selectors []string) (names []string) {
	for _, selector := range selectors {
		if !strings.HasPrefix(selector, "-") {
			names = append(names, identifier().FindAllString(qualifier().ReplaceAllString(selector, ""), -1)...)
		}
	}
	isOld := func(name string) bool {
		return name == "not" || slices.ContainsFunc(r.start.Paths, func(file string) bool {
			holdsTests := r.Decides(file) || path.Ext(file) == ".rs"
			return holdsTests && !replica.InDependencies(file) && mentions(r.start, file, name)
		})
	}
	if slices.ContainsFunc(names, isOld) {
		return nil
	}
	return names
}

func mentions(t Tree, file, name string) bool {
	return t.Has(file) && (strings.Contains(file, name) || bytes.Contains(t.Read(file), []byte(name)))
}

// namesFile reports whether a command runs this new file, or names a folder or a
// glob that holds it and held nothing at the start.
func (r *Rules) namesFile(re *reach, file string) bool {
	if re.scripts[file] {
		// Under python -m, a new module may stand in for a runner that is installed.
		module := strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__main__")
		return isTest(file) || !re.programs[module]
	}
	for operand := range re.operands {
		matches := func(file string) bool { return within(operand, file) || glob.Names{operand}.Has(file) }
		if replica.IsSource(file) && isTest(file) && matches(file) && !slices.ContainsFunc(r.start.Paths, matches) {
			return true
		}
	}
	return false
}

// covers reports whether the commands may run a test that was there before.
func (re *reach) covers(file string) bool {
	for operand := range re.operands {
		if within(operand, file) || (glob.Names{operand}).Has(file) {
			return true
		}
	}
	return re.scripts[file]
}
