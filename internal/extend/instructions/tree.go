package instructions

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"belay/internal/base/bytesize"
	"belay/internal/base/disk"
	"belay/internal/base/text"
	"belay/internal/host/sandbox"
	"belay/internal/host/workspace"
)

// tree reads a workspace. Its methods take clean, relative paths with forward
// slashes.
type tree struct {
	files   *workspace.Folder
	dir     string
	root    *os.Root // holds even if a link is swapped in after a path was judged
	ignored ignoreList
	narrow  bool     // see Reach
	private []string // likewise
}

func openTree(dir string, hidden []string) (*tree, error) {
	files, err := workspace.Open(dir, hidden)
	if err != nil {
		return nil, err
	}
	return &tree{files: files, dir: files.Dir(), root: files.Root()}, nil
}

func (t *tree) Close() error { return t.files.Close() }

// full returns an absolute path in the form that Git's ignore rules take.
func (t *tree) full(name string) string { return filepath.ToSlash(filepath.Join(t.dir, name)) }

func (t *tree) isHidden(name string) bool { return t.files.IsHidden(workspace.Path(name)) }

// list goes by full path, since a listing made through os.Root costs a stat
// call for each entry.
func (t *tree) list(folder string) ([]fs.DirEntry, error) { return os.ReadDir(t.full(folder)) }

// exists does not follow a final link.
func (t *tree) exists(name string) bool {
	_, err := os.Lstat(t.full(name))
	return err == nil || errors.Is(err, fs.ErrPermission)
}

var errLinkLeaves = problem{"is a link that leaves the workspace", "Put a copy in its place"}

// resolve follows the links in a path. What they lead to need not exist.
func (t *tree) resolve(name string) (string, error) {
	absolute, err := sandbox.RealPath(t.full(name))
	if err != nil {
		return "", problem{"is a link that cannot be followed", "Repair the link"}
	}
	switch target, inside := disk.Rel(t.dir, absolute); {
	case !inside:
		return "", errLinkLeaves
	case t.isHidden(target):
		return "", problem{"is a link into Belay's own data", "Put a copy in its place"}
	case !isMarkdown(target):
		return "", problem{
			"is a link to " + target + ", which is not a Markdown file", "Put a Markdown file in its place",
		}
	default:
		return target, nil
	}
}

// read returns the normalised text of a regular file. The limit is on that
// text, so that it does not depend on how the file was saved.
func (t *tree) read(name string, limit bytesize.Size) (string, error) {
	data, err := t.readBytes(name, limit)
	if err != nil {
		return "", err
	}
	return decode(data, limit)
}

func (t *tree) readBytes(name string, limit bytesize.Size) ([]byte, error) {
	switch info, err := t.root.Lstat(name); {
	case err != nil:
		return nil, unreadable(err)
	case !info.Mode().IsRegular():
		return nil, problem{"is not a regular file", "Put a plain file in its place"}
	case bytesize.Size(info.Size()/4-1) > limit: // in UTF-16, a line end takes four bytes
		return nil, tooLarge{bytesize.Size(info.Size()), limit}
	default:
		return t.readUnchanged(name, info)
	}
}

func (t *tree) readUnchanged(name string, judged fs.FileInfo) ([]byte, error) {
	data, err := disk.ReadUnchanged(t.root, name, judged)
	if err != nil {
		return nil, unreadable(err)
	}
	return data, nil
}

func decode(data []byte, limit bytesize.Size) (string, error) {
	decoded := string(text.Decode(data))
	switch {
	case strings.ContainsRune(decoded, 0):
		return "", problem{
			"holds a NUL byte, so it is not text, or is UTF-16 with no byte-order mark", "Save it as UTF-8",
		}
	case !utf8.Valid(data) && strings.ContainsRune(decoded, utf8.RuneError):
		line := 1 + strings.Count(decoded[:strings.IndexRune(decoded, utf8.RuneError)], "\n")
		return "", problem{fmt.Sprintf("is not valid UTF-8 or UTF-16 text (line %d)", line), "Save it as UTF-8"}
	}
	decoded = strings.TrimLeft(text.WithLF(decoded), "\ufeff") // some tools add a second mark
	if size := bytesize.Size(len(decoded)); size > limit {
		return "", tooLarge{size, limit}
	}
	return decoded, nil
}
