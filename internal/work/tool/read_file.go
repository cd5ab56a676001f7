package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"belay/internal/base/diff"
	"belay/internal/base/llm"
	"belay/internal/base/text"
	"belay/internal/core/event"
	"belay/internal/core/permission"
	"belay/internal/core/review"
	"belay/internal/extend/hook"
	"belay/internal/host/picture"
	"belay/internal/host/workspace"
)

var readFileTool = define[readFile](Descriptor{
	Name: "read_file", Label: "Read", Doing: "reading", Kind: ReadKind, Effect: permission.Read,
	Description: "Read a text file, a notebook or an image, also outside the workspace. Each line comes after " +
		"its number and a tab, which are not part of the file.",
	Hook: hook.Dialect{Name: "Read", Fields: map[string]string{"path": "file_path"}},
})

const (
	defaultReadLines = 2000
	maxReadBytes     = 50_000
	maxLineBytes     = 4000
)

type readFile struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"First line, from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"Number of lines"`
}

func (r readFile) subject() string { return r.Path }
func (r readFile) paths() []string { return []string{r.Path} }

func (r readFile) prepare(b *Box, session Session) (Action, error) {
	if r.Offset < 0 || r.Limit < 0 {
		return Action{}, errors.New("offset and limit must not be negative")
	}
	p := b.place(r.Path, session)
	return act(func(context.Context) (event.Receipt, error) { return r.run(b, p) }).at(p), notBlank("path", r.Path)
}

func (r readFile) run(b *Box, p place) (event.Receipt, error) {
	path := p.subject()
	content, err := within(b, p, func(folder *workspace.Folder) ([]byte, error) { return folder.Read(p.path) })
	if err != nil {
		return event.Receipt{}, err
	}
	receipt := event.Receipt{Outcome: event.OK, Path: path, Hash: hash(content)}
	switch decoded, _, ok := decode(content); {
	case !ok && picture.Is(content):
		image, err := picture.Prepare(content)
		if err != nil {
			return event.Receipt{}, err
		}
		receipt.Output, receipt.Images = fmt.Sprintf("[%s is this image.]", path), []llm.Image{image}
	case !ok:
		receipt.Output = fmt.Sprintf("[%s is a binary file of %s.]", path, text.Count(len(content), "byte"))
	case len(decoded) == 0:
		receipt.Output = fmt.Sprintf("[%s is empty.]", path)
	default:
		// A page alone may not show that its lines are part of a key.
		b.secrets.LearnFile(filepath.Base(path), decoded)
		if book, isNotebook := openNotebook(path, string(decoded), b.secrets); isNotebook {
			receipt.Output, _, err = r.page(b.secrets.Redact(book.view)) // the lines are not the file's
			receipt.Output = aboutNotebooks + "\n" + receipt.Output
		} else {
			receipt.Output, receipt.Lines, err = r.page(b.secrets.Redact(string(decoded)))
		}
		if err != nil {
			return event.Receipt{}, err
		}
	}
	b.Remember(receipt)
	return receipt, nil
}

func (r readFile) page(decoded string) (string, review.Range, error) {
	first, total := max(r.Offset, 1), lineCount(decoded)
	if first > total {
		return "", review.Range{}, fmt.Errorf("offset %d is past the end of %s, which has %s", first, r.Path,
			text.Count(total, "line"))
	}
	page, last := numberLines(decoded, first, cmp.Or(r.Limit, defaultReadLines), maxReadBytes)
	if last < total {
		page += fmt.Sprintf("[Lines %d-%d of %d. Read on with offset %d.]", first, last, total, last+1)
	}
	return page, review.Range{First: first, Last: last}, nil
}

// numberLines shows up to limit lines from first on, in about maxBytes at
// most, and returns the number of the last one shown.
func numberLines(text string, first, limit, maxBytes int) (shown string, last int) {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if last-first+1 == limit || out.Len() >= maxBytes {
			break
		}
		last++
		if last >= first {
			fmt.Fprintf(&out, "%d\t%s\n", last, diff.ShowLine(line, maxLineBytes))
		}
	}
	return out.String(), last
}

func lineCount(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}
