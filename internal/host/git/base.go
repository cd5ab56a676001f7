package git

import (
	"context"
	"io/fs"
	"strings"

	"belay/internal/base/fault"
)

// Base is a commit, and how a folder differs from it.
type Base struct {
	Changed     []Committed
	dir, commit string
}

// Committed is a file as a commit has it.
type Committed struct {
	Path string
	Mode fs.FileMode // 0 if it has none
}

var gitModes = map[string]fs.FileMode{":100644": 0o644, ":100755": 0o755, ":120000": fs.ModeSymlink}

// BaseOf compares a folder, new files included, with the last commit that HEAD
// shares with a revision. Submodules are left out.
func BaseOf(ctx context.Context, dir, revision string) (Base, error) {
	commit, err := Line(ctx, dir, "merge-base", "--end-of-options", revision, "HEAD")
	if err != nil {
		return Base{}, fault.New(fault.Invalid, "There is no commit %q to compare %s with: %w", revision, dir, err)
	}
	return Against(ctx, dir, commit)
}

// Against compares a folder, new files included, with a commit. Submodules are left out.
func Against(ctx context.Context, dir, commit string) (Base, error) {
	b := Base{dir: dir, commit: commit}
	untracked, err := Run(ctx, dir, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return b, err
	}
	for path := range strings.SplitSeq(untracked, "\x00") {
		if path != "" && !strings.HasSuffix(path, "/") { // a nested repository
			b.Changed = append(b.Changed, Committed{Path: path})
		}
	}
	// What the commit lacks comes first, since it may stand where the commit has a folder.
	var had []Committed
	raw, err := runOnIndexCopy(ctx, dir,
		"diff", "-z", "--raw", "--no-renames", "--relative", "--ignore-submodules=all", b.commit, "--")
	for fields := strings.Split(raw, "\x00"); len(fields) > 1; fields = fields[2:] {
		mode, _, _ := strings.Cut(fields[0], " ")
		if file := (Committed{fields[1], gitModes[mode]}); file.Mode == 0 {
			b.Changed = append(b.Changed, file)
		} else {
			had = append(had, file)
		}
	}
	b.Changed = append(b.Changed, had...)
	return b, err
}

// Read returns a file of the commit, with the line ends that a checkout gives it.
func (b Base) Read(ctx context.Context, path string) ([]byte, error) {
	content, err := Run(ctx, b.dir, "cat-file", "--filters", b.commit+":./"+path)
	return []byte(content), err
}
