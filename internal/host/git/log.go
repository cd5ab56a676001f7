package git

import (
	"context"
	"slices"
	"strings"
)

// Entry is a commit, as far as making it again needs.
type Entry struct {
	Hash    string
	Message string
	// People are the variables that give a new commit the same author, committer and dates.
	People []string
}

var people = []string{
	"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL",
	"GIT_COMMITTER_DATE",
}

// Log lists, oldest first, the commits that lead to head and to none of the others. Merges are
// left out, with what they brought.
func Log(ctx context.Context, dir, head string, others ...string) ([]Entry, error) {
	args := []string{
		"log", "-z", "--reverse", "--first-parent", "--no-merges", "--ignore-missing", "--date=raw",
		"--no-use-mailmap", "--format=%H%n%an%n%ae%n%ad%n%cn%n%ce%n%cd%n%B", head, "--not",
	}
	others = slices.DeleteFunc(slices.Clone(others), func(hash string) bool { return !IsHash(hash) })
	out, err := Run(ctx, dir, slices.Concat(args, others, []string{"--"})...)
	var entries []Entry
	for record := range strings.SplitSeq(out, "\x00") {
		fields := strings.SplitN(record, "\n", len(people)+2)
		if len(fields) < len(people)+2 {
			continue
		}
		entry := Entry{Hash: fields[0], Message: fields[len(fields)-1]}
		for i, name := range people {
			entry.People = append(entry.People, name+"="+fields[i+1])
		}
		entries = append(entries, entry)
	}
	return entries, err
}

// ChangesOf returns the files below dir that a commit changed, as it left them.
func ChangesOf(ctx context.Context, dir, commit string) (Base, error) {
	b := Base{dir: dir, commit: commit}
	raw, err := Run(ctx, dir, "diff-tree", "-z", "-r", "--root", "--no-commit-id", "--no-renames", "--relative",
		"--ignore-submodules=all", commit)
	for fields := strings.Split(raw, "\x00"); len(fields) > 1; fields = fields[2:] {
		modes := strings.Fields(fields[0])
		b.Changed = append(b.Changed, Committed{fields[1], gitModes[":"+modes[1]]})
	}
	return b, err
}

// Ignored returns those of some untracked paths that any of Git's rules ignores, the user's own too.
func Ignored(ctx context.Context, dir string, paths []string) []string {
	if len(paths) == 0 {
		return nil
	}
	// It fails if there are none.
	out, _ := RunWithInput(ctx, dir, "./"+strings.Join(paths, "\x00./")+"\x00", "check-ignore", "-z", "--stdin")
	var ignored []string
	for path := range strings.SplitSeq(out, "\x00") {
		if path, found := strings.CutPrefix(path, "./"); found {
			ignored = append(ignored, path)
		}
	}
	return ignored
}
