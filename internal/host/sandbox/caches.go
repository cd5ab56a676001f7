package sandbox

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/diag"
	"belay/internal/base/disk"
)

// A cache is what one build tool must write outside the workspace. It names
// neither the tool's settings nor its installed programs: those would let a
// command leave something behind that later runs unconfined.
type cache struct {
	program string // if it is installed, or this is "", the folders are created
	folders []string
}

func knownCaches(system string, v variables) []cache {
	join := filepath.Join
	home := v["HOME"]
	cached := v.or("XDG_CACHE_HOME", join(home, ".cache"))
	// Some tools follow XDG everywhere; the others use the system's own folders.
	xdgCached, config := cached, v.or("XDG_CONFIG_HOME", join(home, ".config"))
	if system == macOS {
		cached = join(home, "Library/Caches")
		config = join(home, "Library/Application Support")
	}
	golang := v.withGoSettings(config)
	gopath, _, _ := strings.Cut(golang.or("GOPATH", join(home, "go")), ":")
	cargo := v.or("CARGO_HOME", join(home, ".cargo"))

	caches := []cache{
		{
			"go", []string{
				golang.or("GOCACHE", join(cached, "go-build")), golang.or("GOMODCACHE", join(gopath, "pkg/mod")),
				join(gopath, "pkg/sumdb"), golang["GOTMPDIR"],
			},
		},
		{"golangci-lint", []string{v.or("GOLANGCI_LINT_CACHE", join(cached, "golangci-lint"))}},
		{"staticcheck", []string{v.or("STATICCHECK_CACHE", join(cached, "staticcheck"))}},
		{
			"npm", []string{
				cmp.Or(v["npm_config_cache"], v["NPM_CONFIG_CACHE"], join(home, ".npm")), join(cached, "node-gyp"),
			},
		},
		{"corepack", []string{v.or("COREPACK_HOME", join(xdgCached, "node/corepack"))}},
		{"pnpm", []string{v.or("XDG_CACHE_HOME", cached) + "/pnpm"}},
		{"yarn", []string{v.or("YARN_CACHE_FOLDER", join(cached, "yarn")), join(home, ".yarn/berry")}},
		{"bun", []string{v.or("BUN_INSTALL_CACHE_DIR", join(home, ".bun/install/cache"))}},
		{"deno", []string{v.or("DENO_DIR", join(cached, "deno"))}},
		{"cargo", append(beneath(cargo, "registry", "git"), v["CARGO_TARGET_DIR"])},
		{"python3", []string{v.or("PIP_CACHE_DIR", join(cached, "pip"))}},
		{"uv", []string{v.or("UV_CACHE_DIR", join(xdgCached, "uv"))}},
		{"poetry", []string{v.or("POETRY_CACHE_DIR", join(cached, "pypoetry"))}},
		{
			"java",
			beneath(v.or("GRADLE_USER_HOME", join(home, ".gradle")), "caches", "wrapper", "daemon", "native",
				"notifications", "workers", ".tmp"),
		},
		{"java", beneath(join(home, ".m2"), "repository", "wrapper")},
		{"dotnet", []string{v.or("NUGET_PACKAGES", join(home, ".nuget/packages"))}},
		{"composer", []string{v.or("COMPOSER_CACHE_DIR", join(cached, "composer"))}},
		{"zig", []string{v.or("ZIG_GLOBAL_CACHE_DIR", join(xdgCached, "zig"))}},
		{"ccache", []string{v.or("CCACHE_DIR", join(cached, "ccache"))}},
		{"sccache", []string{v.or("SCCACHE_DIR", join(cached, "sccache"))}},
	}
	if system == macOS {
		caches = append(caches,
			cache{"yarn", []string{join(cached, "Yarn")}},
			cache{"sccache", []string{join(cached, "Mozilla.sccache")}},
			cache{
				"swift", []string{join(cached, "org.swift.swiftpm"), join(home, "Library/Developer/Xcode/DerivedData")},
			},
			cache{"pod", []string{join(cached, "CocoaPods")}})
		// The user's own temporary folder, T, has the compilers' caches beside it.
		if temp := filepath.Clean(v["TMPDIR"]); filepath.Base(temp) == "T" {
			caches = append(caches, cache{"clang", []string{join(temp, "../C/clang")}})
		}
	}
	return caches
}

// cacheFolders lists the build caches, and creates those of installed tools.
func cacheFolders(system string, v variables, further cache) []string {
	precious := append([]string{v["HOME"]}, filepath.SplitList(v["PATH"])...)

	var folders []string
	for _, c := range append(knownCaches(system, v), further) {
		installed := c.program == "" || v.finds(c.program)
		for _, folder := range c.folders {
			tooWide := slices.ContainsFunc(precious, func(dir string) bool { return Contains(folder, dir) })
			if tooWide || !filepath.IsAbs(folder) {
				continue
			}
			if installed {
				// if this fails, the tool will say so itself
				diag.Dropped("making a cache folder", os.MkdirAll(folder, 0o750))
			}
			folders = append(folders, folder)
		}
	}
	return folders
}

func beneath(dir string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// variables is an environment. An empty value counts as none.
type variables map[string]string

func parseVariables(lines []string) variables {
	v := variables{}
	for _, line := range lines {
		if name, value, _ := strings.Cut(line, "="); value != "" {
			v[name] = value
		}
	}
	return v
}

func (v variables) or(name, fallback string) string { return cmp.Or(v[name], fallback) }

// finds reports whether a program is on PATH.
func (v variables) finds(program string) bool {
	return slices.ContainsFunc(filepath.SplitList(v["PATH"]), func(dir string) bool {
		return disk.IsFile(filepath.Join(dir, program))
	})
}

// withGoSettings adds the defaults that `go env -w` stored.
func (v variables) withGoSettings(config string) variables {
	stored, err := os.ReadFile(v.or("GOENV", filepath.Join(config, "go/env")))
	if err != nil {
		return v
	}
	merged := parseVariables(strings.Split(string(stored), "\n"))
	maps.Copy(merged, v)
	return merged
}
