package tool

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"belay/internal/base/text"
	"belay/internal/core/permission"
	"belay/internal/extend/hook"
	"belay/internal/host/workspace"
)

var listFilesTool = define[listFiles](Descriptor{
	Name: "list_files", Label: "List files", Doing: "listing", Kind: SearchKind, Effect: permission.Read,
	Description: "List the files beneath a folder, except those that Git ignores. In a large tree, deep folders " +
		"are summed up.",
	Hook: hook.Dialect{Name: "Glob", Fields: map[string]string{"glob": "pattern"}},
})

const (
	maxListedLines  = 300
	maxCountedFiles = 200_000
)

type listFiles struct{ scope }

func (l listFiles) subject() string { return cmp.Or(l.Glob, l.Path, ".") }

func (l listFiles) prepare(b *Box, session Session) (Action, error) {
	p := b.place(l.Path, session)
	return answer(func(ctx context.Context) (string, error) {
		return within(b, p, func(folder *workspace.Folder) (string, error) { return l.run(ctx, folder, p) })
	}).at(p), l.validate()
}

func (l listFiles) run(ctx context.Context, folder *workspace.Folder, p place) (string, error) {
	files, err := l.files(ctx, folder, p.path)
	if err != nil {
		return "", err
	}
	var paths []string
	for file := range files {
		paths = append(paths, strings.ToValidUTF8(p.show(file.Path), "\uFFFD"))
		if len(paths) == maxCountedFiles {
			break
		}
	}
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case len(paths) == 0:
		return "No files.", nil
	case len(paths) <= maxListedLines:
		return strings.Join(paths, "\n"), nil
	}
	total := text.Count(len(paths), "file")
	if len(paths) == maxCountedFiles {
		total = "At least " + total
	}
	return fmt.Sprintf("%s\n[%s, too many to list. Narrow the path or the glob.]", strings.Join(overview(paths), "\n"),
		total), nil
}

// overview shows too many paths to the greatest depth that fits, since the
// first few hundred would show one corner of the tree.
func overview(paths []string) []string {
	var fitting []string
	for depth := 1; ; depth++ {
		lines := foldBelow(paths, depth)
		if len(lines) <= maxListedLines {
			fitting = lines
			continue
		}
		if len(fitting) > 1 {
			return fitting
		}
		return lines[:maxListedLines]
	}
}

// foldBelow turns each folder at the given depth into one line. The paths are
// in the order of a walk, so those of a folder lie together.
func foldBelow(paths []string, depth int) []string {
	var lines []string
	for len(paths) > 0 {
		line, n := paths[0], 1
		if parts := strings.SplitAfterN(line, "/", depth+1); len(parts) > depth {
			folder := strings.TrimSuffix(line, parts[depth])
			for n < len(paths) && strings.HasPrefix(paths[n], folder) {
				n++
			}
			line = fmt.Sprintf("%s (%s)", folder, text.Count(n, "file"))
		}
		lines, paths = append(lines, line), paths[n:]
	}
	return lines
}
