package tool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"belay/internal/base/diff"
	"belay/internal/base/secret"
	"belay/internal/base/text"
	"belay/internal/host/process"
	"belay/internal/host/workspace"
)

// A notebook is a Jupyter notebook of format 4, and the plain text in which the model
// reads and edits it: each cell's heading, its source, and a little of its output.
type notebook struct {
	json, view string
	cells      []cell
	hasIDs     bool // each cell must have one, as from format 4.5
}

type cell struct {
	Type    string       `json:"cell_type"`
	Source  multiline    `json:"source"`
	Outputs []cellOutput `json:"outputs"`
	number  int          // from 1; 0 for a new one
}

type cellOutput struct {
	Text  multiline                  `json:"text"`
	Data  map[string]json.RawMessage `json:"data"` // by media type
	Error string                     `json:"ename"`
	Cause string                     `json:"evalue"`
}

// multiline is text that is stored as a string, or as a list of lines.
type multiline string

func (m *multiline) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) == nil {
		*m = multiline(strings.Join(lines, ""))
		return nil
	}
	return json.Unmarshal(data, (*string)(m))
}

const (
	outputMark      = "[out] "
	outputLines     = 10 // of a cell
	outputLineBytes = 200
	aboutNotebooks  = "[This is a notebook. Use edit_file on the text as it is shown. A line such as [cell new: code] " +
		"or [cell new: markdown] begins a new cell; to delete a cell, remove its heading and source.]"
)

var cellHeading = text.LazyRegexp(`^\[cell (new|[1-9]\d{0,8}): (code|markdown|raw)\]$`)

func namesNotebook(name string) bool { return strings.EqualFold(path.Ext(name), ".ipynb") }

func parseNotebook(content string) (book notebook, ok bool) {
	var stored struct {
		Cells []cell `json:"cells"`
		Major int    `json:"nbformat"`
		Minor int    `json:"nbformat_minor"`
	}
	err := json.Unmarshal([]byte(content), &stored)
	book = notebook{json: content, cells: stored.Cells, hasIDs: stored.Minor >= 5}
	return book, err == nil && stored.Major == 4 && stored.Cells != nil
}

// openNotebook fails for any other file, and for a notebook that could not be read
// back from its view. Those are plain text.
func openNotebook(name, content string, secrets *secret.Redactor) (notebook, bool) {
	if !namesNotebook(name) {
		return notebook{}, false
	}
	book, ok := parseNotebook(content)
	if !ok || len(book.cells) == 0 {
		return notebook{}, false
	}
	var view strings.Builder
	for i, c := range book.cells {
		fmt.Fprintf(&view, "[cell %d: %s]\n%s\n%s", i+1, c.Type, c.Source, c.shortOutput(secrets))
	}
	book.view = view.String()
	again, err := cellsOf(book.view)
	return book, err == nil && slices.EqualFunc(book.cells, again, cell.sameAs)
}

func (c cell) sameAs(other cell) bool { return c.Type == other.Type && c.Source == other.Source }

func (c cell) shortOutput(secrets *secret.Redactor) string {
	var all strings.Builder
	for _, output := range c.Outputs {
		all.WriteString(strings.TrimSuffix(output.String(), "\n") + "\n")
	}
	// It is redacted whole, since a part may not show that it is of a key.
	lines := slices.Collect(strings.Lines(secrets.Redact(process.PlainText(all.String()))))
	if more := len(lines) - outputLines; more > 1 {
		lines = slices.Replace(lines, outputLines/2, outputLines/2+more, fmt.Sprintf("[%d more lines]", more))
	}
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(outputMark + diff.ShowLine(line, outputLineBytes) + "\n")
	}
	return out.String()
}

func (o cellOutput) String() string {
	if o.Error != "" {
		return o.Error + ": " + o.Cause
	}
	var plain multiline
	_ = json.Unmarshal(o.Data["text/plain"], &plain) // it may have none
	shown := string(cmp.Or(o.Text, plain))
	others := slices.DeleteFunc(
		slices.Sorted(maps.Keys(o.Data)),
		func(kind string) bool { return kind == "text/plain" },
	)
	if len(others) > 0 {
		shown = strings.TrimSpace(shown + " [" + strings.Join(others, ", ") + "]")
	}
	return shown
}

// cellsOf reads a view, and passes over its outputs.
func cellsOf(view string) ([]cell, error) {
	var cells []cell
	var sources [][]string
	for line := range strings.Lines(view) {
		heading := cellHeading().FindStringSubmatch(strings.TrimRight(line, "\r\n"))
		switch {
		case heading != nil:
			number, _ := strconv.Atoi(heading[1]) // 0 for "new"
			cells, sources = append(cells, cell{Type: heading[2], number: number}), append(sources, nil)
		case strings.HasPrefix(line, outputMark):
		case len(cells) > 0:
			sources[len(cells)-1] = append(sources[len(cells)-1], line)
		case strings.TrimSpace(line) != "":
			return nil, fmt.Errorf("%q would be in no cell. Put a heading such as [cell new: code] before it",
				diff.ShowLine(line, outputLineBytes))
		}
	}
	for i, lines := range sources {
		cells[i].Source = multiline(strings.TrimSuffix(strings.Join(lines, ""), "\n"))
	}
	return cells, nil
}

// keepsNotebook refuses a change after which a notebook would not open.
func keepsNotebook(name workspace.Path, before, after string) error {
	if !namesNotebook(string(name)) {
		return nil
	}
	_, was := parseNotebook(before)
	_, is := parseNotebook(after)
	if was && !is || before == "" && !json.Valid([]byte(after)) {
		return fmt.Errorf("%s was not written, since it would not be a valid notebook. write_file takes its whole "+
			"JSON; edit_file takes the cells as read_file shows them", name)
	}
	return nil
}
