package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"belay/internal/base/disk"
)

var templateEndings = []string{".example", ".sample", ".template", ".dist"}

// HoldsNoSecret reports whether a file has nothing of the user's own in it, whatever its
// name suggests: it does not exist, Git tracks it, or it is a plain copy of its template.
func HoldsNoSecret(path string, tracked func(slashPath string) bool) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return errors.Is(err, fs.ErrNotExist)
	}
	if tracked(filepath.ToSlash(path)) {
		return true
	}
	const largest = 1 << 20
	content := disk.ReadStart(path, largest)
	return int64(len(content)) == info.Size() && slices.ContainsFunc(templateEndings, func(ending string) bool {
		return tracked(filepath.ToSlash(path+ending)) && disk.ReadStart(path+ending, largest) == content
	})
}
