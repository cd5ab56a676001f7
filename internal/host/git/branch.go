package git

import (
	"context"
	"strings"
)

// Branches maps each local branch to its commit. With mergedInto, only those that this commit contains.
func Branches(ctx context.Context, dir, mergedInto string) (map[string]string, error) {
	args := []string{"for-each-ref", "--format=%(objectname) %(refname:strip=2)", "refs/heads"}
	if mergedInto != "" {
		args = append(args, "--merged="+mergedInto)
	}
	out, err := Run(ctx, dir, args...)
	branches := map[string]string{}
	for line := range strings.Lines(out) {
		hash, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		branches[name] = hash
	}
	return branches, err
}

// Tip returns a local branch's commit, or "" if there is no such branch.
func Tip(ctx context.Context, dir, branch string) string {
	if branch == "" {
		return ""
	}
	return Commit(ctx, dir, "refs/heads/"+branch)
}

// IsBranchName reports whether Git would take a name for a new branch.
func IsBranchName(ctx context.Context, dir, name string) bool {
	_, err := Run(ctx, dir, "check-ref-format", "refs/heads/"+name)
	return err == nil && !strings.HasPrefix(name, "-") && name != "HEAD" && name != "@"
}

// CheckedOutIn returns the folder that has a branch checked out, or "".
func CheckedOutIn(ctx context.Context, dir, branch string) (string, error) {
	out, err := Run(ctx, dir, "for-each-ref", "--format=%(refname) %(worktreepath)", "refs/heads/"+branch)
	for line := range strings.Lines(out) {
		if folder, found := strings.CutPrefix(line, "refs/heads/"+branch+" "); found {
			return strings.TrimSuffix(folder, "\n"), nil
		}
	}
	return "", err
}

// IsAncestor reports whether one commit is, or leads to, another.
func IsAncestor(ctx context.Context, dir, earlier, later string) bool {
	_, err := Run(ctx, dir, "merge-base", "--is-ancestor", earlier, later)
	return err == nil
}

// Setting returns the value of one of the repository's settings, or "".
func Setting(ctx context.Context, dir string, args ...string) string {
	// Without Run's options, which would override some.
	value, _ := run(ctx, dir, "", append([]string{"config", "--get"}, args...))
	return strings.TrimSpace(value)
}
