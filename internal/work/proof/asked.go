package proof

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"belay/internal/base/text"
	"belay/internal/core/event"
	"belay/internal/host/testrun"
)

// verify holds what the examiner says of one thing against the real results.
func (t *trials) verify(requirement Requirement, results examResults) event.Asked {
	const maxShown = 5
	asked := event.Asked{What: requirement.What, Showing: event.NotShown}
	isNamed := func(test testrun.Test) bool {
		return slices.ContainsFunc(requirement.Tests, func(given string) bool { return isCalled(test, given) })
	}
	if slices.ContainsFunc(results.failed, isNamed) {
		asked.Showing = event.ShownFalse
		return asked
	}
	passing := slices.Clone(results.passed)
	for _, c := range t.checks {
		passing = slices.Concat(c.touched(), passing, c.passing()) // the likeliest first
		// Without names, all that can be checked is that the check passes, and could hold the test.
		if !c.final.hasTestNames() && slices.ContainsFunc(requirement.Tests, t.mayBeInWork) ||
			slices.Contains(requirement.Tests, t.copy.Command(c.command)) {
			asked.Tests = append(asked.Tests, c.command)
		}
	}
	var tests []string
	for _, test := range passing {
		if len(tests) < maxShown && isNamed(test) && !slices.Contains(tests, family(test)) {
			tests = append(tests, family(test))
		}
	}
	if len(tests) > 0 {
		asked.Tests = tests
	}
	switch {
	case len(asked.Tests) > 0:
		asked.Showing = event.Shown
	case !requirement.Testable:
		asked.Showing = event.NotTestable
	default:
		asked.Unknown = first(maxShown, requirement.Tests)
	}
	asked.What = cmp.Or(strings.TrimSpace(asked.What), "(unnamed)")
	return asked
}

var scriptName = text.LazyRegexp(`[\w./-]+\.(sh|bash|py|[cm]?[jt]s|rb|pl)\b`)

// mayBeInWork reports whether a test's name mentions no script that the work lacks.
func (t *trials) mayBeInWork(given string) bool {
	return !slices.ContainsFunc(scriptName().FindAllString(given, -1), func(script string) bool {
		return !slices.ContainsFunc(
			t.final.Paths,
			func(file string) bool { return path.Base(file) == path.Base(script) },
		)
	})
}

// isCalled reports whether a model means this test. Each runner joins a test's
// suites and title in its own way, so only the words count.
func isCalled(test testrun.Test, given string) bool {
	wordsOf := func(name string) string {
		return " " +
			strings.Join(
				strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ")
	}
	if test.Name == test.File && strings.Contains(given, test.File) { // a script, named by its command
		return true
	}
	words := wordsOf(given)
	return leftOut{given}.covers(test) || words != " " && slices.ContainsFunc(lineage(test), func(name string) bool {
		return strings.HasSuffix(wordsOf(name), words) && (test.Case != "" || len(words) >= len(wordsOf(test.Title)))
	})
}
