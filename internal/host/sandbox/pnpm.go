package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/base/text"
)

// pnpmStore returns the store that pnpm uses for the workspace in the user's terminal,
// and the variables that make it do so in the sandbox.
//
// Left to choose, pnpm tries to write beside the store, among its programs. When that
// fails it starts another in the project, and disowns what is installed there.
func pnpmStore(system string, v variables, workspace string) (store cache, env []string) {
	project := projectFolders(workspace, v["HOME"])
	has := func(name string) bool {
		return slices.ContainsFunc(project, func(dir string) bool { return disk.Exists(filepath.Join(dir, name)) })
	}
	used := has("pnpm-lock.yaml") || has("pnpm-workspace.yaml") ||
		strings.Contains(disk.ReadSettings(filepath.Join(workspace, "package.json")), `"pnpm@`)
	if !used && !v.finds("pnpm") {
		return cache{}, nil
	}
	data, config := filepath.Join(v["HOME"], ".local/share"), filepath.Join(v["HOME"], ".config")
	if system == macOS {
		data, config = filepath.Join(v["HOME"], "Library"), filepath.Join(v["HOME"], "Library/Preferences")
	}
	home := v.or("PNPM_HOME", filepath.Join(v.or("XDG_DATA_HOME", data), "pnpm"))
	config = filepath.Join(v.or("XDG_CONFIG_HOME", config), "pnpm")

	chosen := cmp.Or(
		v["pnpm_config_store_dir"], v["PNPM_CONFIG_STORE_DIR"], v["npm_config_store_dir"], v["NPM_CONFIG_STORE_DIR"],
		storeNamedIn(v["HOME"], ".npmrc"), storeNamedIn(config, "config.yaml", "rc"))
	chosen = os.Expand(chosen, func(name string) string { return v[name] })
	if rest, ok := strings.CutPrefix(chosen, "~/"); ok {
		chosen = filepath.Join(v["HOME"], rest)
	}
	dir := cmp.Or(chosen, storeOfDisk(workspace, project), filepath.Join(home, "store"))
	// The second holds the versions of pnpm that projects ask for.
	store.folders = []string{dir, filepath.Join(home, ".tools")}
	// pnpm 12 keeps its locks here whatever TMPDIR says, and /tmp may be closed.
	locks := fmt.Sprint("/tmp/pnpm-store-operation-locks-", os.Getuid())
	if os.Mkdir(locks, 0o700) == nil || disk.IsFolder(locks) { // and no link, which a command could have made
		store.folders = append(store.folders, locks)
	}

	// A project's choice holds, but opens no folder: a command could have written it.
	projectChooses := slices.ContainsFunc(project, func(dir string) bool {
		return storeNamedIn(dir, ".npmrc", "pnpm-workspace.yaml") != ""
	})
	if chosen != "" || projectChooses {
		return store, nil
	}
	env = []string{"pnpm_config_store_dir=" + dir}
	if used || !has("package-lock.json") { // the name before pnpm 11, of which npm warns
		env = append(env, "npm_config_store_dir="+dir)
	}
	return store, env
}

var storeSetting = text.LazyRegexp(`(?m)^\s*"?store(?:-dir|Dir)"?\s*[=:]\s*["']?(.*?)["']?,?(?:[ \t]+[#;].*)?\s*$`)

// storeNamedIn returns the store that the first of these files names, or "".
func storeNamedIn(dir string, files ...string) string {
	for _, file := range files {
		if match := storeSetting().FindStringSubmatch(disk.ReadSettings(filepath.Join(dir, file))); match != nil {
			return match[1]
		}
	}
	return ""
}

// storeOfDisk returns the store that the project was installed from, if it is the one that
// pnpm makes above a project that is not on the disk of the user's home.
func storeOfDisk(workspace string, project []string) string {
	for _, dir := range project {
		store := filepath.Dir(storeNamedIn(dir, "node_modules/.modules.yaml")) // without its version
		if filepath.Base(store) == ".pnpm-store" && Contains(filepath.Dir(store), workspace) && disk.IsFolder(store) {
			return store
		}
	}
	return ""
}
