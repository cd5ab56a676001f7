package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// maxOutputsSize is how much one session's saved outputs may take.
const maxOutputsSize = 64 << 20

// Outputs is the folder that keeps the whole of what a session's model was sent only
// a part of. Commands can read it, but not write to it.
type Outputs string

// OutputsOf returns a session's, in Belay's data folder.
func OutputsOf(data, session string) Outputs { return Outputs(filepath.Join(data, "outputs", session)) }

// Create makes the folder, which a sandbox can open only if it exists.
func (o Outputs) Create() error { return os.MkdirAll(string(o), 0o700) }

// Remove deletes the folder.
func (o Outputs) Remove() error { return os.RemoveAll(string(o)) }

// Save returns the file that now holds a text. The same text gets the same file, so
// that a call which is repeated to no effect is still seen to be.
func (o Outputs) Save(text string) (string, error) {
	if err := o.makeRoom(int64(len(text))); err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(text))
	file := filepath.Join(string(o), fmt.Sprintf("%x.txt", sum[:6]))
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		return "", errors.Join(err, os.Remove(file))
	}
	return filepath.ToSlash(file), nil
}

// makeRoom removes the oldest files until there is room for so many more bytes.
func (o Outputs) makeRoom(size int64) error {
	entries, err := os.ReadDir(string(o))
	if err != nil {
		return err
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		size += file.Size()
		if size <= maxOutputsSize {
			continue
		}
		if err := os.Remove(filepath.Join(string(o), file.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
