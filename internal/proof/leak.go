package proof

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"belay/internal/proof/testfiles"
	"belay/internal/sandbox"
)

var (
	// absolutePath matches one at the start of a word, a value or a list's item.
	absolutePath = regexp.MustCompile(`(?:^|[\s"'=:;,(]|-[A-Z])((?:[A-Za-z]:[\\/]|/|~/|\$HOME/|\$\{HOME\}/)[^\s"':;,()&|<>]*)`)
	// bystander matches variables that say where a shell, an editor or a CI job
	// is, and that no runner takes for a place to load code from.
	bystander = regexp.MustCompile(`^(PWD|OLDPWD|_|HOME|TMPDIR|INIT_CWD|CARGO_TARGET_DIR|WORKSPACE|` +
		`(BELAY|XDG|VSCODE|DIRENV|_*MISE|ZED|KITTY|GITHUB|RUNNER|CI|npm)_.*)$`)
	// loader matches variables from which toolchains load code.
	loader = regexp.MustCompile(`(PATH|LIB|OPTIONS|OPTS?|FLAGS|^GOWORK)$`)
	// redirecting are the files that can tell a tool to take code from elsewhere.
	redirecting = []string{"go.mod", "go.work", "package.json", "Cargo.toml", "Makefile", "GNUmakefile", "pytest.ini", "pyproject.toml", "tox.ini"}
)

// leak returns how checks in a copy would reach the workspace's own code, or "".
// In the sandbox, a way that it misses makes the control fail.
func (s *survey) leak(confined bool) string {
	return cmp.Or(s.leakInChecks(), s.leakInEnvironment(confined), s.leakInFiles(), s.editableInstall())
}

// leadsBack reports whether text names a place in the workspace. Installed
// packages are the same in every copy, so they do not count.
func (s *survey) leadsBack(text string) bool {
	const stand = "/\x00" // for the workspace, whose path may hold spaces
	text = strings.NewReplacer(s.dir, stand, filepath.ToSlash(s.dir), stand, strings.ReplaceAll(s.dir, `\`, `\\`), stand).Replace(text)
	home, _ := os.UserHomeDir()
	expand := strings.NewReplacer(stand, s.dir, "~/", home+"/", "$HOME", home, "${HOME}", home)
	return slices.ContainsFunc(absolutePath.FindAllStringSubmatch(text, -1), func(match []string) bool {
		inner, ok := s.inside(expand.Replace(match[1]))
		return ok && !isDependency(s.dir, inner)
	})
}

// inside returns the place in the workspace that an absolute path leads to.
func (s *survey) inside(full string) (string, bool) {
	if full = filepath.Clean(full); !sandbox.Contains(s.dir, full) {
		full, _ = sandbox.RealPath(full)
	}
	inner, err := filepath.Rel(s.dir, full)
	return filepath.ToSlash(inner), err == nil && filepath.IsLocal(inner)
}

func (s *survey) leakInChecks() string {
	for _, check := range s.Checks {
		if s.leadsBack(check.Command) {
			return fmt.Sprintf("the check `%s` names it by its full path", check.Command)
		}
	}
	return ""
}

// leakInEnvironment suspects every variable where there is no sandbox. In one, a
// variable that only happens to name the workspace must not cost the proof.
func (s *survey) leakInEnvironment(confined bool) string {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		used := false
		for _, check := range s.Checks {
			used = used || name != "PWD" && (strings.Contains(check.Command, "$"+name) || strings.Contains(check.Command, "${"+name))
		}
		suspect := !bystander.MatchString(name) && (!confined || loader.MatchString(name))
		if (used || suspect) && s.leadsBack(value) {
			return fmt.Sprintf("the variable %s points into it", name)
		}
	}
	return ""
}

func (s *survey) leakInFiles() string {
	for _, file := range slices.Concat(s.final.Paths, s.carried) {
		if testfiles.InDependencies(file) {
			continue
		}
		full := filepath.Join(s.dir, file)
		if target, err := os.Readlink(full); err == nil && filepath.IsAbs(target) && s.leadsBack(target) {
			return fmt.Sprintf("the link %s leads to it", file)
		}
		if slices.Contains(redirecting, path.Base(file)) && s.fileLeadsBack(full) {
			return fmt.Sprintf("%s names it by its full path", file)
		}
	}
	return ""
}

func (s *survey) fileLeadsBack(full string) bool {
	f, err := readFile(filepath.Dir(full), filepath.Base(full))
	return err == nil && s.leadsBack(string(f.Data))
}

// editableInstall looks through the Python environments in the workspace, and
// the active one, for a package that is loaded from the workspace.
func (s *survey) editableInstall() string {
	environments := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}
	for _, file := range slices.Concat(s.dependencies, s.final.Paths) {
		if path.Base(file) == "pyvenv.cfg" {
			environments = append(environments, filepath.Join(s.dir, path.Dir(file)))
		}
	}
	for _, dir := range s.dependencies {
		environments = append(environments, filepath.Join(s.dir, dir))
	}
	for _, env := range slices.DeleteFunc(environments, func(env string) bool { return env == "" }) {
		for _, site := range []string{"lib/*/site-packages/", "Lib/site-packages/"} {
			for _, name := range []string{"*.pth", "*.egg-link", "__editable__*.py", "_editable*.py"} {
				files, _ := fs.Glob(os.DirFS(env), site+name)
				if i := slices.IndexFunc(files, func(file string) bool { return s.fileLeadsBack(filepath.Join(env, file)) }); i >= 0 {
					return fmt.Sprintf("Python loads a package from it, as an editable install (%s)", path.Base(files[i]))
				}
			}
		}
	}
	return ""
}

// confine returns the policy for a copy. It also hides the workspace, but for the
// Git objects that the copy borrows and the packages that PATH may lead to.
func (s *survey) confine(policy *sandbox.Policy, copyDir string) *sandbox.Policy {
	if policy == nil {
		return nil
	}
	confined := sandbox.Policy{Workspace: copyDir, Hidden: slices.Clone(policy.Hidden), Offline: policy.Offline, Writable: policy.Writable}
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if name := entry.Name(); name != ".git" && entry.Type() != fs.ModeSymlink && !isDependency(s.dir, name) {
			confined.Hidden = append(confined.Hidden, filepath.Join(s.dir, name))
		}
	}
	return &confined
}
