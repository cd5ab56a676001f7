package replica

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/base/text"
	"belay/internal/host/git"
)

// firstRefs is a file in a clone's .git. It lists the refs that came from the user's
// repository, so that one which the user has since deleted is not taken for work.
const firstRefs = "belay-first-refs"

// A ref is a line of packed-refs.
type ref struct{ hash, name string }

func parseRefs(text string) []ref {
	var refs []ref
	for line := range strings.SplitSeq(text, "\n") {
		if hash, name, _ := strings.Cut(line, " "); git.IsHash(hash) {
			refs = append(refs, ref{hash, name})
		}
	}
	return refs
}

func listRefs(ctx context.Context, dir string) ([]ref, error) {
	out, err := git.Line(ctx, dir, "for-each-ref", "--format=%(objectname) %(refname)")
	return parseRefs(out), err
}

// repository looks at the .git in a folder.
func (a *audit) repository(ctx context.Context, dir string) {
	gitDir := filepath.Join(dir, ".git")
	if !disk.Exists(filepath.Join(gitDir, marker)) {
		if a.countIgnored(ctx, gitDir) > 0 {
			a.inGit = append(a.inGit, Loss{LostRepository, a.shown(gitDir), "made in the worktree"})
		}
		return
	}
	losses, err := newHistory(ctx, dir, a.original(dir)).losses(ctx)
	if err != nil {
		losses = []Loss{{LostRepository, a.shown(gitDir), "cannot be compared with yours"}}
	} else if !within([]string{dir}, a.workspace) && dir != a.Root {
		for i := range losses {
			losses[i].Name += " in " + a.shown(dir)
		}
	}
	a.inGit = append(a.inGit, losses...)
}

// A history compares a clone's commits with those that the user has, or had.
type history struct {
	dir       string
	known     map[ref]bool
	names     map[string]bool
	firstHead string
	theirs    []string // rev-list's arguments for the user's commits
}

func newHistory(ctx context.Context, dir, original string) history {
	h := history{dir: dir, known: map[ref]bool{}, names: map[string]bool{}, theirs: []string{"--alternate-refs"}}
	var present []ref
	if original != "" && disk.Exists(filepath.Join(original, ".git")) {
		present, _ = listRefs(ctx, original) // without them, more counts as lost
		if _, head := git.Head(ctx, original); head != "" {
			h.theirs = append(h.theirs, head)
		}
	}
	for _, r := range present {
		h.known[r], h.names[r.name] = true, true
	}
	for _, r := range parseRefs(disk.ReadInside(filepath.Join(dir, ".git"), firstRefs)) {
		if !h.known[r] {
			h.theirs = append(h.theirs, r.hash)
		}
		if r.name == "HEAD" {
			h.firstHead = r.hash
		}
		h.known[r], h.names[r.name] = true, true
	}
	return h
}

func (h history) losses(ctx context.Context) ([]Loss, error) {
	refs, err := listRefs(ctx, h.dir)
	if err != nil {
		return nil, err
	}
	var losses []Loss
	for _, r := range refs {
		found, err := h.lossesOf(ctx, r)
		if err != nil {
			return nil, err
		}
		losses = append(losses, found...)
	}
	elsewhere := slices.Concat(h.theirs, []string{"--branches", "--tags"})
	for _, hash := range h.detachedHeads(ctx) {
		count, err := h.count(ctx, hash, elsewhere)
		if err != nil {
			return nil, err
		}
		if count > 0 {
			losses = append(losses, Loss{LostCommits, hash[:12], text.Count(count, "commit") + " on no branch"})
		}
		elsewhere = append(elsewhere, hash)
	}
	return losses, nil
}

func (h history) lossesOf(ctx context.Context, r ref) ([]Loss, error) {
	if h.known[r] || strings.HasPrefix(r.name, "refs/remotes/") {
		return nil, nil
	}
	if r.name == "refs/stash" {
		return h.stashes(ctx)
	}
	if tag, isTag := strings.CutPrefix(r.name, "refs/tags/"); isTag {
		return []Loss{{Kind: LostTag, Name: tag}}, nil
	}
	branch, isBranch := strings.CutPrefix(r.name, "refs/heads/")
	count, err := h.count(ctx, r.hash, h.theirs)
	switch {
	case err != nil:
		return nil, err
	case count > 0 && isBranch:
		return []Loss{{LostBranch, branch, text.Count(count, "commit")}}, nil
	case count > 0:
		return []Loss{{LostCommits, r.name, text.Count(count, "commit")}}, nil
	case !isBranch || h.names[r.name] || h.firstHead == "":
		return nil, nil
	}
	// If it has commits of its own, the user has fetched them under another name.
	own, err := h.count(ctx, r.hash, []string{h.firstHead})
	if err != nil || own > 0 {
		return nil, err
	}
	return []Loss{{LostBranch, branch, "no commits of its own"}}, nil
}

// stashes are all the worktree's own, since a clone starts with none.
func (h history) stashes(ctx context.Context) ([]Loss, error) {
	out, err := git.Line(ctx, h.dir, "log", "--walk-reflogs", "--format=%gd %gs", "refs/stash", "--")
	var losses []Loss
	for line := range strings.SplitSeq(out, "\n") {
		name, subject, _ := strings.Cut(line, " ")
		losses = append(losses, Loss{LostStash, name, subject})
	}
	return losses, err
}

// detachedHeads returns HEAD, and each commit at which it was left while on no branch.
// The rest of the reflog is what was amended or reset on purpose.
func (h history) detachedHeads(ctx context.Context) []string {
	var hashes []string
	if branch, head := git.Head(ctx, h.dir); branch == "" && head != "" {
		hashes = append(hashes, head)
	}
	log := strings.Split(disk.ReadInside(filepath.Join(h.dir, ".git"), "logs/HEAD"), "\n")
	for _, line := range slices.Backward(log) {
		_, move, _ := strings.Cut(line, "\tcheckout: moving from ")
		if from, _, _ := strings.Cut(move, " "); git.IsHash(from) {
			hashes = append(hashes, from)
		}
	}
	return hashes
}

// count returns how many commits lead to a hash, and to none of the others.
func (h history) count(ctx context.Context, hash string, others []string) (int, error) {
	args := slices.Concat([]string{"rev-list", "--count", "--ignore-missing", hash, "--not"}, others, []string{"--"})
	out, err := git.Line(ctx, h.dir, args...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}
