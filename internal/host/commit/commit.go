// Package commit writes commits and branches into the user's repository. It works beside their
// checkout, with an index and a folder of its own, and changes nothing of theirs but the one branch.
package commit

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/fault"
	"belay/internal/host/git"
	"belay/internal/host/snapshot"
)

// Options say how much of the user's set-up is used.
type Options struct {
	// Unattended does without a signature, which may need a passphrase, and without an identity if there is none.
	Unattended bool
	// Distrust runs no program that the repository's settings name, since the agent has changed them.
	Distrust bool
}

// A Writer adds commits to one that is there already.
type Writer struct {
	Head string // the latest
	// Reduced says that a commit lacks the user's signature or identity, because of the options.
	Reduced bool

	dir     string // the project
	prefix  string // its path from the repository's top
	temp    string
	user    git.User
	options []string // for every run of Git
	gitDir  string
	sign    bool
	tree    string // of Head
}

// ownIndex turns off what would tie an index to the user's checkout.
var ownIndex = []string{
	"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "index.sparse=false",
	"-c", "core.untrackedCache=false", "-c", "core.fsmonitor=", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
}

// Begin returns a Writer on top of a commit. The caller closes it.
func Begin(ctx context.Context, dir, parent string, o Options) (_ *Writer, err error) {
	w := &Writer{Head: parent, dir: dir, options: []string{"-c", "core.hooksPath=" + os.DevNull}}
	w.prefix, err = git.Line(ctx, dir, "rev-parse", "--show-prefix")
	if err == nil && o.Distrust {
		w.options, err = git.WithoutPrograms(ctx, dir)
	}
	if err != nil {
		return nil, err
	}
	w.temp, err = os.MkdirTemp("", "belay-commit-")
	if err != nil {
		return nil, err
	}
	w.user = git.AsUser(w.temp)
	w.gitDir = git.Dir(dir)
	signs := git.Setting(ctx, dir, "--type=bool", "commit.gpgSign") == "true"
	w.sign, w.Reduced = signs && !o.Unattended && !o.Distrust, signs && (o.Unattended || o.Distrust)
	if _, unknown := w.git(ctx, git.Command{Argv: []string{"var", "GIT_COMMITTER_IDENT"}}); unknown != nil {
		if !o.Unattended {
			w.Close()
			return nil, fault.New(fault.Invalid, "Git does not know who you are. Set its user.name and user.email.")
		}
		w.options = append(w.options, "-c", "user.name=Belay", "-c", "user.email=belay@localhost")
		w.Reduced = true
	}
	_, err = w.git(ctx, git.Command{Argv: []string{"read-tree", parent}})
	if err == nil {
		w.tree, err = w.git(ctx, git.Command{Argv: []string{"write-tree"}})
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Close removes its files.
func (w *Writer) Close() {
	w.user.Close()
	_ = os.RemoveAll(w.temp) // what is left is in the system's temporary folder
}

// git is for the commands that need no files.
func (w *Writer) git(ctx context.Context, c git.Command) (string, error) {
	return w.gitIn(ctx, w.gitDir, w.temp, c)
}

func (w *Writer) gitIn(ctx context.Context, gitDir, files string, c git.Command) (string, error) {
	c.Argv = slices.Concat([]string{"git", "-C", files}, ownIndex, w.options, c.Argv)
	c.Env = append(slices.Clone(c.Env), "GIT_DIR="+gitDir, "GIT_WORK_TREE="+files,
		"GIT_INDEX_FILE="+filepath.Join(w.temp, "index"))
	out, _, err := w.user.Run(ctx, c)
	return out, err
}

// Stage notes files of the project for the next commit. They go through Git's own filters, as
// they would from a checkout.
func (w *Writer) Stage(ctx context.Context, files map[string]snapshot.File) error {
	dir, err := os.MkdirTemp(w.temp, "")
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	var gone, there strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !files[name].Exists {
			gone.WriteString(w.prefix + name + "\x00")
			continue
		}
		there.WriteString(w.prefix + name + "\x00")
		if err := put(root, w.prefix+name, files[name]); err != nil {
			return err
		}
	}
	update := func(paths string, options ...string) error {
		if paths == "" {
			return nil
		}
		_, err := w.gitIn(ctx, w.gitDir, dir, git.Command{
			Argv: slices.Concat([]string{"update-index"}, options, []string{"-z", "--stdin"}), Input: paths,
		})
		return err
	}
	if err := update(gone.String(), "--force-remove"); err != nil {
		return err
	}
	return update(there.String(), "--add", "--replace")
}

func put(root *os.Root, name string, f snapshot.File) error {
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	if f.Mode.Type() == fs.ModeSymlink {
		return root.Symlink(string(f.Data), name)
	}
	return root.WriteFile(name, f.Data, f.Mode.Perm()|0o600)
}

// Staged reports whether the next commit would change anything.
func (w *Writer) Staged(ctx context.Context) (bool, error) {
	tree, err := w.git(ctx, git.Command{Argv: []string{"write-tree"}})
	return tree != w.tree, err
}

// Commit makes a commit of what is staged, if anything is, with no hooks. The entry has its
// message and, if it is not the user's own, its people.
func (w *Writer) Commit(ctx context.Context, entry git.Entry) error {
	tree, err := w.git(ctx, git.Command{Argv: []string{"write-tree"}})
	if err != nil || tree == w.tree {
		return err
	}
	args := []string{"commit-tree", tree, "-p", w.Head}
	if w.sign {
		args = append(args, "-S")
		// A signature counts only with its signer as the committer.
		entry.People = slices.DeleteFunc(slices.Clone(entry.People), func(variable string) bool {
			return strings.HasPrefix(variable, "GIT_COMMITTER_")
		})
	}
	head, err := w.git(ctx, git.Command{Argv: args, Env: entry.People, Input: entry.Message})
	if err != nil {
		return fault.New(fault.Conflict, "The commit could not be made: %w", err)
	}
	w.Head, w.tree = head, tree
	return nil
}

// CommitWithHooks is `git commit` in a copy of the repository's top that holds the staged files. It
// reports whether the hooks changed what was committed.
func (w *Writer) CommitWithHooks(ctx context.Context, copyTop, message string, hooks Hooks) (changed bool, err error) {
	staged, err := w.git(ctx, git.Command{Argv: []string{"write-tree"}})
	if err != nil {
		return false, err
	}
	// Git takes this folder for a linked worktree's. It lies among the repository's own files,
	// since settings, such as who the user is, can depend on that place.
	common := git.CommonDir(git.Dir(w.dir))
	own, err := os.MkdirTemp(common, "belay-commit-")
	if err != nil {
		return false, err
	}
	defer os.RemoveAll(own)
	if err := errors.Join(os.WriteFile(filepath.Join(own, "HEAD"), []byte(w.Head+"\n"), 0o600),
		os.WriteFile(filepath.Join(own, "commondir"), []byte("..\n"), 0o600)); err != nil {
		return false, err
	}
	inCopy := func(input string, args ...string) (string, error) {
		return w.gitIn(ctx, own, copyTop, git.Command{
			Argv: append([]string{"-c", "core.hooksPath=" + hooks.Dir}, args...), Input: input,
		})
	}
	if _, err := inCopy(message, "commit", "--quiet", "--cleanup=whitespace", "--file=-"); err != nil {
		return false, fault.New(fault.Conflict, "Git or one of your hooks refused the commit: %w", err)
	}
	made, err := inCopy("", "rev-parse", "HEAD", "HEAD^{tree}")
	w.Head, w.tree, _ = strings.Cut(made, "\n")
	return w.tree != staged, err
}

// Point moves a branch to Head if it is still at old, which is "" for a new branch. The mark
// goes in the branch's log.
func (w *Writer) Point(ctx context.Context, branch, old, mark string) error {
	// Killed halfway, Git would leave the branch locked. Run so, it finishes even if Belay dies.
	_, err := git.Run(context.WithoutCancel(ctx), w.dir,
		"update-ref", "--create-reflog", "-m", mark, "refs/heads/"+branch, w.Head, old)
	if err != nil {
		return fault.New(fault.Conflict, "The branch %s could not be written: %w", branch, err)
	}
	return nil
}

// LastMark returns what the last change to a branch left in its log.
func LastMark(ctx context.Context, dir, branch string) string {
	mark, _ := git.Line(ctx, dir, "log", "-1", "--walk-reflogs", "--format=%gs", "refs/heads/"+branch, "--")
	return mark
}
