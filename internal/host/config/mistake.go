package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"belay/internal/base/bytesize"
	"belay/internal/base/fault"
)

// mistake is something wrong in config.toml.
type mistake struct {
	line    int
	key     []string
	problem string // whole sentences
}

func (m *mistake) in(path string) error {
	place := path
	if m.line > 0 {
		place += fmt.Sprintf(", line %d", m.line)
	}
	if len(m.key) > 0 {
		place += ", " + strings.Join(m.key, ".")
	}
	return fault.New(fault.Invalid, "%s: %s", place, m.problem)
}

// blame places err at key or, if that is missing, at the table that lacks it.
func (d document) blame(err error, key ...string) *mistake {
	entries := d.entries()
	for depth := len(key); depth > 0; depth-- {
		for _, e := range entries {
			if hasPrefix(e.key, key[:depth]) {
				return &mistake{d.line(e.start), key, err.Error()}
			}
		}
	}
	return &mistake{key: key, problem: err.Error()}
}

// pasted explains a syntax error at a character that web pages and word
// processors bring along. The decoder would name only its first byte.
func (d document) pasted(line, column int) string {
	lines := strings.Split(string(d), "\n")
	if line < 1 || line > len(lines) || column < 1 || column > len(lines[line-1]) {
		return ""
	}
	switch r, _ := utf8.DecodeRuneInString(lines[line-1][column-1:]); {
	case r > unicode.MaxASCII && unicode.IsSpace(r):
		return fmt.Sprintf(
			"This line has a special space (%U), such as a no-break space. Type a plain one in its place.", r)
	case strings.ContainsRune("“”‘’„", r):
		return `This line has curly quotes. Type straight ones (") in their place.`
	default:
		return ""
	}
}

// checkShape finds the first key that root lacks, or whose value is of the
// wrong type, outside the skipped tables. The decoder would describe those in
// Go's terms, and would not say what is allowed.
func (d document) checkShape(root reflect.Type, skipped ...string) *mistake {
	for _, e := range d.entries() {
		if slices.Contains(skipped, e.key[0]) {
			continue
		}
		setting := root
		for depth, name := range e.key {
			names, types := members(setting)
			switch at := slices.Index(names, name); {
			case setting.Kind() == reflect.Interface: // anything may be in it
			case setting.Kind() == reflect.Map:
				setting = setting.Elem()
			case at >= 0:
				setting = types[at]
			case len(names) == 0:
				return &mistake{d.line(e.start), e.key[:depth], "This is a value, not a table."}
			default:
				problem := "There is no such setting. Allowed here: " + strings.Join(names, ", ") + "."
				return &mistake{d.line(e.start), e.key[:depth+1], problem}
			}
		}
		if problem := mismatch(setting, e); problem != "" {
			return &mistake{d.line(e.start), e.key, problem}
		}
	}
	return nil
}

// members lists the settings in a table of the given type.
func members(table reflect.Type) (names []string, types []reflect.Type) {
	if table.Kind() == reflect.Pointer {
		table = table.Elem()
	}
	if table.Kind() != reflect.Struct {
		return nil, nil
	}
	for _, field := range reflect.VisibleFields(table) {
		if name := field.Tag.Get("toml"); name != "" {
			names, types = append(names, name), append(types, field.Type)
		}
	}
	return names, types
}

func mismatch(setting reflect.Type, e entry) string {
	if setting.Kind() == reflect.Pointer {
		setting = setting.Elem()
	}
	names, _ := members(setting)
	isTable := e.kind == unstable.Table || e.kind == unstable.InlineTable
	switch key := strings.Join(e.key, "."); {
	case setting == reflect.TypeFor[Duration]() && e.kind != unstable.String:
		return "This must be a length of time in quotes. " + durationHint
	case setting == reflect.TypeFor[bytesize.Size]() && e.kind != unstable.String && e.kind != unstable.Integer:
		return "This must be a size. " + bytesize.Hint
	case setting.Kind() == reflect.Int && e.kind != unstable.Integer:
		return "This must be a whole number, with no quotes."
	case setting.Kind() == reflect.Float64 && e.kind != unstable.Float && e.kind != unstable.Integer:
		return "This must be a number, with no quotes."
	case setting.Kind() == reflect.Bool && e.kind != unstable.Bool:
		return "This must be true or false, with no quotes."
	case setting.Kind() == reflect.Slice && !e.listsText:
		return fmt.Sprintf(`This must be a list of texts in quotes, as in %s = ["one", "another"].`,
			e.key[len(e.key)-1])
	case setting.Kind() == reflect.String && e.kind != unstable.String:
		return "This must be text in quotes."
	case setting.Kind() == reflect.Map && !isTable && setting.Elem().Kind() != reflect.Struct:
		return fmt.Sprintf("This must be a table, headed [%s].", key)
	case setting.Kind() == reflect.Map && !isTable:
		return fmt.Sprintf("This must be tables, each headed [%s.NAME].", key)
	case len(names) > 0 && !isTable:
		return fmt.Sprintf("This must be a table, headed [%s], that sets %s.", key, strings.Join(names, ", "))
	default:
		return ""
	}
}
