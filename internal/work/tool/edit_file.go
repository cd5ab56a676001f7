package tool

import (
	"errors"
	"fmt"
	"strings"

	"belay/internal/base/secret"
	"belay/internal/core/permission"
	"belay/internal/extend/hook"
	"belay/internal/host/workspace"
)

var editFileTool = define[editFile](Descriptor{
	Name: "edit_file", Label: "Edit", Doing: "editing", Kind: EditKind, Effect: permission.Write,
	Description: "Replace exact text in a file. old must match in one place, indentation included: add nearby " +
		"lines to make it unique. Line ends and encoding are kept.",
	Hook: hook.Dialect{
		Name:   "Edit",
		Fields: map[string]string{"path": "file_path", "old": "old_string", "new": "new_string", "all": "replace_all"},
	},
})

const maxEdits = 100

type editFile struct {
	Path  string  `json:"path"`
	Old   string  `json:"old,omitempty"`
	New   *string `json:"new,omitempty"`
	All   bool    `json:"all,omitempty" jsonschema:"Replace every match"`
	Edits []struct {
		Old string  `json:"old"`
		New *string `json:"new"`
		All bool    `json:"all,omitempty"`
	} `json:"edits,omitempty" jsonschema:"Several, in place of old and new. Made in order, all or none"`
}

func (e editFile) subject() string { return e.Path }
func (e editFile) paths() []string { return []string{e.Path} }

func (e editFile) prepare(b *Box, session Session) (Action, error) {
	all, err := e.edits()
	if err != nil {
		return Action{}, err
	}
	return b.revise(e.Path, session, all.plan), notBlank("path", e.Path)
}

func (e editFile) edits() (edits, error) {
	switch {
	case len(e.Edits) == 0:
		only, err := newEdit(e.Old, e.New, e.All)
		return edits{only}, err
	case e.Old != "" || e.New != nil && *e.New != "":
		return nil, errors.New("give either old and new, or edits")
	case len(e.Edits) > maxEdits:
		return nil, fmt.Errorf("give %d edits at most", maxEdits)
	}
	all := make(edits, len(e.Edits))
	for i, given := range e.Edits {
		var err error
		all[i], err = newEdit(given.Old, given.New, given.All || e.All)
		if err != nil {
			return nil, all.blame(i, err)
		}
	}
	return all, nil
}

func newEdit(old string, replacement *string, all bool) (edit, error) {
	switch {
	case old == "":
		return edit{}, errors.New(
			"old must not be empty. To insert, give a nearby line in both old and new; " +
				"to create a file, use write_file")
	case replacement == nil:
		return edit{}, errors.New(`the argument "new" is missing`)
	case withLF(old) == withLF(*replacement):
		return edit{}, errors.New("old and new are the same, line ends aside, so there is nothing to change")
	}
	return edit{Old: withLF(old), New: withLF(*replacement), All: all}, nil
}

// edits are those of one call. Each works on what the one before has left.
type edits []edit

func (all edits) blame(i int, err error) error {
	if len(all) == 1 {
		return err
	}
	return fmt.Errorf("no edit was made, because of edit %d of %d: %w", i+1, len(all), err)
}

func (all edits) plan(b *Box, folder *workspace.Folder, p place) (revision, error) {
	path := workspace.Path(p.subject())
	content, err := folder.Read(p.path)
	if err != nil {
		return revision{}, err
	}
	text, f, ok := decode(content)
	if !ok {
		return revision{}, fmt.Errorf("%s is a binary file, which edit_file cannot change", path)
	}
	for _, e := range all {
		if err := f.admit(path, e.Old+e.New); err != nil {
			return revision{}, err
		}
	}
	r := revision{before: string(text), format: f, unseen: b.changedUnseen(path, content)}
	if err := revisable(path, 0, int64(lineCount(r.before))); err != nil {
		return revision{}, err
	}
	var report string
	if book, isNotebook := openNotebook(string(path), r.before, b.secrets); isNotebook {
		r.after, report, err = all.applyToNotebook(path, book, b.secrets)
	} else {
		r.after, report, err = all.apply(path, r.before, b.secrets)
	}
	if err != nil {
		return revision{}, err
	}
	r.message = fmt.Sprintf("Edited %s: %s.", path, report)
	return r, keepsNotebook(path, r.before, r.after)
}

func (all edits) apply(path workspace.Path, text string, secrets *secret.Redactor) (after, report string, err error) {
	reports := make([]string, len(all))
	for i, e := range all {
		text, reports[i], err = e.apply(path, text, secrets)
		if err != nil {
			return "", "", all.blame(i, err)
		}
	}
	return text, strings.Join(reports, "; "), nil
}

// applyToNotebook edits the cells as the model sees them or, if old is only in the
// JSON, as metadata is, that.
func (all edits) applyToNotebook(
	path workspace.Path, book notebook, secrets *secret.Redactor,
) (after, report string, err error) {
	view, report, err := all.apply(path, book.view, secrets)
	if errors.Is(err, errNotFound) {
		if after, report, jsonErr := all.apply(path, book.json, secrets); jsonErr == nil {
			return after, report + " of its JSON", nil
		}
	}
	if err != nil {
		return "", "", err
	}
	after, err = book.with(view)
	if err != nil {
		return "", "", notChanged(path, err)
	}
	return after, report + ". No cell was run, so the outputs are as they were", nil
}
