package config

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// document is the text of config.toml. go-toml can parse it but not write it
// back with its comments, so edits are spliced in where the parser points.
type document string

// entry is a table's header, or a key and its value.
type entry struct {
	key        []string // from the root
	kind       unstable.Kind
	listsText  bool // it is an array that holds nothing but strings
	start, end int  // of the value, or of the header's last name
}

// entries lists the document in order, as far as its syntax is right.
func (d document) entries() []entry {
	var parser unstable.Parser
	parser.Reset([]byte(d))
	var entries []entry
	var table []string
	for parser.NextExpression() {
		entries = appendEntries(entries, table, parser.Expression())
		if last := entries[len(entries)-1]; last.kind == unstable.Table || last.kind == unstable.ArrayTable {
			table = last.key
		}
	}
	return entries
}

func appendEntries(entries []entry, table []string, node *unstable.Node) []entry {
	e := entry{kind: node.Kind}
	if node.Kind == unstable.KeyValue {
		e.key, e.kind = slices.Clone(table), node.Value().Kind
		e.listsText = listsText(node.Value())
	}
	var at unstable.Range
	for names := node.Key(); names.Next(); {
		e.key, at = append(e.key, string(names.Node().Data)), names.Node().Raw
	}
	if e.kind == unstable.String || e.kind == unstable.InlineTable {
		at = node.Value().Raw
	}
	e.start, e.end = int(at.Offset), int(at.Offset+at.Length)
	entries = append(entries, e)
	if e.kind == unstable.InlineTable {
		for members := node.Value().Children(); members.Next(); {
			entries = appendEntries(entries, e.key, members.Node())
		}
	}
	return entries
}

func listsText(value *unstable.Node) bool {
	for items := value.Children(); items.Next(); {
		if items.Node().Kind != unstable.String {
			return false
		}
	}
	return value.Kind == unstable.Array
}

func (d document) line(offset int) int { return 1 + strings.Count(string(d[:offset]), "\n") }

// set returns d with a key set to a string. The key's names must need no quotes.
func (d document) set(value string, key ...string) document {
	quoted, _ := json.Marshal(value) // a JSON string is a TOML string
	assign := func(key []string) string { return strings.Join(key, ".") + " = " + string(quoted) }
	table, name := key[:len(key)-1], key[len(key)-1:]

	var nearest entry // the key, or else the innermost table around it
	for _, e := range d.entries() {
		if hasPrefix(key, e.key) && len(e.key) > len(nearest.key) {
			nearest = e
		}
	}
	switch depth := len(nearest.key); {
	case depth == len(key):
		return d.splice(nearest.start, nearest.end, string(quoted))
	case nearest.kind == unstable.InlineTable:
		text, inside := " "+assign(key[depth:]), nearest.start+len("{")
		if !strings.HasPrefix(strings.TrimSpace(string(d[inside:])), "}") {
			text += ","
		}
		return d.splice(inside, inside, text)
	case len(table) == 0:
		return d.splice(0, 0, assign(name)+"\n")
	case depth == len(table):
		lineEnd := nearest.end + strings.IndexAny(string(d[nearest.end:])+"\n", "\r\n")
		return d.splice(lineEnd, lineEnd, "\n"+assign(name))
	default:
		text := "[" + strings.Join(table, ".") + "]\n" + assign(name) + "\n"
		return d.splice(len(d), len(d), d.gap()+text)
	}
}

// gap returns what must follow d for a blank line to precede the next table.
func (d document) gap() string {
	text := strings.ReplaceAll(string(d), "\r", "")
	switch {
	case text == "", strings.HasSuffix(text, "\n\n"):
		return ""
	case strings.HasSuffix(text, "\n"):
		return "\n"
	default:
		return "\n\n"
	}
}

// splice replaces a range with text, in the document's own line ends.
func (d document) splice(start, end int, text string) document {
	if strings.Contains(string(d), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return d[:start] + document(text) + d[end:]
}

func hasPrefix(key, prefix []string) bool {
	return len(key) >= len(prefix) && slices.Equal(key[:len(prefix)], prefix)
}
