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
	compiled = glob.NamesOf(`.o .a .so .dylib .dll .exe .class .rlib .rmeta .gcda .gcno`)

	fixtureFolders = glob.NamesOf(
		`testdata test_data test-data fixtures __fixtures__ testFixtures golden goldens __snapshots__`)
	testFolders = glob.NamesOf(
		`test tests Test Tests spec specs __tests__ __mocks__ e2e cypress unittests testutil testutils
		testsuite benches step_definitions *[a-z]Test *[a-z.]Tests *.Test *[-_]tests`)
	testNames = glob.NamesOf(
		`*_test.* *_tests.* *_unittest.* test_* test-* *-test.* *.test.* *.test-d.* *.spec.* *_spec.* *.cy.* *.e2e.*
		*.e2e-spec.* test.* tests.* *Test.* *Tests.* *TestCase.* *[a-z]IT.java *Spec.kt *Spec.scala *Spec.groovy Test[A-Z]*
		*.bats *.phpt *.t *.feature *.golden *.golden.* *.snap *.ambr *.approved.* *.verified.* *.expected`)
	runnerSettings = glob.NamesOf(
		`conftest.py sitecustomize.py usercustomize.py *.pth pytest.ini .pytest.ini pytest.toml .pytest.toml
		tox.ini tox.toml noxfile.py .coveragerc mypy.ini .mypy.ini ruff.toml .ruff.toml .flake8 .pylintrc pyrightconfig.json
		jest.config.* jest.setup.* setupTests.* vitest.* playwright.config.* cypress.config.* karma.conf.* ava.config.*
		.mocharc* mocha.opts .taprc .nycrc* .c8rc* .npmrc .yarnrc .yarnrc.yml bunfig.toml .eslintrc* .eslintignore
		eslint.config.* biome.json biome.jsonc tsconfig.json tsconfig.*.json .golangci.* staticcheck.conf go.env
		nextest.toml clippy.toml .clippy.toml testng.xml junit-platform.properties gradlew gradlew.bat mvnw mvnw.cmd
		.rspec .rubocop.yml Rakefile CTestTestfile.cmake CTestCustom.cmake *.runsettings xunit.runner.json
		phpunit.xml phpunit.xml.dist phpunit.dist.xml Pest.php phpstan.neon* .shellspec .shellcheckrc
		justfile Justfile Taskfile.yml Taskfile.yaml`)
	dependencyLists = glob.NamesOf(
		`package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml *.lock
		bun.lockb pyproject.toml setup.py setup.cfg requirements*.txt constraints*.txt Pipfile environment.yml
		go.mod go.sum go.work Cargo.toml Gemfile composer.json pom.xml build.gradle* *.csproj Podfile`)
	settingFolders = glob.NamesOf(`.cargo .mvn`)

	// runnerModules are what a Python file of the same name would stand in for.
	runnerModules = glob.NamesOf(
		`pytest _pytest pytest_* py pluggy iniconfig unittest doctest nose nose2 tox nox coverage hypothesis mock`)
	// startupModules are the standard ones that those import. Only a file in the
	// folder where Python starts can shadow them.
	startupModules = glob.NamesOf(
		`argparse ast bdb cmd code contextlib copy dataclasses difflib dis fnmatch gettext glob inspect
		json linecache locale logging pathlib pdb platform pprint random shlex shutil signal string subprocess tempfile
		textwrap token tokenize traceback typing uuid warnings weakref`)
	runnerPrograms = glob.NamesOf(
		`go gofmt node npm npx pnpm yarn bun jest vitest mocha tsc python python3 pytest cargo rustc
		make cc gcc java mvn gradle ruby bundle rspec dotnet php phpunit sh bash`)
	launchers = glob.NamesOf(`.bat .cmd .exe .ps1`)
	makefiles = []string{"GNUmakefile", "makefile", "Makefile"} // in the order that make tries them
)

// Decisive reports whether a file is, by its name alone, the source of a test
// or the settings of a runner.
func Decisive(file string) bool {
	return runnerSettings.Has(path.Base(file)) || replica.IsSource(file) && isTest(file)
}

// ListsDependencies reports whether a file is a manifest or a lock file.
func ListsDependencies(file string) bool { return dependencyLists.Has(path.Base(file)) }

func inFixtures(file string) bool { return fixtureFolders.Along(path.Dir(file)) }

func isTest(file string) bool {
	dir := path.Dir(file)
	return testNames.Has(path.Base(file)) || testFolders.Along(dir) || inFixtures(file) || settingFolders.Along(dir)
}

func isCompiled(file string, content []byte) bool {
	return compiled.Has(path.Ext(file)) || bytes.HasPrefix(content, []byte("\x7fELF")) ||
		bytes.HasPrefix(content, []byte("\xcf\xfa\xed\xfe"))
}

// shadows reports whether a tool would take the file in place of another, or of
// a part of itself.
func (r *Rules) shadows(file string) bool {
	dir, name := path.Dir(file), path.Base(file)
	program := name
	if ext := path.Ext(name); launchers.Has(ext) {
		program = strings.TrimSuffix(name, ext)
	}
	if runnerPrograms.Has(program) || r.all.programs[program] {
		return true
	}
	if r.start.Has(file) {
		return false
	}
	switch {
	case slices.Contains(makefiles, name):
		return slices.ContainsFunc(makefiles, func(other string) bool { return r.start.Has(path.Join(dir, other)) })
	case name == "go.mod": // it takes its folder out of the module above
		return dir != "." && slices.ContainsFunc(r.start.Beneath(dir), isTest)
	case path.Ext(name) == ".py":
		module := strings.TrimSuffix(file, ".py")
		if name == "__init__.py" || name == "__main__.py" {
			module = dir
		}
		atTop := path.Dir(module) == "." || path.Dir(module) == "src" || r.all.folders[path.Dir(module)]
		inPackage := r.final.Has(path.Join(path.Dir(module), "__init__.py"))
		module = path.Base(module)
		return runnerModules.Has(module) && (atTop || !inPackage) || startupModules.Has(module) && atTop
	default:
		return name == "entry_points.txt" // it can register a plug-in of pytest's
	}
}

var testWord = text.LazyRegexp(`(?i)test|check|spec|verify|lint`)
