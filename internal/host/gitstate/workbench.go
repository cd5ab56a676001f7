package gitstate

import (
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belay/internal/base/text"
	"belay/internal/host/git"
	"belay/internal/host/snapshot"
)

// A workbench has Git read a repository's recorded files in a scratch folder.
type workbench struct {
	objects []string // folders laid out as the .git is, which hold its objects
	read    map[[sha256.Size]byte]index
}

// An index has the lines of `git ls-files --stage -v` for each path.
type index map[string]string

var usesSHA256 = text.LazyRegexp(`(?im)^\s*objectformat\s*=\s*sha256`)

// inScratch runs work in an empty repository that sees a home's objects and has
// one of its indexes, if name is one. It has none of its settings or hooks.
func (w *workbench) inScratch(s state, name string, work func(dir string) error) error {
	dir, err := os.MkdirTemp("", "belay-git-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	home := s.home(name)
	var alternates strings.Builder
	for _, folder := range w.objects {
		alternates.WriteString(filepath.Join(folder, home, "objects") + "\n")
	}
	files := map[string]string{"HEAD": "ref: refs/heads/main\n", "objects/info/alternates": alternates.String()}
	if usesSHA256().Match(s[path.Join(home, "config")].Data) {
		files["config"] = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
	}
	for other, f := range s {
		isShared := path.Dir(other) == path.Dir(name) && isSharedIndex(other)
		if isOwnFile(name, "index") && (other == name || isShared) {
			files[path.Base(other)] = string(f.Data)
		}
	}
	for _, folder := range []string{"refs", "objects/info"} {
		if err := os.MkdirAll(filepath.Join(dir, ".git", folder), 0o700); err != nil {
			return err
		}
	}
	for file, text := range files {
		if err := os.WriteFile(filepath.Join(dir, ".git", file), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return work(dir)
}

func isSharedIndex(name string) bool {
	return strings.HasPrefix(path.Base(name), "sharedindex.") && isOwnFile(name, path.Base(name))
}

func (w *workbench) entries(ctx context.Context, s state, name string) (index, error) {
	sum := sha256.Sum256(s[name].Data)
	if known, ok := w.read[sum]; ok {
		return known, nil
	}
	entries := index{}
	err := w.inScratch(s, name, func(dir string) error {
		out, err := git.Run(ctx, dir, "ls-files", "--stage", "-v", "-z")
		for line := range strings.SplitSeq(out, "\x00") {
			if _, file, ok := strings.Cut(line, "\t"); ok {
				entries[file] += line + "\x00"
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	w.read[sum] = entries
	return entries, nil
}

// replayIndex stages in wanted's index what others staged. Their index is taken
// whole if they moved HEAD, to which it belongs, or if Git cannot read one.
func (w *workbench) replayIndex(ctx context.Context, wanted, before, after state, name string) snapshot.File {
	head := path.Join(path.Dir(name), "HEAD")
	had, beforeErr := w.entries(ctx, before, name)
	has, afterErr := w.entries(ctx, after, name)
	if before.commit(head) != after.commit(head) || errors.Join(beforeErr, afterErr) != nil {
		return after[name]
	}
	all := maps.Clone(had)
	maps.Copy(all, has)
	var orders strings.Builder
	for _, file := range slices.Sorted(maps.Keys(all)) {
		if had[file] == has[file] {
			continue
		}
		hash := strings.Fields(all[file])[2]
		orders.WriteString("0 " + hash + "\t" + file + "\x00") // mode 0 removes every stage of it
		for line := range strings.SplitSeq(has[file], "\x00") {
			if _, entry, ok := strings.Cut(line, " "); ok {
				orders.WriteString(entry + "\x00")
			}
		}
	}
	merged := textFile("")
	err := w.inScratch(wanted, name, func(dir string) error {
		_, err := git.RunWithInput(ctx, dir, orders.String(), "update-index", "--no-split-index", "-z", "--index-info")
		if err == nil {
			merged.Data, err = os.ReadFile(filepath.Join(dir, ".git", "index"))
		}
		return err
	})
	if err != nil {
		return after[name]
	}
	return merged
}

// danglingRef returns one of the named files that is a ref to an object which is
// nowhere to be had, or "".
func (w *workbench) danglingRef(ctx context.Context, s state, names []string) (string, error) {
	byHome := map[string][]string{}
	for _, name := range names {
		isRef := strings.HasPrefix(s.local(name), "refs/") || isOwnFile(name, "HEAD")
		if isRef && git.IsHash(s.text(name)) {
			byHome[s.home(name)] = append(byHome[s.home(name)], name)
		}
	}
	for _, refs := range byHome {
		var hashes strings.Builder
		for _, ref := range refs {
			hashes.WriteString(s.text(ref) + "\n")
		}
		var answer string
		err := w.inScratch(s, refs[0], func(dir string) (err error) {
			answer, err = git.RunWithInput(ctx, dir, hashes.String(), "cat-file", "--batch-check")
			return err
		})
		if err != nil {
			return "", err
		}
		for i, line := range strings.Split(answer, "\n") {
			if strings.HasSuffix(line, " missing") {
				return refs[i], nil
			}
		}
	}
	return "", nil
}
