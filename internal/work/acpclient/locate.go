package acpclient

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/host/process"
	"belay/internal/host/sandbox"
)

// runtimes are the programs through which agents are usually started, and confine their commands.
var runtimes = []string{"node", "npm", "npx", "sh", "codex", "bwrap", "socat"}

// locate says how to start an agent so that the project has no say in what runs:
// an agent is not confined, and npx, for one, prefers the packages of the folder
// that it starts in. The agent learns its workspace when its session is opened.
func locate(o Options) (process.Program, process.Options, error) {
	program, shell := o.Program, o.Shell
	if err := prepareFolder(o.Folder); err != nil {
		return program, shell, err
	}
	shell.Dir, shell.Env = o.Folder, slices.Concat(shell.Env, program.Env)
	projects := projectFolders(o.Shell.Dir, o.Project)
	name := program.Argv[0]

	// The project's other folders stay, since the agent's commands need its virtual environment.
	path := slices.DeleteFunc(filepath.SplitList(shell.Environment().Get("PATH")), func(dir string) bool {
		offers := func(name string) bool { return findIn([]string{dir}, name) != "" }
		return liesIn(projects, dir) && (offers(name) || slices.ContainsFunc(runtimes, offers))
	})
	shell.Env = append(shell.Env, "PATH="+strings.Join(path, string(filepath.ListSeparator)))

	file := name
	if !filepath.IsAbs(name) {
		if strings.ContainsAny(name, `/\`) {
			return program, shell, fmt.Errorf("%s is a relative path. Give its name or its full path", name)
		}
		file = findIn(path, name)
		if file == "" || liesIn(projects, file) {
			return program, shell, fmt.Errorf("there is no program named %s outside the project", name)
		}
	}
	if o.CodexSettings != nil {
		variables, err := codexVariables(o.CodexSettings, file, shell.Environment())
		if err != nil {
			return program, shell, err
		}
		shell.Env = append(shell.Env, variables...)
	}
	return process.Program{Argv: append([]string{file}, program.Argv[1:]...)}, shell, nil
}

// prepareFolder gives the folder a package.json, at which npm ends its search for a project.
func prepareFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file := filepath.Join(dir, "package.json")
	if info, err := os.Stat(file); err == nil && info.Size() > 0 {
		return nil
	}
	return os.WriteFile(file, []byte("{}\n"), 0o600)
}

// projectFolders returns the folders with the repositories around them. One that
// holds the user's home is left out: their own programs are there.
func projectFolders(dirs ...string) []string {
	home, _ := os.UserHomeDir()
	home, _ = sandbox.RealPath(home)
	var projects []string
	for _, dir := range dirs {
		if dir == "" {
			continue
		}
		start, _ := sandbox.RealPath(dir) // it is only compared
		for dir = start; !sandbox.Contains(dir, home) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			_, err := os.Lstat(filepath.Join(dir, ".git"))
			if err == nil || dir == start {
				projects = append(projects, dir)
			}
			if err == nil {
				break
			}
		}
	}
	return projects
}

// liesIn follows links, such as those that `npm link` makes.
func liesIn(projects []string, name string) bool {
	target, _ := sandbox.RealPath(name)
	return slices.ContainsFunc(projects, func(project string) bool {
		return sandbox.Contains(project, name) || sandbox.Contains(project, target)
	})
}

func findIn(dirs []string, name string) string {
	for _, dir := range dirs {
		file, err := exec.LookPath(filepath.Join(dir, name))
		if err == nil && filepath.IsAbs(file) {
			return file
		}
	}
	return ""
}
