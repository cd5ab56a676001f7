package config

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"belay/internal/base/text"
)

// put sets a key or, for an empty value, removes it, so that its default applies.
// An empty list stays if it has comments.
func (d document) put(value any, key ...string) document {
	v := reflect.ValueOf(value)
	empty := v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0
	if empty && !d.isCommentedList(key) {
		return d.remove(key...)
	}
	return d.set(value, key...)
}

// set returns d with a key set to a text, a number, a truth value or a list.
func (d document) set(value any, key ...string) document {
	assign := func(key []string) string { return dotted(key) + " = " + literal(value) }
	table, name := key[:len(key)-1], key[len(key)-1:]

	var nearest entry // the key, or else the innermost table around it
	var sibling entry // a dotted key that makes the table, which then can have no header
	for _, e := range d.entries() {
		if hasPrefix(key, e.key) && len(e.key) > len(nearest.key) {
			nearest = e
		}
		if !e.header() && !e.inline && e.under < len(table) && hasPrefix(e.key, table) {
			sibling = e
		}
	}
	switch depth := len(nearest.key); {
	case depth == len(key) && d.holds(nearest, value):
		return d
	case depth == len(key):
		return d.splice(nearest.start, nearest.end, d.rewrite(nearest, value))
	case nearest.kind == unstable.InlineTable:
		text, inside := " "+assign(key[depth:]), nearest.start+len("{")
		if !strings.HasPrefix(strings.TrimSpace(string(d[inside:])), "}") {
			text += ","
		}
		return d.splice(inside, inside, text)
	case len(table) == 0:
		return d.splice(0, 0, assign(name)+"\n")
	case depth == len(table):
		return d.addLine(nearest, assign(name))
	case sibling.key != nil:
		return d.addLine(sibling, assign(key[sibling.under:]))
	default:
		return d.splice(len(d), len(d), d.gap()+"["+dotted(table)+"]\n"+assign(name)+"\n")
	}
}

// holds reports whether an entry has a value already, however it is written.
func (d document) holds(e entry, value any) bool {
	var old struct{ Value any }
	err := toml.Unmarshal([]byte("Value = "+d[e.start:e.end]), &old)
	return err == nil && literal(old.Value) == literal(value)
}

// nextComma finds the comma after a member of an inline table, even on a later line.
var nextComma = text.LazyRegexp(`^((?:\s|#.*\n)*),`)

// remove returns d without a key, or without a table and all that is in it.
func (d document) remove(key ...string) document {
	entries := d.entries()
	i := slices.IndexFunc(entries, func(e entry) bool { return hasPrefix(e.key, key) })
	if i < 0 {
		return d
	}
	e := entries[i]
	if e.inline {
		rest := strings.TrimLeft(string(d[e.end:]), " \t")
		return (d[:e.from] + document(nextComma().ReplaceAllString(rest, "$1"))).remove(key...)
	}
	// Whatever is under a header must go before the header does.
	for _, later := range entries[i:] {
		if e.header() && !later.header() && !later.inline && hasPrefix(later.key, key) {
			e = later
		}
	}
	lineStart := strings.LastIndex(string(d[:e.start]), "\n") + 1
	_, rest, _ := strings.Cut(string(d[e.end:]), "\n")
	return d.splice(lineStart, len(d)-len(rest), "").remove(key...)
}

func (e entry) header() bool { return e.kind == unstable.Table || e.kind == unstable.ArrayTable }

func (d document) addLine(after entry, text string) document {
	lineEnd := after.end + strings.IndexAny(string(d[after.end:])+"\n", "\r\n")
	return d.splice(lineEnd, lineEnd, "\n"+text)
}

func dotted(key []string) string {
	names := slices.Clone(key)
	for i, name := range names {
		if !plainName().MatchString(name) {
			names[i] = literal(name)
		}
	}
	return strings.Join(names, ".")
}

// literal writes a value as JSON does, which but for DEL is TOML too.
func literal(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // what cannot be encoded leaves a file that save refuses
	return strings.ReplaceAll(strings.TrimSpace(text.String()), "\x7f", `\u007f`)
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
