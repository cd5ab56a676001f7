package replica

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/host/git"
	"belay/internal/host/sandbox"
)

// marker is a file in the .git of every clone that a copy has.
const marker = "belay-worktree"

// A repository is the one that holds a folder of the original.
type repository struct {
	dir    string
	top    string
	gitDir string // the folder of its HEAD and index
	common string // the folder of its objects and refs
	format string // its hash function
}

// findRepository returns nil if Git is missing or knows nothing of dir, as it does
// not of a folder that it ignores. A repository of the whole home folder is no project's.
func findRepository(ctx context.Context, dir string) *repository {
	if git.Top(dir) == "" {
		return nil
	}
	questions := []string{"--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-object-format"}
	out, err := git.Line(ctx, dir, append([]string{"rev-parse"}, questions...)...)
	lines := strings.Split(out, "\n")
	if err != nil || len(lines) != len(questions) {
		return nil
	}
	r := &repository{dir: dir, top: filepath.Clean(lines[0]), gitDir: lines[1], common: lines[2], format: lines[3]}
	r.common = disk.Abs(dir, r.common)
	if sameText(r.top, dir) {
		return r
	}
	if !sandbox.Contains(r.top, dir) || isTooWide(r.top) {
		return nil
	}
	if _, err := git.Line(ctx, r.top, "check-ignore", "--quiet", "--", "./"+relative(r.top, dir)); err == nil {
		return nil
	}
	return r
}

// cloneAll gives a .git to each folder of the copy whose original has one. Submodules
// come before the repository that holds them, which asks for their commits.
func (b *builder) cloneAll(ctx context.Context) error {
	dirs := slices.Clone(b.found.repositories)
	if b.repo != nil {
		dirs = append(dirs, b.repo.top)
	}
	slices.Sort(dirs)
	for _, dir := range slices.Backward(slices.Compact(dirs)) {
		r, branch, head := b.repo, b.Branch, b.Head
		if r == nil || dir != r.top {
			r = findRepository(ctx, dir)
			if r == nil || r.top != dir {
				continue
			}
			branch, head = git.Head(ctx, dir)
		}
		if err := r.cloneInto(ctx, b.staged(dir), head, branch); err != nil {
			return err
		}
		gitDir := filepath.Join(b.staged(dir), ".git")
		b.gitDirs = append(b.gitDirs, gitDir)
		b.borrowed = append(b.borrowed, strings.TrimSpace(disk.ReadInside(gitDir, alternates)))
	}
	return nil
}

// cloneInto gives the files in dir a .git, at the commit head or, if that is gone,
// at the original's. It holds no path of its own, so the copy can still be moved.
func (r *repository) cloneInto(ctx context.Context, dir, head, branch string) error {
	_, now := git.Head(ctx, r.dir)
	if head != "" && head != now && (!git.IsHash(head) || git.Commit(ctx, r.dir, head) == "") {
		head = now
	}
	// One that came with the files could have links, and the writes below would follow them.
	gitDir := filepath.Join(dir, ".git")
	if err := removeAll(gitDir); err != nil {
		return err
	}
	if _, err := git.Line(ctx, dir, "init", "--quiet", "--template=", "--object-format="+r.format); err != nil {
		return err
	}
	if err := r.writeFiles(ctx, gitDir, head, branch); err != nil {
		return err
	}
	commands := pointHead(head, branch)
	if head == now {
		if err := r.copyIndex(ctx, gitDir); err != nil {
			return err
		}
	} else if head != "" {
		commands = append(commands, []string{"reset", "--quiet"})
	}
	for _, args := range commands {
		if _, err := git.Line(ctx, dir, args...); err != nil {
			return err
		}
	}
	// The index has the times of the original's files. It fails if any file has changes.
	_, _ = git.Line(ctx, dir, "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
	return nil
}

const alternates = "objects/info/alternates"

func (r *repository) writeFiles(ctx context.Context, gitDir, head, branch string) error {
	refs, err := r.refs(ctx, branch)
	if err != nil {
		return err
	}
	files := map[string]string{
		marker:                 "This clone borrows the objects of another repository.\n",
		alternates:             filepath.ToSlash(filepath.Join(r.common, "objects")) + "\n",
		"config":               joinSettings(disk.ReadInside(gitDir, "config"), r.settings(ctx)),
		"packed-refs":          refs,
		firstRefs:              refs + head + " HEAD\n" + head + " refs/heads/" + branch + "\n",
		"shallow":              disk.ReadInside(r.common, "shallow"),
		"info/exclude":         disk.ReadInside(r.common, "info/exclude"),
		"info/attributes":      disk.ReadInside(r.common, "info/attributes"),
		"info/sparse-checkout": disk.ReadInside(r.gitDir, "info/sparse-checkout"),
	}
	// Another worktree is hidden from this one's commands, and may be removed first.
	if disk.ReadInside(r.common, marker) != "" {
		files[alternates] = disk.ReadInside(r.common, alternates)
		files[firstRefs] = disk.ReadInside(r.common, firstRefs)
		err := copyMatching(ctx, r.common, gitDir, "objects/??/*", "objects/pack/*", "lfs/objects/*/*/*")
		if err != nil {
			return err
		}
	}
	for name, text := range files {
		if text == "" {
			continue
		}
		path := filepath.Join(gitDir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// copyIndex brings what is staged, what a sparse checkout leaves out, and an unfinished merge.
func (r *repository) copyIndex(ctx context.Context, gitDir string) error {
	return copyMatching(ctx, r.gitDir, gitDir, "index", "sharedindex.*", "MERGE_HEAD", "MERGE_MSG")
}

// copyMatching takes regular files only: Git would write through a link.
func copyMatching(ctx context.Context, from, to string, patterns ...string) error {
	var files []string
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(from), pattern)
		for _, file := range matches {
			if info, err := os.Lstat(filepath.Join(from, file)); err == nil && info.Mode().IsRegular() {
				files = append(files, filepath.FromSlash(file))
			}
		}
	}
	return new(copier).copy(ctx, from, to, files)
}

// refs lists the branches and tags in the form of packed-refs, but for any that
// would be in the way of the clone's own branch.
func (r *repository) refs(ctx context.Context, branch string) (string, error) {
	const format = "--format=%(objectname) %(refname)"
	out, err := git.Line(ctx, r.dir, "for-each-ref", format, "refs/heads", "refs/tags", "refs/remotes")
	own := "refs/heads/" + branch + "/"
	var refs strings.Builder
	for line := range strings.SplitSeq(out, "\n") {
		_, name, ok := strings.Cut(line+"/", " ")
		if ok && !strings.HasPrefix(name, own) && !strings.HasPrefix(own, name) {
			refs.WriteString(line + "\n")
		}
	}
	return refs.String(), err
}

// pointHead returns the commands that set HEAD.
func pointHead(head, branch string) [][]string {
	attach := []string{"symbolic-ref", "HEAD", "refs/heads/" + cmp.Or(branch, "belay")}
	switch {
	case head == "":
		return [][]string{attach}
	case branch == "":
		return [][]string{{"update-ref", "--no-deref", "HEAD", head}}
	default:
		return [][]string{attach, {"update-ref", "HEAD", head}}
	}
}
