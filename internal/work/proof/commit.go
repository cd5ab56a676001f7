package proof

import (
	"context"

	"belay/internal/host/git"
	"belay/internal/host/snapshot"
)

// AtCommit makes a snapshot of a commit by undoing, in a snapshot of the folder,
// what Git says has changed.
func AtCommit(ctx context.Context, files *snapshot.Store, now snapshot.ID, base git.Base) (snapshot.ID, error) {
	var paths []string
	wanted := map[string]snapshot.File{}
	for _, file := range base.Changed {
		current, err := files.Read(now, file.Path)
		if err != nil {
			return "", err
		}
		if current.Skipped != "" {
			continue
		}
		then := snapshot.File{Exists: file.Mode != 0, Mode: file.Mode}
		// Git keeps no more of a mode than this.
		sameMode := current.Mode.Type() == then.Mode.Type() && current.Mode&0o100 == then.Mode&0o100
		if current.Exists && sameMode {
			then.Mode = current.Mode
		}
		paths, wanted[file.Path] = append(paths, file.Path), then
	}
	return files.WithEach(ctx, now, paths, func(path string) (then snapshot.File, err error) {
		then = wanted[path]
		if then.Exists {
			then.Data, err = base.Read(ctx, path)
		}
		return then, err
	})
}
