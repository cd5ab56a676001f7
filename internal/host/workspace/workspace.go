// Package workspace owns the folder that a session works in: finding it,
// describing it, and reading, saving and walking its files. A path is judged
// after its links are resolved, and never leads out of the folder.
package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"belay/internal/base/disk"
	"belay/internal/base/fault"
)

// Resolve returns the path by which the folder at path is known: absolute,
// with ~ expanded and links resolved.
func Resolve(path string) (string, error) {
	if strings.TrimSpace(path) == "" {
		return "", fault.New(fault.Invalid, "No folder was given. Choose the folder of your project.")
	}
	if _, err := os.Lstat(path); err != nil { // what is pasted often has spaces or quotes round it
		path = strings.Trim(strings.TrimSpace(path), `"`)
	}
	dir, err := filepath.Abs(ExpandHome(path))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err == nil {
		err = checkFolder(dir)
	}
	switch {
	case err == nil:
		return dir, nil
	case errors.Is(err, fs.ErrNotExist):
		return "", fault.New(fault.Invalid, "The folder %s does not exist. Check the path, or create it.", path)
	case errors.Is(err, errNotFolder):
		return "", fault.New(fault.Invalid, "%s is a file, not a folder. Choose the folder that holds it.", path)
	default:
		return "", fault.New(fault.Invalid, "The folder %s cannot be read: %w.", path, disk.Cause(err))
	}
}

var errNotFolder = errors.New("not a folder")

func checkFolder(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return errNotFolder
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	if _, err := folder.Readdirnames(1); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// ExpandHome puts the user's home folder in the place of a leading ~.
func ExpandHome(path string) string {
	rest, found := strings.CutPrefix(path, "~")
	if !found || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return path
	}
	return home + rest
}
