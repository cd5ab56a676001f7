package tool

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"belay/internal/base/text"
	"belay/internal/core/permission"
	"belay/internal/extend/hook"
	"belay/internal/host/workspace"
)

var writeFileTool = define[writeFile](Descriptor{
	Name: "write_file", Label: "Write", Doing: "writing", Kind: EditKind, Effect: permission.Write,
	Description: "Create a file and its folders, or replace all of one. To change part of a file, use edit_file.",
	Hook:        hook.Dialect{Name: "Write", Fields: map[string]string{"path": "file_path"}},
})

type writeFile struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (w writeFile) subject() string { return w.Path }
func (w writeFile) paths() []string { return []string{w.Path} }

func (w writeFile) prepare(b *Box, session Session) (Action, error) {
	if strings.HasSuffix(w.Path, "/") {
		return Action{}, fmt.Errorf("%s names a folder; give the path of a file", w.Path)
	}
	return b.revise(w.Path, session, w.plan), notBlank("path", w.Path)
}

func (w writeFile) plan(b *Box, folder *workspace.Folder, p place) (revision, error) {
	path := workspace.Path(p.subject())
	size := text.Count(lineCount(w.Content), "line")
	content, err := folder.Read(p.path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := b.secrets.Original("").Restore(w.Content); err != nil {
			return revision{}, notChanged(path, err)
		}
		created := revision{after: w.Content, message: fmt.Sprintf("Created %s (%s).", path, size)}
		return created, keepsNotebook(path, "", w.Content)
	}
	if err != nil {
		return revision{}, err
	}
	if b.changedUnseen(path, content) {
		return revision{}, fmt.Errorf(
			"%s has changed since you last read it, so it was not overwritten. Read it again first", path)
	}
	text, f, _ := decode(content) // a binary file has no text or style to keep
	if err := f.admit(path, w.Content); err != nil {
		return revision{}, err
	}
	if err := revisable(path, int64(len(w.Content)), int64(lineCount(string(text)))); err != nil {
		return revision{}, err
	}
	original := b.secrets.Original(string(text))
	after, err := original.Restore(w.Content)
	if err == nil {
		err = original.Admit(after, w.Content)
	}
	if err != nil {
		return revision{}, notChanged(path, err)
	}
	r := revision{before: string(text), after: after, format: f}
	r.message = fmt.Sprintf("Wrote %s (%s).", path, size)
	if f.Mark != "" {
		r.after = strings.TrimPrefix(r.after, "\uFEFF")
	}
	if 2*strings.Count(r.before, "\r\n") > strings.Count(r.before, "\n") {
		r.after = strings.ReplaceAll(withLF(r.after), "\n", "\r\n")
	}
	return r, keepsNotebook(path, r.before, r.after)
}
