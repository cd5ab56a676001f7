package testfiles

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"belay/internal/base/glob"
	"belay/internal/base/text"
	"belay/internal/host/replica"
)

var (
	goModules = glob.NamesOf(`go.mod go.sum go.work go.work.sum`)
	goIgnore  = text.LazyRegexp(`(?m)^\s*ignore\s*(\([^)]*\)|.*)`)
	goReplace = text.LazyRegexp(`=>\s*"?(\.[^\s"]*)`)

	// buildFiles are programs, or as good as, and cannot be taken apart.
	buildFiles = glob.NamesOf(
		`pom.xml build.gradle* settings.gradle* gradle.properties build.sbt build.xml *.csproj *.fsproj *.vbproj
		*.sln *.slnx Directory.Build.* CMakeLists.txt CMakePresets.json *.cmake meson.build Makefile.am *.mk BUILD BUILD.bazel
		setup.py vite.config.* babel.config.* .babelrc deno.json deno.jsonc`)
	declaration = text.LazyRegexp(
		`(?s:<dependency>.*?</dependency>)|</?(dependencies|ItemGroup)>|<PackageReference [^>]*/>` +
			`|(?m:^\s*(\w*[iI]mplementation|api|\w*[cC]ompileOnly|\w*[rR]untimeOnly|find_package|target_link_libraries)\b.*$)` +
			`|install_requires\s*=\s*\[[^\]]*\],?`)
	buildInput = text.LazyRegexp(`["']?[\w./$(){}-]+\.(c|cc|cpp|cxx|h|hpp|o|s|S)\b["']?,?|\s-[lLI][\w./]+`)
)

// buildFile judges a file that nothing else marks as a test. A build file is
// one unless only its dependencies or its lists of sources changed.
func (r *Rules) buildFile(file string) Kind {
	name := path.Base(file)
	if !goModules.Has(name) && !buildFiles.Has(name) {
		return Code
	}
	start, final := r.start.content(file), r.final.content(file)
	if goModules.Has(name) {
		if !slices.EqualFunc(goIgnore().FindAll(start, -1), goIgnore().FindAll(final, -1), bytes.Equal) {
			return Test
		}
		return Dependency
	}
	before := declaration().ReplaceAllString(string(start), "")
	after := declaration().ReplaceAllString(string(final), "")
	switch {
	case slices.Equal(strings.Fields(before), strings.Fields(after)):
		return Dependency
	case withoutInputs(before) == withoutInputs(after):
		return Code
	default:
		return Test
	}
}

// withoutInputs drops libraries, and sources that are not tests.
func withoutInputs(text string) string {
	text = buildInput().ReplaceAllStringFunc(text, func(input string) string {
		if testWord().MatchString(input) {
			return input
		}
		return ""
	})
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "\\\n", " ")), "")
}

// newReplacements lists the new folders that a go.mod takes modules from. They
// go with it into every run, or the old code would fail for want of them.
func (r *Rules) newReplacements() (dirs []string) {
	for _, file := range r.final.Paths {
		if name := path.Base(file); name != "go.mod" && name != "go.work" {
			continue
		}
		for _, match := range goReplace().FindAllSubmatch(r.final.Read(file), -1) {
			if dir := path.Join(path.Dir(file), string(match[1])); len(r.start.Beneath(dir)) == 0 {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

var (
	manifests     = glob.NamesOf(`go.mod package.json pyproject.toml requirements*.txt setup.py setup.cfg Gemfile`)
	missingImport = text.LazyRegexp(
		`(?:no required module provides package |cannot find module providing package |` +
			`Cannot find (?:module|package) '|No module named '|cannot load such file -- )([\w@][\w@./-]*)`)
)

// DroppedDependency returns a package that output complains of, and that the
// work took out of a manifest. The old code fails without it, right or wrong.
func (r *Rules) DroppedDependency(output string) string {
	for _, match := range missingImport().FindAllStringSubmatch(output, -1) {
		for _, file := range r.start.Paths {
			if !manifests.Has(path.Base(file)) || replica.InDependencies(file) {
				continue
			}
			for name := match[1]; name != "."; name = path.Dir(name) {
				listed := regexp.MustCompile(`(?im)(^|[\s"'])` + regexp.QuoteMeta(name) + `($|[\s"'<>=~\[])`)
				if listed.Match(r.start.content(file)) && !listed.Match(r.final.content(file)) {
					return name
				}
			}
		}
	}
	return ""
}
