package replica

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"belay/internal/base/disk"
)

// Repoint has the clones in a worktree borrow from the user's repositories again, once those have
// moved. The worktree's workspace now stands for the folder source.
func Repoint(ctx context.Context, dir, workspace, source string) error {
	root, err := os.OpenRoot(dir) // commands could have left links in it
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || entry.Name() != ".git" {
			return nil //nolint:nilerr // a folder that cannot be read holds no clone of Belay's
		}
		gitDir := filepath.Join(dir, name)
		borrowed := strings.TrimSpace(disk.ReadInside(gitDir, alternates))
		if disk.ReadInside(gitDir, marker) == "" || disk.Exists(borrowed) {
			return fs.SkipDir
		}
		fromWorkspace, err := filepath.Rel(workspace, filepath.Dir(gitDir))
		if err != nil {
			return err
		}
		if r := findRepository(ctx, filepath.Join(source, fromWorkspace)); r != nil {
			objects := filepath.ToSlash(filepath.Join(r.common, "objects"))
			if err := root.WriteFile(path.Join(name, alternates), []byte(objects+"\n"), 0o666); err != nil {
				return err
			}
		}
		return fs.SkipDir
	})
}
