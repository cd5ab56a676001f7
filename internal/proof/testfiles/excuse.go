package testfiles

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
)

var identifier = regexp.MustCompile(`\w{3,}`)

// NamesNewTest reports whether a command names a test that did not exist at the
// start, so that it could not pass with the original tests. A command that also
// names an old test which was changed has no such excuse.
func (r *Rules) NamesNewTest(command string, changes []Change) bool {
	re := r.follow(command)
	names := r.newNames(re.selectors)
	found := re.newEntry
	for _, c := range changes {
		if !c.IsTest() {
			continue
		}
		switch isNew := !r.start.Has(c.Path); {
		case r.shadows(c.Path):
			return false
		case slices.ContainsFunc(names, func(name string) bool { return mentions(r.final, c.Path, name) }):
			found = true
		case isNew && (re.scripts[c.Path] || re.namesOnlyNew(c.Path)):
			found = true
		case !isNew && re.covers(c.Path) && c.Kind == Test && !r.onlyGrew(c.Path):
			return false
		}
	}
	return found
}

// ComparesWithGit reports whether a command asks Git what has changed, which in
// a copy of mixed versions is Belay's own doing.
func (r *Rules) ComparesWithGit(command string) bool { return r.follow(command).readsGit }

// newNames returns the words of selectors that no starting test mentions.
func (r *Rules) newNames(selectors []string) []string {
	selectors = slices.DeleteFunc(selectors, func(s string) bool { return strings.HasPrefix(s, "-") })
	return slices.DeleteFunc(identifier.FindAllString(strings.Join(selectors, " "), -1), func(name string) bool {
		return slices.ContainsFunc(r.start.Paths, func(file string) bool {
			holdsTests := r.Decides(file) || path.Ext(file) == ".rs"
			return holdsTests && !InDependencies(file) && mentions(r.start, file, name)
		})
	})
}

func mentions(t Tree, file, name string) bool {
	return t.Has(file) && (strings.Contains(file, name) || bytes.Contains(t.Read(file), []byte(name)))
}

// onlyGrew reports whether a test was only appended to.
func (r *Rules) onlyGrew(file string) bool {
	return r.final.Has(file) && bytes.HasPrefix(r.final.content(file), r.start.content(file))
}

// namesOnlyNew reports whether an operand is this new file, or a folder or a
// glob that holds it and held no test at the start.
func (re *reach) namesOnlyNew(file string) bool {
	for operand := range re.operands {
		matches := func(file string) bool { return within(operand, file) || set{operand}.has(file) }
		if operand != "." && matches(file) && !slices.ContainsFunc(re.rules.start.Paths, matches) {
			return true
		}
	}
	return false
}

// covers reports whether the commands may run a test that was there before.
func (re *reach) covers(file string) bool {
	for operand := range re.operands {
		if within(operand, file) || (set{operand}).has(file) {
			return true
		}
	}
	return re.scripts[file] || re.newEntry
}
