package tool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// with returns the notebook's JSON with the cells of an edited view. All that the edit
// leaves alone keeps its bytes, so that the diff shows only the change.
func (n notebook) with(view string) (string, error) {
	cells, err := cellsOf(view)
	if err != nil {
		return "", err
	}
	root, err := hujson.Parse([]byte(n.json))
	if err != nil {
		return "", err
	}
	stored := root.Find("/cells")
	if stored == nil {
		return "", errors.New(`it has no "cells"`)
	}
	list, isList := stored.Value.(*hujson.Array)
	if !isList || len(list.Elements) != len(n.cells) {
		return "", errors.New(`it has "cells" twice`)
	}
	old, lead := list.Elements, list.Elements[0].BeforeExtra
	list.Elements = nil
	used := map[int]bool{}
	for i, c := range cells {
		var value hujson.Value
		if at := c.number - 1; at >= 0 && at < len(old) && !used[at] && n.cells[at].Type == c.Type {
			value, used[at] = old[at], true
			if n.cells[at].Source != c.Source {
				err = setSource(&value, c, string(lead))
			}
		} else {
			value, err = laidOut(n.newCell(c, i), string(lead), 0)
			value.BeforeExtra = lead
		}
		if err != nil {
			return "", err
		}
		value.AfterExtra = nil // or the last would be followed by a comma
		list.Elements = append(list.Elements, value)
	}
	after := string(root.Pack())
	if after == n.json {
		return "", errors.New("the edit changes only outputs or the numbers of cells, which Belay writes itself")
	}
	return after, nil
}

func setSource(stored *hujson.Value, c cell, lead string) error {
	source := stored.Find("/source")
	if source == nil {
		return fmt.Errorf("cell %d has no source", c.number)
	}
	var content any = c.lines()
	if source.Value.Kind() == '"' {
		content = c.Source
	}
	value, err := laidOut(content, lead, 1)
	source.Value = value.Value
	return err
}

func (c cell) lines() []string { return slices.AppendSeq([]string{}, strings.Lines(string(c.Source))) }

// newCell gives the same id each time, since the user approves the very diff.
func (n notebook) newCell(c cell, position int) map[string]any {
	fields := map[string]any{"cell_type": c.Type, "metadata": struct{}{}, "source": c.lines()}
	if c.Type == "code" {
		fields["execution_count"], fields["outputs"] = nil, []string{}
	}
	if n.hasIDs {
		fields["id"] = hash(fmt.Append(nil, position, n.json))[:8]
	}
	return fields
}

// laidOut encodes a cell or, at depth 1, its field, in the style of the notebook. Lead
// is the space before its first cell, which lies two levels deep.
func laidOut(content any, lead string, depth int) (hujson.Value, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if i := strings.LastIndexByte(lead, '\n'); i >= 0 {
		margin := lead[i+1:]
		level := margin[:len(margin)/2]
		encoder.SetIndent(margin+strings.Repeat(level, depth), level)
	}
	if err := encoder.Encode(content); err != nil {
		return hujson.Value{}, err
	}
	encoded := bytes.TrimSpace(out.Bytes())
	if strings.Contains(lead, "\r\n") {
		encoded = bytes.ReplaceAll(encoded, []byte("\n"), []byte("\r\n"))
	}
	return hujson.Parse(encoded)
}
