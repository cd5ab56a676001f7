package replica

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/base/glob"
)

var (
	dependencyFolders = glob.NamesOf(`node_modules bower_components .yarn .pnp.* .venv venv site-packages
		__pypackages__ .tox .nox vendor Pods`)
	caches = glob.NamesOf(`__pycache__ *.pyc .pytest_cache .mypy_cache .ruff_cache .hypothesis .coverage .nyc_output
		.eslintcache *.tsbuildinfo .turbo .gradle .phpunit.cache .phpunit.result.cache .rspec_status
		CMakeFiles CMakeCache.txt`)
	outputFolders = glob.NamesOf(`build dist out target obj bin coverage .next`)
	compiled      = glob.NamesOf(`*.o *.a *.class *.js.map .DS_Store`)
	// loaded are what a build or an install leaves for code to load, besides sources.
	loaded = glob.NamesOf(`*.mo *.so *.pyd *.dylib *.dll *.node *.wasm *.egg-info *.dist-info *.lock package-lock.json
		pnpm-lock.yaml go.work go.work.sum .python-version .tool-versions .nvmrc`)
	// buildMarks are in folders that a tool marks as its cache, or that hold the full
	// path of the sources that they were built from.
	buildMarks = glob.NamesOf(`CACHEDIR.TAG .rustc_info.json CMakeCache.txt meson-private`)
	sources    = glob.NamesOf(
		`.go .py .pyi .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .rs .java .kt .scala .groovy
		.rb .c .cc .cpp .cxx .h .hpp .cs .fs .vb .php .phpt .sh .bash .bats .ps1 .pl .t .swift .ex .exs .dart .lua`)
)

// InDependencies reports whether a path is, or lies in, a folder of installed packages.
func InDependencies(file string) bool { return dependencyFolders.Along(file) }

// IsCache reports whether a path is one that tools make again when it is missing.
func IsCache(file string) bool { return caches.Along(file) }

// InOutput reports whether an ignored path is likely to be made by a build.
func InOutput(file string) bool { return outputFolders.Along(file) }

// Rebuildable reports whether a build or an install would make an ignored file or
// folder again. Inside an ignored folder, as of notes, "build" or "vendor" may
// mean anything.
func Rebuildable(full string, isDir, inIgnored bool) bool {
	name := filepath.Base(full)
	switch {
	case caches.Has(name), compiled.Has(name), name == "node_modules":
		return true
	case !isDir:
		return false
	case !inIgnored && name != "out" && (dependencyFolders.Has(name) || outputFolders.Has(name)):
		return true // "out" is as often a program's results
	default:
		return isPythonEnv(full) || IsBuildTree(full)
	}
}

// InCache reports whether a path, with forward slashes, is or lies in what a tool keeps for itself.
func InCache(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool {
		return caches.Has(name) || compiled.Has(name)
	})
}

// IsSource reports whether a file is named as a program's source is.
func IsSource(file string) bool { return sources.Has(path.Ext(file)) }

// IsDependency reports whether a path of a workspace is, or lies in, a folder of
// installed packages. A Python environment can have any name.
func IsDependency(workspace, file string) bool {
	if InDependencies(file) {
		return true
	}
	return slices.ContainsFunc([]string{file, path.Dir(file)}, func(folder string) bool {
		return folder != "." && isPythonEnv(filepath.Join(workspace, folder))
	})
}

// IsBuildTree reports whether a folder holds a build tool's own files.
func IsBuildTree(dir string) bool {
	return slices.ContainsFunc(buildMarks, func(mark string) bool { return disk.Exists(filepath.Join(dir, mark)) })
}

func isPythonEnv(dir string) bool {
	return isVirtualEnv(dir) || disk.Exists(filepath.Join(dir, "conda-meta"))
}

func isVirtualEnv(dir string) bool { return disk.Exists(filepath.Join(dir, "pyvenv.cfg")) }
